import { startBackend } from '../../../server/api/backend';
import { SimulatedEndpoints } from '../../../server/demo/host/endpoints';
import { startDemoFleet } from '../../../server/demo/host/fleet';
import { applicationsOf } from '../../../server/demo/host/services';
import { SIZES } from '../../../server/demo/host/shop';
import { createLogger } from '../../../server/runtime/logger';
import { VirtualClock } from '../../support/simulated/virtual-clock';

/** The demo without its servers, on a clock that moves only when told. Its first rollout has adopted the fleet. */
async function start(applications?: number) {
  const clock = new VirtualClock();
  const log = createLogger('silent');
  const starting = startDemoFleet({ applications, clock, log });
  await clock.advance(1000);
  const fleet = await starting;
  const { cluster, set } = fleet;
  const endpoints = new SimulatedEndpoints(fleet, clock);
  const places = { argocdNamespace: set.namespace, namespaces: [set.namespace] };
  const controller = startBackend({ cluster, clock, log, ...places, readsClusters: true, endpoints });

  const settle = async (time = 60_000) => {
    await clock.advance(time);
    return controller.view(set);
  };
  const act = async (command = controller.view(set).resolution) => {
    const done = controller.command(set, {
      command: { rollout: controller.view(set).rollout.name, ...command },
      by: 'release-engineer',
      authorize: () => ({ mayOverride: false }),
    });
    await clock.advance(1000);
    await done;
    return settle();
  };
  /** By wave, what its clusters really run. */
  const versions = () =>
    controller
      .view(set)
      .waves.map(({ applications }) =>
        [...new Set(applications.map(({ name }) => fleet.running(name).version))].join(),
      );
  return { controller, clock, fleet, endpoints, settle, act, versions, adopted: await settle() };
}

test.each([
  [SIZES.least, [1, 1, 1]],
  [SIZES.usual, [2, 3, 5]],
  [60, [12, 3, 45]],
])('a fleet of %i starts current, and fills all three waves without a warning', async (size, sizes) => {
  const { adopted } = await start(size);
  expect(adopted).toMatchObject({ phase: 'Succeeded', rollout: { counts: { synced: 0 } }, diagnostics: [] });
  expect(adopted.waves.map(({ applications }) => applications.length)).toEqual(sizes);
});

test('a commit passes QA, bakes on a canary in each region, and asks for approval within half a minute', async () => {
  const { fleet, endpoints, settle, act, versions } = await start();
  fleet.push('commit');
  const { waves, resolution } = await settle(30_000);
  expect(resolution.action).toBe('approve');
  expect(versions()).toEqual(['1.1.0', '1.1.0', '1.0.0']);
  expect(waves[0].checks).toMatchObject([{ state: 'passed', last: { text: expect.stringContaining('1.1.0') } }]);
  expect(waves[1].checks).toMatchObject([{ state: 'passed', last: { text: expect.stringMatching(/^0.002/) } }]);
  expect(waves[1].applications.map(({ cluster }) => cluster)).toEqual(['prod-ap-1', 'prod-eu-1', 'prod-us-1']);
  expect(endpoints.lastTold.event).toBe('waitingForApproval');
  expect((await act()).phase).toBe('Succeeded');
  expect(versions()).toEqual(['1.1.0', '1.1.0', '1.1.0']);
});

test('a commit that raises errors is Healthy and fails the metric, and once rolled back it stays so', async () => {
  const { fleet, settle, act, versions } = await start();
  fleet.push('erring-commit');
  const { reason, waves } = await settle();
  expect(reason.code).toBe('CheckFailed');
  expect(waves[1]).toMatchObject({
    state: 'failed',
    checks: [{ state: 'failed', failures: 3, last: { text: expect.stringMatching(/^0.08 is above 0.01/) } }],
    applications: Array(3).fill({ health: 'Healthy', undo: 'yes' }),
  });
  expect(versions()).toEqual(['1.1.0', '1.1.0', '1.0.0']);

  expect(await act({ action: 'rollback' })).toMatchObject({ paused: true, rollout: { phase: 'RolledBack' } });
  await act({ action: 'resume' });
  expect(versions()).toEqual(['1.0.0', '1.0.0', '1.0.0']);
  fleet.push('commit');
  expect((await settle()).resolution.action).toBe('approve');
});

test('a rollback stops at a broken staging, says so, and goes on once that is mended', async () => {
  const { fleet, settle, act, versions } = await start();
  fleet.push('erring-commit');
  await settle();
  fleet.setStagingBroken(true);
  expect((await act({ action: 'rollback' })).reason).toMatchObject({
    code: 'RollbackFailed',
    message: expect.stringContaining('in staging'),
  });
  expect(versions()).toEqual(['1.1.0', '1.0.0', '1.0.0']);
  fleet.setStagingBroken(false);
  expect((await act()).phase).toBe('RolledBack');
  expect(fleet.running('shop-staging-eu-1').version).toBe('1.0.0');
});

test('prod carries the one cluster that a commit fails on', async () => {
  const { fleet, settle, act } = await start();
  fleet.push('local-commit');
  await settle();
  expect(await act()).toMatchObject({ phase: 'Succeeded', rollout: { counts: { passed: 9, failed: 1 } } });
});

test('a bad commit fails in staging however often it is tried, and a flaky one only once', async () => {
  const { fleet, settle, act, versions } = await start();
  fleet.push('bad-commit');
  expect((await settle()).resolution.action).toBe('retry');
  expect((await act()).phase).toBe('Failed');
  expect(versions()).toEqual(['1.1.0', '1.0.0', '1.0.0']);
  fleet.push('flaky-commit');
  expect((await settle()).resolution.action).toBe('retry');
  expect((await act()).resolution.action).toBe('approve');
  expect(versions()).toEqual(['1.2.0', '1.2.0', '1.0.0']);
});

test('a drained cluster is passed by, and catches up when it is restored', async () => {
  const { fleet, settle, act } = await start();
  const drained = `shop-${fleet.drainable().name}`;
  await fleet.setDrained(true);
  fleet.push('commit');
  await settle();
  expect(await act()).toMatchObject({ phase: 'Succeeded', rollout: { counts: { passed: 9, setAside: 1 } } });
  expect(fleet.running(drained).version).toBe('1.0.0');
  await fleet.setDrained(false);
  expect((await settle()).resolution.action).toBe('approve');
  await act();
  expect(fleet.running(drained).version).toBe('1.1.0');
});

test('commits gather before prod, and each cluster that is added meanwhile gets the release', async () => {
  const { fleet, settle, act, versions } = await start();
  for (let count = 0; count < 3; count++) {
    fleet.push('commit');
    await settle();
  }
  const { inFlight } = await settle();
  expect(inFlight.map(({ reason }) => reason.code)).toEqual(Array(3).fill('AwaitingApproval'));
  await act({ ...inFlight[1].resolution, rollout: inFlight[1].name });
  expect(versions()).toEqual(['1.3.0', '1.3.0', '1.2.0']);

  for (const cluster of ['prod-sa-1', 'prod-sa-2', 'prod-sa-3']) {
    expect(fleet.addable()).toBe(cluster);
    await fleet.addCluster();
    const { name, resolution } = (await settle()).inFlight.find(({ catchesUp }) => catchesUp);
    await act({ ...resolution, rollout: name });
    expect(fleet.running(`shop-${cluster}`).version).toBe('1.2.0');
  }
  expect(fleet.addable()).toBeUndefined();
});

test('drift is repaired without a rollout', async () => {
  const { fleet, settle, adopted } = await start();
  const edited = fleet.drift();
  expect(fleet.running(edited).version).toBe('edited-by-hand');
  expect((await settle(10_000)).rollout.name).toBe(adopted.rollout.name);
  expect(fleet.running(edited).version).toBe('1.0.0');
});

test('the group waits for the set that it depends on, and then goes in order', async () => {
  const { controller, clock, fleet, settle } = await start();
  const ref = (name) => ({ ...fleet.set, name });
  const versions = () => ['database-prod', 'api-staging', 'web-prod'].map((name) => fleet.running(name).version);
  expect(controller.view(ref('web'))).toMatchObject({ phase: 'Succeeded', diagnostics: [] });
  fleet.pushToPlatform();
  await settle();
  expect(controller.view(ref('web')).dependencies).toMatchObject([
    { name: 'database', namedBy: 'api', state: 'waiting', reason: { code: 'DependencyRollingOut' } },
  ]);
  expect(versions()).toEqual(['2.0.0', '2.0.0', '2.0.0']);

  const { resolution, rollout } = controller.view(ref('database'));
  const command = { ...resolution, rollout: rollout.name };
  async function approveAs(by) {
    const approval = controller.command(ref('database'), { command, by, authorize: () => ({}) });
    await clock.advance(60_000);
    await approval;
  }
  await approveAs('release-engineer');
  expect(versions()).toEqual(['2.0.0', '2.0.0', '2.0.0']);
  await approveAs('on-call');
  expect(versions()).toEqual(['2.1.0', '2.1.0', '2.1.0']);
  expect(controller.view(ref('api'))).toMatchObject({ phase: 'Succeeded', dependencies: [{ state: 'ready' }] });
});

describe('the set with lanes', () => {
  async function startLanes() {
    const { controller, clock, fleet, settle } = await start();
    const ref = (lane?: string) => ({ ...fleet.set, name: 'services', lane });
    const view = (lane?: string) => controller.view(ref(lane));
    const act = async (command) => {
      const done = controller.command(ref(command.lane), {
        command,
        by: 'ann',
        authorize: () => ({ mayOverride: true }),
      });
      await clock.advance(60_000);
      await done;
    };
    const versions = (service) => applicationsOf(service).map((name) => fleet.running(name).version);
    return { fleet, settle, view, act, versions };
  }

  test('starts current and without a warning, and a bad commit stops only its own lane', async () => {
    const { fleet, settle, view, versions } = await startLanes();
    expect(view()).toMatchObject({ phase: 'Succeeded', diagnostics: [] });
    fleet.pushToServices('services-commit');
    fleet.pushToServices('search-commit');
    await settle();
    expect(view().lanes.map(({ phase }) => phase)).toEqual(['Waiting', 'Waiting', 'Waiting', 'Failed']);
    expect(versions('cart')).toEqual(['3.1.0', '3.1.0', '3.0.0']);
  });

  test('takes a hotfix in prod alone, which stays while the earlier waves move', async () => {
    const { fleet, settle, act, versions } = await startLanes();
    const [revision] = fleet.pushToServices('cart-hotfix');
    await act({ action: 'promote', lane: 'cart', wave: 3, revision, comment: 'Fix' });
    expect(versions('cart')).toEqual(['3.0.0', '3.0.0', '3.1.0']);
    fleet.pushToServices('services-commit');
    await settle();
    expect(versions('cart')).toEqual(['3.2.0', '3.2.0', '3.1.0']);
  });

  test('waits for the database only in the environment where that has a change to come', async () => {
    const { fleet, settle, view, act, versions } = await startLanes();
    fleet.pushToPlatform();
    fleet.pushToServices('services-commit');
    await settle();
    await act({ action: 'approve', lane: 'cart', wave: 3, rollout: view('cart').rollout.name });
    expect(versions('cart')).toEqual(['3.1.0', '3.1.0', '3.0.0']);
    expect(view('cart').reason.code).toBe('AwaitingCounterpart');
  });

  // The tab goes by these codes to say where a pause can be lifted.
  test.each([false, true])('tells a lane’s pause from that of all lanes, with a rollout open: %p', async (isOpen) => {
    const { fleet, settle, view, act } = await startLanes();
    if (isOpen) fleet.pushToServices('services-commit');
    await settle();
    await act({ action: 'pause', lane: 'cart' });
    expect(view('cart').reason.code).toBe('LanePaused');
    await act({ action: 'pause' });
    expect(view('cart').reason.code).toBe('Paused');
  });
});

test.each([
  [{ version: '2', isHealthy: true }, 'pass', 'HTTP 200: The tests pass on 2'],
  [{ version: '1', isHealthy: true }, 'fail', 'HTTP 422: The versions differ: 2, 1'],
  [{ version: '2', isHealthy: false }, 'fail', 'HTTP 422: b does not answer'],
])('the QA service takes a while, and judges what runs: %j', async (b, outcome, text) => {
  const clock = new VirtualClock();
  const live = { a: { version: '2', isHealthy: true }, b };
  const endpoints = new SimulatedEndpoints({ running: (name) => live[name] }, clock);
  const inquiry = { check: { kind: 'webhook' }, idempotencyKey: 'key', applications: [{ name: 'a' }, { name: 'b' }] };
  expect((await endpoints.ask(inquiry)).outcome).toBe('pending');
  await clock.advance(3000);
  expect(await endpoints.ask(inquiry)).toEqual({ outcome, text });
});
