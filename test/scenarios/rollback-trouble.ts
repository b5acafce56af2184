import { installAndUpgrade, rollBack } from './rollback';
import { scenario, simulatorScenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  expectInOrder,
  follow,
  installThen,
  linger,
  push,
  restartBackend,
  SHORT_TIMEOUT,
  THREE_WAVES,
  TWO_WAVES,
  untilRuns,
  versions,
} from './steps';

const policy = { onFailure: 'rollback' };
const V2 = everywhere(THREE_WAVES, { version: 'v2' });

export const rollbackTrouble = [
  simulatorScenario('onFailure rolls back after a failed hook, once', async (world) => {
    const since = await installThen(world, { waves: THREE_WAVES, policy });
    const r2 = await push(world, { ...V2, stage: { version: 'v2', hook: 'fails' } });
    await since.ends('RolledBack', 2);
    await linger(world);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['stage', r2],
      ['stage', since.r1],
      ['dev', since.r1],
    ]);
    expectInOrder(since.syncs().slice(2), [['stage'], ['dev']], { version: 'v1' });
    expect(await since.phases()).toEqual(['Failed', 'RolledBack']);
    expect(await world.view()).toMatchObject({ paused: true });
  }),

  simulatorScenario('onFailure rolls back after a failed check', async (world) => {
    const since = await installThen(world, { waves: THREE_WAVES, policy: { ...policy, after: [{ webhook: 'qa' }] } });
    world.answer('qa', ({ wave }) => ({ status: wave === 2 ? 422 : 200 }));
    await push(world, V2);
    expect((await since.ends('Failed')).reason).toBe('CheckFailed');
    await since.ends('RolledBack', 2);
    expect(since.synced()).toEqual(['dev', 'stage', 'stage', 'dev']);
    expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
  }),

  simulatorScenario('onFailure opens no rollback when nothing was synced', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy });
    await push(world, { dev: { version: 'v2', flaw: 'unrenderable' }, prod: { version: 'v2' } });
    await since.ends('Failed');
    await linger(world);
    expect(await since.phases()).toEqual(['Failed']);
    expect(await world.view()).toMatchObject({ paused: false });
  }),

  scenario('a rollback after a timeout terminates the operation that still runs', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy, settings: [{}, { timeout: SHORT_TIMEOUT }] });
    await push(world, { dev: { version: 'v2' }, prod: { version: 'v2', hook: 'hangs' } });
    await since.ends('Failed');
    await since.ends('RolledBack', 2);
    expect(since.synced()).toEqual(['dev', 'prod', 'prod', 'dev']);
    expectInOrder(since.syncs().slice(2), TWO_WAVES.toReversed(), { version: 'v1' });
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario('a rollback terminates an operation that waits between its retries', async (world) => {
    const syncPolicy = { retry: { limit: -1, backoff: { duration: '1m' } } };
    const since = await installThen(world, { waves: TWO_WAVES, syncPolicy, policy: { ...policy, timeout: '5m' } });
    await push(world, everywhere(TWO_WAVES, { version: 'v2', hook: 'fails' }));
    await since.ends('RolledBack', 2);
    expect(since.synced()).toEqual(['dev', 'dev']);
    expect((await world.live('dev')).version).toBe('v1');
  }),

  simulatorScenario('a rollback that fails stops and says where, and a retry does the rest', async (world) => {
    await installAndUpgrade(world, { waves: THREE_WAVES, policy: { ...policy, timeout: '1m' } });
    await world.hold('stage');
    const undoing = await rollBack(world);
    expect((await undoing.ends('Failed')).message).toContain('stage');
    await linger(world);
    expect(await undoing.phases()).toEqual(['Failed']);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v1', 'v1']);
    expect(await world.view()).toMatchObject({ paused: true });

    await world.release('stage');
    await actOnLatest(world, { action: 'retry' });
    await undoing.ends('RolledBack', 2);
    expect(undoing.synced().filter((name) => name !== 'stage')).toEqual(['prod', 'dev']);
    expectInOrder(undoing.syncs(), THREE_WAVES.toReversed(), { version: 'v1' });
    expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
  }),

  simulatorScenario('a skip takes a failed rollback past the member that it failed on', async (world) => {
    await installAndUpgrade(world, { waves: TWO_WAVES, policy: { timeout: '1m' } });
    await world.hold('prod');
    const undoing = await rollBack(world);
    await undoing.ends('Failed');
    await actOnLatest(world, { action: 'skip', application: 'prod' });
    await undoing.ends('RolledBack', 2);
    expect(undoing.synced()).toEqual(['prod', 'dev']);
  }),

  simulatorScenario('a pause stops a rollback until the resume, and a start is refused meanwhile', async (world) => {
    await installAndUpgrade(world, { waves: TWO_WAVES });
    await world.hold('prod');
    const undoing = await rollBack(world);
    await untilRuns(world, 'prod', { version: 'v1' });
    await expect(world.act({ action: 'start' })).rejects.toMatchObject({ code: 'not-applicable' });
    await world.act({ action: 'pause' });
    await undoing.reaches('Paused');
    await world.release('prod');
    await linger(world);
    expect(undoing.synced()).toEqual(['prod']);

    await world.act({ action: 'resume' });
    await undoing.ends('RolledBack');
    expect(undoing.synced()).toEqual(['prod', 'dev']);
    expect(await world.view()).toMatchObject({ paused: true });
  }),

  scenario('a crash in the middle of a rollback repeats no sync, and a new commit waits', async (world) => {
    const { r1 } = await installAndUpgrade(world, { waves: TWO_WAVES });
    await world.hold('prod');
    const undoing = await rollBack(world);
    await untilRuns(world, 'prod', { version: 'v1' });
    await world.stopBackend();
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await world.release('prod');
    await world.startBackend();
    await undoing.ends('RolledBack');
    await linger(world);
    expect(undoing.sent()).toEqual(['prod', 'dev'].map((name) => [name, r1]));
    expect(await undoing.phases()).toEqual(['RolledBack']);
  }),

  simulatorScenario('a crash right after the request loses no rollback', async (world) => {
    await installAndUpgrade(world, { waves: TWO_WAVES });
    const undoing = await follow(world);
    await actOnLatest(world, { action: 'rollback' });
    await restartBackend(world);
    await undoing.ends('RolledBack');
    expect(undoing.synced()).toEqual(['prod', 'dev']);
  }),
];
