import type { Member } from '../../argocd/application/member';
import { isRunning, isTidied, markOf } from '../../argocd/application/operation';
import { wavesByMember } from '../../plan/placement/plan';
import { subjectOf } from '../model/actions';
import { after, isPast, timerOf } from '../model/deadline';
import { managementOf } from '../model/management';
import { isStopped } from '../model/pause';
import { entryIn } from '../model/plan-index';
import { openIn } from '../model/records';
import { isCatchUp, isIntervention, isManual } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { SOON, type StepOutput } from '../model/step-output';
import { isWavePaused } from '../model/stops';

/** Keeps our own operations from getting in a person's way, whether or not their rollout is still open. */
export function tendOperations(output: StepOutput, snapshot: Snapshot): void {
  const members = [...snapshot.members.values()].filter(needsTending);
  if (members.length === 0 || managementOf(snapshot).is === 'unmanaged') return;
  const busy = new Set(output.actions.map((action) => subjectOf(action).uid));
  for (const member of members.filter(({ uid }) => !busy.has(uid))) {
    if (!isRunning(member.operation)) output.add({ type: 'tidy', member });
    else if (member.operation?.phase === 'Running') endIfInVain(output, snapshot, member);
    else if (isUnwanted(snapshot, member)) withdrawIfParked(output, member);
  }
}

function needsTending({ operation }: Member): boolean {
  if (!operation?.id) return false;
  if (operation.phase === 'Running') return operation.isUnrenderable;
  return operation.phase === 'Requested' || (isTidied(operation.id) && operation.isSelective && !isRunning(operation));
}

/** A catch-up has found that it does not render at the release. Argo CD would go on trying for minutes. */
function endIfInVain(output: StepOutput, { others }: Snapshot, member: Member): void {
  const sender = others.find(({ uid }) => uid === member.operation?.id?.rollout);
  if (sender && isCatchUp(sender) && entryIn(sender, member.name)?.progress.state === 'left')
    output.add({ type: 'terminate', member });
}

function isUnwanted(snapshot: Snapshot, member: Member): boolean {
  const { held, plan, closedWindow } = snapshot;
  const { name, operation, skipReconcile } = member;
  const sender = openIn(snapshot).find(({ uid }) => uid === operation?.id?.rollout);
  if (skipReconcile || closedWindow(member, sender && isManual(sender))) return true;
  if (operation?.id?.purpose === 'heal') return isStopped(snapshot) && !snapshot.pinOf?.(member);
  const wave = isIntervention(sender) ? undefined : plan && wavesByMember(plan).get(member.uid);
  return !sender || isStopped(snapshot) || held.has(name) || (wave !== undefined && isWavePaused(snapshot, wave));
}

/** Argo CD would start the operation whenever it looks again. One that it is only about to start is left alone. */
function withdrawIfParked(output: StepOutput, member: Member): void {
  const parked = after(timerOf(output, `parked ${member.uid}`, markOf(member.operation)), SOON);
  output.wake(parked);
  if (isPast(output, parked)) output.add({ type: 'withdraw', member });
}
