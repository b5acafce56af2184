import { isRunning } from '../argocd/operation';
import { isFresh } from './barrier';
import type { Moment } from './deadline';
import { isChangedByNewerCommit, isComparedAtPins, isSeenAtPins, rememberedVerdict } from './evidence';
import type { Decided } from './follow-up';
import { reason, type Reason } from './reasons';
import { hasNewSpec, isUnderWay, type Seat } from './seat';

/** A member that has not passed can no longer be synced to, or seen at, its frozen spec. */
export function supersededBySpec(seats: readonly Seat[]): Reason | undefined {
  const seat = seats.find((other) => other.progress.state !== 'passed' && hasNewSpec(other));
  return seat && reason('SpecChanged', seat.member.name);
}

/** A member that is already at the pins, and that a newer commit or spec would change again. */
export function findNewerChange(moment: Moment, seats: readonly Seat[]): Seat | undefined {
  return seats.find((seat) => hasNewerChange(moment, seat));
}

function hasNewerChange(moment: Moment, seat: Seat): boolean {
  if (seat.progress.state === 'passed' && hasNewSpec(seat)) return true;
  if (seat.progress.diverged || isRunning(seat.member.operation) || !isChangedByNewerCommit(seat)) return false;
  return seat.progress.state === 'passed' || isSeenAtPins(moment, seat);
}

/** Why a rollout that may be interrupted should give way. Any other commit leaves it alone. */
export function supersededByCommit(moment: Moment, seats: readonly Seat[]): Decided {
  const changed = findNewerChange(moment, seats);
  if (!changed) return leavesNothingToSync(moment, seats) ? { reason: reason('NothingToSync') } : {};
  const { member } = changed;
  // A member that passed on its sync alone may still show its status from before that sync.
  return hasNewSpec(changed) || isFresh(moment, member)
    ? { reason: reason('NewerCommit', member.name) }
    : { refresh: member };
}

/** A rollout that waits on a failed member is as stuck as a failed one, so any commit tries again. */
export function supersededAfterFailure(moment: Moment, failed: Seat): Decided {
  const { member } = failed;
  if (!member.comparison.current || member.comparison.error || isComparedAtPins(failed)) return {};
  return isFresh(moment, member) ? { reason: reason('NewerCommit', member.name) } : { refresh: member };
}

function leavesNothingToSync(moment: Moment, seats: readonly Seat[]): boolean {
  const remaining = seats.filter(isRemaining);
  // If the pins leave nothing to sync either, the rollout is about to end by itself.
  return remaining.every((seat) => isAtHead(moment, seat)) && remaining.some((seat) => isOwedThePins(moment, seat));
}

function isRemaining({ progress }: Seat): boolean {
  return progress.state !== 'passed' || progress.diverged;
}

function isAtHead(moment: Moment, seat: Seat): boolean {
  const { member, progress, frozen } = seat;
  const { current, error, differing, leftovers, status } = member.comparison;
  const isBusy = (isUnderWay(seat) && !progress.diverged) || isRunning(member.operation);
  if (isBusy || progress.mustSync || !current || error || !isFresh(moment, member)) return false;
  return status === 'Synced' || (differing.count === 0 && leftovers.count > 0 && !frozen.prune);
}

function isOwedThePins(moment: Moment, seat: Seat): boolean {
  return !isComparedAtPins(seat) && (seat.note?.is === 'held' || rememberedVerdict(moment, seat)?.is === 'differs');
}
