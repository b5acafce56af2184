import type { Member } from '../argocd/member';
import type { AppSet } from '../argocd/set';
import type { ClosedWindow } from '../argocd/windows';
import type { ParsedConfig, Policy } from '../config/config';
import { selects } from '../plan/matching';
import type { Plan, Setting } from '../plan/plan';
import type { Asked } from './inquiry';
import { reason, type Reason } from './reasons';
import { hasEnded, type FrozenRollout, type Rollout } from './record';

/** Everything that is known about one scope at one moment. */
export interface Situation {
  scope: string;
  now: number;
  /** Since when the cluster has been watched without a gap. */
  watchingSince: number;
  paused: boolean;
  /** The names of the Applications that are held. */
  held: ReadonlySet<string>;
  set?: AppSet;
  parsed: ParsedConfig;
  /** By UID, without those that are being deleted. */
  members: ReadonlyMap<string, Member>;
  /** Today's plan. The members in it may be older than `members`, but not in anything that places them. */
  plan?: Plan;
  setting: Setting;
  /** This backend's latest question to each check, by the key that the step gave it. */
  asked: ReadonlyMap<string, Asked>;
  closedWindow: (member: Member) => ClosedWindow | undefined;
  latest?: Rollout;
  /** The newest rollout that was frozen, which is the scope's memory. It is often `latest` too. */
  basis?: FrozenRollout;
}

/** What the set's annotations allow. */
export type Mandate =
  | { is: 'given'; set: AppSet; policy: Policy; plan: Plan }
  /** Nothing starts, but a frozen rollout goes on. */
  | { is: 'invalid'; reason: Reason }
  /** Nothing is written to the set or its Applications. */
  | { is: 'withdrawn'; reason: Reason };

export function mandateOf({ set, parsed, plan }: Situation): Mandate {
  if (!set || set.deleting) return { is: 'withdrawn', reason: reason('SetDeleted') };
  if (!parsed.managed) return { is: 'withdrawn', reason: reason('Unmanaged') };
  if (set.rollingSync) return { is: 'withdrawn', reason: reason('RollingSync') };
  if (parsed.config?.policy.mode === 'observe') return { is: 'withdrawn', reason: reason('Observing') };
  const error = [...parsed.diagnostics, ...(plan?.diagnostics ?? [])].find(({ severity }) => severity === 'error');
  if (error || !parsed.config || !plan) {
    return { is: 'invalid', reason: reason('InvalidConfiguration', error?.message ?? 'it cannot be read') };
  }
  return { is: 'given', set, policy: parsed.config.policy, plan };
}

/** The present state of each wave's members. */
export function membersByWave(plan: Plan, members: ReadonlyMap<string, Member>): Member[][] {
  return plan.waves.map(({ placements }) => placements.flatMap(({ member }) => members.get(member.uid) ?? []));
}

/** The members that a rollout may place in a wave: those that have one today, and those that a cap left out. */
export function placeable(plan: Plan, members: ReadonlyMap<string, Member>): Member[][] {
  const capped = plan.leftOut.flatMap(({ member: { uid } }) => (plan.candidates.has(uid) && members.get(uid)) || []);
  return membersByWave(plan, members).map((wave, index) =>
    index === plan.waves.length - 1 ? wave.concat(capped) : wave,
  );
}

/** Returns the test of whether a member is deferred. Today's `defer` counts, so that it can get a rollout unstuck. */
export function deferralOf(situation: Situation): (member: Member) => boolean {
  const { basis, setting } = situation;
  const mandate = mandateOf(situation);
  const defer = mandate.is === 'given' ? mandate.policy.defer : basis?.plan.defer;
  if (!defer) return () => false;
  if (!defer.clusters || setting.clusters) return selects(defer, setting.clusters);
  // Cluster Secrets are no longer read. That does not bring a drained cluster back.
  const deferred = basis?.plan.members.filter((_, index) => basis.progress[index]?.state === 'deferred');
  const uids = new Set(deferred?.map(({ uid }) => uid));
  return ({ uid }) => uids.has(uid);
}

/** Whether the pause stops the latest rollout. */
export function isStopped({ paused, latest }: Situation): boolean {
  return paused && !(latest && !hasEnded(latest) && (latest.next ?? latest.request)?.despitePause);
}

/** Auto-sync follows the Application's own setting, whatever our policy says. */
export function prunes(member: Member, policy: Policy): boolean {
  return member.autoSync ? member.prune : (policy.prune ?? member.prune);
}
