import { scenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  SHORT_TIMEOUT,
  THREE_WAVES,
  TWO_WAVES,
  untilResolvedBy,
  versions,
} from './steps';

const GATED = { waves: TWO_WAVES, settings: [{}, { approval: true }] };
const V2 = everywhere(TWO_WAVES, { version: 'v2' });

export const approvals = [
  scenario('a wave with approval waits for a person, across a restart, and says who approved', async (world) => {
    const since = await installThen(world, GATED);
    await push(world, V2);
    expect(await since.reaches('Waiting')).toMatchObject({ reason: 'AwaitingApproval' });
    await restartBackend(world);
    expect(await untilResolvedBy(world, 'approve')).toEqual({ action: 'approve', wave: 2 });
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    expect((await world.view()).waves.map(({ approval }) => approval)).toEqual(['none', 'awaited']);

    expect(await actOnLatest(world, { action: 'approve', wave: 2, comment: 'go' })).toMatchObject({ changed: true });
    await restartBackend(world);
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    const [deed] = (await world.history()).deeds;
    expect(deed).toMatchObject({ action: 'approve', wave: 2, comment: 'go', by: 'admin' });
    expect(await actOnLatest(world, { action: 'approve', wave: 2 })).toMatchObject({ changed: false });
  }),

  scenario('case 36: the same rollout waits through unrelated commits, and the click counts', async (world) => {
    const since = await installThen(world, GATED);
    const r2 = await push(world, V2);
    await since.reaches('Waiting');
    const rollout = (await world.rollouts()).at(-1).metadata.name;
    for (let commits = 0; commits < 3; commits++) await pushUnrelated(world);
    await linger(world);
    expect(await since.phases()).toEqual(['Waiting']);
    await world.act({ action: 'approve', rollout, wave: 2 });
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['prod', r2],
    ]);
  }),

  scenario(
    'under restart a newer change supersedes the wait, and a click on the old rollout is refused',
    async (world) => {
      const since = await installThen(world, { ...GATED, policy: { onNewChange: 'restart' } });
      await push(world, V2);
      await since.reaches('Waiting');
      const rollout = (await world.rollouts()).at(-1).metadata.name;
      await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
      await since.ends('Superseded');
      await since.reaches('Waiting', 2);
      await expect(world.act({ action: 'approve', rollout, wave: 2 })).rejects.toMatchObject({ code: 'stale-rollout' });
      await linger(world);
      expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v1']);
    },
  ),

  scenario('a wave with nothing to sync needs no approval', async (world) => {
    const since = await installThen(world, GATED);
    await push(world, { dev: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev']);
  }),

  scenario('an approval covers one wave, and cannot be given before its turn', async (world) => {
    const since = await installThen(world, {
      waves: THREE_WAVES,
      settings: [{}, { approval: true }, { approval: true }],
    });
    await pushAndHoldAt(world, 'dev', everywhere(THREE_WAVES, { version: 'v2' }));
    for (const wave of [1, 2, 9]) {
      await expect(actOnLatest(world, { action: 'approve', wave })).rejects.toMatchObject({ code: 'not-applicable' });
    }
    await world.release('dev');
    await untilResolvedBy(world, 'approve');
    await actOnLatest(world, { action: 'approve', wave: 2 });
    await world.until('the last wave waits', async () => (await world.view())?.resolution?.wave === 3);
    expect(await actOnLatest(world, { action: 'approve', wave: 2 })).toMatchObject({ changed: false });
    await linger(world);
    expect(since.synced()).toEqual(['dev', 'stage']);
  }),

  scenario('an approval holds for a retry at the same pins, and not for the next commit', async (world) => {
    const since = await installThen(world, GATED);
    await push(world, { ...V2, prod: { version: 'v2', hook: 'fails' } });
    await untilResolvedBy(world, 'approve');
    await actOnLatest(world, { action: 'approve', wave: 2 });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'retry' });
    await since.ends('Failed', 2);
    expect(since.synced()).toEqual(['dev', 'prod', 'prod']);
    await push(world, { prod: { version: 'v3' } });
    expect(await since.reaches('Waiting', 3)).toMatchObject({ reason: 'AwaitingApproval' });
  }),

  scenario('the wait for an approval does not count against the timeout', async (world) => {
    const since = await installThen(world, {
      waves: TWO_WAVES,
      settings: [{}, { approval: true, timeout: SHORT_TIMEOUT }],
    });
    await push(world, V2);
    await since.reaches('Waiting');
    await world.wait(8);
    await actOnLatest(world, { action: 'approve', wave: 2 });
    await since.ends('Succeeded');
  }),
];
