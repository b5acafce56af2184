import { historyView } from '../../server/contract/history';
import { setView } from '../../server/contract/set-view';
import {
  actOnLatest,
  everywhere,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  TWO_WAVES,
  untilResolvedBy,
  untilRuns,
  untilShown,
  versions,
} from '../scenarios/steps';
import { CHART, REPOSITORY, VALUES_REPOSITORY } from '../support/fleet-manifest';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

const MANUAL = { waves: TWO_WAVES, policy: { mode: 'manual' } };
const at = (version: string) => everywhere(TWO_WAVES, { version });
const refusal = (code: string, text = '') => ({ code, message: expect.stringContaining(text) });

let world: SimulatedWorld;
afterEach(() => world.close());

describe('a start at a revision, without override', () => {
  beforeEach(async () => void (world = await createSimulatedWorld({ mayOverride: false })));

  test('is taken for the head, and refused for any other', async () => {
    const since = await installThen(world, MANUAL);
    const old = await push(world, at('v2'));
    const revision = await push(world, at('v3'));
    await expect(world.act({ action: 'start', exact: true, revision: old })).rejects.toMatchObject(
      refusal('override-needed', old),
    );
    expect(await since.phases()).toEqual([]);
    await world.act({ action: 'start', exact: true, revision });
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v3']);
  });

  test('stands through a wait for another set, wherever the head goes meanwhile', async () => {
    await world.commit({ db: { version: 'v1' } });
    await world.set('db').apply({ waves: [['db']] });
    const since = await installThen(world, { ...MANUAL, policy: { mode: 'manual', dependsOn: 'db' } });
    const revision = await pushAndHoldAt(world, 'db', { ...at('v2'), db: { version: 'v2' } });
    await world.act({ action: 'start', exact: true, revision });
    await world.wait(30);
    await push(world, at('v3'));
    await world.release('db');
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  });

  test('syncs nothing if only an old status made it look like the head', async () => {
    const since = await installThen(world, MANUAL);
    const revision = await push(world, at('v2'));
    await world.commit(at('v3'));
    await world.act({ action: 'start', exact: true, revision });
    expect(await since.ends('Failed')).toMatchObject({ reason: 'NotTheHead' });
    await actOnLatest(world, { action: 'retry' });
    expect(await since.ends('Failed', 2)).toMatchObject({ reason: 'NotTheHead' });
    expect(since.operations()).toEqual([]);
  });
});

describe('a command', () => {
  beforeEach(async () => void (world = await createSimulatedWorld()));

  test('to start at a revision must leave no doubt of its stream', async () => {
    const since = await install(world, { waves: TWO_WAVES, sources: 'valuesRef' });
    await world.apply({ ...MANUAL, sources: 'valuesRef' });
    const revision = await world.commitValue('new');
    await world.commitValue('newer');
    const start = (terms) => world.act({ action: 'start', exact: true, revision, ...terms });
    await expect(start({})).rejects.toMatchObject(refusal('not-applicable', 'any of 2 sources'));
    await expect(start({ revision: '1.2.3' })).rejects.toMatchObject(refusal('not-applicable', 'can take 1.2.3'));
    await expect(start({ stream: { chart: CHART } })).rejects.toMatchObject(
      refusal('not-applicable', 'No such source'),
    );
    await expect(start({ revision: undefined, stream: { repoURL: REPOSITORY } })).rejects.toMatchObject(
      refusal('not-applicable', 'no revision'),
    );
    await start({ stream: { repoURL: VALUES_REPOSITORY.replace(/\.git$/, '') } });
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([
      ['dev', since.r1, revision],
      ['prod', since.r1, revision],
    ]);
  });

  test.each(['hold', 'skip', 'abort'])('to %s takes back a sync that is claimed and not yet sent', async (action) => {
    const since = await install(world, { waves: TWO_WAVES });
    world.faults.failRequests(1000, ({ purpose, name }) => purpose === 'sync' && name === 'prod');
    await push(world, at('v2'));
    await untilShown(world, 'prod', { state: 'syncing' });
    await actOnLatest(world, { action, ...(action !== 'abort' && { application: 'prod' }) });
    world.faults.disarm();
    await since.ends(action === 'abort' ? 'Aborted' : 'Incomplete');
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
  });

  test('to skip does not free the slot of a sync that still runs', async () => {
    const waves = [['east', 'west']];
    const since = await install(world, { waves, policy: { maxParallel: 1 } });
    await pushAndHoldAt(world, 'east', everywhere(waves, { version: 'v2', hook: 'passes' }));
    await actOnLatest(world, { action: 'skip', application: 'east' });
    expect(await since.reaches('Waiting')).toMatchObject({ reason: 'SlotTaken', about: 'east' });
    await linger(world);
    expect(since.synced()).toEqual(['east']);
    await world.release('east');
    await since.ends('Succeeded');
  });

  test('to skip gets past a member that passed and then turned Degraded', async () => {
    const waves = [['dev'], ['east', 'west']];
    const since = await install(world, { waves, policy: { maxParallel: 1 } });
    await pushAndHoldAt(world, 'east', everywhere(waves, { version: 'v2' }));
    await expect(actOnLatest(world, { action: 'skip', application: 'dev' })).rejects.toMatchObject(
      refusal('not-applicable', 'has passed'),
    );
    await world.setHealth('dev', 'Degraded');
    await world.wait(5);
    await world.release('east');
    await world.wait(60);
    expect(since.synced()).toEqual(['dev', 'east']);
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await since.ends('Incomplete');
  });

  test('to release the last wave first does not put it ahead of the first', async () => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.act({ action: 'hold', application: 'dev' });
    await world.act({ action: 'hold', application: 'prod' });
    await push(world, at('v2'));
    await world.act({ action: 'start' });
    expect((await since.ends('Incomplete')).pins).toEqual([]);
    await world.act({ action: 'release', application: 'prod' });
    await untilResolvedBy(world, 'release');
    await world.act({ action: 'release', application: 'dev' });
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'prod']);
  });

  test('to start, overtaken by a pause, can still be aborted before it syncs', async () => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2', hook: 'passes' }));
    await world.act({ action: 'start', all: true });
    await world.act({ action: 'pause' });
    await world.release('dev');
    await since.reaches('Paused', 2);
    await actOnLatest(world, { action: 'abort' });
    expect(await since.phases()).toEqual(['Superseded', 'Aborted']);
    expect(since.synced()).toEqual(['dev']);
  });

  test('whose reply is lost can be sent again, and is recorded once', async () => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true }] });
    await push(world, at('v2'));
    await untilResolvedBy(world, 'approve');
    await linger(world);
    const release = world.faults.holdWatch('WaveLane');
    world.faults.loseReplies(1, ({ kind }) => kind === 'WaveLane');
    await expect(actOnLatest(world, { action: 'approve', wave: 2 })).rejects.toThrow();
    expect(await actOnLatest(world, { action: 'approve', wave: 2 })).toMatchObject({ changed: false });
    release();
    await since.ends('Succeeded');
    expect((await world.history()).deeds).toHaveLength(1);
  });

  test('is refused on a set that is only observed, and nothing is written', async () => {
    await world.commit(at('v1'));
    await world.apply({ waves: TWO_WAVES, policy: { mode: 'observe' } });
    await linger(world);
    for (const command of [{ action: 'start' }, { action: 'pause' }, { action: 'hold', application: 'dev' }]) {
      await expect(world.act(command)).rejects.toMatchObject(refusal('not-applicable', 'mode: observe'));
    }
    expect((await world.view()).offers).toEqual([]);
    expect(await world.writes()).toBe(0);
  });

  test('is offered where it applies, in views that fit their schemas', async () => {
    const since = await install(world, { waves: TWO_WAVES });
    const offers = async () => {
      const view = setView.parse(await world.view());
      return [view.offers, ...view.waves.map(({ applications }) => applications[0].offers)].map(String);
    };
    await linger(world);
    expect(await offers()).toEqual(['start,pause,rollback', 'hold', 'hold']);
    await pushAndHoldAt(world, 'dev', { ...at('v2'), prod: { version: 'v2', hook: 'fails' } });
    expect(await offers()).toEqual(['start,pause,abort,rollback', 'skip,hold', 'skip,hold']);
    await world.release('dev');
    await untilRuns(world, 'prod', { version: 'v2' });
    await since.ends('Failed');
    await linger(world);
    expect(await offers()).toEqual(['start,pause,retry,rollback', 'hold', 'skip,hold']);
    await world.act({ action: 'pause' });
    await world.act({ action: 'hold', application: 'dev' });
    expect(await offers()).toEqual(['resume,rollback', 'release', 'hold']);
    expect(historyView.parse(await world.history()).rollouts[0]).toMatchObject({
      phase: 'Failed',
      failures: [{ code: 'SyncFailed', about: 'prod' }],
      waves: [{ weight: 1, endedAt: expect.any(String) }, { weight: 2 }],
    });
  });
});
