import { startBackend } from '../../../server/api/backend';
import { REFRESH, SET_REFRESH } from '../../../server/argocd/objects';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { VirtualClock } from '../../support/simulated/virtual-clock';

const source = { repoURL: 'https://git.example.com/shop.git', path: 'shop' };
const SET = { namespace: 'argocd', name: 'shop' };
const destination = { name: 'here' };
const log = { debug: jest.fn(), info: jest.fn(), warn: jest.fn(), error: jest.fn() };

/** Two Applications of one source, which nothing compares but `answer`. */
async function fleet({ annotations = {}, requestsPerSecond = 50 } = {}) {
  const clock = new VirtualClock();
  const cluster = new MemoryCluster(clock);
  const status = { sync: { status: 'Synced', revision: 'old', comparedTo: { source, destination } } };
  const create = (name: string) =>
    cluster.create('Application', {
      metadata: { namespace: 'argocd', name, annotations, ownerReferences: [{ kind: 'ApplicationSet', name: 'shop' }] },
      spec: { source, destination },
      status,
    });
  await Promise.all([create('a'), create('b'), cluster.create('ApplicationSet', { metadata: SET })]);
  const backend = startBackend({
    cluster,
    clock,
    log,
    argocdNamespace: 'argocd',
    namespaces: ['argocd'],
    requestsPerSecond,
  });
  await clock.advance(100);
  const looking = backend.look(SET, backend.members(SET));
  await clock.advance(200);

  const has = async (kind, name: string, annotation: string) =>
    annotation in ((await cluster.get(kind, { namespace: 'argocd', name })).metadata.annotations ?? {});
  const isAsked = (name: string) => has('Application', name, REFRESH);
  async function answer(revision: string, conditions = []) {
    expect(await isAsked('a')).toBe(true);
    const patch = { metadata: { annotations: { [REFRESH]: null } }, status: { sync: { revision }, conditions } };
    await cluster.patch('Application', { namespace: 'argocd', name: 'a' }, patch);
    await clock.advance(200);
  }
  async function generate(...names: string[]) {
    expect(await has('ApplicationSet', 'shop', SET_REFRESH)).toBe(true);
    for (const name of names) await create(name);
    await cluster.patch('ApplicationSet', SET, { metadata: { annotations: { [SET_REFRESH]: null } } });
    await clock.advance(200);
  }
  async function outcome() {
    await clock.advance(8_000);
    const { heads, settled } = await looking;
    return { heads: [...heads.values()], settled };
  }
  return { answer, generate, isAsked, outcome, clock };
}

test('a refresh that was already asked for is not believed', async () => {
  const { answer, outcome } = await fleet({ annotations: { [REFRESH]: 'normal' } });
  await answer('before the commit');
  await answer('new');
  expect((await outcome()).heads).toEqual(['new']);
});

test('one member speaks for its source, and says nothing if it does not answer', async () => {
  const { outcome, isAsked } = await fleet();
  expect(await outcome()).toEqual({ heads: [], settled: false });
  expect([await isAsked('a'), await isAsked('b')]).toEqual([true, false]);
});

test('nothing is refreshed until the rate limit has room', async () => {
  const { answer, isAsked, outcome, clock } = await fleet({ requestsPerSecond: 1 });
  expect(await isAsked('a')).toBe(false);
  await clock.advance(2_500);
  await answer('new');
  expect((await outcome()).heads).toEqual(['new']);
});

test('a comparison that fails gives no head, since its revision may be the old one', async () => {
  const { answer, outcome } = await fleet();
  await answer('old', [{ type: 'InvalidSpecError', message: 'no such project' }]);
  expect((await outcome()).heads).toEqual([]);
});

test.each([
  ['one pass, which may have begun before the look', [[]], false],
  ['two passes that change nothing', [[], []], true],
  ['two passes of which the second adds an Application', [[], ['c']], false],
  ['a pass that adds an Application, and two more', [['c'], [], []], true],
])('after %s, whether the set has settled is known', async (_, passes, settled) => {
  const { generate, outcome } = await fleet();
  for (const names of passes) await generate(...names);
  expect((await outcome()).settled).toBe(settled);
});
