import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { version } from '../../package.json';
import { REFRESH } from '../../server/argocd/objects';
import { eventually } from '../support/eventually';
import { IN_CLUSTER } from '../support/fleet-clusters';
import { checkout, fromManual, untilPoliciesAnswer } from '../support/install';
import { LEDGER, ledgerSet } from '../support/ledger-set';
import { imageOf } from '../support/pods/image';
import { type Node, startNode } from '../support/pods/node';
import { ARGO, type Argocd, NAMESPACE, startArgocd } from '../support/real/argocd';
import { configMap } from '../support/real/chart';
import { createGitRepository } from '../support/real/repositories';
import { WAVES } from '../support/real/sets';
import { isBefore } from '../support/real/version';

// Argo CD itself installs the chart, from a Git repository that has manifests/ with its links.

const ROOT = join(__dirname, '../..');
const REPOSITORY = 'registry.example.com/argocd-waves';
const APPLICATION = `${ARGO}/applications/argocd-waves`;
const SET = `${ARGO}/applicationsets/ledger`;
const SCOPE = `${WAVES}/wavescopes/ledger`;

let argocd: Argocd;
let node: Node;
let user: ReturnType<typeof checkout>;
let repository: Awaited<ReturnType<typeof createGitRepository>>;

const must: Argocd['controlPlane']['must'] = (...request) => argocd.controlPlane.must(...request);
const until = (what: string, probe: () => unknown) => node.explained(eventually(what, probe, 90));
const refresh = (path: string) => must('PATCH', path, { metadata: { annotations: { [REFRESH]: 'hard' } } });
const automated = async () => (await must('GET', SET)).spec.template.spec.syncPolicy.automated;

function commit(version: string) {
  const files = LEDGER.map((name) => [`apps/${name}/settings.yaml`, stringify(configMap(name, { version }))]);
  return repository.commit(Object.fromEntries(files));
}

function untilAll(wanted: string) {
  return until(`the Applications to be ${wanted}`, async () => {
    const members = await Promise.all(LEDGER.map((name) => must('GET', `${ARGO}/applications/${name}`)));
    const head = await repository.head();
    return members.every(
      ({ status: { sync }, operation }) => sync.status === wanted && sync.revision === head && !operation,
    );
  });
}

jest.setTimeout(300_000);
beforeAll(async () => {
  argocd = await startArgocd({ bare: true });
  const { controlPlane: plane } = argocd;
  await must('PATCH', `/api/v1/namespaces/${NAMESPACE}/configmaps/argocd-cm`, {
    data: { 'resource.inclusions': null },
  });
  node = await startNode(plane, NAMESPACE, { [`${REPOSITORY}:${version}`]: imageOf(ROOT, plane.folder) });
  user = checkout(plane.folder, plane.adminKubeconfig(), {});
  const folder = join(plane.folder, 'repository');
  repository = await createGitRepository(argocd.programs.git, folder);
  cpSync(join(ROOT, 'manifests'), join(folder, 'manifests'), { recursive: true, verbatimSymlinks: true });
  await commit('v1');
});
afterEach(() => expect([...node.faults(), ...argocd.deaths()]).toEqual([]));
afterAll(async () => {
  await node?.stop();
  await argocd?.stop();
});

test('the Application is Synced and Healthy, with the mutating policy that the cluster serves', async () => {
  await user.shell(fromManual('Make the secret', 'sh'));
  const helm = { valuesObject: { image: { repository: REPOSITORY }, reverseDeletion: true } };
  await must('POST', `${ARGO}/applications`, {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'argocd-waves', finalizers: ['resources-finalizer.argocd.argoproj.io'] },
    spec: {
      project: 'default',
      source: { repoURL: repository.url, path: 'manifests/chart', helm },
      destination: { server: IN_CLUSTER, namespace: NAMESPACE },
      syncPolicy: { automated: { prune: true } },
    },
  });
  await until('the backend', () => node.ready('argocd-waves').length === 2);
  await refresh(APPLICATION);
  await until('it to be Synced and Healthy', async () => {
    const { metadata, status } = await must('GET', APPLICATION);
    expect([metadata.annotations?.[REFRESH], status.sync.status, status.health.status]).toEqual([
      undefined,
      'Synced',
      'Healthy',
    ]);
    return true;
  });
  await untilPoliciesAnswer(argocd.controlPlane, 201);
});

// Argo CD has had hooks before a deletion since 3.3.
(isBefore('3.3') ? test.skip : test)(
  'its deletion waits while a change is pending, then gives auto-sync back, and keeps the records',
  async () => {
    await must('POST', `${ARGO}/applicationsets`, ledgerSet({ repoURL: repository.url }));
    await untilAll('Synced');
    await must('PATCH', SCOPE, { spec: { paused: true } });
    await commit('v2');
    for (const name of LEDGER) await refresh(`${ARGO}/applications/${name}`);
    await untilAll('OutOfSync');

    await must('DELETE', APPLICATION);
    await until('the deletion to fail', async () =>
      (await must('GET', APPLICATION)).status.conditions?.some(({ type }) => type === 'DeletionError'),
    );
    expect(node.pods('argocd-waves-uninstall')[0].log()).toContain('argocd/ledger: this would release a change');
    expect([(await automated()).enabled, node.ready('argocd-waves').length]).toEqual([false, 2]);

    await must('PATCH', SCOPE, { spec: { paused: false } });
    await until('it to be gone', async () => (await argocd.controlPlane.request('GET', APPLICATION)).status === 404);
    expect(await automated()).toEqual({ prune: true, selfHeal: true });
    expect(node.ready('argocd-waves')).toEqual([]);
    await must('GET', SCOPE);
  },
);
