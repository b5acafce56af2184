import { join } from 'node:path';
import { parse } from 'yaml';
import { act, launchChromium, openPage, photograph, summaryOf, untilSummary, violations } from '../support/browser';
import { startChild } from '../support/child';
import { testInFullRun } from '../support/full-run';

const PROGRAM = join(__dirname, '..', '..', 'dist', 'argocd-waves.cjs');
const SET = 'extensions/waves/api/v1/sets/argocd/shop';
const WITNESS = { 'Argocd-Application-Name': 'argocd:shop-staging-eu-1' };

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
const cardOf = (name) => page.getByRole('listitem', { name, exact: true });
const viewNow = async () => (await fetch(url + SET, { headers: WITNESS })).json();
const syncedByWave = async () =>
  (await viewNow()).waves.map(({ applications }) => applications.filter(({ synced }) => synced).length);

/** In both themes, the dark one in a narrow window. */
async function expectAccessible(name) {
  for (const [theme, other, nextWidth] of [
    ['light', 'Dark theme', 700],
    ['dark', 'Light theme', 1440],
  ]) {
    await page.mouse.move(0, 0);
    await page.locator(`.theme-${theme}`).waitFor();
    await photograph(page, `demo-${name}-${theme}`);
    expect(await violations(page)).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0);
    await click(other);
    await page.setViewportSize({ width: nextWidth, height: 900 });
  }
  // The tab lays itself out for the new width.
  await page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
}

test('a flaky commit fails, is retried, waits for approval, is paused and resumed, and ends in the history', async () => {
  await click('Push a flaky commit');
  await untilSummary(page, /Rollout 2Failed/);
  expect(await wave('staging').locator('.waves-card').first().textContent()).toMatch(
    /shop-staging-us-1.*Failed.*backoff limit/,
  );
  expect(await syncedByWave()).toEqual([2, 0, 0]);
  await expectAccessible('failed');

  await act(page, 'Retry', 'The smoke test is flaky');
  await untilSummary(page, /Rollout 3Waiting.*approve prod/);
  await expectAccessible('approval');

  await act(page, 'Pause');
  await untilSummary(page, /Rollout 3Paused/);
  await act(page, 'Approve prod', 'Staging looks fine');
  await wave('prod').getByText('Approved by release-engineer').waitFor();
  await expectAccessible('paused');
  expect(await syncedByWave()).toEqual([1, 3, 0]);

  await act(page, 'Resume');
  await untilSummary(page, /Rollout 3Succeeded.*10 of 10/);
  expect(await syncedByWave()).toEqual([1, 3, 5]);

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

test('of several commits before prod one is approved and one rejected, and a new cluster gets the release', async () => {
  const list = page.getByRole('region', { name: 'In flight' });
  const prod = list.getByRole('group', { name: 'At prod' });
  const confirm = async (comment = '') => {
    await page.getByRole('dialog').getByLabel('Comment').fill(comment);
    await page.getByRole('dialog').locator('[type=submit]').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };
  for (const number of [2, 3, 4]) {
    await click(/^Push a commit$/);
    await untilSummary(page, new RegExp(`Rollout ${number}Waiting.*approve prod`));
  }
  const chosen = (await viewNow()).inFlight[1].pins[0].revision.slice(0, 7);
  await expectAccessible('candidates');

  await click('Approve: rollout 3');
  expect(await page.getByRole('dialog').textContent()).toMatch(
    `to ${chosen}. The approval covers no other change.It supersedes 1 older candidate.`,
  );
  await confirm();
  await wave('prod').getByText(`Released ${chosen}`).waitFor();
  await list.waitFor({ state: 'detached' });

  await click('Add a cluster');
  await prod.getByRole('listitem', { name: 'Catch-up 5' }).getByText(chosen).waitFor();
  await page.getByRole('button', { name: 'Approve: catch-up 5' }).waitFor();
  await expectAccessible('catch-up');
  await act(page, 'Reject', 'It drops a column');
  await untilSummary(page, /Catch-up 5Waiting.*Rollout 4: Rejected/);
  await expectAccessible('rejected');
  await act(page, 'Approve prod');
  await untilSummary(page, /Rollout 4Rejected/);

  await open('History');
  await page.getByRole('button', { name: `Catch-up 5 Succeeded ${chosen}` }).waitFor();
  await page.getByRole('button', { name: 'Rollout 2 Superseded' }).waitFor();
  await page.getByText('rejected the rollout before prod').waitFor();
  await expectAccessible('in-flight-history');
}, 400_000);

/** A busy machine can miss a state that lasts seconds, so the page itself notes each text that the tab shows. */
async function noteWhatIsShown() {
  await page.evaluate(() => {
    window.shown = [];
    const tab = document.querySelector('.waves-tab');
    const note = () => window.shown.push(tab.querySelector('.waves-stack').textContent);
    new MutationObserver(note).observe(tab, { subtree: true, childList: true, characterData: true });
  });
  return (pattern) => page.evaluate((pattern) => window.shown.some((text) => pattern.test(text)), pattern);
}

testInFullRun(
  'a commit passes a check and a bake, and goes round a drained cluster, which then catches up',
  async () => {
    const wasShown = await noteWhatIsShown();
    await click('Drain prod-us-3');
    await page.getByRole('button', { name: 'Restore prod-us-3' }).waitFor();
    await click(/^Push a commit$/);
    await untilSummary(page, /1 set aside.*approve prod/);
    expect(await wasShown(/Bake for 10sBaking\d+s left/)).toBe(true);
    expect(await wave('staging').getByLabel('webhook qa').textContent()).toMatch(/Passed.*The tests pass on 1.1.0/);
    expect(await wave('canary').getByLabel('Prometheus metrics').textContent()).toMatch(
      /Passed.*At most 0.01.*0.002.*0 of 2 failures allowed/,
    );
    expect(await cardOf('shop-prod-us-3').textContent()).toContain('Deferred');
    await page.getByText(/^Simulated chat: .*approv/).waitFor();
    await expectAccessible('gates');

    await act(page, 'Approve prod');
    await untilSummary(page, /Rollout 21 behind.*9 of 10.*1 deferred/);
    expect(await syncedByWave()).toEqual([2, 3, 4]);

    await click('Restore prod-us-3');
    await untilSummary(page, /Rollout 3Waiting.*approve prod/);
    await act(page, 'Approve prod');
    await untilSummary(page, /Rollout 3Succeeded.*10 of 10/);
    await expectAccessible('caught-up');
    await page.getByPlaceholder('Search by name or cluster').fill('us-3');
    expect(await cardOf('shop-prod-us-3').textContent()).toMatch(/Passed.*HealthySynced/);
  },
  300_000,
);

testInFullRun(
  'a healthy commit fails the metric, is rolled back in reverse order, and the resume warns',
  async () => {
    const wasShown = await noteWhatIsShown();
    const released = (await viewNow()).rollout.pins[0].revision.slice(0, 7);
    await click('Push a commit that raises errors');
    await untilSummary(page, /Rollout 2Failed/);
    expect(await wave('canary').getByLabel('Prometheus metrics').textContent()).toMatch(
      /Failed.*At most 0.01.*0.08 is above 0.01.*3 failures, only 2 allowed/,
    );
    await expectAccessible('metric-failed');

    await summaryOf(page).getByRole('button', { name: 'Roll back' }).click();
    await page.getByRole('dialog').getByText(`Taken back to ${released}: 5 Applications`).waitFor();
    await page.getByRole('dialog').getByRole('button', { name: 'Roll back' }).click();
    await untilSummary(page, /Rollback 3:? ?Rolled back/);
    expect(await wasShown(/Rolling back.*This is a rollback.*Step \d of \d\D*canary.*Step \d of \d\D*staging/)).toBe(
      true,
    );
    expect(await cardOf('shop-prod-eu-1').textContent()).toMatch(new RegExp(`Rolled back.*Runs${released}`));
    expect(await summaryOf(page).textContent()).toContain('5 of 52 of 2 waves');
    expect(await cardOf('shop-prod-eu-1').textContent()).not.toContain('is OutOfSync in');
    await expectAccessible('rolled-back');

    await summaryOf(page).getByRole('button', { name: 'Resume' }).click();
    expect(await page.getByRole('dialog').textContent()).toContain(
      'Git still holds the change of rollout 2. Until that is reverted',
    );
    await page.keyboard.press('Escape');
    await open('History');
    await page.getByRole('button', { name: /^Rollback 3 Rolled back Undoes rollout 2/ }).waitFor();
    await expectAccessible('rollback-history');
  },
  300_000,
);

testInFullRun(
  'a rollback that fails says where, and is continued once that place is mended',
  async () => {
    await click('Push a commit that raises errors');
    await untilSummary(page, /Rollout 2Failed/);
    await click('Break staging');
    await page.getByRole('button', { name: 'Mend staging' }).waitFor();
    await act(page, 'Roll back');
    await untilSummary(page, /Rollback 3Failed.*The rollback stopped at shop-staging-\S+, in staging/);
    expect(await cardOf('shop-prod-eu-1').textContent()).toContain('Rolled back');
    await expectAccessible('rollback-failed');

    await click('Mend staging');
    await page.getByRole('button', { name: 'Break staging' }).waitFor();
    await act(page, 'Continue rollback');
    await untilSummary(page, /Rollback 4Rolled back/);
    expect(await cardOf('shop-staging-eu-1').textContent()).toContain('Rolled back');
    await expectAccessible('rollback-continued');
  },
  300_000,
);

testInFullRun(
  'drift is shown and repaired, and prod carries the one cluster that a commit fails on',
  async () => {
    await expectAccessible('adopted');
    const wasShown = await noteWhatIsShown();
    await click('Cause drift');
    await cardOf('shop-staging-us-1').getByText('drifted', { exact: true }).waitFor();
    await photograph(page, 'demo-drift');
    await cardOf('shop-staging-us-1').getByText('Synced', { exact: true }).waitFor();
    expect(await wasShown(/shop-staging-us-1 has drifted in Deployment/)).toBe(true);

    await click('Push a commit that fails on one cluster');
    await untilSummary(page, /Rollout 2Waiting.*approve prod/);
    await act(page, 'Approve prod');
    await untilSummary(page, /Rollout 21 behind.*9 of 10.*1 failed within maxFailures/);
    expect(await wave('prod').textContent()).toMatch(/Passed.*1 of 1 failure allowed.*shop-prod-us-3Failed/);
    await expectAccessible('carried');
  },
  300_000,
);

test('a viewer sees the gate, also from an Application’s page, and cannot open it', async () => {
  await click(/^Push a commit$/);
  await untilSummary(page, 'approve prod');
  await page.getByLabel('User').selectOption('viewer');
  await summaryOf(page).getByRole('button', { name: 'Approve prod', disabled: true }).waitFor();
  expect(await summaryOf(page).getByRole('status').textContent()).toMatch(/sync permission/);

  await page.getByRole('link', { name: 'shop-prod-eu-2' }).click();
  await click('Wave 3 of 3: waiting for approval');
  await summaryOf(page).getByRole('button', { name: 'Approve prod', disabled: true }).waitFor();
  await expectAccessible('application');
  expect(await syncedByWave()).toEqual([2, 3, 0]);
}, 300_000);

testInFullRun(
  'an Application is held and released, and a rollout is aborted',
  async () => {
    const card = cardOf('shop-prod-eu-2');
    const actOnCard = async (verb) => {
      await card.getByRole('button').click();
      await page.getByRole('dialog', { name: 'shop-prod-eu-2' }).getByRole('button', { name: verb }).click();
      await page
        .getByRole('dialog', { name: `${verb} shop-prod-eu-2?` })
        .getByRole('button', { name: verb })
        .click();
      await page.getByRole('dialog').waitFor({ state: 'detached' });
    };
    await actOnCard('Hold');
    await card.getByText(/^(on hold|Held)$/).waitFor();
    await click(/^Push a commit$/);
    await untilSummary(page, /1 set aside.*approve prod/);
    await act(page, 'Abort');
    await untilSummary(page, /Paused.*Aborted/);
    await actOnCard('Release');
    await card.getByText('on hold').waitFor({ state: 'detached' });
    expect((await viewNow()).waves[2].applications.filter(({ held, synced }) => held || synced)).toEqual([]);
  },
  300_000,
);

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

testInFullRun('someone else’s change shows within two seconds', async () => {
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

testInFullRun('the group waits for the set that it depends on, whose link leads to its two approvals', async () => {
  const go = (set) => page.getByRole('navigation').getByRole('link', { name: set }).click();
  await go('web');
  await untilSummary(page, /Rollout 1Succeeded/);
  await click('Push a commit to all three');
  await untilSummary(page, /Waiting for database/);
  await expectAccessible('group');
  await cardOf('database').getByRole('link', { name: 'database', exact: true }).click();
  await act(page, 'Approve prod');
  await untilSummary(page, /1 of 2 approvals: release-engineer.*You have approved it/);
  await page.getByLabel('User').selectOption('on-call');
  await summaryOf(page).getByRole('button', { name: 'Approve prod', disabled: false }).waitFor();
  await act(page, 'Approve prod');
  await page.getByText('Approved by release-engineer and on-call').waitFor();
  await page.getByLabel('User').selectOption('release-engineer');
  await go('api');
  await untilSummary(page, /Succeeded.*4 synced/);
});

test('lanes roll out by themselves, are approved together, and one takes a hotfix that pins its wave', async () => {
  const row = (name) => page.getByRole('row').filter({ has: page.getByRole('button', { name, exact: true }) });
  const confirm = async () => {
    await page.getByRole('dialog').locator('[type=submit]').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };
  await page.getByRole('navigation').getByRole('link', { name: 'services' }).click();
  await untilSummary(page, /4 succeeded/);
  await click('Push a commit to every service');
  await click('Push a bad commit to search');
  await untilSummary(page, /1 failed.*Approve 3 lanes/);
  await expectAccessible('lanes');
  await act(page, 'Approve 3 lanes');
  await untilSummary(page, /1 failed; 3 succeeded/);

  await click('Push a hotfix');
  const [hotfix] = /[0-9a-f]{40}/.exec(await page.getByText(/^Pushed [0-9a-f]{40}/).textContent());
  await row('cart').getByRole('button').click();
  await click('Actions of the wave prod');
  await click('Promote');
  await page.getByLabel('Another revision').check();
  await page.getByLabel('Revision (required)').fill(hotfix);
  await page.getByLabel('Comment').fill('The basket is empty');
  await confirm();
  await untilSummary(page, /Promotion 3Promoted/);
  await wave('prod')
    .getByText(`Pinned at ${hotfix.slice(0, 7)}`)
    .waitFor();
  await expectAccessible('promoted');
  await open('History');
  await page.getByText(`promoted ${hotfix.slice(0, 7)} to prod, pinning it there`).waitFor();
  await expectAccessible('promotion-history');

  await click('All lanes');
  await row('cart')
    .getByRole('cell', { name: `${hotfix.slice(0, 7)} Pinned` })
    .waitFor();
  await expectAccessible('lanes-pinned');
  await click('Actions of the wave prod');
  await click('Release');
  await confirm();
  await untilSummary(page, /Approve 1 lane/);
  await open('History');
  await page.getByText('released the wave prod in all lanes').waitFor();
  await expectAccessible('lanes-history');
});
