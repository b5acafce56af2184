import { scenario, simulatorScenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  expectInOrder,
  follow,
  install,
  installWithShortTimeout,
  linger,
  push,
  pushAndHoldAt,
  restartBackend,
  SHORT_TIMEOUT,
  THREE_WAVES,
  TWO_WAVES,
  untilGenerated,
  untilOperationEnds,
  untilRuns,
  untilShown,
  versions,
} from './steps';
import type { World } from '../support/world';

/** A fleet that people have synced to `v1`, and that the backend has never managed. */
async function deployByHand(world: World, waves: string[][]): Promise<void> {
  await world.commit(everywhere(waves, { version: 'v1' }));
  await world.apply({ waves, managed: false });
  await untilGenerated(world, waves);
  for (const application of waves.flat()) await world.syncByHand(application);
  for (const application of waves.flat()) {
    await untilOperationEnds(world, application);
    await untilRuns(world, application, { version: 'v1', health: 'Healthy' });
  }
}

export const stuck = [
  ...(
    [
      ['passes', 'Succeeded', ['dev', 'prod']],
      ['fails', 'Failed', ['dev']],
    ] as const
  ).map(([hook, phase, synced]) =>
    scenario(`case 11: an operation that ${hook} while the backend is down is recognised`, async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await pushAndHoldAt(world, 'dev', { dev: { version: 'v2', hook }, prod: { version: 'v2' } });
      await world.stopBackend();
      await world.release('dev');
      await untilOperationEnds(world, 'dev');
      await world.startBackend();
      await since.ends(phase);
      expect(since.synced()).toEqual(synced);
    }),
  ),

  scenario(
    'case 12: a resource that is refused for ever is named, and fails the member at the timeout',
    async (world) => {
      const retry = { limit: -1, backoff: { duration: '1s', factor: 1 } };
      const since = await installWithShortTimeout(world, { waves: TWO_WAVES, syncPolicy: { retry } });
      await push(world, { dev: { version: 'v2', flaw: 'unappliable' }, prod: { version: 'v2' } });
      const { message, startedAt, endedAt } = await since.ends('Failed');
      expect(message).toContain('dev-unappliable');
      expect(Date.parse(endedAt) - Date.parse(startedAt)).toBeGreaterThanOrEqual(parseInt(SHORT_TIMEOUT) * 1000);
      expect(since.synced()).toEqual(['dev']);
    },
  ),

  scenario('case 12: a refused resource is named when the operation gives up', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { dev: { version: 'v2', flaw: 'unappliable' }, prod: { version: 'v2' } });
    expect((await since.ends('Failed')).message).toContain('dev-unappliable');
    expect(since.synced()).toEqual(['dev']);
  }),

  scenario(
    'case 12: a hook that never ends is named, and runs on until a newer rollout needs the member',
    async (world) => {
      const since = await installWithShortTimeout(world, { waves: TWO_WAVES });
      await push(world, { dev: { version: 'v2', hook: 'hangs' }, prod: { version: 'v2' } });
      expect((await since.ends('Failed')).message).toContain('dev-hook');
      await linger(world);
      expect((await world.application('dev')).status.operationState.phase).toBe('Running');

      await world.apply({ waves: TWO_WAVES });
      await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
      await since.ends('Succeeded', 2);
      expect(since.synced()).toEqual(['dev', 'dev', 'prod']);
      expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
    },
  ),

  scenario('case 13: a first start on a current fleet syncs nothing, and neither does a second', async (world) => {
    await world.stopBackend();
    await deployByHand(world, THREE_WAVES);
    await world.commitUnrelated();
    await world.apply({ waves: THREE_WAVES });
    const since = await follow(world);
    await world.startBackend();
    await since.ends('Succeeded');
    await restartBackend(world);
    await linger(world);
    expect(since.synced()).toEqual([]);
    expect(await since.phases()).toEqual(['Succeeded']);
  }),

  scenario('case 13: adopting a fleet that is behind syncs only what is behind, in order', async (world) => {
    await deployByHand(world, THREE_WAVES);
    await world.commit({ dev: { version: 'v2' }, prod: { version: 'v2' } });
    const since = await follow(world);
    await world.apply({ waves: THREE_WAVES });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
  }),

  scenario('case 14: a member that is removed before its turn is dropped', async (world) => {
    const since = await install(world, { waves: [['dev'], ['stage', 'prod']] });
    await pushAndHoldAt(world, 'dev', everywhere(THREE_WAVES, { version: 'v2' }));
    await world.apply({ waves: TWO_WAVES });
    await world.until('stage is gone', async () => !(await world.application('stage')));
    await world.release('dev');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario('case 14: a member that is removed while it is awaited frees its slot', async (world) => {
    const waves = [['dev-eu', 'dev-us'], ['prod']];
    const since = await install(world, { waves, policy: { maxParallel: 1 } });
    await pushAndHoldAt(world, 'dev-eu', everywhere(waves, { version: 'v2' }));
    await world.apply({ waves: [['dev-us'], ['prod']], policy: { maxParallel: 1 } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev-eu', 'dev-us', 'prod']);
  }),

  scenario('case 14: a member that is created again under its name must pass for itself', async (world) => {
    const since = await install(world, { waves: THREE_WAVES, policy: { degradedTimeout: '10m' } });
    await pushAndHoldAt(world, 'stage', everywhere(THREE_WAVES, { version: 'v2' }));
    await world.deleteApplication('dev');
    await world.until('the view has dev as a newcomer', async () =>
      (await world.view())?.newcomers.some(({ name, state }) => name === 'dev' && state !== 'passed'),
    );
    await world.setHealth('dev', 'Degraded');
    await world.release('stage');
    await since.ends('Succeeded');
    await since.reaches('Running', 2);
    await linger(world);
    await untilShown(world, 'dev', { state: 'verifying', health: 'Degraded' });

    await world.setHealth('dev', 'Healthy');
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'stage', 'prod']);
  }),

  simulatorScenario('a fix outlasts the hanging hook of a rollout that was aborted', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, everywhere(TWO_WAVES, { version: 'v2', hook: 'hangs' }));
    await linger(world);
    await actOnLatest(world, { action: 'abort' });
    await push(world, everywhere(TWO_WAVES, { version: 'v1' }));
    await world.act({ action: 'resume' });
    await world.wait(1500);
    expect((await world.application('dev')).status.operationState.phase).toBe('Running');
    await since.ends('Succeeded', 2);
  }),

  scenario(
    'a member that appears in mid-run, and is newer than the release, waits for the next rollout',
    async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await pushAndHoldAt(world, 'dev', everywhere(THREE_WAVES, { version: 'v2' }));
      await world.apply({ waves: [['dev'], ['stage', 'prod']] });
      await since.ends('Incomplete', 2);
      await world.release('dev');
      await since.ends('Succeeded');
      await since.ends('Succeeded', 3);
      expect(since.synced()).toEqual(['dev', 'stage', 'prod', 'stage']);
    },
  ),

  ...[
    { where: 'alone in the first wave', waves: [['silent'], ['prod']] },
    { where: 'beside one that answers', waves: [['silent', 'talking'], ['prod']] },
  ].map(({ where, waves }) =>
    scenario(`case 15: a member with skip-reconcile, ${where}, is named and bounded by the timeout`, async (world) => {
      const since = await install(world, { waves });
      await world.apply({ waves, skipReconcile: ['silent'], policy: { timeout: SHORT_TIMEOUT } });
      await world.until(
        'the annotation is there',
        async () => (await world.application('silent')).metadata.annotations?.['argocd.argoproj.io/skip-reconcile'],
      );
      await push(world, everywhere(waves, { version: 'v2' }));
      const { message } = await since.ends('Failed');
      expect(message).toContain('silent');
      await linger(world);
      expect((await world.live('prod')).version).toBe('v1');
      expect(await since.phases()).toEqual(['Failed']);
    }),
  ),

  scenario('case 13: a member whose last sync failed before the adoption must prove itself', async (world) => {
    await deployByHand(world, TWO_WAVES);
    await world.commit({ dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
    await world.syncByHand('dev');
    await untilOperationEnds(world, 'dev');
    const since = await follow(world);
    await world.apply({ waves: TWO_WAVES });
    expect((await since.ends('Failed')).message).toContain('dev-hook');
    expect(since.synced()).toEqual(['dev']);
  }),

  scenario(
    'case 14: one commit that adds a directory, removes one and changes one goes out in order',
    async (world) => {
      const waves = [['dev-eu', 'dev-us'], ['prod']];
      const before = everywhere([['dev-eu'], ['prod']], { version: 'v1' });
      const since = await install(world, { waves, generator: 'directories' }, before);
      await world.commit({ 'dev-eu': null, 'dev-us': { version: 'v2' }, prod: { version: 'v2' } });
      await world.poll('prod');
      await since.ends('Succeeded');
      expect(since.synced()).toEqual(['dev-us', 'prod']);
      expectInOrder(since.syncs(), [['dev-us'], ['prod']], { version: 'v2' });
      expect(await world.application('dev-eu')).toBeUndefined();
    },
  ),
];
