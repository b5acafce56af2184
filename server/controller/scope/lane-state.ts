import { milestonesBetween, type Milestone } from '../../engine/history/milestones';
import { withPins } from '../../engine/memory/pinned';
import type { ActionResult } from '../../engine/model/actions';
import { openIn, rolloutsIn, type Records } from '../../engine/model/records';
import type { Rollout } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { emptyTransient } from '../../engine/model/transient';
import { withBlockers } from '../../engine/relations/counterparts';
import type { Report } from '../../engine/run/run';
import type { LaneRef } from '../../store/objects';
import type { NamespaceCache } from '../cache/namespace-cache';
import { LaneStore } from '../records/records';
import { CheckRunner } from './check-runner';
import { endpointsFor } from './endpoint-access';
import { ScopeLog } from './log';
import type { ScopeState, Services } from './scope-state';

/** All that this backend knows of one lane. Its passes and its commands take turns to work on it. */
export class LaneState {
  readonly records: LaneStore;
  readonly log: ScopeLog;
  readonly checkRunner: CheckRunner;
  transient = emptyTransient();
  results: ActionResult[] = [];
  report?: Report;
  /** How many of its Applications count against `lanes.maxParallel`, as of its last step. */
  slots?: number;
  readonly caches: NamespaceCache;
  private term?: number;
  private loadedIn?: { term?: number };

  constructor(
    private readonly services: Services,
    readonly scope: ScopeState,
    readonly ref: LaneRef,
  ) {
    const { cluster, clock, log } = services;
    this.caches = scope.caches;
    this.checkRunner = new CheckRunner(
      (rollout) => endpointsFor(services, this.caches.namespace, () => this.projectsOf(rollout)),
      clock,
    );
    this.records = new LaneStore(cluster, this.caches, ref, (id) => scope.isMemoryOfArrival(id));
    this.log = new ScopeLog(log, {
      namespace: this.caches.namespace,
      scope: ref.scope,
      ...(ref.lane && { lane: ref.lane }),
    });
  }

  /** Whether this replica may decide, in the same term in which it last loaded the records. */
  mayDecide(): boolean {
    return this.term !== undefined && this.services.authority()?.term === this.term;
  }

  /** Whether the records can be shown, or relied on by a scope that depends on this one. */
  isLoaded(): boolean {
    return this.isLoadedIn(this.services.authority()?.term);
  }

  isLoadedIn(term: number | undefined): boolean {
    return this.loadedIn !== undefined && this.loadedIn.term === term;
  }

  /** Changes whenever `isLoaded` or the records do. */
  version(): string {
    return JSON.stringify([this.loadedIn, this.isLoaded(), this.records.version]);
  }

  snapshot(dependencies = this.scope.dependencies(), across = this.scope.acrossLanes()): Snapshot {
    const { unread, ...records } = this.records.current;
    const common = this.scope.snapshotOf(this.ref.lane, across);
    const moves = { ...common.moves, joining: [...common.moves.joining, ...unread] };
    return withBlockers(withPins({ ...common, ...records, moves, asked: this.checkRunner.asked, dependencies }));
  }

  /** Reads what people have said of whether we may write to these sets, however far the watches lag. */
  async readTerms(names: Iterable<string>): Promise<void> {
    const { sets, scopes, scopeIndex } = this.caches;
    const isGroup = scopeIndex.membershipOf(this.ref.scope).parsed.group !== undefined;
    await Promise.all([
      isGroup ? scopes.list() : scopes.read(this.ref.scope),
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
    const before = rolloutsIn(this.records.store);
    const isNews = await this.records.load(!isFollowing()).catch((error: unknown) => {
      this.loadedIn = undefined;
      throw error;
    });
    this.loadedIn = { term };
    if (!isNews) return;
    // What we have seen may be about other pins than those that were stored.
    this.forget();
    // Within one term, news of a rollout that we knew is a write of our own whose reply was lost.
    if (isSameTerm && before.length > 0) this.announceSince(before);
  }

  /** As `LaneStore.catchUp`. */
  catchUp(): Promise<boolean> {
    return this.records.catchUp(this.services.clock.now());
  }

  /** False if the stored records had changed meanwhile, in which case nothing was written. */
  async save(records: Records): Promise<boolean> {
    const before = rolloutsIn(this.records.store);
    if (!(await this.records.store.save(records))) return false;
    this.announceSince(before);
    this.checkRunner.keepFor(openIn(records).map(({ uid }) => uid));
    return true;
  }

  /** Like `save`, but a minor change waits for more. */
  async saveSoon(records: Records): Promise<boolean> {
    const before = rolloutsIn(this.records.store);
    if (!this.records.store.putOff(records, this.services.clock.now())) return this.save(records);
    this.announceSince(before);
    return true;
  }

  forget(): void {
    this.transient = emptyTransient();
    this.results = [];
    this.slots = undefined;
    this.checkRunner.forget();
  }

  tell(milestone: Milestone): void {
    const { sets, scopeIndex } = this.caches;
    for (const name of milestone.sets ?? scopeIndex.membershipOf(this.ref.scope).sets) {
      const set = sets.cache.get(name);
      if (set) this.services.onMilestone(set, milestone);
    }
  }

  /** As it was frozen: an Application of another project that has come since must not fail it. */
  private projectsOf(rollout: string): string[] {
    const { plan } = rolloutsIn(this.records.store).find(({ name }) => name === rollout) ?? {};
    return plan?.members.map(({ project }) => project) ?? [];
  }

  private announceSince(before: readonly Rollout[]): void {
    for (const after of rolloutsIn(this.records.store))
      this.announce(
        before.find(({ name }) => name === after.name),
        after,
      );
  }

  private announce(before: Rollout | undefined, after: Rollout): void {
    this.log.rollout(before, after);
    for (const milestone of milestonesBetween(before, after)) this.tell(milestone);
  }
}
