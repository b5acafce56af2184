import { everywhere, follow, install, pushUnrelated } from '../scenarios/steps';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

/** When each step was taken. */
const mockTimes: number[] = [];
jest.mock('../../server/engine/step', () => {
  const { step } = jest.requireActual('../../server/engine/step');
  return { step: (snapshot, ...rest) => (mockTimes.push(snapshot.now), step(snapshot, ...rest)) };
});

const wavesOf = (size: number) => {
  const names = Array.from({ length: size }, (_, index) => `app-${String(index).padStart(3, '0')}`);
  return [names.slice(0, 2), names.slice(2, size / 2), names.slice(size / 2)];
};

let world: SimulatedWorld;
beforeEach(async () => {
  world = await createSimulatedWorld({ pace: { apply: 20, workload: 50, compare: 10, cacheLag: 10 } });
});
afterEach(() => world.close());

test('between rollouts a poll costs no step, and a commit that changes nothing costs fewer than it has events', async () => {
  await install(world, { waves: wavesOf(200), style: 'labels' });
  await world.wait(60);
  mockTimes.length = 0;
  await world.poll();
  await world.wait(60);
  expect(mockTimes).toEqual([]);

  await pushUnrelated(world);
  await world.wait(60);
  expect(mockTimes.length).toBeGreaterThan(0);
  expect(mockTimes.length).toBeLessThan(100);
});

test.each([3, '50%', '100%'])(
  'at maxParallel %s a wide rollout rests between steps, and ends amid a newer commit, a hold and a timeout',
  async (maxParallel) => {
    const waves = wavesOf(120);
    await install(world, { waves, style: 'labels', policy: { maxParallel, maxFailures: 1, timeout: '20s' } });
    const since = await follow(world);
    mockTimes.length = 0;
    await world.hold('app-030');
    await world.commit(everywhere(waves, { version: 'v2' }));
    await world.poll('app-000');
    await world.until('the second wave is under way', () => since.synced().length > 10);
    await world.act({ action: 'hold', application: 'app-100' });
    await pushUnrelated(world);
    expect(await since.ends('Succeeded')).toMatchObject({ counts: { passed: 118, failed: 1, setAside: 1 } });
    expect(Math.min(...mockTimes.slice(1).map((time, index) => time - mockTimes[index]))).toBeGreaterThan(0);
  },
);
