import { isRunning, markOf } from '../argocd/operation';
import { formatDuration } from '../config/duration';
import type { Agenda } from './agenda';
import type { Move } from './assess';
import { awaitingComparison, isFresh } from './barrier';
import { isComparedAtPins } from './evidence';
import { make } from './moves';
import { reason, type Reason } from './reasons';
import { fail, update, type Seat } from './seat';
import { hasNewSpec } from './supersede';
import { isOurs } from './track';
import type { Bench } from './wave';

/** The last look at a member before its wave's bake or `after` checks count. */

interface Doubt {
  reason: Reason;
  move: Move;
}

/** It has passed, and with something that the wave has to prove. */
export function isProver({ progress, frozen }: Seat): boolean {
  return progress.state === 'passed' && (progress.synced || progress.touched || frozen.unproved !== undefined);
}

/** Silence is not health: Argo CD may have been down, and a pod that keeps crashing shows as Progressing. */
export function confirm(bench: Bench, seat: Seat, end: number): Reason | undefined {
  const { agenda, situation, timeouts, rolloutName } = bench;
  const { member } = seat;
  if (isRunning(member.operation)) return seat.note?.reason ?? awaitingComparison(member);
  const doubt = doubtOfHealth(agenda, seat, end) ?? doubtOfContent(bench, seat, end);
  if (!doubt) {
    if (seat.progress.stopwatch !== 0) update(seat, { stopwatch: 0 });
    return undefined;
  }
  if (situation.paused || !make(agenda, seat, doubt.move, rolloutName)) {
    timeouts.stop(seat);
    return doubt.reason;
  }
  const wait = agenda.explain(member, doubt.reason);
  seat.note = { is: 'working', reason: wait };
  timeouts.run(seat);
  timeouts.enforce(seat, doubt.reason);
  return wait;
}

function doubtOfHealth(agenda: Agenda, { member }: Seat, end: number): Doubt | undefined {
  if (!isFresh(agenda, member, end)) return { reason: awaitingComparison(member), move: 'barrier' };
  if (member.health !== 'Healthy') return { reason: reason('NotHealthy', member.name, member.health), move: 'health' };
  return undefined;
}

/** Health says nothing of the change if someone has put the old version back. */
function doubtOfContent({ agenda, situation }: Bench, seat: Seat, end: number): Doubt | undefined {
  const { member } = seat;
  const { name, comparison, operation } = member;
  if (!mayBeEdited(seat)) return undefined;
  const differs = (what: string): Doubt => ({ reason: reason('StillDiffers', name, what), move: 'recheck' });
  if (isComparedAtPins(seat)) return differs(comparison.differing.names);

  // Only a dry run tells an edit from a newer commit. A closed window forbids it, and is not waited for.
  if (hasNewSpec(seat) || situation.closedWindow(member)) return undefined;
  if (!operation?.dryRun || !isOurs(seat, operation) || operatedAt(agenda, seat) < end) {
    return { reason: reason('Probing', name), move: 'probe' };
  }
  if (operation.phase === 'Failed') return differs(`its dry run failed: ${operation.message}`);
  return operation.applied.count > 0 ? differs(operation.applied.names) : undefined;
}

/** Without a bake, only what status shows by itself counts. The stopwatch is left to a relapse. */
export function awaitUndoneEdit({ agenda, situation }: Bench, seat: Seat): Reason | undefined {
  const { uid, name, comparison } = seat.member;
  const topic = `edited ${uid}`;
  const isEdited = mayBeEdited(seat) && isComparedAtPins(seat);
  if (!isEdited || situation.paused) agenda.scratch.timers.delete(topic);
  if (!isEdited) return undefined;
  const wait = reason('StillDiffers', name, comparison.differing.names);
  const { timeout } = seat.wave;
  if (!situation.paused && agenda.hasCome(agenda.since(topic) + timeout)) {
    fail(seat, reason('TimedOut', name, formatDuration(timeout), wait.message));
  }
  return wait;
}

function mayBeEdited(seat: Seat): boolean {
  const { member, wave } = seat;
  return isProver(seat) && !member.autoSync && wave.waitFor !== 'applied' && member.comparison.differing.count > 0;
}

/** When its latest operation was first seen. */
export function operatedAt(agenda: Agenda, { member }: Seat): number {
  return agenda.since(`operated ${member.uid}`, markOf(member.operation));
}
