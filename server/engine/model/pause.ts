import { reason, type Reason } from '../../contract/reasons';
import { hasEnded, type AuditEntry, type Rollout } from './rollout';
import type { Snapshot } from './snapshot';

/** A pause is `spec.paused` on a WaveScope. A person sets it, and so do an abort and the end of a rollback. */

/** A pause on one set's WaveScope does not count: whoever lifts it need not know of other reasons to stop the group. */
export function isPausedItself({ paused, scope, pausedBy = scope }: Snapshot): boolean {
  return paused && pausedBy === scope;
}

export function pauseOf({ pausedBy, scope, wasScopeDeleted }: Snapshot): Reason {
  return reason('Paused', pausedBy ?? scope, wasScopeDeleted);
}

/** Whether the pause stops the latest rollout. */
export function isStopped({ paused, latest }: Snapshot): boolean {
  return paused && !(latest && !hasEnded(latest) && (latest.next ?? latest.request)?.despitePause);
}

/** What is to be written to the scope's own WaveScope. */
export interface ScopeChange {
  paused?: boolean;
  held?: string[];
  /** It goes into the scope's log. */
  entry?: AuditEntry;
}

/** Undefined if the scope is paused already. */
export function pausing(snapshot: Snapshot): ScopeChange | undefined {
  return isPausedItself(snapshot) ? undefined : { paused: true };
}

/** The rollout, no longer exempt from a pause that came before it was asked for. */
export function obeyingPause(rollout: Rollout, part: 'request' | 'next'): Rollout {
  const request = rollout[part];
  return request?.despitePause ? { ...rollout, [part]: { ...request, despitePause: undefined } } : rollout;
}
