import { scenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  follow,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  TWO_WAVES,
  untilRuns,
  versions,
} from './steps';

const WITH_EXTRA = everywhere(TWO_WAVES, { version: 'v1', extra: true });
const PRUNING = { waves: TWO_WAVES, policy: { prune: true } };

export const syncPolicy = [
  scenario('case 20: a run with prune on leaves no prune behind for a run with it off', async (world) => {
    const since = await install(world, PRUNING, WITH_EXTRA);
    await push(world, { dev: { version: 'v2', extra: true }, prod: { version: 'v1' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expect((await world.live('prod')).extra).toBe(false);

    await world.apply({ waves: TWO_WAVES, policy: { prune: false } });
    // The hook makes Argo CD come back to the operation as it stored it, which is where old fields would show.
    await push(world, { dev: { version: 'v3', hook: 'passes' } });
    await since.ends('Succeeded', 2);
    expect(await world.live('dev')).toMatchObject({ version: 'v3', extra: true });
    expect((await world.application('dev')).status.operationState.operation.sync.prune).toBeFalsy();
  }),

  scenario('case 21: a member passes when its first attempt fails and the retry works', async (world) => {
    const retry = { limit: 2, backoff: { duration: '1s', factor: 1 } };
    const since = await install(world, { waves: TWO_WAVES, syncPolicy: { retry } });
    await push(world, { dev: { version: 'v2', hook: 'failsOnce' }, prod: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expect((await world.application('dev')).status.operationState).toMatchObject({ phase: 'Succeeded', retryCount: 1 });
  }),

  scenario('case 21: a retry keeps the pin, although the Application asks for a refresh', async (world) => {
    const retry = { limit: 2, refresh: true, backoff: { duration: '1s', factor: 1 } };
    // In automatic mode the newer commit would end the retries.
    const since = await installThen(world, { waves: TWO_WAVES, policy: { mode: 'manual' }, syncPolicy: { retry } });
    await world.hold('dev');
    const r2 = await push(world, { dev: { version: 'v2', hook: 'failsOnce' }, prod: { version: 'v2' } });
    await world.act({ action: 'start' });
    await untilRuns(world, 'dev', { version: 'v2' });
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await world.release('dev');
    await since.ends('Succeeded');
    expect(since.sent()[1]).toEqual(['prod', r2]);
    expectInOrder(since.syncs().slice(0, 2), TWO_WAVES, { version: 'v2' });
  }),

  scenario('case 22: CreateNamespace and ServerSideApply take effect', async (world) => {
    const syncOptions = ['CreateNamespace=true', 'ServerSideApply=true'];
    await install(world, { waves: TWO_WAVES, namespaceMissing: true, syncPolicy: { syncOptions } });
    expect(await world.live('dev')).toMatchObject({ version: 'v1', serverSide: true });
    expect(await world.live('prod')).toMatchObject({ version: 'v1', serverSide: true });
  }),

  scenario('case 22: without CreateNamespace a missing namespace fails the member', async (world) => {
    const since = await follow(world);
    await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
    await world.apply({ waves: TWO_WAVES, namespaceMissing: true });
    expect((await since.ends('Failed')).message).toMatch(/namespaces ".*" not found/);
    expect(await versions(world, TWO_WAVES)).toEqual([undefined, undefined]);
  }),

  scenario('case 23: a commit that renders nothing is not pruned to, and stops the later waves', async (world) => {
    const since = await install(world, PRUNING);
    await push(world, { dev: { version: 'v2', flaw: 'empty' }, prod: { version: 'v2' } });
    const { message } = await since.ends('Failed');
    expect(message).toContain('dev');
    expect(message).toContain('allowEmpty');
    await pushUnrelated(world);
    await linger(world);
    expect(since.synced()).toEqual([]);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  ...['v1', 'v3'].map((restored) =>
    scenario(`case 23: an empty pin is refused although the head has ${restored} there by now`, async (world) => {
      const since = await install(world, PRUNING);
      const r2 = await pushAndHoldAt(world, 'dev', { dev: { version: 'v2' }, prod: { version: 'v2', flaw: 'empty' } });
      await push(world, { prod: { version: restored } });
      await world.release('dev');
      const { message } = await since.ends('Failed');
      expect(message).toContain('prod');
      expect(message).toContain('allowEmpty');
      await linger(world);
      await untilRuns(world, 'prod', { version: restored });
      expect(since.sent()).not.toContainEqual(['prod', r2]);
    }),
  ),

  scenario('case 23: allowEmpty lets an Application be pruned to nothing', async (world) => {
    const automated = { enabled: false, prune: true, allowEmpty: true };
    const since = await install(world, { waves: TWO_WAVES, syncPolicy: { automated } });
    await push(world, { dev: { version: 'v2', flaw: 'empty' }, prod: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual([undefined, 'v2']);
  }),
];
