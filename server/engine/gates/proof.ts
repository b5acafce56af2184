import { isDeployment, isSameOperation } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { bakesOrChecks } from '../../plan/placement/settings';
import { gatesDigest } from '../memory/marks';
import { after, isPast, timerOf } from '../model/deadline';
import { hasReceived, isChanging } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { SOON, type StepOutput } from '../model/step-output';
import type { Finding } from '../sync/evidence';
import { isPinned, type MemberRun } from '../sync/member-run';
import { lookAhead, observe } from '../sync/observe';
import { awaitingComparison } from '../sync/refresh';
import { isProver } from './confirm';
import { findAbsentHooks } from './hooks';
import type { WaveContext } from './wave-context';
import { sharesOf, type WaveMembers } from './wave-members';

export interface WaveWait {
  phase: 'Running' | 'Waiting';
  reason: Reason;
  /** The member that was to prove the change, if it has failed. */
  failed?: MemberRun | 'deleted';
}

export function running(reason: Reason | undefined): WaveWait | undefined {
  return reason && { phase: 'Running', reason };
}

/** A skip is a person's word that the later waves may go on without proof. */
function isExcused({ aside }: WaveMembers): boolean {
  return aside.some(({ progress }) => progress.state === 'skipped');
}

/** A wave whose changing members are all held, deferred or failed has proved nothing, however well the others have passed. */
export function awaitProof({ output, snapshot }: WaveContext, wave: WaveMembers): WaveWait | undefined {
  const { settings, runs, aside, gone } = wave;
  const isProved = [...runs, ...gone].some(({ progress }) => progress.state === 'passed' && progress.differed);
  if (isProved || isExcused(wave)) return undefined;

  const unproved = (run: MemberRun): WaveWait => nothingProved(snapshot, settings.name, run);
  // One that failed on its health alone, with nothing to get, was never going to prove anything.
  const failed = runs.find((run) => run.progress.state === 'failed' && observeAbsent(output, run).is !== 'same');
  if (failed) return unproved(failed);
  const lost = gone.find(({ progress }) => progress.state === 'failed');
  if (lost)
    return {
      phase: 'Waiting',
      reason: reason('NothingProved', lost.frozen.name, settings.name, 'deleted'),
      failed: 'deleted',
    };

  let unknown: MemberRun | undefined;
  for (const run of aside) {
    const finding = observeAbsent(output, run);
    if (finding.is === 'same') continue;
    if (finding.is !== 'unknown' || finding.needs !== 'refresh') return unproved(run);
    if (!snapshot.paused) lookAhead(output, run);
    unknown ??= run;
  }
  if (!unknown) return undefined;
  const patience = after(timerOf(output, `held ${unknown.member.uid}`), SOON);
  output.wake(patience);
  return isPast(output, patience)
    ? unproved(unknown)
    : { phase: 'Running', reason: awaitingComparison(unknown.member) };
}

/**
 * A member that is set aside neither bakes nor runs hooks, even if it has the change already, as after a promotion. Finds
 * one that owes `syncing` either, where no other member of its wave can stand in.
 */
export function findAbsentProver(
  snapshot: Snapshot,
  waves: readonly WaveMembers[],
  wave: WaveMembers,
  syncing: readonly MemberRun[],
): MemberRun | undefined {
  if (isExcused(wave)) return undefined;
  return findUnbaked(wave) ?? findAbsentHooks(snapshot, waves, wave, syncing);
}

function findUnbaked({ settings, runs, aside }: WaveMembers): MemberRun | undefined {
  const canStandIn = (run: MemberRun): boolean =>
    isProver(run) || (run.progress.state === 'passed' && run.frozen.ahead !== undefined);
  if (!bakesOrChecks(settings) || runs.some(canStandIn)) return undefined;
  const digest = gatesDigest(settings);
  return aside.find(({ frozen: { ahead = digest } }) => ahead !== digest);
}

export function nothingProved(snapshot: Snapshot, wave: string, run: MemberRun): WaveWait {
  const { member } = run;
  const { state } = run.progress;
  const why = state === 'held' || state === 'deferred' ? state : 'failed';
  const isPinnedAway = why === 'deferred' && snapshot.pinOf?.(member);
  const failed = state === 'failed' ? run : undefined;
  return {
    phase: 'Waiting',
    reason: reason('NothingProved', member.name, wave, isPinnedAway ? 'pinned' : why),
    failed,
  };
}

/**
 * Finds a wave whose canary, or whose only member to bake, was deleted. With nothing left to judge, the wave would
 * pass. So a new rollout opens, and finds another canary, or the Application if the set has generated it again.
 */
export function findLostProof(waves: readonly WaveMembers[], present: number): Reason | undefined {
  const parts = waves.slice(present, -1).flatMap((wave) => [wave, ...sharesOf(wave, waves)]);
  for (const { settings, runs, gone } of parts) {
    const isGated = bakesOrChecks(settings);
    const lost = gone.find((own) => own.frozen.candidate ?? (isGated && isChanging(own)));
    if (lost && !runs.some(isChanging)) return reason('ProofDeleted', lost.frozen.name);
  }
  return undefined;
}

/** Whether the rollout would leave the member as it is. */
function observeAbsent(output: StepOutput, run: MemberRun): Finding | { is: 'changing' } {
  const { member, frozen, progress } = run;
  const { operation } = member;
  const wasSynced = isDeployment(operation) && !isSameOperation(frozen.operation, operation);
  const isOwed = progress.mustSync || hasReceived(run);
  return wasSynced || isOwed || !isPinned(run) ? { is: 'changing' } : observe(output, run);
}
