import { scenario } from './scenario';
import {
  everywhere,
  install,
  linger,
  push,
  pushAndHoldAt,
  shown,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilShown,
  versions,
} from './steps';

export const falseSuccess = [
  scenario(
    'case 9: a first wave that does not render fails with the message of Argo CD, until a fix',
    async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await push(world, { dev: { version: 'v2', flaw: 'unrenderable' }, prod: { version: 'v2' } });
      const { message } = await since.ends('Failed');
      expect(message).toContain('dev');
      expect(message).toContain('does not render');
      expect((await world.application('dev')).status.health.status).toBe('Healthy');
      await world.poll();
      await linger(world);
      expect(since.synced()).toEqual([]);
      expect(await since.phases()).toEqual(['Failed']);

      const r3 = await push(world, { dev: { version: 'v2' } });
      await since.ends('Succeeded', 2);
      expect(since.sent()).toEqual([
        ['dev', r3],
        ['prod', r3],
      ]);
    },
  ),

  scenario('case 9: a later wave that does not render fails with the message of Argo CD', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    await push(world, {
      ...everywhere(THREE_WAVES, { version: 'v2' }),
      stage: { version: 'v2', flaw: 'unrenderable' },
    });
    const { message } = await since.ends('Failed');
    expect(message).toContain('stage');
    expect(message).toContain('does not render');
    await world.poll();
    await linger(world);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v1', 'v1']);
    expect(await since.phases()).toEqual(['Failed']);
  }),

  scenario('case 9: a render error at a newer commit is no verdict on the pin', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    const r2 = await pushAndHoldAt(world, 'dev', everywhere(THREE_WAVES, { version: 'v2' }));
    await push(world, { stage: { version: 'v3', flaw: 'unrenderable' } });
    await world.release('dev');
    await since.ends('Succeeded');
    expect(since.sent().slice(0, 3)).toEqual(THREE_WAVES.map(([application]) => [application, r2]));
    expect((await since.ends('Failed', 2)).message).toContain('does not render');
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v2']);
  }),

  scenario('case 9: while a newer commit does not render, a change of health is still found', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    await untilOperationEnds(world, 'dev');
    await push(world, { dev: { version: 'v3', flaw: 'unrenderable' } });
    await world.wait(5);
    await world.release('dev');
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  scenario('case 9: while a newer commit does not render, the end of a relapse is still found', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    await pushAndHoldAt(world, 'stage', everywhere(THREE_WAVES, { version: 'v2' }));
    await world.setHealth('dev', 'Degraded');
    await world.until('dev holds the rollout', async () => (await shown(world, 'dev'))?.reason?.code === 'Degraded');
    await push(world, { dev: { version: 'v3', flaw: 'unrenderable' } });
    await world.setHealth('dev', 'Healthy');
    await world.release('stage');
    await since.ends('Succeeded');
  }),

  scenario('case 10: a failed PostSync hook fails a member that is Synced and Healthy', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
    expect((await since.ends('Failed')).message).toContain('dev-hook');
    await untilShown(world, 'dev', { state: 'failed', sync: 'Synced', health: 'Healthy', unproved: true });
    await world.poll();
    await linger(world);
    expect(await shown(world, 'prod')).toMatchObject({ state: 'pending', synced: false });
    expect(since.synced()).toEqual(['dev']);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
    expect(await since.phases()).toEqual(['Failed']);
  }),

  scenario('case 10: a failure claims nothing more in its own wave either', async (world) => {
    const waves = [['east', 'west']];
    const since = await install(world, { waves, policy: { maxParallel: 1 } });
    await push(world, { east: { version: 'v2', hook: 'fails' }, west: { version: 'v2' } });
    await since.ends('Failed');
    await linger(world);
    expect(since.synced()).toEqual(['east']);
  }),

  ...['dev', 'stage'].map((broken) =>
    scenario(`case 9: ${broken}, with two sources, fails when it does not render`, async (world) => {
      const since = await install(world, { waves: THREE_WAVES, sources: 'valuesRef' });
      await push(world, { [broken]: { version: 'v2', flaw: 'unrenderable' }, prod: { version: 'v2' } });
      const { message } = await since.ends('Failed');
      expect(message).toContain(broken);
      expect(message).toContain('does not render');
      await world.poll();
      await linger(world);
      expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
      expect(await since.phases()).toEqual(['Failed']);
    }),
  ),
];
