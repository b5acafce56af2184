import type { Fleet, World } from '../support/world';
import { untilBaking } from './bake';
import { scenario, simulatorScenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  installThen,
  linger,
  purposeOf,
  push,
  pushAndHoldAt,
  SHORT_TIMEOUT,
  TWO_WAVES,
  untilCalled,
  untilOperationEnds,
  versions,
  type Since,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const FLEET: Fleet = { waves: TWO_WAVES, interruptible: 'git' };
const STRICT = { timeout: SHORT_TIMEOUT, onFailure: 'rollback', notify: ['chat'] };
const SOURCES = [
  ['Git', 'git'],
  ['the repo server', 'repoServer'],
] as const;

const events = (since: Since) => since.told('chat').map(({ event }) => event);

function outlast(world: World, timeout: string): Promise<void> {
  return world.wait(world.backend === 'simulator' ? 400 : parseInt(timeout) + 1);
}

function untilSourceIsUnavailable(world: World): Promise<void> {
  return world.until('the view says that a source is unavailable', async () => {
    const view = await world.view();
    const members = view?.waves.flatMap(({ applications }) => applications) ?? [];
    return [view, ...members].some((each) => each?.reason?.code === 'SourceUnavailable');
  });
}

/** Argo CD's connection to a repo server that was gone takes some seconds to come back. */
function pollUntilCompared(world: World): Promise<void> {
  return world.until('Argo CD compares again', async () => {
    await world.poll();
    const applications = await Promise.all(TWO_WAVES.flat().map((name) => world.application(name)));
    return applications.every(({ status }) => status.sync.status !== 'Unknown');
  });
}

async function expectUndisturbed(world: World, since: Since): Promise<void> {
  await since.ends('Succeeded');
  expect(await since.phases()).toEqual(['Succeeded']);
  expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
  expect(events(since)).not.toContain('failed');
}

export const outages = [
  ...SOURCES.flatMap(([what, outage]) => [
    scenario(`an outage of ${what} leaves an idle set Succeeded`, async (world) => {
      const since = await installThen(world, { ...FLEET, policy: { notify: ['chat'] } });
      const end = await world.interrupt(outage);
      await world.poll();
      expect((await world.application('dev')).status.sync.status).toBe('Unknown');
      await linger(world);
      expect((await world.view()).phase).toBe('Succeeded');

      await end();
      await pollUntilCompared(world);
      await linger(world);
      expect((await world.view()).phase).toBe('Succeeded');
      expect([...(await since.phases()), ...events(since), ...since.operations()]).toEqual([]);
    }),

    scenario(`a rollout waits out an outage of ${what} that is longer than its timeout`, async (world) => {
      const since = await installThen(world, { ...FLEET, policy: { ...STRICT, timeout: '12s' } });
      await pushAndHoldAt(world, 'dev', V2);
      await untilOperationEnds(world, 'dev');
      const end = await world.interrupt(outage);
      await world.poll();
      await world.release('dev');
      await untilSourceIsUnavailable(world);
      await outlast(world, '12s');
      await end();
      await pollUntilCompared(world);
      await expectUndisturbed(world, since);
    }),

    simulatorScenario(`a change that is noticed just before an outage of ${what} goes out after it`, async (world) => {
      const since = await installThen(world, { ...FLEET, policy: STRICT });
      await world.stopBackend();
      await push(world, V2);
      const end = await world.interrupt(outage);
      await world.startBackend();
      await untilSourceIsUnavailable(world);
      await outlast(world, SHORT_TIMEOUT);
      await end();
      await world.poll();
      await expectUndisturbed(world, since);
    }),

    simulatorScenario(`a bake that ends in an outage of ${what} fails nothing`, async (world) => {
      const since = await installThen(world, { ...FLEET, policy: STRICT, settings: [{ bake: '5m' }] });
      await push(world, V2);
      await untilBaking(world);
      const end = await world.interrupt(outage);
      await outlast(world, SHORT_TIMEOUT);
      await end();
      await world.poll();
      await expectUndisturbed(world, since);
    }),
  ]),

  simulatorScenario('a sync that fails for want of the repo server is sent again', async (world) => {
    const since = await installThen(world, { ...FLEET, policy: STRICT });
    await push(world, V2);
    await world.until('prod is sent a sync', () => since.synced().includes('prod'));
    const end = await world.interrupt('repoServer');
    await untilOperationEnds(world, 'prod');
    expect((await world.application('prod')).status.operationState.phase).toBe('Error');
    await outlast(world, SHORT_TIMEOUT);
    await end();
    await world.poll();
    await expectUndisturbed(world, since);
  }),

  simulatorScenario('pruning that an outage defeats is sent again, and the sync before it is not', async (world) => {
    const policy = { mode: 'manual', prune: true };
    const contents = { dev: { version: 'v1', extra: true }, prod: { version: 'v1' } };
    const since = await installThen(world, { ...FLEET, policy }, contents);
    const revision = await world.commit(V2);
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await world.act({ action: 'start', exact: true, revision });
    await world.until('dev is sent its pruning', () => since.syncs().length > 1);
    const end = await world.interrupt('repoServer');
    await untilOperationEnds(world, 'dev');
    expect((await world.live('dev')).extra).toBe(true);
    await end();
    await pollUntilCompared(world);
    await since.ends('Succeeded');
    expect(await world.live('dev')).toMatchObject({ version: 'v2', extra: false });
    expect(since.syncs().map(purposeOf)).toEqual(['sync', 'prune', 'prune', 'sync']);
  }),

  ...(
    [
      ['answers 422', 422, scenario],
      ['answers 503', 503, simulatorScenario],
      ['is unreachable', 0, simulatorScenario],
    ] as const
  ).map(([what, status, define]) =>
    define(`a check waits, beyond its timeout, for a Prometheus that ${what}`, async (world) => {
      const check = { prometheus: 'metrics', query: 'sum(errors)', max: 0.01, interval: '1s', timeout: '3s' };
      const policy = { onFailure: 'rollback', notify: ['chat'] };
      const since = await installThen(world, { waves: TWO_WAVES, policy, settings: [{ after: [check] }] });
      world.answer('metrics', { status });
      await push(world, V2);
      await untilCalled(world, 'metrics');
      await outlast(world, check.timeout);
      expect(since.synced()).toEqual(['dev']);
      world.answer('metrics', { value: 0 });
      await expectUndisturbed(world, since);
    }),
  ),

  simulatorScenario('a rollout waits for a generator that fails for a while', async (world) => {
    const since = await installThen(world, { ...FLEET, interruptible: 'generator', policy: { notify: ['chat'] } });
    const end = await world.interrupt('generator');
    await push(world, V2);
    await linger(world);
    expect(since.operations()).toEqual([]);
    await end();
    await expectUndisturbed(world, since);
  }),

  scenario(
    'a generator that keeps failing fails the rollout, is told, and needs nobody once it works',
    async (world) => {
      const policy = { timeout: SHORT_TIMEOUT, notify: ['chat'] };
      const fleet: Fleet = { waves: TWO_WAVES, interruptible: 'generator', policy };
      const since = await installThen(world, fleet);
      const end = await world.interrupt('generator');
      await push(world, V2);
      expect((await since.ends('Failed')).message).toContain('generator');
      await world.until('the failure is told', () => events(since).includes('failed'));
      await linger(world);
      expect(await since.phases()).toEqual(['Failed']);
      expect(since.operations()).toEqual([]);

      await end();
      await since.ends('Succeeded', 2);
      expect(since.synced()).toEqual(['dev', 'prod']);
    },
  ),
];
