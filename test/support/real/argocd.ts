import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { type Child, startChild } from '../child';
import { type ControlPlane, startControlPlane } from '../control-plane';
import { GLOBAL_PROJECT, IN_GLOBAL_PROJECT } from '../fleet-manifest';
import { argocdCrds } from '../manifests';
import { freePort } from '../ports';
import { findProgram, findPrograms } from '../programs';
import { accountsOf, FIRST_POLICY } from './accounts';
import { FORGETFUL_CRD } from './chart';
import { requirePrivateNetwork } from './private-network';

export const NAMESPACE = 'argocd';
export const ARGO = `/apis/argoproj.io/v1alpha1/namespaces/${NAMESPACE}`;
const CORE = `/api/v1/namespaces/${NAMESPACE}`;

export type Argocd = Awaited<ReturnType<typeof startArgocd>>;

type Component =
  | 'argocd-repo-server'
  | 'argocd-commit-server'
  | 'argocd-notifications'
  | 'argocd-application-controller'
  | 'argocd-applicationset-controller';

export interface ArgocdOptions {
  progressiveSyncs?: boolean;
  /** `timeout.reconciliation` and its jitter, in seconds. Without it, polling is the scenario's to do. */
  polling?: { every: number; jitter: number };
  /** With nothing of ours: no CRD, account or setting. */
  bare?: boolean;
}

/** Real Argo CD as plain processes on a control plane of its own, with the backend set up as a proxy extension. */
export async function startArgocd(options: ArgocdOptions = {}) {
  const programs = findEverything();
  requirePrivateNetwork();
  const controlPlane = await startControlPlane({ crds: !options.bare });
  const children = new Map<string, Child>();

  async function stop() {
    await Promise.all([...children.values()].map((child) => child.stop('SIGKILL')));
    await controlPlane.stop();
  }

  try {
    const backend = options.bare ? undefined : await prepareBackend(controlPlane);
    if (options.bare) await prepareBare(controlPlane);
    await controlPlane.installCrds([FORGETFUL_CRD]);
    const signingKey = randomUUID();
    await createSettings(controlPlane, backend, signingKey);
    const { url, ports, startComponent } = await startProcesses(controlPlane, programs, children, options);
    const server = children.get('argocd-server');
    const login = await logIn(controlPlane, url, server);
    const isAccepted = async (token: string) => {
      const { text } = await send(`${url}/api/v1/session/userinfo`, 'GET', undefined, {
        cookie: `argocd.token=${token}`,
      });
      return JSON.parse(text).loggedIn === true;
    };
    return {
      controlPlane,
      programs,
      url,
      /** For an argocd-server of a test's own. */
      ports,
      ...login,
      ...accountsOf({ controlPlane, configMaps: `${CORE}/configmaps`, server, signingKey, isAccepted }),
      /** What `startBackendProcess` needs for the proxy to reach it. */
      backend,
      /** A request to argocd-server as the logged-in `admin`. Any status is returned. */
      call: (method: string, path: string, { body, headers }: { body?: object; headers?: object } = {}) =>
        send(url + path, method, body, { cookie: `argocd.token=${login.token}`, ...headers }),
      /** The end of the log of each process that has died. */
      deaths: () =>
        [...children]
          .filter(([, child]) => !child.isRunning())
          .map(([name, child]) => `${name} exited:\n${child.log().slice(-2000)}`),
      /** Starts a component that not every test needs, or one that was stopped. Does nothing if it runs. */
      startComponent,
      async stopComponent(name: Component) {
        const child = children.get(name);
        children.delete(name);
        await child.stop('SIGKILL');
      },
      log: (name: string) => children.get(name).log(),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Sends the headers as they are given, which `fetch` and undici do not for `Connection`. */
export async function send(url: string, method = 'GET', body?: object, headers = {}) {
  const sent = request(url, { method, headers: { 'content-type': 'application/json', ...headers }, agent: false });
  const [response] = await once(sent.end(body && JSON.stringify(body)), 'response');
  const text: string = (await response.setEncoding('utf8').toArray()).join('');
  return { status: response.statusCode as number, headers: response.headers, text };
}

function findEverything() {
  const argocd = findProgram('argocd', { variable: 'ARGOCD_BIN' });
  const [redis, git, helm] = findPrograms('redis-server', 'git', 'helm', 'etcd', 'kube-apiserver');
  if (!process.env.ARGOCD_CRDS) {
    throw new Error("These tests need Argo CD's own CRDs. Set ARGOCD_CRDS to a copy of its manifests/crds folder.");
  }
  return { argocd, redis, git, helm };
}

const metadata = (name: string) => ({ name, labels: { 'app.kubernetes.io/part-of': 'argocd' } });

async function prepareBackend(controlPlane: ControlPlane) {
  const kubeconfig = await controlPlane.prepareNamespace(NAMESPACE, { readsClusters: true });
  await controlPlane.must('PATCH', `${CORE}/configmaps/argocd-rbac-cm`, { data: FIRST_POLICY });
  return { kubeconfig, port: await freePort(), secret: randomUUID() as string };
}

async function prepareBare(controlPlane: ControlPlane) {
  await controlPlane.installCrds(argocdCrds());
  await controlPlane.createNamespace(NAMESPACE);
  for (const name of ['argocd-rbac-cm', 'argocd-cmd-params-cm']) {
    await controlPlane.must('POST', `${CORE}/configmaps`, { metadata: metadata(name) });
  }
}

async function createSettings(
  controlPlane: ControlPlane,
  backend: { port: number; secret: string } | undefined,
  signingKey: string,
) {
  const service = backend && {
    url: `http://127.0.0.1:${backend.port}`,
    headers: [{ name: 'Waves-Proxy-Secret', value: '$waves.proxySecret' }],
  };
  await controlPlane.must('POST', `${CORE}/configmaps`, {
    metadata: metadata('argocd-cm'),
    data: {
      'extension.config.waves': service && JSON.stringify({ services: [service] }),
      globalProjects: JSON.stringify([
        { projectName: GLOBAL_PROJECT, labelSelector: { matchLabels: IN_GLOBAL_PROJECT } },
      ]),
      // Watching every other kind would only slow the start.
      'resource.inclusions': JSON.stringify([
        {
          apiGroups: ['*'],
          kinds: [
            'Namespace',
            'ConfigMap',
            'Deployment',
            'Job',
            'Forgetful',
            'ApplicationSet',
            'CustomResourceDefinition',
            'Widget',
          ],
          clusters: ['*'],
        },
      ]),
    },
  });
  await controlPlane.must('POST', `${CORE}/secrets`, {
    metadata: metadata('argocd-secret'),
    stringData: { 'waves.proxySecret': backend?.secret, 'server.secretkey': signingKey },
  });
}

/** `url` is that of argocd-server. */
async function startProcesses(
  controlPlane: ControlPlane,
  programs: ReturnType<typeof findEverything>,
  children: Map<string, Child>,
  { progressiveSyncs = false, polling }: ArgocdOptions,
) {
  const home = join(controlPlane.folder, 'argocd');
  const env = environment(home, controlPlane.adminKubeconfig(NAMESPACE), programs);
  const port = async () => String(await freePort());
  const address = async () => `127.0.0.1:${await freePort()}`;
  const [redisPort, repoPort, repoMetricsPort, controllerPort, serverPort] = await Promise.all(
    [1, 2, 3, 4, 5].map(port),
  );
  const [commitPort, commitMetricsPort, notificationsPort] = [await port(), await port(), await port()];
  const [setMetrics, unused] = [await address(), await address()];
  const [redis, repoServer] = [`127.0.0.1:${redisPort}`, `127.0.0.1:${repoPort}`];

  async function start(name: string, flags: Record<string, string | boolean>, readyUrl: string) {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = startChild(programs.argocd, args, { cwd: home, env: { ...env, ARGOCD_BINARY_NAME: name } });
    children.set(name, child);
    await child.until(`${name} to be ready`, async () => (await send(readyUrl)).status === 200);
  }

  const cache = startChild(programs.redis, ['--bind', '127.0.0.1', '--port', redisPort, '--save', ''], { cwd: home });
  children.set('redis-server', cache);
  await cache.until('Redis to be ready', () => cache.log().includes('Ready to accept connections'));
  const onLoopback = { address: '127.0.0.1', 'metrics-address': '127.0.0.1' };
  const components: Record<Component, [flags: Record<string, string>, readyUrl: string]> = {
    'argocd-repo-server': [
      {
        ...onLoopback,
        port: repoPort,
        'metrics-port': repoMetricsPort,
        redis,
        ...(polling && { 'revision-cache-expiration': `${polling.every}s` }),
      },
      `http://127.0.0.1:${repoMetricsPort}/healthz`,
    ],
    'argocd-commit-server': [
      { ...onLoopback, port: commitPort, 'metrics-port': commitMetricsPort },
      `http://127.0.0.1:${commitMetricsPort}/healthz`,
    ],
    'argocd-notifications': [
      { 'argocd-repo-server': repoServer, 'metrics-port': notificationsPort },
      `http://127.0.0.1:${notificationsPort}/metrics`,
    ],
    'argocd-application-controller': [
      {
        redis,
        'repo-server': repoServer,
        'commit-server': `127.0.0.1:${commitPort}`,
        'hydrator-enabled': 'true',
        'metrics-port': controllerPort,
        'app-resync': String(polling?.every ?? 86_400),
        ...(polling && { 'app-resync-jitter': String(polling.jitter) }),
      },
      `http://127.0.0.1:${controllerPort}/healthz`,
    ],
    'argocd-applicationset-controller': [
      {
        'metrics-addr': setMetrics,
        'probe-addr': await address(),
        'webhook-addr': await address(),
        'argocd-repo-server': repoServer,
        'enable-progressive-syncs': String(progressiveSyncs),
      },
      `http://${setMetrics}/metrics`,
    ],
  };
  async function startComponent(name: Component, moreFlags: Record<string, string> = {}) {
    const [flags, readyUrl] = components[name];
    if (!children.has(name)) await start(name, { ...flags, ...moreFlags }, readyUrl);
  }

  await startComponent('argocd-repo-server');
  await start(
    'argocd-server',
    {
      address: '127.0.0.1',
      port: serverPort,
      'metrics-port': await port(),
      insecure: true,
      redis,
      'repo-server': repoServer,
      'dex-server': `http://${unused}`,
      'enable-proxy-extension': true,
      'hydrator-enabled': true,
    },
    `http://127.0.0.1:${serverPort}/healthz`,
  );
  await startComponent('argocd-application-controller');
  await startComponent('argocd-applicationset-controller');
  const ports = { redis: Number(redisPort), repoServer: Number(repoPort) };
  return { url: `http://127.0.0.1:${serverPort}`, ports, startComponent };
}

/** Nothing of the developer's own: Argo CD falls back to ~/.kube/config, and to paths that all its runs share. */
function environment(home: string, kubeconfig: string, programs: { git: string; helm: string }) {
  const folder = (name: string) => {
    mkdirSync(join(home, name), { recursive: true });
    return join(home, name);
  };
  const bin = folder('bin');
  symlinkSync(programs.git, join(bin, 'git'));
  symlinkSync(programs.helm, join(bin, 'helm'));
  // The repo server runs this even with GnuPG off. No output means an unsigned commit.
  writeFileSync(join(bin, 'git-verify-wrapper.sh'), '#!/bin/sh\n', { mode: 0o755 });
  return {
    HOME: home,
    TMPDIR: folder('tmp'),
    PATH: `${bin}:/usr/bin:/bin`,
    KUBECONFIG: kubeconfig,
    GRPC_ENABLE_TXT_SERVICE_CONFIG: 'false',
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
    ARGOCD_TLS_DATA_PATH: folder('tls'),
    ARGOCD_SSH_DATA_PATH: folder('ssh'),
    ARGOCD_GNUPGHOME: folder('gnupg'),
    ARGOCD_GPG_DATA_PATH: folder('gpg'),
    ARGOCD_PLUGINSOCKFILEPATH: folder('plugins'),
    ARGOCD_ASK_PASS_SOCK: join(home, 'ask-pass.sock'),
    ARGOCD_SYNC_WAVE_DELAY: '0',
  };
}

/** With the password that this argocd-server has just generated. */
async function logIn(controlPlane: ControlPlane, url: string, server: Child) {
  const { data } = await controlPlane.must('GET', `${CORE}/secrets/argocd-initial-admin-secret`);
  const password = Buffer.from(data.password, 'base64').toString();
  const { status, text } = await send(`${url}/api/v1/session`, 'POST', { username: 'admin', password });
  if (status !== 200) throw new Error(`Could not log in to Argo CD: ${status} ${text}\n${server.log().slice(-2000)}`);
  return { password, token: JSON.parse(text).token as string };
}
