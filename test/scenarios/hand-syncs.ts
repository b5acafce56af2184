import type { World } from '../support/world';
import { installAndUpgrade } from './rollback';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  approve,
  everywhere,
  follow,
  install,
  installThen,
  linger,
  push,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
  untilOperationEnds,
  untilReasonIs,
  untilRuns,
  versions,
} from './steps';

/** Leaves prod on a commit that is on no branch's head, as a hotfix is. */
async function hotfixProd(world: World) {
  await installAndUpgrade(world, { waves: TWO_WAVES });
  const hotfix = await world.commit({ prod: { version: 'hotfix' } });
  await world.commit({ prod: { version: 'v2' } });
  await world.poll();
  const since = await follow(world);
  await world.syncByHand('prod', hotfix);
  await untilRuns(world, 'prod', { version: 'hotfix', health: 'Healthy' });
  await untilOperationEnds(world, 'prod');
  return { ...since, hotfix };
}

export const handSyncs = [
  scenario("a person's sync is shown, and stays until an approval names it", async (world) => {
    const since = await hotfixProd(world);
    await pushUnrelated(world);
    await untilReasonIs(world, 'WouldOverwrite');
    const { reason, resolution } = await world.view();
    expect(resolution.accept).toBe(since.hotfix.slice(0, 7));
    expect(reason.message).toContain(resolution.accept);
    await accept(world, 'WouldOverwrite');
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  scenario('a set with such a sync is not shown as Succeeded', async (world) => {
    const { r1 } = await installAndUpgrade(world, { waves: TWO_WAVES });
    await world.syncByHand('prod', r1);
    await untilReasonIs(world, 'SyncedByHand');
    expect(await world.view()).toMatchObject({
      phase: 'Idle',
      reason: { message: expect.stringContaining(r1.slice(0, 7)) },
    });
  }),

  simulatorScenario('the earlier waves keep moving, and the mark outlasts them and a restart', async (world) => {
    await hotfixProd(world);
    for (const version of ['v3', 'v4']) {
      await push(world, everywhere(TWO_WAVES, { version }));
      await linger(world);
      await restartBackend(world);
    }
    await linger(world);
    expect(await versions(world, TWO_WAVES)).toEqual(['v4', 'hotfix']);
  }),

  simulatorScenario('once the hotfix is merged, nothing is asked', async (world) => {
    await hotfixProd(world);
    await push(world, { prod: { version: 'hotfix' } });
    await linger(world);
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await untilRuns(world, 'prod', { version: 'v3' });
  }),

  simulatorScenario('a sync to the head of the time is overwritten as any revision is', async (world) => {
    await install(world, { waves: TWO_WAVES });
    await world.act({ action: 'pause' });
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await world.syncByHand('prod');
    await linger(world);
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await world.act({ action: 'resume' });
    await untilRuns(world, 'prod', { version: 'v3' });
  }),

  scenario('one at the revisions of the rollout that does not prune is completed by ours', async (world) => {
    const fleet = { waves: TWO_WAVES, policy: { prune: true } };
    const since = await installThen(world, { ...fleet, settings: [{}, { approval: true }] });
    await push(world, everywhere(TWO_WAVES, { version: 'v2', extra: true }));
    await approve(world);
    await since.ends('Succeeded');
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await since.reaches('Waiting', 2);
    await world.syncByHand('prod');
    await untilRuns(world, 'prod', { version: 'v3', extra: true });
    await approve(world);
    await since.ends('Succeeded', 2);
    expect((await world.live('prod')).extra).toBeFalsy();
  }),

  scenario("a commit that renders nothing does not make us forget a person's sync", async (world) => {
    const since = await hotfixProd(world);
    // The rollout that the person's sync sets off would take the commit in, if it were still preparing.
    await since.reaches('Waiting');
    await push(world, { prod: { version: 'v2', flaw: 'empty' } });
    await since.ends('Succeeded', 2);
    await push(world, { prod: { version: 'v3' } });
    await untilReasonIs(world, 'WouldOverwrite');
    expect((await world.live('prod')).version).toBe('hotfix');
  }),
];
