import { REFRESH, SET_REFRESH } from '../../../server/argocd/objects';
import { createSimulatedWorld } from '../../support/simulated/world';

// Each test holds the simulator to one thing that real Argo CD 3.5 does. No backend runs.
const noBackend = () => ({ isReady: () => true, view: () => undefined }) as never;
const ref = (name) => ({ namespace: 'argocd', name });
let world, r1;

const patch = (body, name = 'a') => world.stage.cluster.patch('Application', ref(name), body);
const status = async (name = 'a') => (await world.application(name)).status;
const request = (sync, more = {}) =>
  patch({ operation: { sync, initiatedBy: { automated: true }, ...more }, status: { operationState: null } });
const ended = () => world.until('the operation to end', async () => !(await world.application('a')).operation);

async function operate(sync, more?) {
  await request(sync, more);
  await ended();
  return (await status()).operationState;
}

/** Each different value that `read` gives within some seconds. */
async function changesOf(read, seconds = 5) {
  const seen = [];
  for (const end = world.now() + seconds * 1000; world.now() < end; await world.stage.clock.step(end)) {
    const value = await read();
    if (value !== seen.at(-1)) seen.push(value);
  }
  return seen;
}

beforeEach(async () => {
  world = await createSimulatedWorld({ start: noBackend });
  r1 = await world.commit({ a: { version: '1', extra: true }, b: { version: '1' } });
  await world.apply({ waves: [['a'], ['b']], parameter: 'p1' });
  await world.wait(1);
  await Promise.all(['a', 'b'].map((name) => world.syncByHand(name)));
  await world.wait(5);
});

afterEach(() => expect(world.stage.trace.errors).toEqual([]));

describe('a sync', () => {
  test('succeeds while health is still that of the old pods', async () => {
    const revision = await world.commit({ a: { version: '2', extra: true } });
    await world.poll('a');
    await request({ revision });
    const summary = async () => {
      const { operationState, sync, health, history } = await status();
      return `${operationState?.phase} ${history.length} ${sync.status} ${health.status}`;
    };
    expect(await changesOf(summary)).toEqual([
      'undefined 1 OutOfSync Healthy',
      'Running 1 OutOfSync Healthy',
      'Succeeded 2 OutOfSync Healthy',
      'Succeeded 2 Synced Progressing',
      'Succeeded 2 Synced Healthy',
    ]);
  });

  test('takes the head when its pin is in the wrong field', async () => {
    const r2 = await world.commit({ a: { version: '2' } });
    expect((await operate({ revisions: [r1] })).syncResult.revision).toBe(r2);
  });

  test('is retried after 10 and 20 seconds, and leaves Synced and Healthy behind a failed hook', async () => {
    const revision = await world.commit({ a: { version: '2', extra: true, hook: 'fails' } });
    await world.poll('a');
    const start = world.now();
    const state = await operate({ revision }, { retry: { limit: 2 } });
    expect(state).toMatchObject({
      phase: 'Failed',
      retryCount: 2,
      message: expect.stringMatching(/\(retried 2 times\)\.$/),
    });
    expect(Math.floor((world.now() - start) / 10_000)).toBe(3);
    await world.wait(1);
    expect(await status()).toMatchObject({
      sync: { status: 'Synced' },
      health: { status: 'Healthy' },
      history: [{ revision: r1 }],
    });
  });

  test('ends when it is terminated, without a retry', async () => {
    await request({ revision: await world.commit({ a: { version: '2', hook: 'hangs' } }) }, { retry: { limit: 5 } });
    await world.wait(600);
    await patch({ status: { operationState: { phase: 'Terminating' } } });
    await ended();
    expect((await status()).operationState).toMatchObject({ phase: 'Failed', message: 'Operation terminated' });
  });

  test('with sources of its own deploys and records those, and is then compared with the spec', async () => {
    const { spec } = await world.application('a');
    const source = { ...spec.source, helm: { parameters: [{ name: 'parameter', value: 'p0' }] } };
    await operate({ revision: r1, source });
    await world.wait(5);
    expect((await world.live('a')).parameter).toBe('p0');
    expect(await status()).toMatchObject({
      history: [{ source: spec.source }, { source, revision: r1 }],
      sync: { status: 'OutOfSync', comparedTo: { source: spec.source } },
    });
  });

  test.each([
    [{ group: 'apps', kind: 'Deployment', name: 'a' }, '2'],
    [{ kind: 'Deployment', name: 'a' }, '1'],
    [{ group: 'apps', kind: 'Deployment', namespace: 'other', name: 'a' }, '1'],
  ])('of %j alone leaves version %s, runs no hook and adds no history', async (resource, version) => {
    const revision = await world.commit({ a: { version: '2', hook: 'fails' } });
    expect((await operate({ revision, prune: true, resources: [resource] })).phase).toBe('Succeeded');
    expect(await world.live('a')).toMatchObject({ version, extra: true });
    expect((await status()).history).toHaveLength(1);
  });

  test('is held by a window if it is automated, and resumes only at a later event', async () => {
    await world.setWindows([
      { kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'], manualSync: true },
    ]);
    const revision = await world.commit({ a: { version: '2' } });
    expect((await operate({ revision: r1 }, { initiatedBy: { username: 'admin' } })).phase).toBe('Succeeded');
    await request({ revision });
    await world.wait(5);
    await world.setWindows([]);
    await world.wait(5);
    expect((await status()).operationState).toMatchObject({
      phase: 'Running',
      message: 'Sync operation blocked by sync window',
    });
    await world.poll('a');
    await world.wait(1);
    expect((await world.live('a')).version).toBe('2');
  });

  test('leaves leftovers without prune, and removes them with it', async () => {
    const revision = await world.commit({ a: { version: '1' } });
    await operate({ revision });
    await world.poll('a');
    expect((await status()).resources).toContainEqual(
      expect.objectContaining({ name: 'a-extra', requiresPruning: true }),
    );
    await operate({ revision, prune: true });
    expect((await world.live('a')).extra).toBe(false);
  });
});

test.each([
  ['nothing differs', { version: '1', extra: true, hook: 'fails' }, []],
  ['a resource differs', { version: '2', extra: true }, ['a Synced']],
  ['a resource is no longer rendered', { version: '1' }, ['a-extra PruneSkipped']],
  ['nothing is rendered', { version: '1', flaw: 'empty' }, ['a-extra PruneSkipped', 'a PruneSkipped']],
])('a probe says so when %s, and changes nothing', async (_, content, expected) => {
  const revision = await world.commit({ a: content });
  const { phase, syncResult } = await operate({ revision, dryRun: true, syncOptions: ['ApplyOutOfSyncOnly=true'] });
  expect([phase, ...syncResult.resources.map(({ name, status }) => `${name} ${status}`)]).toEqual([
    'Succeeded',
    ...expected,
  ]);
  expect([(await status()).history.length, await world.live('a')]).toMatchObject([1, { version: '1', extra: true }]);
});

describe('a comparison', () => {
  test('sees a commit through the ref cache only once someone has bypassed it', async () => {
    const r2 = await world.commitUnrelated();
    const poll = async () => (
      void world.stage.argocd.refresh('a', 2),
      await world.wait(1),
      (await status()).sync.revision
    );
    expect(await poll()).toBe(r1);
    await world.poll('b');
    expect(await poll()).toBe(r2);
  });

  test('swallows a request that is made on top of the one it is answering', async () => {
    await patch({ metadata: { annotations: { [REFRESH]: 'normal' } } });
    await world.wait(0.05);
    await world.commitUnrelated();
    await patch({ metadata: { annotations: { [REFRESH]: 'again' } } });
    await world.wait(5);
    const { metadata, status } = await world.application('a');
    expect([metadata.annotations, status.sync.revision]).toEqual([undefined, r1]);
  });

  test('reports a render error with the name of the branch, and still calls the Application Healthy', async () => {
    await world.commit({ a: { version: '2', flaw: 'unrenderable' } });
    await world.poll('a');
    expect(await status()).toMatchObject({
      sync: { status: 'Unknown', revision: 'main' },
      health: { status: 'Healthy' },
      conditions: [{ type: 'ComparisonError' }],
    });
    expect((await operate({ revision: r1 })).phase).toBe('Succeeded');
  });

  test('starts an auto-sync once for each revision', async () => {
    await world.apply({ waves: [['a'], ['b']], parameter: 'p1', syncPolicy: { automated: {} } });
    await world.commit({ b: { version: '2', flaw: 'mutated' } });
    await world.poll();
    await world.wait(600);
    expect(world.operations().slice(2)).toMatchObject([
      { application: 'b', request: { initiatedBy: { automated: true } } },
    ]);
  });
});

describe('the set controller', () => {
  const isRefreshing = async () => SET_REFRESH in (await world.applicationSet()).metadata.annotations;
  const refresh = () =>
    world.stage.cluster.patch('ApplicationSet', ref('fleet'), { metadata: { annotations: { [SET_REFRESH]: 'true' } } });

  test('writes one Application at a time, and answers a refresh after the last', async () => {
    world.faults.patchOrder(['b', 'a']);
    await world.apply({ waves: [['a'], ['b']], parameter: 'p2' });
    await refresh();
    const parameter = async (name) => (await world.application(name)).spec.source.helm.parameters[0].value;
    const summary = async () => `${await parameter('a')} ${await parameter('b')} ${await isRefreshing()}`;
    expect(await changesOf(summary)).toEqual(['p1 p1 true', 'p1 p2 true', 'p2 p2 true', 'p2 p2 false']);
  });

  test('leaves a refresh unanswered while a generator fails', async () => {
    world.faults.generatorError('no such repository');
    await refresh();
    await world.wait(600);
    expect(await isRefreshing()).toBe(true);
    expect((await world.applicationSet()).status.conditions).toMatchObject([
      { status: 'True', message: 'no such repository' },
      { type: 'ParametersGenerated', status: 'False' },
      { type: 'ResourcesUpToDate', status: 'False' },
    ]);
  });
});
