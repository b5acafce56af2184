import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { request } from 'undici';
import { AS_ADMIN, spawnServe, startBackendProcess } from '../support/backend-process';
import { startControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { writeKubeconfig } from '../support/kubeconfig';
import { argocdCrds, shippedManifests } from '../support/manifests';
import { freePort } from '../support/ports';
import { application, applications, applicationSet } from './samples';

let plane;
let kubeconfig;
let secretFile;
let cleanups = [];

/** Starts `serve` with settings that are all in order, but for these. They go in as variables, and `args` as flags. */
async function spawnWith(variables = {}, args = []) {
  const child = spawnServe(args, {
    HOME: plane.folder,
    KUBECONFIG: kubeconfig,
    WAVES_PORT: String(await freePort()),
    WAVES_METRICS_PORT: String(await freePort()),
    WAVES_PROXY_SECRET_FILE: secretFile,
    ...variables,
  });
  cleanups.push(() => child.stop('SIGKILL'));
  return child;
}

async function refusalOf(variables = {}, args = []) {
  const child = await spawnWith(variables, args);
  await eventually('serve to exit', () => !child.isRunning());
  const [heading, ...causes] = child.log().trimEnd().split('\n  - ');
  expect(heading).toBe('argocd-waves: cannot start:');
  return { code: (await child.exited).code, causes };
}

const refused = (code, ...causes) => ({ code, causes: causes.map((cause) => expect.stringMatching(cause)) });

/** A port that accepts connections and says nothing. */
async function takenPort() {
  const server = createServer((socket) => socket.resume().on('error', () => {}));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => server.close());
  return { server, port: String(server.address().port) };
}

async function start(options = {}) {
  const backend = await startBackendProcess({ kubeconfig, ...options });
  cleanups.push(backend.kill);
  return backend;
}

beforeAll(async () => {
  plane = await startControlPlane({ crds: false });
  kubeconfig = await plane.prepareNamespace('gitops');
  secretFile = join(plane.folder, 'secret');
  writeFileSync(secretFile, 'a secret\n');
});
afterEach(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
  cleanups = [];
});
afterAll(() => plane?.stop());

// This comes first, because it installs the CRDs that the others need.
describe('as the CRDs are installed', () => {
  test('serve names exactly those that are still missing', async () => {
    expect(await refusalOf()).toEqual(
      refused(
        4,
        /CRDs: applications.argoproj.io, applicationsets.argoproj.io, appprojects.argoproj.io. Install Argo CD/,
        /CRDs: wavescopes.argocd-waves.io, wavelanes.argocd-waves.io, waverollouts.argocd-waves.io. Run "kubectl apply -f manifests\/crds\/"/,
      ),
    );
    const ours = (kind) => shippedManifests('crds').find(({ spec }) => spec.names.kind === kind);
    await plane.installCrds([...argocdCrds(), ours('WaveScope'), ours('WaveLane')]);
    expect(await refusalOf()).toEqual(refused(4, /CRDs: waverollouts.argocd-waves.io. Run/));
  });

  afterAll(async () => {
    for (const crd of [...argocdCrds(), ...shippedManifests('crds')]) {
      const path = `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${crd.metadata.name}`;
      if ((await plane.request('GET', path)).status === 404) await plane.installCrds([crd]);
    }
  });
});

describe('serve refuses to start', () => {
  test('with nothing configured', async () => {
    expect(await refusalOf({ KUBECONFIG: '', WAVES_PROXY_SECRET_FILE: '' })).toEqual(
      refused(2, /No cluster is configured. Set KUBECONFIG/, /--proxy-secret-file .* is not set/),
    );
  });

  test('with a wildcard in a flag, which overrides its variable', async () => {
    expect(await refusalOf({ WAVES_NAMESPACES: 'gitops' }, ['--namespaces', 'team-*'])).toEqual(
      refused(2, /wildcards are not supported/),
    );
  });

  test('when the API server is unreachable', async () => {
    const server = `https://127.0.0.1:${await freePort()}`;
    expect(await refusalOf({ KUBECONFIG: plane.kubeconfig({ server }) })).toEqual(
      refused(4, `${server} cannot be reached.*ECONNREFUSED`),
    );
  });

  test("when the API server's certificate is not trusted", async () => {
    const untrusting = writeKubeconfig(plane.folder, { cluster: { server: plane.url } });
    expect(await refusalOf({ KUBECONFIG: untrusting })).toEqual(refused(4, /self.signed certificate.*CA/));
  });

  test('when its token is not accepted', async () => {
    expect(await refusalOf({ KUBECONFIG: plane.kubeconfig({ token: 'expired' }) })).toEqual(
      refused(4, /does not accept our credentials.*401/),
    );
  });

  test('when its Role lacks a few verbs, and names those alone', async () => {
    const narrowed = await plane.prepareNamespace('narrow');
    const path = '/apis/rbac.authorization.k8s.io/v1/namespaces/narrow/roles/argocd-waves';
    const { rules } = await plane.must('GET', path);
    for (const rule of rules) rule.verbs = rule.verbs.filter((verb) => !['update', 'deletecollection'].includes(verb));
    await plane.must('PATCH', path, { rules });
    const update = { namespace: 'narrow', group: 'argocd-waves.io', resource: 'waverollouts', verb: 'update' };
    await plane.untilAccess('narrow', update, false);
    expect(await refusalOf({ KUBECONFIG: narrowed })).toEqual(
      refused(
        4,
        /narrow.* may not: update wavelanes.argocd-waves.io; update waverollouts.argocd-waves.io; deletecollection controllerrevisions.apps; update leases.coordination.k8s.io\/argocd-waves. /,
      ),
    );
  });

  test("when it may not read Argo CD's namespace, where it asks for AppProjects, the RBAC policy and the Lease alone", async () => {
    expect(await refusalOf({ WAVES_ARGOCD_NAMESPACE: 'elsewhere', WAVES_NAMESPACES: 'gitops' })).toEqual(
      refused(
        4,
        /namespace elsewhere, the backend may not: list, watch appprojects.argoproj.io; list, watch configmaps\/argocd-cm; list, watch configmaps\/argocd-rbac-cm; get, list, watch, create, update leases.coordination.k8s.io\/argocd-waves. Apply/,
      ),
    );
  });

  test('when it is to read cluster Secrets under the base Role, and names the component', async () => {
    expect(await refusalOf({ WAVES_CLUSTER_SECRETS: 'true' })).toEqual(
      refused(4, /namespace gitops, the backend may not list, watch secrets.*manifests\/components\/cluster-secrets/),
    );
  });

  test('with a mistake in the endpoints file, which it does not quote', async () => {
    const file = join(plane.folder, 'endpoints.yaml');
    writeFileSync(file, 'endpoints:\n  chat:\n    url: chat.invalid/hunter2\n    projects: [default]\n');
    const refusal = await refusalOf({ WAVES_CONFIG: file });
    expect(refusal).toEqual(refused(2, `${file}, line 3: The url of chat is not usable`));
    expect(refusal.causes.join()).not.toContain('hunter2');
  });

  test('when its ports are taken', async () => {
    const [api, metrics] = [await takenPort(), await takenPort()];
    expect(await refusalOf({ WAVES_PORT: api.port, WAVES_METRICS_PORT: metrics.port })).toEqual(
      refused(1, `Port ${api.port} .* is taken.*--port`, `Port ${metrics.port} .* is taken.*--metrics-port`),
    );
  });

  test('with every cause at once', async () => {
    const reference = join(plane.folder, 'reference');
    writeFileSync(reference, '$waves.secret');
    const refusal = await refusalOf({
      WAVES_LOG_LEVEL: 'loud',
      WAVES_PROXY_SECRET_FILE: reference,
      WAVES_NAMESPACES: 'gitops,unbound',
      WAVES_PORT: (await takenPort()).port,
    });
    expect(refusal).toEqual(
      refused(2, /--log-level/, /starts with "\$"/, /unbound.* get, list, watch, patch applications/, /is taken/),
    );
    expect(refusal.causes[2]).not.toMatch(/appprojects|configmaps/);
  });
});

describe('a running backend', () => {
  async function getSet(backend, namespace, secret = backend.secret) {
    const headers = { ...AS_ADMIN, 'Waves-Proxy-Secret': secret, 'Argocd-Application-Name': `${namespace}:member` };
    const { statusCode, body } = await request(`${backend.url}/api/v1/sets/${namespace}/shop`, {
      headers,
      reset: true,
    });
    await body.dump();
    return statusCode;
  }

  async function createSet(namespace) {
    const path = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applicationsets`;
    const { apiVersion, kind, metadata } = await plane.must('POST', path, applicationSet('shop'));
    const ownerReferences = [{ apiVersion, kind, name: 'shop', uid: metadata.uid, controller: true }];
    const member = { ...application('member'), metadata: { name: 'member', ownerReferences } };
    await plane.must('POST', applications(namespace), member);
  }

  beforeAll(() => createSet('gitops'));

  test('serves the sets of every namespace given, and writes nothing for those that are not managed', async () => {
    await plane.prepareNamespace('team-a', { home: 'gitops' });
    await createSet('team-a');
    const backend = await start({ args: ['--namespaces', 'gitops,team-a'] });
    expect([await getSet(backend, 'gitops'), await getSet(backend, 'team-a')]).toEqual([200, 200]);
    await backend.stop();
    expect([plane.writes('gitops'), plane.writes('team-a')]).toEqual([0, 0]);
  });

  test('takes up a new secret, drops the old one, and logs no credential', async () => {
    const backend = await start({ args: ['--log-level', 'debug'] });
    expect(await getSet(backend, 'gitops', 'a-new-secret')).toBe(401);
    writeFileSync(backend.secretFile, '\uFEFFa-new-secret\r\n');
    await eventually('the new secret to work', async () => (await getSet(backend, 'gitops', 'a-new-secret')) === 200);
    expect(await getSet(backend, 'gitops')).toBe(401);
    writeFileSync(backend.secretFile, '');
    await eventually('it to be revoked', async () => (await getSet(backend, 'gitops', 'a-new-secret')) === 401);
    expect(await getSet(backend, 'gitops', '')).toBe(401);

    await backend.stop();
    const { token } = JSON.parse(readFileSync(kubeconfig, 'utf8')).users[0].user;
    for (const credential of [backend.secret, 'a-new-secret', token]) expect(backend.log()).not.toContain(credential);
  });

  test('is alive but not ready while the API server is down', async () => {
    const backend = await start();
    await plane.stopApiServer();
    try {
      await eventually('it to be unready', async () => (await backend.probe('/readyz')) === 503);
      expect(await backend.probe('/healthz')).toBe(200);
    } finally {
      await plane.startApiServer();
    }
    await eventually('it to be ready again', async () => (await getSet(backend, 'gitops')) === 200, 60);
  });

  test.each(['SIGTERM', 'SIGINT'])('stops cleanly on %s', async (signal) => {
    const backend = await start();
    expect(await backend.stop(signal)).toEqual({ code: 0, signal: null });
    const lines = backend.log().trimEnd().split('\n');
    const entries = lines.map((line) => JSON.parse(line));
    expect(entries.filter(({ level }) => level !== 'info')).toEqual([]);
    expect(entries.at(-1).msg).toBe('Stopped');
  });
});

test('a signal ends a start-up that waits for a silent API server', async () => {
  const { server, port } = await takenPort();
  const connected = once(server, 'connection');
  const child = await spawnWith({ KUBECONFIG: plane.kubeconfig({ server: `https://127.0.0.1:${port}` }) });
  await connected;
  expect(await child.stop('SIGTERM')).toEqual({ code: 0, signal: null });
});
