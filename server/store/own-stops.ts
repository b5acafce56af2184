import { fingerprint } from '../argocd/fingerprint';
import type { StoppedWave } from '../engine/model/stops';
import type { Scope } from './trim';

/**
 * The log says who paused, held or pinned, but not that someone has lifted that with kubectl and made it again. So a
 * WaveScope notes which of its stops came from us, and forgets each once it is seen lifted.
 */

export type Stop = { lane: string } | { application: string } | { wave: StoppedWave } | 'whole';

type Stopped = Pick<Scope, 'paused' | 'held' | 'stops'>;

/** Short, since the names of 500 holds take half of the object. */
export function digestOf(stop: Stop): string {
  return fingerprint(stop);
}

function digestsIn({ paused, held, stops }: Stopped): string[] {
  const all: Stop[] = [
    ...(paused ? (['whole'] as const) : []),
    ...stops.pausedLanes.map((lane) => ({ lane })),
    ...[...stops.pausedWaves, ...stops.pinnedWaves].map((wave) => ({ wave })),
    ...[...held].map((application) => ({ application })),
  ];
  return all.map(digestOf);
}

/** Our own stops once we have written `after` over the scope. */
export function ownStopsOf(scope: Scope, after: Stopped = scope): string[] {
  const before = new Set(digestsIn(scope));
  return digestsIn(after).filter((digest) => scope.ownStops.has(digest) || !before.has(digest));
}
