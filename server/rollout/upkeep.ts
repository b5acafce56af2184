import type { Member } from '../argocd/member';
import { isRunning, isTidied, markOf } from '../argocd/operation';
import { subjectOf } from './actions';
import { SOON, type Agenda } from './agenda';
import { mandateOf, type Situation } from './situation';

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

/** Argo CD has stopped looking at the Application. It would start our operation whenever it looks again. */
function isParked(agenda: Agenda, { closedWindow }: Situation, member: Member): boolean {
  const isIgnored = member.skipReconcile || closedWindow(member)?.isIgnored === true;
  return isIgnored && agenda.hasCome(agenda.since(`parked ${member.uid}`, markOf(member.operation)) + SOON);
}
