import type { OperationRequest, OperationState, ResourceName } from '../../argocd/objects';
import { sleep } from '../../runtime/clock';
import type { Content } from '../content';
import { differs, leftovers, type Resource } from '../render';
import { nameOf } from './comparison';
import type { Subject } from './operation';
import { pinned, revisionsOf, sourcesOf } from './requests';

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

export function isTerminating({ application }: Subject): boolean {
  return application.status?.operationState?.phase === 'Terminating';
}

/** One try at an operation: render, apply and prune, then the PostSync hook. */
export async function attempt(subject: Subject, request: OperationRequest): Promise<Outcome> {
  const { sync } = request;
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
  const target = context.repoServer.target(name, sourcesOf(sourced), asked, 'bypass');
  const live = context.workloads.cached(name).resources;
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

  const onlyOutOfSync = sync.syncOptions?.includes('ApplyOutOfSyncOnly=true');
  const tasks = target.resources.filter(
    (resource) => isSelected(sync, nameOf(resource, spec)) && (!onlyOutOfSync || differs(resource, live)),
  );
  const stale = leftovers(target.resources, live).filter((resource) => isSelected(sync, nameOf(resource, spec)));
  const refusal = refusalOf(subject, sync);
  const resources = [
    ...stale.map((resource) => ({ ...nameOf(resource, spec), ...pruneResult(sync) })),
    ...tasks.map((resource) => ({ ...nameOf(resource, spec), ...applyResult(sync, resource, refusal(resource)) })),
  ];
  const syncResult = { ...resultAt(target.revisions), resources };
  if (!sync.dryRun) {
    const pruned = sync.prune ? stale : [];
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
  const skipsHooks = sync.dryRun || sync.syncStrategy?.apply || sync.resources?.length;
  if (target.hook && !skipsHooks) return postSync(subject, request, target.hook, syncResult);
  const message = `successfully synced (${resources.length > 0 ? 'all tasks run' : 'no more tasks'})`;
  return { phase: 'Succeeded', message, syncResult };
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
  const { context } = subject;
  const { workloads } = context;
  const { metadata, spec = {} } = subject.application;
  const { name, uid = '' } = metadata;
  const hasSettled = (): boolean =>
    workloads.cached(name) === workloads.real(name) && workloads.cached(name).health !== 'Progressing';

  await progress(subject, `waiting for healthy state of apps/Deployment/${name}`, applied);
  await subject.until(() => isTerminating(subject) || hasSettled());
  if (!(await beginPass(subject, request, applied))) return { ...TERMINATED, syncResult: applied };
  if (workloads.cached(name).health === 'Degraded') {
    const failure = { hookPhase: 'Failed', message: `Deployment "${name}" exceeded its progress deadline` };
    const resources = applied.resources?.map((result) =>
      result.kind === 'Deployment' ? { ...result, ...failure } : result,
    );
    return { phase: 'Failed', message: TASK_FAILED, syncResult: { ...applied, resources } };
  }

  const job = { ...nameOf({ kind: 'Job', name: `${name}-hook` }, spec), hookType: 'PostSync', status: 'Synced' };
  const withHook = (hookPhase: string, message: string): SyncResult => ({
    ...applied,
    resources: [...(applied.resources ?? []), { ...job, hookPhase, message }],
  });
  const running = withHook('Running', `job.batch/${name}-hook created`);
  await progress(subject, `waiting for completion of hook batch/Job/${name}-hook`, running);
  await subject.until(() => isTerminating(subject), hook === 'hangs' ? undefined : context.delay('hook'));
  if (!(await beginPass(subject, request, running)) || hook === 'hangs') {
    return { ...TERMINATED, syncResult: withHook('Failed', 'Terminated') };
  }
  const passed = workloads.runHook(name, hook);
  context.tell({ type: 'hook', name, uid, request, passed });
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

function pruneResult({ prune, dryRun }: Sync): Result {
  if (!prune) return { status: 'PruneSkipped', hookPhase: 'Succeeded', message: 'ignored (requires pruning)' };
  return { status: 'Pruned', hookPhase: 'Succeeded', message: dryRun ? 'pruned (dry run)' : 'pruned' };
}
