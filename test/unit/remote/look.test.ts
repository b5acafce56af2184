import { lookAfresh } from '../../../server/api/look';
import { trimApplication } from '../../../server/argocd/member';
import { REFRESH, SET_REFRESH } from '../../../server/argocd/objects';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { systemClock } from '../../../server/runtime/clock';
import { eventually } from '../../support/eventually';

const source = { repoURL: 'https://git.example.com/shop.git', path: 'shop' };
const SET = { namespace: 'argocd', name: 'shop' };
const destination = { name: 'here' };

/** Two Applications of one stream, which nothing compares but `answer`. */
async function fleet(annotations = {}) {
  const cluster = new MemoryCluster(systemClock);
  const status = { sync: { status: 'Synced', revision: 'old', comparedTo: { source, destination } } };
  const create = (name: string) =>
    cluster.create('Application', {
      metadata: { namespace: 'argocd', name, annotations, ownerReferences: [{ kind: 'ApplicationSet', name: 'shop' }] },
      spec: { source, destination },
      status,
    });
  const members = [trimApplication(await create('a')), trimApplication(await create('b'))];
  const isAsked = async (name: string) =>
    REFRESH in ((await cluster.get('Application', { namespace: 'argocd', name })).metadata.annotations ?? {});
  async function answer(revision: string, conditions = []) {
    await eventually('a refresh', () => isAsked('a'));
    const patch = { metadata: { annotations: { [REFRESH]: null } }, status: { sync: { revision }, conditions } };
    await cluster.patch('Application', { namespace: 'argocd', name: 'a' }, patch);
  }
  await cluster.create('ApplicationSet', { metadata: SET });
  async function generate(...names: string[]) {
    await eventually(
      'a refresh of the set',
      async () => (await cluster.get('ApplicationSet', SET)).metadata.annotations?.[SET_REFRESH],
    );
    for (const name of names) await create(name);
    await cluster.patch('ApplicationSet', SET, { metadata: { annotations: { [SET_REFRESH]: null } } });
  }
  const look = (subject: object, patience?: number) =>
    lookAfresh(
      cluster,
      { namespace: 'argocd', sets: [], placed: [], known: () => members, maySend: () => true, ...subject },
      patience,
    );
  const heads = async (patience?: number) => [...(await look({ placed: members }, patience)).heads.values()];
  const settles = async (patience?: number) => (await look({ sets: ['shop'] }, patience)).settled;
  return { answer, generate, isAsked, heads, settles, look, members };
}

test('a refresh that was already asked for is not believed', async () => {
  const { answer, heads } = await fleet({ [REFRESH]: 'normal' });
  const found = heads();
  await answer('before the commit');
  await answer('new');
  expect(await found).toEqual(['new']);
});

test('one member speaks for its stream, and says nothing if it does not answer', async () => {
  const { heads, isAsked } = await fleet();
  expect(await heads(150)).toEqual([]);
  expect([await isAsked('a'), await isAsked('b')]).toEqual([true, false]);
});

test('nothing is refreshed until the rate limit has room', async () => {
  const { answer, isAsked, look, members } = await fleet();
  let asks = 0;
  expect((await look({ placed: members, maySend: () => false }, 150)).heads.size).toBe(0);
  expect(await isAsked('a')).toBe(false);
  const found = look({ placed: members, maySend: () => ++asks === 3 });
  await answer('new');
  expect([...(await found).heads.values()]).toEqual(['new']);
});

test('a comparison that fails gives no head, since its revision may be the old one', async () => {
  const { answer, heads } = await fleet();
  const found = heads();
  await answer('old', [{ type: 'InvalidSpecError', message: 'no such project' }]);
  expect(await found).toEqual([]);
});

test('a set has settled once it is generated again, unless the controller has yet to hear what came of that', async () => {
  const { generate, settles } = await fleet();
  expect((await Promise.all([settles(), generate()]))[0]).toBe(true);
  expect((await Promise.all([settles(), generate('c')]))[0]).toBe(false);
  expect(await settles(150)).toBe(false);
});
