import { scenario } from './scenario';
import {
  everywhere,
  install,
  installWithShortTimeout,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  shown,
  TWO_WAVES,
  untilShown,
  untilViewIs,
  versions,
} from './steps';

const WITH_EXTRA = everywhere(TWO_WAVES, { version: 'v1', extra: true });

export const loops = [
  scenario('case 16: a leftover alone causes no sync, and its member passes with a note', async (world) => {
    const since = await install(world, { waves: TWO_WAVES }, WITH_EXTRA);
    await push(world, { dev: { version: 'v1' } });
    await linger(world);
    await pushUnrelated(world);
    await linger(world);
    await untilShown(world, 'dev', { state: 'passed', sync: 'OutOfSync' });
    await untilViewIs(world, 'Succeeded');
    expect((await shown(world, 'dev')).reason.message).toMatch(/prun/);
    expect(since.synced()).toEqual([]);
    expect((await since.phases()).filter((phase) => phase !== 'Succeeded')).toEqual([]);
    expect((await world.live('dev')).extra).toBe(true);
  }),

  scenario(
    'case 16: a member that changes and keeps a leftover is synced once, and lets the next wave go',
    async (world) => {
      const since = await install(world, { waves: TWO_WAVES }, WITH_EXTRA);
      await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
      await since.ends('Succeeded');
      await world.poll();
      await linger(world);
      expect(since.synced()).toEqual(['dev', 'prod']);
      expect(await since.phases()).toEqual(['Succeeded']);
      expect(await world.live('dev')).toMatchObject({ version: 'v2', extra: true });
      const { state, reason } = await shown(world, 'dev');
      expect(state).toBe('passed');
      expect(reason.message).toMatch(/prun/);
      expect(reason.message).toContain('dev-extra');
    },
  ),

  scenario('case 16: a leftover does not count when the head has moved on either', async (world) => {
    const since = await install(world, { waves: TWO_WAVES }, WITH_EXTRA);
    await pushAndHoldAt(world, 'dev', { dev: { version: 'v2' }, prod: { version: 'v1' } });
    await pushUnrelated(world);
    await world.release('dev');
    await since.ends('Succeeded');
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    expect((await world.live('prod')).extra).toBe(true);
  }),

  scenario('case 17: a permanent difference gets one sync, and a failure that names the resource', async (world) => {
    const since = await installWithShortTimeout(world, { waves: TWO_WAVES });
    await push(world, { dev: { version: 'v2', flaw: 'mutated' }, prod: { version: 'v2' } });
    expect((await since.ends('Failed')).message).toContain('dev-mutated');
    await world.poll();
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    expect(await since.phases()).toEqual(['Failed']);
  }),

  scenario('case 18: under create-only the live Applications decide, not the template', async (world) => {
    const fleet = { waves: TWO_WAVES, applicationsSync: 'create-only' } as const;
    const since = await install(world, { ...fleet, parameter: 'p1' });
    await world.apply({ ...fleet, parameter: 'p2' });
    await linger(world);
    expect(await since.phases()).toEqual([]);

    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await since.ends('Succeeded');
    await linger(world);
    expect(since.synced()).toEqual(['dev', 'prod']);
    expect(await since.phases()).toEqual(['Succeeded']);
    expect(await world.live('prod')).toMatchObject({ version: 'v2', parameter: 'p1' });
  }),

  scenario('case 19: health that flaps with no change pending causes no write', async (world) => {
    await install(world, { waves: TWO_WAVES });
    await linger(world);
    const writes = await world.writes();
    expect(writes).toBeGreaterThan(0);
    for (const health of ['Progressing', 'Healthy', 'Progressing', 'Degraded', 'Healthy'] as const) {
      await world.setHealth('dev', health);
      await untilShown(world, 'dev', { health });
    }
    await linger(world);
    expect(await world.writes()).toBe(writes);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),
];
