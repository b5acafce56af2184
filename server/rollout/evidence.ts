import type { Comparison } from '../argocd/member';
import { isSameOperation, markOf, type Operation } from '../argocd/operation';
import { areSameRevisions } from '../argocd/sources';
import type { Agenda } from './agenda';
import { isFresh } from './barrier';
import { update, type Seat } from './seat';
import { isAtPins, isOurs } from './track';

/** How a member's live resources stand to the pins. `same` also vouches that the health in its status is theirs. */
export type Verdict =
  | { is: 'same' }
  /** `mayPrune` is false when we could not make sure that the pins render anything. */
  | { is: 'differs'; what: string; mayPrune: boolean }
  | { is: 'empty' }
  | { is: 'unrenderable'; cause: string };

export type Finding =
  | Verdict
  | { is: 'unknown'; needs: 'barrier' | 'probe' | 'render' }
  /** Auto-sync has taken it past the pins, and it can no longer be seen at them. */
  | { is: 'overtaken' };

const SAME: Verdict = { is: 'same' };
const NEEDS_BARRIER: Finding = { is: 'unknown', needs: 'barrier' };

export function isComparedAtPins({ member, frozen, pins, undoing }: Seat): boolean {
  const { comparison } = member;
  if (undoing && member.sources !== frozen.sources) return false;
  return comparison.current && areSameRevisions(comparison.revisions, pins);
}

/** What is known of a member that has no operation running, or else what it would take to know. */
export function examine(agenda: Agenda, seat: Seat): Finding {
  const { member } = seat;
  const { error } = member.comparison;
  const fresh = isFresh(agenda, member);
  if (error && (error.invalidSpec || isComparedAtPins(seat))) {
    return fresh ? { is: 'unrenderable', cause: error.message } : NEEDS_BARRIER;
  }
  if (!isComparedAtPins(seat)) return examineElsewhere(agenda, seat, fresh);

  const verdict = fromStatus(seat, member.comparison);
  if (!fresh && !isSelfEvident(agenda, seat, verdict)) return NEEDS_BARRIER;
  agenda.scratch.verdicts.set(member.uid, { mark: markOf(member.operation), verdict });
  return verdict;
}

/** Like `examine`, and notes in the record that the member differs, which a sync will leave no trace of. */
export function examineAndNote(agenda: Agenda, seat: Seat): Finding {
  const finding = examine(agenda, seat);
  const { applied, differed } = seat.progress;
  if (finding.is === 'differs' && !applied && !differed) update(seat, { differed: true });
  return finding;
}

/** What status last said at the pins, if no operation has come since. */
export function rememberedVerdict({ scratch }: Agenda, { member }: Seat): Verdict | undefined {
  const remembered = scratch.verdicts.get(member.uid);
  return remembered?.mark === markOf(member.operation) ? remembered.verdict : undefined;
}

/** Whether status or a probe has shown, since the last sync, that nothing differs from the pins. */
export function isSeenAtPins(agenda: Agenda, seat: Seat): boolean {
  const { operation } = seat.member;
  const isProbed = operation?.dryRun === true && isOurs(seat, operation) && fromProbe(seat, operation).is === 'same';
  return isProbed || rememberedVerdict(agenda, seat)?.is === 'same';
}

/** Whether a status at the pins can be believed without a barrier. */
function isSelfEvident({ scratch }: Agenda, seat: Seat, verdict: Verdict): boolean {
  const { member, frozen, progress } = seat;
  if (verdict.is === 'same') {
    // Sync status and health come from one comparison, and only one made after our sync can have turned it Synced.
    const turnedSynced = scratch.wereOutOfSync.has(member.uid) && member.comparison.status === 'Synced';
    return progress.applied && turnedSynced && isOurs(seat, member.operation);
  }
  // After a sync, a difference only means more waiting. Before one, it is outdated only if another sync came between.
  return progress.applied || (!frozen.unproved && isSameOperation(frozen.operation, member.operation));
}

function examineElsewhere(agenda: Agenda, seat: Seat, fresh: boolean): Finding {
  const { member, progress } = seat;
  const { operation, comparison } = member;
  if (operation?.dryRun && isOurs(seat, operation)) {
    const finding = fromProbe(seat, operation);
    // The probe has shown that Argo CD's cache holds the pinned resources. Health must be read after that.
    return finding.is === 'same' && !fresh ? NEEDS_BARRIER : finding;
  }

  // The head has moved since status was at the pins. If nothing differs from it either, nothing has drifted meanwhile.
  const isQuiet = comparison.current && !comparison.error && fromStatus(seat, comparison).is === 'same';
  const remembered = rememberedVerdict(agenda, seat);
  if (remembered && (remembered.is === 'same' ? isQuiet : !progress.applied && !member.autoSync)) return remembered;

  // A status from before the pins looks like one from after them. Our own sync is never sent without knowing which.
  if (!fresh && !progress.synced) return NEEDS_BARRIER;
  if (!member.autoSync) return { is: 'unknown', needs: 'probe' };
  if (comparison.error) return { is: 'differs', what: comparison.error.message, mayPrune: false };
  return isQuiet && member.deployed && isAtPins(seat, member.deployed) ? SAME : { is: 'overtaken' };
}

function leftoversCount({ frozen, progress }: Seat): boolean {
  return frozen.prune && !(progress.applied && progress.pruned);
}

function fromStatus(seat: Seat, { status, differing, leftovers, rendersNothing }: Comparison): Verdict {
  if (status === 'Synced') return SAME;
  if (differing.count > 0) return { is: 'differs', what: differing.names, mayPrune: true };
  if (leftovers.count === 0) return { is: 'differs', what: `Argo CD reports it as ${status}`, mayPrune: false };
  if (!leftoversCount(seat)) return SAME;
  if (rendersNothing && !seat.member.allowEmpty) return { is: 'empty' };
  return { is: 'differs', what: `${leftovers.names} (not pruned)`, mayPrune: true };
}

function fromProbe(seat: Seat, probe: Operation): Finding {
  const { applied, leftovers } = probe;
  if (probe.phase !== 'Succeeded')
    return { is: 'differs', what: `its dry run failed: ${probe.message}`, mayPrune: false };
  const unpruned: Verdict = { is: 'differs', what: `${leftovers.names} (not pruned)`, mayPrune: true };
  if (probe.id?.purpose === 'render') return applied.count > 0 ? unpruned : { is: 'empty' };
  if (applied.count > 0) return { is: 'differs', what: applied.names, mayPrune: true };
  if (leftovers.count === 0 || !leftoversCount(seat)) return SAME;
  // A probe lists only what differs, so "one resource was removed" and "all were" look alike.
  return seat.member.allowEmpty || seat.progress.applied ? unpruned : { is: 'unknown', needs: 'render' };
}

/** Whether the head of its streams, which is not the pins, would change a member that is at the pins. */
export function isChangedByNewerCommit(seat: Seat): boolean {
  const { current, error, differing, leftovers } = seat.member.comparison;
  if (seat.undoing || !current || error || isComparedAtPins(seat)) return false;
  return differing.count > 0 || (seat.frozen.prune && leftovers.count > seat.frozen.leftovers);
}
