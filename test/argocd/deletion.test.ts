import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { ARGOCD_FINALIZER, FINALIZER } from '../../server/argocd/application-set/deletion';
import { REFRESH } from '../../server/argocd/objects';
import { linger, restartBackend } from '../scenarios/steps';
import { startChild, type Child } from '../support/child';
import { IN_CLUSTER } from '../support/fleet-clusters';
import { generatorsSetting, installPolicies } from '../support/install';
import { LEDGER, ledgerSet } from '../support/ledger-set';
import { shippedManifests } from '../support/manifests';
import { findProgram } from '../support/programs';
import { ARGO, NAMESPACE, startArgocd, type Argocd } from '../support/real/argocd';
import { deployment } from '../support/real/chart';
import { startKubelet } from '../support/real/kubelet';
import { createWatches } from '../support/real/watch';
import { createArgocdWorld, type ArgocdWorld } from '../support/real/world';

// Unlike the other tests of this tier, these have a garbage collector.

const PROGRAM = join(__dirname, '../../dist/argocd-waves.cjs');
const SETS = `${ARGO}/applicationsets`;
const SET = `${SETS}/ledger`;
const [CONFIG, DB, WEB] = LEDGER;
const HOLD = 'example.com/hold';
const IN_ORDER = LEDGER.toReversed().flatMap((name) => [`${name} is deleted`, `${name} is gone`]);
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
const COLLECTIONS = {
  ClusterRole: `${RBAC}/clusterroles`,
  RoleBinding: `${RBAC}/namespaces/${NAMESPACE}/rolebindings`,
  ValidatingAdmissionPolicy: `${ADMISSION}/validatingadmissionpolicies`,
  ValidatingAdmissionPolicyBinding: `${ADMISSION}/validatingadmissionpolicybindings`,
};

let argocd: Argocd;
let collector: Child;
let world: ArgocdWorld;
let watches: ReturnType<typeof createWatches>;
let kubelet: Awaited<ReturnType<typeof startKubelet>>;
let failures: Error[];
let story: string[];
let uid: string;

const must: Argocd['controlPlane']['must'] = (...call) => argocd.controlPlane.must(...call);
const request: Argocd['controlPlane']['request'] = (...call) => argocd.controlPlane.request(...call);

async function installComponent() {
  for (const object of shippedManifests('components/reverse-deletion')) {
    const collection = COLLECTIONS[object.kind];
    if ((await request('GET', `${collection}/${object.metadata.name}`)).status === 404)
      await must('POST', collection, object);
  }
  await untilMayDelete(true);
}

const untilMayDelete = (allowed: boolean) =>
  argocd.controlPlane.untilAccess(
    NAMESPACE,
    { namespace: NAMESPACE, group: 'argoproj.io', resource: 'applications', verb: 'delete' },
    allowed,
  );

jest.setTimeout(300_000);
beforeAll(async () => {
  argocd = await startArgocd();
  await installPolicies(argocd.controlPlane, 'both');
  await must('PATCH', `/api/v1/namespaces/${NAMESPACE}/configmaps/argocd-cm`, { data: generatorsSetting() });
  collector = startChild(findProgram('kube-controller-manager'), [
    `--kubeconfig=${argocd.controlPlane.adminKubeconfig()}`,
    '--controllers=garbagecollector',
    '--leader-elect=false',
    '--secure-port=0',
  ]);
});
afterAll(async () => {
  await collector?.stop('SIGKILL');
  await argocd?.stop();
});

beforeEach(async () => {
  [failures, story] = [[], []];
  const fail = (error: Error) => void failures.push(error);
  await installComponent();
  world = await createArgocdWorld(argocd);
  watches = createWatches(argocd.controlPlane, fail);
  kubelet = await startKubelet(argocd.controlPlane, watches, 'ledger', fail);
  await watches.watch(`${ARGO}/applications`, ({ metadata: { name, deletionTimestamp } }, isGone) => {
    const line = `${name} is ${isGone ? 'gone' : 'deleted'}`;
    if (LEDGER.includes(name) && (isGone || deletionTimestamp) && !story.includes(line)) story.push(line);
  });
  await world.commitFiles(
    Object.fromEntries(
      LEDGER.map((name) => [`apps/${name}/deployment.yaml`, stringify(deployment({ version: 'v1' }, name))]),
    ),
  );
});
afterEach(async () => {
  await request('DELETE', `${ARGO}/applications/parent`);
  await world.stopBackend();
  await request('PATCH', SET, { metadata: { finalizers: null } });
  await must('DELETE', SETS);
  for (const name of LEDGER) await hold(name, false).catch(() => undefined);
  await world.until(
    'the Applications are gone',
    async () => (await must('DELETE', `${ARGO}/applications`)).items.length === 0,
  );
  await watches.close();
  await kubelet.stop();
  await world.close();
  expect(failures).toEqual([]);
});

function ledger(finalizers?: string[]) {
  const set = ledgerSet({ repoURL: world.repositoryUrl, policy: 'deletion: reverse' });
  return { ...set, metadata: { ...set.metadata, finalizers } };
}

const finalizers = async (): Promise<string[]> => (await must('GET', SET)).metadata.finalizers ?? [];
const untilGone = () => world.until('the set is gone', async () => (await request('GET', SET)).status === 404);
const running = async () => (await must('GET', kubelet.deployments)).items.map(({ metadata }) => metadata.name);

/** A finalizer on its Deployment keeps Argo CD from finishing with an Application. */
const hold = (name: string, isHeld = true) =>
  must('PATCH', `${kubelet.deployments}/${name}`, { metadata: { finalizers: isHeld ? [HOLD] : null } });

async function untilRolledOut() {
  await world.until('the rollout has ended', async () => (await view())?.phase === 'Succeeded');
  uid = (await must('GET', SET)).metadata.uid;
}

async function install(set = ledger()) {
  await must('POST', SETS, set);
  await untilRolledOut();
  expect(await finalizers()).toContain(FINALIZER);
}

async function view() {
  const { status, text } = await argocd.call('GET', `/extensions/waves/api/v1/sets/${NAMESPACE}/ledger`, {
    headers: { 'Argocd-Application-Name': `${NAMESPACE}:${CONFIG}`, 'Argocd-Project-Name': 'default' },
  });
  return status === 200 ? JSON.parse(text) : undefined;
}

const untilSays = (pattern: RegExp) =>
  world.until(`the view says ${pattern}`, async () => pattern.test((await view())?.reason.message));

const untilEvent = (reason: string, type = 'Normal') =>
  world.until(`the Event ${reason}`, async () => {
    const { items } = await must('GET', `/api/v1/namespaces/${NAMESPACE}/events`);
    return items.some((event) => event.involvedObject.uid === uid && event.reason === reason && event.type === type);
  });

test("a deletion through Argo CD's API goes in reverse, says what it waits for, and outlasts the backend", async () => {
  await install(ledger([ARGOCD_FINALIZER]));
  await hold(DB);
  expect((await argocd.call('DELETE', '/api/v1/applicationsets/ledger', { body: {} })).status).toBe(200);
  await untilSays(new RegExp(`waiting for ${DB} to be gone`));
  await untilEvent('DeletingWave');
  await linger(world);
  expect([(await view()).phase, await running()]).toEqual(['Deleting', [CONFIG, DB]]);

  await world.stopBackend();
  await hold(DB, false);
  await world.until('the wave is gone', () => story.includes(`${DB} is gone`));
  await linger(world);
  expect(await running()).toEqual([CONFIG]);
  await world.startBackend();
  await untilGone();
  expect([story, await running()]).toEqual([IN_ORDER, []]);
  await untilEvent('DeletionFinished');
});

test('without the right to delete it warns and waits, and orphaning then keeps every Application', async () => {
  await must('DELETE', `${COLLECTIONS.RoleBinding}/argocd-waves-deletion`);
  await untilMayDelete(false);
  await install();
  const message = expect.stringContaining('reverse-deletion');
  expect((await view()).diagnostics).toContainEqual({ severity: 'warning', code: 'deletion-order', message });
  await must('DELETE', SET);
  await untilSays(/may not delete Applications/);
  await untilEvent('DeletionBlocked', 'Warning');

  await must('DELETE', SET, { propagationPolicy: 'Orphan' });
  await installComponent();
  await restartBackend(world);
  await untilGone();
  await linger(world);
  expect([story, await running()]).toEqual([[], LEDGER]);
});

test('a foreground deletion is refused, and without the admission policy is reported', async () => {
  await install();
  await hold(CONFIG);
  const inForeground = () => request('DELETE', SET, { propagationPolicy: 'Foreground' });
  expect(await inForeground()).toMatchObject({
    status: 422,
    body: { message: expect.stringContaining('--cascade=background') },
  });

  await must('DELETE', `${COLLECTIONS.ValidatingAdmissionPolicyBinding}/argocd-waves-deletion`);
  await world.until('the policy is out of force', async () => (await inForeground()).status === 200);
  await untilSays(/in the foreground/);
  await untilEvent('DeletionUnordered', 'Warning');
  await hold(CONFIG, false);
  await untilGone();
});

test("Applications that the ApplicationSet controller's own policy keeps are not deleted", async () => {
  await install(ledger([ARGOCD_FINALIZER]));
  await argocd.stopComponent('argocd-applicationset-controller');
  try {
    await must('DELETE', SET);
    await world.wait(7);
    await untilSays(/until the ApplicationSet controller/);
    await argocd.startComponent('argocd-applicationset-controller', { policy: 'create-update' });
    await untilGone();
    await linger(world);
    expect([story, await running()]).toEqual([[], LEDGER]);
  } finally {
    await argocd.stopComponent('argocd-applicationset-controller');
    await argocd.startComponent('argocd-applicationset-controller');
  }
});

test('restore-auto-sync gives auto-sync back and takes the finalizer off', async () => {
  await install();
  const env = { KUBECONFIG: argocd.controlPlane.adminKubeconfig() };
  expect(spawnSync(process.execPath, [PROGRAM, 'restore-auto-sync'], { encoding: 'utf8', env })).toMatchObject({
    status: 0,
    stdout: 'argocd/ledger: auto-sync is given back.\nargocd/ledger: the finalizer is taken off.\n',
  });
  await linger(world);
  expect(await finalizers()).toEqual([]);
});

describe('under a parent Application', () => {
  const PARENT = `${ARGO}/applications/parent`;
  const marker = stringify({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'marker' },
    data: { key: 'value' },
  });

  async function commitSet(set?: object) {
    const revision = await world.commitFiles({
      'sets/marker.yaml': marker,
      'sets/ledger.yaml': set ? stringify(set) : null,
    });
    await request('PATCH', PARENT, { metadata: { annotations: { [REFRESH]: 'normal' } } });
    return revision;
  }

  async function createParent(set: object, syncOptions: string[]) {
    const revision = await commitSet(set);
    const spec = {
      project: 'default',
      source: { repoURL: world.repositoryUrl, path: 'sets', targetRevision: 'main' },
      destination: { server: IN_CLUSTER, namespace: NAMESPACE },
      syncPolicy: { automated: { prune: true }, retry: { limit: 0 }, syncOptions },
    };
    await must('POST', `${ARGO}/applications`, {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: 'parent' },
      spec,
    });
    await untilRolledOut();
    await expectNoDrift(revision);
  }

  /** It has no self-heal, so any drift would stay. */
  async function expectNoDrift(revision: string) {
    await world.until(
      'the parent has synced',
      async () => (await must('GET', PARENT)).status.history?.at(-1).revision === revision,
    );
    await linger(world);
    await must('PATCH', PARENT, { metadata: { annotations: { [REFRESH]: 'normal' } } });
    await world.until('it is compared', async () => !(await must('GET', PARENT)).metadata.annotations?.[REFRESH]);
    const { resources } = (await must('GET', PARENT)).status;
    expect(resources.map(({ name, status }) => `${name} ${status}`)).toEqual(['marker Synced', 'ledger Synced']);
  }

  test('there is no drift, and a prune in the background goes in order', async () => {
    await createParent(ledger(), ['PrunePropagationPolicy=background']);
    expect(await finalizers()).toEqual([FINALIZER]);
    await commitSet();
    await untilGone();
    expect(story).toEqual(IN_ORDER);
  });

  test.each([
    ['ServerSideApply=true', [ARGOCD_FINALIZER]],
    ['Replace=true', undefined],
  ])('with %s there is no drift, and a default prune is refused', async (option, own) => {
    await createParent(ledger(own), [option]);
    expect(await finalizers()).toEqual([...(own ?? []), FINALIZER]);
    await commitSet();
    await world.until('the sync fails with the refusal', async () =>
      (await must('GET', PARENT)).status.operationState?.message?.includes('PrunePropagationPolicy=background'),
    );
    expect([story, await running()]).toEqual([[], [CONFIG, DB, WEB]]);
  });

  test('a list of finalizers that it compares is left alone, until that has ours too', async () => {
    await createParent(ledger([ARGOCD_FINALIZER]), []);
    expect(await finalizers()).toEqual([ARGOCD_FINALIZER]);
    const warnings = async () => (await view()).diagnostics.filter(({ code }) => code === 'deletion-order');
    expect(await warnings()).toMatchObject([{ message: expect.stringContaining(`Add ${FINALIZER}`) }]);
    await expectNoDrift(await commitSet(ledger([ARGOCD_FINALIZER, FINALIZER])));
    expect([await finalizers(), await warnings()]).toEqual([[ARGOCD_FINALIZER, FINALIZER], []]);
  });
});
