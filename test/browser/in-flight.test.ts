import { launchChromium, openPage, photograph, summaryOf, violations } from '../support/browser';
import { IN_FLIGHT_HISTORY, NOW, VIEWS } from '../ui/views';
import { startStandIn } from './stand-in';

let browser, host;

beforeAll(async () => {
  browser = await launchChromium();
  host = await startStandIn(19);
});
afterAll(async () => {
  await browser?.close();
  host?.stop();
});

test.each([
  ['light', 1440],
  ['dark', 390],
])('twenty candidates are accessible and fit, %s and %i px wide', async (theme, width) => {
  const { page, errors } = await openPage(browser, { viewport: { width, height: 800 } });
  await page.clock.setFixedTime(NOW);
  Object.assign(host.state, { view: VIEWS.twentyCandidates, history: IN_FLIGHT_HISTORY });
  await page.goto(host.url(theme));
  // On a phone, Argo CD's sliding panel takes the whole width.
  if (width < 600) await page.addStyleTag({ content: '#tab { width: calc(100vw - 24px) !important }' });
  await summaryOf(page).waitFor();
  const expectSound = async (name) => {
    await photograph(page, `in-flight-${name}-${theme}-${width}`);
    expect(await violations(page, '.waves-tab')).toEqual([]);
    const excess = await page.$$eval('html, dialog', (all) => all.map((each) => each.scrollWidth - each.clientWidth));
    expect(Math.max(...excess)).toBe(0);
  };

  await expectSound('list');
  const { height } = await page.getByRole('region', { name: 'In flight' }).boundingBox();
  expect(height).toBeLessThan(width < 600 ? 700 : 350);
  for (const [name, opener] of [
    ['approve', 'Approve: rollout 26'],
    ['reject', 'Reject: rollout 26'],
    ['details', 'Details and actions of rollout 26'],
  ]) {
    await page.getByRole('button', { name: opener }).click();
    await expectSound(name);
    await page.keyboard.press('Escape');
  }
  await page.getByRole('tab', { name: 'History' }).click();
  await page.getByText('Who did what').waitFor();
  await expectSound('history');
  await page.context().close();
  expect(errors).toEqual([]);
});
