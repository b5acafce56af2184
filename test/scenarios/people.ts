import { scenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  install,
  linger,
  push,
  pushAndHoldAt,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilRuns,
  untilShown,
  untilViewIs,
  versions,
} from './steps';

export const people = [
  scenario('case 26: drift is shown, and neither repaired nor a reason for a rollout', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.drift('prod', 'edited');
    await untilShown(world, 'prod', { sync: 'OutOfSync' });
    await world.poll();
    await restartBackend(world);
    await linger(world);
    expect(since.operations()).toEqual([]);
    expect(await since.phases()).toEqual([]);
    expect((await world.live('prod')).version).toBe('edited');
  }),

  scenario(
    'case 27: a member that someone syncs past the pin is not moved back, and the rollout waits',
    async (world) => {
      const since = await install(world, { waves: THREE_WAVES });
      await pushAndHoldAt(world, 'dev', everywhere(THREE_WAVES, { version: 'v2' }));
      await push(world, { stage: { version: 'v3' } });
      await world.syncByHand('stage');
      await untilRuns(world, 'stage', { version: 'v3', health: 'Healthy' });
      await world.release('dev');
      expect((await since.reaches('Waiting')).message).toContain('stage');
      await linger(world);
      expect(since.synced()).toEqual(['dev']);
      expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v3', 'v1']);
      expect(await since.phases()).toEqual(['Waiting']);
    },
  ),

  scenario('case 27: a member that someone takes back after our sync is not synced again', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    await untilOperationEnds(world, 'dev');
    await world.syncByHand('dev', since.r1);
    await untilRuns(world, 'dev', { version: 'v1' });
    await world.release('dev');
    expect((await since.reaches('Waiting')).message).toContain('dev');
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  ...(
    [
      ['passes', 'Succeeded', ['dev', 'prod']],
      ['fails', 'Failed', ['dev']],
    ] as const
  ).map(([hook, phase, synced]) =>
    scenario(`case 27: a sync by hand at the pin is left to run, and judged as ours when it ${hook}`, async (world) => {
      const since = await install(world, { waves: THREE_WAVES });
      await world.hold('stage');
      await pushAndHoldAt(world, 'dev', {
        ...everywhere(THREE_WAVES, { version: 'v2' }),
        stage: { version: 'v2', hook },
      });
      await world.syncByHand('stage');
      await untilRuns(world, 'stage', { version: 'v2' });
      await world.release('dev');
      await untilShown(world, 'dev', { state: 'passed' });
      await linger(world);
      const { operation, status } = await world.application('stage');
      expect(operation.initiatedBy.automated).toBeFalsy();
      expect(status.operationState.phase).toBe('Running');
      expect(since.synced()).toEqual(['dev']);

      await world.release('stage');
      await since.ends(phase);
      expect(since.synced()).toEqual(synced);
    }),
  ),

  scenario('case 29: removing the annotations closes the rollout, and nothing more starts', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    await world.apply({ waves: TWO_WAVES, managed: false });
    expect((await since.ends('Aborted')).message).toMatch(/annotation/);
    await world.release('dev');
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    expect(await since.phases()).toEqual(['Aborted']);
    expect((await world.view()).phase).toBe('Unmanaged');
  }),

  scenario('a pause in mid-run claims nothing more, across a restart too, and a resume goes on', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const r2 = await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    await world.pause(true);
    await since.reaches('Paused');
    await world.release('dev');
    await restartBackend(world);
    await untilShown(world, 'dev', { health: 'Healthy' });
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    expect(await world.view()).toMatchObject({ paused: true, phase: 'Paused' });

    await world.pause(false);
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['prod', r2],
    ]);
  }),

  scenario('a pause between rollouts holds the next change until the resume', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.pause(true);
    await untilViewIs(world, 'Paused');
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await linger(world);
    expect(since.operations()).toEqual([]);

    await world.pause(false);
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
  }),
];
