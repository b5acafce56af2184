import { isDeployment, isRunning, markOf, type Operation } from '../argocd/operation';
import type { Stands } from './assess';
import { after, isPast, timerOf, type Moment } from './deadline';
import { degradedTimeoutOf } from './degraded';
import { isChangedByNewerCommit, isComparedAtPins } from './evidence';
import type { Decided } from './follow-up';
import { reason, type Reason } from './reasons';
import type { Seat } from './seat';
import type { Timeouts } from './timeouts';
import { isOurs } from './track';

/** A member that may never pass must not keep its own fix waiting. The next rollout terminates what is left running. */

function ourRunningSync(seat: Seat): Operation | undefined {
  const { operation } = seat.member;
  return isRunning(operation) && isDeployment(operation) && isOurs(seat, operation) ? operation : undefined;
}

function hasNewerRevision(seat: Seat): boolean {
  const { current, error } = seat.member.comparison;
  return current && !error && !isComparedAtPins(seat);
}

/** Whether our sync has failed, for a cause of its own, and Argo CD is trying it again. */
export function isRetrying(seat: Seat): boolean {
  const sync = ourRunningSync(seat);
  return sync !== undefined && sync.isRetrying && !sync.isOutage;
}

/** Whether it is waiting for its workloads, and a newer commit changes it. */
function isUnreadyAndReplaced(seat: Seat, wait: Reason): boolean {
  if (wait.code === 'NotHealthy') return isChangedByNewerCommit(seat);
  const sync = ourRunningSync(seat);
  return sync?.heldBy === 'health' && hasNewerRevision(seat) && (sync.isOutdated || seat.member.drift.isRetargeted);
}

/**
 * The fix for a hook shows as no change, so any newer commit counts. But not while the hook runs, and not if the sync
 * before this one has failed too: in a busy repository the rollout would start again for ever, and never fail.
 */
function isRetryingAndReplaced(seat: Seat): boolean {
  if (!isRetrying(seat) || !hasNewerRevision(seat)) return false;
  return seat.member.drift.isRetargeted || !(seat.progress.mustSync || seat.member.operation?.runsHook);
}

export function supersededWhileStuck({ now }: Moment, timeouts: Timeouts, stands: Stands): Decided {
  const wake = { at: Infinity };
  for (const [seat, stand] of stands) {
    if (stand.is !== 'working') continue;
    // A workload that is only slow gets as long as one that is Degraded.
    const at = isUnreadyAndReplaced(seat, stand.reason)
      ? timeouts.whenCounted(seat, degradedTimeoutOf(seat.wave))
      : Infinity;
    if (at <= now || isRetryingAndReplaced(seat)) return { reason: reason('NewerCommit', seat.member.name), wake };
    wake.at = Math.min(wake.at, at);
  }
  return { wake };
}

/** For a sync that does not give way to the commit behind it. Its failure lets that commit through. */
export function failureByRetries(moment: Moment, seat: Seat): Decided {
  const { uid, name, operation } = seat.member;
  if (!isRetrying(seat) || !seat.progress.mustSync) return {};
  const timer = timerOf(moment, `retrying ${uid}`, markOf(operation));
  const isInTheWay = hasNewerRevision(seat) && !isRetryingAndReplaced(seat) && !operation?.runsHook;
  const wake = after(timer, isInTheWay ? degradedTimeoutOf(seat.wave) : Infinity);
  return { wake, reason: isPast(moment, wake) ? reason('SyncFailed', name, operation?.message ?? '') : undefined };
}
