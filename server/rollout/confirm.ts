import { isRunning, markOf } from '../argocd/operation';
import { formatDuration } from '../config/duration';
import type { Agenda } from './agenda';
import type { Move } from './assess';
import { awaitingComparison, isFresh, pauseAfterOutage } from './barrier';
import { after, isPast, timerOf, type Moment } from './deadline';
import { isComparedAtPins } from './evidence';
import { make } from './moves';
import { reason, type Reason } from './reasons';
import { hasReceived } from './record';
import { explainWait, type Timer } from './scratch';
import { fail, hasNewSpec, update, type Seat } from './seat';
import { isOurs } from './track';
import type { Bench } from './wave-context';

/** The last look at a member before its wave's bake or `after` checks count. */

/** Not a round number, or a timeout could strike during a repeat, and name that in place of the cause. */
const PROBE_AGAIN_AFTER = 7_000;

interface Doubt {
  reason: Reason;
  move?: Move;
  isOutage?: boolean;
}

/** It has passed, and with something that the wave has to prove. */
export function isProver(seat: Seat): boolean {
  return seat.progress.state === 'passed' && hasReceived(seat);
}

/** Silence is not health: Argo CD may have been down, and a pod that keeps crashing shows as Progressing. */
export function confirm(bench: Bench, seat: Seat, end: number): Reason | undefined {
  const { agenda, situation, timeouts, rolloutName } = bench;
  const { member } = seat;
  if (isRunning(member.operation)) return seat.note?.reason ?? awaitingComparison(member);
  const doubt = outageOf(seat) ?? checkContent(bench, seat, end) ?? doubtOfHealth(agenda, seat, end);
  if (seat.failure) return seat.failure;
  if (!doubt) {
    if (seat.progress.stopwatch !== 0) update(seat, { stopwatch: 0 });
    return undefined;
  }
  if (situation.paused || (doubt.move && !make(agenda, seat, doubt.move, rolloutName)) || doubt.isOutage) {
    timeouts.stop(seat);
    return doubt.reason;
  }
  timeouts.await(seat, doubt.reason);
  timeouts.enforce(seat, doubt.reason);
  return explainWait(agenda.scratch, member, doubt.reason);
}

function outageOf({ member: { name, comparison } }: Seat): Doubt | undefined {
  const { isOutage, message = '' } = comparison.error ?? {};
  return isOutage ? { reason: reason('SourceUnavailable', name, message), move: 'outage', isOutage } : undefined;
}

function doubtOfHealth(moment: Moment, { member }: Seat, end: number): Doubt | undefined {
  if (!isFresh(moment, member, end)) return { reason: awaitingComparison(member), move: 'barrier' };
  if (member.health !== 'Healthy') return { reason: reason('NotHealthy', member.name, member.health), move: 'health' };
  return undefined;
}

/**
 * Health says nothing of the change if someone has put the old version back. Nor does a barrier reach the cluster: Argo CD
 * goes on comparing with its cache of one that no longer answers. A probe does. It is a real sync of whatever differs from
 * the pins, so it is made only if status shows no edit. One that a newer commit hides, auto-sync would have undone too.
 */
function checkContent({ agenda, situation }: Bench, seat: Seat, end: number): Doubt | undefined {
  const { member } = seat;
  const { uid, name, comparison, operation } = member;
  if (!isProver(seat)) return undefined;
  if (isEdited(seat)) return { reason: reason('StillDiffers', name, comparison.differing.names), move: 'recheck' };

  const isProbed =
    operation?.id?.purpose === 'probe' && isOurs(seat, operation) && noteOperation(agenda, seat).since >= end;
  // A closed window forbids a probe, and is not waited for.
  const mayProbe = comparison.isProbeable && !hasNewSpec(seat) && !situation.closedWindow(member);
  if (!isProbed) return mayProbe ? { reason: reason('Probing', name), move: 'probe' } : undefined;
  const { phase, applied, message, isOutage, id } = operation;
  if (phase === 'Succeeded') {
    if (applied.count > 0 && seat.wave.waitFor !== 'applied') fail(seat, reason('EditedInBake', name, applied.names));
    return undefined;
  }
  const againAt = after(noteOperation(agenda, seat), pauseAfterOutage(id?.attempt));
  if (isOutage) agenda.wake(againAt);
  const isDue = isOutage
    ? isPast(agenda, againAt)
    : agenda.takeRetry(`probe again ${uid}`, String(end), PROBE_AGAIN_AFTER);
  const wait = reason(isOutage ? 'SourceUnavailable' : 'ProbeFailed', name, message);
  return { reason: wait, move: mayProbe && isDue ? 'probe' : undefined, isOutage };
}

/** Without a bake, only what status shows by itself counts. The stopwatch is left to a relapse. */
export function awaitUndoneEdit({ agenda, situation }: Bench, seat: Seat): Reason | undefined {
  const { uid, name, comparison } = seat.member;
  const topic = `edited ${uid}`;
  if (!isEdited(seat) || situation.paused) agenda.stopTimer(topic);
  if (!isEdited(seat)) return undefined;
  const wait = reason('StillDiffers', name, comparison.differing.names);
  if (situation.paused) return wait;
  const deadline = after(timerOf(agenda, topic), seat.wave.timeout);
  agenda.wake(deadline);
  if (isPast(agenda, deadline)) fail(seat, reason('TimedOut', name, formatDuration(seat.wave.timeout), wait.message));
  return wait;
}

function isEdited(seat: Seat): boolean {
  const { member, wave } = seat;
  const { comparison, drift } = member;
  const differs = comparison.differing.count > 0 && (isComparedAtPins(seat) || drift.wasInSync || drift.isEdited);
  return differs && isProver(seat) && wave.waitFor !== 'applied';
}

/** Starts the timer that says when the member's latest operation was first seen. */
export function noteOperation(agenda: Agenda, { member }: Seat): Timer {
  return agenda.startTimer(`operated ${member.uid}`, markOf(member.operation));
}
