import { installAll } from '../scenarios/sets';
import { actOnLatest, everywhere, install, installThen, linger, push } from '../scenarios/steps';
import { pushUnrelated, TWO_WAVES, untilResolvedBy, untilRuns, untilShown, versions } from '../scenarios/steps';
import { readRecord } from '../support/records';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

/** Commands that meet other changes, in orders that could let an unproved change by or lose a request. */

const WIDE = [['dev', 'test'], ['prod']];
const MANUAL = { waves: TWO_WAVES, policy: { mode: 'manual' } };
const at = (version: string) => everywhere(TWO_WAVES, { version });

let world: SimulatedWorld;
let isEdited: boolean;
beforeEach(async () => {
  world = await createSimulatedWorld();
  isEdited = false;
});
// The checker takes every Application to follow one template, so it cannot judge a fleet that was edited.
afterEach(() => (isEdited ? world.stage.stop() : world.close()));

/** For a `create-only` set, in place of a generator that gives its Applications different specs. */
function edit(name: string, spec: object) {
  isEdited = true;
  return world.stage.cluster.patch('Application', { namespace: 'argocd', name }, { spec });
}
const parameter = (value: string) => ({ source: { helm: { parameters: [{ name: 'parameter', value }] } } });

describe('an unchanged member proves nothing for a held one', () => {
  test('a spec change at the same pins', async () => {
    const since = await install(world, { waves: WIDE, applicationsSync: 'create-only' });
    await world.act({ action: 'hold', application: 'test' });
    await edit('test', parameter('new'));
    await edit('prod', parameter('new'));
    await linger(world);
    expect(since.synced()).toEqual([]);
    expect((await world.view()).reason.code).toBe('NothingProved');
  });

  test('a commit to a stream that it does not follow', async () => {
    const since = await install(world, { waves: WIDE, applicationsSync: 'create-only' });
    const fixed = await push(world, { dev: { version: 'v1.1' } });
    await since.ends('Succeeded');
    await edit('dev', { source: { targetRevision: fixed } });
    await world.drift('dev', 'edited');
    await linger(world);
    await world.act({ action: 'start' });
    await linger(world);
    expect((await world.view()).phase).toBe('Succeeded');
    await world.act({ action: 'hold', application: 'test' });
    await push(world, { test: { version: 'v2' }, prod: { version: 'v2' } });
    await linger(world);
    expect(await versions(world, WIDE)).toEqual(['v1.1', 'v1', 'v1']);
  });

  test('a start with all', async () => {
    const since = await installThen(world, { waves: WIDE, policy: { mode: 'manual' } });
    await world.act({ action: 'hold', application: 'test' });
    await push(world, { test: { version: 'v2' }, prod: { version: 'v2' } });
    await world.act({ action: 'start', all: true });
    await linger(world);
    expect(since.synced()).not.toContain('prod');
  });
});

describe('a skip does not cover a change that came after it', () => {
  test('a template change', async () => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { ...at('v2'), dev: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await world.act({ action: 'pause' });
    await world.apply({ waves: TWO_WAVES, parameter: 'untried' });
    await linger(world);
    await world.act({ action: 'resume' });
    await linger(world);
    expect((await world.live('prod')).parameter).toBeUndefined();
  });

  test('a commit', async () => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { ...at('v2'), dev: { version: 'v2', flaw: 'unrenderable' } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await world.act({ action: 'pause' });
    await push(world, everywhere(TWO_WAVES, { version: 'v3', fate: 'degrades' }));
    await world.act({ action: 'resume' });
    await linger(world);
    expect((await world.live('prod')).version).not.toBe('v3');
  });
});

describe('a start at the same revision', () => {
  test('brings back a released member', async () => {
    const since = await installThen(world, MANUAL);
    await world.act({ action: 'hold', application: 'prod' });
    const revision = await push(world, at('v2'));
    await world.act({ action: 'start', exact: true, revision });
    await since.ends('Incomplete');
    await world.act({ action: 'release', application: 'prod' });
    await untilResolvedBy(world, 'start');
    await world.act({ action: 'start', exact: true, revision });
    await linger(world);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  });

  test('undoes no skip, as a start at the heads does', async () => {
    const since = await installThen(world, MANUAL);
    await world.hold('dev');
    const revision = await push(world, at('v2'));
    await world.act({ action: 'start', exact: true, revision });
    await untilShown(world, 'dev', { state: 'verifying', synced: true });
    await actOnLatest(world, { action: 'skip', application: 'prod' });
    await world.release('dev');
    await since.ends('Incomplete');
    expect(await world.act({ action: 'start', exact: true, revision })).toMatchObject({ changed: false });
    await world.act({ action: 'start' });
    await since.ends('Succeeded', 2);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  });
});

test('a start waits while a member has auto-sync on, and goes on once it is off', async () => {
  await install(world, { waves: WIDE, applicationsSync: 'create-only' });
  await edit('test', { syncPolicy: { automated: {} } });
  await world.apply({ waves: WIDE, applicationsSync: 'create-only', policy: { mode: 'manual' } });
  await push(world, { dev: { version: 'v2' }, prod: { version: 'v2' } });
  await world.act({ action: 'start' });
  await linger(world);
  expect((await world.view()).reason).toMatchObject({ code: 'AutoSync', message: expect.stringContaining('test') });
  expect(await versions(world, WIDE)).toEqual(['v1', 'v1', 'v1']);
  await edit('test', { syncPolicy: null });
  await linger(world);
  expect(await versions(world, WIDE)).toEqual(['v2', 'v1', 'v2']);
});

describe('what was acknowledged is not lost', () => {
  test('a start with all is still owed after a commit supersedes it', async () => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true }] });
    await world.act({ action: 'start', all: true });
    await untilResolvedBy(world, 'approve');
    await push(world, { dev: { version: 'v2' } });
    await since.ends('Superseded');
    await linger(world);
    expect((await world.view()).reason.code).toBe('AwaitingApproval');
  });

  test('a skip waits out a typo in the annotations', async () => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { ...at('v2'), dev: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await world.apply({ waves: TWO_WAVES, policy: { maxParalel: 1 } });
    await linger(world);
    await world.apply({ waves: TWO_WAVES });
    await linger(world);
    const { phase, reason, resolution } = await world.view();
    expect({ phase, reason, resolution }).toMatchObject({ phase: 'Incomplete' });
  });

  test('a skipped member that does not render is not asked for the pin again', async () => {
    const waves = [['dev'], ['east'], ['west']];
    const since = await install(world, { waves });
    await world.act({ action: 'hold', application: 'west' });
    await push(world, { ...everywhere(waves, { version: 'v2' }), dev: { version: 'v2', flaw: 'unrenderable' } });
    await since.ends('Failed');
    await actOnLatest(world, { action: 'skip', application: 'dev' });
    await since.ends('Incomplete', 2);
    await world.act({ action: 'release', application: 'west' });
    await linger(world);
    expect(await since.phases()).toEqual(['Failed', 'Incomplete', 'Incomplete']);
  });
});

test('deleting the held dev, which is generated again, does not let prod go first', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  await world.act({ action: 'hold', application: 'dev' });
  await push(world, at('v2'));
  await untilResolvedBy(world, 'release');
  await world.deleteApplication('dev');
  await linger(world);
  expect(since.synced()).toEqual([]);
});

test('a member that was only synced by hand proves nothing for a held one', async () => {
  const since = await install(world, { waves: WIDE });
  await world.act({ action: 'hold', application: 'test' });
  await pushUnrelated(world);
  await world.act({ action: 'pause' });
  await world.syncByHand('dev');
  await linger(world);
  await push(world, { test: { version: 'v2' }, prod: { version: 'v2' } });
  await world.act({ action: 'resume' });
  await linger(world);
  expect(since.synced()).toEqual([]);
});

test('a skip that ends the rollout takes back a sync that is claimed and not yet sent', async () => {
  const since = await install(world, { waves: TWO_WAVES });
  world.faults.failRequests(1000, ({ purpose, name }) => purpose === 'sync' && name === 'prod');
  await push(world, at('v2'));
  await untilShown(world, 'prod', { state: 'syncing' });
  const claimed = (await readRecord(world.stage.cluster)).status.claims[0].resourceVersion;
  await actOnLatest(world, { action: 'skip', application: 'prod' });
  await since.ends('Incomplete');
  await linger(world);
  // A frozen leader's patch is guarded by this version alone.
  expect((await world.application('prod')).metadata.resourceVersion).not.toBe(claimed);
});

test('a start takes the head while every member is still syncing an older revision', async () => {
  const waves = [['east', 'west']];
  const since = await installThen(world, { waves, policy: { mode: 'manual' } });
  const revision = await world.commit(everywhere(waves, { version: 'v2', hook: 'hangs' }));
  await push(world, everywhere(waves, { version: 'v3' }));
  await world.act({ action: 'start', exact: true, revision });
  await world.until('both sync', () => since.synced().length === 2);
  await world.poll();
  expect(await world.act({ action: 'start' })).toMatchObject({ changed: true });
});

test('a member that had the change before a retry still proves it for a held one', async () => {
  const since = await install(world, { waves: WIDE });
  await world.act({ action: 'hold', application: 'test' });
  await push(world, { ...everywhere(WIDE, { version: 'v2' }), prod: { version: 'v2', hook: 'failsOnce' } });
  await since.ends('Failed');
  await actOnLatest(world, { action: 'retry' });
  await since.ends('Succeeded', 2);
});

test('an Application that is here before the Secret of its cluster does not fall to the rule for the rest', async () => {
  const clusters = { dev: { labels: { env: 'dev' } }, prod: { labels: { env: 'prod' } } };
  const rules = [{ clusters: { env: { not: 'prod' } }, applications: ['dev'] }, { clusters: { env: 'prod' } }, {}];
  world.faults.holdWatch('Secret');
  await world.commit(at('v1'));
  await world.apply({ waves: TWO_WAVES, clusters, rules, weights: [1, 2, 0], settings: [{}, { approval: true }] });
  await untilResolvedBy(world, 'approve');
  expect(world.operations().map(({ application }) => application)).toEqual(['dev']);
});

test('a dependency that waits only until it is applied is not taken for Healthy by its old pods', async () => {
  await world.close();
  world = await createSimulatedWorld({ pace: { apply: 20, workload: 50, compare: 10, cacheLag: 3000 } });
  const db = { waves: [['db-dev']], policy: { waitFor: 'applied' } };
  await installAll(world, { db, web: { waves: [['web-dev']], policy: { dependsOn: 'db' } } }, 'web');
  await linger(world);
  await world.hold('db-dev');
  await push(world, everywhere([['db-dev', 'web-dev']], { version: 'v2' }));
  await linger(world);
  expect(await versions(world, [['db-dev', 'web-dev']])).toEqual(['v2', 'v1']);
  await world.release('db-dev');
  await untilRuns(world, 'web-dev', { version: 'v2' });
});
