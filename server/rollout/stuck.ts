import { isDeployment, isRunning, markOf, type Operation } from '../argocd/operation';
import { degradedTimeoutOf } from './degraded';
import { isChangedByNewerCommit, isComparedAtPins } from './evidence';
import { reason, type Reason } from './reasons';
import type { Seat } from './seat';
import { isOurs } from './track';
import type { Bench, Stands } from './wave';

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
export function isUnreadyAndReplaced(seat: Seat, wait: Reason): boolean {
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

export function supersededWhileStuck({ timeouts }: Bench, stands: Stands): Reason | undefined {
  for (const [seat, stand] of stands) {
    if (stand.is !== 'working') continue;
    // A workload that is only slow gets as long as one that is Degraded.
    const isUnready =
      isUnreadyAndReplaced(seat, stand.reason) && timeouts.hasCounted(seat, degradedTimeoutOf(seat.wave));
    if (isUnready || isRetryingAndReplaced(seat)) return reason('NewerCommit', seat.member.name);
  }
  return undefined;
}

/** For a sync that does not give way to the commit behind it. Its failure lets that commit through. */
export function failureByRetries({ agenda, situation, givesWay }: Bench, seat: Seat): Reason | undefined {
  const { uid, name, operation } = seat.member;
  if (!givesWay || situation.paused || !isRetrying(seat) || !seat.progress.mustSync) return undefined;
  const end = agenda.since(`retrying ${uid}`, markOf(operation)) + degradedTimeoutOf(seat.wave);
  const isDue = hasNewerRevision(seat) && !isRetryingAndReplaced(seat) && !operation?.runsHook && agenda.hasCome(end);
  return isDue ? reason('SyncFailed', name, operation?.message ?? '') : undefined;
}
