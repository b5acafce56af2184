import { reason, type Reason } from '../contract/reasons';
import type { SetView } from '../contract/set-view';
import { waveStart } from './history/milestones';
import { findMoveSinceBasis, memoryIn } from './memory/inheritance';
import { managementOf } from './model/management';
import { pauseOf } from './model/pause';
import { openIn } from './model/records';
import { hasEnded, isPromotion, isRollback } from './model/rollout';
import type { Snapshot } from './model/snapshot';
import { inLane } from './model/stops';
import { findMoving } from './relations/groups';
import type { Report } from './run/run';

export interface SetStanding extends Brief {
  namespace: string;
  name: string;
  lane: string;
  /** How many rollouts it has in flight. */
  open: number;
  stops: Record<'paused' | 'held' | 'pausedWaves' | 'pinnedWaves', number>;
  /** How many notifications of its scope wait for each endpoint. */
  undelivered: ReadonlyMap<string, number>;
}

/** A hold outlasts its Application, and then stops nothing. */
export function countStops({ paused, held, members, stops, lane }: Snapshot, set: string): SetStanding['stops'] {
  const own = held.size > 0 ? [...members.values()].filter((member) => member.set === set) : [];
  return {
    paused: Number(paused),
    held: own.filter(({ name }) => held.has(name)).length,
    pausedWaves: inLane(stops.pausedWaves, lane).length,
    pinnedWaves: inLane(stops.pinnedWaves, lane).length,
  };
}

/** A scope in brief. `since` is in milliseconds since the epoch. */
export interface Brief {
  phase: SetView['phase'];
  code: string;
  since: number;
}

export function isAwaitingStart({ latest }: Snapshot, report: Report | undefined): boolean {
  return report?.newerChange === true && (!latest || hasEnded(latest));
}

export function standingOf(snapshot: Snapshot, awaitsStart: boolean): Pick<SetView, 'phase' | 'reason'> {
  const { latest, basis, inherited, laneChanges, parsed, paused } = snapshot;
  const management = managementOf(snapshot);
  if (management.is === 'unmanaged') {
    const isObserved = parsed.managed && management.reason.code !== 'SetDeleted';
    return { phase: isObserved ? 'Observing' : 'Unmanaged', reason: management.reason };
  }
  if (latest && !hasEnded(latest)) return latest;
  if (management.is === 'invalid') return { phase: 'Invalid', reason: management.reason };
  const older = paused || latest?.phase === 'Failed' ? undefined : openIn(snapshot).at(-1);
  if (older) return older;
  // A rollback always ends in a pause, so how it ended says more. So does a promotion that has failed.
  if (
    paused &&
    latest &&
    (isRollback(latest) ? latest.phase !== 'Aborted' : isPromotion(latest) && latest.phase === 'Failed')
  )
    return latest;
  if (paused) return { phase: 'Paused', reason: pauseOf(snapshot) };
  const moving = findMoving(snapshot);
  if (moving) return { phase: 'Waiting', reason: moving };
  if (awaitsStart && latest?.phase !== 'Failed') return { phase: 'Waiting', reason: reason('AwaitingStart') };
  const byHand = latest?.phase === 'Failed' ? undefined : findSyncedByHand(snapshot);
  if (byHand) return { phase: 'Idle', reason: byHand };
  // The lane's own last rollout, if it has one, is from before the move.
  const [former = [...laneChanges.arrived.values()][0]?.basis] = inherited.values();
  if (former && (!latest || (latest.uid === basis?.uid && findMoveSinceBasis(snapshot, true)))) {
    return { phase: 'Idle', reason: reason('Moved', former.name, former.phase) };
  }
  const isEmpty = management.plan.waves.every(({ placements }) => placements.length === 0);
  const idle = management.policy.mode === 'manual' ? 'Manual' : 'Starting';
  return latest ?? { phase: 'Idle', reason: reason(isEmpty ? 'NoApplications' : idle) };
}

function findSyncedByHand(snapshot: Snapshot): Reason | undefined {
  const memoryOf = memoryIn(snapshot);
  for (const member of snapshot.members.values()) {
    const { byHand, weight } = memoryOf(member);
    if (byHand && weight !== Infinity && !snapshot.held.has(member.name))
      return reason('SyncedByHand', member.name, byHand);
  }
  return undefined;
}

/** A rollout's times are stored. Any other state counts from when it was first seen, which `earlier` remembers. */
export function briefOf(
  snapshot: Snapshot,
  { report, isTroubled }: { report?: Report; isTroubled: boolean },
  earlier: Brief | undefined,
): Brief | undefined {
  const { parsed, latest, now } = snapshot;
  if (!parsed.managed) return undefined;
  const standing = standingOf(snapshot, isAwaitingStart(snapshot, report));
  const { phase } = standing;
  const code = isTroubled ? 'BackendError' : standing.reason.code;
  if (standing === latest && !isTroubled)
    return { phase, code, since: latest.endedAt ?? waveStart(latest, latest.wave) };
  return earlier?.phase === phase && earlier.code === code ? earlier : { phase, code, since: now };
}
