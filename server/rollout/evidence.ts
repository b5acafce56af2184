import { CACHE_LAG } from '../argocd/drift';
import { isSameOperation, markOf } from '../argocd/operation';
import { areSameRevisions } from '../argocd/sources';
import { isFresh } from './barrier';
import { after, isPast, timerOf, type Deadline, type Moment } from './deadline';
import { hasOnlyDrifted } from './memory';
import { hasReceived } from './record';
import type { Seat } from './seat';
import { isAtPins, isOurs } from './track';

/**
 * How a member's live resources stand to the pins. Argo CD compares only with the head, and a dry run would pass for a
 * sync with its notifications and its users. So some verdicts are less than certain.
 */
export type Verdict =
  /** It also vouches that the health in its status is that of the pinned resources. */
  | { is: 'same' }
  /** No change for it is in sight, but one could be hidden: in a hook, say, or by a later revert. */
  | { is: 'presumed' }
  /** Only a sync at the pins makes sure. */
  | { is: 'doubtful' }
  /** `mayPrune` is false when we could not make sure that the pins render anything. */
  | { is: 'differs'; what: string; mayPrune: boolean }
  | { is: 'empty' }
  | { is: 'unrenderable'; cause: string };

export type Finding =
  /** A lasting verdict still holds once the head has moved on, and so is worth remembering. */
  | (Verdict & { isLasting?: true })
  | { is: 'unknown'; needs: 'barrier' }
  | { is: 'unknown'; needs: 'time'; until: Deadline }
  | { is: 'unavailable'; cause: string };

const SAME: Verdict = { is: 'same' };
const PRESUMED: Verdict = { is: 'presumed' };
const DOUBTFUL: Verdict = { is: 'doubtful' };
const NEEDS_BARRIER: Finding = { is: 'unknown', needs: 'barrier' };

export function isComparedAtPins({ member, frozen, pins, undoing }: Seat): boolean {
  const { comparison } = member;
  if (undoing && member.sources !== frozen.sources) return false;
  return comparison.current && areSameRevisions(comparison.revisions, pins);
}

/** What is known of a member that has no operation running, or else what it would take to know. */
export function examine(moment: Moment, seat: Seat): Finding {
  const { member, progress } = seat;
  const { error, collected } = member.comparison;
  const fresh = isFresh(moment, member);
  // A rollback tries anyway: the repo server may still have the release.
  if (error?.isOutage)
    return seat.undoing ? examineElsewhere(moment, seat, fresh) : { is: 'unavailable', cause: error.message };
  if (error && (error.invalidSpec || isComparedAtPins(seat))) {
    return fresh ? { is: 'unrenderable', cause: error.message } : NEEDS_BARRIER;
  }
  if (!isComparedAtPins(seat)) return examineElsewhere(moment, seat, fresh);

  const verdict = fromStatus(seat);
  // A Job that has yet to show looks like one that is gone.
  if (progress.applied && verdict.is === 'same' && collected.count > 0) return afterCacheLag(moment, seat);
  if (!fresh && !isSelfEvident(moment, seat, verdict)) return NEEDS_BARRIER;
  // A difference just after a sync may be from before it, and must not outlast the move of the head.
  const isEarly = progress.applied && verdict.is !== 'same' && !member.drift.hasCaughtUp;
  return isEarly ? verdict : lasting(verdict);
}

function lasting(verdict: Verdict): Finding {
  return { ...verdict, isLasting: true };
}

/** The last verdict, if no operation has come since. */
export function rememberedVerdict({ scratch }: Moment, { member }: Seat): Verdict | undefined {
  const remembered = scratch.verdicts.get(member.uid);
  return remembered?.mark === markOf(member.operation) ? remembered.verdict : undefined;
}

/** Whether it is known, since the last sync, that its status is of the pinned resources. */
export function isSeenAtPins(moment: Moment, seat: Seat): boolean {
  return rememberedVerdict(moment, seat)?.is === 'same';
}

/** Whether a status at the pins can be believed without a barrier. */
function isSelfEvident(moment: Moment, seat: Seat, verdict: Verdict): boolean {
  const { member, frozen, progress } = seat;
  if (verdict.is === 'same' || verdict.is === 'presumed') return hasTurnedSynced(moment, seat);
  // After a sync, a difference only means more waiting. Before one, it is outdated only if another sync came between.
  return progress.applied || (!frozen.unproved && isSameOperation(frozen.operation, member.operation));
}

/** Sync status and health come from one comparison, and only one made after our sync can have turned it Synced. */
function hasTurnedSynced({ scratch }: Moment, seat: Seat): boolean {
  const { uid, comparison, operation } = seat.member;
  const { current, error, status, collected, revisions } = comparison;
  const isSynced = current && !error && status === 'Synced' && collected.count === 0;
  const wasOutOfSync = areSameRevisions(revisions, scratch.wereOutOfSync.get(uid) ?? []);
  return seat.progress.applied && isSynced && wasOutOfSync && isOurs(seat, operation);
}

/** The sync has succeeded, and status cannot show that it has arrived. Health counts once Argo CD has had time to see. */
function afterCacheLag(moment: Moment, seat: Seat): Finding {
  const { member } = seat;
  const until = after(timerOf(moment, `applied ${member.uid}`, markOf(member.operation)), CACHE_LAG);
  if (!isPast(moment, until)) return { is: 'unknown', needs: 'time', until };
  return isFresh(moment, member, until.at) ? lasting(SAME) : NEEDS_BARRIER;
}

/** The head is not the pins, so what status says is of other revisions. */
function examineElsewhere(moment: Moment, seat: Seat, fresh: boolean): Finding {
  const { member, frozen, progress } = seat;
  const { comparison, drift } = member;
  const remembered = rememberedVerdict(moment, seat);
  if (progress.applied) {
    const { differing } = comparison;
    const isUndone = drift.wasInSync || drift.isEdited || remembered?.is === 'differs';
    if (isUndone && differing.count > 0) return { is: 'differs', what: differing.names, mayPrune: false };
    if (remembered?.is === 'same') return SAME;
    return hasTurnedSynced(moment, seat) ? lasting(SAME) : afterCacheLag(moment, seat);
  }
  if (remembered && (remembered.is === 'differs' || !drift.isEdited)) return remembered;

  // A status from before the pins looks like one from after them. Our own sync is never sent without knowing which.
  if (!fresh && !progress.synced) return NEEDS_BARRIER;
  const { released } = frozen;
  if (!hasReceived(seat) && !drift.isEdited && released?.spec === frozen.spec && isAtPins(seat, released)) {
    return lasting(SAME);
  }
  const atHead = comparison.current && !comparison.error ? fromStatus(seat).is : undefined;
  if (atHead !== 'same' && atHead !== 'presumed') return DOUBTFUL;
  if (atHead === 'same' && (wasDeployedAtPins(seat) || wasSyncedAtPins(seat))) return lasting(SAME);
  // Revisions that a person chose may be far behind the head, and to be Synced there then says nothing.
  return seat.isChosen ? DOUBTFUL : lasting(PRESUMED);
}

function wasDeployedAtPins(seat: Seat): boolean {
  const { deployed } = seat.member;
  return deployed !== undefined && isAtPins(seat, deployed) && !hasNewerSpecThanRelease(seat);
}

/** A rollback may bring other sources, at the same revisions. */
function wasSyncedAtPins({ member, frozen, pins }: Seat): boolean {
  return member.sources === frozen.sources && member.drift.syncedAt.some((each) => areSameRevisions(each, pins));
}

function hasNewerSpecThanRelease({ frozen: { released, spec } }: Seat): boolean {
  return (released?.spec ?? spec) !== spec;
}

function fromStatus(seat: Seat): Verdict {
  const { member, frozen, progress } = seat;
  const { reported, status, differing, leftovers, collected, rendersNothing } = member.comparison;
  // An edit is no change of ours to bring. Only a person's start repairs it.
  const isDrifted = !hasReceived(seat) && !seat.isRequested && hasOnlyDrifted(member, frozen.released);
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

  // What keeps it OutOfSync for good can hide what a new spec changes.
  if (status !== reported && hasNewerSpecThanRelease(seat)) return DOUBTFUL;
  // Argo CD sees no change in a hook, nor in a Job that is gone.
  if (!rendersNothing && collected.count === 0) return SAME;
  if (frozen.unproved === 'failed' || member.drift.hasFailedJob) return DOUBTFUL;
  if (frozen.unproved && member.drift.hasUnwatchedJob) return DOUBTFUL;
  if (wasDeployedAtPins(seat)) return SAME;
  return seat.isChosen || (seat.isRequested && collected.count > 0) ? DOUBTFUL : PRESUMED;
}

/** Whether the head of its streams, which is not the pins, would change a member that is at the pins. */
export function isChangedByNewerCommit(seat: Seat): boolean {
  const { comparison, drift } = seat.member;
  const { current, error, differing, leftovers } = comparison;
  if (seat.undoing || !current || error || isComparedAtPins(seat)) return false;
  return (differing.count > 0 && !drift.wasInSync) || (seat.frozen.prune && leftovers.count > seat.frozen.leftovers);
}

/** Whether the finding shows that the pins change the member. Its sync leaves no trace of that, so it is recorded. */
export function showsChange(moment: Moment, seat: Seat, finding: Finding): boolean {
  const { member, progress, undoing } = seat;
  if (member.drift.isEdited) return false;
  if (!progress.applied) return finding.is === 'differs';
  if (finding.is !== 'same' || isComparedAtPins(seat)) return false;
  // It was synced in doubt. What a rollback has taken back, the head would bring again.
  return hasTurnedSynced(moment, seat) || (undoing && member.comparison.differing.count > 0);
}
