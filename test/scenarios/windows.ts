import type { SyncWindow } from '../../server/argocd/objects';
import { scenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  install,
  linger,
  push,
  pushAndHoldAt,
  shown,
  TWO_WAVES,
  untilShown,
  versions,
} from './steps';

const ALWAYS_DENY: SyncWindow = { kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'] };

/** A window that began on the minute, `hoursAgo` hours before `now`, and lasts `seconds` beyond that time. */
function windowAround(kind: string, now: number, seconds: number, hoursAgo = 0): SyncWindow {
  const time = new Date(now - hoursAgo * 3_600_000);
  return {
    kind,
    schedule: `${time.getUTCMinutes()} ${time.getUTCHours()} * * *`,
    duration: `${time.getUTCSeconds() + seconds}s`,
    timeZone: 'UTC',
    applications: ['*'],
  };
}

export const windows = [
  ...[
    { name: 'a deny window', window: () => ALWAYS_DENY },
    { name: 'a deny window that allows manual syncs', window: () => ({ ...ALWAYS_DENY, manualSync: true }) },
    { name: 'an allow window that is over', window: (now: number) => windowAround('allow', now, 60, 6) },
  ].map(({ name, window }) =>
    scenario(`case 24: nothing is sent under ${name}, and the rollout goes on once it is removed`, async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await world.setWindows([window(world.now())]);
      await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
      expect((await since.reaches('Waiting')).message).toMatch(/window/);
      await linger(world);
      expect(since.operations()).toEqual([]);
      expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);

      await world.setWindows([]);
      await since.ends('Succeeded');
      expect(since.synced()).toEqual(['dev', 'prod']);
      expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
    }),
  ),

  scenario('case 24: the rollout starts promptly when a window runs out, and the wait is not timed', async (world) => {
    const waves = [['dev']];
    const since = await install(world, { waves });
    await world.apply({ waves, policy: { timeout: '10s' } });
    const closedAt = world.now();
    await world.setWindows([windowAround('deny', closedAt, 15)]);
    await push(world, { dev: { version: 'v2' } });
    await since.reaches('Waiting');
    await world.until('dev is sent a sync', () => since.syncs().length > 0);
    const waited = (world.now() - closedAt) / 1000;
    expect(waited).toBeGreaterThanOrEqual(14);
    expect(waited).toBeLessThan(25);
    await since.ends('Succeeded');
  }),

  scenario('case 24: a window that closes in mid-run holds the waves that are left', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    await world.setWindows([{ ...ALWAYS_DENY, applications: ['prod'] }]);
    await linger(world);
    await world.release('dev');
    expect((await since.reaches('Waiting')).message).toContain('prod');
    await linger(world);
    expect(since.operations().map(({ application }) => application)).not.toContain('prod');

    await world.setWindows([]);
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario('case 25: a member behind a window takes no slot, and the next wave waits and says why', async (world) => {
    const waves = [['dev-eu', 'dev-us'], ['prod']];
    const since = await install(world, { waves, policy: { maxParallel: 1 } });
    await world.setWindows([{ ...ALWAYS_DENY, applications: ['dev-eu'] }]);
    await push(world, everywhere(waves, { version: 'v2' }));
    await untilShown(world, 'dev-us', { state: 'passed', synced: true });
    await since.reaches('Waiting');
    await linger(world);
    const { reason } = await world.view();
    expect(reason.message).toContain('dev-eu');
    expect(reason.message).toMatch(/window/);
    expect((await shown(world, 'dev-eu')).state).toBe('waiting');
    expect(since.synced()).toEqual(['dev-us']);

    await world.setWindows([]);
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev-us', 'dev-eu', 'prod']);
  }),
];
