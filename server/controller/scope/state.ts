import type { Identity } from '../../argocd/identity';
import type { Endpoints } from '../../endpoints/endpoints';
import { milestonesBetween, type Milestone } from '../../engine/history/milestones';
import { notificationsBetween } from '../../engine/history/notifications';
import type { ActionResult } from '../../engine/model/actions';
import { hasEnded, type Rollout } from '../../engine/model/rollout';
import type { Dependency, Snapshot } from '../../engine/model/snapshot';
import { emptyTransient } from '../../engine/model/transient';
import { withBlockers } from '../../engine/relations/counterparts';
import type { Report } from '../../engine/run/run';
import type { Cluster } from '../../kube/cluster';
import type { Setting } from '../../plan/placement/plan';
import type { Clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/logger';
import type { NamespaceCache } from '../cache/namespace-cache';
import type { ProjectCache } from '../cache/projects';
import { ScopeRecords } from '../records/records';
import { CheckRunner } from './check-runner';
import { ScopeLog } from './log';
import { SnapshotBuilder } from './snapshot-builder';

export interface Services {
  cluster: Cluster;
  clock: Clock;
  log: Logger;
  projects: ProjectCache;
  setting: () => Setting;
  endpoints?: Endpoints;
  /**
   * Present while this replica may decide: it leads, its caches are current, and it is not stopping. `since` is when it
   * began to watch without a gap.
   */
  authority: () => { term: number; since: number } | undefined;
  isFollowing: () => boolean;
  onMilestone: (set: Identity, milestone: Milestone) => void;
  /** Another scope of the namespace, once its records are loaded. */
  peer: (caches: NamespaceCache, scope: string) => ScopeState | undefined;
}

/** All that this backend knows of one scope. Its passes and its commands take turns to work on it. */
export class ScopeState {
  readonly records: ScopeRecords;
  readonly log: ScopeLog;
  readonly checkRunner: CheckRunner;
  transient = emptyTransient();
  results: ActionResult[] = [];
  report?: Report;
  readonly snapshots: SnapshotBuilder;
  private term?: number;
  private loadedIn?: { term?: number };

  constructor(
    private readonly services: Services,
    readonly caches: NamespaceCache,
    readonly name: string,
  ) {
    const { cluster, clock, log, projects, endpoints } = services;
    this.checkRunner = new CheckRunner(endpoints, clock);
    this.records = new ScopeRecords(cluster, caches, name);
    this.snapshots = new SnapshotBuilder(caches, projects, name);
    this.log = new ScopeLog(log, { namespace: caches.namespace, scope: name });
  }

  /** Whether this replica may decide, in the same term in which it last loaded the records. */
  mayDecide(): boolean {
    return this.term !== undefined && this.services.authority()?.term === this.term;
  }

  /** Whether the records can be shown, or relied on by a scope that depends on this one. */
  isLoaded(): boolean {
    return this.loadedIn !== undefined && this.loadedIn.term === this.services.authority()?.term;
  }

  /** Changes whenever `isLoaded` or the records do. */
  version(): string {
    return JSON.stringify([this.loadedIn, this.isLoaded(), this.records.version]);
  }

  snapshot(dependencies = this.dependencies()): Snapshot {
    const { clock, authority, setting } = this.services;
    const now = clock.now();
    const watchingSince = authority()?.since ?? now;
    const { asked } = this.checkRunner;
    const snapshot = this.snapshots.snapshot({
      ...this.records.current,
      now,
      watchingSince,
      setting: setting(),
      asked,
      dependencies,
    });
    return withBlockers(snapshot);
  }

  private dependencies(): Dependency[] {
    const { caches } = this;
    const { scopeIndex, sets } = caches;
    const { peer } = this.services;
    return scopeIndex.membershipOf(this.name).links.map(({ from, to, per }) => {
      let built: Snapshot | undefined;
      return {
        name: to,
        namedBy: from,
        per,
        set: sets.cache.get(to),
        members: caches.membersOfSet(to).members,
        // Most steps look at none of them, or only at the first.
        get snapshot(): Snapshot | undefined {
          return (built ??= peer(caches, scopeIndex.scopeOf(to))?.snapshot([]));
        },
      };
    });
  }

  /** Reads what people have said of whether we may write to these sets, however far the watches lag. */
  async readTerms(names: Iterable<string>): Promise<void> {
    const { sets, scopes, scopeIndex } = this.caches;
    const isGroup = scopeIndex.membershipOf(this.name).parsed.group !== undefined;
    await Promise.all([
      isGroup ? scopes.list() : scopes.read(this.name),
      ...[...new Set(names)].map((name) => sets.catchUp(name)),
    ]);
  }

  async load(): Promise<void> {
    const { authority, isFollowing } = this.services;
    const term = authority()?.term ?? (isFollowing() ? undefined : this.term);
    const isSameTerm = term !== undefined && term === this.term;
    this.term = term;
    if (!isSameTerm) {
      this.forget();
      this.report = undefined;
    }
    const before = this.records.store.latest;
    const isNews = await this.records.load(!isFollowing()).catch((error: unknown) => {
      this.loadedIn = undefined;
      throw error;
    });
    this.loadedIn = { term };
    if (!isNews) return;
    // What we have seen may be about other pins than those that were stored.
    this.forget();
    // Within one term, news of a rollout that we knew is a write of our own whose reply was lost.
    const { latest } = this.records.store;
    if (isSameTerm && before && latest) this.announce(before, latest);
  }

  /** As `ScopeRecords.catchUp`. */
  catchUp(): Promise<boolean> {
    return this.records.catchUp(this.services.clock.now());
  }

  /** False if the stored rollout had changed meanwhile, in which case nothing was written. */
  async save(rollout: Rollout): Promise<boolean> {
    const before = this.records.store.latest;
    const isSaved = await this.records.store.save(rollout);
    if (isSaved) this.announce(before, rollout);
    if (isSaved && hasEnded(rollout)) this.checkRunner.forget();
    return isSaved;
  }

  /** Like `save`, but a minor change waits for more. */
  async saveSoon(rollout: Rollout): Promise<boolean> {
    const before = this.records.store.latest;
    if (!this.records.store.putOff(rollout, this.services.clock.now())) return this.save(rollout);
    this.announce(before, rollout);
    return true;
  }

  forget(): void {
    this.transient = emptyTransient();
    this.results = [];
    this.checkRunner.forget();
  }

  tell(milestone: Milestone): void {
    const { sets, scopeIndex } = this.caches;
    for (const name of milestone.sets ?? scopeIndex.membershipOf(this.name).sets) {
      const set = sets.cache.get(name);
      if (set) this.services.onMilestone(set, milestone);
    }
  }

  private announce(before: Rollout | undefined, after: Rollout): void {
    this.log.rollout(before, after);
    for (const milestone of milestonesBetween(before, after)) this.tell(milestone);
    const notifications = notificationsBetween(before, after, { namespace: this.caches.namespace, name: this.name });
    if (notifications.length === 0) return;
    const { endpoints } = this.services;
    const { notify = [] } = this.caches.scopeIndex.membershipOf(this.name).parsed.config?.policy ?? after.plan ?? {};
    for (const name of notify.filter((other) => endpoints?.names.has(other))) {
      for (const notification of notifications) endpoints?.tell(name, notification);
    }
  }
}
