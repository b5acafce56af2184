import { join } from 'node:path';
import { act, launchChromium, openPage, photograph, untilSummary, violations } from '../support/browser';
import { startChild } from '../support/child';
import { testInFullRun } from '../support/full-run';
import { LONG_HISTORY } from '../ui/long-history';
import { startStandIn } from './stand-in';

const PROGRAM = join(__dirname, '..', '..', 'dist', 'argocd-waves.cjs');

let browser, page, errors;

beforeAll(async () => void (browser = await launchChromium()));
afterAll(() => browser?.close());
afterEach(async () => {
  await page?.context().close();
  expect(errors).toEqual([]);
});

const click = (name) => page.getByRole('button', { name }).click();
const open = (name) => page.getByRole('tab', { name }).click();

async function expectSound(name) {
  await photograph(page, name);
  expect(await violations(page, '.waves-tab')).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0);
}

test.each([
  [19, 'light', 1440],
  [16, 'dark', 390],
] as const)('a long history is accessible and fits on React %i, %s and %i px wide', async (react, theme, width) => {
  const host = await startStandIn(react);
  try {
    ({ page, errors } = await openPage(browser, { viewport: { width, height: 800 }, timezoneId: 'Asia/Tokyo' }));
    host.state.history = LONG_HISTORY;
    await page.goto(host.url(theme));
    // On a phone, Argo CD's sliding panel takes the whole width.
    if (width < 600) await page.addStyleTag({ content: '#tab { width: calc(100vw - 24px) !important }' });
    await open('History');
    await page.getByText('Times are in your time zone, Asia/Tokyo.').waitFor();
    await page.getByRole('button', { name: /^Rollout 2 .*09:02:00/ }).waitFor();
    await expectSound(`long-history-rollback-${theme}`);
    await click(/^Rollout 29/);
    await expectSound(`long-history-retry-${theme}`);
  } finally {
    host.stop();
  }
});

describe('in the demo', () => {
  let demo, url;

  beforeEach(async () => {
    demo = startChild(process.execPath, [PROGRAM, 'demo', '--port', '0'], {});
    await demo.until('the demo to print its address', () => (url = /http:\S+/.exec(demo.log())?.[0]));
    ({ page, errors } = await openPage(browser));
    await page.goto(url);
    await untilSummary(page, /Rollout 1Succeeded/);
  });
  afterEach(() => demo?.stop('SIGKILL'));

  test('the editor claims no move after a failure, marks a real one, names a slip, and keeps its draft', async () => {
    await click('Push a commit that raises errors');
    await untilSummary(page, /Rollout 2Failed/);
    await open('Rules');
    const preview = page.getByRole('region', { name: 'Preview' });
    await preview.getByRole('listitem', { name: 'Wave 1: staging' }).waitFor();
    expect(await preview.textContent()).not.toContain('would move');

    const rules = page.getByLabel('argocd-waves.io/syncset');
    await rules.fill('- name: staging\n  weight:1\n');
    await page.getByText('Add a space after the colon').waitFor();
    const draft = '- name: prod\n  matches: .*-prod-.*\n- name: staging\n';
    await rules.fill(draft);
    await preview.getByText('(now before staging)').first().waitFor();
    await expectSound('demo-editor-moves');

    await page.reload();
    expect(await rules.inputValue()).toBe(draft);
    await page.getByRole('button', { name: 'Discard changes' }).press('Enter');
    expect(await rules.evaluate((area) => area === document.activeElement)).toBe(true);
  }, 300_000);

  testInFullRun(
    'the last release of prod and its approver outlast twenty rollouts',
    async () => {
      await click(/^Push a commit$/);
      await untilSummary(page, /approve prod/);
      await act(page, 'Approve prod');
      await untilSummary(page, /Rollout 2Succeeded/);
      for (let number = 3; number <= 22; number++) {
        await fetch(`${url}extensions/waves/api/v1/sets/argocd/shop/actions`, {
          method: 'POST',
          headers: { 'Argocd-Application-Name': 'argocd:shop-staging-eu-1', 'Content-Type': 'application/json' },
          body: JSON.stringify({ action: 'start' }),
        });
        await untilSummary(page, new RegExp(`Rollout ${number}Succeeded`));
      }
      await open('History');
      await page.getByText('No longer kept: rollout 1.').waitFor();
      await click(/^Rollout 2 /);
      expect(await page.getByRole('group', { name: 'What went out' }).textContent()).toMatch(
        /prodApproved by release-engineer .*From \w{7} to \w{7}: shop-prod-/,
      );
      await expectSound('demo-history-kept');
    },
    600_000,
  );
});
