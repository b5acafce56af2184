import { join } from 'node:path';
import { parse } from 'yaml';
import { act, launchChromium, openPage, photograph, summaryOf, untilSummary, violations } from '../support/browser';
import { startChild } from '../support/child';

const PROGRAM = join(__dirname, '..', '..', 'dist', 'argocd-waves.cjs');
const SET = 'extensions/waves/api/v1/sets/argocd/shop';
const WITNESS = { 'Argocd-Application-Name': 'argocd:shop-dev-eu-west' };

let browser, demo, url, page, errors;

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

beforeEach(async () => {
  demo = startChild(process.execPath, [PROGRAM, 'demo', '--port', '0'], {});
  await demo.until('the demo to print its address', () => (url = /http:\S+/.exec(demo.log())?.[0]));
  ({ page, errors } = await openPage(browser, { permissions: ['clipboard-read', 'clipboard-write'] }));
  await page.goto(url);
  // The first rollout adopts the fleet as it is.
  await untilSummary(page, /Rollout 1Succeeded/);
});

afterEach(async () => {
  await page?.context().close();
  await demo?.stop('SIGKILL');
  expect(errors).toEqual([]);
});

const click = (name) => page.getByRole('button', { name }).click();
const open = (name) => page.getByRole('tab', { name }).click();
const wave = (name) => page.getByRole('listitem', { name: new RegExp(`^Wave \\d.*: ${name}$`) });
const viewNow = async () => (await fetch(url + SET, { headers: WITNESS })).json();
const syncedByWave = async () =>
  (await viewNow()).waves.map(({ applications }) => applications.filter(({ synced }) => synced).length);

async function expectAccessible(name) {
  for (const [theme, other] of [
    ['light', 'Dark theme'],
    ['dark', 'Light theme'],
  ]) {
    await page.mouse.move(0, 0);
    await page.locator(`.theme-${theme}`).waitFor();
    await photograph(page, `demo-${name}-${theme}`);
    expect(await violations(page)).toEqual([]);
    await click(other);
  }
}

test('a flaky commit fails, is retried, waits for approval, is paused and resumed, and ends in the history', async () => {
  await click('Push a flaky commit');
  await untilSummary(page, /Rollout 2Failed/);
  expect(await wave('staging').getByRole('listitem').first().textContent()).toMatch(
    /shop-staging-us-east.*Failed.*backoff limit/,
  );
  expect(await syncedByWave()).toEqual([2, 2, 0]);
  await expectAccessible('failed');

  await act(page, 'Retry', 'The smoke test is flaky');
  await untilSummary(page, /Rollout 3Waiting.*approve prod/);
  await expectAccessible('approval');

  await act(page, 'Pause');
  await untilSummary(page, /Rollout 3Paused/);
  await act(page, 'Approve prod', 'Staging looks fine');
  await wave('prod').getByText('Approved by release-engineer').waitFor();
  await expectAccessible('paused');
  expect(await syncedByWave()).toEqual([0, 1, 0]);

  await act(page, 'Resume');
  await untilSummary(page, /Rollout 3Succeeded.*10 of 10/);
  expect(await syncedByWave()).toEqual([0, 1, 6]);

  await open('History');
  const deeds = page.getByRole('region', { name: 'Who did what' }).getByRole('listitem');
  await deeds.first().waitFor();
  expect(await deeds.allTextContents()).toEqual([
    expect.stringContaining('release-engineer resumed the set'),
    expect.stringContaining('release-engineer approved prod Staging looks fine'),
    expect.stringContaining('release-engineer paused the set'),
    expect.stringContaining('release-engineer retried the rollout The smoke test is flaky'),
  ]);
  expect(await page.getByRole('row', { name: 'prod' }).textContent()).toMatch(/Passed, .*to approve/);
  await expectAccessible('history');
}, 300_000);

test('a viewer sees the gate, also from an Application’s page, and cannot open it', async () => {
  await click('Push a commit');
  await untilSummary(page, 'approve prod');
  await page.getByLabel('User').selectOption('viewer');
  await summaryOf(page).getByRole('button', { name: 'Approve prod', disabled: true }).waitFor();
  expect(await summaryOf(page).getByRole('status').textContent()).toMatch(/sync permission/);

  await page.getByRole('link', { name: 'shop-prod-eu-west' }).click();
  await click('Wave 3 of 3: waiting for approval');
  await summaryOf(page).getByRole('button', { name: 'Approve prod', disabled: true }).waitFor();
  await expectAccessible('application');
  expect(await syncedByWave()).toEqual([2, 2, 0]);
}, 300_000);

test('an Application is held and released, and a rollout is aborted', async () => {
  const card = page.getByRole('listitem', { name: 'shop-prod-eu-west', exact: true });
  const actOnCard = async (verb) => {
    await card.getByRole('button').click();
    await page.getByRole('dialog', { name: 'shop-prod-eu-west' }).getByRole('button', { name: verb }).click();
    await page
      .getByRole('dialog', { name: `${verb} shop-prod-eu-west?` })
      .getByRole('button', { name: verb })
      .click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };
  await actOnCard('Hold');
  await card.getByText(/^(on hold|Held)$/).waitFor();
  await click('Push a commit');
  await untilSummary(page, /1 set aside.*approve prod/);
  await act(page, 'Abort');
  await untilSummary(page, /Paused.*Aborted/);
  await actOnCard('Release');
  await card.getByText('on hold').waitFor({ state: 'detached' });
  expect((await viewNow()).waves[2].applications.filter(({ held, synced }) => held || synced)).toEqual([]);
}, 300_000);

test('the editor points at an error, previews the mended draft and copies it, and the set stays as it was', async () => {
  const before = (await viewNow()).annotations;
  await open('Rules');
  const rules = page.getByLabel('argocd-waves.io/syncset');
  expect(await rules.inputValue()).toBe(before.syncset);

  await rules.fill('- name: europe\n  match: .*-eu-.*\n- name: world\n');
  await click('Error in line 2');
  expect(await page.getByRole('region', { name: 'Draft' }).getByRole('listitem').textContent()).toMatch(
    /"match".*matches/,
  );
  expect(await rules.evaluate((area) => area.value.slice(area.selectionStart))).toMatch(/^match:/);
  await expectAccessible('editor-error');

  const mended = '- name: europe\n  matches: .*-eu-.*\n- name: world\n';
  await rules.fill(mended);
  await page.getByRole('listitem', { name: 'Wave 1: europe' }).getByText('4 Applications').waitFor();
  await click('Copy annotation');
  await page.getByText('Copied.').waitFor();
  expect(parse(await page.evaluate('navigator.clipboard.readText()'))).toEqual({
    'argocd-waves.io/syncset': mended,
    'argocd-waves.io/policy': before.policy,
  });
  await expectAccessible('editor');
  expect((await viewNow()).annotations).toEqual(before);
});

test('someone else’s change shows within two seconds', async () => {
  const times = [];
  for (const action of ['pause', 'resume', 'pause', 'resume', 'pause']) {
    // The worst moment for a change is just after the tab has asked.
    await page.waitForResponse(url + SET);
    const headers = { ...WITNESS, 'Content-Type': 'application/json' };
    const start = Date.now();
    expect(
      (await fetch(`${url + SET}/actions`, { method: 'POST', headers, body: JSON.stringify({ action }) })).status,
    ).toBe(200);
    const shown = await page.waitForFunction(
      (phase) => document.querySelector('.waves-figure').textContent === phase && Date.now(),
      action === 'pause' ? 'Paused' : 'Succeeded',
    );
    times.push((await shown.jsonValue()) - start);
  }
  process.stdout.write(`a change shows after ${times.join(', ')} ms\n`);
  // The median, because a busy machine can stall any one request.
  expect(times.sort((a, b) => a - b)[2]).toBeLessThan(2000);
});
