import { reason, type Reason } from '../../contract/reasons';
import { isChanging, type FrozenPlan } from '../model/rollout';
import type { MemberRun } from '../sync/member-run';
import type { WaveMembers } from './wave-members';

/**
 * A canary that was chosen while an older rollout was still syncing may turn out not to change. Then the waves are planned
 * anew before `due`, of the wave after `earlier`, get their syncs. Where a gate lies between, no cap could move them anyway.
 */
export function findIdleCanary(
  { hasStaleCaps }: FrozenPlan,
  earlier: readonly WaveMembers[],
  present: WaveMembers,
  due: readonly MemberRun[],
): Reason | undefined {
  if (
    !hasStaleCaps ||
    !due.some(({ frozen }) => frozen.candidate) ||
    present.runs.some(({ progress }) => progress.synced)
  )
    return undefined;
  const canaries = earlier.findLast(({ runs }) => runs.some(({ frozen }) => frozen.candidate));
  if (!canaries || canaries.runs.some(isChanging)) return undefined;
  const between = [...earlier.slice(canaries.index + 1), present];
  const isGated = between.some(({ settings }) => settings.approval || settings.before.length > 0);
  return isGated ? undefined : reason('CanaryUnchanged', canaries.settings.name);
}
