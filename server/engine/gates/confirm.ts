import { isRunning, markOf } from '../../argocd/application/operation';
import { formatDuration } from '../../config/duration';
import { reason, type Reason } from '../../contract/reasons';
import { after, isPast, timerOf, type Moment } from '../model/deadline';
import { hasReceived } from '../model/rollout';
import type { StepOutput } from '../model/step-output';
import { explainWait, type Timer } from '../model/transient';
import type { Move } from '../sync/assess';
import { isComparedAtPins } from '../sync/evidence';
import { findEditToHead } from '../sync/hidden-edit';
import { fail, hasNewSpec, update, type MemberRun } from '../sync/member-run';
import { make } from '../sync/moves';
import { probeOutcome } from '../sync/probe';
import { awaitingComparison, isFresh } from '../sync/refresh';
import type { WaveContext } from './wave-context';

/** The last look at a member before its wave's bake or `after` checks count. */

interface Doubt {
  reason: Reason;
  move?: Move;
  isOutage?: boolean;
}

/** It has passed, and with something that the wave has to prove. */
export function isProver(run: MemberRun): boolean {
  return run.progress.state === 'passed' && ((hasReceived(run) && !gotNothing(run)) || run.progress.proves);
}

/** It was synced in case it had a new hook, and has none. */
function gotNothing({ member, frozen, progress }: MemberRun): boolean {
  const isUnchanged = !frozen.unproved && !progress.differed && !progress.touched;
  return progress.runsHooks && isUnchanged && member.hooks.length === 0;
}

/** Silence is not health: Argo CD may have been down, and a pod that keeps crashing shows as Progressing. */
export function confirm(context: WaveContext, run: MemberRun, end: number): Reason | undefined {
  const { output, snapshot, timeouts, rolloutName } = context;
  const { member } = run;
  if (isRunning(member.operation)) return run.note?.reason ?? awaitingComparison(member);
  const doubt = outageOf(run) ?? checkContent(context, run, end) ?? doubtOfHealth(output, run, end);
  if (run.failure) return run.failure;
  if (!doubt) {
    if (run.progress.stopwatch !== 0) update(run, { stopwatch: 0 });
    return undefined;
  }
  if (snapshot.paused || (doubt.move && !make(output, run, doubt.move, rolloutName)) || doubt.isOutage) {
    timeouts.stop(run);
    return doubt.reason;
  }
  timeouts.await(run, doubt.reason);
  timeouts.enforce(run, doubt.reason);
  return explainWait(output.transient, member, doubt.reason);
}

function outageOf({ member: { name, comparison } }: MemberRun): Doubt | undefined {
  const { isOutage, message = '' } = comparison.error ?? {};
  return isOutage ? { reason: reason('SourceUnavailable', name, message), move: 'outage', isOutage } : undefined;
}

function doubtOfHealth(moment: Moment, { member }: MemberRun, end: number): Doubt | undefined {
  if (!isFresh(moment, member, end)) return { reason: awaitingComparison(member), move: 'refresh' };
  if (member.health !== 'Healthy')
    return { reason: reason('NotHealthy', member.name, member.health, member.where), move: 'health' };
  return undefined;
}

/**
 * Health says nothing of the change if someone has put the old version back. Nor does a confirmed refresh reach the cluster: Argo CD
 * goes on comparing with its cache of one that no longer answers. A probe does. It is a real sync of whatever differs from
 * the pins, so it is made only if status shows no edit. One that a newer commit hides, auto-sync would have undone too.
 */
function checkContent({ output, snapshot }: WaveContext, run: MemberRun, end: number): Doubt | undefined {
  const { member } = run;
  const { name, comparison } = member;
  if (!isProver(run)) return undefined;
  if (isEdited(run)) return { reason: reason('StillDiffers', name, comparison.differing.names), move: 'recheck' };
  const atHead = findEditToHead(run);
  if (atHead) return { reason: atHead };

  const probe = noteOperation(output, run).since >= end ? probeOutcome(output, run) : undefined;
  // A closed window forbids a probe, and is not waited for.
  const mayProbe = comparison.isProbeable && !hasNewSpec(run) && !snapshot.closedWindow(member);
  if (!probe) return mayProbe ? { reason: reason('Probing', name), move: 'probe' } : undefined;
  if (probe.is === 'edited' && run.wave.waitFor !== 'applied') fail(run, probe.reason);
  if (probe.is !== 'failed') return undefined;
  output.wake(probe.againAt);
  const move = mayProbe && isPast(output, probe.againAt) ? 'probe' : undefined;
  return { reason: probe.reason, move, isOutage: probe.isOutage };
}

/** Without a bake, only what status shows by itself counts. The stopwatch is left to a relapse. */
export function awaitUndoneEdit({ output, snapshot }: WaveContext, run: MemberRun): Reason | undefined {
  const { uid, name, comparison } = run.member;
  const topic = `edited ${uid}`;
  if (!isEdited(run) || snapshot.paused) output.stopTimer(topic);
  if (!isEdited(run)) return undefined;
  const wait = reason('StillDiffers', name, comparison.differing.names);
  if (snapshot.paused) return wait;
  const deadline = after(timerOf(output, topic), run.wave.timeout);
  output.wake(deadline);
  if (isPast(output, deadline)) fail(run, reason('TimedOut', name, formatDuration(run.wave.timeout), wait.message));
  return wait;
}

function isEdited(run: MemberRun): boolean {
  const { member, wave } = run;
  const { comparison, drift } = member;
  const isTargetFrozen = isComparedAtPins(run) && !hasNewSpec(run);
  const differs = comparison.differing.count > 0 && (isTargetFrozen || drift.wasInSync || drift.isEdited);
  return differs && isProver(run) && wave.waitFor !== 'applied';
}

/** Starts the timer that says when the member's latest operation was first seen. */
export function noteOperation(output: StepOutput, { member }: MemberRun): Timer {
  return output.startTimer(`operated ${member.uid}`, markOf(member.operation));
}
