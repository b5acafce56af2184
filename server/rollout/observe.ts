import { isRunning, markOf } from '../argocd/operation';
import type { Agenda } from './agenda';
import { assessContent, assessOperation, isOwedSync, type LaterNeed, type Stand } from './assess';
import { isFresh, requestBarrier } from './barrier';
import { examine, isComparedAtPins, showsChange, type Finding } from './evidence';
import { follow } from './follow-up';
import { update, type Seat } from './seat';
import type { Situation } from './situation';

/** Examines a member, and keeps a verdict that has to outlast a move of the head. */
export function observe(agenda: Agenda, seat: Seat): Finding {
  const finding = examine(agenda, seat);
  const { uid, operation } = seat.member;
  if ('until' in finding) agenda.wake(finding.until);
  if ('isLasting' in finding) agenda.scratch.verdicts.set(uid, { mark: markOf(operation), verdict: finding });
  return finding;
}

function observeChange(agenda: Agenda, seat: Seat): Finding {
  const finding = observe(agenda, seat);
  if (!seat.progress.differed && showsChange(agenda, seat, finding)) update(seat, { differed: true });
  return finding;
}

/** Has Argo CD compare a member before its turn, while the head is most likely still at the pins. */
export function lookAhead(agenda: Agenda, seat: Seat): void {
  const { member } = seat;
  if (isRunning(member.operation)) return;
  const finding = observeChange(agenda, seat);
  const isUnseen = isComparedAtPins(seat) ? finding.is === 'unknown' : !isFresh(agenda, member);
  if (isUnseen && member.refresh === undefined) requestBarrier(agenda, member, 'queued');
}

/** Assesses a member whose turn has come. `findLaterNeed` is called only if the answer depends on it. */
export function assess(agenda: Agenda, situation: Situation, seat: Seat, findLaterNeed: () => LaterNeed): Stand {
  let stand = assessOperation(agenda, situation, seat);
  if (!stand) {
    const finding = observeChange(agenda, seat);
    const later = finding.is === 'presumed' && !isOwedSync(seat) ? findLaterNeed() : undefined;
    stand = assessContent(agenda, situation, seat, { finding, later });
  }
  if (stand.probing) agenda.countExamination(agenda.startTimer(stand.probing.topic, stand.probing.state).since);
  return follow(agenda, stand);
}
