import { mayHideJobChange } from '../../argocd/application/member';
import { isRunning } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import type { Moment } from '../model/deadline';
import { isChangedByNewerCommit, isComparedAtPins, isSeenAtPins, rememberedVerdict } from './evidence';
import type { Decided } from './follow-up';
import { hasNewSpec, isUnderWay, type MemberRun } from './member-run';
import { isFresh } from './refresh';

/** A member that has not passed can no longer be synced to, or seen at, its frozen spec. */
export function supersededBySpec(runs: readonly MemberRun[]): Reason | undefined {
  const run = runs.find((other) => other.progress.state !== 'passed' && hasNewSpec(other));
  return run && reason('SpecChanged', run.member.name);
}

/** A member that is already at the pins, and that a newer commit or spec would change again. */
export function findNewerChange(moment: Moment, runs: readonly MemberRun[]): MemberRun | undefined {
  return runs.find((run) => hasNewerChange(moment, run));
}

function hasNewerChange(moment: Moment, run: MemberRun): boolean {
  if (run.progress.state === 'passed' && hasNewSpec(run)) return true;
  if (run.progress.diverged || isRunning(run.member.operation) || !isChangedByNewerCommit(run)) return false;
  return run.progress.state === 'passed' || isSeenAtPins(moment, run);
}

/** Why a rollout that may be interrupted should give way. Any other commit leaves it alone. */
export function supersededByCommit(moment: Moment, runs: readonly MemberRun[]): Decided {
  const changed = findNewerChange(moment, runs);
  if (!changed) return leavesNothingToSync(moment, runs) ? { reason: reason('NothingToSync') } : {};
  const { member } = changed;
  // A member that passed on its sync alone may still show its status from before that sync.
  return hasNewSpec(changed) || isFresh(moment, member)
    ? { reason: reason('NewerCommit', member.name) }
    : { refresh: member };
}

/** The pins would bring a member what Git has since taken back from it, while Argo CD shows it as Synced. */
export function supersededByRevert(runs: readonly MemberRun[]): Reason | undefined {
  const reverted = runs.find((run) => {
    const { state, differed, synced, touched } = run.progress;
    const { current, error, reported } = run.member.comparison;
    const isAhead = state === 'pending' && differed && !synced && !touched && !run.isChosen;
    return isAhead && current && !error && reported === 'Synced' && !isComparedAtPins(run);
  });
  return reverted && reason('RevertedAhead', reverted.member.name);
}

/** A rollout that waits on a failed member is as stuck as a failed one, so any commit tries again. */
export function supersededAfterFailure(moment: Moment, failed: MemberRun): Decided {
  const { member } = failed;
  if (!member.comparison.current || member.comparison.error || isComparedAtPins(failed)) return {};
  return isFresh(moment, member) ? { reason: reason('NewerCommit', member.name) } : { refresh: member };
}

function leavesNothingToSync(moment: Moment, runs: readonly MemberRun[]): boolean {
  const remaining = runs.filter(isRemaining);
  // If the pins leave nothing to sync either, the rollout is about to end by itself.
  return remaining.every((run) => isAtHead(moment, run)) && remaining.some((run) => isOwedThePins(moment, run));
}

function isRemaining({ progress }: MemberRun): boolean {
  return progress.state !== 'passed' || progress.diverged;
}

function isAtHead(moment: Moment, run: MemberRun): boolean {
  const { member, progress, frozen } = run;
  const { current, error, differing, leftovers, status } = member.comparison;
  const isBusy = (isUnderWay(run) && !progress.diverged) || isRunning(member.operation);
  const isSeen = isFresh(moment, member) || isSeenAtPins(moment, run);
  if (isBusy || progress.mustSync || mayHideJobChange(member) || !current || error || !isSeen) return false;
  return status === 'Synced' || (differing.count === 0 && leftovers.count > 0 && !frozen.prune);
}

function isOwedThePins(moment: Moment, run: MemberRun): boolean {
  return !isComparedAtPins(run) && (run.note?.is === 'held' || rememberedVerdict(moment, run)?.is === 'differs');
}
