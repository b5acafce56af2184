import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { version } from '../../package.json';
import { checkout, shippedYaml } from '../support/install';

// No cluster is asked here. test/argocd/pods.test.ts and install.test.ts install the chart.

const REPOSITORY = 'registry.example.com/argocd-waves';
const ENDPOINTS = { main: { url: 'http://prometheus.monitoring:9090', projects: ['shop'], ca: { file: 'ca.pem' } } };
const CHART = `argocd-waves-${version}.tgz`;

const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-chart-'));
const user = checkout(folder, join(folder, 'no-cluster'), {});

beforeAll(() => user.shell('helm package manifests/chart'));
afterAll(() => rmSync(folder, { recursive: true }));

async function render(values: object = {}, flags = '--no-hooks') {
  user.write('values.yaml', { image: { repository: REPOSITORY }, ...values });
  const { stdout } = await user.shell(`helm template any ${CHART} -n gitops -f values.yaml ${flags}`);
  return parseAllDocuments(stdout).map((document) => document.toJS());
}

const ofKind = (objects, wanted: string) => objects.filter(({ kind }) => kind === wanted);
const byName = (objects) => Object.fromEntries(objects.map((each) => [`${each.kind} ${each.metadata.name}`, each]));

/** Takes out what only the chart has, and the order of the lists that Kustomize merges by name. */
function comparable(objects) {
  for (const { metadata } of ofKind(objects, 'CustomResourceDefinition')) delete metadata.annotations;
  const [{ metadata, spec }] = ofKind(objects, 'Deployment').map(({ spec }) => spec.template);
  delete metadata.annotations;
  for (const list of [spec.volumes, spec.containers[0].env, spec.containers[0].volumeMounts]) {
    list.sort((a, b) => a.name.localeCompare(b.name));
  }
  // Kustomize writes a folded scalar with one more empty line.
  const text = JSON.stringify(byName(objects.filter(({ kind }) => kind !== 'ConfigMap')));
  return JSON.parse(text, (key, value) => (key === 'expression' ? value.replaceAll('\n\n', '\n') : value));
}

describe('the chart renders what Kustomize does', () => {
  const VALUES = {
    'auto-sync': { mutatingPolicy: 'v1' },
    'auto-sync-beta': { mutatingPolicy: 'v1beta1' },
    'cluster-secrets': { clusterSecrets: true },
    endpoints: { endpoints: ENDPOINTS },
    'job-events': { jobEvents: true },
    monitoring: { monitoring: { enabled: true } },
    'named-cluster-secrets': { clusterSecretNames: ['cluster-eu'] },
    'other-namespaces': { namespaces: ['gitops'] },
    'reverse-deletion': { reverseDeletion: true },
  };
  const NAME_THE_SECRET = {
    target: { kind: 'Role', name: 'argocd-waves-cluster-secrets' },
    patch: '[{"op": "replace", "path": "/rules/0/resourceNames", "value": ["cluster-eu"]}]',
  };
  const names = Object.keys(VALUES);
  const together = names.filter((name) => !['auto-sync', 'cluster-secrets'].includes(name));

  test("every component has a value, but for those that change Argo CD's objects", () => {
    const components = readdirSync(join(__dirname, '../../manifests/components'));
    expect(components.filter((name) => !names.includes(name))).toEqual([
      'argocd',
      'argocd-generators',
      'argocd-scopes',
    ]);
  });

  test.each([[[]], ...names.map((name) => [[name]]), [together]])('with the components %j', async (chosen) => {
    user.kustomization('overlay', {
      namespace: 'gitops',
      resources: ['../manifests'],
      components: chosen.map((name) => `../manifests/components/${name}`),
      images: [{ name: 'argocd-waves', newName: REPOSITORY }],
      patches: chosen.includes('named-cluster-secrets') ? [NAME_THE_SECRET] : [],
    });
    const built = await user.render('overlay');
    // Kustomize takes a kind that it does not know for a namespaced one. The API server drops the namespace.
    for (const { kind, metadata } of built) if (kind.includes('AdmissionPolicy')) delete metadata.namespace;
    const values = Object.assign({ jobEvents: false }, ...chosen.map((name) => VALUES[name]));
    expect(comparable(await render(values))).toEqual(comparable(built));
  });
});

test('it has the version of the program, and passes a strict lint', async () => {
  expect(shippedYaml('chart/Chart.yaml')).toMatchObject({ version, appVersion: version });
  const { stdout } = await user.shell(`helm lint --strict ${CHART} --set image.repository=${REPOSITORY}`);
  expect(stdout).toContain('0 chart(s) failed');
});

test("a release's chart needs no values, and its values for the argo-cd chart name the same image", async () => {
  await user.shell(`"${join(__dirname, '../../.ci/package-chart')}" ${REPOSITORY} release`);
  const { stdout } = await user.shell(`helm template any release/${CHART}`);
  expect(stdout.match(/(?<= image: ).*/g)).toEqual(Array(2).fill(`${REPOSITORY}:${version}`));
  const wiring = shippedYaml('examples/argo-helm-values.yaml');
  wiring.server.initContainers[0].image = `${REPOSITORY}:${version}`;
  expect(user.read('release/argo-helm-values.yaml')).toEqual(wiring);
});

test('neither Helm nor Argo CD deletes a CRD', async () => {
  const kept = { 'helm.sh/resource-policy': 'keep', 'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false' };
  const crds = ofKind(await render(), 'CustomResourceDefinition');
  expect(crds.map(({ metadata }) => metadata.annotations)).toEqual([kept, kept, kept]);
});

test.each([
  [[], []],
  [['v1beta1'], ['v1beta1']],
  [['v1beta1', 'v1'], ['v1']],
])('where the mutating policy is served as %j, it is installed as %j', async (served, installed) => {
  const flags = served.map((each) => `-a admissionregistration.k8s.io/${each}/MutatingAdmissionPolicy`);
  const policies = ofKind(await render({}, flags.join(' ')), 'MutatingAdmissionPolicy');
  expect(policies.map(({ apiVersion }) => apiVersion.split('/')[1])).toEqual(installed);
});

test("the pod's values reach the backend and the uninstall's Job, which no selector of the backend matches", async () => {
  const digest = `sha256:${'a'.repeat(64)}`;
  const placement = {
    imagePullSecrets: [{ name: 'registry' }],
    tolerations: [{ key: 'infra', operator: 'Exists' }],
    affinity: { podAntiAffinity: {} },
    priorityClassName: 'high',
  };
  const objects = await render(
    {
      ...placement,
      image: { repository: 'localhost:5000/waves', tag: '2', digest, pullPolicy: 'Always' },
      replicas: 3,
      resources: { limits: { cpu: null, memory: '2Gi' } },
      nodeSelector: { pool: 'infra' },
      podLabels: { team: 'platform', 'app.kubernetes.io/name': 'mine' },
      podAnnotations: { note: '{{ .Values }}: "text"\n---\n' },
      env: [{ name: 'WAVES_ADDRESS', value: '::' }],
    },
    '',
  );
  const [[{ spec: backend }], [{ spec: job }]] = [ofKind(objects, 'Deployment'), ofKind(objects, 'Job')];
  for (const [{ metadata, spec }, name] of [
    [backend.template, 'argocd-waves'],
    [job.template, 'argocd-waves-uninstall'],
  ]) {
    expect(metadata).toEqual({
      labels: { team: 'platform', 'app.kubernetes.io/name': name },
      annotations: { note: '{{ .Values }}: "text"\n---\n' },
    });
    expect(spec).toMatchObject({ ...placement, nodeSelector: { pool: 'infra', 'kubernetes.io/os': 'linux' } });
    expect(spec.containers).toMatchObject([{ image: `localhost:5000/waves:2@${digest}`, imagePullPolicy: 'Always' }]);
    expect(spec.containers[0].resources.limits).toEqual({ memory: '2Gi' });
  }
  expect(backend.replicas).toBe(3);
  const addresses = backend.template.spec.containers[0].env.filter(({ name }) => name === 'WAVES_ADDRESS');
  expect(addresses).toEqual([{ name: 'WAVES_ADDRESS', value: '::' }]);
});

test('each of the namespaces is bound, served and given back, and a change of them replaces the pods', async () => {
  const objects = await render({ namespaces: ['team-a', '123'], reverseDeletion: true }, '');
  const bindings = ofKind(objects, 'RoleBinding').map(({ metadata, roleRef, subjects }) =>
    [metadata.namespace, metadata.name, roleRef.kind, subjects[0].namespace].join(' '),
  );
  expect(bindings.sort()).toEqual([
    '123 argocd-waves ClusterRole gitops',
    '123 argocd-waves-deletion ClusterRole gitops',
    'gitops argocd-waves Role gitops',
    'gitops argocd-waves-deletion ClusterRole gitops',
    'team-a argocd-waves ClusterRole gitops',
    'team-a argocd-waves-deletion ClusterRole gitops',
  ]);
  expect(ofKind(objects, 'ConfigMap')).toMatchObject([{ data: { namespaces: 'team-a,123' } }]);
  const [{ args }] = ofKind(objects, 'Job')[0].spec.template.spec.containers;
  expect(args).toEqual(['restore-auto-sync', '--namespace', 'gitops', 'team-a', '123']);
  expect(ofKind(await render({ namespaces: ['team-a'] }), 'Deployment')).not.toEqual(ofKind(objects, 'Deployment'));
});

test('the backend is told of the named cluster Secrets, and a change of them replaces the pods', async () => {
  const objects = await render({ clusterSecretNames: ['eu', 'us'] });
  const [{ env }] = ofKind(objects, 'Deployment')[0].spec.template.spec.containers;
  const { name, key } = env.find((each) => each.name === 'WAVES_CLUSTER_SECRET_NAMES').valueFrom.configMapKeyRef;
  expect(byName(objects)[`ConfigMap ${name}`].data).toEqual({ [key]: 'eu,us' });
  expect(ofKind(await render({ clusterSecretNames: ['eu'] }), 'Deployment')).not.toEqual(ofKind(objects, 'Deployment'));
});

test('by default no rule covers Secrets or deletes an Application', async () => {
  const rules = (await render()).flatMap((object) => object.rules ?? []);
  expect(rules.flatMap(({ resources }) => resources)).not.toContain('secrets');
  expect(rules.filter(({ resources }) => resources.includes('applications'))).toMatchObject([
    { verbs: ['get', 'list', 'watch', 'patch'] },
  ]);
});

test('the endpoints and their files are in one ConfigMap, and a change of them leaves the pods be', async () => {
  const objects = await render({ endpoints: ENDPOINTS, endpointFiles: { 'ca.pem': 'one\ntwo\n' } });
  const [{ data }] = ofKind(objects, 'ConfigMap');
  expect([parse(data['endpoints.yaml']), data['ca.pem']]).toEqual([{ endpoints: ENDPOINTS }, 'one\ntwo\n']);
  const changed = await render({ endpoints: { other: { url: 'http://other', projects: ['*'] } } });
  expect(ofKind(changed, 'Deployment')).toEqual(ofKind(objects, 'Deployment'));
});

test('the NetworkPolicy admits more names or is left out, and monitoring takes labels', async () => {
  const monitoring = { enabled: true, labels: { release: 'prometheus' } };
  const objects = await render({ networkPolicy: { serverNames: ['cd-server'] }, monitoring });
  const [{ values }] = ofKind(objects, 'NetworkPolicy')[0].spec.ingress[0].from[0].podSelector.matchExpressions;
  expect(values).toEqual(['argocd-waves', 'argocd-server', 'openshift-gitops-server', 'cd-server']);
  const labelled = objects.filter(({ metadata }) => metadata.labels?.release === 'prometheus');
  expect(labelled.map(({ kind }) => kind).sort()).toEqual(['PrometheusRule', 'ServiceMonitor']);
  expect(ofKind(await render({ networkPolicy: { enabled: false } }), 'NetworkPolicy')).toEqual([]);
});

test('a second release has no object of the first, and binds only roles of its own', async () => {
  const objects = await render({
    sharedObjects: false,
    mutatingPolicy: 'v1',
    namespaces: ['team-a'],
    reverseDeletion: true,
  });
  expect(Object.keys(byName(objects.filter(({ metadata }) => !metadata.namespace))).sort()).toEqual([
    'ClusterRole argocd-waves-deletion-gitops',
    'ClusterRole argocd-waves-gitops',
    'ClusterRole argocd-waves-job-events-gitops',
    'ClusterRoleBinding argocd-waves-job-events-gitops',
  ]);
  const bound = objects.flatMap(({ roleRef }) => (roleRef ? [`${roleRef.kind} ${roleRef.name}`] : []));
  expect(bound).toHaveLength(5);
  expect(Object.keys(byName(objects))).toEqual(expect.arrayContaining(bound));
});

test.each([
  [{ image: {} }, /Set image\.repository/],
  [{ image: { repository: `${REPOSITORY}:1` } }, /image.repository/],
  [{ image: { repository: REPOSITORY, tag: 1.1 } }, /image.tag/],
  [{ replicaCount: 3 }, /replicaCount/],
  [{ clusterSecrets: 'false' }, /clusterSecrets/],
  [{ clusterSecrets: true, clusterSecretNames: ['eu'] }, /not both/],
  [{ clusterSecretNames: [''] }, /clusterSecretNames.0/],
  [{ endpoints: { main: { url: 'http://main' } } }, /projects/],
  [{ namespaces: ['team-*'] }, /namespaces.0/],
  [{ mutatingPolicy: true }, /mutatingPolicy/],
  [{ endpoints: { endpoints: ENDPOINTS } }, /url/],
  [{ endpoints: ENDPOINTS, endpointFiles: { 'endpoints.yaml': '' } }, /endpoints\.yaml/],
  [{ env: [{ name: 'WAVES_NAMESPACES', value: 'team-a' }] }, /env.0.name/],
])('the values %j are refused', async (values, cause) => {
  await expect(render(values)).rejects.toMatchObject({ stderr: expect.stringMatching(cause) });
});
