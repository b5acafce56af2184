import { once } from 'node:events';
import { request } from 'node:http';
import { createApi } from '../../../server/api/api';
import { ClusterError } from '../../../server/cluster/cluster';

const SECRET = 'correct horse battery staple';
const SHOP = '/api/v1/sets/argocd/shop';
const MEMBER = { 'Waves-Proxy-Secret': SECRET, 'Argocd-Application-Name': 'argocd:shop-dev' };
const SHOP_RESOURCE = { group: 'argoproj.io', kind: 'ApplicationSet', namespace: 'argocd', name: 'shop' };

let server, state;

beforeEach(async () => {
  state = {
    secret: () => SECRET,
    ready: true,
    views: { 'argocd/shop': { name: 'shop', phase: 'Running' }, 'argocd/bank': { name: 'bank' } },
    owners: { 'argocd/shop-dev': 'shop', 'argocd/bank-dev': 'bank', 'team/shop-dev': 'shop' },
    applications: {},
    reads: [],
    errors: [],
  };
  const key = ({ namespace, name }) => `${namespace}/${name}`;
  const api = createApi({
    controller: {
      isReady: () => state.ready,
      view: (set) => state.views[key(set)],
      ownerOf: (application) => state.owners[key(application)],
    },
    cluster: {
      async get(kind, ref) {
        state.reads.push(`${kind} ${key(ref)}`);
        if (state.clusterFailure) throw state.clusterFailure;
        return state.applications[key(ref)];
      },
    },
    proxySecret: () => state.secret(),
    log: { debug() {}, error: (fields) => state.errors.push(fields.error) },
  });
  server = api.listen(0, '127.0.0.1');
  await once(server, 'listening');
});

afterEach(() => server.close());

/** Unlike `fetch`, this can repeat a header. */
async function ask(path, headers = MEMBER, method = 'GET') {
  const sent = request({ host: '127.0.0.1', port: server.address().port, path, method, headers, agent: false }).end();
  const [response] = await once(sent, 'response');
  const text = (await response.toArray()).join('');
  return { status: response.statusCode, headers: response.headers, body: text && JSON.parse(text) };
}

const as = (application) => ({ ...MEMBER, 'Argocd-Application-Name': application });
const refusal = (status, code) => ({ status, headers: expect.anything(), body: { code, message: expect.any(String) } });

describe('a view', () => {
  test('is served to a member without a request to the cluster', async () => {
    expect(await ask(SHOP)).toMatchObject({ status: 200, body: { name: 'shop', phase: 'Running' } });
    expect(state.reads).toEqual([]);
  });

  test('is not sent again until it changes, also when a browser adds no-cache', async () => {
    const { etag } = (await ask(SHOP)).headers;
    for (const tags of [etag, `W/${etag}`, `"other", ${etag}`]) {
      const again = await ask(SHOP, { ...MEMBER, 'If-None-Match': tags, 'Cache-Control': 'no-cache' });
      expect(again).toMatchObject({ status: 304, body: '', headers: { etag } });
    }
    state.views['argocd/shop'].phase = 'Failed';
    const changed = await ask(SHOP, { ...MEMBER, 'If-None-Match': etag });
    expect(changed).toMatchObject({ status: 200, body: { phase: 'Failed' } });
    expect(changed.headers.etag).not.toBe(etag);
  });

  test('is not confirmed to a stranger who knows its tag', async () => {
    const { etag } = (await ask(SHOP)).headers;
    expect((await ask(SHOP, { ...as('argocd:bank-dev'), 'If-None-Match': etag })).status).toBe(403);
  });

  test('is withheld while the controller is not ready', async () => {
    state.ready = false;
    expect(await ask(SHOP)).toEqual(refusal(503, 'not-ready'));
  });
});

describe('the secret', () => {
  test.each([
    ['missing', []],
    ['empty', ''],
    ['wrong', 'x'.repeat(SECRET.length)],
    ['a prefix', SECRET.slice(0, -1)],
    ['too long', `${SECRET}!`],
    ['repeated', [SECRET, SECRET]],
    ['right, then wrong', [SECRET, 'x']],
    ['wrong, then right', ['x', SECRET]],
  ])('%s: is refused on every path, ready or not', async (_what, value) => {
    state.ready = false;
    for (const path of [SHOP, '/', '/api/v1/sets/%zz/x']) {
      expect(await ask(path, { ...MEMBER, 'Waves-Proxy-Secret': value })).toEqual(refusal(401, 'proxy-secret-refused'));
    }
  });

  test('matches nothing if it is empty', async () => {
    state.secret = () => '';
    expect((await ask(SHOP, { ...MEMBER, 'Waves-Proxy-Secret': '' })).status).toBe(401);
  });

  test('can be rotated', async () => {
    state.secret = () => 'next';
    expect((await ask(SHOP)).status).toBe(401);
    expect((await ask(SHOP, { ...MEMBER, 'Waves-Proxy-Secret': 'next' })).status).toBe(200);
  });
});

describe('the Application that Argo CD checked', () => {
  test.each([
    ['missing', []],
    ['without a namespace', 'shop-dev'],
    ['with an empty namespace', ':shop-dev'],
    ['in three parts', 'argocd:shop-dev:x'],
    ['a path', 'argocd:../../secrets/x'],
    ['a list', 'argocd:bank-dev, argocd:shop-dev'],
    ['repeated', ['argocd:shop-dev', 'argocd:shop-dev']],
    ['followed by a member', ['argocd:bank-dev', 'argocd:shop-dev']],
  ])('%s: is refused before the cluster is asked', async (_what, value) => {
    expect(await ask(SHOP, as(value))).toEqual(refusal(403, 'application-refused'));
    expect(state.reads).toEqual([]);
  });

  test.each([
    ['a member of another set', 'argocd:bank-dev'],
    ['a member of a namesake in another namespace', 'team:shop-dev'],
    ['unknown', 'argocd:nobody'],
  ])('%s: is refused in the same words whether or not the set exists', async (_what, application) => {
    const existing = await ask(SHOP, as(application));
    expect(existing).toEqual(refusal(403, 'application-refused'));
    const { status, body } = await ask('/api/v1/sets/argocd/absent', as(application));
    expect({ status, body }).toEqual({ status: 403, body: existing.body });
  });

  test('may be a parent, in any namespace, whose resources list the set', async () => {
    state.applications['platform/root'] = { status: { resources: [{ kind: 'ConfigMap' }, SHOP_RESOURCE] } };
    expect(await ask(SHOP, as('platform:root'))).toMatchObject({ status: 200, body: { name: 'shop' } });
    delete state.views['argocd/shop'];
    expect(await ask(SHOP, as('platform:root'))).toEqual(refusal(404, 'set-not-found'));
  });

  test.each(Object.keys(SHOP_RESOURCE))('is no parent if the %s of its resource differs', async (field) => {
    state.applications['argocd/root'] = { status: { resources: [{ ...SHOP_RESOURCE, [field]: 'other' }] } };
    expect((await ask(SHOP, as('argocd:root'))).status).toBe(403);
  });

  test('is refused if the backend may not read it', async () => {
    state.clusterFailure = new ClusterError('forbidden', 403);
    expect(await ask(SHOP, as('elsewhere:root'))).toEqual(refusal(403, 'application-refused'));
  });
});

describe('a failure', () => {
  test.each([
    [new ClusterError('connection reset at 10.1.2.3'), 503, 'cluster-unavailable'],
    [new TypeError('a bug at 10.1.2.3'), 500, 'internal-error'],
  ])('has its cause in the log, not in the answer: %s', async (failure, status, code) => {
    state.clusterFailure = failure;
    const answer = await ask(SHOP, as('argocd:root'));
    expect(answer).toEqual(refusal(status, code));
    expect(answer.body.message).not.toContain('10.1.2.3');
    expect(state.errors).toEqual([failure.message]);
  });

  test.each([
    ['GET', '/api/v1/sets', 404, 'route-not-found'],
    ['GET', '/api/v1/sets/argocd/%E0%A4%A', 400, 'bad-request'],
    ['POST', SHOP, 405, 'method-not-allowed'],
    ['OPTIONS', SHOP, 405, 'method-not-allowed'],
  ])('%s %s is JSON with status %i', async (method, path, status, code) => {
    expect(await ask(path, MEMBER, method)).toEqual(refusal(status, code));
  });
});

test.each([
  ['a view', MEMBER],
  ['a refusal', {}],
])('%s is neither sniffed, cached nor shared with other origins', async (_what, given) => {
  const { headers } = await ask(SHOP, { ...given, Origin: 'https://example.com' });
  expect(headers).toMatchObject({
    'content-type': 'application/json; charset=utf-8',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  expect(Object.keys(headers).filter((name) => /^access-control|^x-powered-by/.test(name))).toEqual([]);
});
