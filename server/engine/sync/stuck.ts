import { isDeployment, isRunning, markOf, type Operation } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { after, isPast, timerOf, type Moment } from '../model/deadline';
import type { Assessments } from './assess';
import { degradedTimeoutOf } from './degraded';
import { isChangedByNewerCommit, isComparedAtPins } from './evidence';
import type { Decided } from './follow-up';
import type { MemberRun } from './member-run';
import type { Timeouts } from './timeouts';
import { isOurs } from './track';

/** A member that may never pass must not keep its own fix waiting. The next rollout terminates what is left running. */

function ourRunningSync(run: MemberRun): Operation | undefined {
  const { operation } = run.member;
  return isRunning(operation) && isDeployment(operation) && isOurs(run, operation) ? operation : undefined;
}

function hasNewerRevision(run: MemberRun): boolean {
  const { current, error } = run.member.comparison;
  return current && !error && !isComparedAtPins(run);
}

/** Whether our sync has failed, for a cause of its own, and Argo CD is trying it again. */
export function isRetrying(run: MemberRun): boolean {
  const sync = ourRunningSync(run);
  return sync !== undefined && sync.isRetrying && !sync.isOutage;
}

/** Whether it is waiting for its workloads, and a newer commit changes it. */
function isUnreadyAndReplaced(run: MemberRun, wait: Reason): boolean {
  if (wait.code === 'NotHealthy') return isChangedByNewerCommit(run);
  const sync = ourRunningSync(run);
  return sync?.heldBy === 'health' && hasNewerRevision(run) && (sync.isOutdated || run.member.drift.isRetargeted);
}

/**
 * The fix for a hook shows as no change, so any newer commit counts. But not while the hook runs, and not if the sync
 * before this one has failed too: in a busy repository the rollout would start again for ever, and never fail.
 */
function isRetryingAndReplaced(run: MemberRun): boolean {
  if (!isRetrying(run) || !hasNewerRevision(run)) return false;
  return run.member.drift.isRetargeted || !(run.progress.mustSync || run.member.operation?.runsHook);
}

export function supersededWhileStuck({ now }: Moment, timeouts: Timeouts, assessments: Assessments): Decided {
  const wake = { at: Infinity };
  for (const [run, assessment] of assessments) {
    if (assessment.is !== 'working') continue;
    // A workload that is only slow gets as long as one that is Degraded.
    const at = isUnreadyAndReplaced(run, assessment.reason)
      ? timeouts.whenCounted(run, degradedTimeoutOf(run.wave))
      : Infinity;
    if (at <= now || isRetryingAndReplaced(run)) return { reason: reason('NewerCommit', run.member.name), wake };
    wake.at = Math.min(wake.at, at);
  }
  return { wake };
}

/** For a sync that does not give way to the commit behind it. Its failure lets that commit through. */
export function failureByRetries(moment: Moment, run: MemberRun): Decided {
  const { uid, name, operation } = run.member;
  if (!isRetrying(run) || !run.progress.mustSync) return {};
  const timer = timerOf(moment, `retrying ${uid}`, markOf(operation));
  const isInTheWay = hasNewerRevision(run) && !isRetryingAndReplaced(run) && !operation?.runsHook;
  const wake = after(timer, isInTheWay ? degradedTimeoutOf(run.wave) : Infinity);
  return { wake, reason: isPast(moment, wake) ? reason('SyncFailed', name, operation?.message ?? '') : undefined };
}
