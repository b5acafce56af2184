import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { request } from 'undici';
import { SYNCSET_ANNOTATION } from '../../server/config/config';
import { clusterSecret } from '../../server/demo/cluster-secret';
import { connect } from '../../server/kube/connect';
import { AS_ADMIN, startBackendProcess } from '../support/backend-process';
import { startControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { ledgerSet } from '../support/ledger-set';
import { findProgram } from '../support/programs';

const ROOT = join(__dirname, '../..');
const ARGO = '/apis/argoproj.io/v1alpha1/namespaces/argocd';
const SECRETS = '/api/v1/namespaces/argocd/secrets';

let plane;
let backend;

beforeAll(async () => {
  plane = await startControlPlane();
});
afterAll(async () => {
  await backend?.stop();
  await plane?.stop();
});

function renderedFromManual() {
  const [, block] = /^### Named Secrets.*?^```yaml\n(.*?)^```/ms.exec(
    readFileSync(join(ROOT, 'docs/reference/security.md'), 'utf8'),
  );
  cpSync(join(ROOT, 'manifests'), join(plane.folder, 'manifests'), { recursive: true });
  const overlay = join(plane.folder, 'overlay');
  mkdirSync(overlay);
  writeFileSync(join(overlay, 'kustomization.yaml'), `namespace: argocd\nresources: [../manifests]\n${block}`);
  const text = execFileSync(findProgram('kubectl'), ['kustomize', overlay], { encoding: 'utf8' });
  return parseAllDocuments(text).map((document) => document.toJS());
}

test("with the manual's overlay the backend follows the named Secrets, and its account can read no other", async () => {
  const kubeconfig = await plane.prepareNamespace('argocd');
  const objects = renderedFromManual();
  for (const kind of ['Role', 'RoleBinding']) {
    const object = objects.find((each) => each.kind === kind && each.metadata.name === 'argocd-waves-cluster-secrets');
    await plane.must('POST', `/apis/${object.apiVersion}/namespaces/argocd/${kind.toLowerCase()}s`, object);
  }
  await plane.untilAccess('argocd', { namespace: 'argocd', resource: 'secrets', verb: 'watch', name: 'cluster-eu' });
  const { env } = objects.find(({ kind }) => kind === 'Deployment').spec.template.spec.containers[0];
  const { name, key } = env.find((each) => each.name === 'WAVES_CLUSTER_SECRET_NAMES').valueFrom.configMapKeyRef;
  const names = objects.find(({ metadata }) => metadata.name === name).data[key];

  const account = connect({ kubeconfig });
  for (const only of [undefined, 'argocd-secret'])
    await expect(account.list('Secret', 'argocd', () => 0, only)).rejects.toMatchObject({ status: 403 });
  await account.close();
  await expect(
    startBackendProcess({ kubeconfig, args: [`--cluster-secret-names=${names},cluster-asia`] }),
  ).rejects.toThrow(/may not list and watch these Secrets: cluster-asia\./);

  const annotations = {
    [SYNCSET_ANNOTATION]: '- clusters: {selector: env=prod}',
    'argocd-waves.io/policy': 'mode: observe',
  };
  const { metadata } = await plane.must('POST', `${ARGO}/applicationsets`, ledgerSet({ annotations }));
  const ownerReferences = [
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', name: metadata.name, uid: metadata.uid },
  ];
  backend = await startBackendProcess({ kubeconfig, args: [`--cluster-secret-names=${names}`] });
  for (const cluster of ['asia', 'eu', 'us']) {
    const secret = clusterSecret('argocd', {
      name: cluster,
      server: `https://${cluster}.invalid`,
      labels: { env: 'prod' },
    });
    await plane.must('POST', SECRETS, { ...secret, metadata: { ...secret.metadata, name: `cluster-${cluster}` } });
    const spec = {
      project: 'default',
      destination: { name: cluster },
      source: { repoURL: 'https://git.example.com/a.git' },
    };
    const application = {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name: cluster, ownerReferences },
      spec,
    };
    await plane.must('POST', `${ARGO}/applications`, application);
  }
  const placed = await eventually('all three to be placed', async () => {
    const headers = { ...AS_ADMIN, 'Waves-Proxy-Secret': backend.secret, 'Argocd-Application-Name': 'argocd:eu' };
    const { body } = await request(`${backend.url}/api/v1/sets/argocd/ledger`, {
      headers,
      reset: true,
    });
    const { waves, leftOut, ...refusal } = await body.json();
    if (!waves) throw new Error(JSON.stringify(refusal));
    return (
      waves[0].applications.length === 2 &&
      [waves[0].applications, leftOut].map((some) => some.map((each) => each.name))
    );
  });
  expect(placed).toEqual([['eu', 'us'], ['asia']]);
});
