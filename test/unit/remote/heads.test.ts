import { findHeads } from '../../../server/api/heads';
import { trimApplication } from '../../../server/argocd/member';
import { REFRESH } from '../../../server/argocd/objects';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { systemClock } from '../../../server/runtime/clock';
import { eventually } from '../../support/eventually';

const source = { repoURL: 'https://git.example.com/shop.git', path: 'shop' };
const destination = { name: 'here' };

/** Two Applications of one stream, which nothing compares but `answer`. */
async function fleet(annotations = {}) {
  const cluster = new MemoryCluster(systemClock);
  const status = { sync: { status: 'Synced', revision: 'old', comparedTo: { source, destination } } };
  const create = (name: string) =>
    cluster.create('Application', {
      metadata: { namespace: 'argocd', name, annotations },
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
  return { answer, isAsked, heads: async (patience?) => [...(await findHeads(cluster, members, patience)).values()] };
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

test('a comparison that fails gives no head, since its revision may be the old one', async () => {
  const { answer, heads } = await fleet();
  const found = heads();
  await answer('old', [{ type: 'InvalidSpecError', message: 'no such project' }]);
  expect(await found).toEqual([]);
});
