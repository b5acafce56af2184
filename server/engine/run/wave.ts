import { isRunning } from '../../argocd/application/operation';
import { listed } from '../../common/text';
import { reason, type Reason } from '../../contract/reasons';
import type { WaveContext } from '../gates/wave-context';
import type { WaveMembers } from '../gates/wave-members';
import type { Moment } from '../model/deadline';
import { isOwedSync, needsSync, type Assessment, type Assessments, type LaterNeed } from '../sync/assess';
import { failureByDegraded } from '../sync/degraded';
import { rememberedVerdict } from '../sync/evidence';
import { follow } from '../sync/follow-up';
import { fail, hasNewSpec, isUnderWay, update, type MemberRun, type Note } from '../sync/member-run';
import { claim, make } from '../sync/moves';
import { assess, lookAhead } from '../sync/observe';
import { touch } from '../sync/refresh';
import { failureByRetries, isRetrying } from '../sync/stuck';
import { track } from '../sync/track';
import { holdsSlot } from './slots';

/** Open claims are stored one by one, so their number bounds the record. They last only until the sync is seen. */
const MOST_CLAIMS = 100;

/** Records who has passed or failed. It starts nothing, so that one failure is known before any claim is made. */
export function judgeWave(
  context: WaveContext,
  runs: readonly MemberRun[],
  later: () => LaterNeed,
  objectionTo: (run: MemberRun) => Assessment | undefined,
): Assessments {
  const { timeouts } = context;
  const assessments: Assessments = new Map();
  for (const run of runs) {
    track(run);
    const own = judgeMember(context, run, later);
    if (!own) continue;
    const assessment = (needsSync(own) && objectionTo(run)) || own;
    if (assessment.is === 'failed') {
      fail(run, assessment.reason);
    } else if (assessment.is === 'passed') {
      if (run.progress.state !== 'passed')
        update(run, { state: 'passed', presumed: assessment.presumed === true, stopwatch: 0 });
    } else {
      if (assessment.is === 'held') run.note = assessment;
      else if (assessment.is === 'working') timeouts.enforce(run, assessment.reason);
      else if (run.progress.state === 'syncing') timeouts.enforce(run, reason('Syncing', run.member.name, ''));
      if (!run.failure) assessments.set(run, assessment);
    }
  }
  return assessments;
}

function judgeMember(context: WaveContext, run: MemberRun, later: () => LaterNeed): Assessment | undefined {
  const { progress, member } = run;
  if (progress.state === 'failed' || (progress.state === 'passed' && hasNewSpec(run))) return undefined;
  // Nothing that Argo CD now reports is about the frozen spec. Only a running sync still matters.
  if (hasNewSpec(run) && !isRunning(member.operation))
    return { is: 'working', reason: reason('SpecChanged', member.name) };
  const { output, snapshot, givesWay } = context;
  const assessment = assess(output, snapshot, run, later);
  if (progress.state === 'passed') return assessment;
  // An unchanged member's health is awaited too, and it is being compared now and then.
  const hasPins = progress.state === 'applied' || isRetrying(run) || isUnchanged(output, run);
  const failure =
    follow(output, failureByDegraded(output, snapshot, run, assessment.is === 'working' && hasPins)).reason ??
    (givesWay && !snapshot.paused ? follow(output, failureByRetries(output, run)).reason : undefined);
  return failure ? { is: 'failed', reason: failure } : assessment;
}

function isUnchanged(moment: Moment, run: MemberRun): boolean {
  const verdict = rememberedVerdict(moment, run)?.is;
  return (verdict === 'same' || verdict === 'presumed') && !isOwedSync(run);
}

/** The `before` checks are asked once nothing else keeps a member from its sync. Returns what is waited for. */
export function checkBefore(context: WaveContext, wave: WaveMembers, assessments: Assessments): Reason | undefined {
  const isDue = [...assessments.values()].some(({ is }) => is === 'ready') && !findApproval(assessments);
  return isDue ? context.gates.ask(context, wave, 'before', [...assessments.keys()]) : undefined;
}

function findApproval(assessments: Assessments): Extract<Assessment, { is: 'held' }> | undefined {
  for (const assessment of assessments.values())
    if (assessment.is === 'held' && assessment.reason.code === 'AwaitingApproval') return assessment;
  return undefined;
}

/**
 * Moves the wave's members on. With a `gate`, only those that are already under way; when paused, none. Of those that
 * have failed or are set aside, only a sync that still runs matters.
 */
export function driveWave(
  context: WaveContext,
  wave: WaveMembers,
  assessments: Assessments,
  gate: Reason | undefined,
): void {
  const runs = [...assessments.keys()];
  const first = runs.reduce((lowest, run) => Math.min(lowest, rank(run)), Infinity);
  const leaders = runs.filter((run) => rank(run) === first).map(({ member }) => member.name);
  const behindLeaders = reason('UnprovedFirst', listed(leaders));
  const failed = wave.runs.filter(({ progress }) => progress.state === 'failed');
  const slotHolders = [...wave.aside, ...failed].filter(holdsSlot);
  const approval = findApproval(assessments);
  let taken = runs.filter(holdsSlot).length + slotHolders.length;
  const { limit = 0, left = Infinity } = context.snapshot.slots ?? {};
  let slotsLeft = left - taken - context.busyElsewhere.length;
  taken += context.busyElsewhere.filter((run) => run.wave.weight === wave.settings.weight).length;
  let claims = runs.filter((run) => run.claim).length;

  for (const [run, own] of assessments) {
    const { name } = run.member;
    // Once one member is known to need the approval, the whole wave waits for it.
    const assessment = approval && own.is !== 'held' && !isUnderWay(run) ? approval : own;
    const hold =
      context.snapshot.held.has(name) && (run.claim || assessment.is === 'ready') ? reason('Held', name) : undefined;
    const wait = gate ?? hold ?? (rank(run) > first ? behindLeaders : undefined);
    if (run.claim) {
      resolveClaim(context, run, assessment, wait);
    } else if (assessment.is === 'held') {
      rest(context, run, assessment);
      if (assessment.move && !context.snapshot.paused) make(context.output, run, assessment.move, context.rolloutName);
      if (!gate) lookAhead(context.output, run);
    } else if (wait && (!isUnderWay(run) || context.snapshot.paused)) {
      rest(context, run, { is: 'queued', reason: wait });
      if (!gate) lookAhead(context.output, run);
    } else if (assessment.is === 'working') {
      // While it is examined it keeps its place, so that the order of syncs does not depend on who answers first.
      if (!holdsSlot(run) && assessment.reason.code !== 'NotHealthy') taken += 1;
      if (!assessment.move || make(context.output, run, assessment.move, context.rolloutName))
        context.timeouts.await(run, assessment.reason);
      else rest(context, run, { is: 'queued', reason: assessment.reason });
    } else if (taken >= run.wave.maxParallel) {
      rest(context, run, withoutSlot(run, slotHolders));
    } else if (slotsLeft <= 0) {
      rest(context, run, { is: 'queued', reason: reason('NoSlotInLanes', name, limit) });
    } else if (claims < MOST_CLAIMS && context.output.requestAllowance()) {
      taken += 1;
      slotsLeft -= 1;
      claims += 1;
      claim(context.output, run, assessment.prune, context.rolloutName);
      context.timeouts.await(run, reason('Syncing', name, ''));
    } else {
      rest(context, run, { is: 'queued', reason: reason('Throttled', name) });
    }
  }
}

function withoutSlot({ member, wave }: MemberRun, slotHolders: readonly MemberRun[]): Note {
  const holder = slotHolders[wave.maxParallel - 1];
  return holder
    ? { is: 'held', reason: reason('SlotTaken', holder.member.name) }
    : { is: 'queued', reason: reason('NoSlot', member.name, wave.maxParallel) };
}

/**
 * The sync was claimed, and the Application is still at the claimed version: it was not sent, or we have not seen it
 * yet. Sending it again is safe, because only one write can land on that version. To take it back, we write something
 * else there: then not even a backend that is frozen somewhere can send it.
 */
function resolveClaim(context: WaveContext, run: MemberRun, assessment: Assessment, wait: Reason | undefined): void {
  if (assessment.is === 'ready' && !wait) claim(context.output, run, assessment.prune, context.rolloutName);
  else touch(context.output, run.member);
  context.timeouts.await(run, reason('Syncing', run.member.name, ''));
}

/** A change that is not proved reaches no further member until those that have it pass, the one that failed first. */
function rank({ frozen: { unproved }, undoing }: MemberRun): number {
  if (undoing || unproved === 'failed') return 0;
  return unproved ? 1 : 2;
}

function rest({ timeouts }: WaveContext, run: MemberRun, note: Note): void {
  timeouts.stop(run);
  run.note = note;
}
