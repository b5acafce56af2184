import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { FINALIZER } from '../../server/argocd/application-set/deletion';
import { examine } from '../../server/cli/doctor/doctor';
import { startControlPlane, type ControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { argocdStandIn, fromManual, generatorsSetting } from '../support/install';
import { damageTo, installWithKustomize, PATHS, remarksIn } from '../support/installation';
import { ledgerSet } from '../support/ledger-set';
import { freePort } from '../support/ports';

const SECRET = randomUUID();
const PROGRAM = join(__dirname, '../../dist/argocd-waves.cjs');
const CORE = '/api/v1/namespaces/argocd';
const RBAC = '/apis/rbac.authorization.k8s.io/v1/namespaces/argocd';
const BACKEND = '/spec/template/spec/containers/0';
const HELM = { metadata: { labels: { 'app.kubernetes.io/managed-by': 'Helm' } } };

let plane: ControlPlane;
let user: Awaited<ReturnType<typeof installWithKustomize>>;
let damage: ReturnType<typeof damageTo>;
let home: string;
/** What cannot be checked without a login. */
let baseline: string[];

const stamp = (time: number) => new Date(time).toISOString().replace('Z', '000Z');

/** With the image and the two variables that Argo CD's own manifests give its server. */
function argocd() {
  const objects = argocdStandIn();
  const variable = (name: string, key: string) => ({
    name,
    valueFrom: { configMapKeyRef: { name: 'argocd-cmd-params-cm', key, optional: true } },
  });
  Object.assign(objects.find(({ kind }) => kind === 'Deployment')['spec'].template.spec.containers[0], {
    image: 'example.com/argocd:v3.5.1',
    env: [
      variable('ARGOCD_SERVER_ENABLE_PROXY_EXTENSION', 'server.enable.proxy.extension'),
      variable('ARGOCD_SERVER_DISABLE_AUTH', 'server.disable.auth'),
    ],
  });
  return objects;
}

beforeAll(async () => {
  plane = await startControlPlane();
  home = mkdtempSync(join(plane.folder, 'home-'));
  damage = damageTo(plane);
  await plane.createNamespace('argocd');
  user = await installWithKustomize(plane, SECRET, argocd());
  await plane.must('POST', PATHS.lease.replace(/\/[^/]+$/, ''), {
    metadata: { name: 'argocd-waves' },
    spec: { holderIdentity: 'replica-1', leaseDurationSeconds: 3600, renewTime: stamp(Date.now()) },
  });
  await plane.untilAccess('argocd', { resource: 'events', verb: 'list' });
  baseline = await remarks();
});
afterEach(() => damage.mend());
afterAll(() => plane?.stop());

async function remarks(kubeconfig = plane.adminKubeconfig()) {
  const report = await examine({ kubeconfig, configDir: home }, { HOME: home });
  for (const secret of [SECRET, btoa(SECRET)]) expect(JSON.stringify(report)).not.toContain(secret);
  return remarksIn(report);
}

/** Exactly these remarks come on top of the baseline. The authorizer and discovery take a moment to follow a change. */
async function expectRemarks(expected: RegExp[], kubeconfig?: string) {
  let added: string[];
  const check = async () => {
    added = (await remarks(kubeconfig)).filter((remark) => !baseline.includes(remark));
    expect(added).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
    return true;
  };
  await eventually('the remarks', check, 3);
  return added;
}

function doctor(args: string[], env: object = { KUBECONFIG: plane.adminKubeconfig() }) {
  return new Promise<{ exit: unknown; stdout: string; stderr: string }>((done) =>
    execFile(
      process.execPath,
      [PROGRAM, 'doctor', '--config-dir', home, ...args],
      { env: { HOME: home, ...env } },
      (error, stdout, stderr) => done({ exit: error ? error.code : 0, stdout, stderr }),
    ),
  );
}

const data = (path: string, data: object) => damage.patch(path, { data });
const variable = (name: string, value: string) =>
  damage.patch(PATHS.backend, [{ op: 'add', path: `${BACKEND}/env/-`, value: { name, value } }]);
const extension = (url: string, value: string | null = '$argocd-waves:proxy-secret') =>
  data(PATHS.settings, {
    'extension.config.waves': JSON.stringify({
      services: [{ url, headers: value && [{ name: 'waves-proxy-secret', value }] }],
    }),
  });
const header = (value: string | null) => extension('http://argocd-waves:8090', value);
const image = (tag: string) =>
  damage.patch(PATHS.server, [{ op: 'add', path: `${BACKEND}/image`, value: `example.com/argocd:${tag}` }]);
const withSso = () =>
  data(PATHS.settings, { 'oidc.config': 'issuer: https://sso.example.com\nenableUserInfoGroups: true' });
const inTurn =
  (...steps: (() => Promise<unknown>)[]) =>
  async () => {
    for (const step of steps) await step();
  };

test('of a sound installation, only what needs a login is left unchecked', () => {
  expect(baseline).toEqual([
    expect.stringMatching(/^unchecked login: No Argo CD server is named/),
    'unchecked tab: This needs a login.',
    'unchecked request: This needs a login.',
  ]);
});

const NO_CONFIG = /^unchecked secret: What Argo CD sends is not known/;

const BREAKAGES: [string, () => Promise<unknown>, ...RegExp[]][] = [
  ['an old Argo CD', () => image('v3.1.9'), /^fault version: Argo CD v3.1.9 is too old. Upgrade it to 3.2/],
  ['an image without a version', () => image('latest'), /^unchecked version/],
  ['3.2.1 with groups from UserInfo', inTurn(withSso, () => image('v3.2.1')), /^warning version: .*UserInfo.* 3.2.2/],
  ['3.2.10 with groups from UserInfo', inTurn(withSso, () => image('v3.2.10'))],
  [
    'an outdated CRD',
    () =>
      damage.patch(PATHS.scopeCrd, [
        { op: 'remove', path: '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/pausedLanes' },
      ]),
    /^fault crds: The CRD wavescopes.* drops spec.pausedLanes\. .*kubectl apply/,
  ],
  [
    'a missing CRD',
    () => damage.remove(PATHS.scopeCrd),
    /^fault crds: The cluster lacks these CRDs: wavescopes.argocd-waves.io\. Run/,
  ],
  [
    'a Role that lacks a verb',
    () => damage.patch(PATHS.role, [{ op: 'add', path: '/rules/0/verbs', value: ['get', 'list', 'watch'] }]),
    /^fault permissions: In the namespace argocd, the backend may not: patch applications.argoproj.io.*role.yaml/,
  ],
  [
    'no RoleBinding',
    () => damage.remove(PATHS.roleBinding),
    /^fault permissions/,
    /^fault admission: .* the namespace argocd has none/,
  ],
  [
    'a further namespace without its binding',
    () => variable('WAVES_NAMESPACES', 'argocd,team-a'),
    /^fault permissions: In the namespace team-a/,
    /^fault admission: .*\nkubectl -n team-a create rolebinding .* argocd:argocd-waves$/,
  ],
  [
    'cluster Secrets without their Role',
    () => damage.patch(PATHS.backend, [{ op: 'add', path: `${BACKEND}/args/-`, value: '--cluster-secrets' }]),
    /^fault permissions: .*secrets, which --cluster-secrets/,
  ],
  ['no job-events', () => damage.remove(PATHS.jobEvents), /^warning permissions: .*job-events/],
  [
    'no validating policy',
    () => damage.remove(PATHS.validating),
    /^fault admission: There is no ValidatingAdmissionPolicy argocd-waves.*kustomization/,
  ],
  [
    'no binding of it',
    () => damage.remove(PATHS.validatingBinding),
    /^fault admission: There is no ValidatingAdmissionPolicyBinding/,
  ],
  [
    'a binding that only warns',
    () => damage.patch(PATHS.validatingBinding, { spec: { validationActions: ['Warn'] } }),
    /^fault admission: .*lacks Deny/,
  ],
  [
    'a binding of another policy',
    () => damage.patch(PATHS.validatingBinding, { spec: { policyName: 'other' } }),
    /^fault admission: .*policyName/,
  ],
  [
    'an edited policy',
    () => damage.patch(PATHS.validating, { spec: { validations: [{ expression: 'true' }] } }),
    /^warning admission: .*not that of this version/,
  ],
  ['no mutating policy', () => damage.remove(PATHS.mutating), /^warning admission: .*components\/auto-sync-beta /],
  [
    'a secret that is a reference',
    () => data(PATHS.secret, { 'proxy-secret': btoa(`$${SECRET}`) }),
    /^fault secret: .*starts with "\$"/,
  ],
  ['no header', () => header(null), /^fault secret: .*lacks the header.*value: \$argocd-waves:proxy-secret$/s],
  [
    'a header that names another Secret',
    () => header('$other:proxy-secret'),
    /^fault secret: .*the Secret other, which does not exist/,
  ],
  ['a header with a "$" before the secret', () => header(`$${SECRET}`), /^fault secret: .*the Secret argocd-secret/],
  ['a header that is the secret', () => header(SECRET), /^warning secret: .*holds the secret itself/],
  [
    'a header with another value',
    inTurn(
      () => data(PATHS.secret, { old: btoa(`${SECRET}2`) }),
      () => header('$argocd-waves:old'),
    ),
    /^fault secret: Argo CD sends another secret/,
  ],
  [
    'a secret from elsewhere',
    () => variable('WAVES_PROXY_SECRET_FILE', '/mnt/secret'),
    /^unchecked secret: .*no key of a mounted Secret/,
  ],
  [
    'a setting that is not valid',
    () => variable('WAVES_LEASE_DURATION', 'soon'),
    /^fault backend: --lease-duration .* is "soon"/,
  ],
  ['no replicas', () => damage.patch(PATHS.backend, { spec: { replicas: 0 } }), /^fault backend: .*scaled to zero/],
  [
    'one replica not ready',
    () => damage.patch(`${PATHS.backend}/status`, { status: { readyReplicas: 1 } }),
    /^warning backend: 1 of 2/,
  ],
  [
    'pods that cannot be pulled',
    async () => {
      const { metadata, spec } = (await plane.must('GET', PATHS.backend)).spec.template;
      await damage.add(`${CORE}/pods/one`, { metadata: { ...metadata, name: 'one' }, spec });
      const state = { waiting: { reason: 'ImagePullBackOff', message: 'not\nfound' } };
      await plane.must('PATCH', `${CORE}/pods/one/status`, {
        status: { containerStatuses: [{ name: 'argocd-waves', ready: false, state }] },
      });
      await damage.patch(`${PATHS.backend}/status`, { status: { readyReplicas: 0 } });
    },
    /^fault backend: 0 of 2 replicas are ready. one: ImagePullBackOff: not found /,
  ],
  [
    'no Deployment',
    () => damage.remove(PATHS.backend),
    /^unchecked permissions/,
    /^unchecked admission/,
    /^unchecked secret/,
    /^fault backend: There is no Deployment/,
    /^unchecked proxy/,
  ],
  ['no Lease', () => damage.remove(PATHS.lease), /^fault leader: No replica holds the Lease/],
  [
    'a Lease that is not renewed',
    () => damage.patch(PATHS.lease, { spec: { leaseDurationSeconds: 1, renewTime: stamp(0) } }),
    /^fault leader: replica-1 has not renewed the Lease since 1970/,
  ],
  [
    'the proxy off',
    () => data(PATHS.parameters, { 'server.enable.proxy.extension': null }),
    /^fault proxy: .* is off\..*argocd-cmd-params-cm:\ndata:\n {2}server.enable.proxy.extension: "true"$/,
  ],
  [
    'the proxy on by a flag',
    inTurn(
      () => damage.remove(PATHS.parameters),
      () =>
        damage.patch(PATHS.server, [
          { op: 'add', path: `${BACKEND}/args`, value: ['--enable-proxy-extension', '--insecure'] },
        ]),
    ),
  ],
  [
    'no authentication',
    () => data(PATHS.parameters, { 'server.disable.auth': 'true' }),
    /^fault proxy: .*without authentication/,
  ],
  [
    'no address',
    () => data(PATHS.settings, { 'extension.config.waves': null }),
    NO_CONFIG,
    /^fault proxy: argocd-cm does not say where.*url: http:\/\/argocd-waves:8090/s,
  ],
  [
    'an address that is no YAML',
    () => data(PATHS.settings, { 'extension.config.waves': `a: [${SECRET}` }),
    NO_CONFIG,
    /^fault proxy: .*extension.config.waves is not valid YAML/,
  ],
  [
    "a fault in another extension's address",
    () => data(PATHS.settings, { 'extension.config.other': 'services: [{}]' }),
    /^fault proxy: .*services\[0\].url of extension.config.other/,
  ],
  [
    'the address in the list of extensions',
    async () => {
      const config = (await plane.must('GET', PATHS.settings)).data['extension.config.waves'].replace(/^/gm, '    ');
      await data(PATHS.settings, {
        'extension.config.waves': null,
        'extension.config': `extensions:\n- name: waves\n  backend:\n${config}`,
      });
    },
  ],
  ['the full name of the Service', () => extension('http://argocd-waves.argocd.svc.cluster.local:8090')],
  ['the port of the metrics', () => extension('http://argocd-waves:8091'), /^fault proxy: .*API on port 8091/],
  ['a URL without a scheme', () => extension('argocd-waves:8090'), /^fault proxy: .*not an http:\/\/ URL/],
  [
    'a URL beyond the cluster',
    () => extension(`http://me:${SECRET}@waves.example.com`),
    /^unchecked proxy: .*only a request can try it/,
  ],
  ['no Service', () => damage.remove(PATHS.service), /^fault proxy: .*Service argocd-waves, which does not exist/],
  [
    'a Service of other pods',
    () => damage.patch(PATHS.service, { spec: { selector: { other: 'label' } } }),
    /^fault proxy: .*does not select/,
  ],
  [
    'a NetworkPolicy that keeps argocd-server out',
    () =>
      damage.patch('/apis/networking.k8s.io/v1/namespaces/argocd/networkpolicies/argocd-waves', {
        spec: { ingress: [{ from: [{ podSelector: { matchLabels: { a: 'b' } } }] }] },
      }),
    /^warning proxy: The NetworkPolicy .* which is argocd-server/,
  ],
  [
    'nobody who may invoke',
    () => data(PATHS.policy, { 'policy.waves.csv': 'p, role:readonly, extensions, invoke, other, allow' }),
    /^fault rbac: .*nobody.*extensions, invoke, waves, allow$/s,
  ],
  [
    'a policy that is not valid',
    () => data(PATHS.policy, { 'policy.csv': 'p, a' }),
    /^fault rbac: Line 1 of policy.csv/,
    /^unchecked scopes/,
  ],
  ['no iss, and no SSO', () => data(PATHS.policy, { scopes: null }), /^warning scopes: .*scopes: "\[groups, iss\]"$/s],
  [
    'no iss, with SSO groups',
    inTurn(withSso, () => data(PATHS.policy, { scopes: '[email]' })),
    /^fault scopes: .*through release-team\..*"\[email, iss\]"$/s,
  ],
  [
    'the issuer as a group',
    () => data(PATHS.policy, { 'policy.csv': 'g, argocd, role:admin' }),
    /^fault scopes: .*names argocd, which is also an issuer/,
  ],
  [
    "the issuer as a project's group",
    inTurn(withSso, () =>
      damage.add('/apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects/shop', {
        apiVersion: 'argoproj.io/v1alpha1',
        kind: 'AppProject',
        metadata: { name: 'shop' },
        spec: { roles: [{ name: 'all', groups: ['https://sso.example.com'] }] },
      }),
    ),
    /^fault scopes: .*names https:\/\/sso.example.com/,
  ],
  [
    'no volume for the tab',
    () => damage.patch(PATHS.server, [{ op: 'remove', path: `${BACKEND}/volumeMounts` }]),
    /^fault tab: .*argocd-server.yaml/,
  ],
  [
    'faults where Helm has installed both',
    inTurn(
      ...[PATHS.backend, PATHS.policy].map((path) => () => damage.patch(path, HELM)),
      () => damage.remove(PATHS.validating),
      () => data(PATHS.policy, { 'policy.waves.csv': null }),
    ),
    /^fault admission: .*helm upgrade/,
    /^fault rbac: .*chart's values:\nconfigs:\n {2}rbac:\n {4}policy.waves.csv/,
  ],
  [
    'a fault where the operator has installed Argo CD',
    () =>
      damage.patch(PATHS.policy, {
        metadata: { ownerReferences: [{ apiVersion: 'argoproj.io/v1beta1', kind: 'ArgoCD', name: 'a', uid: 'b' }] },
        data: { scopes: null },
      }),
    /^warning scopes: .*ArgoCD resource has:\nspec:\n {2}rbac:\n {4}scopes/,
  ],
];

test.each(BREAKAGES.map(([name, breakIt, ...expected]) => ({ name, breakIt, expected })))(
  '$name',
  async ({ breakIt, expected }) => {
    await breakIt();
    await expectRemarks(expected);
  },
);

test.each([
  ['no Secret', () => damage.remove(PATHS.secret), /^fault secret: There is no Secret argocd-waves/],
  [
    'a Secret without the key',
    () => data(PATHS.secret, { 'proxy-secret': null }),
    /^fault secret: The key proxy-secret .* is missing/,
  ],
  [
    'a Secret without the label',
    () => damage.patch(PATHS.secret, { metadata: { labels: null } }),
    /^fault secret: .*lacks a label/,
  ],
])('the commands that it prints for %s mend that', async (_name, breakIt, expected) => {
  await breakIt();
  const [remark] = await expectRemarks([expected]);
  // kubectl refuses to restart a Deployment twice within a second, and the case before has just done so.
  await delay(1000);
  await user.shell(remark.slice(remark.indexOf('\n')));
  await expectRemarks([]);
});

test('a set that is to be deleted in order needs the right to delete', async () => {
  const sets = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets';
  const set = ledgerSet({ name: 'ordered', namespace: 'argocd' });
  await damage.add(`${sets}/ordered`, set);
  await expectRemarks([]);
  await damage.patch(`${sets}/ordered`, { metadata: { finalizers: [FINALIZER] } });
  await expectRemarks([/^fault permissions: .*argocd\/ordered\. Install the component reverse-deletion/]);
  const rule = { apiGroups: ['argoproj.io'], resources: ['applications'], verbs: ['delete'] };
  await damage.patch(PATHS.role, [{ op: 'add', path: '/rules/-', value: rule }]);
  await expectRemarks([]);
});

test('a set that a parent applies server-side needs the setting, and the manual adds it', async () => {
  const path = '/apis/argoproj.io/v1alpha1/namespaces/argocd/applicationsets/applied';
  const set = ledgerSet({ name: 'applied', namespace: 'argocd' });
  await damage.add(path, set);
  await data(PATHS.settings, { [Object.keys(generatorsSetting())[0]]: null });
  await expectRemarks([]);
  await user.shell(
    `echo '${JSON.stringify(set)}' | kubectl apply --server-side --field-manager argocd-controller -f -`,
  );
  await expectRemarks([/^fault parents: .*argocd\/applied server-side/]);
  await user.shell(fromManual('Parent Applications', 'sh'));
  await expectRemarks([]);
  await expect(user.shell(fromManual('Parent Applications', 'sh'))).rejects.toThrow('The request is invalid');
});

test('a leader whose clock is far off is seen to renew', async () => {
  await damage.patch(PATHS.lease, { spec: { leaseDurationSeconds: 3, renewTime: stamp(0) } });
  let isOver = false;
  const examining = remarks().finally(() => (isOver = true));
  for (let time = 1; !isOver; time++) await plane.must('PATCH', PATHS.lease, { spec: { renewTime: stamp(time) } });
  expect(await examining).toEqual(baseline);
});

test('what a reader may not read is not a pass, and it sends no write but access reviews', async () => {
  const rules = [
    {
      apiGroups: ['', 'apps', 'coordination.k8s.io'],
      resources: ['configmaps', 'deployments', 'leases'],
      verbs: ['get', 'list'],
    },
  ];
  const metadata = { name: 'reader' };
  await damage.add(`${CORE}/serviceaccounts/reader`, { metadata });
  await damage.add(`${RBAC}/roles/reader`, { metadata, rules });
  await damage.add(`${RBAC}/rolebindings/reader`, {
    metadata,
    roleRef: { kind: 'Role', name: 'reader' },
    subjects: [{ kind: 'ServiceAccount', name: 'reader' }],
  });
  const { token } = (await plane.must('POST', `${CORE}/serviceaccounts/reader/token`, { spec: {} })).status;
  const kubeconfig = plane.kubeconfig({ token });
  const unread = 'crds permissions permissions admission admission admission secret proxy proxy scopes'.split(' ');
  await expectRemarks(
    unread.map((check) => new RegExp(`^unchecked ${check}: Could not .*HTTP 403.*someone who may`)),
    kubeconfig,
  );

  await plane.must('PATCH', `${RBAC}/roles/reader`, { rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }] });
  await eventually(
    'the Secret to be read',
    async () => !(await remarks(kubeconfig)).join().includes('unchecked secret'),
  );
  const writes = readFileSync(join(plane.folder, 'audit.log'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).objectRef.resource);
  expect(new Set(writes)).toEqual(new Set(['localsubjectaccessreviews', 'subjectaccessreviews']));
});

test('the program exits with 5 for what is unchecked, with 1 for a fault, and with 2 for its usage', async () => {
  expect(await doctor([])).toEqual({
    exit: 5,
    stdout: expect.stringMatching(/^ok +leader +replica-1 leads\.$/m),
    stderr: 'argocd-waves: doctor found no faults and no warnings, and could not check: login, tab, request.\n',
  });
  await damage.remove(PATHS.mutating);
  expect((await doctor(['--strict'])).exit).toBe(1);
  await damage.remove(PATHS.lease);
  const { exit, stdout } = await doctor(['-o', 'json']);
  expect([exit, JSON.parse(stdout)]).toMatchObject([1, { status: 'fault', namespace: 'argocd' }]);
  expect((await doctor(['-n', '../x'])).exit).toBe(2);
});

test("it takes kubectl's own kubeconfig, and passes nothing if that cluster is down", async () => {
  mkdirSync(join(home, '.kube'));
  const server = `https://127.0.0.1:${await freePort()}`;
  copyFileSync(plane.kubeconfig({ server }), join(home, '.kube/config'));
  const { exit, stdout } = await doctor(['-o', 'json'], {});
  const { findings } = JSON.parse(stdout);
  expect([exit, findings[0].message]).toEqual([5, expect.stringContaining(`${server} cannot be reached`)]);
  expect(new Set(findings.map(({ status }) => status))).toEqual(new Set(['unchecked']));
});
