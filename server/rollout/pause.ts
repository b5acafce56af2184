import { reason, type Reason } from './reasons';
import { hasEnded, type Deed, type Rollout } from './record';
import type { Situation } from './situation';

/** A pause is `spec.paused` on a WaveScope. A person sets it, and so do an abort and the end of a rollback. */

/** A pause on one set's WaveScope does not count: whoever lifts it need not know of other reasons to stop the group. */
export function isPausedItself({ paused, scope, pausedBy = scope }: Situation): boolean {
  return paused && pausedBy === scope;
}

export function pauseOf({ pausedBy, scope }: Situation): Reason {
  return reason('Paused', pausedBy ?? scope);
}

/** Whether the pause stops the latest rollout. */
export function isStopped({ paused, latest }: Situation): boolean {
  return paused && !(latest && !hasEnded(latest) && (latest.next ?? latest.request)?.despitePause);
}

/** What is to be written to the scope's own WaveScope. */
export interface ScopeChange {
  paused?: boolean;
  held?: string[];
  /** It goes into the scope's log. */
  deed?: Deed;
}

/** Undefined if the scope is paused already. */
export function pausing(situation: Situation): ScopeChange | undefined {
  return isPausedItself(situation) ? undefined : { paused: true };
}

/** The rollout, no longer exempt from a pause that came before it was asked for. */
export function obeyingPause(rollout: Rollout, part: 'request' | 'next'): Rollout {
  const request = rollout[part];
  return request?.despitePause ? { ...rollout, [part]: { ...request, despitePause: undefined } } : rollout;
}
