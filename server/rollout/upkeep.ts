import type { Member } from '../argocd/member';
import { isRunning, isTidied, markOf } from '../argocd/operation';
import { subjectOf } from './actions';
import { SOON, type Agenda } from './agenda';
import { hasEnded } from './record';
import { isStopped, mandateOf, type Situation } from './situation';

/** Keeps our own operations from getting in a person's way, whether or not their rollout is still open. */
export function tendOperations(agenda: Agenda, situation: Situation): void {
  const members = [...situation.members.values()].filter(needsTending);
  if (members.length === 0 || mandateOf(situation).is === 'withdrawn') return;
  const busy = new Set(agenda.actions.map((action) => subjectOf(action).uid));
  for (const member of members.filter(({ uid }) => !busy.has(uid))) {
    if (!isRunning(member.operation)) agenda.add({ type: 'tidy', member });
    else if (isParked(agenda, situation, member)) agenda.add({ type: 'withdraw', member });
  }
}

export function needsTending({ operation }: Member): boolean {
  if (!operation?.id) return false;
  return operation.phase === 'Requested' || (isTidied(operation.id) && operation.isSelective && !isRunning(operation));
}

/**
 * Argo CD has not started our operation, and would whenever it looks again, though by then nobody wants it. One that it
 * is only about to start is left alone.
 */
function isParked(agenda: Agenda, situation: Situation, member: Member): boolean {
  const { latest, held, closedWindow } = situation;
  const { uid, name, operation, skipReconcile } = member;
  const isOpen = latest !== undefined && !hasEnded(latest) && latest.uid === operation?.id?.rollout;
  const isOrphan = !isOpen && operation?.id?.purpose !== 'heal';
  const isBarred = isStopped(situation) || held.has(name) || skipReconcile || closedWindow(member) !== undefined;
  return (isOrphan || isBarred) && agenda.hasCome(agenda.since(`parked ${uid}`, markOf(operation)) + SOON);
}
