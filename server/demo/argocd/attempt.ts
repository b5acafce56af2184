import type { ApplicationSpec, OperationRequest, OperationState, ResourceName } from '../../argocd/objects';
import { sleep } from '../../runtime/clock';
import type { Content } from '../content';
import { differs, leftovers, type Resource } from '../render';
import { hookNameOf, nameOf } from './comparison';
import type { Subject } from './operation';
import { pinned, revisionsOf, sourcesOf } from './requests';
import { healthOf, type HookType } from './workloads';

type SyncResult = NonNullable<OperationState['syncResult']>;
type Result = NonNullable<SyncResult['resources']>[number];
type Sync = NonNullable<OperationRequest['sync']>;

export interface Outcome {
  phase: 'Succeeded' | 'Failed' | 'Error';
  message: string;
  syncResult?: SyncResult;
  terminated?: boolean;
}

/** No timer fires when a window opens: a blocked operation waits for an event on its Application, or for this. */
const RESYNC_PERIOD = 120_000;
const TERMINATED = { phase: 'Failed', message: 'Operation terminated', terminated: true } as const;
const TASK_FAILED = 'one or more synchronization tasks completed unsuccessfully';
const NO_DISCOVERY = 'one or more synchronization tasks are not valid: failed to discover server resources';

export const DELETION_APPROVED = 'argocd.argoproj.io/deletion-approved';

export function isTerminating({ application }: Subject): boolean {
  return application.status?.operationState?.phase === 'Terminating';
}

/** One try at an operation: render, the PreSync hook, apply and prune, then the PostSync hook. */
export async function attempt(subject: Subject, request: OperationRequest): Promise<Outcome> {
  let { sync } = request;
  if (!sync) return { phase: 'Error', message: 'Invalid operation request: no operation specified' };
  const { context } = subject;
  const { metadata, spec = {} } = subject.application;
  const { name, uid = '' } = metadata;
  const sourced = sourcesOf(sync).length > 0 ? sync : spec;
  const asked = revisionsOf(sourced, sync);
  // Beside a list of sources, Argo CD still writes an empty single one.
  const resultAt = (revisions: string[]): SyncResult => ({
    revision: '',
    source: { repoURL: '' },
    ...pinned(sourced, revisions),
  });

  if (!(await beginPass(subject, request, resultAt(asked)))) return { ...TERMINATED, syncResult: resultAt(asked) };
  const invalid = context.settings.destinationError(subject.application);
  if (invalid) return { phase: 'Error', message: invalid, syncResult: resultAt(asked) };
  const target = context.repoServer.target(name, sourcesOf(sourced), asked, 'bypass');
  let live = context.workloads.cached(name).resources;
  await sleep(context.clock, context.delay('apply'));
  if ('error' in target) {
    return {
      phase: 'Error',
      message: `ComparisonError: ${target.error}`,
      syncResult: resultAt(sourced.sources?.length ? [] : asked),
    };
  }
  if (context.workloads.unreachable.has(name)) {
    return { phase: 'Failed', message: NO_DISCOVERY, syncResult: resultAt(target.revisions) };
  }

  let hooked: Result[] = [];
  if (target.preSync && !skipsHooks(sync)) {
    const outcome = await runHook(subject, request, 'PreSync', target.preSync, resultAt(target.revisions));
    if (outcome.phase !== 'Succeeded') return outcome;
    hooked = outcome.syncResult?.resources ?? [];
    live = context.workloads.cached(name).resources;
    sync = storedSync(subject) ?? sync;
  }

  const { tasks, stale } = tasksOf(sync, spec, target.resources, live);
  const before = { ...resultAt(target.revisions), resources: hooked };
  if (!(await passObstacles(subject, sync, { tasks, stale, live }, before)))
    return { ...TERMINATED, syncResult: before };
  const refusal = refusalOf(subject, sync);
  // Argo CD reports even a cluster-wide resource as applied in the destination's namespace.
  const namespace = spec.destination?.namespace ?? '';
  const resources = [
    ...hooked,
    ...stale.map((resource) => ({ namespace: '', ...nameOf(resource, spec), ...pruneResult(sync, resource) })),
    ...tasks.map((resource) => ({
      namespace,
      ...nameOf(resource, spec),
      ...applyResult(sync, resource, refusal(resource)),
    })),
  ];
  const syncResult = { ...resultAt(target.revisions), resources };
  if (!sync.dryRun) {
    const pruned = sync.prune ? stale.filter(({ fields }) => fields.prune !== 'false') : [];
    const accepted = tasks.filter((resource) => !refusal(resource));
    const changed = context.workloads.change(name, accepted, pruned);
    if (accepted.length > 0) context.workloads.noteOptions(name, sync.syncOptions ?? []);
    context.tell({
      type: 'applied',
      name,
      uid,
      request,
      revisions: target.revisions,
      manifests: target,
      changed,
      pruned,
    });
  }

  const refused = resources.find(({ status }) => status === 'SyncFailed');
  if (refused)
    return {
      phase: 'Failed',
      message: `one or more objects failed to apply, reason: ${refused.message ?? ''}`,
      syncResult,
    };
  if (target.hook && !skipsHooks(storedSync(subject) ?? sync))
    return postSync(subject, request, target.hook, syncResult);
  const message = `successfully synced (${resources.length > hooked.length ? 'all tasks run' : 'no more tasks'})`;
  return { phase: 'Succeeded', message, syncResult };
}

function skipsHooks({ dryRun, syncStrategy, resources }: Sync): boolean {
  return Boolean(dryRun || syncStrategy?.apply || resources?.length);
}

/** What every pass but the first works from. It has the fields of the last operation, unless the requester cleared them. */
function storedSync({ application }: Subject): Sync | undefined {
  return application.status?.operationState?.operation?.sync;
}

/** What a sync applies, and the leftovers that it looks at. */
function tasksOf(
  sync: Sync,
  spec: ApplicationSpec,
  rendered: readonly Resource[],
  live: readonly Resource[],
): { tasks: Resource[]; stale: Resource[] } {
  const onlyOutOfSync = sync.syncOptions?.includes('ApplyOutOfSyncOnly=true');
  const isWanted = (resource: Resource): boolean => isSelected(sync, nameOf(resource, spec));
  return {
    tasks: rendered.filter((resource) => isWanted(resource) && (!onlyOutOfSync || differs(resource, live))),
    stale: leftovers(rendered, live).filter(isWanted),
  };
}

/**
 * A leftover with `Prune=confirm` holds up even a sync that prunes nothing. A dry run never ends if custom resources
 * in several sync-waves lack their CRD. False if the operation is terminated.
 */
async function passObstacles(
  subject: Subject,
  { dryRun }: Sync,
  { tasks, stale, live }: Record<'tasks' | 'stale' | 'live', readonly Resource[]>,
  syncResult: SyncResult,
): Promise<boolean> {
  const isConfirmed = (): boolean => {
    const { metadata, status } = subject.application;
    const approvedAt = Date.parse(metadata.annotations?.[DELETION_APPROVED] ?? '');
    return approvedAt >= Date.parse(status?.operationState?.startedAt ?? '');
  };
  const guarded = stale.find(({ fields }) => fields.prune === 'confirm');
  if (guarded && !isConfirmed()) {
    await progress(subject, `waiting for pruning confirmation of /${guarded.kind}/${guarded.name}`, syncResult);
    await subject.until(() => isTerminating(subject) || isConfirmed());
    return !isTerminating(subject);
  }
  const unknown = tasks.find((task) => task.kind === 'Widget' && differs(task, live));
  if (!dryRun || !unknown) return true;
  await progress(subject, `waiting for healthy state of example.com/Widget/${unknown.name}`, syncResult);
  await subject.until(() => isTerminating(subject));
  return false;
}

/** Each pass first waits for the sync windows, and only then notices a termination. False if it is terminated. */
async function beginPass(subject: Subject, request: OperationRequest, syncResult: SyncResult): Promise<boolean> {
  const maySync = (): boolean => subject.context.maySync(subject.application, !request.initiatedBy?.automated);
  if (!maySync()) await progress(subject, 'Sync operation blocked by sync window', syncResult);
  while (!maySync()) await subject.until(maySync, RESYNC_PERIOD);
  return !isTerminating(subject);
}

function progress(subject: Subject, message: string, syncResult: SyncResult): Promise<void> {
  return subject.write({ status: { operationState: { message, syncResult } } });
}

/** A PostSync hook starts once the Deployment is Healthy. A Degraded one fails the attempt. */
async function postSync(
  subject: Subject,
  request: OperationRequest,
  hook: NonNullable<Content['hook']>,
  applied: SyncResult,
): Promise<Outcome> {
  const { workloads } = subject.context;
  const { name } = subject.application.metadata;
  const hasSettled = (): boolean =>
    workloads.cached(name) === workloads.real(name) && healthOf(workloads.cached(name)) !== 'Progressing';

  await progress(subject, `waiting for healthy state of apps/Deployment/${name}`, applied);
  await subject.until(() => isTerminating(subject) || hasSettled());
  if (!(await beginPass(subject, request, applied))) return { ...TERMINATED, syncResult: applied };
  if (healthOf(workloads.cached(name)) === 'Degraded') {
    const failure = { hookPhase: 'Failed', message: `Deployment "${name}" exceeded its progress deadline` };
    const resources = applied.resources?.map((result) =>
      result.kind === 'Deployment' ? { ...result, ...failure } : result,
    );
    return { phase: 'Failed', message: TASK_FAILED, syncResult: { ...applied, resources } };
  }

  return runHook(subject, request, 'PostSync', hook, applied);
}

/** Adds the hook's result to those that there are. */
async function runHook(
  subject: Subject,
  request: OperationRequest,
  hookType: HookType,
  hook: NonNullable<Content['hook']>,
  before: SyncResult,
): Promise<Outcome> {
  const { context } = subject;
  const { metadata, spec = {} } = subject.application;
  const { name, uid = '' } = metadata;
  const job = { ...hookNameOf(name, hookType, spec), hookType, status: 'Synced' };
  const withHook = (hookPhase: string, message: string): SyncResult => ({
    ...before,
    resources: [...(before.resources ?? []), { ...job, hookPhase, message }],
  });
  const running = withHook('Running', `job.batch/${job.name ?? ''} created`);
  context.workloads.createHook(name, hookType);
  await progress(subject, `waiting for completion of hook batch/Job/${job.name ?? ''}`, running);
  await subject.until(() => isTerminating(subject), hook === 'hangs' ? undefined : context.delay('hook'));
  if (!(await beginPass(subject, request, running)) || hook === 'hangs') {
    return { ...TERMINATED, syncResult: withHook('Failed', 'Terminated') };
  }
  const passed = hookType === 'PreSync' ? hook === 'passes' : context.workloads.runHook(name, hook);
  context.tell({ type: 'hook', hookType, name, uid, request, passed });
  return passed
    ? {
        phase: 'Succeeded',
        message: 'successfully synced (no more tasks)',
        syncResult: withHook('Succeeded', 'Reached expected number of succeeded pods'),
      }
    : {
        phase: 'Failed',
        message: TASK_FAILED,
        syncResult: withHook('Failed', 'Job has reached the specified backoff limit'),
      };
}

/** An entry of a partial sync may leave out the namespace, but not the group. */
function isSelected({ resources }: Sync, { group, kind, namespace, name }: ResourceName): boolean {
  const selection = (resources ?? []) as ResourceName[];
  const names = (entry: ResourceName): boolean =>
    (entry.group ?? '') === group &&
    entry.kind === kind &&
    entry.name === name &&
    (!entry.namespace || entry.namespace === namespace);
  return selection.length === 0 || selection.some(names);
}

/** Why the API server refuses a resource. A dry run is made on the client's side, and does not find out. */
function refusalOf({ application, context }: Subject, sync: Sync): (resource: Resource) => string | undefined {
  if (sync.dryRun) return () => undefined;
  const { missingNamespaces } = context.workloads;
  const namespace = application.spec?.destination?.namespace ?? '';
  if (sync.syncOptions?.includes('CreateNamespace=true')) missingNamespaces.delete(namespace);
  if (missingNamespaces.has(namespace)) return () => `namespaces "${namespace}" not found`;
  return ({ kind, name, fields }) => (fields.flaw === 'unappliable' ? `${kind} "${name}" is invalid` : undefined);
}

function applyResult({ dryRun }: Sync, { kind, name }: Resource, refusal: string | undefined): Result {
  if (refusal) return { status: 'SyncFailed', hookPhase: 'Failed', message: refusal };
  const message = `${kind.toLowerCase()}/${name} configured${dryRun ? ' (dry run)' : ''}`;
  return { status: 'Synced', hookPhase: dryRun ? 'Succeeded' : 'Running', message };
}

function pruneResult({ prune, dryRun }: Sync, { fields }: Resource): Result {
  if (!prune) return { status: 'PruneSkipped', hookPhase: 'Succeeded', message: 'ignored (requires pruning)' };
  if (fields.prune === 'false')
    return { status: 'PruneSkipped', hookPhase: 'Succeeded', message: 'ignored (no prune)' };
  return { status: 'Pruned', hookPhase: 'Succeeded', message: dryRun ? 'pruned (dry run)' : 'pruned' };
}
