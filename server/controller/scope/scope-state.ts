import type { Identity } from '../../argocd/identity';
import { closureOf, evaluateWindows } from '../../argocd/project/windows';
import { areSame } from '../../common/lists';
import type { Endpoints } from '../../endpoints/endpoints';
import type { Milestone } from '../../engine/history/milestones';
import { generationOf, NO_LANE_CHANGES, type Lane, type LaneRecords } from '../../engine/memory/lanes';
import { pauseOfLane } from '../../engine/model/pause';
import { openIn } from '../../engine/model/records';
import type { Dependency, Snapshot } from '../../engine/model/snapshot';
import { slotsTaken } from '../../engine/run/slots';
import type { Cluster } from '../../kube/cluster';
import { DEFAULT_LANE } from '../../plan/lanes';
import type { Setting } from '../../plan/placement/plan';
import { planOfLane } from '../../plan/plan-waves';
import type { Clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/logger';
import type { NamespaceCache } from '../cache/namespace-cache';
import type { ProjectCache } from '../cache/projects';
import { Notifier } from './notifier';
import type { Current } from '../records/records';
import type { ScopeInspection } from './command';
import { LaneIndex, type Sorted } from './lane-index';
import type { LaneState } from './lane-state';
import { termsIn, type Terms } from './terms';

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

/** A scope as if it had no lanes, for what concerns its sets. */
export type WholeScope = Pick<Snapshot, 'sets' | 'parsed' | 'members' | 'plan'>;

/** The part of a snapshot that does not come from the lane's own records. */
type Common = Omit<Snapshot, keyof Current | 'asked' | 'dependencies'>;

/** What takes a look at every lane. Snapshots that are taken together share it, or they would cost the square of the lanes. */
export interface AcrossLanes extends Sorted {
  terms: Terms;
  generation: number;
}

const NO_MEMBERS: Lane['members'] = new Map();

/** What the lanes of one scope share. */
export class ScopeState {
  /** The default lane, which is always there, and those that have members or records. */
  readonly lanes = new Map<string, LaneState>();
  readonly index: LaneIndex;
  readonly notifier: Notifier;
  private recorded?: { inputs: unknown[]; records: readonly LaneRecords[] };

  constructor(
    private readonly services: Services,
    readonly caches: NamespaceCache,
    readonly name: string,
  ) {
    this.index = new LaneIndex(caches, name);
    this.notifier = new Notifier(services, this);
  }

  /** A lane's memory may be in any other, so none decides before all are. */
  isLoaded(): boolean {
    const { lanes } = this;
    const term = this.services.authority()?.term;
    for (const lane of lanes.values()) if (!lane.isLoadedIn(term)) return false;
    for (const name of this.sorted().lanes.keys()) if (!lanes.has(name)) return false;
    return true;
  }

  sorted(): Sorted {
    return this.index.sorted(this.laneRecords(), this.services.setting());
  }

  whole(): WholeScope {
    const { members, plan } = this.sorted();
    const { parsed } = this.caches.scopeIndex.membershipOf(this.name);
    return { sets: termsIn(this.caches, this.name).sets, parsed, members, plan };
  }

  /** Whether people have to say which lane they mean. */
  isSplit(): boolean {
    const { plan, lanes } = this.sorted();
    return plan?.lanes !== undefined || [...lanes.keys()].some((lane) => lane !== DEFAULT_LANE);
  }

  /** The lanes that have members, or else the default one. */
  inUse(): LaneState[] {
    const names = [...this.sorted().lanes.keys()].sort();
    return (names.length > 0 ? names : [DEFAULT_LANE]).flatMap((name) => this.lanes.get(name) ?? []);
  }

  isMemoryOfArrival(id: string): boolean {
    return [...this.sorted().lanes.values()].some(({ arrived }) =>
      [...arrived.values()].some(({ basis }) => basis.uid === id),
    );
  }

  acrossLanes(): AcrossLanes {
    return { ...this.sorted(), terms: termsIn(this.caches, this.name), generation: this.generation() };
  }

  snapshotOf(lane: string, { plan, lanes, terms, generation }: AcrossLanes): Common {
    const { caches, name } = this;
    const { clock, authority } = this.services;
    const [now, setting] = [clock.now(), this.services.setting()];
    const { parsed, moves } = caches.scopeIndex.membershipOf(name);
    const { members = NO_MEMBERS, ...laneChanges } = lanes.get(lane) ?? { ...NO_LANE_CHANGES, members: undefined };
    const { basis } = this.lanes.get(lane)?.records.store ?? {};
    const limit = parsed.config ? parsed.config.policy.lanes?.maxParallel : basis?.plan.slots;
    return {
      ...terms,
      scope: name,
      lane,
      now,
      watchingSince: authority()?.since ?? now,
      paused: terms.pausedBy !== undefined || pauseOfLane({ stops: terms.stops, lane, laneChanges }) !== undefined,
      parsed,
      moves,
      laneChanges,
      slots: limit === undefined ? undefined : { limit, left: limit - this.slotsBeside(lane, lanes) },
      generation,
      members,
      plan: plan && planOfLane(plan, lane),
      setting,
      allowance: Infinity,
      closedWindow: this.windowsAt(now, setting),
      sentRefreshes: caches.sentRefreshes.of,
      answersAtomically: caches.refreshAnswers.areAtomic(now),
      hasSet: (set) => caches.sets.cache.get(set)?.deleting === false,
      parentOf: (set) => caches.parentOf(set),
    };
  }

  dependencies(): Dependency[] {
    const { caches } = this;
    const { scopeIndex, sets } = caches;
    return scopeIndex.membershipOf(this.name).links.flatMap(({ from, to, per }) => {
      const link = { name: to, namedBy: from, per, set: sets.cache.get(to) };
      const peer = this.services.peer(caches, scopeIndex.scopeOf(to));
      const { members } = caches.membersOfSet(to);
      return peer ? peer.asDependencies(link, members) : [{ ...link, members }];
    });
  }

  /** Whether a set that it depends on has a rollout that goes on by itself. */
  hasMovingDependency(): boolean {
    const { caches } = this;
    return caches.scopeIndex.membershipOf(this.name).links.some(({ to }) => {
      const lanes = this.services.peer(caches, caches.scopeIndex.scopeOf(to))?.lanes.values() ?? [];
      const open = [...lanes].flatMap(({ records }) => openIn(records.store));
      return open.some(({ phase }) => phase !== 'Waiting' && phase !== 'Paused');
    });
  }

  dependants(): ScopeInspection['dependants'] {
    const { caches, name } = this;
    const { scopeIndex } = caches;
    return [...scopeIndex.dependantsOf(name)].flatMap((scope) => {
      const lanes = this.services.peer(caches, scope)?.lanes.values() ?? [];
      const waits = [...lanes].flatMap(({ records }) => openIn(records.store).map(({ reason }) => reason));
      return scopeIndex
        .membershipOf(scope)
        .links.filter(({ from, to }) => scopeIndex.scopeOf(from) === scope && scopeIndex.scopeOf(to) === name)
        .map(({ from, to }) => ({ name: from, on: to, waits }));
    });
  }

  /** One for each lane, with those of the set's members that are in it. */
  private asDependencies(link: Omit<Dependency, 'members'>, ofSet: Dependency['members']): Dependency[] {
    const { lanes } = this.sorted();
    const inUse = this.inUse();
    let across: AcrossLanes | undefined;
    const snapshotOf = (state: LaneState): Snapshot => state.snapshot([], (across ??= this.acrossLanes()));
    return inUse
      .map((state) => {
        const inLane = inUse.length > 1 ? lanes.get(state.ref.lane)?.members : undefined;
        let built: Snapshot | undefined;
        return {
          ...link,
          members: inLane ? new Map([...inLane].filter(([uid]) => ofSet.has(uid))) : ofSet,
          // Most steps look at none of them, or only at the first.
          get snapshot(): Snapshot {
            return (built ??= snapshotOf(state));
          },
        };
      })
      .filter(({ members }, index) => members.size > 0 || (ofSet.size === 0 && index === 0));
  }

  /** The same list until a lane comes, goes or has other records. Each pass of each lane asks several times. */
  private laneRecords(): readonly LaneRecords[] {
    const lanes = [...this.lanes.values()];
    const inputs = lanes.map(({ records }) => records.store.edition);
    if (this.recorded && areSame(inputs, this.recorded.inputs)) return this.recorded.records;
    const records = lanes.map(({ ref: { lane }, records: { store } }) => {
      const { latest, others, basis, former } = store;
      return { lane, latest, others, basis, former };
    });
    this.recorded = { inputs, records };
    return records;
  }

  private generation(): number {
    const ofPlans = [...this.lanes.values()].map(({ records }) => generationOf(records.store.basis));
    return Math.max(
      0,
      ...ofPlans,
      ...this.caches.scopeObjectsOf(this.name).map(({ inherits }) => inherits?.after ?? 0),
    );
  }

  private slotsBeside(lane: string, lanes: Sorted['lanes']): number {
    let sum = 0;
    for (const [name, state] of this.lanes) {
      if (name !== lane) sum += state.slots ??= slotsTaken(lanes.get(name)?.members ?? NO_MEMBERS, state.records.store);
    }
    return sum;
  }

  private windowsAt(now: number, { clusters }: Setting): Snapshot['closedWindow'] {
    const byProject = new Map<string, Snapshot['closedWindow']>();
    return (member, isManual) => {
      const judge =
        byProject.get(member.project) ?? evaluateWindows(this.services.projects.windowsOf(member.project), now);
      byProject.set(member.project, judge);
      return closureOf(clusters?.(member.destination)) ?? judge(member, isManual);
    };
  }
}
