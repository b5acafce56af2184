import { execFile } from 'node:child_process';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { everywhere, install, installThen, push, TWO_WAVES, untilReasonIs } from '../scenarios/steps';
import { summaryOf, untilSummary } from '../support/browser';
import { ARGO, NAMESPACE } from '../support/real/argocd';
import { type ArgocdUi, expectAccessible, startArgocdUi, tabOf, tearDownAfterTests } from '../support/real/ui';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const PROGRAM = join(__dirname, '..', '..', 'dist', 'argocd-waves.cjs');
const GATED = { waves: TWO_WAVES, settings: [{ name: 'dev' }, { name: 'prod', approval: true }] };
/** `team` may get the Applications of one project, and no ApplicationSet. */
const POLICY = `p, role:readonly, extensions, invoke, waves, allow
g, operator, role:admin
g, viewer, role:readonly
p, team, extensions, invoke, waves, allow
p, team, applications, get, *fleet/*, allow
p, team, projects, get, *fleet, allow`;

let ui: ArgocdUi, world: ArgocdWorld, between: string, head: string;

const real = (set: string) => world.prefix + set;
const rowOf = (page: Page, set: string) => page.getByRole('listitem', { name: `${NAMESPACE}/${real(set)}` });
const orderOn = async (page: Page) =>
  (await page.locator('.waves-set .waves-link').allTextContents()).map((name) => name.replace(world.prefix, ''));

/** Outside any checkout, so Git fetches from the repository that the set follows. */
function cli(user: string, ...args: string[]) {
  const cwd = ui.argocd.controlPlane.folder;
  const env = { PATH: process.env.PATH, HOME: cwd, ARGOCD_SERVER: ui.argocd.url, ARGOCD_AUTH_TOKEN: ui.tokens[user] };
  return new Promise<{ exit: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(process.execPath, [PROGRAM, ...args, '--config-dir', cwd], { cwd, env }, (error, stdout, stderr) =>
      resolve({ exit: error?.code ?? 0, stdout, stderr }),
    ),
  );
}

// Through all of these `fleet` waits at its gate, `vault` of another project has failed, and `blog` depends on `fleet`.
beforeAll(async () => {
  ui = await startArgocdUi(POLICY, { operator: {}, viewer: {}, team: {} });
  world = await createArgocdWorld(ui.argocd);
  await installThen(world, GATED);
  await install(world.set('blog'), { waves: [['blog']], policy: { dependsOn: ['fleet'] } });

  await ui.argocd.controlPlane.must('POST', `${ARGO}/appprojects`, {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: { name: 'vault' },
    spec: { sourceRepos: ['*'], destinations: [{ server: '*', namespace: '*' }] },
  });
  await world.commit({ vault: { version: 'v1', flaw: 'unappliable' } });
  await world.set('vault').apply({ waves: [['vault']] }, (set) => void (set.spec.template.spec.project = 'vault'));
  await world.until(
    'vault has failed',
    async () => (await world.set('vault').rollouts()).at(-1)?.status.phase === 'Failed',
  );

  between = await world.commit({ dev: { version: 'v2' } });
  head = await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
  await untilReasonIs(world, 'AwaitingApproval');
}, 500_000);

tearDownAfterTests(() => ({ ui, world }));

test.each([
  ['operator', 'light'],
  ['viewer', 'dark'],
])('the sidebar leads %s to every set, those that need a person first, and on to one', async (user, theme) => {
  const page = await ui.visit(user, 'applications', { theme });
  const entry = page.locator('.sidebar').getByText('Waves', { exact: true });
  await entry.click();
  await rowOf(page, 'fleet').getByText('To approve', { exact: true }).waitFor();
  expect(await orderOn(page)).toEqual(['vault', 'fleet', 'blog']);
  await expectAccessible(page, `overview-${user}-${theme}`);

  await rowOf(page, 'fleet')
    .getByRole('link', { name: real('fleet') })
    .click();
  await untilSummary(page, /Waiting.*approve prod/);
  await summaryOf(page)
    .getByRole('button', { name: 'Approve prod', disabled: user === 'viewer' })
    .waitFor();
  await page.getByRole('tab', { name: 'Find a commit' }).click();
  await page.getByLabel('Where is my commit?').fill(head.slice(0, 7));
  await page.getByText('It has arrived in dev. It is not in prod.').waitFor();
  await expectAccessible(page, `where-${user}-${theme}`);
  await entry.click();
  await rowOf(page, 'blog').waitFor();
});

test('a user with one project gets its sets and their tabs, and no answer tells of the other', async () => {
  const page = await ui.visit('team', 'waves');
  await rowOf(page, 'fleet').getByText('To approve', { exact: true }).waitFor();
  expect(await orderOn(page)).toEqual(['fleet', 'blog']);
  await expectAccessible(page, 'overview-one-project');
  const { exit, stdout } = await cli('team', 'list', '-o', 'json');
  expect([exit, stdout.includes('vault')]).toEqual([0, false]);
  expect(JSON.parse(stdout)).toMatchObject({ total: 2, needPerson: 1 });

  await rowOf(page, 'blog')
    .getByRole('link', { name: real('blog') })
    .click();
  await page
    .getByRole('listitem', { name: 'Dependencies' })
    .getByRole('link', { name: real('fleet'), exact: true })
    .click();
  await untilSummary(page, /Waiting.*approve prod/);
  await expectAccessible(page, 'set-one-project');

  for (const set of ['vault', 'absent']) {
    await page.goto(`${ui.argocd.url}/waves?set=${NAMESPACE}/${real(set)}`);
    await page.getByRole('alert').getByText('There is no such ApplicationSet, or you may not see it').waitFor();
  }
});

test('a set’s own tab links to the set that it depends on, and that one back', async () => {
  const page = await ui.visit('viewer', tabOf(real('blog')));
  await page
    .getByRole('listitem', { name: 'Dependencies' })
    .getByRole('link', { name: real('fleet'), exact: true })
    .click();
  await untilSummary(page, /Waiting.*approve prod/);
  expect(decodeURIComponent(page.url())).toContain(decodeURIComponent(`${ui.argocd.url}/${tabOf(real('fleet'))}`));
  await page
    .locator('.waves-tab')
    .getByRole('link', { name: real('blog'), exact: true })
    .click();
  await untilSummary(page, /Succeeded/);
  expect(decodeURIComponent(page.url())).toContain(decodeURIComponent(`${ui.argocd.url}/${tabOf(real('blog'))}`));
});

test('list prints the same order, with links that open', async () => {
  const { exit, stdout } = await cli('viewer', 'list');
  expect([exit, stdout]).toEqual([
    0,
    expect.stringMatching(/vault +Failed[^]*fleet +Waiting[^]*blog +Succeeded[^]*2 of 3 sets need a person/),
  ]);
  const link = new URL(/http\S+fleet$/m.exec(stdout)[0]);
  await untilSummary(await ui.visit('viewer', link.pathname.slice(1) + link.search), /Waiting.*approve prod/);
});

test('status --revision places a commit that no rollout pinned, by asking Git', async () => {
  const where = async (revision: string) =>
    JSON.parse((await cli('team', 'status', real('fleet'), '--revision', revision, '-o', 'json')).stdout);
  for (const commit of [head, between]) {
    expect(await where(commit.slice(0, 7))).toMatchObject({
      message: 'It has arrived in dev. It is not in prod.',
      waves: [{ state: 'arrived' }, { waitsFor: { resolution: { action: 'approve' } } }],
    });
  }
  expect(await where('0123abcd')).toMatchObject({ state: 'nowhere', waves: [] });
});

test('while the backend is down behind the proxy, the tab, the page and list say so, and then they recover', async () => {
  const tab = await ui.visit('operator', tabOf(real('fleet')), { theme: 'dark' });
  const overview = await ui.visit('viewer', 'waves');
  await untilSummary(tab, /Waiting.*approve prod/);
  await rowOf(overview, 'fleet').waitFor();

  await world.stopBackend();
  for (const [name, page] of Object.entries({ tab, overview })) {
    await page
      .getByRole('alert')
      .filter({ hasText: /The Waves backend does not answer.*stale/ })
      .waitFor();
    await expectAccessible(page, `outage-${name}`);
  }
  expect(await cli('viewer', 'list')).toMatchObject({ exit: 4, stderr: expect.stringContaining('does not answer') });

  await world.startBackend();
  for (const page of [tab, overview]) await page.locator('.waves-stale').waitFor({ state: 'detached' });
  await world.until('the approval is taken', async () => (await cli('operator', 'approve', real('fleet'))).exit === 0);
  await untilSummary(tab, /Succeeded/);
  await rowOf(overview, 'fleet').getByText('Succeeded', { exact: true }).waitFor();
}, 240_000);
