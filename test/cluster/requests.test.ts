import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect as connectTcp } from 'node:net';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { isOutdated } from '../../server/kube/cluster';
import { connect } from '../../server/kube/connect';
import { startControlPlane } from '../support/control-plane';
import { writeKubeconfig } from '../support/kubeconfig';
import { startRelay } from '../support/relay';
import { application, applications, applicationSet, chunk, rollout } from './samples';

const NS = 'argocd';
const ref = (name) => ({ namespace: NS, name });
const failureOf = (promise) => promise.then(() => undefined).catch((error) => error);
let plane;
let token;
/** Acts under the shipped Role. */
let cluster;
const cleanups = [];

function connectWith(kubeconfig) {
  const connected = connect({ kubeconfig });
  cleanups.push(() => connected.close());
  return connected;
}

beforeAll(async () => {
  plane = await startControlPlane();
  cluster = connectWith(await plane.prepareNamespace(NS));
  token = await plane.backendToken(NS);
});
afterAll(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
  await plane?.stop();
});

test("a read of a set's metadata brings its version, and not its spec", async () => {
  const path = `/apis/argoproj.io/v1alpha1/namespaces/${NS}/applicationsets`;
  const { metadata } = await plane.must('POST', path, applicationSet('brief'));
  const read = await cluster.get('ApplicationSet', ref('brief'), 'metadata');
  expect(read.metadata.resourceVersion).toBe(metadata.resourceVersion);
  expect(read.spec).toBeUndefined();
  expect(await cluster.get('ApplicationSet', ref('absent'), 'metadata')).toBeUndefined();
});

describe('patches', () => {
  const operation = { sync: { revision: 'r2' } };

  test.each([
    ['merge', (resourceVersion) => ({ metadata: { resourceVersion }, operation })],
    [
      'json',
      (resourceVersion) => [
        { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
        { op: 'add', path: '/operation', value: operation },
      ],
    ],
  ])('a guarded %s patch applies only to the version that was read', async (name, guarded) => {
    const read = await plane.must('POST', applications(NS), application(name));
    const edited = await plane.must('PATCH', `${applications(NS)}/${name}`, { metadata: { labels: { a: 'b' } } });

    const error = await failureOf(cluster.patch('Application', ref(name), guarded(read.metadata.resourceVersion)));
    expect(error).toMatchObject({ status: 409, message: expect.stringContaining('has been modified') });
    expect(await cluster.get('Application', ref(name))).toEqual(edited);

    const patched = await cluster.patch('Application', ref(name), guarded(edited.metadata.resourceVersion));
    expect(patched.operation).toEqual(operation);
    expect(await plane.must('GET', `${applications(NS)}/${name}`)).toEqual(patched);
  });

  test('of many guarded patches at once, one wins', async () => {
    const { resourceVersion } = (await plane.must('POST', applications(NS), application('race'))).metadata;
    const tries = ['r1', 'r2', 'r3', 'r4', 'r5'].map((revision) =>
      cluster.patch('Application', ref('race'), { metadata: { resourceVersion }, operation: { sync: { revision } } }),
    );
    const statuses = (await Promise.all(tries.map(failureOf))).map((error) => error?.status ?? 200);
    expect(statuses.sort()).toEqual([200, 409, 409, 409, 409]);
  });

  test('a subresource is patched apart from its object', async () => {
    await plane.must('POST', `/apis/argoproj.io/v1alpha1/namespaces/${NS}/applicationsets`, applicationSet('shop'));
    const status = { resources: [{ name: 'a' }] };
    const admin = connectWith(plane.adminKubeconfig());
    expect((await admin.patch('ApplicationSet', ref('shop'), { status })).status).toBeUndefined();
    expect((await admin.patch('ApplicationSet', ref('shop'), { status }, 'status')).status).toEqual(status);
  });
});

test('an object that is gone reads as undefined, deletes quietly, and is outdated to a patch', async () => {
  expect(await cluster.get('Application', ref('absent'))).toBeUndefined();
  expect(await cluster.get('Application', ref('merge?watch=true'))).toBeUndefined();
  await cluster.delete('WaveRollout', ref('absent'));
  expect(isOutdated(await failureOf(cluster.patch('Application', ref('absent'), {})))).toBe(true);
});

test('a record is created once, replaced only at its version, and deleted', async () => {
  const writesBefore = plane.writes(NS);
  const created = await cluster.create('WaveRollout', rollout(NS, 'shop-1'));
  await expect(cluster.create('WaveRollout', rollout(NS, 'shop-1'))).rejects.toMatchObject({ status: 409 });
  const running = { ...created, status: { ...created.status, phase: 'Running' } };
  expect((await cluster.replace('WaveRollout', running)).status.phase).toBe('Running');
  await expect(cluster.replace('WaveRollout', running)).rejects.toMatchObject({ status: 409 });
  await cluster.delete('WaveRollout', ref('shop-1'));
  expect(await cluster.get('WaveRollout', ref('shop-1'))).toBeUndefined();
  expect(plane.writes(NS) - writesBefore).toBe(5);
});

test('a delete by label takes only the objects with that value', async () => {
  const key = 'argocd-waves.io/rollout-uid';
  const labelled = { one: { [key]: 'x' }, two: { [key]: 'x' }, other: { [key]: 'y' }, bare: { unrelated: 'x' } };
  for (const [name, labels] of Object.entries(labelled)) {
    await cluster.create('ControllerRevision', chunk(NS, name, labels));
  }
  await cluster.deleteLabelled('ControllerRevision', NS, { key, value: 'x' });
  const { items } = await connectWith(plane.adminKubeconfig()).list('ControllerRevision', NS, (object) => object);
  expect(items).toMatchObject([chunk(NS, 'bare'), chunk(NS, 'other')]);
});

describe('the shipped Role', () => {
  const argo = `/apis/argoproj.io/v1alpha1/namespaces/${NS}`;

  test.each([
    ['GET', `/api/v1/namespaces/${NS}/secrets`],
    ['GET', `/api/v1/namespaces/${NS}/secrets/argocd-secret`],
    ['GET', `/api/v1/namespaces/${NS}/configmaps`],
    ['POST', `${argo}/applications`],
    ['PUT', `${argo}/applications/merge`],
    ['DELETE', `${argo}/applications/merge`],
    ['DELETE', `${argo}/applications`],
    ['POST', `${argo}/applicationsets`],
    ['DELETE', `${argo}/applicationsets/shop`],
    ['PATCH', `${argo}/applicationsets/shop/status`],
    ['PATCH', `${argo}/appprojects/default`],
    ['PATCH', `/apis/apps/v1/namespaces/${NS}/deployments/argocd-server`],
    ['PUT', `/apis/apps/v1/namespaces/${NS}/controllerrevisions/bare`],
    ['GET', applications('default')],
    ['GET', '/apis/argoproj.io/v1alpha1/applications'],
  ])('forbids %s %s', async (method, path) => {
    await expect(cluster.transport.json({ what: 'do that', method, path })).rejects.toMatchObject({
      status: 403,
      message: expect.stringContaining(`"system:serviceaccount:${NS}:argocd-waves" cannot`),
    });
  });
});

describe('connections', () => {
  const probe = (connected) => connected.get('Application', ref('absent'));
  const connectTo = (fields, user = { token }) =>
    connectWith(writeKubeconfig(plane.folder, { cluster: { server: plane.url, ...fields }, user }));

  async function listening(server) {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    cleanups.push(() => server.close());
    return server.address().port;
  }

  test('are kept alive, through refusals too, and their number is capped', async () => {
    const relay = await startRelay(plane.port);
    cleanups.push(relay.stop);
    const relayed = connectWith(plane.kubeconfig({ token, server: relay.url }));
    await plane.must('POST', applications(NS), application('busy'));
    for (let count = 0; count < 25; count++) {
      await relayed.patch('Application', ref('busy'), { metadata: { labels: { count: String(count) } } });
      await probe(relayed);
    }
    // A connection is free a moment after its answer has been read, so a second one may be opened meanwhile.
    expect(relay.connections()).toBeLessThanOrEqual(2);
    await Promise.all(Array.from({ length: 100 }, () => probe(relayed)));
    expect(relay.connections()).toBeLessThanOrEqual(64);
  });

  test("check the server's certificate and name, unless told not to", async () => {
    const ca = { 'certificate-authority': plane.caFile };
    await expect(probe(connectTo({}))).rejects.toThrow(/self.signed certificate/);
    await expect(probe(connectTo({ ...ca, 'tls-server-name': 'other.invalid' }))).rejects.toThrow('altnames');
    await probe(connectTo({ ...ca, 'tls-server-name': 'kubernetes.default' }));
    await probe(connectTo({ 'insecure-skip-tls-verify': true }));
  });

  test('take up a CA file that has changed', async () => {
    const caFile = join(plane.folder, 'rotating.crt');
    writeFileSync(caFile, rootCertificates[0]);
    const rotating = connectTo({ 'certificate-authority': caFile });
    await expect(probe(rotating)).rejects.toThrow(/self.signed certificate/);
    copyFileSync(plane.caFile, caFile);
    await probe(rotating);
  });

  test("go through the kubeconfig's proxy, and stay open there", async () => {
    const tunnels = [];
    const proxy = createServer().on('connect', (request, client) => {
      tunnels.push(request.url);
      const target = connectTcp(plane.port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      client.on('error', () => target.destroy()).pipe(target);
      target.on('error', () => client.destroy()).pipe(client);
    });
    const proxyUrl = `http://127.0.0.1:${await listening(proxy)}`;
    const proxied = connectTo({ 'certificate-authority': plane.caFile, 'proxy-url': proxyUrl });
    for (let count = 0; count < 10; count++) await probe(proxied);
    expect(tunnels[0]).toBe(`127.0.0.1:${plane.port}`);
    expect(tunnels.length).toBeLessThanOrEqual(2);
  });

  // Node cannot issue a certificate, so this borrows the API server's pair for both ends of a server of its own.
  test("present the user's client certificate", async () => {
    const [certFile, keyFile] = [plane.caFile, plane.caFile.replace(/crt$/, 'key')];
    const tls = { cert: readFileSync(certFile), key: readFileSync(keyFile) };
    const server = createTlsServer({ ...tls, requestCert: true, rejectUnauthorized: false }, (request, response) =>
      response.end(JSON.stringify({ client: request.socket.getPeerCertificate().subject?.CN })),
    );
    const fields = { server: `https://127.0.0.1:${await listening(server)}`, 'certificate-authority': certFile };
    expect(await probe(connectTo(fields, {}))).toEqual({});
    expect(await probe(connectTo(fields, { 'client-certificate': certFile, 'client-key': keyFile }))).toEqual({
      client: expect.stringContaining('127.0.0.1'),
    });
  });
});
