import {
  accept,
  everywhere,
  follow,
  install,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
} from '../scenarios/steps';
import { readRecord } from '../support/records';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

const DAY = 24 * 3600;
const ref = (name: string) => ({ namespace: 'argocd', name });

let world: SimulatedWorld;
beforeEach(async () => void (world = await createSimulatedWorld()));
afterEach(() => world.close());

async function stored(kind) {
  return (await world.stage.cluster.list(kind, 'argocd', (object) => object)).items;
}

async function numbers() {
  return (await world.rollouts()).map(({ spec }) => spec.number);
}

test('the newest 20 rollouts and the last release are kept, with their plans and no others', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  for (let count = 0; count < 23; count++) {
    await world.act({ action: 'start' });
    await linger(world);
  }
  expect(await since.phases()).toEqual(Array(20).fill('Succeeded'));
  expect(await numbers()).toEqual([1, ...Array.from({ length: 20 }, (_, index) => index + 5)]);
  expect(await stored('ControllerRevision')).toHaveLength(21);
  expect((await world.history()).rollouts.map(({ number }) => number)).toEqual((await numbers()).reverse());
});

test('the newest frozen rollout is kept however old it is, because it remembers what is unproved', async () => {
  await install(world, { waves: TWO_WAVES });
  await push(world, { dev: { version: 'v2', flaw: 'unrenderable' } });
  for (let count = 0; count < 22; count++) {
    await linger(world);
    await world.act({ action: 'start' });
  }
  await linger(world);
  expect(await numbers()).toHaveLength(21);
  expect((await numbers())[0]).toBe(1);
});

test('a scope outlives its set by a day, holds and all', async () => {
  await install(world, { waves: TWO_WAVES });
  await world.act({ action: 'hold', application: 'prod' });
  await world.stage.cluster.delete('ApplicationSet', ref('fleet'));
  await world.wait(DAY - 60);
  await restartBackend(world);
  expect(await stored('WaveScope')).toMatchObject([{ spec: { held: ['prod'] } }]);
  expect(await numbers()).toEqual([1]);
  await world.wait(120);
  for (const kind of ['WaveScope', 'WaveLane', 'WaveRollout', 'ControllerRevision'])
    expect(await stored(kind)).toEqual([]);
});

test('a rollout whose plan is lost stops the set and says so, and the set can still be paused', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
  await world.stopBackend();
  const chunk = (await stored('ControllerRevision')).find(({ metadata }) => metadata.name.startsWith('fleet-2-'));
  await world.stage.cluster.delete('ControllerRevision', chunk.metadata);
  await world.startBackend();
  await world.release('dev');
  await linger(world);
  expect((await world.view()).reason).toMatchObject({
    code: 'BackendError',
    message: expect.stringContaining(`${chunk.metadata.name} is missing`),
  });
  expect(since.synced()).toEqual(['dev']);
  await expect(world.act({ action: 'start' })).rejects.toThrow('cannot be opened');
  expect(await world.act({ action: 'pause', rollout: 'fleet-2' })).toMatchObject({ changed: true });

  await world.stage.cluster.create('ControllerRevision', { ...chunk, metadata: ref(chunk.metadata.name) });
  await world.act({ action: 'resume' });
  await since.ends('Succeeded');
});

test.each([
  ['WaveLane', 'fleet'],
  ['WaveRollout', 'fleet-1'],
])('a %s in a newer format is left as it is', async (kind, name) => {
  await install(world, { waves: TWO_WAVES });
  await world.stage.cluster.patch(kind, ref(name), { spec: { format: 3 } });
  const since = await follow(world);
  await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
  await linger(world);
  expect((await world.view()).reason.message).toContain('needs a newer argocd-waves');
  expect(since.operations()).toEqual([]);
});

/** With what the garbage collector would take along. */
async function deleteRollouts() {
  for (const { metadata } of await stored('WaveRollout')) {
    await world.stage.cluster.delete('WaveRollout', metadata);
    for (const chunk of await stored('ControllerRevision')) {
      const isOwned = chunk.metadata.ownerReferences.some(({ uid }) => uid === metadata.uid);
      if (isOwned) await world.stage.cluster.delete('ControllerRevision', chunk.metadata);
    }
  }
}

test('with every WaveRollout deleted, a change that failed in dev still does not reach prod', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  await push(world, everywhere(TWO_WAVES, { version: 'v2', hook: 'fails' }));
  await since.ends('Failed');
  await world.stopBackend();
  await deleteRollouts();
  await world.startBackend();
  await pushUnrelated(world);
  await since.ends('Failed', 2);
  expect(since.synced()).toEqual(['dev', 'dev']);
  expect(await numbers()).toEqual([2, 3]);
});

test('an open WaveRollout that is deleted comes back, and the plans of ended ones go with them', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
  await linger(world);
  await deleteRollouts();
  await world.release('dev');
  await since.ends('Succeeded');
  await linger(world);
  expect(since.synced()).toEqual(['dev', 'prod']);
  expect(await numbers()).toEqual([2]);
  expect(await stored('ControllerRevision')).toHaveLength(1);
});

test('a rollout whose lane is deleted ends, and the next has a number of its own', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
  await linger(world);
  // The checker would miss the end of a record that is gone.
  world.stage.checker.observe = () => undefined;
  await world.stage.cluster.delete('WaveLane', ref('fleet'));
  expect(await since.ends('Aborted')).toMatchObject({ reason: 'RecordLost' });
  await world.release('dev');
  await accept(world, 'RecordsLost');
  await since.ends('Succeeded', 2);
  expect(since.synced()).toEqual(['dev', 'prod']);
});

test('a lane that someone has damaged stops the set, and names the field', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  world.stage.checker.observe = () => undefined;
  await world.stage.cluster.patch('WaveLane', ref('fleet'), { status: { rollout: { status: { phase: 'Done' } } } });
  await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
  await linger(world);
  expect((await world.view()).reason.message).toMatch(
    /the WaveLane fleet cannot be opened: rollout.status.phase is wrong/,
  );
  expect(since.operations()).toEqual([]);
});

describe('a set that has left its group', () => {
  const GROUP = { group: { name: 'shop', sets: 2 } };
  const names = async (kind) => (await stored(kind)).map(({ metadata }) => metadata.name).sort();

  beforeEach(async () => {
    await world.commit(everywhere([['dev', 'prod', 'db']], { version: 'v1' }));
    await world.set('db').apply({ waves: [['db']], policy: GROUP });
    await world.apply({ waves: TWO_WAVES, policy: GROUP });
    await linger(world);
    await world.apply({ waves: TWO_WAVES });
    await linger(world);
    expect((await world.view()).reason).toMatchObject({
      code: 'Moved',
      message: expect.stringContaining('shop.group-1'),
    });
  });

  test('keeps the rollout that remembers it, until it has frozen one of its own', async () => {
    // Each is a release, so that the first is not kept as the last one.
    const startGroup = async () => {
      await world.set('db').act({ action: 'start', all: true });
      await linger(world);
    };
    for (let count = 0; count < 22; count++) await startGroup();
    expect(await names('WaveRollout')).toHaveLength(21);
    expect(await names('WaveRollout')).toContain('shop.group-1');

    await world.act({ action: 'start' });
    await linger(world);
    await startGroup();
    expect(await names('WaveRollout')).not.toContain('shop.group-1');
  });

  test('keeps its memory when the WaveRollouts are deleted', async () => {
    await world.stopBackend();
    await deleteRollouts();
    await world.startBackend();
    await linger(world);
    expect((await world.view()).reason).toMatchObject({
      code: 'Moved',
      message: expect.stringContaining('shop.group-1'),
    });
  });

  test("keeps the group's scope beyond its day, and no longer than it needs it", async () => {
    await world.set('db').deleteSet();
    await world.wait(2 * DAY);
    expect(await names('WaveScope')).toEqual(['fleet', 'shop.group']);
    await world.act({ action: 'start' });
    await world.wait(2 * 3600);
    expect(await names('WaveScope')).toEqual(['fleet']);
    expect(await names('WaveRollout')).toEqual(['fleet-1']);
  });
});

test('a quick member costs one write of the record, and a wait that lasts is stored within two seconds', async () => {
  const waves = [['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']];
  const since = await install(world, { waves, policy: { maxParallel: 1 } });
  const told = jest.spyOn(world.stage.checker, 'observe');
  await pushAndHoldAt(world, 'h', everywhere(waves, { version: 'v2' }));
  // One more opens the rollout.
  expect(told.mock.calls.filter(([{ type }]) => type === 'rollout')).toHaveLength(8 + 1);

  await world.wait(2);
  expect((await readRecord(world.stage.cluster)).status).toMatchObject({
    reason: 'NotHealthy',
    about: 'h',
    claims: [],
  });
  await world.wait(2);
  expect((await world.rollouts()).at(-1).status).toMatchObject({ reason: 'NotHealthy', about: 'h' });
  await world.release('h');
  await since.ends('Succeeded');
});
