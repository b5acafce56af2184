import { request } from 'undici';
import { everywhere, installThen, push, pushAndHoldAt, TWO_WAVES, untilResolvedBy } from '../scenarios/steps';
import { AS_ADMIN } from '../support/backend-process';
import { startControlPlane, type ControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import type { Replica } from '../support/replica';
import { createPair, type Pair } from '../support/replica-pair';

/** So long that no test here can pass by waiting it out. */
const LEASE_SECONDS = 600;
const GATED = { waves: TWO_WAVES, settings: [{}, { approval: true }] };
const V2 = everywhere(TWO_WAVES, { version: 'v2' });

let plane: ControlPlane;
let pair: Pair;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());
beforeEach(async () => void (pair = await createPair(plane, LEASE_SECONDS)));
afterEach(() => pair.close());

async function ask(replica: Replica, route: string, body?: object) {
  const { namespace, secret, stage } = pair.world;
  if (route === '/actions') stage.observe({ type: 'asked', set: 'fleet', command: body });
  const { statusCode, body: answer } = await request(`${replica.url}/api/v1/sets/${namespace}/fleet${route}`, {
    method: body ? 'POST' : 'GET',
    headers: {
      ...AS_ADMIN,
      'Waves-Proxy-Secret': secret,
      'Argocd-Application-Name': `${namespace}:dev`,
      'Content-Type': 'application/json',
    },
    body: body && JSON.stringify(body),
    reset: true,
  });
  return { status: statusCode, body: await answer.json() };
}

test('a follower shows what the leader does, passes an action to it, and writes nothing', async () => {
  const since = await installThen(pair.world, GATED);
  await push(pair.world, V2);
  await untilResolvedBy(pair.world, 'approve');
  const leader = await pair.leader();
  const follower = pair.other(leader);
  await eventually('both to agree', async () => expect(await ask(follower, '')).toEqual(await ask(leader, '')) ?? true);

  const approval = await ask(follower, '/actions', { action: 'approve', rollout: 'fleet-2', wave: 2 });
  expect(approval).toMatchObject({ status: 200, body: { changed: true, rollout: 'fleet-2' } });
  await since.ends('Succeeded');
  await eventually('its history', async () => (await ask(follower, '/history')).body.deeds.length === 1);
  expect(pair.frontOf(follower).applied.filter(({ path }) => !path.endsWith('reviews'))).toEqual([]);
});

test('while the leader is dead, a follower serves reads from the record and acknowledges no action', async () => {
  const since = await installThen(pair.world, GATED);
  await push(pair.world, V2);
  await since.reaches('Waiting');
  const leader = await pair.leader();
  await leader.stop('SIGKILL');
  const follower = pair.other(leader);
  await eventually('the record', async () => (await ask(follower, '')).body.phase === 'Waiting');
  expect((await ask(follower, '')).body).toMatchObject({
    resolution: { action: 'approve', wave: 2 },
    waves: [{ state: 'passed' }, { approval: 'awaited' }],
  });
  expect(await ask(follower, '/actions', { action: 'pause' })).toMatchObject({ status: 503 });

  // The same pod's next process does not wait for its own Lease.
  await leader.start();
  expect(await pair.leader()).toBe(leader);
});

test('SIGTERM hands over at once, and the rollout goes on', async () => {
  const since = await installThen(pair.world, { waves: TWO_WAVES, policy: { maxParallel: 1 } });
  await pushAndHoldAt(pair.world, 'dev', V2);
  const leader = await pair.leader();
  const signalledAt = Date.now();
  expect(await leader.stop('SIGTERM')).toEqual({ code: 0, signal: null });
  await pair.leader();
  expect(Date.now() - signalledAt).toBeLessThan(10_000);
  await pair.world.release('dev');
  await since.ends('Succeeded');
  expect(since.synced()).toEqual(['dev', 'prod']);
});

test('the metrics and the Events on the set tell what happened, and the Events name no Application', async () => {
  const { world } = pair;
  const since = await installThen(world, GATED);
  await push(world, { ...V2, prod: { version: 'v2', hook: 'fails' } });
  await untilResolvedBy(world, 'approve');
  const leader = await pair.leader();
  const set = `set_namespace="${world.namespace}",set="fleet"`;
  const waveStart = Date.parse((await since.reaches('Waiting')).waveEnds[0]) / 1000;
  expect(await leader.metrics()).toContain(
    `argocd_waves_set_since_timestamp_seconds{${set},phase="Waiting",reason="AwaitingApproval"} ${waveStart}\n`,
  );
  expect(await pair.other(leader).metrics()).not.toContain('set="fleet"');

  await ask(leader, '/actions', { action: 'approve', rollout: 'fleet-2', wave: 2 });
  await since.ends('Failed');
  const { uid } = (await world.applicationSet()).metadata;
  const path = `/api/v1/namespaces/${world.namespace}/events?fieldSelector=involvedObject.uid=${uid}`;
  const events = await eventually('the last Event', async () => {
    const { items } = await plane.must('GET', path);
    return items.length >= 9 && items;
  });
  expect(events.map(({ type, reason }) => `${type} ${reason}`).sort()).toEqual([
    'Normal ActionTaken',
    ...Array(2).fill('Normal RolloutOpened'),
    'Normal RolloutSucceeded',
    'Normal RolloutWaiting',
    ...Array(3).fill('Normal WavePassed'),
    'Warning RolloutFailed',
  ]);
  expect(events.map(({ message }) => message).join()).not.toMatch(/\b(dev|prod)\b/);

  const metrics = (await leader.metrics()).split('\n');
  expect(metrics).toEqual(
    expect.arrayContaining([
      `argocd_waves_rollouts_total{${set},outcome="Succeeded"} 1`,
      `argocd_waves_rollouts_total{${set},outcome="Failed"} 1`,
      `argocd_waves_rollouts_total{${set},outcome="Aborted"} 0`,
      `argocd_waves_wave_duration_seconds_count{${set},wave="wave 1"} 2`,
      'argocd_waves_leader_terms_total 1',
      'argocd_waves_ready 1',
      'argocd_waves_http_requests_total{method="POST",code="200"} 1',
      expect.stringMatching(/^argocd_waves_kubernetes_requests_total\{method="PATCH",code="200"\} \d+$/),
    ]),
  );
});
