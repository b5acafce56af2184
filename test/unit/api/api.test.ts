import { ClusterError } from '../../../server/kube/cluster';
import { as, ask, MEMBER, refusal, SECRET, serveApi, setPolicy, SHOP, state } from './served-api';

const SHOP_RESOURCE = { group: 'argoproj.io', kind: 'ApplicationSet', namespace: 'argocd', name: 'shop' };
const ROUTES = [
  ['GET', ''],
  ['GET', '/history'],
  ['POST', '/preview'],
  ['POST', '/actions'],
];

const naming = (application) => ({ ...MEMBER, 'Argocd-Application-Name': application });

serveApi();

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
    expect((await ask(SHOP, { ...as('stranger'), 'If-None-Match': etag })).status).toBe(403);
  });

  test('is confirmed without being made while its edition lasts, to the same caller under the same policy', async () => {
    state.edition = {};
    const { etag } = (await ask(SHOP, as('releaser'))).headers;
    const again = async (user = 'releaser') => (await ask(SHOP, { ...as(user), 'If-None-Match': etag })).status;
    state.views['argocd/shop'].phase = 'Failed';
    expect([await again(), await again('developer'), await again('stranger')]).toEqual([304, 200, 403]);
    state.ready = false;
    expect(await again()).toBe(503);
    state.ready = true;

    state.edition = {};
    expect(await again()).toBe(200);
    state.views['argocd/shop'].phase = 'Running';
    expect(await again()).toBe(304);
    await setPolicy({ 'policy.csv': '' });
    expect(await again()).toBe(403);
  });

  test('keeps its tag while only a hidden Application changes', async () => {
    const tags = async () => [(await ask(SHOP, as('developer'))).headers.etag, (await ask(SHOP)).headers.etag];
    const [developers, admins] = await tags();
    state.views['argocd/shop'].waves[1].applications[0].to = ['abc'];
    expect(await tags()).toEqual([developers, expect.not.stringContaining(admins)]);
  });

  test('is withheld while the controller is not ready', async () => {
    state.ready = false;
    expect(await ask(SHOP)).toEqual(refusal(503, 'not-ready'));
  });
});

test('the history is redacted, and is not sent again until it changes', async () => {
  const deed = { action: 'hold', by: 'bob', at: '2030-01-01T00:00:00Z' };
  state.history = { rollouts: [], deeds: [{ ...deed, application: 'shop-prod', comment: 'It is broken.' }] };
  expect((await ask(`${SHOP}/history`)).body).toEqual({ phase: 'Running', ...state.history });
  const { body, headers } = await ask(`${SHOP}/history`, as('developer'));
  expect(body).toEqual({ phase: 'Running', rollouts: [], deeds: [deed] });
  expect((await ask(`${SHOP}/history`, { ...as('developer'), 'If-None-Match': headers.etag })).status).toBe(304);
});

describe('the caller', () => {
  test.each(ROUTES)('must be named, and under a readable policy: %s %s', async (method, route) => {
    expect(await ask(SHOP + route, as([]), method)).toEqual(refusal(401, 'identity-refused'));
    expect(await ask(SHOP + route, as(['admin', 'admin']), method)).toEqual(refusal(401, 'identity-refused'));
    await setPolicy({ 'policy.csv': 'p, admin' });
    expect(await ask(SHOP + route, MEMBER, method)).toEqual(refusal(503, 'policy-unreadable'));
  });

  test('is read as UTF-8', async () => {
    await setPolicy({ 'policy.csv': 'g, Zoë, role:readonly' });
    expect((await ask(SHOP, as(Buffer.from('Zoë').toString('latin1')))).status).toBe(200);
  });

  test('has their groups only with iss in scopes, and is told so', async () => {
    state.applications['argocd/shop-dev'] = { spec: { project: 'shop' } };
    const headers = { ...as('stranger'), 'Argocd-User-Groups': 'devs,argocd' };
    await setPolicy({ 'policy.csv': 'g, devs, role:readonly' });
    expect((await ask(SHOP, headers)).body).toEqual({
      phase: 'Refused',
      code: 'permission-denied',
      message: expect.stringContaining('adds iss'),
    });
    expect(state.log).toContainEqual(expect.objectContaining({ message: 'Denied a request', user: 'stranger' }));
    await setPolicy({ 'policy.csv': 'g, devs, role:readonly', scopes: '[groups, iss]' });
    expect((await ask(SHOP, headers)).status).toBe(200);
  });

  test("is not judged by another Argo CD's policy", async () => {
    expect((await ask(SHOP, { ...MEMBER, 'Argocd-Namespace': 'argocd' })).status).toBe(200);
    expect(await ask(SHOP, { ...MEMBER, 'Argocd-Namespace': 'other' })).toEqual(refusal(503, 'policy-unreadable'));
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
    expect(await ask(SHOP, naming(value))).toEqual(refusal(403, 'application-refused'));
    expect(state.reads).toEqual([]);
  });

  test.each([
    ['a member that they may not get', 'argocd:shop-dev', 'permission-denied'],
    ['a parent that they may not get', 'argocd:root', 'permission-denied'],
    ['a namesake of their parent in another namespace', 'team:own', 'permission-denied'],
    ['their own, which has nothing to do with the set', 'argocd:own', 'application-refused'],
    ['unknown', 'argocd:nobody', 'application-refused'],
  ])('%s: a stranger is refused in the same words whether or not the set exists', async (_what, name, code) => {
    await setPolicy({ 'policy.csv': 'p, stranger, applications, get, default/own, allow' });
    const parent = { status: { resources: [SHOP_RESOURCE] } };
    state.applications = { 'argocd/shop-dev': {}, 'argocd/root': parent, 'team/own': parent, 'argocd/own': {} };
    const headers = { ...as('stranger'), 'Argocd-Application-Name': name };
    const answers = async () =>
      (await Promise.all(ROUTES.map(([method, route]) => ask(SHOP + route, headers, method)))).map(({ body }) => body);
    const existing = await answers();
    expect(existing).toMatchObject(ROUTES.map(() => ({ code })));
    state.views = {};
    expect(await answers()).toEqual(existing);
  });

  describe('for a caller who may get no member', () => {
    const viaRoot = { ...as('owner'), 'Argocd-Application-Name': 'platform:root' };
    beforeEach(() => setPolicy({ 'policy.csv': 'p, owner, applications, get, default/platform/root, allow' }));

    test('may be a parent, in any namespace, whose resources list the set', async () => {
      state.applications['platform/root'] = { status: { resources: [{ kind: 'ConfigMap' }, SHOP_RESOURCE] } };
      const { body } = await ask(SHOP, viaRoot);
      expect(body).toMatchObject({ name: 'shop', hidden: 2, waves: [{ applications: [] }, { applications: [] }] });
      delete state.views['argocd/shop'];
      expect(await ask(SHOP, viaRoot)).toEqual(refusal(404, 'set-not-found'));
    });

    test.each(Object.keys(SHOP_RESOURCE))('is no parent if the %s of its resource differs', async (field) => {
      state.applications['platform/root'] = { status: { resources: [{ ...SHOP_RESOURCE, [field]: 'other' }] } };
      expect(await ask(SHOP, viaRoot)).toEqual(refusal(403, 'application-refused'));
    });

    test('is refused if the backend may not read it', async () => {
      state.clusterFailure = new ClusterError('forbidden', 403);
      expect(await ask(SHOP, viaRoot)).toEqual(refusal(403, 'application-refused'));
    });
  });
});

describe('a failure', () => {
  test.each([
    [new ClusterError('connection reset at 10.1.2.3'), 503, 'cluster-unavailable'],
    [new TypeError('a bug at 10.1.2.3'), 500, 'internal-error'],
  ])('has its cause in the log, not in the answer: %s', async (failure, status, code) => {
    state.clusterFailure = failure;
    const answer = await ask(SHOP, as('stranger'));
    expect(answer).toEqual(refusal(status, code));
    expect(answer.body.message).not.toContain('10.1.2.3');
    expect(state.log).toContainEqual(expect.objectContaining({ level: 'error', error: failure.message }));
  });

  test.each([
    ['GET', '/api/v1/sets/argocd', 404, 'route-not-found'],
    ['POST', '/api/v1/sets', 405, 'method-not-allowed'],
    ['GET', '/api/v1/sets/argocd/%E0%A4%A', 400, 'bad-request'],
    ['POST', SHOP, 405, 'method-not-allowed'],
    ['GET', `${SHOP}/actions`, 405, 'method-not-allowed'],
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
