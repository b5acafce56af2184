import type { WaveSettings } from '../../plan/placement/plan';

/** What people have stopped, short of the whole scope. It is in the spec of the scope's WaveScope. */
export interface Stops {
  pausedLanes: readonly string[];
  pausedWaves: readonly StoppedWave[];
  pinnedWaves: readonly PinnedWave[];
}

/** Without a lane, it is that wave of each. */
export interface StoppedWave {
  name: string;
  weight: number;
  lane?: string;
}

export interface PinnedWave extends StoppedWave {
  revision: string;
}

type Named = Pick<WaveSettings, 'name' | 'weight'>;

export const NO_STOPS: Stops = { pausedLanes: [], pausedWaves: [], pinnedWaves: [] };

/** Either its name or its weight will do, so that an edit of the rules does not lift a stop. */
export function isWave(stop: StoppedWave, { name, weight }: Named): boolean {
  return stop.weight === weight || stop.name === name;
}

export function inLane<Stop extends StoppedWave>(stops: readonly Stop[], lane: string): Stop[] {
  return stops.filter((stop) => (stop.lane ?? lane) === lane);
}

export function isWavePaused({ stops, lane }: { stops: Stops; lane: string }, wave: Named): boolean {
  return inLane(stops.pausedWaves, lane).some((stop) => isWave(stop, wave));
}

export function pinOfWave({ stops, lane }: { stops: Stops; lane: string }, wave: Named): PinnedWave | undefined {
  return inLane(stops.pinnedWaves, lane).find((stop) => isWave(stop, wave));
}

/** The lanes that have a stop of their own. */
export function stoppedLanes({ pausedLanes, pausedWaves, pinnedWaves }: Stops): string[] {
  return [...pausedLanes, ...[...pausedWaves, ...pinnedWaves].flatMap(({ lane }) => lane ?? [])];
}

export function hasStops({ pausedLanes, pausedWaves, pinnedWaves }: Stops): boolean {
  return pausedLanes.length + pausedWaves.length + pinnedWaves.length > 0;
}
