import { isInCluster } from '../../argocd/clusters';
import { isNewerVersion } from '../../argocd/identity';
import { REFRESH, type Application } from '../../argocd/objects';
import { refOf, type Patch } from '../../kube/cluster';
import { sleep } from '../../runtime/clock';
import { isSame, mergePatchBetween } from '../memory/json';
import { stoppable, timestamp, type StoppableClock } from '../time';
import { autoSync, compare, hookNameOf } from './comparison';
import type { Context } from './context';
import { hydrateIfNeeded } from './hydrator';
import { jobEvent } from './job-event';
import { runOperation, type Subject } from './operation';
import { insist, requestOperation, revisionsOf, sourcesOf } from './requests';

const CACHE_LOOK = 50;

/** 1 compares at the last revisions, 2 at the head through the ref cache, 3 at the real head. */
export type Level = 1 | 2 | 3;

const REPO_ERROR_GRACE = 180_000;

/** `.operation` was removed by someone else, and Argo CD does no more for it. */
class Withdrawn extends Error {}

/** The application controller's work on one Application. Comparisons and operations run side by side. */
export class ApplicationWorker implements Subject {
  readonly context: Context;
  private readonly clock: StoppableClock;
  private readonly waiters = new Set<() => void>();
  private wanted?: { level: Level; done: (() => void)[] };
  private running: (() => void)[] | undefined;
  private busy = false;
  /** How often an operation has left the Application. */
  private removals = 0;
  private hydration: 'idle' | 'running' | 'due again' = 'idle';
  private repoErrorSince?: number;
  private cancelPoll?: () => void;

  constructor(
    context: Context,
    public application: Application,
  ) {
    this.clock = stoppable(context.clock);
    this.context = { ...context, clock: this.clock };
  }

  stop(): void {
    this.clock.stop();
    this.waiters.clear();
    for (const done of [...(this.running ?? []), ...(this.wanted?.done ?? [])]) done();
  }

  observe(application: Application): void {
    if (this.application.operation && !application.operation) this.removals++;
    this.application = application;
    this.wake();
    if (application.spec?.sourceHydrator && !this.isSkipped()) void this.hydrate();
  }

  /** As when Argo CD 3.6 fails to write the status that answers a refresh, and removes the annotation all the same. */
  losesStatus = false;

  /** Argo CD would notice at its next resync that a cluster has come, or is skipped no longer. */
  onCluster(): void {
    if (this.application.status?.health?.status === 'Unknown') this.refresh(2);
    else this.wake();
  }

  /** Calls `done` once a comparison that began after this call has been written, or never will be. */
  refresh(level: Level, done?: () => void): void {
    if (this.isSkipped()) return done?.();
    this.wanted ??= { level, done: [] };
    if (level > this.wanted.level) this.wanted.level = level;
    if (done) this.wanted.done.push(done);
    this.wake();
  }

  until(condition: () => boolean, longest?: number): Promise<void> {
    if (condition()) return Promise.resolve();
    return new Promise((resolve) => {
      const finish = (): void => {
        this.waiters.delete(waiter);
        cancel?.();
        resolve();
      };
      const waiter = (): void => {
        if (condition()) finish();
      };
      const cancel = longest === undefined ? undefined : this.clock.after(longest, finish);
      this.waiters.add(waiter);
    });
  }

  async write(patch: Patch): Promise<void> {
    const { context } = this;
    const written = await insist(context, () => context.cluster.patch('Application', refOf(this.application), patch));
    const version = written?.metadata.resourceVersion ?? '';
    await this.until(() => !isNewerVersion(version, this.application.metadata.resourceVersion ?? ''));
  }

  /** Stands in for the Job controller, whose Events only Argo CD's own cluster shows to the backend. */
  reportJob(name: string, passed: boolean): void {
    const { context } = this;
    const { destination = {} } = this.application.spec ?? {};
    if (!isInCluster(destination)) return;
    const event = jobEvent({ namespace: destination.namespace ?? '', name }, passed, context.now());
    void insist(context, () => context.cluster.create('Event', event));
  }

  private isSkipped(): boolean {
    return this.context.settings.skips(this.application);
  }

  private async hydrate(): Promise<void> {
    if (this.hydration !== 'idle') return void (this.hydration = 'due again');
    do {
      this.hydration = 'running';
      await hydrateIfNeeded(this);
    } while ((this.hydration as string) === 'due again');
    this.hydration = 'idle';
  }

  private wake(): void {
    for (const waiter of [...this.waiters]) waiter();
    if (this.isSkipped()) return;
    if (!this.running && this.levelNeeded()) void this.compareOnce();
    if (!this.busy && (this.application.operation || this.application.metadata.deletionTimestamp)) void this.operate();
  }

  private levelNeeded(): Level | undefined {
    const { metadata, spec = {}, status } = this.application;
    const compared = status?.sync?.comparedTo;
    if (metadata.annotations?.[REFRESH] !== undefined) return 3;
    const isInvalid = status?.health?.status === 'Unknown' && this.context.settings.destinationError(this.application);
    if (isInvalid) return this.wanted?.level;
    if (!isSame(sourcesOf(spec), sourcesOf(compared))) return 3;
    if (this.wanted?.level === 3) return 3;
    const isCurrent =
      isSame(spec.destination ?? {}, compared?.destination) &&
      isSame(spec.ignoreDifferences, compared?.ignoreDifferences);
    return isCurrent ? this.wanted?.level : 2;
  }

  private async compareOnce(): Promise<void> {
    this.running = [];
    await sleep(this.clock, this.context.delay('queue'));
    const level = this.levelNeeded();
    this.running = this.wanted?.done ?? [];
    this.wanted = undefined;
    if (level) await this.compareAt(level);
    for (const done of this.running) done();
    this.running = undefined;
    this.wake();
  }

  private async compareAt(level: Level): Promise<void> {
    const { context, application } = this;
    const { metadata, spec = {}, status = {} } = application;
    const invalid = context.settings.destinationError(application);
    if (invalid) {
      const unknown = { status: 'Unknown' };
      const conditions = [{ type: 'InvalidSpecError', message: invalid }];
      const annotations = { [REFRESH]: null };
      return this.write({ metadata: { annotations }, status: { sync: unknown, health: unknown, conditions } });
    }
    const asked = level === 1 ? revisionsOf(spec, status.sync) : [];
    const target = context.repoServer.target(metadata.name, sourcesOf(spec), asked, level === 3 ? 'bypass' : 'use');
    const hooks = context.workloads.hooks(metadata.name).map((type) => hookNameOf(metadata.name, type, spec));
    const compared = compare(spec, asked, target, context.workloads.cached(metadata.name), hooks);
    const reconciledAt = level === 1 ? status.reconciledAt : timestamp(context.now());
    if (level > 1) this.schedulePoll();
    await sleep(this.clock, context.delay('compare'));

    if (!('error' in target)) this.repoErrorSince = undefined;
    else if (level < 3 && context.now() - (this.repoErrorSince ??= context.now()) <= REPO_ERROR_GRACE) return;

    const operation = autoSync(this.application, compared);
    if (operation && context.maySync(application, false)) {
      await insist(context, () => requestOperation(context.cluster, this.application, operation));
    }
    // An unguarded patch against the version that the comparison began with: it removes only a request seen then,
    // and so swallows any made on top of that one.
    const isAsked = metadata.annotations?.[REFRESH] !== undefined;
    const found = mergePatchBetween({ status }, { status: { ...status, ...compared, reconciledAt } });
    const parts = [
      isAsked && this.losesStatus ? {} : found,
      isAsked ? { metadata: { annotations: { [REFRESH]: null } } } : {},
    ];
    for (const patch of context.pace.writesStatusApart ? parts : [{ ...parts[0], ...parts[1] }])
      if (Object.keys(patch).length > 0) await this.write(patch);
  }

  private schedulePoll(): void {
    this.cancelPoll?.();
    if (this.context.pace.poll) this.cancelPoll = this.clock.after(this.context.delay('poll'), () => this.refresh(2));
  }

  /** This Application, for the present operation: once that is removed, its next write or wait ends it. */
  private untilWithdrawn(): Subject {
    const { removals } = this;
    const isWithdrawn = (): boolean => this.removals !== removals;
    const latest = (): Application => this.application;
    return {
      context: this.context,
      get application() {
        return latest();
      },
      write: (patch) => (isWithdrawn() ? Promise.reject(new Withdrawn()) : this.write(patch)),
      until: async (condition, longest) => {
        await this.until(() => isWithdrawn() || condition(), longest);
        if (isWithdrawn()) throw new Withdrawn();
      },
    };
  }

  /** An operation goes before the deletion of its Application. */
  private async operate(): Promise<void> {
    this.busy = true;
    await sleep(this.clock, this.context.delay(this.application.operation ? 'queue' : 'finalize'));
    const { operation, metadata } = this.application;
    if (operation) {
      try {
        await runOperation(this.untilWithdrawn(), operation);
        if (!operation.sync?.dryRun) this.refresh(operation.initiatedBy?.automated ? 2 : 3);
      } catch (error) {
        if (!(error instanceof Withdrawn)) throw error;
      }
    } else if (metadata.deletionTimestamp) {
      const { workloads } = this.context;
      workloads.change(metadata.name, [], workloads.real(metadata.name).resources);
      // Argo CD lets the Application go only once its own cache shows none of the resources.
      while (workloads.cached(metadata.name).resources.length > 0) await sleep(this.clock, CACHE_LOOK);
      await this.write({ metadata: { finalizers: null } });
    }
    this.busy = false;
    this.wake();
  }
}
