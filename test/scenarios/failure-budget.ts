import { scenario, simulatorScenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  untilShown,
  versions,
} from './steps';

const WIDE = [['east', 'north', 'south', 'west'], ['prod']];
const V2 = everywhere(WIDE, { version: 'v2' });
const BROKEN = { version: 'v2', hook: 'fails' } as const;

export const failureBudget = [
  scenario('a failure within maxFailures is carried, and the success says so', async (world) => {
    const waves = [['east', 'west'], ['prod']];
    const since = await install(world, { waves, settings: [{ maxFailures: 1 }] });
    await push(world, { ...everywhere(waves, { version: 'v2' }), east: BROKEN });
    expect((await since.ends('Succeeded')).message).toContain('1 failed');
    expect(await versions(world, waves)).toEqual(['v2', 'v2', 'v2']);
    await untilShown(world, 'east', { state: 'failed', unproved: true });
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded']);
  }),

  ...[1, '49%'].map((maxFailures) =>
    simulatorScenario(`the failure that exceeds maxFailures (${maxFailures}) stops the wave`, async (world) => {
      const since = await install(world, { waves: WIDE, policy: { maxParallel: 1, maxFailures } });
      await push(world, { ...V2, east: BROKEN, south: BROKEN });
      await since.ends('Failed');
      await linger(world);
      expect(since.synced()).toEqual(['east', 'north', 'south']);
      expect(await versions(world, WIDE)).toEqual(['v2', 'v2', 'v2', 'v1', 'v1']);
    }),
  ),

  simulatorScenario('a wave whose changing members all fail within the budget proves nothing', async (world) => {
    const since = await install(world, { waves: WIDE, settings: [{ maxFailures: 2 }] });
    await push(world, { east: BROKEN, west: BROKEN, prod: { version: 'v2' } });
    expect((await since.reaches('Waiting')).reason).toBe('NothingProved');
    await pushUnrelated(world);
    await linger(world);
    expect((await world.live('prod')).version).toBe('v1');

    await push(world, { east: { version: 'v3' } });
    await world.until('a rollout succeeds', async () => (await since.phases()).at(-1) === 'Succeeded');
    expect(since.syncs().at(-1)).toMatchObject({
      application: 'prod',
      running: { east: { version: 'v3', health: 'Healthy' } },
    });
  }),

  simulatorScenario('a commit still ends that wait once the failed Application is deleted', async (world) => {
    const settings = [{ maxFailures: 1 }];
    const since = await install(world, { waves: [['east', 'west'], ['prod']], settings });
    await push(world, { east: BROKEN, prod: { version: 'v2' } });
    await since.reaches('Waiting');
    await world.apply({ waves: [['west'], ['prod']], settings });
    await linger(world);
    expect((await world.view()).reason.message).toMatch(/east has failed and was deleted.* Push a fix\. Or retry\.$/);
    await push(world, { west: { version: 'v3' } });
    await since.ends('Succeeded', 2);
  }),

  simulatorScenario('a retry gives a wave that proved nothing another try', async (world) => {
    const since = await install(world, { waves: WIDE, settings: [{ maxFailures: 1 }] });
    await push(world, { east: { version: 'v2', hook: 'failsOnce' }, prod: { version: 'v2' } });
    await since.reaches('Waiting');
    await actOnLatest(world, { action: 'retry' });
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['east', 'east', 'prod']);
  }),

  simulatorScenario('a member that has timed out keeps its slot while its sync runs', async (world) => {
    const settings = [{ maxFailures: 1, maxParallel: 1, timeout: '1m' }];
    const since = await installThen(world, { waves: WIDE, settings });
    await pushAndHoldAt(world, 'east', { ...V2, east: { version: 'v2', hook: 'passes' } });
    await untilShown(world, 'east', { state: 'failed' });
    await linger(world);
    expect(since.synced()).toEqual(['east']);
    await world.release('east');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(WIDE.flat());
  }),

  scenario('case 34: the members that spent the budget are tried first each time, and no other', async (world) => {
    const waves = [['east', 'north', 'west']];
    const since = await install(world, { waves, policy: { maxFailures: 1 } });
    await push(world, { north: BROKEN, west: BROKEN });
    await since.ends('Failed');
    await push(world, { east: BROKEN });
    await since.ends('Failed', 2);
    await pushUnrelated(world);
    await since.ends('Failed', 3);
    expect(since.synced().toSorted()).toEqual(['north', 'north', 'north', 'west', 'west', 'west']);
    expect(await versions(world, waves)).toEqual(['v1', 'v2', 'v2']);
  }),
];
