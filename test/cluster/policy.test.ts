import { watchPolicy } from '../../server/api/access/policy-watch';
import { rightsOf } from '../../server/api/access/rights';
import { connect } from '../../server/kube/connect';
import { startControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';

/** The policy watch, under the shipped Role. */

const NS = 'gitops';
const CONFIG_MAPS = `/api/v1/namespaces/${NS}/configmaps`;
const POLICY = `${CONFIG_MAPS}/argocd-rbac-cm`;
const PROJECTS = `/apis/argoproj.io/v1alpha1/namespaces/${NS}/appprojects`;
const READER = { 'policy.csv': 'g, ann, role:readonly', scopes: '[groups, iss]' };

let plane, cluster, policy;

/** What ann may do to an Application of the project shop, or why there is no policy. */
function verdict(): string {
  const current = policy.current();
  if ('unreadable' in current) return current.unreadable;
  const rights = rightsOf(current, { id: 'ann', name: 'ann', groups: 'devs' });
  const verbs = ['get', 'sync'].filter((verb) => rights.may(verb, { project: 'shop', namespace: NS, name: 'web' }));
  return `may ${verbs.join(' and ') || 'nothing'}`;
}

const until = (expected: RegExp) => eventually(`this: ${expected}`, () => expected.test(verdict()), 60);
const write = (data: object) => plane.must('PUT', POLICY, { metadata: { name: 'argocd-rbac-cm' }, data });

beforeAll(async () => {
  plane = await startControlPlane();
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  cluster = connect({ kubeconfig: await plane.prepareNamespace(NS), log, timing: { longestPause: 500 } });
  await plane.must('POST', CONFIG_MAPS, { metadata: { name: 'argocd-cm' }, data: { 'policy.default': 'role:admin' } });
  policy = watchPolicy({ cluster, argocdNamespace: NS, log });
  expect(verdict()).toMatch('is not up');
});
beforeEach(async () => {
  await write(READER);
  await until(/^may get$/);
});
afterAll(async () => {
  await cluster?.close();
  await plane?.stop();
});

test('the Role reads no other ConfigMap', async () => {
  await expect(cluster.get('ConfigMap', { namespace: NS, name: 'argocd-cm' })).rejects.toMatchObject({ status: 403 });
  const list = (only?: string) => cluster.list('ConfigMap', NS, ({ metadata }) => metadata.name, only);
  await expect(list()).rejects.toMatchObject({ status: 403 });
  await expect(list('argocd-cmd-params-cm')).rejects.toMatchObject({ status: 403 });
  expect((await list('argocd-cm')).items).toEqual(['argocd-cm']);
});

test('an edit of the ConfigMap applies', async () => {
  await write({ 'policy.more.csv': 'g, ann, role:admin' });
  await until(/^may get and sync$/);
  await write({});
  await until(/^may nothing$/);
});

test("a project's roles apply as they come, change and go", async () => {
  const role = { name: 'ops', policies: ['p, proj:shop:ops, applications, sync, shop/*, allow'], groups: ['devs'] };
  const project = { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata: { name: 'shop' } };
  await plane.must('POST', PROJECTS, { ...project, spec: { roles: [role] } });
  await until(/^may get and sync$/);

  await plane.must('PATCH', `${PROJECTS}/shop`, { spec: { roles: [{ ...role, groups: ['others'] }] } });
  await until(/^may get$/);
  await plane.must('PATCH', `${PROJECTS}/shop`, { spec: { roles: [role] } });
  await until(/^may get and sync$/);
  await plane.must('DELETE', `${PROJECTS}/shop`);
  await until(/^may get$/);
});

test('a bad line leaves no policy, not the last good one', async () => {
  await write({ 'policy.csv': `${READER['policy.csv']}\np, oops` });
  await until(/^Line 2 of policy.csv/);
  expect(policy.isReady()).toBe(true);
});

test('nor is there one while the ConfigMap is gone', async () => {
  await plane.must('DELETE', POLICY);
  await until(/^There is no ConfigMap argocd-rbac-cm in the namespace gitops/);
  await plane.must('POST', CONFIG_MAPS, { metadata: { name: 'argocd-rbac-cm' }, data: READER });
  await until(/^may get$/);
});

test('nor while the watch is lost, and edits apply again once it is back', async () => {
  await plane.stopApiServer();
  try {
    await until(/is not up/);
    expect(policy.isReady()).toBe(false);
  } finally {
    await plane.startApiServer();
  }
  await write({});
  await until(/^may nothing$/);
});
