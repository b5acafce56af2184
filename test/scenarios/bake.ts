import type { World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  everywhere,
  installThen,
  linger,
  onClusters,
  push,
  pushUnrelated,
  TWO_WAVES,
  untilReasonIs,
  untilRuns,
  untilShown,
  versions,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const WIDE = [['dev', 'test'], ['prod']];

/** Waits for a wave to bake, and returns when that will end. */
export async function untilBaking(world: World): Promise<number> {
  let end: string | undefined;
  await world.until(
    'a wave bakes',
    async () => (end = (await world.view())?.waves.find(({ bakeEndsAt }) => bakeEndsAt)?.bakeEndsAt),
  );
  return Date.parse(end);
}

export const bake = [
  scenario('the next wave waits for the bake, whose clock runs on through a restart', async (world) => {
    const seconds = world.backend === 'simulator' ? 600 : 6;
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: `${seconds}s` }] });
    const pushedAt = world.now();
    await push(world, V2);
    const end = await untilBaking(world);
    expect(end).toBeGreaterThanOrEqual(pushedAt + seconds * 1000);
    await world.stopBackend();
    await world.wait(seconds / 3);
    await world.startBackend();

    const ends = new Set([end]);
    await world.until('prod is sent a sync', async () => {
      const shown = (await world.view())?.waves[0].bakeEndsAt;
      if (shown) ends.add(Date.parse(shown));
      return since.synced().includes('prod');
    });
    expect([...ends]).toEqual([end]);
    expect(world.now()).toBeGreaterThanOrEqual(end);
    if (world.backend === 'simulator') expect(world.now()).toBeLessThan(end + 5000);
    await since.ends('Succeeded');
  }),

  scenario('a member that degrades in the bake fails the wave at once', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '2h' }] });
    await push(world, V2);
    await untilBaking(world);
    await world.setHealth('dev', 'Degraded');
    expect(await since.ends('Failed')).toMatchObject({
      reason: 'DegradedInBake',
      message: expect.stringContaining('dev'),
    });
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
  }),

  scenario('a cluster that stops answering does not pass its bake, though Argo CD calls it Healthy', async (world) => {
    const clusters = onClusters({ dev: {} });
    const since = await installThen(world, { waves: TWO_WAVES, clusters, settings: [{ bake: '6s', timeout: '15s' }] });
    await push(world, V2);
    await untilBaking(world);
    world.cutCluster('dev');
    await untilReasonIs(world, 'ProbeFailed');
    expect((await world.view()).reason.message).toContain('failed to discover server resources');
    expect((await since.ends('Failed')).message).toContain('dev');
    expect((await world.application('dev')).status.health.status).toBe('Healthy');
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('a member that degraded while the backend was down does not pass the bake', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '10m' }] });
    await push(world, V2);
    await untilBaking(world);
    await world.stopBackend();
    await world.setHealth('dev', 'Degraded');
    await world.wait(900);
    await world.startBackend();
    await since.ends('Failed');
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('a member that degrades in the bake counts against maxFailures', async (world) => {
    const since = await installThen(world, { waves: WIDE, settings: [{ bake: '10m', maxFailures: 1 }] });
    await push(world, everywhere(WIDE, { version: 'v2' }));
    const end = await untilBaking(world);
    await world.setHealth('test', 'Degraded');
    await untilShown(world, 'test', { state: 'failed' });
    expect((await since.ends('Succeeded')).message).toContain('1 failed');
    expect(world.now()).toBeGreaterThanOrEqual(end);
    expect((await world.live('prod')).version).toBe('v2');
  }),

  simulatorScenario('a member that is Progressing at the end of the bake holds the next wave', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '1m' }] });
    await push(world, V2);
    await untilBaking(world);
    await world.setHealth('dev', 'Progressing');
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    await world.setHealth('dev', 'Healthy');
    await since.ends('Succeeded');
  }),

  simulatorScenario('a failed bake is done again in full after an unrelated commit', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '10m' }] });
    await push(world, V2);
    await untilBaking(world);
    await world.setHealth('dev', 'Degraded');
    await since.ends('Failed');
    await world.setHealth('dev', 'Healthy');
    const againAt = world.now();
    await pushUnrelated(world);
    await untilReasonIs(world, 'Baking');
    await world.until('prod is sent a sync', () => since.synced().includes('prod'));
    expect(world.now()).toBeGreaterThanOrEqual(againAt + 600_000);
  }),

  simulatorScenario("unrelated commits and a pause do not stop the bake's clock", async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '10m' }] });
    const r2 = await push(world, V2);
    await untilBaking(world);
    await pushUnrelated(world);
    await world.pause(true);
    await world.wait(900);
    expect(since.synced()).toEqual(['dev']);
    await world.pause(false);
    await world.wait(30);
    expect(await since.phases()).toEqual(['Succeeded']);
    expect(since.sent().at(-1)).toEqual(['prod', r2]);
  }),

  scenario('a change of the template during the bake of the last wave is taken for no edit', async (world) => {
    const fleet = { waves: [['dev']], parameter: 'p1', policy: { bake: '10s' } };
    const since = await installThen(world, fleet);
    await push(world, { dev: { version: 'v2' } });
    await untilReasonIs(world, 'Baking');
    await world.apply({ ...fleet, parameter: 'p2' });
    await since.ends('Succeeded');
    await untilRuns(world, 'dev', { version: 'v2', parameter: 'p2' });
  }),
];
