import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { version } from '../../package.json';
import { application, applications, applicationSet } from '../cluster/samples';
import { AS_ADMIN } from '../support/backend-process';
import { type ControlPlane, startControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { checkout, fromManual, untilPoliciesAnswer } from '../support/install';
import { ledgerSet } from '../support/ledger-set';
import { argocdCrds } from '../support/manifests';
import { imageOf } from '../support/pods/image';
import { type Node, startNode } from '../support/pods/node';
import { send } from '../support/real/argocd';

// The chart's pods, run from the Dockerfile's files. Argo CD is not needed, but this tier's private network is.

const ROOT = join(__dirname, '../..');
const REPOSITORY = 'registry.example.com/argocd-waves';
const CORE = '/api/v1/namespaces/argocd';
const CRD = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/wavelanes.argocd-waves.io';
const SCOPE = '/apis/argocd-waves.io/v1alpha1/namespaces/argocd/wavescopes/shop';
const LEDGER = '/apis/argoproj.io/v1alpha1/namespaces/team-a/applicationsets/ledger';

let plane: ControlPlane;
let node: Node;
let user: ReturnType<typeof checkout>;

const shell = (script: string) => node.explained(user.shell(script));
const until = (what: string, probe: () => unknown, seconds = 60) => node.explained(eventually(what, probe, seconds));
const replicas = () => node.ready('argocd-waves');
const upgrade = (flags: string) =>
  shell(`helm upgrade argocd-waves manifests/chart -n argocd --reuse-values --wait ${flags}`);

/** The Dockerfile's first stage: a build from what .dockerignore lets in, and nothing else. */
function buildInContext(): string {
  const context = mkdtempSync(join(plane.folder, 'context-'));
  const admitted = readFileSync(join(ROOT, '.dockerignore'), 'utf8').match(/(?<=^!).+/gm);
  for (const path of ['Dockerfile', ...admitted]) cpSync(join(ROOT, path), join(context, path), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(context, 'node_modules'));
  execFileSync('npm', ['run', 'build'], { cwd: context });
  return context;
}

async function proxySecret(): Promise<string> {
  return atob((await plane.must('GET', `${CORE}/secrets/argocd-waves`)).data['proxy-secret']).trim();
}

function ask(address: string, secret: string, action?: string) {
  const headers = { ...AS_ADMIN, 'Waves-Proxy-Secret': secret, 'Argocd-Application-Name': 'argocd:shop-dev' };
  const url = `http://${address}:8090/api/v1/sets/argocd/shop`;
  return action ? send(`${url}/actions`, 'POST', { action }, headers) : send(url, 'GET', undefined, headers);
}

async function leader() {
  const { spec } = await plane.must('GET', '/apis/coordination.k8s.io/v1/namespaces/argocd/leases/argocd-waves');
  return replicas().find(({ name }) => spec.holderIdentity?.startsWith(`${name}_`));
}

jest.setTimeout(300_000);
beforeAll(async () => {
  plane = await startControlPlane({ crds: false });
  await plane.installCrds(argocdCrds());
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await plane.must('POST', '/api/v1/namespaces', { metadata: { name: 'argocd', labels } });
  await plane.createNamespace('team-a');
  const metadata = { name: 'argocd-rbac-cm', labels: { 'app.kubernetes.io/part-of': 'argocd' } };
  await plane.must('POST', `${CORE}/configmaps`, { metadata });

  const annotations = { 'argocd-waves.io/syncset': 'name: all' };
  const set = { ...applicationSet('shop'), metadata: { name: 'shop', annotations } };
  const {
    apiVersion,
    kind,
    metadata: stored,
  } = await plane.must('POST', '/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets', set);
  const ownerReferences = [{ apiVersion, kind, name: 'shop', uid: stored.uid, controller: true }];
  await plane.must('POST', applications('argocd'), {
    ...application('shop-dev'),
    metadata: { name: 'shop-dev', ownerReferences },
  });

  node = await startNode(plane, 'argocd', { [`${REPOSITORY}:${version}`]: imageOf(buildInContext(), plane.folder) });
  user = checkout(plane.folder, plane.adminKubeconfig(), { REPOSITORY, TAG: version, CHART: 'manifests/chart' });
});
afterEach(() => expect(node.faults()).toEqual([]));
afterAll(async () => {
  await node?.stop();
  await plane?.stop();
});

// Each test goes on from the one before.

test('the chart installs, both replicas pass their probes, and one leads', async () => {
  await shell(fromManual('Make the secret', 'sh'));
  const { stdout } = await shell(fromManual('Install the chart', 'sh'));
  expect(stdout).toContain(`image: ${REPOSITORY}:${version}`);
  expect(replicas()).toHaveLength(2);
  await until('a leader', leader);
  await untilPoliciesAnswer(plane, 201);
});

test("the backend is process 1, as the image's user, without privileges and with nowhere to write", async () => {
  const [pod] = replicas();
  const proc = (file: string) => readFileSync(`/proc/${pod.container().pid()}/${file}`, 'utf8');
  expect(proc('cmdline').split('\0')).toEqual(['node', '/app/argocd-waves.cjs', 'serve', '']);
  expect(proc('uid_map')).toMatch(/^\s*1000\s/);
  for (const line of [/^NSpid:.*\t1$/m, /^CapEff:\t0+$/m, /^NoNewPrivs:\t1$/m]) expect(proc('status')).toMatch(line);
  for (const folder of ['/', '/tmp', '/app', '/var/run/argocd-waves']) {
    await expect(pod.exec('cp', '/app/LICENSE', `${folder}/copy`)).rejects.toThrow('Read-only file system');
  }
});

test("a follower passes an action to the leader at its pod's address, and logs nothing but JSON", async () => {
  const leading = await leader();
  const follower = replicas().find((pod) => pod !== leading);
  expect(await ask(follower.address, await proxySecret(), 'pause')).toMatchObject({ status: 200 });
  expect((await plane.must('GET', SCOPE)).spec.paused).toBe(true);
  expect(
    follower
      .log()
      .split('\n')
      .filter((line) => !line.startsWith('{"level":')),
  ).toEqual(['']);
});

test('an upgrade replaces the pods and hands the Lease over, while the Service answers', async () => {
  const [before, secret] = [replicas(), await proxySecret()];
  const statuses = new Set<number | string>();
  let isUpgrading = true;
  const asking = (async () => {
    for (; isUpgrading; await delay(100)) {
      statuses.add(
        await ask(node.addressOf('argocd-waves'), secret).then(
          ({ status, text }) => (status === 200 ? status : text),
          String,
        ),
      );
    }
  })();
  try {
    await upgrade(
      "--set 'namespaces={argocd,team-a},endpoints.main.url=http://main.invalid,endpoints.main.projects={shop}'",
    );
    await until('the old pods to end', () => before.every((pod) => !pod.container().isRunning()));
  } finally {
    isUpgrading = false;
    await asking;
  }

  expect([...statuses]).toEqual([200]);
  for (const pod of before) expect(await pod.container().exited).toEqual({ code: 0, signal: null });
  // Sooner than the Lease of a silent leader would run out.
  await until('a new leader', leader, 5);
  await untilPoliciesAnswer(plane, 201, 'team-a');
});

test('an upgrade changes the CRDs, which ends their watches, and the same pods go on', async () => {
  const before = replicas();
  const crd = user.read('manifests/crds/wavelane.yaml');
  crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.added = { type: 'string' };
  user.write('manifests/crds/wavelane.yaml', crd);
  await upgrade('');
  expect((await plane.must('GET', CRD)).spec).toMatchObject(crd.spec);

  await until(
    'an action to be taken',
    async () => (await ask(before[0].address, await proxySecret(), 'resume')).status === 200,
  );
  await until('both to be ready', () => replicas().length === 2);
  expect(replicas()).toEqual(before);
});

test('a new token, proxy secret and endpoints file count without a restart', async () => {
  const [before, oldSecret, pod] = [replicas(), await proxySecret(), await leader()];
  await plane.must('PATCH', `${CORE}/secrets/argocd-waves`, { stringData: { 'proxy-secret': 'another' } });
  await upgrade("--set 'endpoints.added.url=http://added.invalid,endpoints.added.projects={shop}'");
  const volumes = await pod.refreshVolumes();

  await until('the new secret to count', async () => (await ask(pod.address, 'another')).status === 200);
  expect((await ask(pod.address, oldSecret)).status).toBe(401);
  await until('the new endpoint', async () =>
    (await send(`http://${pod.address}:8091/metrics`)).text.includes('"added"'),
  );

  const [, folder] = Object.entries(volumes).find(([name]) => name.startsWith('kube-api-access'));
  const { jti } = JSON.parse(
    Buffer.from(readFileSync(join(folder, 'token'), 'utf8').split('.')[1], 'base64url').toString(),
  );
  const isUsed = () => readFileSync(join(plane.folder, 'audit.log'), 'utf8').includes(`JTI=${jti}`);
  await until('the Lease to be renewed with the new token', isUsed, 90);
  expect([replicas(), await leader()]).toEqual([before, pod]);
});

test('it runs under a user that the image does not know, as on OpenShift', async () => {
  const patch = { spec: { template: { spec: { securityContext: { runAsUser: 1000680000 } } } } };
  await plane.must('PATCH', '/apis/apps/v1/namespaces/argocd/deployments/argocd-waves', patch);
  await shell('kubectl -n argocd rollout status deployment/argocd-waves');
  const pod = await eventually('a leader', leader);
  expect(await pod.exec('node', '--print', 'process.getuid()')).toBe('1000680000\n');
  expect(await ask(pod.address, 'another')).toMatchObject({ status: 200 });
});

test('the uninstall gives auto-sync back in the other namespaces too, and a new install finds the records', async () => {
  await plane.must('POST', LEDGER.replace('/ledger', ''), ledgerSet({ namespace: 'team-a' }));
  expect((await plane.must('GET', LEDGER)).spec).not.toEqual(ledgerSet().spec);
  const { metadata } = await plane.must('PATCH', SCOPE, { spec: { paused: true } });

  await shell(fromManual('Uninstall the chart', 'sh'));
  expect((await plane.must('GET', LEDGER)).spec).toEqual(ledgerSet().spec);
  await until('the pods to be gone', async () => (await plane.must('GET', `${CORE}/pods`)).items.length === 0);
  await until('the policies to be gone', async () => {
    const path = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets?dryRun=All';
    return (await plane.must('POST', path, ledgerSet())).spec.template.spec.syncPolicy.automated.enabled === undefined;
  });

  await shell(fromManual('Make the secret', 'sh') + fromManual('Install the chart', 'sh'));
  expect(await plane.must('GET', SCOPE)).toMatchObject({ metadata: { uid: metadata.uid }, spec: { paused: true } });
  await untilPoliciesAnswer(plane, 201);
});
