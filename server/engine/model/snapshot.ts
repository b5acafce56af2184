import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import type { ClosedWindow } from '../../argocd/project/windows';
import type { Per, Policy } from '../../config/config';
import type { ScopeConfig } from '../../config/scope-config';
import { selects } from '../../plan/placement/matching';
import type { Plan, Setting } from '../../plan/placement/plan';
import type { Asked } from './check-request';
import { managementOf } from './management';
import type { Records } from './records';
import type { Basis } from './rollout';
import type { PinnedWave, Stops } from './stops';

/** Everything that is known about one lane of a scope at one moment. */
export interface Snapshot extends Records {
  scope: string;
  lane: string;
  now: number;
  /** Since when the cluster has been watched without a gap. */
  watchingSince: number;
  /** The scope is, or the lane, or one that a member has come from. */
  paused: boolean;
  /** The WaveScope that pauses all lanes: in a group, its own or that of one of its sets. */
  pausedBy?: string;
  /** That WaveScope is paused because it was made anew. */
  wasScopeDeleted?: boolean;
  /** The names of the Applications that are held. */
  held: ReadonlySet<string>;
  stops: Stops;
  /** By name. */
  sets: readonly AppSet[];
  parsed: ScopeConfig;
  moves: Moves;
  laneChanges: LaneChanges;
  /** Under `lanes.maxParallel`: that, and how many syncs the other lanes leave room for. */
  slots?: { limit: number; left: number };
  /** That of the scope's newest plan. */
  generation: number;
  /** By UID, without those that are being deleted. */
  members: ReadonlyMap<string, Member>;
  /** Today's plan. The members in it may be older than `members`, but not in anything that places them. */
  plan?: Plan;
  setting: Setting;
  /** This backend's latest question to each check, by the key that the step gave it. */
  asked: ReadonlyMap<string, Asked>;
  closedWindow: (member: Member, isManual?: boolean) => ClosedWindow | undefined;
  /** The number of the lane's newest rollout, even if its record is lost. */
  lastNumber: number;
  /** For each set that has come since: the rollout, of another scope, that is its memory instead. */
  inherited: ReadonlyMap<string, Basis>;
  dependencies: readonly Dependency[];
  /** The set in which a counterpart of the member is broken. Absent unless a dependency has `per`. */
  blockerOf?: (member: Member) => string | undefined;
  /** The pinned wave that the member stays with. Absent unless the lane has one. */
  pinOf?: (member: Member) => PinnedWave | undefined;
  /** The latest refreshes that any scope of the namespace has sent to an Application or a set, oldest first. */
  sentRefreshes: (uid: string) => readonly SentRefresh[];
  /** Argo CD is known to remove the refresh annotation only together with the status that answers it. */
  answersAtomically: boolean;
  /** How many refreshes and operations the rate limit leaves for one step. */
  allowance: number;
  /** Whether the namespace has a set of this name, in whichever scope. */
  hasSet: (name: string) => boolean;
  /** The Application that has a set among its resources. */
  parentOf: (set: string) => Member | undefined;
}

/** The Applications that have changed their lane, by name. Each is in one open rollout at most. */
export interface LaneChanges {
  /** Those whose memory is a plan of another lane, or an earlier one of this. */
  arrived: ReadonlyMap<string, { lane: string; basis: Basis }>;
  /** One of them that the other lane's rollout still has. */
  awaited?: string;
  /** One that this lane's rollout still has, and that is among `members` only for that reason. */
  leaving?: string;
}

export interface SentRefresh {
  sentAt: number;
  /** Of an Application: the operation that it followed. */
  key?: string;
  /** The `reconciledAt` that its answer has to replace. */
  outdated?: string;
}

/** Sets on their way between scopes. The scope that has one hands it over, with its pause, holds and memory. */
export interface Moves {
  joining: readonly string[];
  /** Those that are deleted or no longer managed are not among the scope's `sets`. */
  leaving: readonly string[];
  /** The set that the scope is named after, if it is in a group. */
  elsewhere?: string;
}

/** One lane of a set that the scope depends on, directly or through others. */
export interface Dependency {
  name: string;
  namedBy: string;
  /** Present if each member waits only for its counterparts. */
  per?: Per;
  /** Absent if there is no such set. */
  set?: AppSet;
  members: ReadonlyMap<string, Member>;
  /** That of its scope, without that scope's own dependencies. Absent until its records have been read. */
  readonly snapshot?: Snapshot;
}

/** The policy of the member's own set. */
export function policyOf({ parsed }: Snapshot, { set = '' }: Member): Policy | undefined {
  return parsed.config?.sets.get(set)?.policy;
}

/** The present state of each wave's members. */
export function membersByWave(plan: Plan, members: ReadonlyMap<string, Member>): Member[][] {
  return plan.waves.map(({ placements }) =>
    placements.map(({ member }) => members.get(member.uid)).filter((member) => member !== undefined),
  );
}

/** The members that a rollout may place in a wave: those that have one today, and those that a cap left out. */
export function placeable(plan: Plan, members: ReadonlyMap<string, Member>): Member[][] {
  const capped = plan.leftOut.flatMap(({ member: { uid } }) => (plan.candidates.has(uid) && members.get(uid)) || []);
  return membersByWave(plan, members).map((wave, index) =>
    index === plan.waves.length - 1 ? wave.concat(capped) : wave,
  );
}

/** Returns the test of whether a member is deferred: it is drained or pinned, or a counterpart is broken. */
export function deferralOf(snapshot: Snapshot): (member: Member) => boolean {
  const isDrained = drainOf(snapshot);
  return (member) => isDrained(member) || (snapshot.pinOf?.(member) ?? snapshot.blockerOf?.(member)) !== undefined;
}

/** Returns the test of whether the policy defers a member, or Argo CD does not know its cluster. */
export function drainOf(snapshot: Snapshot): (member: Member) => boolean {
  const isSelected = deferralByPolicy(snapshot);
  return (member) => member.comparison.error?.isUnregistered === true || isSelected(member);
}

/** Today's `defer` counts, so that it can get a rollout unstuck. */
function deferralByPolicy(snapshot: Snapshot): (member: Member) => boolean {
  const { basis, setting } = snapshot;
  const management = managementOf(snapshot);
  const defer = management.is === 'managed' ? management.policy.defer : basis?.plan.defer;
  if (!defer) return () => false;
  if (!defer.clusters || setting.clusters) return selects(defer, setting.clusters);
  // Cluster Secrets are no longer read. That does not bring a drained cluster back.
  const deferred = basis?.plan.members.filter((_, index) => basis.progress[index]?.state === 'deferred');
  const uids = new Set(deferred?.map(({ uid }) => uid));
  return ({ uid }) => uids.has(uid);
}

export function prunes(snapshot: Snapshot, member: Member): boolean {
  return policyOf(snapshot, member)?.prune ?? member.prune;
}
