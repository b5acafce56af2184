import type { Fleet, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  install,
  installThen,
  linger,
  TWO_WAVES,
  untilGenerated,
  untilRuns,
  versions,
  type Since,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const FLEET: Fleet = { waves: TWO_WAVES, sources: 'hydrated' };

/** The set is taken over when its branches are there. */
async function installHydrated(world: World, policy?: Fleet['policy']): Promise<Since> {
  await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
  await world.apply({ ...FLEET, managed: false });
  await untilGenerated(world, TWO_WAVES);
  await world.hydrate('dev', 'prod');
  return (policy ? installThen : install)(world, { ...FLEET, policy }, {});
}

async function expectRolledOut(world: World, since: Since, dryCommit: string): Promise<void> {
  await since.ends('Succeeded');
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  expect(since.synced()).toEqual(['dev', 'prod']);
  expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
  expect((await world.view()).rollout.pins.map(({ revision }) => revision)).toEqual([dryCommit]);
}

export const hydrator = [
  scenario('a new set waits for its branches to be made, and is deployed in order', async (world) => {
    await install(world, FLEET);
    expectInOrder(world.operations(), TWO_WAVES, { version: 'v1' });
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  scenario('the last wave does not go first for being hydrated first', async (world) => {
    const since = await installHydrated(world);
    const dryCommit = await world.commit(V2);
    await world.hydrate('prod');
    await expectRolledOut(world, since, dryCommit);
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded']);
  }),

  ...[
    { title: 'a start rolls out the dry head, which nothing was hydrated from yet', isNamed: false },
    { title: 'a start takes a dry commit as its revision', isNamed: true },
  ].map(({ title, isNamed }) =>
    scenario(title, async (world) => {
      const since = await installHydrated(world, { mode: 'manual' });
      const dryCommit = await world.commit(V2);
      await world.act({ action: 'start', revision: isNamed ? dryCommit : undefined });
      await expectRolledOut(world, since, dryCommit);
    }),
  ),

  scenario('a failed hydration fails the rollout before any wave, and a fix goes out', async (world) => {
    const since = await installHydrated(world);
    await world.commit({ ...V2, dev: { version: 'v2', flaw: 'unrenderable' } });
    await world.hydrate('prod');
    expect(await since.ends('Failed')).toMatchObject({
      reason: 'HydrationFailed',
      message: expect.stringContaining('dev'),
    });
    await linger(world);
    expect(since.operations()).toEqual([]);
    expect(await since.phases()).toEqual(['Failed']);

    await world.commit(V2);
    await world.hydrate('dev');
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  simulatorScenario('a dry commit that is hydrated in mid-run waits for its own rollout', async (world) => {
    const since = await installHydrated(world);
    await world.hold('dev');
    await world.commit(V2);
    await world.hydrate('dev');
    await untilRuns(world, 'dev', { version: 'v2' });
    await world.commit(everywhere(TWO_WAVES, { version: 'v3' }));
    await world.hydrate('prod');
    await world.release('dev');
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'prod', 'dev', 'prod']);
    expect(since.syncs()[2].running.prod.version).toBe('v2');
    expectInOrder(since.syncs().slice(2), TWO_WAVES, { version: 'v3' });
  }),

  simulatorScenario('a dry commit that changes no manifest gives no rollout', async (world) => {
    const since = await installHydrated(world);
    await world.commitUnrelated();
    await world.hydrate('dev', 'prod');
    await linger(world);
    expect(await since.phases()).toEqual([]);
  }),

  simulatorScenario('a rollback takes a member back to its own hydrated commit', async (world) => {
    const since = await installHydrated(world, { onFailure: 'rollback' });
    await world.commit({ ...V2, prod: { version: 'v2', hook: 'fails' } });
    await world.hydrate('dev', 'prod');
    await since.ends('RolledBack', 2);
    await linger(world);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),
];
