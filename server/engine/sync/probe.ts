import { markOf, type Operation } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { after, timerOf, type Deadline, type Moment } from '../model/deadline';
import type { MemberRun } from './member-run';
import { pauseAfterOutage } from './refresh';
import { isOurs } from './track';

/** A probe is a real sync of whatever differs from the pins, which should be nothing. Unlike a refresh, it reaches the cluster. */

/** Not a round number, or a timeout could strike during a repeat, and name that in place of the cause. */
const AGAIN_AFTER = 7_000;

export type ProbeOutcome =
  | { is: 'clean' }
  | { is: 'edited'; reason: Reason }
  | { is: 'failed'; reason: Reason; isOutage: boolean; againAt: Deadline };

/** What came of our probe, for a member with no operation running. Undefined if its last operation is something else. */
export function probeOutcome(moment: Moment, run: MemberRun): ProbeOutcome | undefined {
  const { operation } = run.member;
  return operation?.id?.purpose === 'probe' && isOurs(run, operation) ? outcomeOf(moment, run, operation) : undefined;
}

function outcomeOf(moment: Moment, { member: { uid, name } }: MemberRun, probe: Operation): ProbeOutcome {
  const { phase, applied, isOutage, message, id } = probe;
  if (phase === 'Succeeded')
    return applied.count > 0 ? { is: 'edited', reason: reason('EditedInBake', name, applied.names) } : { is: 'clean' };
  const pause = isOutage ? pauseAfterOutage(id?.attempt) : AGAIN_AFTER;
  const againAt = after(timerOf(moment, `probe again ${uid}`, markOf(probe)), pause);
  return {
    is: 'failed',
    reason: reason(isOutage ? 'SourceUnavailable' : 'ProbeFailed', name, message),
    isOutage,
    againAt,
  };
}
