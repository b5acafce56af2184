import type { ActionName } from '../../contract/commands';
import type { DeedView } from '../../contract/history';
import type { ApplicationView, SetView, StopView, WaveView } from '../../contract/set-view';
import type { ScopeInspection } from '../../controller/scope/command';
import { hasEnded, isRollback, POLICY } from '../../engine/model/rollout';

/** A pause, a hold and a pin are stored without a name. The newest entry of the log that bears on one has it. */

type Stopped = Pick<SetView, 'paused' | 'pausedBy' | 'waves' | 'leftOut' | 'newcomers'>;

export function withWhoStopped<Part extends Stopped>(part: Part, inspection: ScopeInspection): Part {
  const { held, stops } = inspection.snapshot;
  if (!part.paused && held.size + stops.pausedWaves.length + stops.pinnedWaves.length === 0) return part;
  const deeds = inspection.deeds();
  const ofApplication = (application: ApplicationView): ApplicationView => {
    if (!application.held) return application;
    const own = deeds.filter((deed) => deed.application === application.name);
    return { ...application, heldBy: lastStop(own, ['hold'], 'release') };
  };
  const ofWave = (wave: WaveView): WaveView => {
    const own = deeds.filter((deed) => deed.wave === wave.weight);
    const pins = own.filter(({ action, revision }) => action !== 'promote' || revision !== undefined);
    return {
      ...wave,
      pausedBy: wave.paused ? lastStop(own, ['pause'], 'resume') : undefined,
      pinnedBy: wave.pinned && lastStop(pins, ['promote'], 'release'),
      applications: wave.applications.map(ofApplication),
    };
  };
  return {
    ...part,
    pausedBy: part.paused ? whoPaused(deeds, inspection) : undefined,
    waves: part.waves.map(ofWave),
    leftOut: part.leftOut.map(ofApplication),
    newcomers: part.newcomers.map(ofApplication),
  };
}

function whoPaused(deeds: readonly DeedView[], { snapshot, lane, lanes }: ScopeInspection): StopView | undefined {
  const { latest, pausedBy, wasScopeDeleted } = snapshot;
  if (wasScopeDeleted) return undefined;
  // Where there are lanes, an abort or a rollback pauses only its own.
  const isOfAllLanes = (lanes ?? lane) !== undefined && pausedBy !== undefined;
  const own = deeds.filter((deed) => deed.wave === undefined && deed.lane === (isOfAllLanes ? undefined : lane));
  const isByPolicy = !isOfAllLanes && latest?.request?.by === POLICY && isRollback(latest) && hasEnded(latest);
  const at = isByPolicy ? new Date(latest.startedAt).toISOString() : '';
  const since = own.filter((deed) => deed.at >= at);
  const newest = isByPolicy ? [...since, { action: 'rollback', by: POLICY, at } as const] : since;
  return lastStop(newest, ['pause', 'abort', 'rollback'], 'resume');
}

function lastStop(newestFirst: readonly DeedView[], stops: ActionName[], lift: ActionName): StopView | undefined {
  const deed = newestFirst.find(({ action }) => action === lift || stops.includes(action));
  if (!deed || deed.action === lift) return undefined;
  const { action, by, at, comment } = deed;
  return { action, by, at, comment };
}
