import type { Page } from 'playwright-core';
import { parse } from 'yaml';
import { actOnLatest, everywhere, installThen, push, untilReasonIs, wavesShown } from '../scenarios/steps';
import { act, untilSummary } from '../support/browser';
import { ARGO } from '../support/real/argocd';
import { type ArgocdUi, expectAccessible, startArgocdUi, tabOf, tearDownAfterTests } from '../support/real/ui';
import { isBefore } from '../support/real/version';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

const WAVES = [['dev'], ['prod-eu', 'prod-us']];
const FLEET = {
  waves: WAVES,
  settings: [{ name: 'dev' }, { name: 'prod', approval: true }],
  policy: { maxParallel: 2 },
};
const POLICY = `p, role:readonly, extensions, invoke, waves, allow
g, boss, role:admin
g, viewer, role:readonly`;
const LOOKS = [
  ['boss', 'light'],
  ['boss', 'dark'],
  ['viewer', 'light'],
  ['viewer', 'dark'],
];
const [RULES, SETTINGS] = ['argocd-waves.io/syncset', 'argocd-waves.io/policy'];

let ui: ArgocdUi, world: ArgocdWorld, since, r2: string;

const visit = (user: string, theme = 'light') => ui.visit(user, tabOf(`${world.prefix}fleet`), { theme, height: 1250 });
const open = (page: Page, name: string) => page.getByRole('tab', { name, exact: true }).click();

beforeAll(async () => {
  ui = await startArgocdUi(POLICY, { boss: {}, viewer: {} });
  world = await createArgocdWorld(ui.argocd);
  since = await installThen(world, FLEET);
  r2 = await push(world, everywhere(WAVES, { version: 'v2' }));
  await untilReasonIs(world, 'AwaitingApproval');
  const page = await visit('boss');
  await act(page, 'Approve prod', 'dev looks fine');
  await untilSummary(page, /Succeeded/);
  await ui.closePages();
}, 500_000);

tearDownAfterTests(() => ({ ui, world }));

test('History has the last release of prod, its approver and a rollback, across a restart of the backend', async () => {
  for (let nth = 2; nth < 20; nth++) {
    await world.act({ action: 'start' });
    await world.until('the start has ended', async () => (await world.rollouts()).at(-1).status.endedAt);
  }
  await push(world, { dev: { version: 'v3', flaw: 'unappliable' } });
  await world.until('it has failed', async () => (await world.rollouts()).at(-1).status.phase === 'Failed');
  await actOnLatest(world, { action: 'rollback' });
  await world.until('it is back', async () => (await world.rollouts()).at(-1).status.phase === 'RolledBack');
  const before = await world.history();

  const waiting = await visit('viewer', 'dark');
  await untilSummary(waiting, /Rolled back/);
  await world.stopBackend();
  await waiting.getByRole('alert').waitFor();
  await open(waiting, 'History');
  await waiting.getByText('The history cannot be read just now').waitFor();
  await expectAccessible(waiting, 'history-outage');
  await world.startBackend();
  await waiting.getByRole('button', { name: /^Rollback 22/ }).waitFor();
  expect(await world.history()).toEqual(before);
  await ui.closePages();

  for (const [user, theme] of LOOKS) {
    const page = await visit(user, theme);
    await open(page, 'History');
    await page.getByText('Times are in your time zone, UTC.').waitFor();
    await page.getByText('No longer kept: rollout 1.').waitFor();
    expect(await page.getByRole('row', { name: 'prod' }).textContent()).toBe('prod Untouched');
    if (user === 'boss') await expectAccessible(page, `history-rollback-${theme}`);
    await page.getByRole('button', { name: /^Rollout 2 / }).click();
    await page.getByText('Kept as the last to release or sync dev, prod.').waitFor();
    const [from, to] = [since.r1, r2].map((revision) => revision.slice(0, 7));
    expect(await page.getByRole('group', { name: 'What went out' }).textContent()).toMatch(
      new RegExp(`prodApproved by boss .*From ${from} to ${to}: \\S+prod-eu, \\S+prod-us$`),
    );
    await expectAccessible(page, `history-kept-${user}-${theme}`);
    await ui.closePages();
  }
}, 600_000);

const draft = () => `- name: dev
  matches: .*-dev
- name: canary
  matches: ${world.prefix}prod-eu
- name: prod
  approval: true
`;

test.each(LOOKS)(
  'the draft of %s is kept when the tab is left and the page is loaded again, %s',
  async (user, theme) => {
    const page = await visit(user, theme);
    await open(page, 'Rules');
    const rules = page.getByLabel(RULES);
    const own = await rules.inputValue();
    await page.getByRole('listitem', { name: 'Wave 2: prod' }).waitFor();
    expect(await page.getByText('would move').count()).toBe(0);
    await rules.fill(draft());
    await page.getByLabel(SETTINGS).fill('dependsOn: [databse]');

    const hasTabs = !isBefore('3.5');
    await page
      .locator(hasTabs ? '.tabs__nav' : '.sidebar')
      .getByText(hasTabs ? 'Summary' : 'User Info')
      .click();
    await rules.waitFor({ state: 'detached' });
    await (hasTabs ? page.locator('.tabs__nav').getByText('Waves').click() : page.goBack());
    expect(await rules.inputValue()).toBe(draft());
    await page.getByRole('listitem', { name: 'Wave 2: canary' }).getByText('prod-eu (from prod)').waitFor();
    await page.getByText('dependsOn names databse').waitFor();
    await expectAccessible(page, `draft-kept-${user}-${theme}`);
    await page.reload();
    expect(await rules.inputValue()).toBe(draft());

    await page.getByRole('button', { name: 'Discard changes' }).press('Enter');
    expect(await rules.evaluate((area) => [area.value, area === document.activeElement])).toEqual([own, true]);
  },
);

test('a copied annotation, applied to the set as the editor says, gives the waves of the preview', async () => {
  const page = await visit('viewer');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await open(page, 'Rules');
  await page.getByLabel(RULES).fill(draft());
  await page.getByLabel(SETTINGS).clear();
  await page.getByText('1 Application would move').waitFor();
  await page.getByText('On the present Applications').waitFor();
  await page.getByRole('button', { name: 'Copy annotation' }).click();
  await page.getByText(`Remove ${SETTINGS} from the ApplicationSet`).waitFor();
  await expectAccessible(page, 'copied');

  const annotations = { ...parse(await page.evaluate('navigator.clipboard.readText()')), [SETTINGS]: null };
  await ui.argocd.controlPlane.must('PATCH', `${ARGO}/applicationsets/${world.prefix}fleet`, {
    metadata: { annotations },
  });
  await page.getByRole('button', { name: 'Discard changes' }).waitFor({ state: 'detached' });
  expect(await page.getByLabel(RULES).inputValue()).toBe(draft());
  expect(await wavesShown(world)).toEqual([['dev'], ['prod-eu'], ['prod-us']]);
});
