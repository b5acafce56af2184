import type { World } from '../support/world';
import { installAndUpgrade, rollBack } from './rollback';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  approve,
  everywhere,
  follow,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
  untilReasonIs,
  untilResolvedBy,
  untilRuns,
  versions,
} from './steps';

const at = (version: string, waves = TWO_WAVES) => everywhere(waves, { version });
const WIDE = [['dev'], ['eu', 'us']];
const GATED = [{}, { approval: true }];

async function rollBackV2(world: World) {
  await installAndUpgrade(world, { waves: TWO_WAVES });
  await (await rollBack(world)).ends('RolledBack');
  await world.act({ action: 'resume' });
  return follow(world);
}

async function abortV2(world: World) {
  await install(world, { waves: TWO_WAVES });
  await pushAndHoldAt(world, 'dev', at('v2'));
  await actOnLatest(world, { action: 'abort' });
  await world.release('dev');
  await world.act({ action: 'resume' });
  return follow(world);
}

export const takenBack = [
  ...Object.entries({ 'rolled back': rollBackV2, aborted: abortV2 }).flatMap(([how, takeBack]) => [
    scenario(`a change that was ${how} comes again only by an approval that names it`, async (world) => {
      const since = await takeBack(world);
      await pushUnrelated(world);
      await untilReasonIs(world, 'TakenBack');
      const { reason, resolution } = await world.view();
      expect(reason.message).toContain((await world.rollouts())[1].status.pins[0].revision.slice(0, 7));
      expect(resolution.accept).toBe('fleet-2');
      for (const named of [undefined, 'fleet-1']) {
        await expect(actOnLatest(world, { ...resolution, accept: named })).rejects.toMatchObject({
          code: 'not-applicable',
        });
      }
      await linger(world);
      expect(since.synced()).toEqual([]);

      await actOnLatest(world, { ...resolution, accept: (await world.history()).rollouts.at(-2).name });
      await since.ends('Succeeded');
      await push(world, at('v3'));
      await since.ends('Succeeded', 2);
    }),

    scenario(`a revert of a change that was ${how} needs no approval, nor does the next change`, async (world) => {
      const since = await takeBack(world);
      await push(world, at('v1'));
      await since.ends('Succeeded');
      await push(world, at('v3'));
      await since.ends('Succeeded', 2);
      expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
    }),
  ]),

  simulatorScenario(
    'the objection outlasts newer commits, a restart and a start at the old revision',
    async (world) => {
      const since = await rollBackV2(world);
      const [{ revision }] = (await world.rollouts())[0].status.pins;
      await world.act({ action: 'start', revision, exact: true });
      await since.ends('Succeeded');
      await restartBackend(world);
      await pushUnrelated(world);
      await linger(world);
      await push(world, { dev: { version: 'v3' } });
      await linger(world);
      expect((await world.view()).reason.code).toBe('TakenBack');
      expect(since.synced()).toEqual([]);
    },
  ),

  simulatorScenario('an abort before the rollout has a plan takes its change back too', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.commit(at('v2'));
    const end = await world.interrupt('git');
    await world.act({ action: 'start' });
    await actOnLatest(world, { action: 'abort' });
    await end();
    await world.act({ action: 'resume' });
    await world.poll();
    await accept(world, 'TakenBack');
    await since.ends('Succeeded', 2);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  scenario('a rollback after a retry restores the waves that had passed before it', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { dev: { version: 'v2' }, prod: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'retry' });
    await since.ends('Failed', 2);
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  scenario('a rollback after a catch-up restores the whole release', async (world) => {
    const since = await install(world, { waves: WIDE });
    await world.act({ action: 'hold', application: 'us' });
    await push(world, at('v2', WIDE));
    await since.ends('Succeeded');
    await pushUnrelated(world);
    await world.act({ action: 'release', application: 'us' });
    await since.ends('Succeeded', 2);
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, WIDE)).toEqual(['v1', 'v1', 'v1']);
  }),

  simulatorScenario('onFailure does not take a release back because a catch-up has failed', async (world) => {
    const since = await install(world, { waves: WIDE, policy: { onFailure: 'rollback' } });
    await world.act({ action: 'hold', application: 'us' });
    await push(world, { ...at('v2', WIDE), us: { version: 'v2', hook: 'fails' } });
    await since.ends('Succeeded');
    await world.act({ action: 'release', application: 'us' });
    await since.ends('RolledBack', 3);
    expect(await versions(world, WIDE)).toEqual(['v2', 'v2', 'v1']);
  }),

  simulatorScenario(
    'a rollback of a newer change stops at a release that left an Application behind',
    async (world) => {
      const since = await install(world, { waves: WIDE });
      await world.act({ action: 'hold', application: 'us' });
      await push(world, at('v2', WIDE));
      await since.ends('Succeeded');
      await push(world, { eu: { version: 'v3' } });
      await since.ends('Succeeded', 2);
      await (await rollBack(world)).ends('RolledBack');
      expect(await versions(world, WIDE)).toEqual(['v2', 'v2', 'v1']);
    },
  ),

  scenario('an approval does not deploy what a commit has reverted meanwhile', async (world) => {
    const since = await installThen(world, { waves: WIDE, settings: GATED });
    await push(world, at('v2', WIDE));
    await untilResolvedBy(world, 'approve');
    await push(world, { us: { version: 'v1' } });
    await since.reaches('Waiting', 2);
    await approve(world);
    await untilRuns(world, 'eu', { version: 'v2' });
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'dev', 'eu']);
  }),
];
