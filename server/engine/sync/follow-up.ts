import type { Member } from '../../argocd/application/member';
import type { Reason } from '../../contract/reasons';
import type { Deadline } from '../model/deadline';
import type { StepOutput } from '../model/step-output';
import { requestRefresh } from './refresh';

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
export function follow<Decision extends FollowUp>(output: StepOutput, decision: Decision): Decision {
  const { wake, stopTimer, refresh } = decision;
  if (wake) output.wake(wake);
  if (stopTimer !== undefined) output.stopTimer(stopTimer);
  if (refresh) requestRefresh(output, refresh, 'now');
  return decision;
}
