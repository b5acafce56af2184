import { awaitingComparison, followHealth, isFresh, requestBarrier } from './barrier';
import { reason, type Reason } from './reasons';
import type { Roll } from './roll';
import { fail, update, type Seat } from './seat';
import type { Bench } from './wave';

/** Between its last member's pass and its own, a wave that has something to prove bakes and asks its `after` checks. */

function watched({ seats }: Roll): Seat[] {
  return seats.filter(({ progress }) => progress.state === 'passed' && !progress.diverged);
}

function provers(roll: Roll): Seat[] {
  return roll.seats.filter(
    ({ progress, frozen }) => progress.state === 'passed' && (progress.synced || progress.touched || frozen.unproved),
  );
}

/** True while the wave bakes. A member that turns Degraded then fails at once. */
export function watchBake({ gates }: Bench, roll: Roll): boolean {
  if (gates.bakingSince === undefined) return false;
  const isJudged = roll.seats.every(({ progress }) => progress.state === 'passed' || progress.state === 'failed');
  if (!isJudged || provers(roll).length === 0) {
    gates.reopen(roll.index);
    return false;
  }
  if (roll.settings.bake === 0) return false;
  for (const seat of watched(roll)) {
    if (seat.member.health === 'Degraded') fail(seat, reason('DegradedInBake', seat.member.name, roll.settings.name));
  }
  return true;
}

/** What the wave still waits for. Once begun, the bake goes on whatever else holds the wave up. */
export function bake(bench: Bench, roll: Roll, mayBegin: boolean): Reason | undefined {
  const { agenda, gates, situation } = bench;
  const { name, bake: duration, after } = roll.settings;
  const seats = duration > 0 || after.length > 0 ? provers(roll) : [];
  if (seats.length === 0) return undefined;
  if (mayBegin) gates.bakingSince ??= agenda.now;
  if (gates.bakingSince === undefined) return undefined;

  const end = gates.bakingSince + duration;
  const checking = gates.ask(bench, roll, 'after', seats, duration > 0 ? end : 0);
  if (duration === 0) return checking;
  if (agenda.hasCome(end)) return watched(roll).flatMap((seat) => confirm(bench, seat, end) ?? [])[0] ?? checking;
  if (!situation.paused) for (const { member } of watched(roll)) followHealth(agenda, member);
  return reason('Baking', name, new Date(end).toISOString().replace(/\.\d+/, ''));
}

/** Silence is not health: Argo CD may have been down, and a pod that keeps crashing shows as Progressing. */
function confirm({ agenda, situation, timeouts }: Bench, seat: Seat, end: number): Reason | undefined {
  const { member } = seat;
  const isSeen = isFresh(agenda, member, end);
  if (isSeen && member.health === 'Healthy') {
    if (seat.progress.stopwatch !== 0) update(seat, { stopwatch: 0 });
    return undefined;
  }
  const wait = isSeen ? reason('NotHealthy', member.name, member.health) : awaitingComparison(member);
  if (situation.paused || !(isSeen || requestBarrier(agenda, member, 'queued'))) {
    timeouts.stop(seat);
    return wait;
  }
  if (isSeen) followHealth(agenda, member);
  seat.note = { is: 'working', reason: agenda.explain(member, wait) };
  timeouts.run(seat);
  timeouts.enforce(seat, wait);
  return agenda.explain(member, wait);
}
