import { setList } from '../../../server/contract/set-list';
import { serveSets } from '../api/served-sets';

/** Whatever the user `shop` must not learn has the word `secret` in it, but for their own repository. */

const namespace = 'argocd';
const GATED = '- {name: dev, matches: .*-dev}\n- {name: prod, matches: .*-prod, approval: true}';
const FAILING = { version: '2', hook: 'fails' };

let world;
beforeEach(async () => void (world = await serveSets()));
afterEach(() => world.stop());

const rowsOf = async (user, query?) =>
  (await world.list(user, query)).body.sets.map(({ name, attention }) => `${name} ${attention}`);
const secretsIn = (answer) =>
  JSON.stringify(answer)
    .replaceAll('shop-secret.git', '')
    .match(/[\w-]*secret[\w-]*/g);

async function addSets(sets: Record<string, [applications: string[], policy?: string]>) {
  for (const [name, [applications, policy]] of Object.entries(sets))
    await world.addSet(name, applications, { syncset: '- matches: .*', policy });
  await world.settle();
}

test('nothing in the answer, not even its ETag, depends on the sets of other projects', async () => {
  await addSets({ shop: [['shop-dev']] });
  const queries = ['', '?needsPerson=true', '?search=bank', '?search=secret', '?limit=1&offset=1'];
  const answers = () => Promise.all(queries.map((query) => world.list('shop', query)));
  const alone = await answers();
  await addSets({ bank: [['secret-dev'], 'lanes: {by: service}'], data: [[]] });
  await world.release('bank', { 'secret-dev': FAILING });
  expect(await rowsOf('shop+bank')).toEqual(['bank failed', 'shop none']);
  expect(await answers()).toEqual(alone);
  expect(setList.parse(alone[0].body)).toMatchObject({ total: 1, needPerson: 0, sets: [{ name: 'shop' }] });
  expect((await world.list('stranger')).body).toMatchObject({ sets: [], total: 0, needPerson: 0 });
});

test('a lane that the caller may not see is neither shown, counted nor found', async () => {
  await addSets({ shop: [['web-dev', 'secret-dev'], 'lanes: {by: service}'] });
  await world.release('shop', { 'secret-dev': FAILING });
  expect((await world.list('shop')).body.sets).toMatchObject([{ attention: 'failed', lane: 'secret', lanes: 2 }]);
  expect(await rowsOf('shop', '?search=secret')).toEqual(['shop failed']);
  const { body } = await world.list('web');
  expect(body).toMatchObject({
    needPerson: 0,
    sets: [{ attention: 'none', phase: 'Succeeded', lane: 'web', lanes: 1 }],
  });
  expect(secretsIn(body)).toBeNull();
  expect(await rowsOf('web', '?search=secret')).toEqual([]);
});

test('of a group, only the caller’s own sets are listed, without the details of the others', async () => {
  await addSets({ shop: [['shop-dev'], 'group: g'], bank: [['secret-dev'], 'group: g'] });
  await world.release('bank', { 'secret-dev': FAILING });
  expect(await rowsOf('shop+bank', '?search=g')).toEqual(['bank failed', 'shop failed']);
  const { body } = await world.list('shop');
  expect(body).toMatchObject({ total: 1, sets: [{ name: 'shop', group: 'g', attention: 'failed' }] });
  expect(secretsIn(body)).toBeNull();
  expect(JSON.stringify(body)).not.toContain('bank');
});

test('an empty set is listed for whoever may get all of its project, and any set for whoever may get its parent', async () => {
  await addSets({ shop: [[]], bank: [['secret-dev']] });
  expect([await rowsOf('shop'), await rowsOf('web'), await rowsOf('root')]).toEqual([['shop none'], [], []]);
  world.argocd.stop();
  await world.create('Application', 'parent', {
    spec: { project: 'root-team', destination: {} },
    status: { resources: [{ group: 'argoproj.io', kind: 'ApplicationSet', namespace, name: 'bank' }] },
  });
  await world.settle();
  expect(await rowsOf('root')).toEqual(['bank none']);
  expect(secretsIn(await world.list('root'))).toBeNull();
  await world.cluster.patch('Application', { namespace, name: 'parent' }, { spec: { project: 'data-team' } });
  await world.settle();
  expect(await rowsOf('root')).toEqual([]);
});

test.each(['mode: auto', 'misspelt: true', 'mode: observe'])(
  'a set with the policy %s leaves the list when its Applications change their project',
  async (policy) => {
    await addSets({ shop: [['shop-dev'], policy], bank: [[]] });
    expect(await rowsOf('shop')).toHaveLength(1);
    await world.cluster.patch(
      'ApplicationSet',
      { namespace, name: 'shop' },
      { spec: { template: { spec: { project: 'bank-team' } } } },
    );
    await world.settle();
    expect(await rowsOf('shop')).toEqual([]);
  },
);

test('a set leaves the list when the right to see it is taken away', async () => {
  await addSets({ shop: [['shop-dev']] });
  expect(await rowsOf('shop')).toEqual(['shop none']);
  await world.cluster.patch('ConfigMap', { namespace, name: 'argocd-rbac-cm' }, { data: { 'policy.csv': '' } });
  await world.settle();
  expect(await rowsOf('shop')).toEqual([]);
});

test('where a commit is can be asked of all lanes, and tells nothing of those that are hidden', async () => {
  await addSets({ shop: [['web-dev', 'web-prod', 'secret-dev'], 'lanes: {by: service}'] });
  await world.annotate('shop', { syncset: GATED, policy: 'lanes: {by: service}' });
  const commit = await world.release('shop', {
    'web-dev': { version: '2' },
    'web-prod': { version: '2' },
    'secret-dev': FAILING,
  });
  const answer = await world.ask('web', 'shop', '/revisions', {});
  expect(answer.body.streams).toMatchObject([{ compared: [commit] }]);
  expect(secretsIn(answer)).toBeNull();
});

test.each([
  ['?limit=-1', 'limit: it must be a whole number'],
  ['?offset=x', 'offset: it must be a whole number'],
  ['?needsPerson=yes', 'needsPerson'],
  ['?search=a&search=b', 'search'],
  [`?search=${'a'.repeat(201)}`, '200'],
])('the query %# is refused with its cause', async (query, cause) => {
  expect(await world.list('shop', query)).toMatchObject({
    status: 400,
    body: { code: 'bad-request', message: expect.stringContaining(cause) },
  });
});
