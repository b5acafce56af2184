import {
  approve,
  everywhere,
  follow,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  untilOperationEnds,
  untilReasonIs,
} from '../scenarios/steps';
import { byService } from '../support/fleet-sets';
import { recordRequests } from '../support/simulated/requests';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

/** The scope and the lane of each step. */
const mockSteps: string[] = [];
jest.mock('../../server/engine/step', () => {
  const { step } = jest.requireActual('../../server/engine/step');
  return {
    step: (snapshot, ...rest) => (mockSteps.push(`${snapshot.scope}/${snapshot.lane}`), step(snapshot, ...rest)),
  };
});

const servicesIn = (count: number, prefix = 's') =>
  ['dev', 'prod'].map((stage) => Array.from({ length: count }, (_, index) => `${prefix}${index}-${stage}`));
const WAVES = servicesIn(6);
const [DEV, PROD] = WAVES;
const ONE_SERVICE = { 's0-dev': { version: 'v2' }, 's0-prod': { version: 'v2' } };

let world: SimulatedWorld;
let requests: ReturnType<typeof recordRequests>;
beforeEach(async () => {
  requests = recordRequests();
  world = await createSimulatedWorld({ start: requests.start });
});
afterEach(() => world.close());

async function countFromNow() {
  await linger(world);
  requests.forget();
  mockSteps.length = 0;
}

describe('a commit that touches no Application', () => {
  async function expectToCostNothing() {
    await countFromNow();
    await pushUnrelated(world);
    await linger(world);
    expect(requests.sent).toEqual([]);
  }

  test('costs no request between rollouts', async () => {
    await install(world, { waves: WAVES });
    await expectToCostNothing();
  });

  test('costs none while a change awaits an approval, and none more once that is given', async () => {
    const since = await installThen(world, { waves: WAVES, settings: [{}, { approval: true }] });
    await push(world, everywhere([DEV, PROD.slice(0, 4)], { version: 'v2' }));
    await untilReasonIs(world, 'AwaitingApproval');
    await expectToCostNothing();
    await approve(world);
    await since.ends('Succeeded');
    expect(requests.refreshed()).toEqual([]);
    expect(since.synced()).toEqual([...DEV, ...PROD.slice(0, 4)]);
  });

  test('costs none in the middle of a wave', async () => {
    const since = await install(world, { waves: WAVES, policy: { maxParallel: 1, timeout: '1h' } });
    await pushAndHoldAt(world, 's2-dev', everywhere(WAVES, { version: 'v2' }));
    await expectToCostNothing();
    await world.release('s2-dev');
    await since.ends('Succeeded');
    expect(requests.refreshed()).toEqual([]);
    expect(since.synced()).toEqual(WAVES.flat());
  });

  test('is told from one that takes the awaited change back, which ends the rollout', async () => {
    const since = await installThen(world, { waves: WAVES, settings: [{}, { approval: true }] });
    await push(world, ONE_SERVICE);
    await untilReasonIs(world, 'AwaitingApproval');
    await expectToCostNothing();
    await push(world, { 's0-prod': { version: 'v1' } });
    await since.ends('Superseded');
    await linger(world);
    expect(since.synced()).toEqual(['s0-dev']);
  });
});

describe('a commit that touches one service of a set', () => {
  const othersRefreshed = () => [...new Set(requests.refreshed())].filter((name) => !name.startsWith('s0-')).sort();
  const OTHERS = [...DEV.slice(1), ...PROD.slice(1)].sort();

  beforeEach(async () => {
    await install(world, { waves: WAVES });
    await countFromNow();
  });

  test('has only the Application refreshed that gives the revision, if Argo CD has just compared the others', async () => {
    const since = await follow(world);
    await push(world, ONE_SERVICE);
    await since.ends('Succeeded');
    expect(new Set(requests.refreshed())).toEqual(new Set(['s0-dev']));
    expect(since.synced()).toEqual(['s0-dev', 's0-prod']);
  });

  test('has those refreshed that Argo CD has not compared, and finds what it changes in them', async () => {
    const since = await follow(world);
    await world.commit({ ...ONE_SERVICE, 's3-dev': { version: 'v2' } });
    await world.poll('s0-prod', 's1-dev', 's1-prod');
    await since.ends('Succeeded');
    expect(othersRefreshed()).toEqual(OTHERS.filter((name) => !name.startsWith('s1-')));
    expect(since.synced()).toEqual(['s0-dev', 's3-dev', 's0-prod']);
  });

  /** Argo CD compares all of them with the commit during a pause. */
  async function rollOutAfter(meanwhile: () => Promise<unknown>) {
    const since = await follow(world);
    await world.pause(true);
    await world.wait(1);
    await push(world, ONE_SERVICE);
    await meanwhile();
    await world.pause(false);
    return since;
  }

  test.each([
    ['that was long ago', () => world.wait(61)],
    ['the backend did not see that happen', () => restartBackend(world)],
  ])('has all of them refreshed if %s', async (_when, meanwhile) => {
    await (await rollOutAfter(meanwhile)).ends('Succeeded');
    expect(othersRefreshed()).toEqual(OTHERS);
  });

  test('has one refreshed that is not Healthy, and waits for it', async () => {
    const since = await rollOutAfter(() => world.setHealth('s2-dev', 'Progressing').then(() => world.wait(2)));
    await world.wait(30);
    expect(othersRefreshed()).toEqual(['s2-dev']);
    expect(since.synced()).toEqual(['s0-dev']);
  });

  test('has one refreshed that a person has synced since', async () => {
    const since = await rollOutAfter(async () => {
      await world.syncByHand('s2-dev');
      await untilOperationEnds(world, 's2-dev');
      await world.wait(10);
    });
    await since.ends('Succeeded');
    expect(othersRefreshed()).toEqual(['s2-dev']);
  });

  test('has all of them refreshed for a start', async () => {
    const since = await follow(world);
    await pushUnrelated(world);
    await world.act({ action: 'start' });
    await since.ends('Succeeded');
    expect(othersRefreshed()).toEqual(OTHERS);
  });
});

test('a rollout in one lane takes no step in the others', async () => {
  const fleet = byService(WAVES);
  await install(world, { ...fleet, policy: undefined });
  await world.apply(fleet);
  await countFromNow();
  const since = await follow(world);
  await world.commit(ONE_SERVICE);
  await world.poll('s0-dev');
  await linger(world);
  expect(since.synced()).toEqual(['s0-dev', 's0-prod']);
  // The default lane looks after the set itself.
  expect(new Set(mockSteps)).toEqual(new Set(['fleet/s0', 'fleet/']));
});

test('a rollout in a namespace of many Applications lists nothing, and does nothing for another set', async () => {
  const since = await install(world, { waves: WAVES });
  await install(world.set('other'), { waves: servicesIn(50, 'other') });
  await countFromNow();
  await world.commit(everywhere(WAVES, { version: 'v2' }));
  await world.poll(...WAVES.flat());
  await since.ends('Succeeded');
  await linger(world);
  expect(requests.lists()).toEqual([]);
  // One shows that the watch has caught up, and one gives the revision.
  expect(new Set(requests.refreshed()).size).toBe(2);
  expect(requests.sent.filter(({ name }) => name?.includes('other'))).toEqual([]);
  expect(new Set(mockSteps)).toEqual(new Set(['fleet/']));
});
