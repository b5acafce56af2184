import { returnedSet } from '../rollout/inheritance';
import { pauseOf } from '../rollout/pause';
import { reason } from '../rollout/reasons';
import { hasEnded, isRollback } from '../rollout/record';
import { movingSet } from '../rollout/regroup';
import type { Report } from '../rollout/run';
import { mandateOf, type Situation } from '../rollout/situation';
import { waveStart } from './milestones';
import type { SetView } from './view';

export interface SetStanding extends Brief {
  namespace: string;
  name: string;
}

/** A scope in brief. `since` is in milliseconds since the epoch. */
export interface Brief {
  phase: SetView['phase'];
  code: string;
  since: number;
}

export function isAwaitingStart({ latest }: Situation, report: Report | undefined): boolean {
  return report?.newerChange === true && (!latest || hasEnded(latest));
}

export function standingOf(situation: Situation, awaitsStart: boolean): Pick<SetView, 'phase' | 'reason'> {
  const { latest, basis, inherited, parsed, paused } = situation;
  const mandate = mandateOf(situation);
  if (mandate.is === 'withdrawn') {
    const isObserved = parsed.managed && mandate.reason.code !== 'SetDeleted';
    return { phase: isObserved ? 'Observing' : 'Unmanaged', reason: mandate.reason };
  }
  if (latest && !hasEnded(latest)) return latest;
  if (mandate.is === 'invalid') return { phase: 'Invalid', reason: mandate.reason };
  // A rollback always ends in a pause, so how it ended says more.
  if (paused && latest && isRollback(latest) && latest.phase !== 'Aborted') return latest;
  if (paused) return { phase: 'Paused', reason: pauseOf(situation) };
  const moving = movingSet(situation);
  if (moving !== undefined) return { phase: 'Waiting', reason: reason('Regrouping', moving) };
  if (awaitsStart && latest?.phase !== 'Failed') return { phase: 'Waiting', reason: reason('AwaitingStart') };
  // The scope's own last rollout, if it has one, is from before the move.
  const [former] = inherited.values();
  if (former && (!latest || (latest.uid === basis?.uid && returnedSet(situation) !== undefined))) {
    return { phase: 'Idle', reason: reason('Moved', former.name, former.phase) };
  }
  const isEmpty = mandate.plan.waves.every(({ placements }) => placements.length === 0);
  const idle = mandate.policy.mode === 'manual' ? 'Manual' : 'Starting';
  return latest ?? { phase: 'Idle', reason: reason(isEmpty ? 'NoApplications' : idle) };
}

/** A rollout's times are stored. Any other state counts from when it was first seen, which `earlier` remembers. */
export function briefOf(
  situation: Situation,
  { report, isTroubled }: { report?: Report; isTroubled: boolean },
  earlier: Brief | undefined,
): Brief | undefined {
  const { parsed, latest, now } = situation;
  if (!parsed.managed) return undefined;
  const standing = standingOf(situation, isAwaitingStart(situation, report));
  const { phase } = standing;
  const code = isTroubled ? 'BackendError' : standing.reason.code;
  if (standing === latest && !isTroubled)
    return { phase, code, since: latest.endedAt ?? waveStart(latest, latest.wave) };
  return earlier?.phase === phase && earlier.code === code ? earlier : { phase, code, since: now };
}
