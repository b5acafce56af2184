import { join } from 'node:path';
import { act, launchChromium, openPage, photograph, untilSummary, violations } from '../support/browser';
import { startChild } from '../support/child';
import { runCommand, TOKEN } from '../unit/remote/program';
import { startStandIn } from './stand-in';

const PROGRAM = join(__dirname, '..', '..', 'dist', 'argocd-waves.cjs');

let browser, page, errors;

beforeAll(async () => void (browser = await launchChromium()));
afterAll(() => browser?.close());
beforeEach(async () => void ({ page, errors } = await openPage(browser)));
afterEach(async () => {
  await page?.context().close();
  expect(errors).toEqual([]);
});

const rowOf = (name: string) => page.getByRole('listitem', { name: `argocd/${name}`, exact: true });

async function expectAccessible(name: string, selector = '.waves-tab') {
  await photograph(page, `overview-${name}`);
  expect(await violations(page, selector)).toEqual([]);
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0);
}

test.each([
  [16, 'light', 1440],
  [19, 'dark', 1440],
  [19, 'light', 420],
] as const)('every kind of row is drawn on React %i, %s, %i pixels wide', async (react, theme, width) => {
  const standIn = await startStandIn(react);
  try {
    await page.setViewportSize({ width, height: 900 });
    await page.goto(standIn.overviewUrl(theme));
    await rowOf('shop').getByText('To approve', { exact: true }).waitFor();
    await expectAccessible(`rows-${theme}-${width}`);
    await page.getByLabel('Search sets').pressSequentially('shop');
    expect(await page.getByLabel('Search sets').inputValue()).toBe('shop');
  } finally {
    standIn.stop();
  }
});

test('in the demo, the set that waits comes first, its commit is found, and the command line works', async () => {
  const demo = startChild(process.execPath, [PROGRAM, 'demo', '--port', '0'], {});
  try {
    let url;
    await demo.until('the demo to print its address', () => (url = /http:\S+/.exec(demo.log())?.[0]));
    const cli = (line: string) =>
      runCommand(line.split(' '), { env: { ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: TOKEN } });
    const push = async (name: string, outlook: string) => {
      await page.getByRole('button', { name, exact: true }).click();
      return /Pushed (\w+)/.exec(await page.getByRole('status').filter({ hasText: outlook }).textContent())[1];
    };
    await page.goto(url);
    await page.getByRole('link', { name: 'All sets' }).click();
    await rowOf('shop').getByText('Succeeded', { exact: true }).waitFor();
    const commit = await push('Push a commit', 'wait for your approval');
    await rowOf('shop').getByText('To approve', { exact: true }).waitFor();
    expect(
      await page.getByRole('list', { name: 'Sets' }).getByRole('listitem').first().getAttribute('aria-label'),
    ).toBe('argocd/shop');
    await expectAccessible('demo', 'html');
    expect((await cli('list --needs-person')).stdout).toMatch(/\nargocd\/shop +Waiting +shop-2 /);
    expect((await cli(`status shop --revision ${commit}`)).stdout).toMatch(/\n {2}prod +absent .*shop-2 brings it/);

    await rowOf('shop').getByRole('link', { name: 'shop' }).click();
    await page.getByRole('tab', { name: 'Find a commit' }).click();
    await page.getByLabel('Where is my commit?').fill(commit);
    await page.getByText('It is not in prod.').waitFor();
    await expectAccessible('demo-where', 'html');
    await act(page, 'Approve prod');
    await page.getByText('It has arrived in every wave.').waitFor();
    await untilSummary(page, /Succeeded/);

    await page.getByLabel('Where is my commit?').fill(await push('Push an unrelated commit', 'changes no manifest'));
    await page.getByText('There is nothing to sync for it in any wave.').waitFor();
    await page.setViewportSize({ width: 420, height: 900 });
    await page.getByRole('button', { name: 'Dark theme' }).click();
    await expectAccessible('demo-unrelated-dark-420', 'html');

    const paused = await cli('pause --all --wave prod');
    expect(paused).toMatchObject({ exit: 0, stdout: expect.stringMatching(/argocd\/shop +changed/) });
    expect((await cli('list --needs-person')).stdout).toMatch(/\nargocd\/shop .*prod/);
  } finally {
    await demo.stop('SIGKILL');
  }
}, 300_000);
