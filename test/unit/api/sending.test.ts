import { createHash } from 'node:crypto';
import { applyChange } from '../../../server/client/difference';
import { DIFFERENCE } from '../../../server/contract/delta-encoding';
import { reason } from '../../../server/contract/reasons';
import { application, view, wave } from '../access/views';
import { as, ask, MEMBER, serveApi, setPolicy, SHOP, state } from './served-api';

serveApi();

const poll = (etag?: string, user = 'admin', more = {}) =>
  ask(SHOP, { ...as(user), 'A-IM': DIFFERENCE, ...(etag && { 'If-None-Match': etag }), ...more });
const shown = () => state.views['argocd/shop'];
const change = (more) => (state.views['argocd/shop'] = { ...shown(), ...more });

describe('compression', () => {
  beforeEach(() => change({ leftOut: Array.from({ length: 20 }, (_, index) => application(`shop-${index}`)) }));

  test.each([
    ['gzip, deflate, br, zstd', 'br'],
    ['gzip, deflate', 'gzip'],
    ['br;q=0, gzip', 'gzip'],
    ['zstd', undefined],
    ['identity', undefined],
  ])('for %s is %s', async (accepted, encoding) => {
    const plain = await ask(SHOP);
    const { headers, body } = await ask(SHOP, { ...MEMBER, 'Accept-Encoding': accepted });
    expect([plain.headers['content-encoding'], headers['content-encoding']]).toEqual([undefined, encoding]);
    expect([body, headers.etag, headers.vary]).toEqual([plain.body, plain.headers.etag, 'Accept-Encoding']);
  });
});

describe('a difference', () => {
  test('follows each change, and a 304 follows none', async () => {
    let { body: had, headers } = await poll();
    for (const phase of ['Failed', 'Running', 'Failed']) {
      change({ phase });
      const update = await poll(headers.etag);
      expect(update).toMatchObject({ status: 226, headers: { im: DIFFERENCE }, body: { phase } });
      [had, headers] = [applyChange(had, update.body.difference), update.headers];
      expect(had).toEqual((await ask(SHOP)).body);
      expect(await poll(headers.etag)).toMatchObject({ status: 304, headers: { etag: headers.etag } });
    }
  });

  test('is sent only to a request that asks for it', async () => {
    const { etag } = (await poll()).headers;
    change({ phase: 'Failed' });
    const whole = { status: 200, body: { name: 'shop', phase: 'Failed' } };
    expect(await ask(SHOP, { ...MEMBER, 'If-None-Match': etag })).toMatchObject(whole);
    expect(await poll(etag, 'admin', { 'A-IM': 'vcdiff' })).toMatchObject(whole);
    expect((await poll(`W/${etag}`, 'admin', { 'A-IM': `vcdiff, ${DIFFERENCE}` })).status).toBe(226);
  });

  test('is not sent against a view that the backend does not have, as after a restart or a lost answer', async () => {
    const { etag } = (await poll()).headers;
    change({ phase: 'Failed' });
    await poll(etag);
    for (const unknown of [etag, '"of another process"'])
      expect(await poll(unknown)).toMatchObject({ status: 200, body: { name: 'shop', phase: 'Failed' } });
  });

  test("is not sent against another caller's view", async () => {
    const { etag } = (await poll()).headers;
    const { status, body } = await poll(etag, 'developer');
    expect([status, body]).toEqual([200, (await ask(SHOP, as('developer'))).body]);
    expect((await poll(etag, 'stranger')).status).toBe(403);
  });

  test('is not sent across a change of the policy', async () => {
    const { etag } = (await poll(undefined, 'releaser')).headers;
    await setPolicy({ 'policy.csv': 'p, releaser, applications, get, shop/shop-dev, allow' });
    const { status, body } = await poll(etag, 'releaser');
    expect([status, body.hidden]).toEqual([200, 1]);
    expect(JSON.stringify(body)).not.toContain('shop-prod');
  });

  test('tells nothing of a hidden Application, also of one that has just become so', async () => {
    const first = await poll(undefined, 'releaser');
    const hide = (more) =>
      change({ waves: [shown().waves[0], wave(2, [application('shop-prod', { project: 'bank', ...more })])] });
    hide({ cluster: 'vault' });
    const { status, body, headers } = await poll(first.headers.etag, 'releaser');
    expect([status, JSON.stringify(body)]).toEqual([226, expect.not.stringMatching(/shop-prod|bank|vault/)]);
    expect(applyChange(first.body, body.difference)).toEqual((await ask(SHOP, as('releaser'))).body);
    hide({ state: 'syncing' });
    expect((await poll(headers.etag, 'releaser')).status).toBe(304);
  });

  test('has a tag that is confirmed without a view while its edition lasts, beside that of the whole', async () => {
    const { etag } = (await poll()).headers;
    change({ phase: 'Failed' });
    state.edition = {};
    const etags = [(await poll(etag)).headers.etag, (await poll()).headers.etag];
    change({ phase: 'Aborted' });
    for (const each of etags) expect((await poll(each)).status).toBe(304);
    state.edition = {};
    for (const each of etags) expect((await poll(each)).status).toBe(226);
  });
});

test('5,000 Applications with unlike names take under 100 KB, and the beginning of their wave under 10 KB', async () => {
  const names = Array.from(
    { length: 5000 },
    (_, index) => `shop-${createHash('md5').update(`${index}`).digest('hex').slice(0, 8)}`,
  ).sort();
  const show = (more) => {
    const applications = names.map((name, index) =>
      application(name, { cluster: `region-${name[9]}`, ...more(name, index) }),
    );
    state.views['argocd/shop'] = view({ waves: [wave(1, applications)] });
  };
  const gzip = { 'Accept-Encoding': 'gzip' };
  show((name) => ({ reason: reason('NoSlot', name, 200) }));
  const first = await poll(undefined, 'admin', gzip);
  show((name, index) => ({ reason: reason(index % 25 === 0 ? 'Syncing' : 'Comparing', name), to: ['f'.repeat(40)] }));
  const update = await poll(first.headers.etag, 'admin', gzip);
  expect(applyChange(first.body, update.body.difference)).toEqual((await ask(SHOP)).body);
  expect(Number(first.headers['content-length'])).toBeLessThan(100_000);
  expect(Number(update.headers['content-length'])).toBeLessThan(10_000);
});
