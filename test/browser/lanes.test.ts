import { launchChromium, openPage, photograph, summaryOf, violations } from '../support/browser';
import { NOW, VIEWS } from '../ui/views';
import { startStandIn } from './stand-in';

let browser, host, page, errors;

beforeAll(async () => {
  browser = await launchChromium();
  host = await startStandIn(19);
});
afterAll(async () => {
  await browser?.close();
  host?.stop();
});
afterEach(async () => {
  await page?.context().close();
  expect(errors).toEqual([]);
});

async function show(view, { theme = 'light', width = 1440 } = {}) {
  ({ page, errors } = await openPage(browser, { viewport: { width, height: 800 } }));
  await page.clock.setFixedTime(NOW);
  Object.assign(host.state, { view, commands: [] });
  await page.goto(host.url(theme));
  // On a phone, Argo CD's sliding panel takes the whole width.
  if (width < 600) await page.addStyleTag({ content: '#tab { width: calc(100vw - 24px) !important }' });
  await summaryOf(page).waitFor();
}

const button = (name) => page.getByRole('button', { name, exact: true });
const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
const press = async (...keys) => {
  for (const key of keys) await page.keyboard.press(key);
};

test('of 200 lanes, one is found, opened and left again by keyboard alone', async () => {
  await show(VIEWS.twoHundredLanes);
  expect(await page.locator('.waves-tab *').count()).toBeLessThan(1500);
  await page.getByRole('button', { name: 'Actions of the wave prod' }).focus();
  await press('Tab');
  expect(await focused()).toBe('service-199');
  await press('ArrowDown', 'ArrowDown', 'ArrowUp');
  expect(await focused()).toBe('service-004');
  await press('Tab');
  expect(await focused()).toBe('Previous lanes');
  await press('Tab', 'Enter', 'Shift+Tab', 'Shift+Tab', 'ArrowDown', 'Enter');
  await button('Approve prod').waitFor();
  expect(await focused()).toBe('Lane service-129');
  await press('Shift+Tab', 'Enter');
  await page.getByText('26–50 of 200').waitFor();
  await page.locator('button:focus').waitFor();
  expect(await focused()).toBe('service-129');

  await page.getByLabel('Search lanes').pressSequentially('service-13x');
  await press('Backspace', '7');
  expect(await page.getByRole('rowheader').getByRole('button').allTextContents()).toEqual(['service-137']);
});

test('of 200 lanes, all that wait are approved in one dialog', async () => {
  await show(VIEWS.twoHundredLanes);
  await button('Approve 39 lanes').click();
  await photograph(page, 'lanes-approve-39');
  expect(await violations(page, '.waves-tab')).toEqual([]);
  await press('o', 'k', 'Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(host.state.commands).toEqual(
    VIEWS.twoHundredLanes.lanes
      .filter(({ phase }) => phase === 'Waiting')
      .map(({ name, rollout }) => ({ action: 'approve', lane: name, rollout: rollout.name, wave: 30, comment: 'ok' })),
  );
});

test.each([
  ['light', 1440],
  ['light', 390],
  ['dark', 390],
])('lanes are accessible and fit, %s and %i px wide', async (theme, width) => {
  const expectSound = async (name) => {
    await photograph(page, `lanes-${name}-${theme}-${width}`);
    expect(await violations(page, '.waves-tab')).toEqual([]);
    const excess = await page.$$eval('html, dialog, .waves-scroll', (all) =>
      all.map((each) => each.scrollWidth - each.clientWidth),
    );
    expect(Math.max(...excess)).toBe(0);
  };
  await show(VIEWS.lanes, { theme, width });
  await expectSound('grid');
  await button('Approve 2 lanes').click();
  await expectSound('approve');
  await press('Escape');
  await button('cart').click();
  await button('Actions of the wave prod').waitFor();
  await expectSound('one');
  await button('Actions of the wave prod').click();
  await button('Promote').click();
  await expectSound('promote');
  await press('Escape');
  await page.getByRole('tab', { name: 'History' }).click();
  await page.getByText('Who did what').waitFor();
  await expectSound('history');
});
