import { startBackend } from '../../server/api/backend';
import { everywhere, follow, install, push } from '../scenarios/steps';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => `${prefix}-${index}`);

let world: SimulatedWorld;
/** When the backend sent each refresh and operation. */
let sent: number[];

async function limitTo(requestsPerSecond: number) {
  sent = [];
  world = await createSimulatedWorld({
    start({ cluster, ...options }) {
      const patch = (kind, ...rest: [never, never]) => {
        if (kind === 'Application' || kind === 'ApplicationSet') sent.push(options.clock.now());
        return cluster.patch(kind, ...rest);
      };
      return startBackend({ ...options, cluster: { ...cluster, patch }, requestsPerSecond });
    },
  });
}
afterEach(() => world.close());

const mostWithin = (seconds: number) =>
  Math.max(...sent.map((from) => sent.filter((at) => at >= from && at < from + seconds * 1000).length));

test.each([1, 10])('three sets together keep to %d a second, after a burst of as many, and use it', async (rate) => {
  await limitTo(rate);
  const sets = ['a', 'b', 'c'].map((name) => ({ name, waves: [names(`${name}-dev`, 2), names(`${name}-prod`, 30)] }));
  for (const { name, waves } of sets) await install(world.set(name), { waves });
  const followed = await Promise.all(sets.map(({ name }) => follow(world.set(name))));
  await world.commit(
    everywhere(
      sets.flatMap(({ waves }) => waves),
      { version: 'v2' },
    ),
  );
  await world.poll('a-dev-0', 'b-dev-0', 'c-dev-0');
  for (const since of followed) expect(await since.ends('Succeeded')).toMatchObject({ counts: { synced: 32 } });

  expect(mostWithin(1)).toBeLessThanOrEqual(2 * rate);
  expect(mostWithin(10)).toBeLessThanOrEqual(11 * rate);
  expect(mostWithin(10)).toBeGreaterThanOrEqual(9 * rate);
});

test('those that wait for the limit say so, and their timeouts do not count', async () => {
  await limitTo(1);
  const waves = [names('app', 40)];
  const since = await install(world, { waves, policy: { timeout: '15s' } });
  await push(world, everywhere(waves, { version: 'v2' }));
  await world.until('ten are synced', () => since.synced().length === 10);
  const last = (await world.view()).waves[0].applications.at(-1);
  expect(last.reason).toMatchObject({ code: 'Throttled', message: expect.stringContaining(last.name) });
  expect(await since.ends('Succeeded')).toMatchObject({ counts: { synced: 40, failed: 0 } });
});

test('a pause stops the syncs that wait for the limit', async () => {
  await limitTo(1);
  const waves = [names('app', 20)];
  const since = await install(world, { waves });
  await push(world, everywhere(waves, { version: 'v2' }));
  await world.until('three are synced', () => since.synced().length === 3);
  await world.pause(true);
  await world.wait(60);
  expect(since.synced()).toHaveLength(3);
});

test('a set that wants all of the limit delays each hand-over of a small one by less than a second', async () => {
  await limitTo(10);
  const [small, large] = [names('small', 4).map((name) => [name]), [names('large', 200)]];
  await install(world.set('small'), { waves: small });
  await install(world.set('large'), { waves: large, style: 'labels' });
  async function timeSmall(version: string) {
    const since = await follow(world.set('small'));
    const synced = () => since.synced().filter((name) => name.startsWith('small')).length;
    await world.commit(everywhere(small, { version }));
    await world.poll(...small.flat());
    const times = [];
    while (times.length < small.length) {
      await world.until('the next is synced', () => synced() > times.length);
      times.push(world.now());
    }
    await since.ends('Succeeded');
    return times.slice(1).map((time, index) => time - times[index]);
  }
  const alone = await timeSmall('v2');
  await world.wait(10);

  const ofLarge = await follow(world.set('large'));
  await world.commit(everywhere([...small, ...large], { version: 'v3' }));
  await world.poll(...large.flat());
  await world.until('the large set is under way', () => ofLarge.synced().length > 20);
  const beside = await timeSmall('v3');
  expect(await ofLarge.phases()).toEqual(['Running']);
  expect(Math.max(...beside.map((time, index) => time - alone[index]))).toBeLessThan(1000);
});
