import { reason, type Reason } from '../../contract/reasons';
import { DEFAULT_LANE } from '../../plan/lanes';
import { hasEnded, type AuditEntry, type Rollout } from './rollout';
import type { Snapshot } from './snapshot';
import { stoppedLanes, type Stops } from './stops';

/** A pause is in the spec of a WaveScope. A person sets it, and so do an abort and the end of a rollback. */

/** A pause on one set's WaveScope does not count: whoever lifts it need not know of other reasons to stop the group. */
export function isPausedItself({ scope, pausedBy }: Snapshot): boolean {
  return pausedBy === scope;
}

/** For a snapshot that is paused. */
export function pauseOf(snapshot: Snapshot): Reason {
  const { pausedBy, wasScopeDeleted } = snapshot;
  if (pausedBy !== undefined) return reason('Paused', isPausedItself(snapshot) ? undefined : pausedBy, wasScopeDeleted);
  return pauseOfLane(snapshot) ?? reason('LanePaused');
}

/** To change its lane must not take an Application out from under a stop. */
export function pauseOfLane({
  stops,
  lane,
  laneChanges,
}: Pick<Snapshot, 'stops' | 'lane' | 'laneChanges'>): Reason | undefined {
  if (stops.pausedLanes.includes(lane)) return reason('LanePaused');
  if (laneChanges.arrived.size === 0) return undefined;
  const stopped = new Set(stoppedLanes(stops));
  for (const [name, from] of laneChanges.arrived)
    if (from.lane !== lane && stopped.has(from.lane)) return reason('LeftStoppedLane', name, from.lane);
  return undefined;
}

/** Whether the pause stops the latest rollout. */
export function isStopped({ paused, latest }: Snapshot): boolean {
  return paused && !(latest && !hasEnded(latest) && (latest.next ?? latest.request)?.despitePause);
}

/** What is to be written to the scope's own WaveScope. */
export interface ScopeChange extends Partial<Stops> {
  /** Is added to `pausedLanes` as they then are, which other lanes write too. */
  pauseLane?: string;
  paused?: boolean;
  held?: string[];
  /** It goes into the scope's log. */
  entry?: AuditEntry;
}

/** Stops the lane, and no other. Undefined if it is paused already. */
export function pausing(snapshot: Snapshot): ScopeChange | undefined {
  const { lane, stops, parsed } = snapshot;
  if (isPausedItself(snapshot) || stops.pausedLanes.includes(lane)) return undefined;
  return lane !== DEFAULT_LANE || parsed.config?.policy.lanes ? { pauseLane: lane } : { paused: true };
}

/** The rollout, no longer exempt from a pause that came before it was asked for. */
export function obeyingPause(rollout: Rollout, part: 'request' | 'next'): Rollout {
  const request = rollout[part];
  return request?.despitePause ? { ...rollout, [part]: { ...request, despitePause: undefined } } : rollout;
}
