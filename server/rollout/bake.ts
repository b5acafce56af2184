import { followHealth } from './barrier';
import { awaitUndoneEdit, confirm, isProver, noteOperation } from './confirm';
import type { Gates } from './gates';
import { reason, type Reason } from './reasons';
import type { Roll } from './roll';
import { fail, type Seat } from './seat';
import type { Bench } from './wave-context';

/** Between its last member's pass and its own, a wave that has something to prove bakes and asks its `after` checks. */

function watched({ seats }: Roll): Seat[] {
  return seats.filter(({ progress }) => progress.state === 'passed' && !progress.diverged);
}

function provers(roll: Roll): Seat[] {
  return roll.seats.filter(isProver);
}

export function isBaking({ bakingSince }: Gates, { settings }: Roll): boolean {
  return bakingSince !== undefined && settings.bake > 0;
}

/** The bake begins again if a member has to pass anew. A member that turns Degraded during it fails at once. */
export function watchBake({ gates }: Bench, roll: Roll): void {
  if (gates.bakingSince === undefined) return;
  const isJudged = roll.seats.every(({ progress }) => progress.state === 'passed' || progress.state === 'failed');
  if (!isJudged || provers(roll).length === 0) gates.reopen(roll.index);
  if (!isBaking(gates, roll)) return;
  for (const seat of watched(roll)) {
    if (seat.member.health === 'Degraded') fail(seat, reason('DegradedInBake', seat.member.name, roll.settings.name));
  }
}

/** What the wave still waits for. Once begun, the bake goes on whatever else holds the wave up. */
export function bake(bench: Bench, roll: Roll, mayBegin: boolean): Reason | undefined {
  const { agenda, gates, situation } = bench;
  const { name, bake: duration, after } = roll.settings;
  const seats = duration > 0 || after.length > 0 ? provers(roll) : [];
  if (seats.length === 0) return undefined;
  if (mayBegin) gates.bakingSince ??= agenda.now;
  const since = gates.bakingSince;
  if (since === undefined) return undefined;

  const end = since + duration;
  const checking = gates.ask(bench, roll, 'after', seats, duration > 0 ? end : 0);
  // A long outage of a check's endpoint makes the bake begin again.
  if (gates.bakingSince !== since) return checking;
  if (duration === 0) return seats.flatMap((seat) => awaitUndoneEdit(bench, seat) ?? [])[0] ?? checking;
  agenda.wake({ at: end });
  if (end <= agenda.now) return watched(roll).flatMap((seat) => confirm(bench, seat, end) ?? [])[0] ?? checking;
  for (const seat of watched(roll)) {
    noteOperation(agenda, seat); // So that a probe from before the end is known as one.
    if (!situation.paused) followHealth(agenda, seat.member);
  }
  return reason('Baking', name, new Date(end).toISOString().replace(/\.\d+/, ''));
}
