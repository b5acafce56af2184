import { isRunning, markOf } from '../../argocd/application/operation';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { assessContent, assessOperation, isOwedSync, type Assessment, type LaterNeed } from './assess';
import { examine, isComparedAtPins, isSeenAtPins, showsChange, type Finding } from './evidence';
import { follow } from './follow-up';
import { update, type MemberRun } from './member-run';
import { isFresh, requestRefresh } from './refresh';

/** Examines a member, and keeps a verdict that has to outlast a move of the head. */
export function observe(output: StepOutput, run: MemberRun): Finding {
  const finding = examine(output, run);
  const { uid, operation } = run.member;
  if ('until' in finding) output.wake(finding.until);
  if ('isLasting' in finding) output.transient.verdicts.set(uid, { mark: markOf(operation), verdict: finding });
  return finding;
}

export function observeChange(output: StepOutput, run: MemberRun): Finding {
  const finding = observe(output, run);
  if (!run.progress.differed && showsChange(output, run, finding)) update(run, { differed: true });
  const { synced, touched, unchanged, readmitted } = run.progress;
  const isUnchanged = finding.is === 'same' && !synced && !touched;
  if (isUnchanged !== unchanged && (isUnchanged || finding.is === 'differs')) update(run, { unchanged: isUnchanged });
  if (run.frozen.takenBack && !readmitted && !run.undoing && isSyncedAtHead(run, finding))
    update(run, { readmitted: true });
  return finding;
}

/** Revisions that a person chose say nothing of what Git holds. */
function isSyncedAtHead(run: MemberRun, { is }: Finding): boolean {
  const { status } = run.member.comparison;
  if (isComparedAtPins(run)) return is === 'same' || is === 'presumed' || (is === 'doubtful' && status === 'Synced');
  return is === 'same' && !run.isChosen;
}

/** Has Argo CD compare a member before its turn, while the head is most likely still at the pins. */
export function lookAhead(output: StepOutput, run: MemberRun): void {
  const { member } = run;
  if (isRunning(member.operation)) return;
  const finding = observeChange(output, run);
  const isUnseen = isComparedAtPins(run)
    ? finding.is === 'unknown'
    : !isFresh(output, member) && !outlastsCommit(output, run, finding);
  if (isUnseen && member.refresh === undefined) requestRefresh(output, member, 'queued');
}

/** It was seen at the pins before the head moved on. Only a commit that may have taken its change back needs a look. */
function outlastsCommit(output: StepOutput, run: MemberRun, { is }: Finding): boolean {
  if (is === 'same') return isSeenAtPins(output, run);
  const { current, error, differing, leftovers } = run.member.comparison;
  const stillDiffers = differing.count > 0 || (run.frozen.prune && leftovers.count > 0);
  return is === 'differs' && current && !error && stillDiffers;
}

/** Assesses a member whose turn has come. `findLaterNeed` is called only if the answer depends on it. */
export function assess(
  output: StepOutput,
  snapshot: Snapshot,
  run: MemberRun,
  findLaterNeed: () => LaterNeed,
): Assessment {
  let assessment = assessOperation(output, snapshot, run);
  if (!assessment) {
    const finding = observeChange(output, run);
    const later = finding.is === 'presumed' && !isOwedSync(run) ? findLaterNeed() : undefined;
    assessment = assessContent(output, snapshot, run, { finding, later });
  }
  if (assessment.probing)
    output.countExamination(output.startTimer(assessment.probing.topic, assessment.probing.state).since);
  return follow(output, assessment);
}
