import { scenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  install,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
  untilResolvedBy,
  untilRuns,
  untilShown,
  versions,
} from './steps';

const WIDE = [['dev', 'test'], ['prod']];
const V2 = everywhere(WIDE, { version: 'v2' });

export const setAside = [
  scenario('a skip lets the waves go on without a member that hangs', async (world) => {
    const since = await install(world, { waves: WIDE });
    await pushAndHoldAt(world, 'test', V2);
    await actOnLatest(world, { action: 'skip', application: 'test' });
    expect((await since.ends('Succeeded')).message).toContain('1 skipped');
    await untilShown(world, 'test', { state: 'skipped', unproved: true });
    expect(await versions(world, WIDE)).toEqual(['v2', 'v2', 'v2']);
  }),

  scenario('a skip after a failure opens a rollout at the same pins, and lasts for those alone', async (world) => {
    const since = await install(world, { waves: WIDE });
    const r2 = await push(world, { ...V2, test: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'skip', application: 'test' });
    await since.ends('Succeeded', 2);
    expect(since.sent().slice(2)).toEqual([['prod', r2]]);
    await push(world, { prod: { version: 'v3' } });
    await since.ends('Failed', 3);
    expect((await world.live('prod')).version).toBe('v2');
  }),

  scenario('a skip gets past a member that does not render, even if the pin was asked of it', async (world) => {
    const since = await install(world, { waves: WIDE });
    await push(world, { ...V2, dev: { version: 'v2', flaw: 'unrenderable' } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await since.ends('Succeeded', 2);
    expect(await versions(world, WIDE)).toEqual(['v1', 'v2', 'v2']);
  }),

  scenario('a hold outlasts rollouts and restarts, and the release brings the member up to date', async (world) => {
    const since = await install(world, { waves: WIDE });
    await world.act({ action: 'hold', application: 'test' });
    await restartBackend(world);
    await push(world, V2);
    expect((await since.ends('Succeeded')).message).toContain('1 held');
    await pushUnrelated(world);
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded']);
    expect(since.operations().filter(({ application }) => application === 'test')).toEqual([]);
    await untilShown(world, 'test', { state: 'held' });

    await world.act({ action: 'release', application: 'test' });
    await since.ends('Succeeded', 2);
    expect(await versions(world, WIDE)).toEqual(['v2', 'v2', 'v2']);
  }),

  scenario('a wave whose changing members are all held proves nothing, until one is released', async (world) => {
    const since = await install(world, { waves: WIDE });
    await world.act({ action: 'hold', application: 'test' });
    await push(world, { test: { version: 'v2' }, prod: { version: 'v2' } });
    expect(await untilResolvedBy(world, 'release')).toEqual({ action: 'release', application: 'test' });
    await linger(world);
    expect(since.synced()).toEqual([]);
    await world.act({ action: 'release', application: 'test' });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['test', 'prod']);
  }),

  scenario('a skip of the held member lets the later waves go on without proof', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.act({ action: 'hold', application: 'dev' });
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await untilResolvedBy(world, 'release');
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await since.ends('Incomplete');
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v2']);
  }),

  scenario('a first wave that is all held cannot try for a new hook, so a later change waits', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.act({ action: 'hold', application: 'dev' });
    await push(world, { prod: { version: 'v2' } });
    await untilResolvedBy(world, 'release');
    expect((await world.view()).reason.code).toBe('NothingProved');
    expect(since.synced()).toEqual([]);
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await untilRuns(world, 'prod', { version: 'v2' });
    expect(since.synced()).toEqual(['prod']);
  }),

  scenario('with newHooks: ignore, a held member that the change is not for holds nothing up', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy: { newHooks: 'ignore' } });
    await world.act({ action: 'hold', application: 'dev' });
    await push(world, { prod: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['prod']);
  }),

  scenario('a hold does not excuse a member that the rollout has already synced', async (world) => {
    const since = await install(world, { waves: WIDE });
    await pushAndHoldAt(world, 'test', V2);
    await world.act({ action: 'hold', application: 'test' });
    await linger(world);
    expect(since.synced()).not.toContain('prod');
    await world.release('test');
    await since.ends('Succeeded');
  }),

  scenario('a command on an Application that is no member is refused', async (world) => {
    await install(world, { waves: TWO_WAVES });
    for (const action of ['skip', 'hold', 'release']) {
      await expect(actOnLatest(world, { action, application: 'stranger' })).rejects.toMatchObject({
        code: 'application-not-found',
      });
    }
    expect((await world.history()).deeds).toEqual([]);
  }),
];
