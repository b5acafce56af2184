import { readFileSync, writeFileSync } from 'node:fs';
import { everywhere, installThen, push, TWO_WAVES } from '../scenarios/steps';
import { summaryOf, untilSummary } from '../support/browser';
import { NAMESPACE } from '../support/real/argocd';
import { type ArgocdUi, expectAccessible, startArgocdUi, tearDownAfterTests } from '../support/real/ui';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const POLICY = `p, role:readonly, extensions, invoke, waves, allow
g, viewer, role:readonly
g, operator, role:admin
p, role:admin, extensions, invoke, waves, allow`;

let ui: ArgocdUi, world: ArgocdWorld;

/** Pushes a change that fails in prod, and gives what is told of that. */
async function failureOf(version: string, fault: object) {
  const failures = () => world.calls('chat').filter(({ notification }) => notification.event === 'failed');
  const before = failures().length;
  const revision = await push(world, { ...everywhere(TWO_WAVES, { version }), prod: { version, ...fault } });
  await world.until('chat is told of the failure', () => failures().length > before, 180);
  const { notification } = failures().at(-1);
  expect(notification).toMatchObject({ application: 'prod', commits: [{ revision, subject: 'Change' }] });
  expect(notification.text).toContain(`\n${revision.slice(0, 7)} Change\n`);
  return notification;
}

/** The endpoint has cut the world's prefix from the set's name. */
const pathOf = (url: string) => url.slice(ui.argocd.url.length + 1).replace('%2Ffleet', `%2F${world.prefix}fleet`);

beforeAll(async () => {
  ui = await startArgocdUi(POLICY, { viewer: {}, operator: {} });
  const { url, controlPlane } = ui.argocd;
  await controlPlane.must('PATCH', `/api/v1/namespaces/${NAMESPACE}/configmaps/argocd-cm`, { data: { url } });
  world = await createArgocdWorld(ui.argocd);
  // The backend runs already, so the subjects show that it has read the file anew.
  const { endpoints, projects } = JSON.parse(readFileSync(world.endpointsFile, 'utf8'));
  writeFileSync(
    world.endpointsFile,
    JSON.stringify({ projects, endpoints: { ...endpoints, code: { url: world.gitHost, git: true } } }),
  );
  const policy = { notify: ['chat', 'chta'], degradedTimeout: '2s' };
  await installThen(world, { waves: TWO_WAVES, interruptible: 'git', policy });
}, 400_000);

tearDownAfterTests(() => ({ ui, world }));

test('as Argo CD comes, a Degraded Application is told with the resource that can be the cause', async () => {
  const { text } = await failureOf('v2', { fate: 'degrades' });
  expect(text).toMatch(/prod has been Degraded for 2s without a break \(probably Deployment\/prod\)/);
}, 240_000);

test('where Argo CD stores each resource’s health, it is told with its message, and the link opens the tab', async () => {
  await ui.argocd.stopComponent('argocd-application-controller');
  await ui.argocd.startComponent('argocd-application-controller', { 'persist-resource-health': 'true' });
  const { text, url } = await failureOf('v3', { fate: 'degrades' });
  expect(text).toMatch(/\(Deployment\/prod: Deployment "prod" exceeded its progress deadline\)/);
  expect(text.endsWith(`\n${url}`)).toBe(true);
  const page = await ui.visit('viewer', pathOf(url), { theme: 'dark' });
  await untilSummary(page, /Failed.*exceeded its progress deadline/);
  await page
    .getByText(/unknown endpoint "chta"/)
    .first()
    .waitFor();
  await expectAccessible(page, 'notified-degraded-viewer-dark');
}, 240_000);

test('a failed sync is told with the resource that was refused, and why', async () => {
  const { text, url } = await failureOf('v4', { flaw: 'unappliable' });
  expect(text).toMatch(/The sync of prod failed: .*is invalid.*\(\w+\/\S+\)/);
  const page = await ui.visit('operator', pathOf(url));
  await untilSummary(page, /Failed.*The sync of \S*prod failed/);
  // The change to dev opened the rollout.
  expect(await summaryOf(page).innerText()).toMatch(/^(?!.*-dev\b).*At \S*prod/s);
  await expectAccessible(page, 'notified-sync-failed-admin-light');
}, 240_000);
