import { isRunning, markOf } from '../argocd/operation';
import type { Purpose } from '../argocd/operation-id';
import type { Agenda } from './agenda';
import type { Move } from './assess';
import { followHealth, isFresh, nudgeIfStuck, requestBarrier } from './barrier';
import { examineAndNote, isComparedAtPins } from './evidence';
import { isUnderWay, update, type Seat } from './seat';
import { isOurs } from './track';

/** Argo CD compares by itself straight after a sync. Only if that leaves a difference do we ask again. */
const RECHECK_AFTER = 2_000;
const WINDOW_NUDGE_AFTER = 1_000;

/** Turns a move into actions. False if the member has to queue behind other examinations. */
export function make(agenda: Agenda, seat: Seat, move: Move, rolloutName: string): boolean {
  const { member } = seat;
  switch (move) {
    case 'barrier':
      return requestBarrier(agenda, member, isUnderWay(seat) ? 'now' : 'queued');
    case 'probe':
    case 'render':
      if (!isUnderWay(seat) && !agenda.mayExamine()) return false;
      operate(agenda, seat, move, false, rolloutName);
      return true;
    case 'recheck':
      if (!agenda.isDue(`recheck ${member.uid}`, '', RECHECK_AFTER)) return true;
      if (member.autoSync || isComparedAtPins(seat) || member.comparison.error?.invalidSpec) {
        return requestBarrier(agenda, member, 'now');
      }
      return make(agenda, seat, 'probe', rolloutName);
    case 'health':
      followHealth(agenda, member);
      return true;
    case 'nudge': {
      const blocked = member.operation?.heldBy === 'window';
      nudgeIfStuck(agenda, member, markOf(member.operation), blocked ? WINDOW_NUDGE_AFTER : undefined);
      return true;
    }
    case 'terminate':
      agenda.add({ type: 'terminate', member });
      return true;
  }
}

/** Has Argo CD compare a member before its turn, while the head is most likely still at the pins. */
export function lookAhead(agenda: Agenda, seat: Seat): void {
  if (needsLook(agenda, seat)) requestBarrier(agenda, seat.member, 'queued');
}

export function needsLook(agenda: Agenda, seat: Seat): boolean {
  if (isRunning(seat.member.operation)) return false;
  const finding = examineAndNote(agenda, seat);
  const needsBarrier = isComparedAtPins(seat) ? finding.is === 'unknown' : !isFresh(agenda, seat.member);
  return needsBarrier && seat.member.refresh === undefined && !seat.member.skipReconcile;
}

/** Takes a slot, or keeps the one it has, and sends the sync. The controller stores the claim before it sends. */
export function claim(agenda: Agenda, seat: Seat, prune: boolean, rolloutName: string): void {
  const { member } = seat;
  seat.claim = { member: seat.index, resourceVersion: member.resourceVersion, replaces: markOf(member.operation) };
  update(seat, { state: 'syncing', synced: true });
  const { wereOutOfSync } = agenda.scratch;
  if (isComparedAtPins(seat) && member.comparison.status === 'OutOfSync') wereOutOfSync.add(member.uid);
  else wereOutOfSync.delete(member.uid);
  operate(agenda, seat, 'sync', prune, rolloutName);
}

function operate(agenda: Agenda, seat: Seat, purpose: Purpose, prune: boolean, rolloutName: string): void {
  const { member, pins, rollout, wave } = seat;
  // Dry runs are numbered so that each has a mark of its own, even within one second.
  const earlier = purpose !== 'sync' && isOurs(seat, member.operation) ? (member.operation?.id?.attempt ?? 0) : 0;
  const id = { rollout, member: member.uid, purpose, attempt: earlier + 1 };
  const description = `${purpose === 'sync' ? 'Sync' : 'Dry run'} for ${wave.name} of the ${seat.undoing ? 'rollback' : 'rollout'} ${rolloutName}`;
  const pastSources = seat.undoing ? seat.frozen.sources : undefined;
  agenda.add({ type: 'operate', member, id, pins, pastSources, prune, description });
}
