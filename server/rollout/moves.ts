import { markOf } from '../argocd/operation';
import type { Order } from '../argocd/operation-request';
import type { Agenda } from './agenda';
import type { Move } from './assess';
import { followHealth, nudgeIfStuck, recheckOutage, requestBarrier } from './barrier';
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
      if (!agenda.takeExamination()) return false;
      operate(agenda, seat, move, false, rolloutName);
      return true;
    case 'prune':
      operate(agenda, seat, move, true, rolloutName);
      return true;
    case 'recheck':
      return !agenda.takeRetry(`recheck ${member.uid}`, '', RECHECK_AFTER) || requestBarrier(agenda, member, 'now');
    case 'outage':
      recheckOutage(agenda, member);
      return true;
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

/** Takes a slot, or keeps the one it has, and sends the sync. The controller stores the claim before it sends. */
export function claim(agenda: Agenda, seat: Seat, prune: Order['prune'], rolloutName: string): void {
  const { member } = seat;
  seat.claim = { member: seat.index, resourceVersion: member.resourceVersion, replaces: markOf(member.operation) };
  update(seat, { state: 'syncing', synced: true });
  const { wereOutOfSync } = agenda.scratch;
  const { current, status, revisions } = member.comparison;
  if (current && status === 'OutOfSync') wereOutOfSync.set(member.uid, revisions);
  else wereOutOfSync.delete(member.uid);
  operate(agenda, seat, 'sync', prune, rolloutName);
}

const TITLES = { sync: 'Sync', prune: 'Pruning', probe: 'Check at the end of the bake' } as const;

function operate(
  agenda: Agenda,
  seat: Seat,
  purpose: keyof typeof TITLES,
  prune: Order['prune'],
  rolloutName: string,
): void {
  const { member, pins, rollout, wave } = seat;
  // Repeats are numbered so that each has a mark of its own, even within one second.
  const last = isOurs(seat, member.operation) ? member.operation?.id : undefined;
  const id = { rollout, member: member.uid, purpose, attempt: last?.purpose === purpose ? last.attempt + 1 : 1 };
  const description = `${TITLES[purpose]} for ${wave.name} of the ${seat.undoing ? 'rollback' : 'rollout'} ${rolloutName}`;
  const pastSources = seat.undoing ? seat.frozen.sources : undefined;
  agenda.add({ type: 'operate', member, id, pins, pastSources, prune, description });
}
