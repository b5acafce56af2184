import type { Member } from '../argocd/member';
import type { Agenda } from './agenda';
import { requestBarrier } from './barrier';
import type { Deadline } from './deadline';
import type { Reason } from './reasons';

/** What a decision asks for, besides giving its answer. */
export interface FollowUp {
  /** When to decide again. */
  wake?: Deadline;
  /** The topic of a timer that no longer applies. */
  stopTimer?: string;
  /** An Application that needs a confirmed refresh before there can be an answer. */
  refresh?: Member;
}

/** The answer to "is there a reason to…?". */
export interface Decided extends FollowUp {
  reason?: Reason;
}

/** Enters a decision's follow-up in the step's output, and passes the decision on. */
export function follow<Decision extends FollowUp>(agenda: Agenda, decision: Decision): Decision {
  const { wake, stopTimer, refresh } = decision;
  if (wake) agenda.wake(wake);
  if (stopTimer !== undefined) agenda.stopTimer(stopTimer);
  if (refresh) requestBarrier(agenda, refresh, 'now');
  return decision;
}
