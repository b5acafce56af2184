import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, request as send } from 'undici';
import { type Child, startChild } from './child';
import { eventually } from './eventually';
import { writeKubeconfig } from './kubeconfig';
import { argocdCrds, shippedManifests } from './manifests';
import { freePort } from './ports';
import { findPrograms } from './programs';

const ACCOUNT = 'argocd-waves';

/** Logs each write of a ServiceAccount on arrival, so that it is counted before it takes effect. */
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['ResponseStarted', 'ResponseComplete', 'Panic'],
  rules: [
    {
      level: 'Metadata',
      userGroups: ['system:serviceaccounts'],
      verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'],
    },
  ],
};

export type ControlPlane = Awaited<ReturnType<typeof startControlPlane>>;

/** Real etcd and kube-apiserver on loopback, with Argo CD's CRDs and ours unless `crds` is false. No controller runs. */
export async function startControlPlane({ crds = true, mutatingPolicies = true, isNice = false } = {}) {
  const [etcdProgram, apiServerProgram] = findPrograms('etcd', 'kube-apiserver');
  const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-cluster-'));
  const [port, etcdPort, peerPort] = [await freePort(), await freePort(), await freePort()];
  const url = `https://127.0.0.1:${port}`;
  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const caFile = join(folder, 'certs/apiserver.crt');
  const adminToken = randomUUID();
  let agent: Agent | undefined;
  let apiServer: Child | undefined;

  writeApiServerFiles(folder, adminToken);
  const etcd = startChild(etcdProgram, etcdFlags(etcdUrl, `http://127.0.0.1:${peerPort}`), { cwd: folder, isNice });

  /** As the administrator. A PATCH is a JSON patch if the body is an array, else a merge patch. Any status is returned. */
  async function request(method: string, path: string, body?: unknown) {
    agent ??= new Agent({ connect: { ca: readFileSync(caFile) } });
    const patchType = Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
    const response = await send(url + path, {
      dispatcher: agent,
      method,
      headers: {
        authorization: `Bearer ${adminToken}`,
        'content-type': method === 'PATCH' ? patchType : 'application/json',
      },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    const text = await response.body.text();
    const isJson = String(response.headers['content-type']).startsWith('application/json');
    return { status: response.statusCode, body: isJson ? JSON.parse(text) : text };
  }

  /** Like `request`, but returns the body, and fails on any status but 2xx. */
  async function must(method: string, path: string, body?: unknown) {
    const answer = await request(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
    return answer.body;
  }

  async function startApiServer() {
    apiServer = startChild(apiServerProgram, apiServerFlags(port, etcdUrl, mutatingPolicies), { cwd: folder, isNice });
    await apiServer.until('the API server to be ready', () => must('GET', '/readyz'));
  }

  async function stopApiServer(signal: NodeJS.Signals = 'SIGKILL') {
    await apiServer?.stop(signal);
    await agent?.destroy();
    agent = undefined;
  }

  async function installCrds(definitions) {
    for (const crd of definitions) await must('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd);
    for (const { spec } of definitions) {
      const { plural } = spec.names;
      const root = `/apis/${spec.group}/${spec.versions[0].name}`;
      await eventually(`${plural} to be served`, () => must('GET', `${root}/${plural}`), 60);
      // Discovery, which the backend asks at its start, learns of a CRD in its own time.
      const isListed = async () => (await must('GET', root)).resources.some(({ name }) => name === plural);
      await eventually(`${plural} to be discovered`, isListed, 60);
    }
  }

  /** Does nothing if the namespace is there. */
  async function createNamespace(name: string) {
    if ((await request('GET', `/api/v1/namespaces/${name}`)).status === 200) return;
    await must('POST', '/api/v1/namespaces', { metadata: { name } });
  }

  /** A token of the backend's ServiceAccount in a prepared namespace. */
  async function backendToken(namespace: string): Promise<string> {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${ACCOUNT}/token`;
    return (await must('POST', path, { spec: { expirationSeconds: 86_400 } })).status.token;
  }

  /** `server` may name a relay in front of the API server. */
  function kubeconfig({ token = adminToken as string, namespace = 'default', server = url } = {}) {
    const cluster = { server, 'certificate-authority-data': readFileSync(caFile, 'base64') };
    return writeKubeconfig(folder, { cluster, user: { token }, namespace });
  }

  /** Waits until the authorizer, which reads from a cache, gives this answer for the backend's ServiceAccount. */
  async function untilAccess(home: string, resourceAttributes: object, allowed = true) {
    const spec = { user: `system:serviceaccount:${home}:${ACCOUNT}`, resourceAttributes };
    await eventually('a change of permissions to take effect', async () => {
      const review = await must('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
      return review.status.allowed === allowed;
    });
  }

  /**
   * Creates the namespace with manifests/rbac/ applied to it, and returns a kubeconfig for that ServiceAccount.
   * With `home`, the Role is bound to the ServiceAccount of that prepared namespace instead. Without, the namespace
   * stands for Argo CD's, and gets an empty argocd-rbac-cm, under which `admin` may do everything.
   * The account of a home also gets the job-events component. `readsClusters` adds the Role of the cluster-secrets component.
   */
  async function prepareNamespace(namespace: string, { home = namespace, readsClusters = false } = {}) {
    await createNamespace(namespace);
    const component = readsClusters ? shippedManifests('components/cluster-secrets') : [];
    for (const object of [...shippedManifests('rbac'), ...component.filter(({ kind }) => kind?.startsWith('Role'))]) {
      if (home !== namespace && object.kind === 'ServiceAccount') continue;
      if (home !== namespace && object.kind === 'RoleBinding') object.subjects[0].namespace = home;
      const root = object.apiVersion === 'v1' ? '/api/v1' : `/apis/${object.apiVersion}`;
      await must('POST', `${root}/namespaces/${namespace}/${object.kind.toLowerCase()}s`, object);
    }
    const metadata = { name: 'argocd-rbac-cm', labels: { 'app.kubernetes.io/part-of': 'argocd' } };
    if (home === namespace) await must('POST', `/api/v1/namespaces/${namespace}/configmaps`, { metadata });
    if (home === namespace) await grantJobEvents(home);
    await untilAccess(home, { namespace, group: 'argoproj.io', resource: 'applications', verb: 'get' });
    if (readsClusters) await untilAccess(home, { namespace, resource: 'secrets', verb: 'watch' });
    return kubeconfig({ token: await backendToken(home), namespace: home });
  }

  async function grantJobEvents(home: string) {
    const root = '/apis/rbac.authorization.k8s.io/v1';
    const [binding, role] = ['ClusterRoleBinding', 'ClusterRole'].map((wanted) =>
      shippedManifests('components/job-events').find(({ kind }) => kind === wanted),
    );
    await must('PUT', `${root}/clusterroles/${role.metadata.name}`, role);
    const subjects = [{ ...binding.subjects[0], namespace: home }];
    await must('POST', `${root}/clusterrolebindings`, {
      ...binding,
      metadata: { generateName: 'job-events-' },
      subjects,
    });
  }

  async function stop() {
    await stopApiServer();
    await etcd.stop('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    await startApiServer();
    if (crds) await installCrds([...argocdCrds(), ...shippedManifests('crds')]);
  } catch (error) {
    const etcdFailure = etcd.isRunning() ? '' : `\netcd exited:\n${etcd.log().slice(-2000)}`;
    await stop();
    throw new Error(error.message + etcdFailure);
  }

  return {
    url,
    port,
    caFile,
    adminToken,
    /** Scratch space, removed by `stop`. */
    folder,
    request,
    must,
    installCrds,
    createNamespace,
    prepareNamespace,
    backendToken,
    untilAccess,
    kubeconfig,
    adminKubeconfig: (namespace = 'default') => kubeconfig({ namespace }),
    /** How many writes the backend's ServiceAccount has sent to the namespace, refused ones included. Leases and Events do not count. */
    writes: (namespace: string) => countWrites(join(folder, 'audit.log'), namespace),
    startApiServer,
    stopApiServer,
    /** Restarts the API server on the same port and data. */
    async restart(signal: NodeJS.Signals = 'SIGKILL') {
      await stopApiServer(signal);
      await startApiServer();
    },
    /** Has etcd forget everything before this resource version, as it does every few minutes. */
    async compact(resourceVersion: string) {
      const body = JSON.stringify({ revision: resourceVersion, physical: true });
      const response = await send(`${etcdUrl}/v3/kv/compaction`, { method: 'POST', body, reset: true });
      const text = await response.body.text();
      if (response.statusCode !== 200) throw new Error(`etcd did not compact: ${text}`);
    },
    stop,
  };
}

function countWrites(auditLog: string, namespace: string): number {
  const wholeLines = readFileSync(auditLog, 'utf8').split('\n').slice(0, -1);
  return wholeLines
    .map((line) => JSON.parse(line))
    .filter(({ user, objectRef }) => user.username.endsWith(`:${ACCOUNT}`) && objectRef?.namespace === namespace)
    .filter(({ objectRef }) => !['leases', 'events'].includes(objectRef.resource)).length;
}

function writeApiServerFiles(folder: string, adminToken: string) {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(join(folder, 'tokens.csv'), `${adminToken},admin,1,system:masters\n`);
  writeFileSync(join(folder, 'audit-policy.json'), JSON.stringify(AUDIT_POLICY));
  writeFileSync(join(folder, 'audit.log'), '');
}

function etcdFlags(clientUrl: string, peerUrl: string): string[] {
  return [
    '--data-dir=etcd',
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=default=${peerUrl}`,
  ];
}

function apiServerFlags(port: number, etcdUrl: string, mutatingPolicies: boolean): string[] {
  return [
    `--etcd-servers=${etcdUrl}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.0.0.0/24',
    '--cert-dir=certs',
    '--service-account-key-file=accounts.key',
    '--service-account-signing-key-file=accounts.key',
    `--service-account-issuer=https://127.0.0.1:${port}`,
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--audit-policy-file=audit-policy.json',
    '--audit-log-path=audit.log',
    // Streaming lists need progress notifications, which older etcd releases lack.
    `--feature-gates=WatchList=false,MutatingAdmissionPolicy=${mutatingPolicies}`,
    `--runtime-config=admissionregistration.k8s.io/v1beta1=${mutatingPolicies}`,
    '--shutdown-watch-termination-grace-period=2s',
  ];
}
