import { areSame } from '../../common/lists';
import type { CommandResult } from '../../contract/commands';
import { isStopped } from '../../engine/model/pause';
import type { Snapshot } from '../../engine/model/snapshot';
import { heedsRoundTrips } from '../../engine/prepare/settle';
import type { SetStanding } from '../../engine/standing';
import { DEFAULT_LANE } from '../../plan/lanes';
import { historyOf, type History } from '../../store/history';
import { laneRef } from '../../store/objects';
import type { NamespaceCache, Subject } from '../cache/namespace-cache';
import { lacksScopes, nextArrangement } from './arrange';
import type { CommandRequest, Inspection, ScopeInspection } from './command';
import { LaneState } from './lane-state';
import { LaneWorker } from './lane-worker';
import { tendLane, tendScope } from './scope-object';
import { ScopeState, type Services } from './scope-state';
import type { Throttle } from './throttle';

/** Keeps a worker for each lane of one scope. That of the default lane also does what is the scope's as a whole. */
export class ScopeWorker {
  readonly state: ScopeState;
  private readonly workers = new Map<string, LaneWorker>();
  private readonly main: LaneWorker;
  private laneEditions: readonly object[] = [];

  constructor(
    private readonly services: Services,
    caches: NamespaceCache,
    name: string,
    private readonly host: { throttle: Throttle; isWatching: () => boolean; onGone: () => void; onRecord: () => void },
  ) {
    this.state = new ScopeState(services, caches, name);
    this.main = this.workerOf(DEFAULT_LANE);
    for (const { spec } of caches.lanesOf(name)) this.workerOf(spec.lane ?? DEFAULT_LANE);
  }

  /** Something that the scope is made of has changed. */
  wake(subject?: Subject): void {
    for (const worker of (subject && this.concernedWith(subject)) ?? this.workers.values()) worker.wake();
  }

  wakeForDependency(): void {
    for (const worker of this.workers.values()) if (worker.heedsDependencies()) worker.loop.wake();
  }

  standings(): SetStanding[] {
    return this.inUse().flatMap((worker) => worker.standings());
  }

  /** The same object until something changes in one of its lanes. */
  ownEdition(): object {
    const editions = [...this.workers.values()].map((worker) => worker.ownEdition());
    if (!areSame(editions, this.laneEditions)) this.laneEditions = editions;
    return this.laneEditions;
  }

  /** Undefined if there is no such lane. */
  inspect(lane: string | undefined): ScopeInspection | undefined {
    const common = {
      whole: this.state.whole(),
      deeds: () => this.history(lane).deeds,
      ownStops: this.state.caches.scopes.cache.get(this.state.name)?.ownStops,
      dependants: this.state.dependants(),
    };
    const [dependencies, across] = [this.state.dependencies(), this.state.acrossLanes()];
    const inspect = (worker: LaneWorker): Inspection => worker.inspect(worker.state.snapshot(dependencies, across));
    if (!this.state.isSplit()) return lane === undefined ? { ...inspect(this.main), ...common } : undefined;
    if (lane === undefined) return { ...inspect(this.main), ...common, lanes: this.inUse().map(inspect) };
    const worker = this.inUse().find(({ state }) => state.ref.lane === lane);
    return worker && { ...inspect(worker), ...common, lane };
  }

  history(lane: string | undefined): History {
    const { caches, name, lanes } = this.state;
    const states = lane === undefined ? [...lanes.values()] : [lanes.get(lane) ?? []].flat();
    const rollouts = states.flatMap(({ records }) => records.history(lanes.size));
    if (states.length > 1) rollouts.sort((a, b) => Date.parse(b.status.startedAt) - Date.parse(a.status.startedAt));
    const entries = caches.scopes.cache.get(name)?.audit ?? [];
    return historyOf(
      rollouts,
      entries.filter((entry) => lane === undefined || (entry.lane ?? lane) === lane),
    );
  }

  /** Undefined if it is to be tried again. A command without a lane goes to the default one. */
  async command(set: string, request: CommandRequest): Promise<CommandResult | undefined> {
    const { command } = request;
    const worker = this.workers.get(command.lane ?? DEFAULT_LANE);
    // The emergency stop must work even if a lane's records cannot be opened.
    if (command.action !== 'pause')
      await Promise.all(
        [...this.workers.values()].filter((each) => each !== worker).map((each) => each.loadIfNeeded()),
      );
    let result = await worker?.command(set, request);
    if (command.action !== 'pause' || command.lane !== undefined || command.wave !== undefined) return result;
    // A rollback or a promotion that was asked for under an earlier pause has to be told of this one.
    for (const other of [...this.workers.values()].filter((each) => each !== worker)) {
      if (!result || isStopped(other.state.snapshot([]))) continue;
      const own = await other.command(set, request);
      result = own && { ...result, changed: result.changed || own.changed };
    }
    return result;
  }

  async stop(): Promise<void> {
    await Promise.all([this.state.notifier.stop(), ...[...this.workers.values()].map(({ loop }) => loop.stop())]);
  }

  /** Undefined if that is not known. */
  private concernedWith(subject: Subject): LaneWorker[] | undefined {
    if (subject === 'round trip')
      return [...this.workers.values()].filter((each) => each === this.main || heedsRoundTrips(each.state.transient));
    const lanes = 'lane' in subject ? [subject.lane] : this.state.index.lanesOf(subject.uid);
    return lanes?.map((lane) => this.workerOf(lane));
  }

  private inUse(): LaneWorker[] {
    this.complete();
    return this.state.inUse().map(({ ref }) => this.workerOf(ref.lane));
  }

  private complete(): void {
    for (const lane of this.state.sorted().lanes.keys()) this.workerOf(lane);
  }

  private workerOf(lane: string): LaneWorker {
    const known = this.workers.get(lane);
    if (known) return known;
    const { services, state: scope, host } = this;
    const state = new LaneState(services, scope, laneRef(scope.name, lane));
    const worker = new LaneWorker(state, services.clock, host.throttle, {
      isWatching: host.isWatching,
      complete: () => this.complete(),
      arrange: (own, snapshot) => this.arrange(own, snapshot),
      tidy: (own) => this.tidy(own),
      retireIfGone: (own) => this.retireIfGone(own),
      onRecord: () => this.onRecord(worker),
    });
    scope.lanes.set(lane, state);
    this.workers.set(lane, worker);
    worker.wake();
    return worker;
  }

  private onRecord(source: LaneWorker): void {
    this.host.onRecord();
    if (!this.state.isLoaded()) return;
    const { caches, name } = this.state;
    const { moves } = caches.scopeIndex.membershipOf(name);
    const isHandingOver = moves.leaving.length > 0 || caches.scopeObjectsOf(name).some(({ inherits }) => inherits);
    for (const worker of this.workers.values()) {
      const isConcerned = worker.awaitsSiblings || (worker === this.main && isHandingOver);
      if (isConcerned && worker !== source) worker.loop.wake();
    }
  }

  private arrange(worker: LaneWorker, snapshot: Snapshot): Promise<number> | undefined {
    if (worker !== this.main) return lacksScopes(worker.state, snapshot) ? Promise.resolve(Infinity) : undefined;
    const write = nextArrangement(worker.state, snapshot);
    if (!write) worker.state.log.diagnostics(this.state.whole());
    return write?.().then(() => snapshot.now);
  }

  /** Housekeeping waits for a pass with nothing else to do. */
  private async tidy(worker: LaneWorker): Promise<number> {
    const { caches, name, lanes } = this.state;
    const now = this.services.clock.now();
    await worker.state.records.trim(now, lanes.size);
    const scope = caches.scopes.cache.get(name);
    const due =
      worker === this.main ? scope && (await tendScope(this.state, scope, now)) : await tendLane(worker.state, now);
    this.retireIfGone(worker);
    return due ?? Infinity;
  }

  private retireIfGone(worker: LaneWorker): void {
    const { caches, name, lanes } = this.state;
    const { ref } = worker.state;
    if (worker === this.main) {
      const { sets, moves } = caches.scopeIndex.membershipOf(name);
      if (!caches.scopes.cache.get(name) && sets.length + moves.leaving.length === 0) this.host.onGone();
    } else if (
      !caches.lanes.cache.get(ref.name) &&
      caches.rolloutsOf(ref).length === 0 &&
      !this.state.sorted().lanes.has(ref.lane)
    ) {
      void worker.loop.stop();
      this.workers.delete(ref.lane);
      lanes.delete(ref.lane);
    }
  }
}
