import { launchChromium, openPage, photograph, summaryOf, violations } from '../support/browser';
import { HISTORY, NOW, PREVIEWS, ROLLBACK_HISTORY, VIEWS } from '../ui/views';
import { IS_FULL_RUN } from '../support/full-run';
import { startStandIn } from './stand-in';

let browser;

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Whatever reaches beyond the tab's own sides, and would make the host's panel scroll sideways. */
const overflowing = (page) =>
  page.evaluate(() => {
    const { left, right } = document.querySelector('.waves-tab').getBoundingClientRect();
    return [...document.querySelectorAll('.waves-tab *:not(dialog, dialog *, dd *, .waves-scroll *)')]
      .filter((element) => {
        const box = element.getBoundingClientRect();
        return box.width > 0 && (box.left < left - 1 || box.right > right + 1);
      })
      .map((element) => element.outerHTML.slice(0, 120));
  });

/** The words that stand on more than one line. */
const brokenWords = (part) =>
  part.evaluate((element) => {
    const broken = [];
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      for (const { 0: word, index } of texts.currentNode.data.matchAll(/\w+/g)) {
        const range = new Range();
        range.setStart(texts.currentNode, index);
        range.setEnd(texts.currentNode, index + word.length);
        if (range.getClientRects().length > 1) broken.push(word);
      }
    }
    return broken;
  });

const HOSTS = [
  ...(IS_FULL_RUN ? [{ react: 19, theme: 'light', width: 1440 }] : []),
  { react: 16, theme: 'dark', width: 1024 },
];

// React's development builds report any misuse as an error.
describe.each(HOSTS)('on React $react, $theme, $width px wide', ({ react, theme, width }) => {
  let host, page, errors;

  beforeAll(async () => {
    host = await startStandIn(react);
    ({ page, errors } = await openPage(browser, { viewport: { width, height: 800 } }));
    await page.clock.setFixedTime(NOW);
  });
  afterAll(async () => {
    await page?.context().close();
    host?.stop();
  });

  async function show(view, rest = {}) {
    Object.assign(
      host.state,
      { view, history: HISTORY, preview: PREVIEWS.sound, refusal: undefined, commands: [] },
      rest,
    );
    await page.goto(host.url(theme));
    await (host.state.refusal ? page.getByRole('alert') : summaryOf(page)).waitFor();
  }

  async function expectSound(name) {
    await page
      .getByText(/^(Loading|Updating)/)
      .first()
      .waitFor({ state: 'detached' });
    await photograph(page, `${name}-${theme}-${width}`);
    expect(await violations(page, '.waves-tab')).toEqual([]);
    expect(await overflowing(page)).toEqual([]);
    expect(errors.splice(0)).toEqual([]);
  }

  const button = (name) => page.getByRole('button', { name, exact: true });
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  test('the host has that React', async () => {
    await show(VIEWS.running);
    expect(await page.evaluate('React.version')).toMatch(new RegExp(`^${react}\\.`));
  });

  test('the checks below notice faint text, a broken word and a part that sticks out', async () => {
    await show(VIEWS.running);
    await page.addStyleTag({
      content:
        '.waves-tab .waves-top { --waves-muted: #888; width: 110% } .waves-tab dt { width: 2em; word-break: break-all }',
    });
    expect(await brokenWords(summaryOf(page))).toContain('Rollout');
    expect((await violations(page, '.waves-tab')).join()).toContain('color-contrast');
    expect(await overflowing(page)).not.toEqual([]);
  });

  test('no style reaches outside the tab', async () => {
    await show(VIEWS.running);
    const names = await page.evaluate(() =>
      [...document.styleSheets[0].cssRules]
        .flatMap((rule) => (rule.conditionText ? [...rule.cssRules] : rule))
        .flatMap((rule) => rule.selectorText?.replace(/\(.*?\)/g, '').split(', ') ?? `@${rule.name}`),
    );
    expect(names.length).toBeGreaterThan(150);
    expect(names.filter((name) => !/^(\.theme-dark )?\.waves-tab($| [^+~])|^@waves-/.test(name))).toEqual([]);
  });

  test.each(Object.keys(VIEWS))('%s is accessible and fits', async (name) => {
    await show(VIEWS[name]);
    await expectSound(name);
  });

  test.each([
    ['approve', VIEWS.awaitingApproval, 'Approve prod'],
    ['abort', VIEWS.fiveThousand, 'Abort'],
    ['start', VIEWS.multiSource, 'New rollout'],
    ['rollback', VIEWS.withinBudget, 'Roll back'],
    ['continue', VIEWS.rollbackFailed, 'Continue rollback'],
    ['resume', VIEWS.rolledBack, 'Resume'],
    ['group', VIEWS.groupOfFiveThousand, 'Abort'],
    ['lanes', VIEWS.lanes, 'Approve 2 lanes'],
    ['wave', VIEWS.promoted, 'Actions of the wave prod'],
    ['release', VIEWS.wavePinned, 'Release canary'],
    ['details', VIEWS.failed, 'Details and actions of shop-canary'],
  ])('so is the dialog %s', async (name, view, opener) => {
    await show(view);
    await button(opener).click();
    await page.getByRole('dialog').waitFor();
    await expectSound(`dialog-${name}`);
  });

  test('so is a promotion, of a rollout or of a revision', async () => {
    await show(VIEWS.promotable);
    await button('Actions of the wave prod').click();
    await button('Promote').click();
    await expectSound('dialog-promote');
    await page.getByLabel('Another revision').check();
    await expectSound('dialog-promote-revision');
  });

  test('so is the history', async () => {
    await show(VIEWS.running);
    await page.getByRole('tab', { name: 'History' }).click();
    await page.getByRole('button', { name: 'Rollout 5' }).click();
    await expectSound('history');
  });

  test('so is a history with rollbacks', async () => {
    await show(VIEWS.rolledBack, { history: ROLLBACK_HISTORY });
    await page.getByRole('tab', { name: 'History' }).click();
    await expectSound('history-rollback');
  });

  test.each(Object.keys(PREVIEWS))('so is the editor with a %s draft', async (name) => {
    await show(VIEWS.running, { preview: PREVIEWS[name] });
    await page.getByRole('tab', { name: 'Rules' }).click();
    await page.getByText('Common fields').click();
    await expectSound(`editor-${name}`);
  });

  test('so are a fault of the set-up and a stale view', async () => {
    await show(VIEWS.running, { refusal: [404, 'Extension not found'] });
    await expectSound('not-configured');
    await show(VIEWS.running);
    host.state.refusal = [502, ''];
    await page.getByText('What is shown below is stale').waitFor();
    await expectSound('stale');
  });

  test('a wave is approved by keyboard alone, and Escape gives the focus back', async () => {
    await show(VIEWS.awaitingApproval);
    await press('Tab', 'Tab');
    expect(await focused()).toBe('Approve prod');
    await press('Enter', 'Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect([await focused(), host.state.commands]).toEqual(['Approve prod', []]);
    await press('Enter', 'o', 'k', 'Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(host.state.commands).toEqual([{ action: 'approve', rollout: 'shop-7', wave: 30, comment: 'ok' }]);
    expect(errors).toEqual([]);
  });

  test('the focus stays in the summary when the approval takes its button away', async () => {
    await show(VIEWS.awaitingApproval);
    await button('Approve prod').press('Enter');
    await press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    host.state.view = VIEWS.running;
    await button('Approve prod').waitFor({ state: 'detached' });
    expect(await focused()).toBe('Summary');
  });

  test('a cell that has the focus shows its name, and keeps the focus when the cells are sorted anew', async () => {
    await show(VIEWS.fiveThousand);
    await button('shop-prod-eu-1499: Failed').focus();
    await press('ArrowRight', 'ArrowRight');
    await page.getByText('shop-prod-eu-751: Syncing').waitFor();
    const waves = VIEWS.fiveThousand.waves.map((wave) => ({
      ...wave,
      applications: wave.applications.map((each) =>
        each.name === 'shop-prod-eu-1499'
          ? { ...each, state: 'syncing' }
          : each.name === 'shop-prod-eu-751'
            ? { ...each, state: 'failed' }
            : each,
      ),
    }));
    host.state.view = { ...VIEWS.fiveThousand, waves };
    await button('shop-prod-eu-751: Failed').waitFor();
    expect(await focused()).toBe('shop-prod-eu-751: Failed');
  });

  test('a new search begins on the first page', async () => {
    await show(VIEWS.fiveThousand);
    const wave = page.getByRole('listitem', { name: 'prod-eu' }).first();
    await wave.getByRole('button', { name: 'Next Applications' }).click();
    await button('shop-prod-eu-1499: Failed').waitFor({ state: 'detached' });
    await page.getByRole('searchbox').fill('prod-eu');
    await button('shop-prod-eu-1499: Failed').waitFor();
  });

  test.each(['awaitingApproval', 'behind', 'pausedInBake', 'rolledBack'])(
    'on a phone, %s fits, and its top line breaks no word',
    async (name) => {
      await page.setViewportSize({ width: 360, height: 800 });
      try {
        await show(VIEWS[name]);
        await expectSound(`phone-${name}`);
        expect(await brokenWords(summaryOf(page))).toEqual([]);
      } finally {
        await page.setViewportSize({ width, height: 800 });
      }
    },
  );

  test.each(['Abort', 'Roll back'])('Enter twice on %s does nothing', async (name) => {
    await show(VIEWS.baking);
    await button(name).press('Enter');
    expect(await focused()).toBe('Cancel');
    await press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(host.state.commands).toEqual([]);
  });

  test('a denied button gives its reason to the keyboard, and does nothing', async () => {
    await show(VIEWS.readOnly);
    expect(await page.getByRole('tooltip').count()).toBe(0);
    await press('Tab', 'Tab', 'Tab', 'Tab', 'Enter');
    expect(await focused()).toBe('Pause');
    expect(await page.getByRole('tooltip').textContent()).toBe(VIEWS.readOnly.denied.pause);
    expect(await page.getByRole('dialog').count()).toBe(0);
    await expectSound('denied');
  });

  test('the keyboard reaches a group’s other sets, and then a dependency', async () => {
    await show(VIEWS.groupIncomplete);
    await page.getByRole('region', { name: 'Group' }).getByRole('link').first().focus();
    const stops = [await focused(), await press('Tab').then(focused), await press('Tab').then(focused)];
    expect(stops).toEqual(['api', 'web'.repeat(60), 'database']);
  });

  test('a grid is one stop of the Tab key, with arrows inside, and leads to an Application’s actions', async () => {
    await show(VIEWS.fiveThousand);
    const wave = page.getByRole('listitem', { name: 'prod-eu' }).first();
    await wave.getByRole('button', { name: 'shop-prod-eu-1499: Failed' }).focus();
    await press('ArrowRight');
    expect(await focused()).toBe('shop-prod-eu-750: Syncing');
    await press('ArrowDown', 'ArrowUp', 'Tab');
    expect(await focused()).toBe('Previous Applications');
    await press('Shift+Tab', 'Enter', 'Tab', 'Tab', 'Tab');
    expect(await focused()).toBe('Skip');
    await press('Enter', 'Shift+Tab', 'Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(host.state.commands).toEqual([{ action: 'skip', rollout: 'shop-7', application: 'shop-prod-eu-750' }]);
    expect(await focused()).toBe('shop-prod-eu-750: Syncing');
  });
});
