import { everywhere, follow, install, push, pushUnrelated } from '../scenarios/steps';
import { auditShortcuts } from '../support/simulated/shortcuts';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

/** How many members each step was given. */
const mockSizes: number[] = [];
jest.mock('../../server/engine/step', () => {
  const { step } = jest.requireActual('../../server/engine/step');
  return { step: (snapshot, ...rest) => (mockSizes.push(snapshot.members.size), step(snapshot, ...rest)) };
});

const wavesOf = (size: number) => {
  const names = Array.from({ length: size }, (_, index) => `app-${String(index).padStart(3, '0')}`);
  return [names.slice(0, 2), names.slice(2, size / 2), names.slice(size / 2)];
};
const QUICK = { apply: 20, workload: 50, compare: 10, cacheLag: 10 };

async function inWorld<T>(play: (world: SimulatedWorld) => Promise<T>, lean = true) {
  const world = await createSimulatedWorld({ pace: QUICK, lean });
  const result = await play(world);
  await world.close();
  return result;
}

test.each([1, '100%'])(
  'at maxParallel %s, the looks at each member do not grow with the fleet',
  async (maxParallel) => {
    const looksPerMember = (size: number) =>
      inWorld(async (world) => {
        const waves = wavesOf(size);
        const since = await install(world, { waves, style: 'labels', policy: { maxParallel } });
        mockSizes.length = 0;
        await push(world, everywhere(waves, { version: 'v2' }));
        await since.ends('Succeeded');
        return mockSizes.reduce((sum, each) => sum + each) / size;
      });
    expect(await looksPerMember(400)).toBeLessThan(1.5 * (await looksPerMember(100)));
  },
);

test('between rollouts, neither a poll nor a commit that changes nothing costs a step', () =>
  inWorld(async (world) => {
    await install(world, { waves: wavesOf(40), style: 'labels' });
    await world.wait(60);
    mockSizes.length = 0;
    await world.poll();
    await pushUnrelated(world);
    await world.wait(60);
    expect(mockSizes).toEqual([]);
  }));

test.each([3, '50%', '100%'])(
  'at maxParallel %s, short steps decide as whole ones do, amid a newer commit, a hold and a timeout',
  (maxParallel) =>
    inWorld(async (world) => {
      const waves = wavesOf(120);
      const policy = { maxParallel, maxFailures: 1, timeout: '20s' };
      await install(world, { waves, style: 'labels', policy });
      const [since, audit] = [await follow(world), auditShortcuts()];
      try {
        await world.hold('app-030');
        await world.commit(everywhere(waves, { version: 'v2' }));
        await world.poll('app-000');
        await world.until('the second wave is under way', () => since.synced().length > 10);
        await world.act({ action: 'hold', application: 'app-100' });
        await pushUnrelated(world);
        const counts = { passed: 118, failed: 1, setAside: 1 };
        expect(await since.ends('Succeeded')).toMatchObject({ counts });
      } finally {
        audit.stop();
      }
      expect(audit.differences).toEqual([]);
      expect(audit.cruising).toBeGreaterThan(50);
    }, false),
);
