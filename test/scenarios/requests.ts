import { scenario } from './scenario';
import {
  accept,
  actOnLatest,
  everywhere,
  expectInOrder,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
  untilResolvedBy,
  untilRuns,
  untilShown,
  untilViewIs,
  versions,
} from './steps';

const MANUAL = { waves: TWO_WAVES, policy: { mode: 'manual' } };
const at = (version: string) => everywhere(TWO_WAVES, { version });

export const requests = [
  scenario('in manual mode a change waits for a start, and starting it twice gives one rollout', async (world) => {
    const since = await installThen(world, MANUAL);
    await world.hold('dev');
    await push(world, at('v2'));
    await untilResolvedBy(world, 'start');
    await linger(world);
    expect(await world.view()).toMatchObject({
      phase: 'Waiting',
      newerChange: true,
      reason: { code: 'AwaitingStart' },
    });
    expect(await since.phases()).toEqual([]);

    const { rollout } = await world.act({ action: 'start' });
    expect(await world.act({ action: 'start' })).toEqual({ changed: false, rollout });
    await untilRuns(world, 'dev', { version: 'v2' });
    expect(await world.act({ action: 'start' })).toEqual({ changed: false, rollout });
    await world.release('dev');
    await since.ends('Succeeded');
    expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
    expect(await since.phases()).toEqual(['Succeeded']);
  }),

  scenario('a start at a revision rolls that out, and not the head', async (world) => {
    const since = await installThen(world, MANUAL);
    const revision = await world.commit(at('v2'));
    await push(world, at('v3'));
    const { rollout } = await world.act({ action: 'start', exact: true, revision });
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([
      ['dev', revision],
      ['prod', revision],
    ]);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
    expect(await world.act({ action: 'start', exact: true, revision })).toEqual({ changed: false, rollout });
    await untilResolvedBy(world, 'start');
  }),

  scenario('a start repairs drift, and with all it syncs unchanged members too', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.drift('prod', 'edited');
    await untilShown(world, 'prod', { sync: 'OutOfSync' });
    await world.act({ action: 'start' });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['prod']);
    await world.act({ action: 'start', all: true });
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['prod', 'dev', 'prod']);
  }),

  scenario('a start takes the newer change that waits behind the open rollout', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', at('v2'));
    await untilShown(world, 'dev', { state: 'verifying' });
    await push(world, at('v3'));
    await world.until('the view shows it', async () => (await world.view())?.newerChange);
    const { rollout } = await actOnLatest(world, { action: 'start' });
    expect(await since.ends('Superseded')).toMatchObject({ reason: 'Requested' });
    await untilRuns(world, 'dev', { version: 'v3' });
    await world.release('dev');
    await since.ends('Succeeded', 2);
    expect((await world.rollouts()).at(-1).metadata.name).toBe(rollout);
    expect(since.synced()).toEqual(['dev', 'dev', 'prod']);
  }),

  scenario('a pause outlasts a restart and refuses a start, and a resume goes on', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', at('v2'));
    await world.act({ action: 'pause', comment: 'incident' });
    await restartBackend(world);
    await world.release('dev');
    await untilResolvedBy(world, 'resume');
    await expect(world.act({ action: 'start' })).rejects.toMatchObject({ code: 'not-applicable' });
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    await world.act({ action: 'resume' });
    await since.ends('Succeeded');
    expect((await world.history()).deeds).toMatchObject([
      { action: 'resume' },
      { action: 'pause', comment: 'incident' },
    ]);
  }),

  scenario(
    'an abort ends the rollout and pauses the set, and only a retry takes the change up again',
    async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      const r2 = await pushAndHoldAt(world, 'dev', at('v2'));
      await actOnLatest(world, { action: 'abort' });
      expect(await since.ends('Aborted')).toMatchObject({ reason: 'AbortedBy' });
      await world.release('dev');
      await untilViewIs(world, 'Paused');
      await world.act({ action: 'resume' });
      await untilResolvedBy(world, 'retry');
      await linger(world);
      expect(await since.phases()).toEqual(['Aborted']);
      await actOnLatest(world, { action: 'retry' });
      await accept(world, 'TakenBack');
      await since.ends('Succeeded', 2);
      expect(since.sent()).toEqual([
        ['dev', r2],
        ['prod', r2],
      ]);
    },
  ),

  scenario('a retry keeps the pins and syncs again what failed; repeated, it opens no more', async (world) => {
    const since = await installThen(world, MANUAL);
    const r2 = await push(world, { ...at('v2'), dev: { version: 'v2', hook: 'fails' } });
    const { rollout: failed } = await world.act({ action: 'start' });
    await since.ends('Failed');
    await push(world, at('v3'));
    const { rollout } = await world.act({ action: 'retry', rollout: failed });
    expect(await world.act({ action: 'retry', rollout: failed })).toEqual({ changed: false, rollout });
    await since.ends('Failed', 2);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['dev', r2],
    ]);
  }),

  scenario('case 27: a retry brings back a member that someone has synced elsewhere', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(THREE_WAVES, { version: 'v2' }));
    await expect(actOnLatest(world, { action: 'retry' })).rejects.toMatchObject({ code: 'not-applicable' });
    await world.syncByHand('stage', since.r1);
    await world.release('dev');
    await untilResolvedBy(world, 'skip');
    await actOnLatest(world, { action: 'retry' });
    await since.ends('Superseded');
    await since.ends('Succeeded', 2);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v2']);
  }),
];
