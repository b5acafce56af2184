import { isRunning } from '../argocd/operation';
import type { Agenda } from './agenda';
import { isFresh, requestBarrier } from './barrier';
import { isChangedByNewerCommit, isComparedAtPins, isSeenAtPins, rememberedVerdict } from './evidence';
import { reason, type Reason } from './reasons';
import { isUnderWay, type Seat } from './seat';
import { blockedBy } from './way-back';

/** A rollback brings its own sources, so only a change that keeps it from the member counts. */
export function hasNewSpec({ member, frozen, undoing }: Seat): boolean {
  if (undoing) return blockedBy(member, frozen.released, frozen.sources) !== undefined;
  return member.spec !== frozen.spec || member.autoSync;
}

/** A member that has not passed can no longer be synced to, or seen at, its frozen spec. */
export function supersededBySpec(seats: readonly Seat[]): Reason | undefined {
  const seat = seats.find((other) => other.progress.state !== 'passed' && hasNewSpec(other));
  return seat && reason('SpecChanged', seat.member.name);
}

/** A member that is already at the pins, and that a newer commit or spec would change again. */
export function findNewerChange(agenda: Agenda, seats: readonly Seat[]): Seat | undefined {
  return seats.find((seat) => hasNewerChange(agenda, seat));
}

function hasNewerChange(agenda: Agenda, seat: Seat): boolean {
  if (seat.progress.state === 'passed' && hasNewSpec(seat)) return true;
  if (seat.progress.diverged || isRunning(seat.member.operation) || !isChangedByNewerCommit(seat)) return false;
  return seat.progress.state === 'passed' || isSeenAtPins(agenda, seat);
}

/** Why a rollout that may be interrupted should give way. Any other commit leaves it alone. */
export function supersededByCommit(agenda: Agenda, seats: readonly Seat[]): Reason | undefined {
  const changed = findNewerChange(agenda, seats);
  if (!changed) return leavesNothingToSync(agenda, seats) ? reason('NothingToSync') : undefined;
  // A member that passed on its sync alone may still show its status from before that sync.
  if (hasNewSpec(changed) || isFresh(agenda, changed.member)) return reason('NewerCommit', changed.member.name);
  requestBarrier(agenda, changed.member, 'now');
  return undefined;
}

/** A rollout that waits on a failed member is as stuck as a failed one, so any commit tries again. */
export function supersededAfterFailure(agenda: Agenda, failed: Seat): Reason | undefined {
  const { member } = failed;
  if (!member.comparison.current || member.comparison.error || isComparedAtPins(failed)) return undefined;
  if (isFresh(agenda, member)) return reason('NewerCommit', member.name);
  requestBarrier(agenda, member, 'now');
  return undefined;
}

function leavesNothingToSync(agenda: Agenda, seats: readonly Seat[]): boolean {
  const remaining = seats.filter(isRemaining);
  // If the pins leave nothing to sync either, the rollout is about to end by itself.
  return remaining.every((seat) => isAtHead(agenda, seat)) && remaining.some((seat) => isOwedThePins(agenda, seat));
}

function isRemaining({ progress }: Seat): boolean {
  return progress.state !== 'passed' || progress.diverged;
}

function isAtHead(agenda: Agenda, seat: Seat): boolean {
  const { member, progress, frozen } = seat;
  const { current, error, differing, leftovers, status } = member.comparison;
  const isBusy = (isUnderWay(seat) && !progress.diverged) || isRunning(member.operation);
  if (isBusy || progress.mustSync || !current || error || !isFresh(agenda, member)) return false;
  return status === 'Synced' || (differing.count === 0 && leftovers.count > 0 && !frozen.prune);
}

function isOwedThePins(agenda: Agenda, seat: Seat): boolean {
  return !isComparedAtPins(seat) && (seat.note?.is === 'held' || rememberedVerdict(agenda, seat)?.is === 'differs');
}
