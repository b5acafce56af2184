import type { Content } from '../../server/demo/content';
import {
  actOnLatest,
  approve,
  everywhere,
  install,
  installThen,
  linger,
  push,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
} from '../scenarios/steps';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

const GATED = { waves: TWO_WAVES, settings: [{ name: 'staging' }, { name: 'production', approval: true }] };
const V2 = everywhere(TWO_WAVES, { version: 'v2' });

let world: SimulatedWorld;
beforeEach(async () => void (world = await createSimulatedWorld()));
afterEach(() => world.close());

const past = async (number: number) => (await world.history()).rollouts.find((rollout) => rollout.number === number);
const keptOnlyForWaves = async () =>
  (await world.history()).rollouts.flatMap(({ number, keptFor }) => (keptFor ? [[number, ...keptFor]] : []));

async function changeOnlyDev(times: number) {
  for (let count = 0; count < times; count++) {
    await push(world, { dev: { version: `dev-${count}` } });
    await linger(world);
  }
}

test('the last release of production outlasts the rollouts that only changed staging, and a restart', async () => {
  const since = await installThen(world, GATED);
  const r2 = await push(world, V2);
  await approve(world);
  await since.ends('Succeeded');
  await changeOnlyDev(23);
  await restartBackend(world);
  await linger(world);

  const { rollouts, deeds, dropped } = await world.history();
  expect(rollouts).toHaveLength(21);
  expect(await keptOnlyForWaves()).toEqual([[2, 'production']]);
  expect(rollouts.at(-1).waves[1]).toMatchObject({
    counts: { members: 1, passed: 1, failed: 0, synced: 1 },
    applications: [{ name: 'prod', from: [since.r1], to: [r2] }],
    approvals: [{ by: 'admin', rollout: 'fleet-2' }],
  });
  expect(rollouts[0].waves[1]).toMatchObject({ counts: { members: 1, synced: 0 }, applications: [] });
  expect(deeds).toMatchObject([{ action: 'approve', waveName: 'production' }]);
  expect(dropped).toEqual([
    { from: 1, to: 1 },
    { from: 3, to: 5 },
  ]);

  await push(world, { prod: { version: 'v3' } });
  await approve(world);
  await linger(world);
  expect(await keptOnlyForWaves()).toEqual([]);
  expect((await world.history()).dropped).toEqual([{ from: 1, to: 6 }]);
  expect(await world.rollouts()).toHaveLength(20);
});

test('each retry names who approved the first attempt, and a new change names nobody', async () => {
  const since = await installThen(world, GATED);
  await push(world, { ...V2, prod: { version: 'v2', fate: 'degrades' } });
  await approve(world);
  for (const nth of [1, 2]) {
    await since.ends('Failed', nth);
    await actOnLatest(world, { action: 'retry' });
  }
  await since.ends('Failed', 3);
  await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
  await since.reaches('Waiting', 4);

  for (const number of [2, 3, 4])
    expect((await past(number)).waves.map(({ approvals }) => approvals)).toMatchObject([
      undefined,
      [{ by: 'admin', rollout: 'fleet-2' }],
    ]);
  expect((await past(5)).waves[1].approvals).toBeUndefined();
});

test.each<Partial<Content>>([{ fate: 'degrades' }, { hook: 'fails' }])(
  'a rollback tells what it took back after %j, and what it left alone',
  async (fault) => {
    const since = await install(world, { waves: THREE_WAVES });
    const r2 = await push(world, { ...everywhere(THREE_WAVES, { version: 'v2' }), stage: { version: 'v2', ...fault } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 2);

    expect((await past(2)).waves[1].applications).toMatchObject([
      { name: 'stage', from: [since.r1], to: [r2], failed: true },
    ]);
    expect((await past(3)).waves).toMatchObject([
      { counts: { members: 0, synced: 0 }, applications: [] },
      { counts: { members: 1, passed: 1 }, applications: [{ name: 'stage', from: [r2], to: [since.r1] }] },
      { counts: { members: 1, passed: 1 }, applications: [{ name: 'dev', from: [r2], to: [since.r1] }] },
    ]);
  },
);

test('a large wave leaves the others their share of the names, and its failures come first', async () => {
  const waves = [Array.from({ length: 60 }, (_, index) => `dev-${index + 10}`), ['prod']];
  const since = await install(world, { waves, settings: [{ maxFailures: 1 }, {}] });
  await push(world, { ...everywhere(waves, { version: 'v2' }), 'dev-69': { version: 'v2', fate: 'degrades' } });
  await since.ends('Succeeded');

  const [dev, prod] = (await past(2)).waves;
  expect(dev.counts).toEqual({ members: 60, passed: 59, failed: 1, synced: 60 });
  expect(dev.applications).toHaveLength(49);
  expect(dev.applications[0]).toMatchObject({ name: 'dev-69', failed: true });
  expect(prod.applications).toMatchObject([{ name: 'prod' }]);
});
