import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { stringify } from 'yaml';
import { version } from '../../package.json';
import { REFRESH } from '../../server/argocd/objects';
import { expectInOrder } from '../scenarios/steps';
import { eventually } from '../support/eventually';
import { checkout, fromManual, untilPoliciesAnswer } from '../support/install';
import { ledgerSet, type LedgerOptions } from '../support/ledger-set';
import { copySource } from '../support/package';
import { SERVER_IMAGE, serverImage, serverObjects } from '../support/pods/argocd-server';
import { imageOf } from '../support/pods/image';
import { type Node, startNode } from '../support/pods/node';
import { ARGO, type Argocd, NAMESPACE, send, startArgocd } from '../support/real/argocd';
import { configMap } from '../support/real/chart';
import { watchOperations } from '../support/real/operations';
import { createGitRepository } from '../support/real/repositories';
import { WAVES } from '../support/real/sets';
import { createWatches, type Watches } from '../support/real/watch';
import { releasedProgram } from '../support/released';

// The guides' commands from first to last, with nothing of the checkout but what `npm pack` and `helm package` make of it.
// Each test goes on from the one before.

const REPOSITORY = 'registry.example.com/argocd-waves';
const SETS = `${ARGO}/applicationsets`;
const WORKLOADS = '/api/v1/namespaces/ledger/configmaps';
const RULES = '[{matches: .*-dev}, {matches: .*-stage}, {matches: .*-prod, approval: true}]';
const IN_ORDER = { 'argocd-waves.io/syncset': RULES, 'argocd-waves.io/policy': 'deletion: reverse' };

const releasedSource = dirname(dirname(releasedProgram()));
const running = {};
const deletions: string[] = [];
const failures: Error[] = [];
let argocd: Argocd;
let node: Node;
let watches: Watches;
let operations: Awaited<ReturnType<typeof watchOperations>>;
let repository: Awaited<ReturnType<typeof createGitRepository>>;
let user: ReturnType<typeof checkout>;
let installed: string;

const must: Argocd['controlPlane']['must'] = (...request) => argocd.controlPlane.must(...request);
const shell = (script: string) => node.explained(user.shell(script));
const follow = (heading: string) => shell(fromManual(heading, 'sh'));
const until = (what: string, probe: () => unknown) => node.explained(eventually(what, probe, 90));
const membersOf = (set: string) => ['dev', 'stage', 'prod'].map((stage) => `${set}-${stage}`);
const versions = (set: string) => membersOf(set).map((name) => running[name]?.version);
const untilVersions = (set: string, ...wanted: string[]) =>
  until(`${set} to run ${wanted}`, () => versions(set).join() === wanted.join());
const syncsOf = (set: string, from: number) =>
  operations.seen.slice(from).filter(({ application }) => membersOf(set).includes(application));

/** Returns the chart's archive, and leaves the program installed under `prefix`. */
function buildPackages(folder: string, prefix: string): string {
  const source = copySource(join(folder, 'source'));
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: source, env, stdio: 'pipe' });
  symlinkSync(join(__dirname, '../../node_modules'), join(source, 'node_modules'));
  run('npm', 'pack', '--offline');
  run('npm', 'install', '--global', '--offline', '--no-audit', `--prefix=${prefix}`, `./argocd-waves-${version}.tgz`);
  run('helm', 'package', 'manifests/chart', `--destination=${folder}`);
  cpSync(join(source, 'Dockerfile'), join(installed, 'Dockerfile'));
  rmSync(source, { recursive: true });
  return join(folder, `argocd-waves-${version}.tgz`);
}

function setOf(name: string, options: LedgerOptions) {
  const set = ledgerSet({ name, repoURL: repository.url, ...options });
  set.spec.generators = [{ list: { elements: membersOf(name).map((member) => ({ member })) } }];
  set.spec.template.metadata.name = '{{member}}';
  set.spec.template.spec.source.path = '{{member}}';
  return set;
}

function commit(set: string, version: string) {
  const files = membersOf(set).map((name) => [`${name}/settings.yaml`, stringify(configMap(name, { version }))]);
  return repository.commit(Object.fromEntries(files));
}

async function create(set: string, options: LedgerOptions) {
  await commit(set, 'v1');
  await must('POST', SETS, setOf(set, options));
  await until(`the Applications of ${set}`, () => refresh(set));
}

/** As a Git webhook would. */
function refresh(set: string) {
  const patch = { metadata: { annotations: { [REFRESH]: 'normal' } } };
  return Promise.all(membersOf(set).map((name) => must('PATCH', `${ARGO}/applications/${name}`, patch)));
}

async function push(set: string, version: string) {
  await commit(set, version);
  await refresh(set);
}

async function untilRollout(set: string, phase: string) {
  const latest = async () => {
    const { latestRollout } = (await must('GET', `${WAVES}/wavescopes/${set}`)).status;
    return must('GET', `${WAVES}/waverollouts/${latestRollout}`);
  };
  await until(`the rollout of ${set} to be ${phase}`, async () => (await latest()).status.phase === phase);
  return latest();
}

/** Through the command line, argocd-server's proxy and the Service. */
async function approve(set: string, version: string) {
  await untilRollout(set, 'Waiting');
  await shell(`argocd-waves approve ${set}`);
  await untilVersions(set, version, version, version);
  await untilRollout(set, 'Succeeded');
}

function expectOrdered(set: string, from: number, version: string) {
  const syncs = syncsOf(set, from);
  expect(syncs.map(({ application, ours }) => [application, ours])).toEqual(membersOf(set).map((name) => [name, true]));
  expectInOrder(
    syncs,
    membersOf(set).map((name) => [name]),
    { version },
  );
}

async function untilServerIsReplaced() {
  await shell('kubectl -n argocd rollout status deployment/argocd-server');
  await until('one argocd-server', () => node.ready('argocd-server').length === 1);
}

async function expectDoctorToPass() {
  const { stdout } = await shell(`${fromManual('Check it', 'sh').trim()} --strict -o json || true`);
  const { status, findings } = JSON.parse(stdout);
  expect(findings.filter((finding) => finding.status !== 'ok')).toEqual([]);
  expect(status).toBe('ok');
}

async function objectsOfOurs(): Promise<string[]> {
  const { stdout } = await shell(
    `kubectl get -A -o name "$(kubectl api-resources --verbs list -o name | grep -v events | paste -sd,)"`,
  );
  return stdout.split('\n').filter((name) => /\/.*argocd-waves/.test(name));
}

jest.setTimeout(400_000);
beforeAll(async () => {
  argocd = await startArgocd({ bare: true });
  const { controlPlane } = argocd;
  const { folder } = controlPlane;
  const prefix = join(folder, 'prefix');
  installed = join(prefix, 'lib/node_modules/argocd-waves');
  const CHART = buildPackages(folder, prefix);
  node = await startNode(controlPlane, NAMESPACE, {
    [`${REPOSITORY}:${version}`]: imageOf(installed, folder),
    [`${REPOSITORY}:released`]: imageOf(releasedSource, folder),
    [SERVER_IMAGE]: serverImage(argocd),
  });

  const admin = checkout(folder, controlPlane.adminKubeconfig(), {});
  admin.write('server.yaml', ...(await serverObjects(argocd, node)));
  await node.explained(
    admin.shell('kubectl apply -f server.yaml && kubectl -n argocd rollout status deployment/argocd-server'),
  );
  const variables = {
    REPOSITORY,
    TAG: version,
    CHART,
    PATH: join(prefix, 'bin') + delimiter + process.env.PATH,
    ARGOCD_SERVER: `http://${node.addressOf('argocd-server')}`,
    ARGOCD_AUTH_TOKEN: argocd.token,
  };
  user = checkout(folder, controlPlane.adminKubeconfig(), variables, installed);

  repository = await createGitRepository(argocd.programs.git, join(folder, 'repository'));
  watches = createWatches(controlPlane, (error) => void failures.push(error), { resumes: true });
  await watches.watch(WORKLOADS, ({ metadata, data }, deleted) => {
    running[metadata.name] = deleted ? undefined : { version: data.version, health: 'Healthy' };
  });
  await watches.watch(`${ARGO}/applications`, ({ metadata }, deleted) => {
    const event = `${metadata.name} ${deleted ? 'is gone' : 'is deleted'}`;
    if ((deleted || metadata.deletionTimestamp) && !deletions.includes(event)) deletions.push(event);
  });
  operations = await watchOperations(watches, () => ({ ...running }));

  await create('ledger', { annotations: {} });
  await untilVersions('ledger', 'v1', 'v1', 'v1');
});
afterEach(() => expect([...failures, ...node.faults(), ...operations.violations(), ...argocd.deaths()]).toEqual([]));
afterAll(async () => {
  await watches?.close();
  await node?.stop();
  await argocd?.stop();
});

describe('over the released version, which Kustomize installed', () => {
  test('the chart takes over in mid-rollout, and each Application is synced once', async () => {
    cpSync(join(releasedSource, 'manifests'), join(argocd.controlPlane.folder, 'released'), { recursive: true });
    const images = [{ name: 'argocd-waves', newName: REPOSITORY, newTag: 'released' }];
    user.kustomization('overlay', { namespace: NAMESPACE, resources: ['../../released'], images });
    await follow('Make the secret');
    await shell('kubectl apply --server-side -k overlay && kubectl -n argocd rollout status deployment/argocd-waves');

    const annotations = { 'argocd-waves.io/syncset': RULES };
    await create('billing', { annotations, automated: { enabled: false } });
    await untilVersions('billing', 'v1', 'v1', undefined);
    const open = await untilRollout('billing', 'Waiting');
    expect(open.spec.format).toBe(1);

    user.write('waves-values.yaml', { image: { repository: REPOSITORY } });
    await follow('Move to Helm');
    const released = node.pods('argocd-waves').filter(({ image }) => image.endsWith(':released'));
    await until('the released pods to end', () => released.every((pod) => !pod.container().isRunning()));
    expect([released.length, node.ready('argocd-waves').length]).toEqual([2, 2]);

    await follow('When it already runs');
    await follow('Groups');
    await untilServerIsReplaced();
    await approve('billing', 'v1');
    expect((await must('GET', `${WAVES}/waverollouts`)).items).toMatchObject([
      { metadata: { name: open.metadata.name } },
    ]);
    expectOrdered('billing', 0, 'v1');
    await expectDoctorToPass();
  });

  test('a later upgrade changes a field that Kustomize had set', async () => {
    user.write('waves-values.yaml', { image: { repository: REPOSITORY }, replicas: 1 });
    await follow('Upgrade');
    await until('one replica', () => node.ready('argocd-waves').length === 1);
  });

  test('the uninstall leaves the CRDs with the records, and nothing else', async () => {
    await follow('Uninstall the chart');
    await until('the pods to end', () => node.pods('argocd-waves').every((pod) => !pod.container().isRunning()));
    const crds = ['wavelanes', 'waverollouts', 'wavescopes'].map(
      (plural) => `customresourcedefinition.apiextensions.k8s.io/${plural}.argocd-waves.io`,
    );
    await until('the pods to be gone', async () => (await must('GET', '/api/v1/pods')).items.length === 1);
    const left = (await objectsOfOurs()).filter((name) => !/^apiservice\.|argocd-waves\.test$/.test(name));
    expect(left.sort()).toEqual(crds);
    expect((await must('GET', `${WAVES}/waverollouts`)).items).toHaveLength(1);

    await must('DELETE', `${SETS}/billing`);
    await follow('Remove the records');
    await follow('Unwire Argo CD');
    await untilServerIsReplaced();
    await until(
      'its Applications to be gone',
      async () => (await must('GET', `${ARGO}/applications`)).items.length === 3,
    );
  });
});

describe('from nothing', () => {
  const extensions = async () =>
    (
      await send(`http://${node.addressOf('argocd-server')}/extensions.js`, 'GET', undefined, {
        cookie: `argocd.token=${argocd.token}`,
      })
    ).text;

  test('the chart installs, the init container delivers the tab, and doctor passes', async () => {
    const tab = readFileSync(join(installed, 'dist/extension/extension-waves.js'), 'utf8');
    expect((await extensions()).includes(tab)).toBe(false);
    await follow('Make the secret');
    await follow('Install the chart');
    await follow('When it already runs');
    await untilServerIsReplaced();
    expect((await extensions()).includes(tab)).toBe(true);
    await untilPoliciesAnswer(argocd.controlPlane, 201);
    await expectDoctorToPass();
  });

  test('a set with auto-sync rolls out in order, and is deleted in reverse', async () => {
    user.write('waves-values.yaml', { ...user.read('waves-values.yaml'), reverseDeletion: true });
    await follow('Upgrade');
    await create('shop', { annotations: IN_ORDER });
    await approve('shop', 'v1');
    expectOrdered('shop', 0, 'v1');

    deletions.length = 0;
    await shell('kubectl -n argocd delete applicationset shop --timeout 120s');
    const inReverse = membersOf('shop').toReversed();
    expect(deletions).toEqual(inReverse.flatMap((name) => [`${name} is deleted`, `${name} is gone`]));
    expect(versions('shop')).toEqual([undefined, undefined, undefined]);
  });

  let before;

  test('the uninstall is refused while it would release a change, and the backend goes on', async () => {
    before = await must('GET', `${SETS}/ledger`);
    await must('PATCH', `${SETS}/ledger`, { metadata: { annotations: IN_ORDER } });
    await until('auto-sync to be off', async () =>
      (await must('GET', `${ARGO}/applications`)).items.every(
        ({ spec }) => spec.syncPolicy.automated.enabled === false,
      ),
    );
    await untilRollout('ledger', 'Succeeded');
    const from = operations.seen.length;
    await push('ledger', 'v2');
    await untilRollout('ledger', 'Waiting');
    const objects = await objectsOfOurs();

    const cause = 'argocd/ledger: this would release a change to ledger-prod.';
    await expect(user.shell(fromManual('Uninstall the chart', 'sh'))).rejects.toThrow(cause);
    expect((await shell('kubectl -n argocd logs job/argocd-waves-uninstall')).stdout).toContain(cause);
    expect(await objectsOfOurs()).toEqual(expect.arrayContaining(objects));
    await delay(3000);
    expect(versions('ledger')).toEqual(['v2', 'v2', 'v1']);

    await expect(user.shell(fromManual('Upgrade', 'sh'))).rejects.toThrow('has no deployed releases');
    await shell('helm rollback argocd-waves 2 --namespace argocd');
    await follow('Upgrade');
    await approve('ledger', 'v2');
    expectOrdered('ledger', from, 'v2');
  });

  test('after the uninstall, the set syncs as it did before', async () => {
    expect((await must('GET', `${SETS}/ledger`)).metadata.finalizers).toContain('argocd-waves.io/reverse-deletion');
    await follow('Uninstall the chart');
    await until('the pods to end', () => node.pods('argocd-waves').every((pod) => !pod.container().isRunning()));
    const { metadata, spec } = await must('GET', `${SETS}/ledger`);
    expect([spec.template, metadata.finalizers]).toEqual([before.spec.template, before.metadata.finalizers]);

    const from = operations.seen.length;
    await push('ledger', 'v3');
    await untilVersions('ledger', 'v3', 'v3', 'v3');
    const initiators = syncsOf('ledger', from).map(({ request }) => request.initiatedBy);
    expect(initiators).toEqual(Array(3).fill({ automated: true }));
  });
});
