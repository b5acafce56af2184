import { sourcesOf } from '../../../server/demo/argocd/requests';
import { differs, render } from '../../../server/demo/render';
import { manifestOf } from '../../support/fleet-manifest';
import { createSimulatedWorld, type SimulatedWorld, type SimulatedWorldOptions } from '../../support/simulated/world';
import type { DrawnHistory } from './draw';
import { Player } from './player';
import { watchForSights } from './sights';

/** Longer than any wait of the engine's but a timeout. */
const SETTLING = 300;

/**
 * Plays a history under the checker's eyes, ends its troubles, and expects the fleet to become current and the backend
 * to go quiet. Only a troubled history gets the help of a good commit; a person does only what is left to people. Returns the states that the history reached.
 */
export async function runHistory(history: DrawnHistory, start?: SimulatedWorldOptions['start']): Promise<Set<string>> {
  const { seed, latency, applicationLag, otherLag, ...pace } = history.tempo;
  const world = await createSimulatedWorld({ pace, jitter: randomNumbers(seed), start });
  const sights = watchForSights(world);
  const others = { ApplicationSet: otherLag, AppProject: otherLag, WaveRollout: otherLag, WaveScope: otherLag };
  world.faults.network({ latency, watchLag: { Application: applicationLag, ...others } });
  const player = new Player(world, history);
  await addBystander(world);
  await player.install();

  for (const [action, seconds] of history.steps) {
    await player.play(action);
    await pass(world, seconds);
  }
  await player.endTroubles();
  if (!history.healthy) await player.mend();
  await world.poll();
  world.faults.pace({ poll: undefined });

  // Looking at every instant would take most of the run.
  const isCurrent = async () => (await outdated(world, player.members())).length === 0;
  const isAtRest = async () => (await world.rollouts()).every(({ status }) => status.endedAt) && (await isCurrent());
  for (let round = 0; round < 20 && (round === 0 || !(await isAtRest())); round++) {
    await world.wait(SETTLING);
    if (await player.person.attend()) await world.wait(SETTLING);
  }
  await world.until(`${await outdated(world, player.members())} to be current, and the rollouts to end`, isAtRest, 0);
  await world.wait(SETTLING);

  const writes = await world.writes();
  await world.poll();
  await world.wait(7200);
  await world.until('the backend to go quiet', async () => (await world.writes()) === writes, 0);
  const failed = (await world.rollouts()).find(({ status }) => status.phase === 'Failed');
  if (history.healthy && history.fleet.style !== 'directories') {
    await world.until(`a healthy fleet to have no failure, but: ${failed?.status.message}`, () => !failed, 0);
  }
  await world.close();
  return sights;
}

/** Lets time pass. A backend that crashes is started again, as its Deployment would do. */
async function pass(world: SimulatedWorld, seconds: number) {
  const { clock } = world.stage;
  const end = clock.now() + seconds * 1000;
  while (await clock.step(end)) {
    if (world.faults.isBackendUp()) continue;
    await clock.advance(Math.min(1000, end - clock.now()));
    await world.startBackend();
  }
  await world.view();
}

/** An OutOfSync Application of a set that is not managed, which Opt-in must leave alone. */
function addBystander({ stage: { cluster, namespace } }: SimulatedWorld) {
  const set = manifestOf({ waves: [['bystander']], managed: false, sources: 'chartRange' }, namespace, 'other');
  return cluster.create('ApplicationSet', set);
}

/** The members that do not run what the heads render, or are not Healthy. */
async function outdated(world: SimulatedWorld, members: string[]): Promise<string[]> {
  const { git, argocd } = world.stage;
  const applications = await Promise.all(members.map((name) => world.application(name)));
  return members.filter((name, index) => {
    // Argo CD deletes an Application only once its operation has ended, and a hook that hangs takes a person.
    if (applications[index]?.metadata.deletionTimestamp && applications[index].operation) return false;
    const sources = sourcesOf(applications[index]?.spec);
    const heads = sources.map(({ repoURL, targetRevision }) => git.refs(repoURL).get(targetRevision));
    const rendering = render(git, name, sources, heads);
    const live = argocd.workloads.real(name);
    return (
      'error' in rendering ||
      live.health !== 'Healthy' ||
      rendering.resources.some((resource) => differs(resource, live.resources))
    );
  });
}

/** A linear congruential generator, which is random enough for delays. */
function randomNumbers(seed: number): () => number {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
