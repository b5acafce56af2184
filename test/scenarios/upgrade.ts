import type { Fleet, World } from '../support/world';
import { scenario } from './scenario';
import { actOnLatest, approve, everywhere, follow, install, linger, onClusters, push, pushAndHoldAt } from './steps';
import { expectInOrder, THREE_WAVES, untilReasonIs, untilResolvedBy, versions } from './steps';

const V2 = everywhere(THREE_WAVES, { version: 'v2' });
const NAMES = THREE_WAVES.flat();

async function restartAs(world: World, program?: string) {
  await world.stopBackend();
  await world.startBackend({ program });
}

/** The released program begins each rollout, and this checkout's ends it. */
export function upgrades(released: string) {
  async function installReleased(world: World, fleet: Partial<Fleet> = {}) {
    await restartAs(world, released);
    return install(world, { waves: THREE_WAVES, ...fleet });
  }

  async function upgradeIn(world: World, phase: string) {
    await world.until(`the rollout is ${phase}`, async () => (await world.rollouts()).at(-1).status.phase === phase);
    await world.stopBackend();
    expect((await world.rollouts()).at(-1)).toMatchObject({ spec: { format: 1 }, status: { phase } });
    await world.startBackend();
  }

  async function expectEachSyncedOnce(world: World, since) {
    await since.ends('Succeeded');
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded']);
    expect(since.synced()).toEqual(NAMES);
    expectInOrder(since.syncs(), THREE_WAVES, { version: 'v2' });
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v2']);
  }

  return [
    scenario('while it is Preparing', async (world) => {
      const since = await installReleased(world, { clusters: onClusters({ dev: {}, stage: {}, prod: {} }) });
      for (const name of NAMES) await world.skipCluster(name, true);
      await linger(world);
      await world.commit(V2);
      await world.act({ action: 'start' });
      await upgradeIn(world, 'Preparing');
      for (const name of NAMES) await world.skipCluster(name, false);
      await expectEachSyncedOnce(world, since);
    }),

    scenario('while it is Running, and the result can be rolled back', async (world) => {
      const since = await installReleased(world);
      await pushAndHoldAt(world, 'stage', V2);
      await upgradeIn(world, 'Running');
      await world.release('stage');
      await expectEachSyncedOnce(world, since);
      await actOnLatest(world, { action: 'rollback' });
      await since.ends('RolledBack', 2);
      expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
    }),

    scenario('while it is Waiting, and the released program then leaves it alone', async (world) => {
      const since = await installReleased(world);
      await world.apply({ waves: THREE_WAVES, settings: [{}, { approval: true }] });
      await push(world, V2);
      await upgradeIn(world, 'Waiting');
      await untilResolvedBy(world, 'approve');
      await world.hold('stage');
      await approve(world);
      await world.until('stage is sent its sync', () => since.synced().includes('stage'));

      await restartAs(world, released);
      await world.release('stage');
      await untilReasonIs(world, 'BackendError');
      await linger(world);
      expect((await world.view()).reason.message).toContain('needs a newer argocd-waves');
      expect(since.synced()).toEqual(['dev', 'stage']);
      await restartAs(world);
      await expectEachSyncedOnce(world, since);
    }),

    scenario('while it is Paused', async (world) => {
      const since = await installReleased(world);
      await pushAndHoldAt(world, 'dev', V2);
      await world.act({ action: 'pause' });
      await upgradeIn(world, 'Paused');
      await world.release('dev');
      await linger(world);
      expect(since.synced()).toEqual(['dev']);
      await world.act({ action: 'resume' });
      await expectEachSyncedOnce(world, since);
    }),

    scenario('while it is RollingBack', async (world) => {
      const since = await installReleased(world);
      await push(world, V2);
      await since.ends('Succeeded');
      const undoing = await follow(world);
      await world.hold('stage');
      await actOnLatest(world, { action: 'rollback' });
      await world.until('stage is sent its sync', () => undoing.synced().includes('stage'));
      await upgradeIn(world, 'RollingBack');
      await world.release('stage');
      await undoing.ends('RolledBack');
      expect(undoing.synced()).toEqual(NAMES.toReversed());
      expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
    }),
  ];
}
