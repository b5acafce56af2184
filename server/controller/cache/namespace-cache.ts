import { isDeepStrictEqual } from 'node:util';
import type { AppSet } from '../../argocd/application-set/set';
import { trimApplication, type Member } from '../../argocd/application/member';
import { reconciledOf } from '../../argocd/application/reconciled';
import type { Application } from '../../argocd/objects';
import { trimWithConversion } from '../../convert/rolling-sync';
import type { Cluster } from '../../kube/cluster';
import { DEFAULT_LANE } from '../../plan/lanes';
import type { Clock } from '../../runtime/clock';
import { laneRef, type Inheritance, type LaneRef, type WaveLane, type WaveRollout } from '../../store/objects';
import { keepWhole, trimScope, type Scope, type Stored } from '../../store/trim';
import type { ClusterCache } from './clusters';
import { Informer } from './informer';
import { RefreshAnswers } from './refresh-answers';
import { ScopeIndex } from './scope-index';
import { SentRefreshes } from './sent-refreshes';
import { WatchProof } from './watch-proof';

/** One set's Applications. */
export interface SetMembers {
  /** By UID, without those that are being deleted. */
  members: Map<string, Member>;
  /** Replaced whenever the members change in a way that bears on the plan. */
  shape: object;
  /** The UIDs of the members that have a new version. The snapshot builder of the set's scope takes them out. */
  changed: Set<string>;
}

/**
 * What has changed, if it bears on only some of a scope's lanes: one's records, the status of an Application, or nothing of a
 * set but its refresh annotation and its version.
 */
export type Subject = { lane: string } | { uid: string } | 'round trip';

const noMembers = (): SetMembers => ({ members: new Map(), shape: {}, changed: new Set() });
const NOTHING = noMembers();

/** All that is watched in one namespace, sorted by set and by scope. */
export class NamespaceCache {
  readonly applications: Informer<'Application', Member>;
  readonly sets: Informer<'ApplicationSet', AppSet>;
  readonly scopes: Informer<'WaveScope', Scope>;
  readonly lanes: Informer<'WaveLane', Stored<WaveLane>>;
  readonly rollouts: Informer<'WaveRollout', Stored<WaveRollout>>;
  readonly watchProof: WatchProof;
  readonly scopeIndex = new ScopeIndex();
  readonly sentRefreshes = new SentRefreshes();
  readonly refreshAnswers = new RefreshAnswers();
  /** By UID: the refreshes of sets that are being written. */
  readonly setRefreshes = new Map<string, Promise<unknown>>();
  /** The WaveScopes that were seen to go while their sets were in use, and have not been made anew. */
  readonly lostScopes = new Set<string>();
  /** Also hears of the Applications that are being deleted, which no scope does. */
  listener?: { onSet(name: string, scopes: readonly string[]): void; onMember(set: string): void };
  private readonly setMembers = new Map<string, SetMembers>();
  private readonly rolloutsByLane = new Map<string, Map<string, Stored<WaveRollout>>>();
  private readonly parents = new Map<string, Member>();

  constructor(
    readonly cluster: Cluster,
    clock: Clock,
    readonly namespace: string,
    private readonly onChange: (scope: string, subject?: Subject) => void,
    readonly clusters?: ClusterCache,
  ) {
    const enrol = (before?: { name: string }, after = before, subject?: Subject): void => {
      if (!after) return;
      const { name } = after;
      const scopes = this.scopeIndex.update(name, this.sets.cache.get(name), this.scopes.cache.get(name));
      for (const scope of new Set(scopes)) onChange(scope, subject);
      this.listener?.onSet(name, scopes);
    };
    this.sets = new Informer(cluster, 'ApplicationSet', namespace, trimWithConversion, (before, after) =>
      enrol(before, after, isOnlyRefreshed(before, after) ? 'round trip' : undefined),
    );
    this.scopes = new Informer(cluster, 'WaveScope', namespace, trimScope, (before, after) => {
      if (after) this.lostScopes.delete(after.name);
      else if (before && before.orphanedAt === undefined) this.lostScopes.add(before.name);
      if (!isOnlyNotified(before, after)) enrol(before, after);
    });
    const trim = (application: Application, earlier?: Member): Member =>
      Object.assign(trimApplication(application, earlier), {
        reconciled: reconciledOf(application, earlier?.reconciled, clock.now()),
      });
    this.applications = new Informer(cluster, 'Application', namespace, trim, (before, after) => {
      this.sortMember(before, after);
      this.sortParent(before, after);
      if (before?.set !== undefined) this.listener?.onMember(before.set);
      if (after?.set !== undefined) this.listener?.onMember(after.set);
    });
    this.applications.onNextVersion = (before, after) => this.refreshAnswers.note(before, after, clock.now());
    this.watchProof = new WatchProof(this.applications, clock);
    this.lanes = new Informer(cluster, 'WaveLane', namespace, keepWhole<WaveLane>, (before, after = before) => {
      if (after) onChange(after.object.spec.scope, { lane: after.object.spec.lane ?? DEFAULT_LANE });
    });
    this.rollouts = new Informer(cluster, 'WaveRollout', namespace, keepWhole<WaveRollout>, (before, after) => {
      if (before) this.changeRollouts(before.object.spec, (rollouts) => rollouts.delete(before.name));
      if (after) this.changeRollouts(after.object.spec, (rollouts) => rollouts.set(after.name, after));
    });
  }

  /** The Applications come last, so that they are at least as new as what any record says of them. */
  async relist(): Promise<void> {
    await Promise.all([this.sets.list(), this.scopes.list(), this.lanes.list(), this.rollouts.list()]);
    await this.applications.list();
  }

  membersOfSet(set: string): Readonly<SetMembers> {
    return this.setMembers.get(set) ?? NOTHING;
  }

  membersOf(sets: readonly string[]): Member[] {
    return sets.flatMap((name) => [...this.membersOfSet(name).members.values()]);
  }

  /** The members of the set's scope. */
  membersBeside(set: string): Member[] {
    return this.membersOf(this.scopeIndex.membershipOf(this.scopeIndex.scopeOf(set)).sets);
  }

  /** Newest first. */
  rolloutsOf({ name }: LaneRef): Stored<WaveRollout>[] {
    const rollouts = [...(this.rolloutsByLane.get(name)?.values() ?? [])];
    return rollouts.sort((a, b) => b.object.spec.number - a.object.spec.number);
  }

  /** The WaveLanes of a scope. */
  lanesOf(scope: string): WaveLane[] {
    return this.lanes.cache.all().flatMap(({ object }) => (object.spec.scope === scope ? object : []));
  }

  /** The scope's WaveScope, and then in a group those of its sets. */
  scopeObjectsOf(scope: string): Scope[] {
    const { sets, moves } = this.scopeIndex.membershipOf(scope);
    return [...new Set([scope, ...sets, ...moves.leaving])].flatMap((name) => this.scopes.cache.get(name) ?? []);
  }

  /** What the sets that have moved still need of the scopes that they left. */
  inheritances(): Inheritance[] {
    return this.scopes.cache.all().flatMap(({ inherits }) => inherits ?? []);
  }

  parentOf(set: string): Member | undefined {
    return this.parents.get(set);
  }

  private sortMember(before: Member | undefined, after: Member | undefined): void {
    const staysPut = isDeepStrictEqual(placeOf(before), placeOf(after));
    if (before?.set !== undefined && !staysPut) {
      this.changeMembers(before.set, (setMembers) => {
        setMembers.members.delete(before.uid);
        setMembers.changed.delete(before.uid);
        setMembers.shape = {};
      });
      this.onChange(this.scopeIndex.scopeOf(before.set));
    }
    if (after?.set !== undefined && !after.deleting) {
      this.changeMembers(after.set, (setMembers) => {
        setMembers.members.set(after.uid, after);
        setMembers.changed.add(after.uid);
        if (!staysPut) setMembers.shape = {};
      });
      // Argo CD writes to each Application whenever it polls, mostly nothing that we keep.
      const { resourceVersion, reconciled } = after;
      const isNews = !isDeepStrictEqual({ ...before, resourceVersion, reconciled }, after);
      if (isNews) this.onChange(this.scopeIndex.scopeOf(after.set), staysPut ? { uid: after.uid } : undefined);
    }
  }

  private sortParent(before: Member | undefined, after: Member | undefined): void {
    if (!before?.children && !after?.children) return;
    const [were, are] = [before?.children ?? [], after?.children ?? []];
    for (const { name } of were) if (this.parents.get(name) === before) this.parents.delete(name);
    for (const { name } of are) if (after && !after.deleting) this.parents.set(name, after);
    for (const scope of new Set([...were, ...are].map(({ name }) => this.scopeIndex.scopeOf(name))))
      this.onChange(scope);
  }

  private changeMembers(set: string, edit: (setMembers: SetMembers) => unknown): void {
    const setMembers = this.setMembers.get(set) ?? noMembers();
    edit(setMembers);
    if (setMembers.members.size > 0) this.setMembers.set(set, setMembers);
    else this.setMembers.delete(set);
  }

  private changeRollouts(
    spec: WaveRollout['spec'],
    edit: (rollouts: Map<string, Stored<WaveRollout>>) => unknown,
  ): void {
    const { scope, lane, name } = laneRef(spec.scope, spec.lane);
    const rollouts = this.rolloutsByLane.get(name) ?? new Map<string, Stored<WaveRollout>>();
    edit(rollouts);
    if (rollouts.size > 0) this.rolloutsByLane.set(name, rollouts);
    else this.rolloutsByLane.delete(name);
    this.onChange(scope, { lane });
  }
}

/** Equal for two versions of an Application that have the same place in a plan. */
export function placeOf(member: Member | undefined): unknown {
  return member && [member.uid, member.set, member.deleting, member.labels, member.syncWave, member.spec];
}

/** Argo CD also writes to a set whenever the status of one of its Applications changes, which we do not keep. */
function isOnlyRefreshed(before: AppSet | undefined, after: AppSet | undefined): boolean {
  if (!before || !after) return false;
  const { resourceVersion, refreshing } = after;
  return isDeepStrictEqual({ ...before, resourceVersion, refreshing }, after);
}

/** No decision rests on what has been told, so it costs no step. */
function isOnlyNotified(before: Scope | undefined, after: Scope | undefined): boolean {
  if (!before || !after || isDeepStrictEqual(before.notifications, after.notifications)) return false;
  const { resourceVersion, notifications } = after;
  return isDeepStrictEqual({ ...before, resourceVersion, notifications }, after);
}
