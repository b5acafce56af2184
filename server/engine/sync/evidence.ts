import { CACHE_LAG } from '../../argocd/application/drift';
import { isSameOperation, markOf } from '../../argocd/application/operation';
import { areSameRevisions } from '../../argocd/sources';
import { hasOnlyDrifted } from '../memory/memory';
import { after, isPast, timerOf, type Deadline, type Moment } from '../model/deadline';
import { deployedSince, hasReceived } from '../model/rollout';
import type { Verdict } from '../model/verdict';
import type { MemberRun } from './member-run';
import { isFresh } from './refresh';
import { isAtPins, isOurs } from './track';

export type Finding =
  /** A lasting verdict still holds once the head has moved on, and so is worth remembering. */
  | (Verdict & { isLasting?: true })
  | { is: 'unknown'; needs: 'refresh' }
  | { is: 'unknown'; needs: 'time'; until: Deadline }
  | { is: 'unavailable'; cause: string };

const SAME: Verdict = { is: 'same' };
const PRESUMED: Verdict = { is: 'presumed' };
const DOUBTFUL: Verdict = { is: 'doubtful' };
const NEEDS_REFRESH: Finding = { is: 'unknown', needs: 'refresh' };

/** For how long a comparison that Argo CD has made by itself shows that it is following the Application's health. */
const RECENT = 60_000;

export function isComparedAtPins({ member, frozen, pins, undoing }: MemberRun): boolean {
  const { comparison } = member;
  if (undoing && member.sources !== frozen.sources) return false;
  return comparison.current && areSameRevisions(comparison.revisions, pins);
}

/** What is known of a member that has no operation running, or else what it would take to know. */
export function examine(moment: Moment, run: MemberRun): Finding {
  const { member, progress } = run;
  const { error, collected } = member.comparison;
  const fresh = isFresh(moment, member);
  // A rollback tries anyway: the repo server may still have the release.
  if (error?.isOutage)
    return run.undoing ? examineElsewhere(moment, run, fresh) : { is: 'unavailable', cause: error.message };
  if (error && (error.invalidSpec || isComparedAtPins(run))) {
    return fresh ? { is: 'unrenderable', cause: error.message } : NEEDS_REFRESH;
  }
  if (!isComparedAtPins(run)) return examineElsewhere(moment, run, fresh);

  const verdict = fromStatus(run);
  // A Job that has yet to show looks like one that is gone.
  if (progress.applied && verdict.is === 'same' && collected.count > 0) return afterCacheLag(moment, run);
  // Just after a sync to other revisions, Argo CD may still be comparing with what that replaced.
  if (!progress.applied && verdict.is === 'same' && !member.drift.hasCaughtUp) return afterCacheLag(moment, run);
  if (!fresh && !isSelfEvident(moment, run, verdict)) return NEEDS_REFRESH;
  // A difference just after a sync may be from before it, and must not outlast the move of the head.
  const isEarly = (progress.synced || progress.applied) && verdict.is !== 'same' && !member.drift.hasCaughtUp;
  return isEarly ? verdict : lasting(verdict);
}

function lasting(verdict: Verdict): Finding {
  return { isLasting: true, ...verdict };
}

/** The last verdict, if no operation has come since. */
export function rememberedVerdict({ transient }: Moment, { member }: MemberRun): Verdict | undefined {
  const remembered = transient.verdicts.get(member.uid);
  return remembered?.mark === markOf(member.operation) ? remembered.verdict : undefined;
}

/** Whether it is known, since the last sync, that its status is of the pinned resources. */
export function isSeenAtPins(moment: Moment, run: MemberRun): boolean {
  return rememberedVerdict(moment, run)?.is === 'same';
}

/** For a member that has had its sync. To be Synced at another revision says so only if that sync made it so. */
export function showsPins(moment: Moment, run: MemberRun): boolean {
  const { differing, error } = run.member.comparison;
  if (isComparedAtPins(run)) return true;
  return differing.count === 0 && !error && (wasSyncedAtPins(run) || hasTurnedSynced(moment, run));
}

/** Whether a status at the pins can be believed without a confirmed refresh. */
function isSelfEvident(moment: Moment, run: MemberRun, verdict: Verdict): boolean {
  const { member, frozen, progress } = run;
  if (verdict.is === 'same' && hasStayedSynced(moment, run)) return true;
  if (verdict.is === 'same' || verdict.is === 'presumed') return hasTurnedSynced(moment, run);
  // After a sync, a difference only means more waiting. Before one, it is outdated only if another sync came between.
  return progress.applied || (!frozen.unproved && isSameOperation(frozen.operation, member.operation));
}

/**
 * Nobody has synced it since its release, and we have just seen it go from Synced at one commit to Synced at the pins, as
 * after a webhook. A refresh would repeat that comparison. Whoever asks for a rollout in person gets one all the same.
 */
function hasStayedSynced(moment: Moment, run: MemberRun): boolean {
  const { member, frozen } = run;
  const { comparison, drift, reconciled } = member;
  if (run.isRequested || run.isChosen || member.skipReconcile || frozen.takenBack) return false;
  const isUntouched =
    !hasReceived(run) &&
    frozen.released?.spec === frozen.spec &&
    isSameOperation(frozen.operation, member.operation) &&
    deployedSince(frozen, member) === undefined;
  if (!isUntouched || comparison.reported !== 'Synced' || member.health !== 'Healthy') return false;
  const isRecent = reconciled !== undefined && moment.now < reconciled.outdatedFrom + RECENT;
  return isSeenAtPins(moment, run) || (drift.syncedAt.length > 1 && isRecent);
}

/** Sync status and health come from one comparison, and only one made after our sync can have turned it Synced. */
function hasTurnedSynced({ transient }: Moment, run: MemberRun): boolean {
  const { uid, comparison, operation } = run.member;
  const { current, error, status, collected, revisions } = comparison;
  const isSynced = current && !error && status === 'Synced' && collected.count === 0;
  const wasOutOfSync = areSameRevisions(revisions, transient.wereOutOfSync.get(uid) ?? []);
  return run.progress.applied && isSynced && wasOutOfSync && isOurs(run, operation);
}

/** The sync has succeeded, and status cannot show that it has arrived. Health counts once Argo CD has had time to see. */
function afterCacheLag(moment: Moment, run: MemberRun): Finding {
  const { member } = run;
  const until = after(timerOf(moment, `applied ${member.uid}`, markOf(member.operation)), CACHE_LAG);
  if (!isPast(moment, until)) return { is: 'unknown', needs: 'time', until };
  return isFresh(moment, member, until.at) ? lasting(SAME) : NEEDS_REFRESH;
}

/** The head is not the pins, so what status says is of other revisions. */
function examineElsewhere(moment: Moment, run: MemberRun, fresh: boolean): Finding {
  const { member, frozen, progress } = run;
  const { comparison, drift } = member;
  const remembered = rememberedVerdict(moment, run);
  if (progress.applied) {
    const { differing } = comparison;
    // A head that does not render shows nothing, so what was last seen stands.
    if (comparison.error && remembered?.is === 'differs') return remembered;
    const isUndone = drift.wasInSync || drift.isEdited || remembered?.is === 'differs';
    if (isUndone && differing.count > 0) return { is: 'differs', what: differing.names, mayPrune: false };
    if (remembered?.is === 'same') return SAME;
    return hasTurnedSynced(moment, run) ? lasting(SAME) : afterCacheLag(moment, run);
  }
  if (remembered && (remembered.is === 'differs' || !drift.isEdited)) return remembered;

  // The status may be of a commit before the pins or of one after them. Only after a refresh is it known to be the later.
  if (!fresh && !progress.synced) return NEEDS_REFRESH;
  const { released } = frozen;
  if (!hasReceived(run) && !drift.isEdited && released?.spec === frozen.spec && isAtPins(run, released)) {
    // An edit does not show in a resource that differs from the head anyway, nor while the head does not render.
    if (comparison.error && run.isChosen) return DOUBTFUL;
    return lasting(comparison.differing.count > 0 || comparison.error ? PRESUMED : SAME);
  }
  const atHead = comparison.current && !comparison.error ? fromStatus(run).is : undefined;
  if (atHead !== 'same' && atHead !== 'presumed') return DOUBTFUL;
  if (atHead === 'same' && (wasDeployedAtPins(run) || wasSyncedAtPins(run))) return lasting(SAME);
  // Revisions that a person chose may be far behind the head, and to be Synced there then says nothing.
  return run.isChosen ? DOUBTFUL : lasting(PRESUMED);
}

export function wasDeployedAtPins(run: MemberRun): boolean {
  const { deployed } = run.member;
  return deployed !== undefined && isAtPins(run, deployed) && !hasNewerSpecThanRelease(run);
}

/** A rollback may bring other sources, at the same revisions. */
function wasSyncedAtPins({ member, frozen, pins }: MemberRun): boolean {
  return member.sources === frozen.sources && member.drift.syncedAt.some((each) => areSameRevisions(each, pins));
}

function hasNewerSpecThanRelease({ frozen: { released, spec } }: MemberRun): boolean {
  return (released?.spec ?? spec) !== spec;
}

function fromStatus(run: MemberRun): Verdict {
  const { member, frozen, progress } = run;
  const { reported, status, differing, leftovers, collected, rendersNothing } = member.comparison;
  // An edit is no change of ours to bring. Only a person's start repairs it.
  const isDrifted = !hasReceived(run) && !run.isRequested && hasOnlyDrifted(member, frozen.released);
  if (differing.count > 0 && !isDrifted) return { is: 'differs', what: differing.names, mayPrune: true };
  if (status !== 'Synced' && differing.count + leftovers.count === 0) {
    return { is: 'differs', what: `Argo CD reports it as ${status}`, mayPrune: false };
  }
  if (leftovers.count > 0 && frozen.prune && !(progress.applied && progress.pruned)) {
    if (rendersNothing && !member.allowEmpty) return { is: 'empty' };
    return { is: 'differs', what: `${leftovers.names} (not pruned)`, mayPrune: true };
  }
  if (progress.applied) return SAME;
  if (isDrifted) return PRESUMED;

  // A removed Job or a kept leftover makes it OutOfSync for good, which can hide what a new spec changes.
  if (status !== reported && hasNewerSpecThanRelease(run)) return DOUBTFUL;
  // Argo CD sees no change in a hook, nor in a Job that is gone.
  if (!rendersNothing && collected.count === 0) return SAME;
  if (frozen.unproved === 'failed' || member.drift.hasFailedJob) return DOUBTFUL;
  if (frozen.unproved && member.drift.jobs.unwatched.length > 0) return DOUBTFUL;
  if (wasDeployedAtPins(run)) return SAME;
  return run.isChosen || collected.count > 0 ? DOUBTFUL : PRESUMED;
}

/** Whether the head of its streams, which is not the pins, would change a member that is at the pins. */
export function isChangedByNewerCommit(run: MemberRun): boolean {
  const { comparison, drift } = run.member;
  const { current, error, differing, leftovers } = comparison;
  if (run.undoing || !current || error || isComparedAtPins(run)) return false;
  return (differing.count > 0 && !drift.wasInSync) || (run.frozen.prune && leftovers.count > run.frozen.leftovers);
}

/** Whether the finding shows that the pins change the member. Its sync leaves no trace of that, so it is recorded. */
export function showsChange(moment: Moment, run: MemberRun, finding: Finding): boolean {
  const { member, progress, undoing } = run;
  if (member.drift.isEdited) return false;
  if (!progress.applied) return finding.is === 'differs';
  if (finding.is !== 'same' || isComparedAtPins(run)) return false;
  // It was synced in doubt. What a rollback has taken back, the head would bring again.
  return hasTurnedSynced(moment, run) || (undoing && member.comparison.differing.count > 0);
}
