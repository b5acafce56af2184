import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { AUTO_SYNC_ANNOTATION } from '../../server/argocd/application-set/auto-sync';
import { REFRESH } from '../../server/argocd/objects';
import { expectInOrder, linger } from '../scenarios/steps';
import { IN_CLUSTER } from '../support/fleet-clusters';
import { generatorsSetting, installPolicies } from '../support/install';
import { generatorWith, LEDGER, ledgerSet, type LedgerOptions } from '../support/ledger-set';
import { ARGO, NAMESPACE, startArgocd, type Argocd } from '../support/real/argocd';
import { configMap, deployment, IMAGE } from '../support/real/chart';
import { startKubelet } from '../support/real/kubelet';
import { watchOperations } from '../support/real/operations';
import { createWatches } from '../support/real/watch';
import { createArgocdWorld, type ArgocdWorld } from '../support/real/world';

// The set keeps its own names and namespace here, so it has a kubelet and a record of operations of its own.

const PROGRAM = join(__dirname, '../../dist/argocd-waves.cjs');
const SETS = `${ARGO}/applicationsets`;
const SET = `${SETS}/ledger`;
const SETTINGS = `/api/v1/namespaces/${NAMESPACE}/configmaps/argocd-cm`;
const WAVES = LEDGER.map((name) => [name]);
const AS_WRITTEN = { prune: true, selfHeal: true };
const HELD = { mark: 'held', automated: { ...AS_WRITTEN, enabled: false } };

let argocd: Argocd;
let world: ArgocdWorld;
let watches: ReturnType<typeof createWatches>;
let kubelet: Awaited<ReturnType<typeof startKubelet>>;
let operations: Awaited<ReturnType<typeof watchOperations>>;
let failures: Error[];

const must: Argocd['controlPlane']['must'] = (...request) => argocd.controlPlane.must(...request);

jest.setTimeout(300_000);
beforeAll(async () => {
  argocd = await startArgocd();
});
afterAll(() => argocd?.stop());

beforeEach(async () => {
  failures = [];
  const fail = (error: Error) => void failures.push(error);
  world = await createArgocdWorld(argocd);
  watches = createWatches(argocd.controlPlane, fail);
  kubelet = await startKubelet(argocd.controlPlane, watches, 'ledger', fail);
  operations = await watchOperations(watches, kubelet.running);
});
afterEach(async () => {
  await must('PATCH', SETTINGS, { data: { [Object.keys(generatorsSetting())[0]]: null } });
  // The Applications have Argo CD's finalizer, which waits for the kubelet to let their resources go.
  await argocd.controlPlane.request('DELETE', `${ARGO}/applications/parent`);
  await must('DELETE', SETS);
  await world.until('the Applications are gone', async () => {
    return (await must('DELETE', `${ARGO}/applications`)).items.length === 0;
  });
  await watches.close();
  await kubelet.stop();
  await world.close();
  expect(failures).toEqual([]);
});

const ledger = (options?: LedgerOptions) => ledgerSet({ repoURL: world.repositoryUrl, ...options });
const application = (name: string) => must('GET', `${ARGO}/applications/${name}`);
const versions = () => LEDGER.map((name) => kubelet.running()[name]?.version);
const extras = async () => (await must('GET', kubelet.configMaps)).items.map(({ metadata }) => metadata.name);

async function state() {
  const { metadata, spec } = await must('GET', SET);
  return { mark: metadata.annotations?.[AUTO_SYNC_ANNOTATION], automated: spec.template.spec.syncPolicy.automated };
}

/** v1 has a ConfigMap beside each Deployment, which every later version lacks. */
function commit(version: string) {
  const files = LEDGER.flatMap((name) => [
    [`apps/${name}/deployment.yaml`, stringify(deployment({ version }, name))],
    [`apps/${name}/extra.yaml`, version === 'v1' ? stringify(configMap(name, { key: 'value' })) : null],
  ]);
  return world.commitFiles(Object.fromEntries(files));
}

async function refresh(...names: string[]) {
  for (const name of names) {
    const isIdle = async () => !(await application(name)).metadata.annotations?.[REFRESH];
    await world.until(`${name} takes a refresh`, isIdle);
    await must('PATCH', `${ARGO}/applications/${name}`, { metadata: { annotations: { [REFRESH]: 'normal' } } });
    await world.until(`${name} is compared`, isIdle);
  }
}

/** The last wave hears of the commit first. */
async function push(version: string) {
  await commit(version);
  await refresh(...LEDGER.toReversed());
}

const untilAllRun = (version: string) =>
  world.until(`all run ${version}`, () =>
    LEDGER.every(
      (name) => kubelet.running()[name]?.version === version && kubelet.running()[name].health === 'Healthy',
    ),
  );

async function view() {
  const response = await argocd.call('GET', `/extensions/waves/api/v1/sets/${NAMESPACE}/ledger`, {
    headers: { 'Argocd-Application-Name': `${NAMESPACE}:${LEDGER[0]}`, 'Argocd-Project-Name': 'default' },
  });
  return JSON.parse(response.text);
}

/** What `cause` sets off reaches the Applications one after another, and Argo CD itself syncs none of them. */
async function expectOrdered(version: string, cause: () => Promise<unknown>) {
  const before = operations.seen.length;
  await cause();
  await untilAllRun(version);
  const syncs = operations.seen.slice(before).filter(({ application }) => LEDGER.includes(application));
  expect(syncs.filter(({ ours }) => !ours).map(({ application }) => application)).toEqual([]);
  expect([...new Set(syncs.map(({ application }) => application))]).toEqual(LEDGER);
  expectInOrder(syncs, WAVES, { version });
  await world.until('the rollout has ended', async () => (await view()).phase === 'Succeeded');
}

function parentWith(syncPolicy: object) {
  const spec = {
    project: 'default',
    source: { repoURL: world.repositoryUrl, path: 'sets', targetRevision: 'main' },
    destination: { server: IN_CLUSTER, namespace: NAMESPACE },
    syncPolicy,
  };
  return { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', metadata: { name: 'parent' }, spec };
}

async function install(options?: LedgerOptions) {
  await commit('v1');
  await expectOrdered('v1', () => must('POST', SETS, ledger(options)));
}

async function expectPrunedOnCommit() {
  expect(await extras()).toEqual(LEDGER);
  await expectOrdered('v2', () => push('v2'));
  expect(await extras()).toEqual([]);
}

const annotate = (annotations: object) => must('PATCH', SET, { metadata: { annotations } });

function restoreAutoSync(...flags: string[]) {
  const env = { HOME: argocd.controlPlane.folder, KUBECONFIG: argocd.controlPlane.adminKubeconfig() };
  return spawnSync(process.execPath, [PROGRAM, 'restore-auto-sync', ...flags], { env, encoding: 'utf8' });
}

describe('with the mutating policy', () => {
  beforeAll(() => installPolicies(argocd.controlPlane, 'both'));

  test('the set as written is deployed in order, on creation and on a commit, and prunes and heals', async () => {
    await install();
    expect(await state()).toEqual(HELD);
    expect((await view()).diagnostics).toMatchObject([{ severity: 'info', code: 'auto-sync-held' }]);
    await expectPrunedOnCommit();

    const image = { op: 'replace', path: '/spec/template/spec/containers/0/image', value: `${IMAGE}:edited` };
    const before = operations.seen.length;
    await must('PATCH', `${kubelet.deployments}/ledger-web`, [image]);
    await world.until('the edit is repaired', () => operations.seen.length > before);
    await untilAllRun('v2');
    expect(operations.seen.filter(({ ours }) => !ours)).toEqual([]);
  });

  test('automated from a templatePatch is taken over', async () => {
    const templatePatch = 'spec: {syncPolicy: {automated: {prune: true}}}';
    await install({ automated: null, spec: { templatePatch } });
    await expectPrunedOnCommit();
    await annotate({ 'argocd-waves.io/syncset': null });
    await world.until('the mark is gone', async () => !(await state()).mark);
    expect(await state()).toEqual({});
  });

  test("automated from a generator's template is taken over", async () => {
    const generators = [generatorWith({ prune: true }, ledger().spec.generators[0])];
    await install({ automated: null, spec: { generators } });
    await expectPrunedOnCommit();
  });

  test.each([
    ['client-side apply', []],
    ['server-side apply', ['ServerSideApply=true']],
    ['Replace=true', ['Replace=true']],
  ])('a parent with %s sees no drift, and its edits release nothing', async (_, syncOptions) => {
    const commitSet = (options?: LedgerOptions) =>
      world.commitFiles({ 'sets/ledger.yaml': stringify(ledger(options)) });
    const parentSyncs = () => operations.seen.filter(({ application }) => application === 'parent').length;
    /** Right after a sync, Argo CD may heal once what its cache does not show yet. So only later syncs are counted. */
    async function expectParentAtRest(revision: string) {
      await world.until('the parent is Synced', async () => {
        const { operation, status } = await application('parent');
        return status.history?.at(-1).revision === revision && !operation && status.sync.status === 'Synced';
      });
      const syncs = parentSyncs();
      await linger(world);
      await refresh('parent');
      expect([(await application('parent')).status.sync.status, parentSyncs()]).toEqual(['Synced', syncs]);
    }

    await must('PATCH', SETTINGS, { data: generatorsSetting() });
    await commit('v1');
    const created = await commitSet();
    const parent = parentWith({ automated: { selfHeal: true }, syncOptions });
    await expectOrdered('v1', () => must('POST', `${ARGO}/applications`, parent));
    await expectParentAtRest(created);

    await expectOrdered('v2', async () => {
      kubelet.hold(LEDGER[0]);
      await push('v2');
      const edited = await commitSet({ policy: 'timeout: 10m' });
      await refresh('parent');
      await expectParentAtRest(edited);
      expect(await state()).toEqual(HELD);
      kubelet.release(LEDGER[0]);
    });

    // After a replace, Argo CD has no record of what it applied, and takes a mere removal for no change.
    const unmanaged = await commitSet({ annotations: { team: 'ledger' } });
    await refresh('parent');
    await expectParentAtRest(unmanaged);
    expect(await state()).toEqual({ automated: AS_WRITTEN });
  });

  test('with the shipped setting, a parent with server-side apply sees no drift in what a refresh adds, but sees an edit', async () => {
    const set = ledger();
    const [{ git }] = set.spec.generators;
    git.directories[0].exclude = false;
    const commitSet = (clusters: object) => {
      set.spec.generators = [{ matrix: { generators: [{ git }, { clusters }] } }];
      return world.commitFiles({ 'sets/ledger.yaml': stringify(set) });
    };
    const untilParentIs = (status: string) =>
      world.until(`the parent is ${status}`, async () => {
        await refresh('parent');
        return (await application('parent')).status.sync.status === status;
      });
    await commit('v1');
    await commitSet({});
    const syncPolicy = { automated: {}, syncOptions: ['ServerSideApply=true'] };
    await expectOrdered('v1', () => must('POST', `${ARGO}/applications`, parentWith(syncPolicy)));
    await untilParentIs('OutOfSync');

    await must('PATCH', SETTINGS, { data: generatorsSetting() });
    await untilParentIs('Synced');
    await must('PATCH', `${ARGO}/applications/parent`, { spec: { syncPolicy: { automated: null } } });
    await commitSet({ selector: { matchLabels: { env: 'prod' } } });
    await untilParentIs('OutOfSync');
  });

  test('a typing mistake and observe release nothing, and taking the annotations off does', async () => {
    await install();
    for (const policy of ['mode: obsreve', 'mode: observe']) {
      await annotate({ 'argocd-waves.io/policy': policy });
      await push('v2');
      await linger(world);
      expect([await state(), versions()]).toEqual([HELD, ['v1', 'v1', 'v1']]);
    }
    await annotate({ 'argocd-waves.io/policy': null, 'argocd-waves.io/syncset': null });
    await untilAllRun('v2');
    expect(await state()).toEqual({ automated: AS_WRITTEN });
  });

  test('restore-auto-sync names a set with a change pending, and gives auto-sync back for good', async () => {
    await install();
    const atRest = restoreAutoSync('--dry-run');
    expect([atRest.status, atRest.stdout]).toEqual([0, 'argocd/ledger: auto-sync would be given back.\n']);
    await annotate({ 'argocd-waves.io/policy': 'mode: manual' });
    await push('v2');

    const named = 'argocd/ledger: this would release a change to ledger-config, ledger-db, ledger-web.\n';
    expect(restoreAutoSync()).toMatchObject({ status: 4, stdout: named, stderr: expect.stringContaining('--force') });
    expect(await state()).toEqual(HELD);

    const stdout = `${named}argocd/ledger: auto-sync is given back.\n`;
    expect(restoreAutoSync('--force')).toMatchObject({ status: 0, stdout });
    await untilAllRun('v2');
    expect(await state()).toEqual({ mark: 'restored', automated: AS_WRITTEN });
  });
});

describe('with the validating policy alone', () => {
  beforeAll(() => installPolicies(argocd.controlPlane, 'validating'));

  test('the set as written is refused, and is ordered with the line that the refusal gives', async () => {
    await expect(must('POST', SETS, ledger())).rejects.toThrow(/Add the line \\"enabled: false\\"/);
    await install({ automated: HELD.automated });
    expect(await state()).toEqual({ automated: HELD.automated });
  });

  async function annotateRunningSet(options?: LedgerOptions) {
    await commit('v1');
    await must('POST', SETS, ledger({ ...options, annotations: {} }));
    await untilAllRun('v1');
    await annotate(ledger().metadata.annotations);
  }

  test('a set that runs under auto-sync needs only the annotation', async () => {
    await annotateRunningSet();
    await world.until('auto-sync is off', async () =>
      (await Promise.all(LEDGER.map(application))).every(({ spec }) => spec.syncPolicy.automated.enabled === false),
    );
    expect(await state()).toEqual(HELD);
    await expectPrunedOnCommit();
  });

  test('Applications that keep auto-sync are an error that names the cause', async () => {
    await annotateRunningSet({ spec: { ignoreApplicationDifferences: [{ jsonPointers: ['/spec/syncPolicy'] }] } });
    await world.until('the set is held', async () => (await state()).mark === 'held');
    await linger(world);
    const message = expect.stringMatching(/on for ledger-config, ledger-db, ledger-web\. ignoreApplicationDifferences/);
    expect((await view()).diagnostics).toContainEqual({ severity: 'error', code: 'auto-sync', message });
  });
});
