import { join } from 'node:path';
import { launchChromium, openPage, photograph, summaryOf, untilSummary, violations } from '../support/browser';
import { startChild } from '../support/child';
import { answerAbout, deployment, resource } from '../support/rendering-argocd';
import { application, R1, R2, VIEWS } from '../ui/views';
import { startStandIn } from './stand-in';

const PROGRAM = join(__dirname, '..', '..', 'dist', 'argocd-waves.cjs');

let browser, page, errors, stop;

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());
afterEach(async () => {
  await page?.context().close();
  await stop?.();
  expect(errors).toEqual([]);
});

const changes = () => page.getByRole('region', { name: 'Changes' });
const click = (name) => page.getByRole('button', { name, exact: true }).click();

async function expectSound(name) {
  await photograph(page, `changes-${name}`);
  expect(await violations(page, '.waves-tab')).toEqual([]);
  const overflow = (dialog) =>
    [dialog, dialog.querySelector('.waves-changes-body')].map((box) => box.scrollWidth - box.clientWidth);
  expect(await page.getByRole('dialog').evaluate(overflow)).toEqual([0, 0]);
}

test('the demo shows what an approval changes, of a wave and of a lane', async () => {
  const demo = startChild(process.execPath, [PROGRAM, 'demo', '--port', '0'], {});
  stop = () => demo.stop('SIGKILL');
  let url;
  await demo.until('the demo to print its address', () => (url = /http:\S+/.exec(demo.log())?.[0]));
  ({ page, errors } = await openPage(browser));
  await page.goto(url);
  await untilSummary(page, /Rollout 1Succeeded/);
  await click('Push a commit');
  await untilSummary(page, /Rollout 2Waiting.*approve prod/);
  await summaryOf(page).getByRole('button', { name: 'Approve prod' }).click();
  await changes().getByText('5 of 5 Applications would change.').waitFor();
  await changes().getByText('Release 1.1.0').waitFor();
  expect(await changes().getByRole('list', { name: 'Images' }).textContent()).toBe(
    'registry.example.com/app 1.0.0 → 1.1.0 All 5 Applications',
  );
  await expectSound('demo');

  await page.goto(`${url}applicationsets/argocd/services`);
  await click('Push a commit to every service');
  await click('Approve 4 lanes');
  await page.getByLabel('Changes of').selectOption('search');
  await changes().getByRole('listitem', { name: 'Deployment services-search-prod' }).waitFor();
  await expectSound('demo-lanes');
}, 300_000);

test.each([
  [16, 'dark', 1440],
  [19, 'light', 390],
] as const)(
  'a wave of 500 fills in, and its buttons stay where they are: React %i, %s, %i wide',
  async (react, theme, width) => {
    const host = await startStandIn(react);
    stop = host.stop;
    const { waves } = VIEWS.awaitingApproval;
    const applications = Array.from({ length: 500 }, (_, index) => application(`shop-prod-${index}`, 'pending'));
    host.state.view = { ...VIEWS.awaitingApproval, waves: waves.with(2, { ...waves[2], applications }) };
    const render = (name, revision) => {
      if (name === 'shop-prod-7') throw new Error(`helm template ${'x'.repeat(900)} failed: a value is missing`);
      const isNew = revision === R2;
      const config = resource('ConfigMap', name, {
        'app.ini': `[log]\nlevel = ${isNew ? 'debug' : 'info'}\n${'long'.repeat(60)}\n`,
      });
      return [
        deployment(name, `ghcr.io/example/shop:${isNew ? '1.1' : '1.0'}`),
        ...(name === 'shop-prod-3' ? [config] : []),
      ];
    };
    const edit = ({ metadata, status }) => void (metadata.name === 'shop-prod-5' && (status.sync.revision = R1));
    const argocd = (url) => ({
      repoURL: host.state.view.streams[0].repoURL,
      runs: R1,
      head: url.pathname.includes('-5/') ? R1 : R2,
      render,
      edit,
    });

    ({ page, errors } = await openPage(browser, { viewport: { width, height: 900 } }));
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route(/api\/v1\/applications\/./, async (route) => {
      const url = new URL(route.request().url());
      if (/prod-\d\d/.test(url.pathname)) await released;
      const [status, json] = answerAbout(url, argocd(url));
      await route.fulfill({ status, json });
    });
    await page.goto(host.url(theme));
    await click('Approve prod');
    const approve = page.getByRole('dialog').locator('[type=submit]');
    const place = await approve.boundingBox();
    await changes().getByText('10 of 500').waitFor();
    await expectSound(`filling-${theme}`);

    release();
    await changes()
      .getByText('499 of 500 Applications would change. 1 could not be compared.')
      .waitFor({ timeout: 200_000 });
    expect(await changes().getByRole('list', { name: 'Manifests' }).getByRole('listitem').count()).toBe(2);
    expect((await approve.boundingBox()).y).toBe(place.y);
    await changes().getByText('has since dropped this change').waitFor();
    await changes().getByRole('listitem', { name: 'ConfigMap shop-prod-3' }).scrollIntoViewIfNeeded();
    await expectSound(`filled-${theme}`);
    await approve.click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(host.state.commands).toEqual([{ action: 'approve', rollout: 'shop-7', wave: 30 }]);
  },
  300_000,
);
