import type { Content } from '../../server/demo/content';
import type { World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  everywhere,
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

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const V3 = everywhere(TWO_WAVES, { version: 'v3' });
const DEGRADING: Record<string, Content> = { ...V2, dev: { version: 'v2', fate: 'degrades' } };

/** Far longer than a fix may wait. */
const SLOW_BACKOFF = { duration: '2m', factor: 1 };
const PROMPTLY = 30;

async function operationOf(world: World, application: string) {
  return (await world.application(application)).status.operationState;
}

function untilRetrying(world: World, application: string): Promise<void> {
  return world.until(`${application} is retrying`, async () => (await operationOf(world, application))?.retryCount > 0);
}

function untilProdRuns(world: World, version: string, seconds: number): Promise<void> {
  const what = `prod runs ${version} within ${seconds} seconds`;
  return world.until(what, async () => (await world.live('prod')).version === version, seconds);
}

const FAILING_SYNCS: { what: string; retry: object; bad: Content; fixed: Content }[] = [
  {
    what: 'a failing PreSync hook',
    retry: { limit: 5 },
    bad: { version: 'v2', preSync: 'fails' },
    fixed: { version: 'v2', preSync: 'passes' },
  },
  {
    // The rest was applied, so the fix leaves the Application Synced.
    what: 'a refused resource, without a limit',
    retry: { limit: -1, refresh: true },
    bad: { version: 'v2', flaw: 'unappliable' },
    fixed: { version: 'v2' },
  },
];

export const badReleases = [
  simulatorScenario(
    'by default two minutes of Degraded fail a release, which is told and rolled back',
    async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, policy: { notify: ['chat'], onFailure: 'rollback' } });
      await push(world, DEGRADING);
      await untilRuns(world, 'dev', { health: 'Degraded' });
      const degradedAt = world.now();
      await world.until('the failure is told', () => since.told('chat').some(({ event }) => event === 'failed'));
      expect(world.now() - degradedAt).toBeGreaterThanOrEqual(120_000);
      expect(world.now() - degradedAt).toBeLessThan(135_000);
      expect((await since.ends('Failed')).reason).toBe('StayedDegraded');
      await since.ends('RolledBack', 2);
      expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
    },
  ),

  scenario('degradedTimeout says how long a member may be Degraded', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { degradedTimeout: '3s' } });
    const pushedAt = world.now();
    await push(world, DEGRADING);
    expect(await since.ends('Failed')).toMatchObject({
      reason: 'StayedDegraded',
      message: expect.stringContaining('dev'),
    });
    expect(world.now() - pushedAt).toBeGreaterThanOrEqual(3000);
    expect(world.now() - pushedAt).toBeLessThan(PROMPTLY * 1000);
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('a break in being Degraded starts the two minutes again', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', V2);
    for (const health of ['Degraded', 'Progressing', 'Degraded', 'Progressing', 'Degraded'] as const) {
      await world.setHealth('dev', health);
      await world.wait(100);
    }
    await world.setHealth('dev', 'Healthy');
    await since.ends('Succeeded');
  }),

  simulatorScenario('a Degraded member fails in two minutes while its sync is still being retried', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, syncPolicy: { retry: { limit: -1 } } });
    await push(world, { ...V2, dev: { version: 'v2', fate: 'degrades', hook: 'passes' } });
    await untilRuns(world, 'dev', { health: 'Degraded' });
    await world.wait(150);
    expect(await since.phases()).toEqual(['Failed']);
    expect(since.synced()).toEqual(['dev']);
  }),

  ...FAILING_SYNCS.map(({ what, retry, bad, fixed }) =>
    scenario(`a fix does not wait behind the retries of ${what}`, async (world) => {
      const since = await install(world, {
        waves: TWO_WAVES,
        syncPolicy: { retry: { ...retry, backoff: SLOW_BACKOFF } },
      });
      await push(world, { ...V2, dev: bad });
      await untilRetrying(world, 'dev');
      const fix = await push(world, { dev: fixed });
      await untilProdRuns(world, 'v2', PROMPTLY);
      await since.ends('Succeeded', 2);
      expect(await since.phases()).toEqual(['Superseded', 'Succeeded']);
      expect(since.sent().slice(1)).toEqual([
        ['dev', fix],
        ['prod', fix],
      ]);
    }),
  ),

  scenario('a fix does not wait behind a sync whose workload never gets ready', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { degradedTimeout: '3s' } });
    await push(world, { ...V2, dev: { version: 'v2', fate: 'hangs', hook: 'passes' } });
    await untilRuns(world, 'dev', { version: 'v2' });
    await push(world, V3);
    await untilProdRuns(world, 'v3', PROMPTLY);
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'dev', 'prod']);
  }),

  ...(
    [
      ['in its sync', 'passes'],
      ['after its sync', undefined],
    ] as const
  ).map(([when, hook]) =>
    simulatorScenario(`by default a fix waits two minutes at most for a workload that hangs ${when}`, async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await push(world, { ...V2, dev: { version: 'v2', fate: 'hangs', hook } });
      await untilRuns(world, 'dev', { version: 'v2' });
      await push(world, V3);
      await untilProdRuns(world, 'v3', 120 + PROMPTLY);
      await since.ends('Succeeded', 2);
      expect(since.synced()).toEqual(['dev', 'dev', 'prod']);
    }),
  ),

  simulatorScenario('a sync that waits for a slow workload does not give way to an unrelated commit', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', { ...V2, dev: { version: 'v2', hook: 'passes' } });
    await pushUnrelated(world);
    await world.wait(600);
    await world.release('dev');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario("a person's sync is not terminated for a fix, however long it retries", async (world) => {
    const since = await install(world, {
      waves: TWO_WAVES,
      syncPolicy: { retry: { limit: -1, backoff: SLOW_BACKOFF } },
    });
    await world.stopBackend();
    const bad = await push(world, { ...V2, dev: { version: 'v2', preSync: 'fails' } });
    await world.syncByHand('dev');
    await untilRetrying(world, 'dev');
    await push(world, V3);
    await world.startBackend();
    await world.until('a rollout is open', async () => (await since.phases()).length > 0);
    await linger(world);
    await linger(world);
    expect(await operationOf(world, 'dev')).toMatchObject({ phase: 'Running', operation: { sync: { revision: bad } } });
    expect(since.synced()).toEqual([]);
  }),
];
