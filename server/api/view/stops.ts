import type { ActionName } from '../../contract/commands';
import type { DeedView } from '../../contract/history';
import type { ApplicationView, SetView, StopView, WaveView } from '../../contract/set-view';
import type { ScopeInspection } from '../../controller/scope/command';
import { hasEnded, isRollback, POLICY } from '../../engine/model/rollout';
import { isWave, type StoppedWave } from '../../engine/model/stops';
import { digestOf, type Stop } from '../../store/own-stops';

/** A pause, a hold and a pin are stored without a name. If one came from us, the newest entry of the log about it has that. */

type Stopped = Pick<SetView, 'paused' | 'pausedBy' | 'waves' | 'leftOut' | 'newcomers'>;

export function withWhoStopped<Part extends Stopped>(part: Part, inspection: ScopeInspection): Part {
  const { held, stops, pausedBy, lane } = inspection.snapshot;
  if (!part.paused && held.size + stops.pausedWaves.length + stops.pinnedWaves.length === 0) return part;
  const deeds = inspection.deeds();
  const isOwn = (stop: Stop): boolean => inspection.ownStops?.has(digestOf(stop)) === true;
  const ofApplication = (application: ApplicationView): ApplicationView => {
    if (!application.held || !isOwn({ application: application.name })) return application;
    const own = deeds.filter((deed) => deed.application === application.name);
    return { ...application, heldBy: lastStop(own, ['hold'], 'release') };
  };
  const ofWave = (wave: WaveView): WaveView => {
    const own = deeds.filter((deed) => deed.wave === wave.weight);
    const pins = own.filter(({ action, revision }) => action !== 'promote' || revision !== undefined);
    const hasOwn = (among: readonly StoppedWave[]): boolean =>
      among.some((stop) => isWave(stop, wave) && isOwn({ wave: stop }));
    return {
      ...wave,
      pausedBy: wave.paused && hasOwn(stops.pausedWaves) ? lastStop(own, ['pause'], 'resume') : undefined,
      pinnedBy: wave.pinned && hasOwn(stops.pinnedWaves) ? lastStop(pins, ['promote'], 'release') : undefined,
      applications: wave.applications.map(ofApplication),
    };
  };
  return {
    ...part,
    pausedBy:
      part.paused && isOwn(pausedBy === undefined ? { lane } : 'whole') ? whoPaused(deeds, inspection) : undefined,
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
