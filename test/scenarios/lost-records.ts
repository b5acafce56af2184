import { RECORD_KINDS, type World } from '../support/world';
import { untilBaking } from './bake';
import { installAndUpgrade, rollBack } from './rollback';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  everywhere,
  follow,
  install,
  installThen,
  linger,
  push,
  pushUnrelated,
  TWO_WAVES,
  untilGenerated,
  untilReasonIs,
  untilRuns,
  untilViewIs,
  versions,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const BAKING = { waves: TWO_WAVES, settings: [{ bake: '1h' }] };

async function lose(world: World, kind: (typeof RECORD_KINDS)[number]) {
  await world.deleteRecords(kind);
  if (kind !== 'WaveScope') return;
  await untilViewIs(world, 'Paused');
  await world.act({ action: 'resume' });
}

export const lostRecords = [
  ...RECORD_KINDS.flatMap((kind) => [
    scenario(`a bake outlasts the deletion of the ${kind}`, async (world) => {
      await installThen(world, BAKING);
      await push(world, V2);
      await untilBaking(world);
      await lose(world, kind);
      await linger(world);
      await untilBaking(world);
      expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
    }),

    scenario(`a failed check outlasts the deletion of the ${kind}`, async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, settings: [{ after: [{ webhook: 'qa' }] }] });
      world.answer('qa', { status: 409 });
      await push(world, V2);
      await since.ends('Failed');
      await lose(world, kind);
      await pushUnrelated(world);
      if (kind !== 'WaveRollout') await accept(world, 'RecordsLost');
      await world.until('qa is asked again', () => world.calls('qa').length > 1);
      await untilReasonIs(world, 'CheckFailed');
      expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
    }),
  ]),

  scenario('deleting the WaveScope lifts no pause, and the view says why', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.act({ action: 'pause' });
    await push(world, V2);
    await world.deleteRecords('WaveScope');
    await world.until('the view says so', async () => (await world.view())?.reason.message.includes('was deleted'));
    await linger(world);
    expect(since.synced()).toEqual([]);
  }),

  simulatorScenario('what was rolled back does not return because the WaveLane is gone', async (world) => {
    await installAndUpgrade(world, { waves: TWO_WAVES });
    await (await rollBack(world)).ends('RolledBack');
    await world.act({ action: 'resume' });
    await world.deleteRecords('WaveLane');
    await accept(world, 'RecordsLost');
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  simulatorScenario('the last wave bakes again when the WaveLane is lost under its bake', async (world) => {
    await installThen(world, { waves: TWO_WAVES, settings: [{}, { bake: '1h' }] });
    await push(world, V2);
    await untilBaking(world);
    await world.deleteRecords('WaveLane');
    await linger(world);
    await untilBaking(world);
    await world.wait(3600);
    await untilViewIs(world, 'Succeeded');
    await push(world, { prod: { version: 'v3' } });
    await untilRuns(world, 'prod', { version: 'v3' });
  }),

  scenario('a pause of a set that nothing has synced outlasts a loss that no backend sees', async (world) => {
    await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
    await world.apply({ waves: TWO_WAVES, settings: [{ approval: true }] });
    await untilReasonIs(world, 'AwaitingApproval');
    await world.act({ action: 'pause' });
    await linger(world);
    await world.stopBackend();
    await world.deleteRecords('WaveScope');
    await world.startBackend();
    await world.until('the view says so', async () => (await world.view())?.reason.message.includes('was deleted'));
  }),

  simulatorScenario('but a hold on such a set does not pause the group that it joins', async (world) => {
    const fleet = { waves: TWO_WAVES, policy: { mode: 'manual' } };
    await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
    await world.apply(fleet);
    await untilGenerated(world, TWO_WAVES);
    await world.act({ action: 'hold', application: 'prod' });
    await linger(world);
    await world.apply({ ...fleet, policy: { mode: 'manual', group: 'core' } });
    await linger(world);
    expect(await world.view()).toMatchObject({ paused: false, group: { name: 'core' } });
  }),

  simulatorScenario('a set that is met with dev ahead of prod bakes first', async (world) => {
    await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
    await world.apply({ ...BAKING, managed: false });
    await untilGenerated(world, TWO_WAVES);
    await world.syncByHand('prod');
    await linger(world);
    await push(world, V2);
    await world.syncByHand('dev');
    await linger(world);
    const since = await follow(world);
    await world.apply(BAKING);
    await untilBaking(world);
    expect(since.synced()).toEqual([]);
    await world.wait(3600);
    await untilRuns(world, 'prod', { version: 'v2' });
  }),
];
