import { hasEnded } from '../../../server/engine/model/rollout';
import { everywhere, installThen, push } from '../../scenarios/steps';
import { createSimulatedWorld } from '../../support/simulated/world';

export const COMMITS = 10;

export interface Wave {
  applications: string[];
  /** In seconds. */
  bake: number;
}

export interface Run {
  /** From the first commit to the end of the last one's rollout. */
  seconds: number;
  /** When each commit was pushed, in seconds from the first. */
  pushes: number[];
  /** How many of the commits were synced to every Application. */
  delivered: number;
}

/** Pushes commits that change every Application: at these times, or else each as soon as the last has gone through. */
export async function tenCommits(waves: Wave[], times?: number[]): Promise<Run> {
  const world = await createSimulatedWorld();
  const fleet = {
    waves: waves.map(({ applications }) => applications),
    settings: waves.map(({ bake }) => (bake > 0 ? { bake: `${bake}s` } : {})),
  };
  const since = await installThen(world, fleet);
  await world.wait(60);

  const start = world.now();
  const elapsed = () => (world.now() - start) / 1000;
  const hasSucceeded = async (commit: string) =>
    (await world.rollouts()).some(
      ({ status }) => status.pins?.[0]?.revision === commit && status.phase === 'Succeeded',
    );
  const [pushes, commits]: [number[], string[]] = [[], []];
  for (let index = 0; index < COMMITS; index++) {
    if (times) await world.wait(Math.max(0, times[index] - elapsed()));
    pushes.push(elapsed());
    commits.push(await push(world, everywhere(fleet.waves, { version: `v${index + 2}` })));
    if (!times || index === COMMITS - 1)
      await world.until(`commit ${index + 1} to go through`, () => hasSucceeded(commits[index]), 86_400);
  }
  const seconds = elapsed();

  const open = (await world.rollouts()).find(({ status }) => !hasEnded(status));
  if (open) throw new Error(`${open.metadata.name} is still open: ${open.status.message}`);
  const isDelivered = (commit: string) => fleet.waves.flat().every((name) => since.sentTo(name).includes(commit));
  const delivered = commits.filter(isDelivered).length;
  await world.close();
  return { seconds, pushes, delivered };
}
