import type { InFlightView } from '../../contract/set-view';
import { votesOn } from '../../engine/commands/approve';
import { isApproved } from '../../engine/commands/objections';
import { askedOf } from '../../engine/gates/objections';
import type { FrozenRollout } from '../../engine/model/rollout';

/** Undefined unless the wave is approved, and by whom is on record in this rollout. */
export function approvedByIn(rollout: FrozenRollout, wave: number): string | undefined {
  if (!isApproved(rollout, wave)) return undefined;
  const { weight, approvers } = rollout.plan.waves[wave] ?? {};
  const names = rollout.audit
    .filter((entry) => entry.action === 'approve' && entry.wave === weight)
    .map(({ by }) => by);
  return (
    [...new Set(names.toReversed())]
      .slice(0, approvers?.count ?? 1)
      .reverse()
      .join(' and ') || undefined
  );
}

/** Of the wave that it is at. */
export function approvalsIn(rollout: FrozenRollout): Pick<InFlightView, 'approvers' | 'approvals' | 'approvedBy'> {
  const { weight = 0, approvers } = rollout.plan.waves[rollout.wave] ?? {};
  const accept = askedOf(rollout)?.accept;
  const names = votesOn(rollout, weight, accept).map(({ by }) => by);
  const isShort = names.length > 0 && names.length < (approvers?.count ?? 1);
  return { approvers, approvals: isShort ? names : undefined, approvedBy: approvedByIn(rollout, rollout.wave) };
}
