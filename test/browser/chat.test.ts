import { join } from 'node:path';
import { launchChromium, openPage, photograph, untilSummary, violations } from '../support/browser';
import { startChild } from '../support/child';

const PROGRAM = join(__dirname, '..', '..', 'dist', 'argocd-waves.cjs');

let browser, demo;

afterAll(async () => {
  await browser?.close();
  await demo?.stop('SIGKILL');
});

test('the demo’s chat tells of a failure with its resource and commit, and links to the tab', async () => {
  let url;
  browser = await launchChromium();
  demo = startChild(process.execPath, [PROGRAM, 'demo', '--port', '0'], {});
  await demo.until('the demo to print its address', () => (url = /http:\S+/.exec(demo.log())?.[0]));
  const { page, errors } = await openPage(browser);
  await page.goto(url);
  await untilSummary(page, /Rollout 1Succeeded/);

  await page.getByRole('button', { name: 'Push a bad commit' }).click();
  await page.getByText(/^Simulated chat: .*has failed/).click();
  const chat = page.getByRole('list', { name: 'Notifications, newest first' });
  const failure = chat.getByRole('listitem').filter({ hasText: 'has failed' });
  expect(await failure.innerText()).toMatch(/The sync of shop-staging-\S+ failed: .*\(Job\/.*\n[0-9a-f]{7} Release /);
  await photograph(page, 'demo-chat');
  expect(await violations(page)).toEqual([]);

  await failure.getByRole('link').click();
  await page.waitForURL(/\/waves\?set=/);
  await untilSummary(page, /Rollout 2Failed/);
  expect(errors).toEqual([]);
});
