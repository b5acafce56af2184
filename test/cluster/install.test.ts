import { mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { parse } from 'yaml';
import { startBackendProcess } from '../support/backend-process';
import { startControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { argocdStandIn, checkout, fromManual, generatorsSetting, untilPoliciesAnswer } from '../support/install';
import { ledgerSet } from '../support/ledger-set';
import { argocdCrds, openCrd } from '../support/manifests';
import { application, applications, applicationSet } from './samples';

const REPOSITORY = 'registry.example.com/argocd-waves';
const PROGRAM = join(__dirname, '../../dist/argocd-waves.cjs');
const OUR_API = '/apis/argocd-waves.io/v1alpha1';
const MONITORING = { group: 'monitoring.coreos.com', version: 'v1' };

let plane;

const open = () => checkout(plane.folder, plane.adminKubeconfig(), { REPOSITORY, TAG: '0.1.0', QA_TOKEN: 'abc' });
const overlayPart = (heading) => parse(fromManual(heading, 'yaml'));
const deployment = (namespace, name) => plane.must('GET', `/apis/apps/v1/namespaces/${namespace}/deployments/${name}`);
const podOf = async (namespace, name) => (await deployment(namespace, name)).spec.template.spec;
const dataOf = async (namespace, name) =>
  (await plane.must('GET', `/api/v1/namespaces/${namespace}/configmaps/${name}`)).data;

/** Runs a section's commands. The API server warns of a Deployment whose pods it would refuse. */
async function follow(user, heading) {
  expect((await user.shell(fromManual(heading, 'sh'))).stderr).toBe('');
}

async function apply(user, flags) {
  expect((await user.shell(`kubectl apply --server-side ${flags}`)).stderr).toBe('');
}

async function createRestrictedNamespace(name) {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await plane.must('POST', '/api/v1/namespaces', { metadata: { name, labels } });
  // No controller makes the account that a pod has by default.
  await plane.must('POST', `/api/v1/namespaces/${name}/serviceaccounts`, { metadata: { name: 'default' } });
}

/** Pod Security is enforced on Pods alone, and no controller makes one of a Deployment. */
async function createPod(namespace, name, change = (spec) => void spec) {
  const { metadata, spec } = (await deployment(namespace, name)).spec.template;
  change(spec);
  const pod = { metadata: { generateName: `${name}-`, labels: metadata.labels }, spec };
  const { status, body } = await plane.request('POST', `/api/v1/namespaces/${namespace}/pods`, pod);
  return status === 201 ? 'admitted' : body.message;
}

/** Writes out the projected volume that holds a file, as a kubelet would, and says where that file now is. */
async function laidOut({ containers, volumes }, file) {
  const mount = containers[0].volumeMounts.find(({ mountPath }) => mountPath === dirname(file));
  const folder = mkdtempSync(join(plane.folder, 'volume-'));
  for (const { configMap, secret } of volumes.find(({ name }) => name === mount.name).projected.sources) {
    const path = configMap ? `configmaps/${configMap.name}` : `secrets/${secret.name}`;
    const { data } = await plane.must('GET', `/api/v1/namespaces/argocd/${path}`);
    for (const [key, value] of Object.entries<string>(data))
      writeFileSync(join(folder, key), secret ? atob(value) : value);
  }
  return join(folder, relative(mount.mountPath, file));
}

async function argocdIn(namespace) {
  return {
    parameters: await dataOf(namespace, 'argocd-cmd-params-cm'),
    settings: await dataOf(namespace, 'argocd-cm'),
    rbac: await dataOf(namespace, 'argocd-rbac-cm'),
    pod: await podOf(namespace, 'argocd-server'),
  };
}

async function expectWired(namespace, more = {}) {
  const { parameters, settings, rbac, pod } = await argocdIn(namespace);
  expect(parameters).toEqual({ 'server.enable.proxy.extension': 'true' });
  expect(Object.keys(settings).sort()).toEqual([
    'extension.config.other',
    'extension.config.waves',
    ...Object.keys(more),
  ]);
  expect(rbac).toMatchObject({
    'policy.csv': 'g, release-team, role:admin\n',
    'policy.waves.csv': 'p, role:readonly, extensions, invoke, waves, allow\n',
  });
  expect(pod.initContainers.map(({ image }) => image).sort()).toEqual([
    'example.com/other-extension:1',
    `${REPOSITORY}:0.1.0`,
  ]);
  expect(pod.containers).toMatchObject([{ image: 'example.com/argocd-server:1' }]);
  expect(pod.containers[0].volumeMounts.map(({ mountPath }) => mountPath).sort()).toEqual([
    '/tmp/extensions',
    '/tmp/extensions/waves',
  ]);
  expect(await createPod(namespace, 'argocd-server')).toBe('admitted');
}

beforeAll(async () => {
  plane = await startControlPlane({ crds: false });
  await plane.installCrds([
    ...argocdCrds(),
    openCrd('ServiceMonitor', MONITORING),
    openCrd('PrometheusRule', MONITORING),
  ]);
});
afterAll(() => plane?.stop());

// One installation from beginning to end: each test goes on from the one before.
describe('beside an Argo CD that already runs', () => {
  let user;
  let unwired;
  let backend;
  let lives;

  async function createManagedSet(namespace) {
    const annotations = { 'argocd-waves.io/syncset': '- {matches: ".*", weight: 1}' };
    const set = { ...applicationSet('shop'), metadata: { name: 'shop', annotations } };
    const path = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applicationsets`;
    const { apiVersion, kind, metadata } = await plane.must('POST', path, set);
    const ownerReferences = [{ apiVersion, kind, name: 'shop', uid: metadata.uid, controller: true }];
    const member = { ...application('shop-dev'), metadata: { name: 'shop-dev', ownerReferences } };
    await plane.must('POST', applications(namespace), member);
  }

  /** No garbage collector runs here, so this includes all that one would go by. */
  async function livesOfArgocdObjects() {
    const lists = ['applications', 'applicationsets'].map((plural) => `/apis/argoproj.io/v1alpha1/${plural}`);
    const objects = (await Promise.all(lists.map((path) => plane.must('GET', path)))).flatMap(({ items }) => items);
    return objects.map(({ metadata: { uid, ownerReferences, finalizers, deletionTimestamp } }) => ({
      uid,
      ownerReferences,
      finalizers,
      deletionTimestamp,
    }));
  }

  beforeAll(async () => {
    user = open();
    await createRestrictedNamespace('argocd');
    user.write('argocd.yaml', ...argocdStandIn());
    await apply(user, '-n argocd -f argocd.yaml');
    unwired = await argocdIn('argocd');
  });
  afterAll(() => backend?.kill());

  test('the base applies server-side, and brings no Secret', async () => {
    await follow(user, 'Install the backend');
    await plane.untilAccess('argocd', { namespace: 'shop', resource: 'events', verb: 'list' });
    expect((await user.render('overlay')).map(({ kind }) => kind).sort()).toEqual([
      'ClusterRole',
      'ClusterRoleBinding',
      'CustomResourceDefinition',
      'CustomResourceDefinition',
      'CustomResourceDefinition',
      'Deployment',
      'MutatingAdmissionPolicy',
      'MutatingAdmissionPolicyBinding',
      'NetworkPolicy',
      'PodDisruptionBudget',
      'Role',
      'RoleBinding',
      'Service',
      'ServiceAccount',
      'ValidatingAdmissionPolicy',
      'ValidatingAdmissionPolicyBinding',
    ]);
    await untilPoliciesAnswer(plane, 201);
    expect((await podOf('argocd', 'argocd-waves')).containers).toMatchObject([{ image: `${REPOSITORY}:0.1.0` }]);
  });

  test('its pod is admitted as restricted, which a laxer one is not', async () => {
    expect(await createPod('argocd', 'argocd-waves')).toBe('admitted');
    // The baseline level would allow this.
    const refusal = await createPod('argocd', 'argocd-waves', (pod) => delete pod.securityContext.runAsNonRoot);
    expect(refusal).toMatch(/violates PodSecurity "restricted:latest": runAsNonRoot/);
  });

  test('the patches wire Argo CD up, also when they are run twice, and leave the rest alone', async () => {
    await follow(user, 'When it already runs');
    await follow(user, 'When it already runs');
    await expectWired('argocd');
    expect(await dataOf('argocd', 'argocd-rbac-cm')).not.toHaveProperty('scopes');
  });

  test("the wiring outlasts Argo CD's own upgrade", async () => {
    await apply(user, '--force-conflicts -n argocd -f argocd.yaml');
    await expectWired('argocd');
  });

  test('Argo CD and the backend find the same secret, and Argo CD the Service', async () => {
    await follow(user, 'Make the secret');
    const [{ url, headers }] = parse((await dataOf('argocd', 'argocd-cm'))['extension.config.waves']).services;
    const [, secretName, key] = /^\$(.+):(.+)$/.exec(headers[0].value);
    const secret = await plane.must('GET', `/api/v1/namespaces/argocd/secrets/${secretName}`);
    expect(secret.metadata.labels).toEqual({ 'app.kubernetes.io/part-of': 'argocd' });
    expect(atob(secret.data[key])).toMatch(/^[0-9a-f]{64}\n$/);

    const { containers, volumes } = await podOf('argocd', 'argocd-waves');
    const volume = volumes.find((candidate) => candidate.secret?.secretName === secretName);
    const { mountPath } = containers[0].volumeMounts.find(({ name }) => name === volume.name);
    expect(containers[0].env).toContainEqual({ name: 'WAVES_PROXY_SECRET_FILE', value: join(mountPath, key) });

    const { hostname, port } = new URL(url);
    const service = await plane.must('GET', `/api/v1/namespaces/argocd/services/${hostname}`);
    expect(service.spec.ports).toContainEqual(expect.objectContaining({ port: Number(port), targetPort: 'api' }));
  });

  test('scopes gets iss if it is unset, and is never overwritten', async () => {
    await follow(user, 'Groups');
    expect((await dataOf('argocd', 'argocd-rbac-cm')).scopes).toBe('[groups, iss]');
    await plane.must('PATCH', '/api/v1/namespaces/argocd/configmaps/argocd-rbac-cm', { data: { scopes: '[email]' } });
    await expect(follow(user, 'Groups')).rejects.toThrow(/request is invalid/);
    expect((await dataOf('argocd', 'argocd-rbac-cm')).scopes).toBe('[email]');
  });

  test('an upgrade gives both Deployments the new image', async () => {
    const overlay = user.read('overlay/kustomization.yaml');
    overlay.images[0].newTag = '0.2.0';
    user.kustomization('overlay', overlay);
    await user.shell(`TAG=0.2.0\n${fromManual('Upgrade the overlay', 'sh')}`);
    const ours = expect.objectContaining({ image: `${REPOSITORY}:0.2.0` });
    expect((await podOf('argocd', 'argocd-waves')).containers).toEqual([ours]);
    expect((await podOf('argocd', 'argocd-server')).initContainers).toContainEqual(ours);
  });

  test('the backend may read Secrets only with the component for that', async () => {
    const secrets = (namespace, verb) => ({ namespace, resource: 'secrets', verb });
    await plane.untilAccess('argocd', secrets('argocd', 'list'), false);
    user.kustomization('overlay', user.read('overlay/kustomization.yaml'), overlayPart('`cluster-secrets`'));
    await apply(user, '-k overlay');
    await plane.untilAccess('argocd', secrets('argocd', 'list'));
    await plane.untilAccess('argocd', secrets('default', 'list'), false);
    const { env } = (await podOf('argocd', 'argocd-waves')).containers[0];
    expect(env).toContainEqual({ name: 'WAVES_CLUSTER_SECRETS', value: 'true' });
  });

  test('the backend starts with the endpoints as they are mounted, and a changed file leaves the pods be', async () => {
    await follow(user, 'Endpoints');
    user.write('overlay/endpoints.yaml', overlayPart('Endpoints'));
    user.kustomization('overlay', user.read('overlay/kustomization.yaml'), overlayPart('`endpoints`'));
    await apply(user, '-k overlay');
    expect(await createPod('argocd', 'argocd-waves')).toBe('admitted');

    const pod = await podOf('argocd', 'argocd-waves');
    const config = await laidOut(pod, pod.containers[0].env.find(({ name }) => name === 'WAVES_CONFIG').value);
    const kubeconfig = plane.kubeconfig({ token: await plane.backendToken('argocd'), namespace: 'argocd' });
    const started = await startBackendProcess({ kubeconfig, args: ['--config', config, '--cluster-secrets'] });
    await started.stop();
    expect(started.log()).toContain('"endpoints":["main","smoke-tests"]');

    user.write('overlay/endpoints.yaml', { endpoints: {} });
    await apply(user, '-k overlay');
    expect((await podOf('argocd', 'argocd-waves')).volumes).toEqual(pod.volumes);
  });

  test('with other namespaces, the backend starts under its installed account and opens rollouts in each', async () => {
    await plane.createNamespace('team-a');
    await follow(user, '`other-namespaces`');
    await untilPoliciesAnswer(plane, 201, 'team-a');
    user.kustomization('overlay', user.read('overlay/kustomization.yaml'), overlayPart('`other-namespaces`'));
    await apply(user, '-k overlay');
    expect(await createPod('argocd', 'argocd-waves')).toBe('admitted');

    const { env } = (await podOf('argocd', 'argocd-waves')).containers[0];
    const source = env.find(({ name }) => name === 'WAVES_NAMESPACES').valueFrom.configMapKeyRef;
    const namespaces = (await dataOf('argocd', source.name))[source.key];
    const patch = { group: 'argoproj.io', resource: 'applications', verb: 'patch' };
    await plane.untilAccess('argocd', { ...patch, namespace: 'team-a' });
    await plane.untilAccess('argocd', { ...patch, namespace: 'default' }, false);

    for (const namespace of ['argocd', 'team-a']) await createManagedSet(namespace);
    lives = await livesOfArgocdObjects();
    const kubeconfig = plane.kubeconfig({ token: await plane.backendToken('argocd'), namespace: 'argocd' });
    backend = await startBackendProcess({ kubeconfig, args: ['--namespaces', namespaces] });
    for (const namespace of ['argocd', 'team-a']) {
      const path = `${OUR_API}/namespaces/${namespace}/waverollouts`;
      await eventually(`a rollout in ${namespace}`, async () => (await plane.must('GET', path)).items.length > 0);
    }
  });

  test('auto-sync is given back in every namespace, and the backend and the policy leave it on', async () => {
    const paths = ['argocd', 'team-a'].map((each) => `/apis/argoproj.io/v1alpha1/namespaces/${each}/applicationsets`);
    for (const path of paths) await plane.must('POST', path, ledgerSet({ namespace: path.split('/')[5] }));
    const program = `argocd-waves() { "${process.execPath}" "${PROGRAM}" "$@"; }`;
    const { stdout } = await user.shell(`${program}\n${fromManual('Give auto-sync back', 'sh')}`);
    expect(stdout).toBe('argocd/ledger: auto-sync is given back.\nteam-a/ledger: auto-sync is given back.\n');
    await delay(1000);
    for (const path of paths) {
      expect((await plane.must('GET', `${path}/ledger`)).spec).toEqual(ledgerSet().spec);
      await plane.must('DELETE', `${path}/ledger`);
    }
  });

  test('unwiring gives back Argo CD as it was, but for the proxy and scopes', async () => {
    await follow(user, 'Unwire Argo CD');
    expect(await argocdIn('argocd')).toEqual({
      ...unwired,
      parameters: { 'server.enable.proxy.extension': 'true' },
      rbac: { ...unwired.rbac, scopes: '[email]' },
    });
  });

  test('removing the backend in mid-rollout keeps the records, and removing those deletes no Application', async () => {
    const deletion = { components: ['../manifests/components/reverse-deletion'] };
    user.kustomization('overlay', user.read('overlay/kustomization.yaml'), deletion);
    await apply(user, '-k overlay');
    await follow(user, 'Remove the backend');
    await backend.stop();
    const left = await user.shell('kubectl get -k overlay --ignore-not-found -o name');
    expect(left.stdout.match(/^[^./]+/gm).sort()).toEqual([
      'clusterrole',
      'configmap',
      'configmap',
      'customresourcedefinition',
      'customresourcedefinition',
      'customresourcedefinition',
    ]);
    expect((await plane.must('GET', `${OUR_API}/waverollouts`)).items).toHaveLength(2);

    await follow(user, 'Remove the records');
    await eventually('the records to go', async () => {
      return (await plane.request('GET', `${OUR_API}/waverollouts`)).status === 404;
    });
    expect(lives).toHaveLength(4);
    expect(await livesOfArgocdObjects()).toEqual(lives);
  });
});

describe('in the kustomization that holds Argo CD', () => {
  function besideArgocd(standIn, ...parts) {
    const user = open();
    user.write('overlay/argocd.yaml', ...standIn);
    user.kustomization(
      'overlay',
      { resources: ['argocd.yaml'] },
      overlayPart('With Argo CD in the same kustomization'),
      ...parts,
    );
    return user;
  }

  const rbacOf = async (user) =>
    (await user.render('overlay')).find(({ metadata }) => metadata.name === 'argocd-rbac-cm').data;

  test('every component applies server-side, in a namespace of any name', async () => {
    await createRestrictedNamespace('gitops');
    const components = ['argocd-scopes', 'other-namespaces', 'cluster-secrets', 'endpoints', 'monitoring'].map((name) =>
      overlayPart(`\`${name}\``),
    );
    const user = besideArgocd(argocdStandIn(), ...components, { namespace: 'gitops' });
    user.write('overlay/endpoints.yaml', { endpoints: {} });
    await apply(user, '-k overlay');

    const [{ env, volumeMounts }] = (await podOf('gitops', 'argocd-waves')).containers;
    expect(env.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['WAVES_PROXY_SECRET_FILE', 'WAVES_NAMESPACES', 'WAVES_CLUSTER_SECRETS', 'WAVES_CONFIG']),
    );
    expect(volumeMounts.map(({ name }) => name).sort()).toEqual(['endpoints', 'proxy-secret']);
    await plane.untilAccess('gitops', { namespace: 'gitops', resource: 'secrets', verb: 'watch' });

    await expectWired('gitops', generatorsSetting());
    expect((await dataOf('gitops', 'argocd-rbac-cm')).scopes).toBe('[groups, iss]');
    expect(await createPod('gitops', 'argocd-waves')).toBe('admitted');
    const laxer = (pod) => delete pod.initContainers.find(({ name }) => name === 'argocd-waves').securityContext;
    expect(await createPod('gitops', 'argocd-server', laxer)).toMatch(/violates PodSecurity "restricted:latest"/);
    await plane.untilAccess('gitops', {
      namespace: 'gitops',
      group: 'argoproj.io',
      resource: 'appprojects',
      verb: 'list',
    });

    const monitoring = '/apis/monitoring.coreos.com/v1/namespaces/gitops';
    const { spec } = await plane.must('GET', `${monitoring}/servicemonitors/argocd-waves`);
    const service = await plane.must('GET', '/api/v1/namespaces/gitops/services/argocd-waves');
    expect(service.metadata.labels).toMatchObject(spec.selector.matchLabels);
    expect(service.spec.ports).toContainEqual(expect.objectContaining({ name: spec.endpoints[0].port, port: 8091 }));
    await plane.must('GET', `${monitoring}/prometheusrules/argocd-waves`);
  });

  test("a user's own scopes stays, also where Argo CD's objects name their namespace", async () => {
    const user = besideArgocd(argocdStandIn({ namespace: 'argocd', rbac: { scopes: '[email]' } }));
    expect(await rbacOf(user)).toMatchObject({ scopes: '[email]', 'policy.waves.csv': expect.any(String) });
  });

  test('argocd-scopes fails the build rather than overwrite scopes', async () => {
    const user = besideArgocd(argocdStandIn({ rbac: { scopes: '[email]' } }), overlayPart('`argocd-scopes`'));
    await expect(user.render('overlay')).rejects.toThrow('testing value /data/scopes failed');
  });

  test("argocd-scopes yields to a user's patch in the same kustomization", async () => {
    const patch = '{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-rbac-cm}, data: {scopes: "[email]"}}';
    const user = besideArgocd(argocdStandIn(), overlayPart('`argocd-scopes`'), { patches: [{ patch }] });
    expect((await rbacOf(user)).scopes).toBe('[email]');
  });

  test('without Argo CD among the resources, the build fails rather than wire nothing', async () => {
    const user = open();
    user.kustomization('overlay', overlayPart('With Argo CD in the same kustomization'));
    await expect(user.render('overlay')).rejects.toThrow(/nothing selected by .*argocd-server/);
  });
});

test('on a cluster without mutating policies the same commands install, and a set with auto-sync is refused', async () => {
  const older = await startControlPlane({ crds: false, mutatingPolicies: false });
  try {
    await older.installCrds(argocdCrds());
    await older.createNamespace('argocd');
    const user = checkout(older.folder, older.adminKubeconfig(), { REPOSITORY, TAG: '0.1.0' });
    await follow(user, 'Install the backend');
    await untilPoliciesAnswer(older, 422);
    await follow(user, 'Remove the backend');
    expect((await user.shell('kubectl get validatingadmissionpolicies -o name')).stdout).toBe('');
  } finally {
    await older.stop();
  }
});

test('crds/ and rbac/ apply as plain folders', async () => {
  await plane.createNamespace('plain');
  await apply(open(), '--force-conflicts -n plain -f manifests/crds/ -f manifests/rbac/');
  await plane.untilAccess('plain', { namespace: 'plain', group: 'argoproj.io', resource: 'appprojects', verb: 'list' });
});
