import { milliseconds } from '../../../server/demo/time';
import type { SimulatedFleet } from '../fleet-manifest';

/** What a Fleet asks for, read without the backend's parser or planner. */
export interface DeclaredWave {
  names: string[];
  waitFor: string;
  maxParallel: number;
  timeout: number;
  prune: boolean;
  approval: boolean;
}

const waveIndexes = new WeakMap<SimulatedFleet, Map<string, number>>();

/** -1 for an Application that the fleet does not list. No rule takes it, so it goes before all others. */
export function waveIndexOf(fleet: SimulatedFleet, name: string): number {
  if (!waveIndexes.has(fleet)) {
    waveIndexes.set(fleet, new Map(fleet.waves.flatMap((names, index) => names.map((each) => [each, index] as const))));
  }
  return waveIndexes.get(fleet).get(name) ?? -1;
}

export function declaredWave(fleet: SimulatedFleet, index: number): DeclaredWave {
  const names = fleet.waves[index] ?? [];
  const own = fleet.style === 'syncWave' ? undefined : fleet.settings?.[index];
  const settings = { ...fleet.policy, ...own };
  // Of annotations given as text the checker knows only the order, and what `policy` repeats.
  const isUnknown = /waitFor/.test(Object.values(fleet.annotations ?? {}).join());
  const limit = String(settings.maxParallel ?? '100%');
  const share = Math.max(1, Math.floor((names.length * parseInt(limit)) / 100));
  return {
    names,
    waitFor: String(settings.waitFor ?? (isUnknown ? 'applied' : 'healthy')),
    maxParallel: limit.endsWith('%') ? share : Number(limit),
    timeout: milliseconds(String(settings.timeout ?? '30m')),
    prune: Boolean(settings.prune ?? fleet.syncPolicy?.automated?.prune),
    approval: settings.approval === true,
  };
}

export function declaredWaveOf(fleet: SimulatedFleet, name: string): DeclaredWave {
  return declaredWave(fleet, waveIndexOf(fleet, name));
}

/** Whether the backend may write to the set and its Applications. */
export function isOptedIn(fleet: SimulatedFleet | undefined): boolean {
  if (!fleet || fleet.managed === false || fleet.policy?.mode === 'observe') return false;
  return (
    !fleet.annotations ||
    Object.values(fleet.annotations).some((text) => !/^\s*(\{\s*\}|\[\s*\])?\s*$/.test(text ?? ''))
  );
}
