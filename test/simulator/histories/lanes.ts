import fc from 'fast-check';
import { inLane } from '../../scenarios/steps';
import type { SimulatedFleet } from '../../support/fleet-manifest';
import type { SimulatedWorld, SimulatedWorldOptions } from '../../support/simulated/world';
import { tempo } from './draw';
import { Player } from './player';
import { outdated, pass, worldAt } from './run';
import { action, commands, harmful, harmless, index, often, oneOf, pause, waveCommands, type Drawn } from './steps';
import { byService } from '../../support/fleet-sets';

/** Histories of one set with a lane for each service. Each lane has a player, and all share the set and the repository. */

const SERVICES = ['api', 'pay', 'web'];
const STAGES = ['dev', 'stage', 'prod'];
const SETTLING = 120;
/** These would edit the set, which is all the players'. */
const OF_THE_SET = ['editTemplate', 'addMember', 'removeMember', 'unmanage', 'commitValue'];

const seconds = oneOf(1, 5, 40);
const moves = [often(6, action('mistype', { member: index, seconds })), often(4, action('join', { seconds }))] as const;

const historiesWith = (extra: readonly (typeof moves)[number][]) =>
  fc.record(
    {
      tempo,
      approval: fc.boolean(),
      bake: oneOf('0s', '10s'),
      maxParallel: oneOf(undefined, undefined, 1, 2),
      onFailure: oneOf('stop', 'rollback'),
      steps: fc.array(
        fc.tuple(
          fc.nat(SERVICES.length - 1),
          fc
            .oneof(
              ...harmless,
              ...commands,
              ...harmful,
              ...waveCommands,
              ...extra,
              often(8, action('commitToAll', { polled: oneOf('all') })),
              often(5, action('rollBack', { resumeAfter: seconds })),
            )
            .filter((each) => !OF_THE_SET.includes(each.do)),
          pause,
        ),
        { minLength: 2, maxLength: 12, size: 'max' },
      ),
    },
    { noNullPrototype: true },
  );

export const laneHistories = fc.oneof(historiesWith([]), historiesWith(moves));

export async function runLaneHistory(history: Drawn<typeof laneHistories>, start?: SimulatedWorldOptions['start']) {
  const { approval, bake, maxParallel, onFailure } = history;
  const world = await worldAt(history.tempo, start);
  const waves = STAGES.map((stage) => SERVICES.map((service) => `${service}-${stage}`));
  const policy = { lanes: { by: 'service', maxParallel }, onFailure, timeout: '1m' };
  const fleet = byService(waves, { policy, settings: [{}, { bake }, { approval }] });
  const project = { directories: waves.flat(), commits: [], versions: 0 };
  const players = SERVICES.map((service) => {
    const names = STAGES.map((stage) => `${service}-${stage}`);
    return new Player(withCaution(world, service), { fleet: { waves: names.map((name) => [name]) }, names, project });
  });
  const [first] = players;
  const attend = async () => {
    for (const { person } of players) await person.attend();
  };
  const isAtRest = async () =>
    (await world.rollouts()).every(({ status }) => status.endedAt) &&
    (await outdated(world, waves.flat())).length === 0;
  const settle = async () => {
    for (let round = 0; round < 20 && (round === 0 || !(await isAtRest())); round++) {
      await world.wait(SETTLING);
      await attend();
    }
    await world.until(`${await outdated(world, waves.flat())} to be current, and the rollouts to end`, isAtRest, 0);
  };
  const editFor = (time: number, change: Partial<SimulatedFleet>) => {
    first.endLater('lanes', time, () => world.apply(fleet));
    return world.apply({ ...fleet, ...change });
  };

  await first.release(waves.flat(), {});
  await world.apply(fleet);
  await settle();
  for (const [place, step, time] of history.steps) {
    const player = players[place];
    if (step.do === 'mistype') {
      await editFor(step.seconds, {
        labels: { ...fleet.labels, [player.pick([step.member])[0]]: { service: 'typo' } },
      });
    } else if (step.do === 'join') {
      await editFor(step.seconds, { policy: { ...policy, lanes: undefined } });
    } else if (step.do === 'commitToAll') {
      await first.release(waves.flat(), {});
      for (const each of players) await each.play({ do: 'poll', polled: 'all', level: 3 });
    } else await player.play(step);
    await pass(world, time);
  }
  for (const player of players) await player.endTroubles();
  await world.wait(SETTLING);
  // What was asked while there were no lanes, or a rollback in a lane that is gone, has stopped more than one lane.
  await world.act({ action: 'resume' });
  for (const wave of [1, 2, 3])
    for (const lift of ['resume', 'release'] as const) await world.act({ action: lift, wave });
  await first.release(waves.flat(), {});
  await world.poll();
  world.faults.pace({ poll: undefined });
  await settle();

  await world.wait(SETTLING);
  const writes = await world.writes();
  await world.wait(7200);
  await world.until('the backend to go quiet', async () => (await world.writes()) === writes, 0);
  const reasons = (await world.rollouts()).map(({ status }) => `reason ${status.reason}`);
  await world.close();
  return new Set(reasons);
}

/** A service's lane, or the whole set while it has none. Nobody approves going on without a wave that a slip has emptied. */
function withCaution(world: SimulatedWorld, service: string): SimulatedWorld {
  const lane = inLane(world, service);
  const own = async () => ((await lane.view()) ? lane : world);
  return {
    ...lane,
    view: async () => (await own()).view(),
    rollouts: () => world.rollouts(),
    act: async (command) =>
      'accept' in command && command.accept === 'empty-wave' ? { changed: false } : (await own()).act(command),
  };
}
