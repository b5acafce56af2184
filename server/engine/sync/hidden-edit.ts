import { reason, type Reason } from '../../contract/reasons';
import { isPast, type Moment } from '../model/deadline';
import type { Snapshot } from '../model/snapshot';
import type { Assessment } from './assess';
import { isComparedAtPins, showsPins } from './evidence';
import type { MemberRun } from './member-run';
import { probeOutcome } from './probe';
import { heldByWindow } from './window';

/**
 * Unless status shows that a member runs the pins, its health may be that of another version: one that someone has put
 * back, or that Argo CD's cache still holds. Only a probe tells.
 */

/** For a Healthy member. */
export function assessHiddenEdit(moment: Moment, snapshot: Snapshot, run: MemberRun): Assessment | undefined {
  const { member, progress } = run;
  if (!progress.applied || progress.runsHooks || run.undoing) return undefined;
  const probe = probeOutcome(moment, run);
  if (probe?.is === 'edited') return { is: 'failed', reason: probe.reason };
  const atHead = findEditToHead(run);
  if (atHead) return { is: 'held', reason: atHead };
  if (probe?.is === 'clean' || showsPins(moment, run) || !member.comparison.isProbeable) return undefined;
  if (!probe)
    return heldByWindow(snapshot, run) ?? { is: 'working', reason: reason('Probing', member.name), move: 'probe' };
  const wait = { is: probe.isOutage ? 'held' : 'working', reason: probe.reason, wake: probe.againAt } as const;
  return isPast(moment, probe.againAt) ? (heldByWindow(snapshot, run) ?? { ...wait, move: 'probe' }) : wait;
}

/**
 * It differed after its sync, and is now Synced at another commit without one. That is how an emergency looks: a revert in
 * Git, and the old version put back by hand. A probe would deploy the bad one again, so the rollout gives way instead.
 */
export function findEditToHead(run: MemberRun): Reason | undefined {
  const { name, comparison, drift } = run.member;
  const isAtHead = comparison.current && !comparison.error && comparison.differing.count === 0;
  const isEdited = run.progress.applied && drift.hasDiffered && isAtHead && !isComparedAtPins(run);
  return isEdited ? reason('EditedToHead', name) : undefined;
}
