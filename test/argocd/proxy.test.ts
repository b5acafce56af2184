import { readlinkSync } from 'node:fs';
import { applyChange } from '../../server/client/difference';
import { DIFFERENCE } from '../../server/contract/delta-encoding';
import { install, TWO_WAVES } from '../scenarios/steps';
import { AS_ADMIN } from '../support/backend-process';
import { type Argocd, NAMESPACE, send, startArgocd } from '../support/real/argocd';
import { requirePrivateNetwork } from '../support/real/private-network';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

let argocd: Argocd;
let world: ArgocdWorld;
let path: string;
let headers: Record<string, string>;

beforeAll(async () => {
  argocd = await startArgocd();
  world = await createArgocdWorld(argocd);
  await install(world, { waves: TWO_WAVES });
  path = `/api/v1/sets/${NAMESPACE}/${world.prefix}fleet`;
  headers = {
    'Argocd-Application-Name': `${NAMESPACE}:${world.prefix}dev`,
    'Argocd-Project-Name': `${world.prefix}fleet`,
  };
});
afterAll(async () => {
  try {
    await world?.close();
  } finally {
    await argocd?.stop();
  }
});

test('a logged-in user gets the view through the proxy, and 304 while it stays the same', async () => {
  const first = await world.askProxy('dev');
  expect(first.status).toBe(200);
  expect(JSON.parse(first.text)).toMatchObject({ name: `${world.prefix}fleet`, phase: 'Succeeded' });
  expect((await world.askProxy('dev', { 'If-None-Match': first.headers.etag })).status).toBe(304);
});

test('the proxy passes a compressed view on as it is, and unpacks it for a client that names no encoding', async () => {
  const plain = await world.askProxy('dev');
  expect(plain.headers['content-encoding']).toBeUndefined();
  for (const encoding of ['gzip', 'br']) {
    const response = await fetch(`${argocd.url}/extensions/waves${path}`, {
      headers: { ...headers, cookie: `argocd.token=${argocd.token}`, 'Accept-Encoding': encoding },
    });
    expect([response.headers.get('Content-Encoding'), await response.text()]).toEqual([encoding, plain.text]);
  }
});

test('the proxy passes a difference on', async () => {
  const first = await world.askProxy('dev', { 'A-IM': DIFFERENCE });
  await world.act({ action: 'pause' });
  const update = await world.askProxy('dev', { 'A-IM': DIFFERENCE, 'If-None-Match': first.headers.etag });
  expect(update.status).toBe(226);
  const view = applyChange(JSON.parse(first.text), JSON.parse(update.text).difference);
  expect(view).toMatchObject({ name: `${world.prefix}fleet`, paused: true });
});

test('the proxy puts its own secret in place of one that the client sends', async () => {
  expect((await world.askProxy('dev', { 'Waves-Proxy-Secret': 'wrong' })).status).toBe(200);
});

test('the proxy refuses a request without a login', async () => {
  const { status, text } = await send(`${argocd.url}/extensions/waves${path}`, 'GET', undefined, headers);
  expect([status, text.trim()]).toEqual([400, 'Auth cookie not found']);
});

test('the backend refuses a direct request, for want of the secret alone', async () => {
  const ask = (extra: object) =>
    send(`http://127.0.0.1:${argocd.backend.port}${path}`, 'GET', undefined, { ...headers, ...AS_ADMIN, ...extra });
  for (const extra of [{}, { 'Waves-Proxy-Secret': 'wrong' }]) {
    const { status, text } = await ask(extra);
    expect([status, JSON.parse(text).code]).toEqual([401, 'proxy-secret-refused']);
  }
  expect((await ask({ 'Waves-Proxy-Secret': argocd.backend.secret })).status).toBe(200);
});

test('the harness refuses the network that the launcher was started in', () => {
  expect(() => requirePrivateNetwork('')).toThrow('private network namespace');
  expect(() => requirePrivateNetwork(readlinkSync('/proc/self/ns/net'))).toThrow('private network namespace');
});
