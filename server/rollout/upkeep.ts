import type { Member } from '../argocd/member';
import { isRunning, isTidied, markOf } from '../argocd/operation';
import { subjectOf } from './actions';
import { SOON, type Agenda } from './agenda';
import { after, isPast, timerOf } from './deadline';
import { isStopped } from './pause';
import { hasEnded } from './record';
import { mandateOf, type Situation } from './situation';

/** Keeps our own operations from getting in a person's way, whether or not their rollout is still open. */
export function tendOperations(agenda: Agenda, situation: Situation): void {
  const members = [...situation.members.values()].filter(needsTending);
  if (members.length === 0 || mandateOf(situation).is === 'withdrawn') return;
  const busy = new Set(agenda.actions.map((action) => subjectOf(action).uid));
  for (const member of members.filter(({ uid }) => !busy.has(uid))) {
    if (!isRunning(member.operation)) agenda.add({ type: 'tidy', member });
    else if (isUnwanted(situation, member)) withdrawIfParked(agenda, member);
  }
}

function needsTending({ operation }: Member): boolean {
  if (!operation?.id) return false;
  return operation.phase === 'Requested' || (isTidied(operation.id) && operation.isSelective && !isRunning(operation));
}

function isUnwanted(situation: Situation, member: Member): boolean {
  const { latest, held, closedWindow } = situation;
  const { name, operation, skipReconcile } = member;
  const isOpen = latest !== undefined && !hasEnded(latest) && latest.uid === operation?.id?.rollout;
  const isOrphan = !isOpen && operation?.id?.purpose !== 'heal';
  return isOrphan || isStopped(situation) || held.has(name) || skipReconcile || closedWindow(member) !== undefined;
}

/** Argo CD would start the operation whenever it looks again. One that it is only about to start is left alone. */
function withdrawIfParked(agenda: Agenda, member: Member): void {
  const parked = after(timerOf(agenda, `parked ${member.uid}`, markOf(member.operation)), SOON);
  agenda.wake(parked);
  if (isPast(agenda, parked)) agenda.add({ type: 'withdraw', member });
}
