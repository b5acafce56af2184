import { sourcesOf } from '../../../server/demo/argocd/requests';
import { isSame } from '../../../server/demo/memory/json';
import { differs, render } from '../../../server/demo/render';
import type { WaveSummary } from '../../../server/store/summary';
import { outcomeOf } from '../../support/checker/guarantees/storage';
import { LEFT_OUT } from '../../support/checker/layout';
import { advancesOf } from '../../support/checker/records';
import { manifestOf } from '../../support/fleet-manifest';
import { createSimulatedWorld, type SimulatedWorld, type SimulatedWorldOptions } from '../../support/simulated/world';
import type { DrawnHistory } from './draw';
import type { Person } from './person';
import { Player, soloPart } from './player';
import { sightsInHindsight, watchForSights } from './sights';

/** Longer than any wait of the engine's but a timeout. */
export const SETTLING = 300;

/**
 * Plays a history under the checker's eyes, ends its troubles, and expects the fleet to become current and the backend
 * to go quiet. Only a troubled history gets the help of a good commit; a person does only what is left to people. Returns the states that the history reached.
 */
export async function runHistory(history: DrawnHistory, start?: SimulatedWorldOptions['start']): Promise<Set<string>> {
  const world = await worldAt(history.tempo, start);
  const sights = watchForSights(world);
  const player = new Player(world, soloPart(history));
  await addBystander(world);
  // A rollback or a repair needs something to go back to.
  await player.install(history.fleet.adopted || history.features?.isInstalled);

  for (const [action, seconds] of history.steps) {
    if (action.atRest) await passUntilRest(world, player.person);
    if (action.afterFirstWave) await passFirstWave(world);
    if (action.during) await passUntilReason(world, player.person, action.during);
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
  if (!history.healthy && (history.features?.selfHeal ?? 'no') !== 'no') await expectRepair(world, player.members());

  const writes = await world.writes();
  await world.poll();
  await world.wait(7200);
  await world.until('the backend to go quiet', async () => (await world.writes()) === writes, 0);
  const failed = (await world.rollouts()).find(({ status }) => status.phase === 'Failed');
  if (history.healthy && history.fleet.style !== 'directories') {
    await world.until(`a healthy fleet to have no failure, but: ${failed?.status.message}`, () => !failed, 0);
  }
  // After a loss the rollouts may be numbered from 1 again.
  if (!history.steps.some(([action]) => action.do === 'deleteRecords' || action.withRecords)) {
    await expectTrueNotifications(world);
    await expectTrueCopies(world);
  }
  await world.close();
  return new Set([...sights, ...sightsInHindsight(world)]);
}

export async function worldAt(tempo: DrawnHistory['tempo'], start: SimulatedWorldOptions['start']) {
  const { seed, latency, applicationLag, otherLag, ...pace } = tempo;
  const world = await createSimulatedWorld({ pace, jitter: randomNumbers(seed), start });
  const others = ['ApplicationSet', 'AppProject', 'WaveLane', 'WaveRollout', 'WaveScope', 'Secret'].map((kind) => [
    kind,
    otherLag,
  ]);
  world.faults.network({ latency, watchLag: { Application: applicationLag, ...Object.fromEntries(others) } });
  return world;
}

/** The good commit has released the heads everywhere, so drift must be repaired, and without a rollout. */
async function expectRepair(world: SimulatedWorld, members: string[]) {
  const latest = async () => (await world.rollouts()).at(-1).metadata.name;
  const before = await latest();
  const name = members.find((member) => !isLeftOut(world, member));
  await world.drift(name, 'drifted');
  await world.wait(2 * SETTLING);
  const isRepaired = async () => (await outdated(world, [name])).length === 0 && (await latest()) === before;
  await world.until(`the drift of ${name} to be repaired without a rollout`, isRepaired, 0);
}

/** Once all is quiet, each WaveRollout says what the last record of its rollout did, and the newest 20 are there. */
export async function expectTrueCopies(world: SimulatedWorld) {
  const { cluster, namespace, checker } = world.stage;
  const { items } = await cluster.list('WaveRollout', namespace, (object) => object);
  const records = [...checker.history.rollouts.values()].map(({ object }) => object);
  const untrue = records.find(({ spec, status }) => {
    const copy = items.find((item) => item.spec.id === spec.id);
    const isTrimmed = records.some((other) => other.spec.scope === spec.scope && other.spec.number >= spec.number + 20);
    if (!copy) return !isTrimmed;
    const { summary, ...copied } = copy.status;
    return !isSame(outcomeOf(copied), outcomeOf({ ...status, ...NOT_COPIED })) || !addsUp(summary, status.counts);
  });
  await world.until(`a true WaveRollout for ${untrue?.metadata.name}`, () => !untrue, 0);
}

/** The counts of the waves are those of the rollout, and each sync is named as long as there are few. */
function addsUp(summary: WaveSummary[] = [], counts?: Record<string, number>) {
  const total = (field: string) => summary.reduce((sum, wave) => sum + wave[field], 0);
  const named = summary.flatMap(({ syncs = [] }) => syncs.flatMap(({ names }) => names));
  return (
    ['members', 'passed', 'failed', 'synced'].every((field) => total(field) === (counts?.[field] ?? 0)) &&
    named.length === Math.min(50, total('synced'))
  );
}

const NOT_COPIED = { votes: undefined, claims: undefined, obstacle: undefined };
const PHASES_TOLD = { failed: 'Failed', rolledBack: 'RolledBack', succeeded: 'Succeeded', incomplete: 'Incomplete' };

/** No notification may tell of an end that did not come. A pause or a hold need not be about a rollout. */
async function expectTrueNotifications(world: SimulatedWorld) {
  const rollouts = [...world.stage.checker.history.rollouts.values()].map(({ object }) => object);
  const untrue = world.calls('chat').find(({ notification: { event, rollout } }) => {
    const told = rollouts.find(({ metadata }) => metadata.name === rollout);
    return event in PHASES_TOLD ? told?.status.phase !== PHASES_TOLD[event] : rollout !== undefined && !told;
  });
  await world.until(`true notifications, but one said: ${untrue?.notification.text}`, () => !untrue, 0);
}

/** Lets up to two minutes pass, until the latest rollout has ended or waits. */
async function passUntilRest(world: SimulatedWorld, person: Person) {
  const { rollouts } = world.stage.checker.history;
  const isMoving = () =>
    ['Preparing', 'Running', 'RollingBack'].includes([...rollouts.values()].at(-1)?.object.status.phase);
  await pass(world, 2);
  for (let turn = 0; turn < 24 && (isMoving() || (await person.oblige())); turn++) await pass(world, 5);
}

/** Lets up to half a minute pass. */
async function passFirstWave(world: SimulatedWorld) {
  const { rollouts } = world.stage.checker.history;
  const isInIt = () => [...rollouts.values()].some(({ endedAt, waveEnds }) => !endedAt && waveEnds.length === 0);
  await pass(world, 2);
  for (let turn = 0; turn < 14 && isInIt(); turn++) await pass(world, 2);
}

/** Lets up to half a minute pass, until the latest rollout has this reason. */
async function passUntilReason(world: SimulatedWorld, person: Person, code: string) {
  const { rollouts } = world.stage.checker.history;
  const hasReason = () => [...rollouts.values()].at(-1)?.object.status.reason === code;
  const { clock } = world.stage;
  for (let turn = 0; turn < 10 && !hasReason(); turn++) {
    await person.oblige();
    const end = clock.now() + 3000;
    while (!hasReason() && (await clock.step(end)));
  }
}

/** Lets time pass. A backend that crashes is started again, as its Deployment would do. */
export async function pass(world: SimulatedWorld, seconds: number) {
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
export function addBystander({ stage: { cluster, namespace } }: SimulatedWorld) {
  const set = manifestOf({ waves: [['bystander']], managed: false, sources: 'chartRange' }, namespace, 'other');
  return cluster.create('ApplicationSet', set);
}

/** By the newest plan, which the checker has held against the rules. */
function isLeftOut({ stage: { checker } }: SimulatedWorld, name: string): boolean {
  return (
    advancesOf(checker.history, checker.history.setOf(name)).at(-1)?.layouts.at(-1).waveOf(name).index === LEFT_OUT
  );
}

export async function atTheHeads({ stage: { git }, application }: SimulatedWorld, name: string) {
  const sources = sourcesOf((await application(name))?.spec);
  return render(
    git,
    name,
    sources,
    sources.map(({ repoURL, targetRevision }) => git.refs(repoURL).get(targetRevision)),
  );
}

/** The members that do not run what the heads render, or are not Healthy, and that no cap leaves out. */
export async function outdated(world: SimulatedWorld, members: string[]): Promise<string[]> {
  const { argocd } = world.stage;
  const renderings = await Promise.all(members.map((name) => atTheHeads(world, name)));
  const applications = await Promise.all(members.map((name) => world.application(name)));
  return members.filter((name, index) => {
    if (isLeftOut(world, name)) return false;
    // Argo CD deletes an Application only once its operation has ended, and a hook that hangs takes a person.
    if (applications[index]?.metadata.deletionTimestamp && applications[index].operation) return false;
    const rendering = renderings[index];
    const live = argocd.workloads.real(name);
    return (
      'error' in rendering ||
      live.health !== 'Healthy' ||
      rendering.resources.some((resource) => resource.kind !== 'Job' && differs(resource, live.resources))
    );
  });
}

/** A linear congruential generator, which is random enough for delays. */
function randomNumbers(seed: number): () => number {
  let state = seed;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
