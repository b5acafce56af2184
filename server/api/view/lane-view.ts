import { reason } from '../../contract/reasons';
import type { ReasonView, SetView, WaveView } from '../../contract/set-view';
import type { Inspection } from '../../controller/scope/command';
import { rolloutsIn, runningIn } from '../../engine/model/records';
import { hasEnded, isCatchUp, isFrozen, isRollback, type Rollout } from '../../engine/model/rollout';
import type { Snapshot } from '../../engine/model/snapshot';
import { isWavePaused, pinOfWave } from '../../engine/model/stops';
import { rollbackTarget } from '../../engine/rollback/request';
import { isAwaitingStart, standingOf } from '../../engine/standing';
import { withWaysOn } from './advice';
import { mayRemainForSetAside, newerRevisionsIn, takenBackIn } from './heads';
import { frozenLayout, plannedLayout, type Layout } from './layout';
import { resolutionOf, setOffers, waveOffers } from './offers';
import { inFlightViews, rolloutView } from './rollout-view';

/** The part of a set's view that each lane has to itself. */
export type LanePart = Layout &
  Pick<
    SetView,
    | 'paused'
    | 'phase'
    | 'reason'
    | 'rollout'
    | 'inFlight'
    | 'newerChange'
    | 'newerRevisions'
    | 'takenBack'
    | 'behind'
    | 'offers'
    | 'rollbackOf'
    | 'resolution'
  >;

/** A catch-up has one wave, and a rollback has them reversed, which matters only while it is open. */
function isWhole(rollout: Rollout): boolean {
  return !isCatchUp(rollout) && !(isRollback(rollout) && hasEnded(rollout));
}

export function laneViewOf({ snapshot, report, trouble }: Inspection): LanePart {
  const { latest, paused, lane } = snapshot;
  const running = runningIn(snapshot).some(isWhole)
    ? rolloutsIn(snapshot).filter(isFrozen).findLast(isWhole)
    : undefined;
  const awaitsStart = isAwaitingStart(snapshot, report);
  const standing = standingOf(snapshot, awaitsStart);
  // That one has its own resolution, and an action that named the latest would miss it.
  const isOfOlder = snapshot.others.some((other) => other === standing);
  const offers = setOffers(snapshot);
  const layout = running ? frozenLayout(snapshot, running, report) : plannedLayout(snapshot, awaitsStart, report);
  const isReported = running ? report?.newerChange === true || layout.newcomers.length > 0 : awaitsStart;
  // A paused lane opens no rollout, and so reports nothing.
  const newerRevisions = paused || isReported ? newerRevisionsIn(snapshot) : undefined;
  const takenBack = latest && hasEnded(latest) ? takenBackIn(snapshot) : undefined;
  const advised = isOfOlder ? standing.reason : withWaysOn(snapshot, standing.reason, offers);
  const own = takenBack ? withRemarkOnGit(advised, takenBack, snapshot) : advised;
  return {
    paused,
    phase: standing.phase,
    reason: trouble === undefined ? own : reason('BackendError', trouble),
    rollout: latest && rolloutView(latest, lane),
    inFlight: inFlightViews(snapshot, layout.waves),
    newerChange: isReported || newerRevisions !== undefined,
    newerRevisions,
    takenBack,
    behind: countBehind(layout),
    offers,
    rollbackOf: offers.includes('rollback') ? rollbackTarget(snapshot)?.name : undefined,
    resolution: isOfOlder
      ? undefined
      : resolutionOf(snapshot, { phase: standing.phase, reason: standing.reason, offers }),
    ...layout,
    waves: layout.waves.map(withStops(snapshot)),
  };
}

function withRemarkOnGit(
  standing: ReasonView,
  { rollout, isReverted }: NonNullable<SetView['takenBack']>,
  snapshot: Snapshot,
): ReasonView {
  if (!['Paused', 'LanePaused', 'RolledBack', 'AbortedBy'].includes(standing.code)) return standing;
  const doubt =
    isReverted && mayRemainForSetAside(snapshot)
      ? ' for those that take part, but may for one that is set aside, so a later rollout may ask for an approval that names it'
      : '';
  const remark = isReverted
    ? `Git no longer holds the change of ${rollout}${doubt}.`
    : `Revert the change of ${rollout} in Git, or the next rollout asks for an approval that names it.`;
  return { ...standing, message: `${standing.message} ${remark}` };
}

function countBehind({ waves }: Layout): number | undefined {
  return (
    waves.reduce((sum, { applications }) => sum + applications.filter(({ behind }) => behind).length, 0) || undefined
  );
}

function withStops(snapshot: Snapshot): (wave: WaveView) => WaveView {
  const offersFor = waveOffers(snapshot);
  return (wave) => {
    const pin = pinOfWave(snapshot, wave);
    const stops = { paused: isWavePaused(snapshot, wave) || undefined, pinned: pin && { revision: pin.revision } };
    return { ...wave, ...stops, offers: offersFor(wave) };
  };
}
