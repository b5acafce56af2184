import { join } from 'node:path';
import { act, summaryOf, untilSummary } from '../support/browser';
import { ARGO, type Argocd, NAMESPACE } from '../support/real/argocd';
import { chartFiles } from '../support/real/chart';
import { createGitRepository } from '../support/real/repositories';
import { type ArgocdUi, expectAccessible, nodeOf, startArgocdUi, tabOf, tearDownAfterTests } from '../support/real/ui';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const WAVES = [['shop-dev'], ['shop-staging-eu', 'shop-staging-us'], ['shop-prod-eu', 'shop-prod-us']];
const SYNCSET = `- name: dev
  matches: shop-dev
- name: staging
  matches: shop-staging-.*
- name: prod
  matches: shop-prod-.*
  approval: true
  maxParallel: 1
`;
const POLICY = `p, role:readonly, extensions, invoke, waves, allow
p, role:releaser, applications, sync, */*, allow
g, role:releaser, role:readonly
g, release-engineer, role:releaser
g, viewer, role:readonly
p, outsider, applications, get, */*, allow
p, outsider, applicationsets, get, */*, allow
p, outsider, projects, get, *, allow`;
const SET_TAB = tabOf('shop');

let ui: ArgocdUi, argocd: Argocd, world: ArgocdWorld, repository, set;

const release = (version) =>
  repository.commit(
    Object.fromEntries(
      WAVES.flat().flatMap((name) =>
        Object.entries(chartFiles({ version })).map(([path, text]) => [`${name}/${path}`, text]),
      ),
    ),
  );

const untilPhase = (phase) =>
  world.until(phase, async () => (await world.rollouts('shop')).at(-1)?.status.phase === phase, 120);

async function prodVersions() {
  const path = `/apis/apps/v1/namespaces/${world.prefix}workloads/deployments`;
  const { items } = await argocd.controlPlane.must('GET', path);
  return items
    .filter(({ metadata }) => metadata.name.startsWith('shop-prod'))
    .map(({ spec }) => spec.template.spec.containers[0].image.split(':')[1]);
}

beforeAll(async () => {
  ui = await startArgocdUi(POLICY, { 'release-engineer': {}, viewer: {}, outsider: {} });
  ({ argocd } = ui);
  const { must, folder } = argocd.controlPlane;
  world = await createArgocdWorld(argocd);

  // The names are not the world's prefixed ones, because the README's picture is taken here.
  repository = await createGitRepository(argocd.programs.git, join(folder, 'shop'));
  await release('v1');
  await world.apply(
    { waves: WAVES, annotations: { syncset: SYNCSET.replace('approval: true', 'approval: false') } },
    (made) => {
      set = made;
      set.metadata.name = 'shop';
      set.spec.template.metadata.name = '{{ .name }}';
      Object.assign(set.spec.template.spec.source, { repoURL: repository.url, targetRevision: 'main' });
    },
  );
  await untilPhase('Succeeded');

  set.metadata.annotations = { 'argocd-waves.io/syncset': SYNCSET };
  await must('PATCH', `${ARGO}/applicationsets/shop`, { metadata: set.metadata });
  await release('v2');
  for (const name of WAVES.flat()) await argocd.call('GET', `/api/v1/applications/${name}?refresh=normal`);
  await untilPhase('Waiting');
}, 400_000);

tearDownAfterTests(() => ({ ui, world }));

// One rollout waits at its gate through all of these, until the last approves it.

test('a read-only user sees the gate on the set’s page, and cannot open it', async () => {
  const page = await ui.visit('viewer', SET_TAB, { theme: 'dark', width: 1024 });
  await untilSummary(page, /Waiting.*approve prod.*sync permission/);
  await summaryOf(page).getByRole('button', { name: 'Approve prod', disabled: true }).press('Enter');
  expect(await page.getByRole('dialog').count()).toBe(0);
  await expectAccessible(page, 'viewer-dark-1024');
  expect(await prodVersions()).toEqual(['v1', 'v1']);
});

test('a user who may not invoke the extension is told the line that is missing', async () => {
  const page = await ui.visit('outsider', SET_TAB);
  await page.getByRole('alert').getByText('extensions, invoke, waves, allow').waitFor();
  await expectAccessible(page, 'no-invoke');
});

test('a generated Application’s status panel has its wave, and opens the same view', async () => {
  const page = await ui.visit('viewer', `applications/${NAMESPACE}/shop-prod-eu`, { width: 1700 });
  const item = page.getByRole('button', { name: 'Wave 3 of 3: waiting for approval' });
  await item.waitFor();
  await expectAccessible(page, 'status-panel');
  await item.click();
  await untilSummary(page, /Waiting.*approve prod/);
  await page.locator('.waves-tab [aria-current]').getByRole('link', { name: 'shop-prod-eu' }).waitFor();
  await expectAccessible(page, 'flyout');
});

test('the set’s node in a parent Application has the tab, which asks in the parent’s name', async () => {
  await repository.commit({ 'platform/shop.json': JSON.stringify(set) });
  await argocd.controlPlane.must('POST', `${ARGO}/applications`, {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'platform', annotations: { 'argocd.argoproj.io/refresh': 'hard' } },
    spec: {
      project: set.spec.template.spec.project,
      source: { repoURL: repository.url, path: 'platform', targetRevision: 'main' },
      destination: { server: 'https://kubernetes.default.svc', namespace: NAMESPACE },
    },
  });
  await world.until('the parent shows the set', async () =>
    (await argocd.call('GET', '/api/v1/applications/platform/resource-tree')).text.includes('ApplicationSet'),
  );
  const page = await ui.visit('viewer', `applications/${NAMESPACE}/platform?${nodeOf('shop')}`);
  const request = await page.waitForRequest(/extensions\/waves/);
  expect(request.headers()['argocd-application-name']).toBe(`${NAMESPACE}:platform`);
  await untilSummary(page, /Waiting.*approve prod/);
  await expectAccessible(page, 'parent');
});

test('the rule editor previews through the proxy', async () => {
  const page = await ui.visit('viewer', SET_TAB, { theme: 'dark' });
  await page.getByRole('tab', { name: 'Rules' }).click();
  const rules = page.getByLabel('argocd-waves.io/syncset');
  await rules.clear();
  await rules.pressSequentially('- {name: eu/first, matches: .*-eu}\n- name: rest');
  await page.getByRole('listitem', { name: 'Wave 1: eu/first' }).getByText('2 Applications').waitFor();
  await page.getByRole('listitem', { name: 'Wave 2: rest' }).getByText('3 Applications').waitFor();
  await expectAccessible(page, 'editor-dark');
});

test('a set without Applications shows its group and what it depends on, and links to that set’s tab', async () => {
  const annotations = { 'argocd-waves.io/policy': '{group: edge, dependsOn: [shop], mode: observe}' };
  const template = { ...set.spec.template, metadata: { name: 'cdn-{{ .name }}' } };
  for (const [name, generators] of [
    ['cdn', set.spec.generators],
    ['previews', [{ list: { elements: [] } }]],
  ]) {
    const metadata = { name, annotations };
    await argocd.controlPlane.must('POST', `${ARGO}/applicationsets`, {
      ...set,
      metadata,
      spec: { ...set.spec, generators, template },
    });
  }
  const page = await ui.visit('viewer', SET_TAB.replaceAll('shop', 'previews'));
  await page.getByRole('region', { name: 'Group' }).getByText('cdn 5 Applications').waitFor();
  const dependency = page.getByRole('listitem', { name: 'Dependencies' });
  await dependency.getByText('Waiting for shop, which is rolling out').waitFor();
  await expectAccessible(page, 'group');
  await dependency.getByRole('link', { name: 'shop', exact: true }).click();
  await untilSummary(page, /Waiting.*approve prod/);
});

test('a user with sync approves the wave from the tab, and prod gets the change', async () => {
  const page = await ui.visit('release-engineer', SET_TAB, { height: 930 });
  await untilSummary(page, /Waiting.*approve prod/);
  await expectAccessible(page, 'approval');

  await summaryOf(page).getByRole('button', { name: 'Approve prod' }).click();
  await expectAccessible(page, 'approval-dialog');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(await prodVersions()).toEqual(['v1', 'v1']);

  await act(page, 'Approve prod', 'Staging looks fine');
  await untilSummary(page, /Succeeded.*5 of 5/);
  expect(await prodVersions()).toEqual(['v2', 'v2']);
  await page.getByRole('tab', { name: 'History' }).click();
  await page.getByText('release-engineer approved prod Staging looks fine').waitFor();
  await expectAccessible(page, 'history');
});
