import { scenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  follow,
  install,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  THREE_WAVES,
  TWO_WAVES,
  untilRuns,
  versions,
} from './steps';

export const revisions = [
  scenario('case 6: a commit pushed in mid-run gets its own rollout, wave by wave behind the first', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const r2 = await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    const r3 = await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await world.until('the view says that a newer change waits', async () => (await world.view()).newerChange);
    await world.release('dev');
    await since.ends('Succeeded');
    await since.ends('Succeeded', 2);
    expect(['dev', 'prod'].map(since.sentTo)).toEqual([
      [r2, r3],
      [r2, r3],
    ]);
    for (const [revision, version] of [
      [r2, 'v2'],
      [r3, 'v3'],
    ])
      expectInOrder(
        since.syncs().filter(({ revisions }) => revisions[0] === revision),
        TWO_WAVES,
        { version },
      );
    expect(since.syncs().at(-1).running.prod).toMatchObject({ version: 'v2', health: 'Healthy' });
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
  }),

  scenario('case 7: sources at the head and at a tag are pinned by position, and synced once', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, sources: 'tagAndHead' });
    const [, tag] = (await world.application('dev')).status.sync.revisions;
    const r2 = await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await since.ends('Succeeded');
    await world.poll();
    await linger(world);
    expect(since.sent()).toEqual([
      ['dev', r2, tag],
      ['prod', r2, tag],
    ]);
    expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2', value: 'v0' });
    expect(await since.phases()).toEqual(['Succeeded']);
  }),

  scenario('case 7: a chart range and a ref source are pinned by position, and synced once', async (world) => {
    await world.publishChart('1.0.0', { version: 'v1' });
    const values = await world.commitValue('blue');
    const since = await install(world, { waves: TWO_WAVES, sources: 'chartRange' });
    await world.hold('dev');
    await world.publishChart('1.1.0', { version: 'v2' });
    await world.poll();
    await untilRuns(world, 'dev', { version: 'v2' });
    await world.publishChart('1.2.0', { version: 'v3' });
    await world.poll();
    await world.release('dev');
    await since.ends('Succeeded', 2);
    await world.poll();
    await linger(world);
    expect(since.sent()).toEqual([
      ['dev', '1.1.0', values],
      ['prod', '1.1.0', values],
      ['dev', '1.2.0', values],
      ['prod', '1.2.0', values],
    ]);
    expect(await since.phases()).toEqual(['Succeeded', 'Succeeded']);
    expect(await world.live('prod')).toMatchObject({ version: 'v3', value: 'blue' });
  }),

  scenario('case 7: the pin of a ref source decides which values file every wave gets', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, sources: 'valuesRef' });
    await world.hold('dev');
    const blue = await world.commitValue('blue');
    await world.poll();
    await untilRuns(world, 'dev', { value: 'blue' });
    const green = await world.commitValue('green');
    await world.poll();
    await world.release('dev');
    await since.ends('Succeeded', 2);
    for (const application of ['dev', 'prod'])
      expect(since.sentTo(application)).toEqual([since.r1, blue, since.r1, green]);
    expect(since.syncs().at(-1).running.prod).toMatchObject({ value: 'blue', health: 'Healthy' });
    expect((await world.live('prod')).value).toBe('green');
  }),

  scenario('case 8: a pass stands when a newer commit changes the member', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    const r2 = await pushAndHoldAt(world, 'stage', everywhere(THREE_WAVES, { version: 'v2' }));
    const r3 = await push(world, { dev: { version: 'v3' } });
    await untilRuns(world, 'dev', { version: 'v3' });
    await world.release('stage');
    await since.ends('Succeeded');
    await since.ends('Succeeded', 2);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['stage', r2],
      ['dev', r3],
      ['prod', r2],
    ]);
  }),

  ...[
    { reverted: 'the whole commit', back: THREE_WAVES.flat() },
    { reverted: 'its part of the commit', back: ['stage'] },
  ].map(({ reverted, back }) =>
    scenario(
      `case 37: a member that reads Synced because ${reverted} was reverted is not given the change`,
      async (world) => {
        const since = await install(world, { waves: THREE_WAVES });
        const r2 = await pushAndHoldAt(world, 'dev', everywhere(THREE_WAVES, { version: 'v2' }));
        const r3 = await push(world, everywhere([back], { version: 'v1' }));
        expect((await world.application('stage')).status.sync).toMatchObject({ status: 'Synced', revision: r3 });
        await world.release('dev');
        await since.ends('Superseded');
        await since.ends('Succeeded', 2);
        expect(since.sent()).toEqual([['dev', r2], ['dev', r3], ...(back.includes('dev') ? [] : [['prod', r3]])]);
      },
    ),
  ),

  scenario('onNewChange restart gives up a rollout for a commit that changes what it has deployed', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy: { onNewChange: 'restart' } });
    const r2 = await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    const r3 = await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await since.ends('Superseded');
    await untilRuns(world, 'dev', { version: 'v3' });
    await world.release('dev');
    await since.ends('Succeeded', 2);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['dev', r3],
      ['prod', r3],
    ]);
    expectInOrder(since.syncs().slice(1), TWO_WAVES, { version: 'v3' });
  }),

  scenario('onNewChange restart lets an operation in flight end first', async (world) => {
    const policy = { onNewChange: 'restart', degradedTimeout: '10m' };
    const since = await install(world, { waves: TWO_WAVES, policy });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2', hook: 'passes' }));
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await linger(world);
    expect((await world.application('dev')).status.operationState.phase).toBe('Running');
    expect(since.synced()).toEqual(['dev']);

    await world.release('dev');
    await since.ends('Superseded');
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'dev', 'prod']);
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
  }),

  scenario('a template edit supersedes a rollout that has members left to sync', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, parameter: 'p1' });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    const afterEdit = await follow(world);
    await world.apply({ waves: TWO_WAVES, parameter: 'p2' });
    await since.ends('Superseded');
    await untilRuns(world, 'dev', { parameter: 'p2' });
    await world.release('dev');
    await since.ends('Succeeded', 2);
    expect(afterEdit.synced()).toEqual(['dev', 'prod']);
    expectInOrder(afterEdit.syncs(), TWO_WAVES, { version: 'v2', parameter: 'p2' });
  }),

  scenario('an unrelated commit to a current fleet opens no rollout', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushUnrelated(world);
    await linger(world);
    expect(since.operations()).toEqual([]);
    expect(await since.phases()).toEqual([]);
  }),
];
