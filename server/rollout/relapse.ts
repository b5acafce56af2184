import { isDegradedAndReplaced } from './assess';
import { followHealth } from './barrier';
import { failureByDegraded } from './degraded';
import { follow } from './follow-up';
import { reason, type Reason } from './reasons';
import { fail, update, type Seat } from './seat';
import { isCounting } from './stopwatch';
import type { Bench } from './wave-context';

/**
 * Watches over members that passed on their health. One that turns Degraded holds what comes after its wave until it
 * is Healthy again, and fails if it stays so or its timeout runs out. Returns the waits of those that hold.
 */
export function watchRelapses(bench: Bench, seats: readonly Seat[]): Reason[] {
  return seats.filter(hasRelapsed).flatMap((seat) => watchRelapse(bench, seat) ?? []);
}

function hasRelapsed({ member, progress, wave }: Seat): boolean {
  if (progress.state !== 'passed' || progress.diverged || wave.waitFor !== 'healthy') return false;
  return member.health === 'Degraded' || isCounting(progress.stopwatch);
}

function watchRelapse({ agenda, situation, timeouts, isDeferred }: Bench, seat: Seat): Reason | undefined {
  const { member } = seat;
  const { name, drift, comparison } = member;
  const counts = !isDeferred(member);
  const failure =
    counts && drift.hasFailedJob
      ? reason('JobFailed', name, comparison.collected.names)
      : follow(agenda, failureByDegraded(agenda, situation, seat, counts)).reason;
  if (failure) {
    fail(seat, failure);
    return undefined;
  }
  if (member.health === 'Healthy' || !counts) {
    update(seat, { stopwatch: 0 });
    return undefined;
  }

  const wait = reason('Degraded', name);
  seat.note = { is: 'working', reason: wait };
  timeouts.run(seat);
  if (!situation.paused) followHealth(agenda, member);
  if (isDegradedAndReplaced(seat)) fail(seat, reason('DegradedAndReplaced', name));
  else timeouts.enforce(seat, wait);
  return seat.failure ? undefined : wait;
}
