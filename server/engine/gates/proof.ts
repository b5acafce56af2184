import { isDeployment, isSameOperation } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { bakesOrChecks } from '../../plan/placement/settings';
import { after, isPast, timerOf } from '../model/deadline';
import { hasReceived, isChanging } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { SOON, type StepOutput } from '../model/step-output';
import type { Finding } from '../sync/evidence';
import { isPinned, type MemberRun } from '../sync/member-run';
import { lookAhead, observe } from '../sync/observe';
import { awaitingComparison } from '../sync/refresh';
import type { WaveContext } from './wave-context';
import { sharesOf, type WaveMembers } from './wave-members';

export interface WaveWait {
  phase: 'Running' | 'Waiting';
  reason: Reason;
  /** The member that was to prove the change, if it has failed. */
  failed?: MemberRun | 'deleted';
}

/**
 * A wave whose changing members are all held, deferred or failed has proved nothing, however well the others have
 * passed. A skip is a person's word that the later waves may go on regardless.
 */
export function awaitProof(
  { output, snapshot }: WaveContext,
  { settings, runs, aside, gone }: WaveMembers,
): WaveWait | undefined {
  const isProved = [...runs, ...gone].some(({ progress }) => progress.state === 'passed' && progress.differed);
  if (isProved || aside.some(({ progress }) => progress.state === 'skipped')) return undefined;

  const unproved = (run: MemberRun): WaveWait => nothingProved(snapshot, settings.name, run);
  // One that failed on its health alone, with nothing to get, was never going to prove anything.
  const failed = runs.find((run) => run.progress.state === 'failed' && observeAbsent(output, run).is !== 'same');
  if (failed) return { ...unproved(failed), failed };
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

export function nothingProved(snapshot: Snapshot, wave: string, { member, progress: { state } }: MemberRun): WaveWait {
  const why = state === 'held' || state === 'deferred' ? state : 'failed';
  const isPinnedAway = why === 'deferred' && snapshot.pinOf?.(member);
  return { phase: 'Waiting', reason: reason('NothingProved', member.name, wave, isPinnedAway ? 'pinned' : why) };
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
