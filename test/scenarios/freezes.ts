import type { SyncWindow } from '../../server/argocd/objects';
import type { Fleet, World } from '../support/world';
import { scenario, scenarioSince, simulatorScenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  install,
  installThen,
  linger,
  onClusters,
  push,
  pushAndHoldAt,
  TWO_WAVES,
  untilOperationEnds,
  untilRuns,
  untilShown,
  versions,
  type Since,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const FREEZE: SyncWindow = { kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['prod'] };
const OWN_CLUSTER: Fleet = { waves: TWO_WAVES, clusters: onClusters({ prod: {} }) };

const operationsOnProd = (since: Since) => since.operations().filter(({ application }) => application === 'prod');

/** The cluster of prod is skipped when the change has reached dev, and prod is known to need it. */
async function skipInMidRun(world: World): Promise<void> {
  await pushAndHoldAt(world, 'dev', V2);
  await world.skipCluster('prod', true);
  await world.release('dev');
}

/** Without access to the Secret the backend cannot know, so it writes a sync that Argo CD leaves lying. */
async function parkSync(world: World): Promise<Since> {
  const since = await install(world, OWN_CLUSTER);
  await world.stopBackend();
  await world.startBackend({ readsClusters: false });
  await skipInMidRun(world);
  await world.until('prod is sent a sync', () => since.synced().includes('prod'));
  return since;
}

async function expectWithdrawn(world: World): Promise<void> {
  await world.until('the sync is withdrawn', async () => !(await world.application('prod')).operation, 30);
  await world.skipCluster('prod', false);
  await linger(world);
  expect((await world.live('prod')).version).toBe('v1');
}

export const freezes = [
  scenario("nothing is sent under a global project's deny window, so a hotfix by hand gets through", async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.setGlobalWindows([{ ...FREEZE, manualSync: true }]);
    await push(world, V2);
    await untilShown(world, 'dev', { state: 'passed' });
    await linger(world);
    expect(operationsOnProd(since)).toEqual([]);
    expect((await since.reaches('Waiting')).message).toMatch(/window/);

    await world.syncByHand('prod');
    await untilOperationEnds(world, 'prod');
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  simulatorScenario(
    "a rollout goes on when a global project's window ends, and the wait is not timed",
    async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, policy: { timeout: '1m' } });
      await world.setGlobalWindows([FREEZE]);
      await push(world, V2);
      await linger(world);
      expect(operationsOnProd(since)).toEqual([]);
      await world.setGlobalWindows([]);
      await since.ends('Succeeded');
      expect(since.synced()).toEqual(['dev', 'prod']);
    },
  ),

  scenario('nothing is sent to a cluster that Argo CD skips, until it does so no longer', async (world) => {
    const since = await install(world, OWN_CLUSTER);
    await skipInMidRun(world);
    await untilShown(world, 'dev', { state: 'passed' });
    await linger(world);
    expect(operationsOnProd(since)).toEqual([]);
    expect((await world.view()).reason.message).toMatch(/prod.*skip/s);

    await world.skipCluster('prod', false);
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  scenarioSince('3.4', 'a pause withdraws a sync that has not started, and a resume sends it again', async (world) => {
    const since = await parkSync(world);
    await world.act({ action: 'pause' });
    await expectWithdrawn(world);
    await world.act({ action: 'resume' });
    await since.ends('Succeeded');
    expect((await world.live('prod')).version).toBe('v2');
  }),

  scenarioSince('3.4', 'an abort withdraws a sync that has not started', async (world) => {
    const since = await parkSync(world);
    await actOnLatest(world, { action: 'abort' });
    await expectWithdrawn(world);
    await since.ends('Aborted');
  }),
];
