import type { Application } from '../../../server/argocd/objects';
import type { Fleet } from './fleet';
import { rollOut } from './rollout';
import type { World } from './world';

/** Rolls out a commit, and gives the milliseconds of each hand-over from one wave to the next. */
export async function timeHandOvers(world: World, fleet: Fleet) {
  const members = new Set(fleet.waves.flat());
  const readyAt = new Map<string, number>();
  const orderedAt = new Map<string, number>();
  let commit: string;

  function note({ name, next }: { name: string; next?: Application }) {
    if (!next || !members.has(name)) return;
    const { sync, health } = next.status ?? {};
    const isReady = sync?.revision === commit && sync.status === 'Synced' && health?.status === 'Healthy';
    if (isReady && !readyAt.has(name)) readyAt.set(name, performance.now());
    if (next.operation && !orderedAt.has(name)) orderedAt.set(name, performance.now());
  }

  world.truths.on('application', note);
  await rollOut(world, fleet, (made) => (commit = made));
  world.truths.off('application', note);

  return fleet.waves.slice(1).map((wave, before) => {
    const from = Math.max(...fleet.waves[before].map((name) => readyAt.get(name)));
    const to = Math.min(...wave.map((name) => orderedAt.get(name)));
    if (!(to >= from)) throw new Error(`Wave ${before + 2} of ${fleet.name} began before the one before it was ready.`);
    return to - from;
  });
}
