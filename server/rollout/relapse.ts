import { isDegradedAndReplaced } from './assess';
import { followHealth } from './barrier';
import { failureByDegraded } from './degraded';
import { reason } from './reasons';
import { fail, update, type Seat } from './seat';
import { isCounting } from './stopwatch';
import type { Bench } from './wave';

/**
 * Watches over members that passed on their health. One that turns Degraded holds what comes after its wave until it
 * is Healthy again, and fails if it stays so or its timeout runs out. Returns those that hold.
 */
export function findRelapses(bench: Bench, seats: readonly Seat[]): Seat[] {
  const { agenda, situation, timeouts, isDeferred } = bench;
  return seats.filter((seat) => {
    const { member, progress, wave } = seat;
    if (progress.state !== 'passed' || progress.diverged || wave.waitFor !== 'healthy') return false;
    if (member.health !== 'Degraded' && !isCounting(progress.stopwatch)) return false;
    const { name, drift, comparison } = member;
    const counts = !isDeferred(member);
    const failure =
      counts && drift.hasFailedJob
        ? reason('JobFailed', name, comparison.collected.names)
        : failureByDegraded(bench, seat, counts);
    if (failure) {
      fail(seat, failure);
      return false;
    }
    if (member.health === 'Healthy' || !counts) {
      update(seat, { stopwatch: 0 });
      return false;
    }

    const wait = reason('Degraded', member.name);
    seat.note = { is: 'working', reason: wait };
    timeouts.run(seat);
    if (!situation.paused) followHealth(agenda, member);
    if (isDegradedAndReplaced(seat)) fail(seat, reason('DegradedAndReplaced', member.name));
    else timeouts.enforce(seat, wait);
    return !seat.failure;
  });
}
