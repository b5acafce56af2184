import { reason } from '../../contract/reasons';
import type { RolloutView, SetView, WaveView } from '../../contract/set-view';
import type { Inspection } from '../../controller/scope/command';
import { countsOf, listedSets } from '../../engine/model/counts';
import { shownPins } from '../../engine/model/pins';
import { hasEnded, isFrozen, type Rollout } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { isWavePaused, pinOfWave } from '../../engine/model/stops';
import { rollbackTarget } from '../../engine/rollback/request';
import { isAwaitingStart, standingOf } from '../../engine/standing';
import { countsView } from '../../store/history';
import { frozenLayout, plannedLayout, type Layout } from './layout';
import { resolutionOf, setOffers, waveOffers } from './offers';

/** The part of a set's view that each lane has to itself. */
export type LanePart = Layout &
  Pick<SetView, 'paused' | 'phase' | 'reason' | 'rollout' | 'newerChange' | 'offers' | 'rollbackOf' | 'resolution'>;

export function laneViewOf({ snapshot, report, trouble }: Inspection): LanePart {
  const { latest, paused, lane } = snapshot;
  const running = isFrozen(latest) && !hasEnded(latest) ? latest : undefined;
  const awaitsStart = isAwaitingStart(snapshot, report);
  const standing = standingOf(snapshot, awaitsStart);
  const offers = setOffers(snapshot);
  const layout = running ? frozenLayout(snapshot, running, report) : plannedLayout(snapshot, awaitsStart);
  return {
    paused,
    phase: standing.phase,
    reason: trouble === undefined ? standing.reason : reason('BackendError', trouble),
    rollout: latest && rolloutView(latest, lane),
    newerChange: running ? report?.newerChange === true || layout.newcomers.length > 0 : awaitsStart,
    offers,
    rollbackOf: offers.includes('rollback') ? rollbackTarget(snapshot)?.name : undefined,
    resolution: resolutionOf(snapshot, { phase: standing.phase, reason: standing.reason, offers }),
    ...layout,
    waves: layout.waves.map(withStops(snapshot)),
  };
}

function withStops(snapshot: Snapshot): (wave: WaveView) => WaveView {
  const offersFor = waveOffers(snapshot);
  return (wave) => {
    const pin = pinOfWave(snapshot, wave);
    const stops = { paused: isWavePaused(snapshot, wave) || undefined, pinned: pin && { revision: pin.revision } };
    return { ...wave, ...stops, offers: offersFor(wave) };
  };
}

function rolloutView(rollout: Rollout, lane: string): RolloutView {
  const { name, number, phase, reason, trigger, startedAt, endedAt, plan } = rollout;
  return {
    name,
    number,
    phase,
    reason,
    trigger,
    undoes: plan?.undoes,
    promotes: rollout.request?.wave,
    lane: lane || undefined,
    sets: plan && listedSets(plan),
    startedAt: new Date(startedAt).toISOString(),
    endedAt: endedAt === undefined ? undefined : new Date(endedAt).toISOString(),
    pins: shownPins(plan?.pins ?? []).map(({ repoURL, chart, targetRevision, revision }) => ({
      repoURL,
      chart,
      targetRevision,
      revision,
    })),
    counts: isFrozen(rollout) ? countsView(countsOf(rollout)) : undefined,
  };
}
