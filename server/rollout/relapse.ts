import { isDegradedAndReplaced } from './assess';
import { followHealth } from './barrier';
import { reason } from './reasons';
import { fail, update, type Seat } from './seat';
import { isCounting } from './stopwatch';
import type { Bench } from './wave';

/**
 * Watches over members that passed on their health. One that turns Degraded holds what comes after its wave until it
 * is Healthy again, and fails after its timeout. Returns those that hold.
 */
export function findRelapses({ agenda, situation, timeouts, isDeferred }: Bench, seats: readonly Seat[]): Seat[] {
  return seats.filter((seat) => {
    const { member, progress, wave } = seat;
    if (progress.state !== 'passed' || progress.diverged || wave.waitFor !== 'healthy') return false;
    if (member.health !== 'Degraded' && !isCounting(progress.stopwatch)) return false;
    if (member.health === 'Healthy' || isDeferred(member)) {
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
