import { REFRESH, SET_REFRESH, type Application, type ApplicationSet, type ResourceName } from '../../argocd/objects';
import { byName } from '../../common/text';
import { refOf } from '../../kube/cluster';
import { sleep } from '../../runtime/clock';
import { messageOf } from '../../runtime/logger';
import { isSame, mergePatchBetween } from '../memory/json';
import type { Context } from './context';
import { generate, policyOf } from './generators';
import { follow, insist } from './requests';

const PRESERVED_ANNOTATIONS = [REFRESH, 'argocd.argoproj.io/hydrate', 'notified.notifications.argoproj.io'];
const INVALID = 'ApplicationValidationError';
const ERROR_REQUEUE = 180_000;

/** The ApplicationSet controller. It writes one Application at a time, so for a while some are new and some old. */
export class SetController {
  /** These Applications are written first, in this order; the others follow by name. */
  order: readonly string[] = [];
  private generatorError?: { message: string; set?: string };
  /** The sets that have an Application whose cluster Argo CD does not know. */
  private readonly invalid = new Set<string>();
  private readonly stalled = new Set<string>();
  private readonly sets: { objects: ReadonlyMap<string, ApplicationSet>; stop(): void };
  private readonly due = new Map<string, 'use' | 'bypass'>();
  private readonly running = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly applications: () => ReadonlyMap<string, Application>,
  ) {
    this.sets = follow(context.cluster, 'ApplicationSet', context.namespace, (name, previous, next) => {
      const isAsked = isRefreshing(next) && !isSame(previous?.metadata.annotations, next?.metadata.annotations);
      if (next && (isAsked || !previous || !isSame(inputOf(previous), inputOf(next)))) this.requeue(name);
    });
  }

  stop(): void {
    this.sets.stop();
  }

  /** Whether no pass is under way: of this set, or of any. */
  isIdle(set?: string): boolean {
    return set === undefined ? this.running.size === 0 : !this.running.has(set);
  }

  applicationsOf(set: string): string[] {
    return [...this.applications()].filter(([, application]) => ownerOf(application) === set).map(([name]) => name);
  }

  /** Begins no pass of this set, as when the queue is long, until the returned function is called. */
  stall(set: string): () => void {
    this.stalled.add(set);
    return () => {
      this.stalled.delete(set);
      this.requeue(set);
    };
  }

  /** Has every set's generators look again, as a webhook does. */
  refreshAll(): void {
    for (const name of this.sets.objects.keys()) this.requeue(name, 'bypass');
  }

  /** Makes the generators of one set, or of all, fail with this message. Without one, all work again. */
  failGenerators(message: string | undefined, set?: string): void {
    this.generatorError = message === undefined ? undefined : { message, set };
    for (const name of this.sets.objects.keys()) this.requeue(name);
  }

  /** Argo CD would try these sets again within three minutes. */
  onCluster(): void {
    for (const name of this.invalid) this.requeue(name);
  }

  onApplication(previous: Application | undefined, next: Application | undefined): void {
    const owner = previous && ownerOf(previous);
    if (owner && (!next || !isSame(managedPart(previous), managedPart(next)))) this.requeue(owner);
  }

  private requeue(name: string, cache: 'use' | 'bypass' = 'use'): void {
    if (this.due.get(name) !== 'bypass') this.due.set(name, cache);
    if (!this.running.has(name)) void this.work(name);
  }

  private async work(name: string): Promise<void> {
    this.running.add(name);
    while (this.due.has(name) && !this.stalled.has(name)) {
      await sleep(this.context.clock, this.context.delay('setPass'));
      const set = this.sets.objects.get(name);
      const cache = isRefreshing(set) ? 'bypass' : (this.due.get(name) ?? 'use');
      this.due.delete(name);
      if (set && !set.metadata.deletionTimestamp) await this.pass(set, cache);
    }
    this.running.delete(name);
  }

  private async pass(set: ApplicationSet, cache: 'use' | 'bypass'): Promise<void> {
    const { context } = this;
    const { name } = set.metadata;
    let wanted: Application[];
    try {
      const failure = this.generatorError;
      if (failure && (failure.set ?? name) === name) throw new Error(failure.message);
      wanted = generate(set, context.repoServer, cache);
    } catch (error) {
      context.clock.after(ERROR_REQUEUE, () => this.requeue(name));
      return this.report(set, { reason: 'ApplicationGenerationFromParamsError', message: messageOf(error) });
    }

    const { applicationsSync = 'sync' } = policyOf(set);
    const rank = ({ metadata }: Application): number => this.order.indexOf(metadata.name) + 1 || this.order.length + 1;
    wanted.sort((a, b) => rank(a) - rank(b) || byName(a.metadata, b.metadata));
    const errors = wanted.flatMap((application) => context.settings.destinationError(application) ?? []);
    const valid = wanted.filter((application) => !context.settings.destinationError(application));
    if (errors.length > 0) this.invalid.add(name);
    else this.invalid.delete(name);
    for (const application of valid)
      await this.write(application, ['sync', 'create-update'].includes(applicationsSync));
    if (['sync', 'create-delete'].includes(applicationsSync)) await this.deleteOthers(name, wanted);

    // As in Argo CD, this also answers a request that came while the pass was under way.
    await sleep(context.clock, context.delay('setPatch'));
    if (isRefreshing(this.sets.objects.get(name))) {
      const patch = { metadata: { annotations: { [SET_REFRESH]: null } } };
      await insist(context, () => context.cluster.patch('ApplicationSet', refOf(set), patch));
    }
    const more = errors.length > 1 ? ` (and ${errors.length - 1} more)` : '';
    const message = `application destination spec is invalid: ${errors.at(-1) ?? ''}${more}`;
    const resources = this.applicationsOf(name)
      .sort()
      .map((each) => ({
        group: 'argoproj.io',
        kind: 'Application',
        namespace: context.namespace,
        name: each,
      }));
    await this.report(set, errors.length > 0 ? { reason: INVALID, message } : undefined, resources);
  }

  private async write(wanted: Application, mayUpdate: boolean): Promise<void> {
    const { context } = this;
    const present = this.applications().get(wanted.metadata.name);
    if (present && (!mayUpdate || present.metadata.deletionTimestamp)) return;
    if (present && isSame(managedPart(present), managedPart(wanted))) return;
    await sleep(context.clock, context.delay('setPatch'));
    await insist(context, () => {
      if (!present) return context.cluster.create('Application', wanted);
      return context.cluster.patch(
        'Application',
        refOf(wanted),
        mergePatchBetween(managedPart(present), managedPart(wanted)),
      );
    });
  }

  private async deleteOthers(set: string, wanted: Application[]): Promise<void> {
    const { context } = this;
    const names = new Set(wanted.map(({ metadata }) => metadata.name));
    for (const [name, application] of [...this.applications()]) {
      if (names.has(name) || ownerOf(application) !== set || application.metadata.deletionTimestamp) continue;
      await sleep(context.clock, context.delay('setPatch'));
      await insist(context, () => context.cluster.delete('Application', refOf(application)));
    }
  }

  private async report(
    set: ApplicationSet,
    error?: { reason: string; message: string },
    resources?: ResourceName[],
  ): Promise<void> {
    const generated = 'All applications have been generated successfully';
    const parameters = {
      type: 'ParametersGenerated',
      status: 'True',
      reason: 'ParametersGenerated',
      message: generated,
    };
    const failed = { status: 'False', reason: 'ErrorOccurred', message: error?.message };
    const conditions = error
      ? [
          { type: 'ErrorOccurred', status: 'True', ...error },
          error.reason === INVALID ? parameters : { ...parameters, ...failed },
          { type: 'ResourcesUpToDate', ...failed },
        ]
      : [
          { type: 'ErrorOccurred', status: 'False', reason: 'ApplicationSetUpToDate', message: generated },
          parameters,
          { type: 'ResourcesUpToDate', status: 'True', reason: 'ApplicationSetUpToDate', message: generated },
        ];
    await insist(this.context, () =>
      this.context.cluster.patch('ApplicationSet', refOf(set), { status: { conditions, resources } }, 'status'),
    );
  }
}

function ownerOf({ metadata }: Application): string | undefined {
  return metadata.ownerReferences?.find(({ kind }) => kind === 'ApplicationSet')?.name;
}

function isRefreshing(set: ApplicationSet | undefined): boolean {
  return set?.metadata.annotations?.[SET_REFRESH] !== undefined;
}

function inputOf({ metadata, spec }: ApplicationSet): object {
  return { spec, labels: metadata.labels, annotations: { ...metadata.annotations, [SET_REFRESH]: undefined } };
}

/** What the controller overwrites. */
function managedPart({ metadata, spec }: Application): object {
  const annotations: Record<string, string | undefined> = { ...metadata.annotations };
  for (const key of PRESERVED_ANNOTATIONS) annotations[key] = undefined;
  return { spec, metadata: { annotations, labels: metadata.labels ?? {}, finalizers: metadata.finalizers } };
}
