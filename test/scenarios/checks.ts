import type { EndpointName, Reply, World } from '../support/world';
import { untilBaking } from './bake';
import { scenario, simulatorScenario } from './scenario';
import {
  actOnLatest,
  approve,
  everywhere,
  installThen,
  linger,
  push,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
  untilCalled,
  untilResolvedBy,
  versions,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const QA = { webhook: 'qa', interval: '1s' };
const BOARD = { webhook: 'board', interval: '1s' };
const ERRORS = { prometheus: 'metrics', query: 'sum(errors)', max: 0.01, interval: '1s' };

/** Installs two waves, the first with these settings. */
const installWith = (world: World, settings: Record<string, unknown>) =>
  installThen(world, { waves: TWO_WAVES, settings: [settings] });

/** The last reply is repeated. */
function answerInTurn(world: World, endpoint: EndpointName, ...replies: Reply[]): void {
  world.answer(endpoint, () => (replies.length > 1 ? replies.shift() : replies[0]));
}

const keysOf = (world: World, endpoint: EndpointName) => world.calls(endpoint).map((call) => call.idempotencyKey);
const checksShown = async (world: World) => (await world.view()).waves[0].checks;

export const checks = [
  scenario('a wave waits for the webhooks before and after it, for as long as they say 202', async (world) => {
    const since = await installWith(world, { before: [BOARD], after: [QA] });
    world.answer('board', { status: 202 });
    world.answer('qa', { status: 202 });
    await push(world, V2);
    await untilCalled(world, 'board', 2);
    expect(since.synced()).toEqual([]);
    expect(world.calls('qa')).toEqual([]);

    world.answer('board', { status: 204 });
    await untilCalled(world, 'qa');
    expect(await world.live('dev')).toMatchObject({ version: 'v2', health: 'Healthy' });
    await untilCalled(world, 'qa', 2);
    expect(since.synced()).toEqual(['dev']);
    expect(await checksShown(world)).toMatchObject([
      { when: 'before', state: 'passed' },
      { when: 'after', state: 'asking', last: { outcome: 'pending' } },
    ]);

    world.answer('qa', { status: 200 });
    await since.ends('Succeeded');
    const asked = { rollout: (await world.rollouts()).at(-1).metadata.name, wave: 1, applications: ['dev'] };
    expect(world.calls('board')[0]).toMatchObject({ ...asked, when: 'before' });
    expect(world.calls('qa')[0]).toMatchObject({ ...asked, when: 'after' });
    expect(new Set([...keysOf(world, 'board'), ...keysOf(world, 'qa')]).size).toBe(2);
  }),

  simulatorScenario('a 4xx before a wave fails the rollout with nothing synced, until a retry', async (world) => {
    const since = await installWith(world, { before: [BOARD], maxFailures: 1 });
    world.answer('board', { status: 403 });
    await push(world, V2);
    expect(await since.ends('Failed')).toMatchObject({
      reason: 'CheckFailed',
      message: expect.stringContaining('board'),
    });
    await linger(world);
    expect(since.synced()).toEqual([]);
    expect(world.calls('board')).toHaveLength(1);

    world.answer('board', { status: 200 });
    await actOnLatest(world, { action: 'retry' });
    await since.ends('Succeeded', 2);
    expect(new Set(keysOf(world, 'board')).size).toBe(2);
  }),

  simulatorScenario(
    'the approval comes before the webhook, and a wave with nothing to sync needs neither',
    async (world) => {
      const since = await installThen(world, {
        waves: TWO_WAVES,
        policy: { newHooks: 'ignore' },
        settings: [{ approval: true, before: [BOARD], after: [QA] }],
      });
      await push(world, { prod: { version: 'v2' } });
      await since.ends('Succeeded');
      await push(world, V2);
      await untilResolvedBy(world, 'approve');
      await linger(world);
      expect([...world.calls('board'), ...world.calls('qa')]).toEqual([]);
      await approve(world);
      await since.ends('Succeeded', 2);
      expect([world.calls('board').length, world.calls('qa').length]).toEqual([1, 1]);
    },
  ),

  ...(
    [
      ['a webhook that answers 503', QA, 'qa', { status: 503 }],
      ['a webhook that answers 429', QA, 'qa', { status: 429 }],
      ['a webhook that only ever answers 202', QA, 'qa', { status: 202 }],
      ['a webhook that is too slow', QA, 'qa', { delay: 600 }],
      ['a Prometheus that answers 403', ERRORS, 'metrics', { status: 403 }],
      ['a query without data', ERRORS, 'metrics', { value: null }],
    ] as const
  ).map(([what, check, endpoint, reply]) =>
    simulatorScenario(`${what} is asked again until the timeout, and never passes`, async (world) => {
      const since = await installWith(world, { after: [{ ...check, timeout: '2m' }] });
      world.answer(endpoint, reply);
      await push(world, V2);
      expect((await since.ends('Failed')).reason).toBe('CheckTimedOut');
      const calls = world.calls(endpoint);
      expect(calls.length).toBeGreaterThan(3);
      expect(world.now() - calls[0].askedAt).toBeGreaterThanOrEqual(119_000);
      expect(world.now() - calls[0].askedAt).toBeLessThan(135_000);
      await linger(world);
      expect(world.calls(endpoint)).toHaveLength(calls.length);
      expect(since.synced()).toEqual(['dev']);
    }),
  ),

  ...(
    [
      [2, 'Succeeded', 'v2'],
      [1, 'Failed', 'v1'],
    ] as const
  ).map(([failureLimit, phase, prod]) =>
    simulatorScenario(`two failed answers against a failureLimit of ${failureLimit}: ${phase}`, async (world) => {
      const since = await installWith(world, { after: [{ ...QA, interval: '1m', failureLimit }] });
      answerInTurn(world, 'qa', { status: 422 }, { status: 500 }, { status: 422 }, { status: 200 });
      await push(world, V2);
      // The count is in the record, so that a restart does not begin it again.
      await untilCalled(world, 'qa', 2);
      await restartBackend(world);
      await since.ends(phase);
      expect(await versions(world, TWO_WAVES)).toEqual(['v2', prod]);
      const [first, second, third] = keysOf(world, 'qa');
      expect(second).not.toBe(first);
      expect(third).toBe(second);
    }),
  ),

  scenario('a question that a crash cuts short is asked again under the same key', async (world) => {
    const since = await installWith(world, { after: [QA] });
    answerInTurn(world, 'qa', { delay: 8 }, { status: 200 });
    await push(world, V2);
    await untilCalled(world, 'qa');
    await restartBackend(world);
    await since.ends('Succeeded');
    const [key] = keysOf(world, 'qa');
    expect(key).toMatch(/\S/);
    expect(keysOf(world, 'qa')).toEqual([key, key]);
  }),

  scenario('a slow endpoint does not hold up a pause, and its answer starts nothing', async (world) => {
    const since = await installWith(world, { before: [BOARD] });
    answerInTurn(world, 'board', { delay: 4 }, { status: 200 });
    await push(world, V2);
    await untilCalled(world, 'board');
    await world.act({ action: 'pause' });
    await since.reaches('Paused');
    expect(world.calls('board')[0].answeredAt).toBeUndefined();
    await world.until('the endpoint answers', () => world.calls('board')[0].answeredAt);
    await linger(world);
    expect(since.synced()).toEqual([]);
    await world.act({ action: 'resume' });
    await since.ends('Succeeded');
  }),

  simulatorScenario(
    'a pause stops the questions to a webhook, and does not count towards its timeout',
    async (world) => {
      const since = await installWith(world, { after: [{ ...QA, timeout: '1m' }] });
      world.answer('qa', { status: 202 });
      await push(world, V2);
      await untilCalled(world, 'qa', 2);
      await world.pause(true);
      await since.reaches('Paused');
      const asked = world.calls('qa').length;
      await linger(world);
      expect(world.calls('qa')).toHaveLength(asked);
      world.answer('qa', { status: 200 });
      await world.pause(false);
      await since.ends('Succeeded');
    },
  ),

  scenario('Prometheus is sampled through the bake: good samples pass it, and a bad one ends it', async (world) => {
    const since = await installWith(world, { bake: '4s', after: [ERRORS] });
    await push(world, V2);
    const end = await untilBaking(world);
    await since.ends('Succeeded');
    const samples = world.calls('metrics');
    expect(samples.filter(({ askedAt }) => askedAt < end).length).toBeGreaterThanOrEqual(2);
    expect(samples.at(-1).askedAt).toBeGreaterThanOrEqual(end);
    expect(samples[0].query).toBe('sum(errors)');

    answerInTurn(world, 'metrics', { value: 0 }, { value: 0.5 }, { value: 0 });
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    expect((await since.ends('Failed', 2)).reason).toBe('CheckFailed');
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v2']);
    const last = { outcome: 'fail', text: expect.stringContaining('0.5') };
    await world.until('the view has the failure', async () => (await world.view())?.phase === 'Failed');
    expect(await checksShown(world)).toMatchObject([{ state: 'failed', max: 0.01, last }]);
  }),

  simulatorScenario('good samples early in the bake do not make up for none at its end', async (world) => {
    const since = await installWith(world, { bake: '10m', after: [{ ...ERRORS, interval: '1m', timeout: '20m' }] });
    await push(world, V2);
    await untilCalled(world, 'metrics', 5);
    world.answer('metrics', { value: null });
    expect((await since.ends('Failed')).reason).toBe('CheckTimedOut');
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('a bake that an outage has left unobserved begins again', async (world) => {
    const since = await installWith(world, { bake: '30m', after: [{ ...ERRORS, interval: '1m', timeout: '5m' }] });
    await push(world, V2);
    await untilCalled(world, 'metrics', 2);
    world.answer('metrics', { status: 503 });
    await world.wait(3600);
    expect((await world.view()).phase).toBe('Running');
    world.answer('metrics', { value: 0 });
    await world.wait(24 * 60);
    expect(since.synced()).toEqual(['dev']);
    await since.ends('Succeeded');
  }),

  simulatorScenario(
    'a webhook that has passed is not asked again through the bake or after a restart',
    async (world) => {
      const since = await installWith(world, { bake: '10m', before: [BOARD], after: [QA] });
      await push(world, V2);
      await untilCalled(world, 'qa');
      await world.wait(60);
      await restartBackend(world);
      await since.ends('Succeeded');
      expect([world.calls('board').length, world.calls('qa').length]).toEqual([1, 1]);
    },
  ),

  scenario('case 33: after a failed check, an unrelated commit makes the wave pass it again', async (world) => {
    const since = await installWith(world, { after: [QA] });
    world.answer('qa', { status: 422 });
    const r2 = await push(world, V2);
    await since.ends('Failed');
    await restartBackend(world);
    const r3 = await pushUnrelated(world);
    expect((await since.ends('Failed', 2)).reason).toBe('CheckFailed');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);

    world.answer('qa', { status: 200 });
    const r4 = await pushUnrelated(world);
    await since.ends('Succeeded', 3);
    expect(world.calls('qa').map(({ outcome, applications }) => [outcome, ...applications])).toEqual([
      ['fail', 'dev'],
      ['fail', 'dev'],
      ['pass', 'dev'],
    ]);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['dev', r3],
      ['dev', r4],
      ['prod', r4],
    ]);
  }),
];
