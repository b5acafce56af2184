import type { Fleet, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  install,
  installThen,
  linger,
  onClusters,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
  untilOperationEnds,
  untilShown,
  versions,
} from './steps';

const WIDE = [['dev', 'test'], ['prod']];
const V2 = everywhere(WIDE, { version: 'v2' });

export function drainable(waves: string[][], policy?: Fleet['policy']): Fleet {
  return {
    waves,
    clusters: onClusters(Object.fromEntries(waves.flat().map((name) => [name, {}]))),
    policy: { defer: { clusters: { selector: { matchLabels: { drained: 'true' } } } }, ...policy },
  };
}

export async function drain(world: World, cluster: string): Promise<void> {
  await world.labelCluster(cluster, { drained: 'true' });
  await untilShown(world, cluster, { state: 'deferred' });
}

const restore = (world: World, cluster: string) => world.labelCluster(cluster, { drained: null });

export const deferral = [
  scenario('a drained cluster fails nothing, and catches up when it returns', async (world) => {
    const since = await install(world, drainable(WIDE));
    await drain(world, 'test');
    await world.setHealth('test', 'Degraded');
    const r2 = await push(world, V2);
    expect((await since.ends('Succeeded')).message).toContain('1 deferred');
    expect(since.operations().filter(({ application }) => application === 'test')).toEqual([]);
    expect(await versions(world, WIDE)).toEqual(['v2', 'v1', 'v2']);

    await restore(world, 'test');
    await since.ends('Succeeded', 2);
    expect(since.sent()).toEqual(['dev', 'prod', 'test'].map((name) => [name, r2]));
    expect((await world.view()).rollout.trigger.code).toBe('Returned');
  }),

  scenario('a cluster that is drained in mid-sync no longer holds its wave', async (world) => {
    const since = await install(world, drainable(WIDE));
    await pushAndHoldAt(world, 'test', V2);
    await drain(world, 'test');
    expect((await since.ends('Succeeded')).message).toContain('1 deferred');
    await untilShown(world, 'test', { state: 'deferred', unproved: true });

    await world.release('test');
    await restore(world, 'test');
    await since.ends('Succeeded', 2);
    await untilShown(world, 'test', { state: 'passed', unproved: false });
    expect(since.synced().toSorted()).toEqual(['dev', 'prod', 'test']);
  }),

  simulatorScenario('a member that returns before its wave has passed joins it', async (world) => {
    const since = await install(world, drainable(WIDE));
    await drain(world, 'test');
    await pushAndHoldAt(world, 'dev', V2);
    await restore(world, 'test');
    await linger(world);
    await world.release('dev');
    await since.ends('Succeeded');
    await linger(world);
    expect(since.synced()).toEqual(['dev', 'test', 'prod']);
    expectInOrder(since.syncs(), WIDE, { version: 'v2' });
    expect(await since.phases()).toEqual(['Succeeded']);
  }),

  simulatorScenario('a cluster that is drained before its turn in an open rollout gets no sync', async (world) => {
    const waves = [['dev'], ['east', 'west']];
    const since = await install(world, drainable(waves));
    await pushAndHoldAt(world, 'dev', everywhere(waves, { version: 'v2' }));
    await drain(world, 'west');
    await world.release('dev');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'east']);
  }),

  simulatorScenario('a wave that is drained as a whole proves nothing, and waits past its timeout', async (world) => {
    const since = await install(world, drainable(TWO_WAVES, { timeout: '1m' }));
    await drain(world, 'dev');
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    expect((await since.reaches('Waiting')).reason).toBe('NothingProved');
    await linger(world);
    expect(since.synced()).toEqual([]);
    await restore(world, 'dev');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  simulatorScenario('a cluster that misses two releases and a restart gets the newest, once', async (world) => {
    const since = await install(world, drainable(WIDE));
    await drain(world, 'test');
    await push(world, V2);
    await since.ends('Succeeded');
    await push(world, everywhere(WIDE, { version: 'v3' }));
    await since.ends('Succeeded', 2);
    await pushUnrelated(world);
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded', 'Succeeded']);

    await world.stopBackend();
    await restore(world, 'test');
    await restartBackend(world);
    await since.ends('Succeeded', 3);
    expect(since.synced().slice(4)).toEqual(['test']);
    expect(await versions(world, WIDE)).toEqual(['v3', 'v3', 'v3']);
  }),

  simulatorScenario('a cluster that returns does not get a change that failed in an earlier wave', async (world) => {
    const since = await install(world, drainable(TWO_WAVES));
    await drain(world, 'prod');
    await push(world, { dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
    await since.ends('Failed');
    await restore(world, 'prod');
    await linger(world);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
  }),

  simulatorScenario('a sync that fails on a drained cluster fails nothing, and is not forgotten', async (world) => {
    const since = await install(world, drainable(WIDE));
    await pushAndHoldAt(world, 'test', { ...V2, test: { version: 'v2', hook: 'failsOnce' } });
    await world.hold('prod');
    await drain(world, 'test');
    await world.release('test');
    await untilOperationEnds(world, 'test');
    await world.release('prod');
    await since.ends('Succeeded');

    await restore(world, 'test');
    await since.ends('Succeeded', 2);
    expect(since.synced().filter((name) => name === 'test')).toHaveLength(2);
  }),

  simulatorScenario('a member that has passed and is then drained may degrade', async (world) => {
    const since = await install(world, drainable(WIDE, { timeout: '5m' }));
    await pushAndHoldAt(world, 'dev', V2);
    await untilShown(world, 'test', { state: 'passed' });
    await drain(world, 'test');
    await world.setHealth('test', 'Degraded');
    await world.release('dev');
    await since.ends('Succeeded');
    expect((await world.live('prod')).version).toBe('v2');
  }),

  simulatorScenario('a drained cluster is not taken as the canary', async (world) => {
    const waves = [['a', 'b', 'c']];
    const since = await installThen(world, { ...drainable(waves), rules: [{ maxTargets: 1 }, {}] });
    await drain(world, 'a');
    await push(world, everywhere(waves, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['b', 'c']);
    expectInOrder(since.syncs(), [['b'], ['c']], { version: 'v2' });
  }),

  simulatorScenario("defer reads an Application's own labels too", async (world) => {
    const fleet = { waves: WIDE, policy: { defer: { selector: { matchLabels: { frozen: 'yes' } } } } };
    const since = await install(world, { ...fleet, labels: {} });
    await world.apply({ ...fleet, labels: { test: { frozen: 'yes' } } });
    await untilShown(world, 'test', { state: 'deferred' });
    await push(world, V2);
    await since.ends('Succeeded');
    expect(await versions(world, WIDE)).toEqual(['v2', 'v1', 'v2']);
    await world.apply({ ...fleet, labels: {} });
    await since.ends('Succeeded', 2);
    expect(await versions(world, WIDE)).toEqual(['v2', 'v2', 'v2']);
  }),
];
