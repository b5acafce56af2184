import { fireEvent, screen, within } from '@testing-library/react';
import { answerAbout, deployment } from '../support/rendering-argocd';
import { answer, hang } from './argocd-server';
import { click, pass, server, show, type } from './mounting';
import { application, R1, R2, VIEWS } from './views';

const R3 = 'c'.repeat(40);
const TAGS = { [R1]: '1.0', [R2]: '1.1' };

let argocd, asked, intercept;

beforeEach(() => {
  const render = (name, revision) => [deployment(name, `shop:${TAGS[revision] ?? revision.slice(0, 7)}`)];
  argocd = { repoURL: VIEWS.running.streams[0].repoURL, runs: R1, head: R2, render };
  [asked, intercept] = [[], () => undefined];
  const others = globalThis.fetch;
  globalThis.fetch = async (href, request) => {
    const url = new URL(href);
    const found = answerAbout(url, argocd);
    if (!found) return others(href, request);
    asked.push({ url, signal: request.signal });
    return intercept(url, request) ?? answer(...found);
  };
});

const changes = () => screen.getByRole('region', { name: 'Changes' });
const dialog = () => within(screen.getByRole('dialog'));
const status = () => within(changes()).getByRole('status').parentElement.textContent;

function withProd(applications, rest = {}) {
  const { waves } = VIEWS.awaitingApproval;
  return { ...VIEWS.awaitingApproval, waves: waves.with(2, { ...waves[2], applications, ...rest }) };
}

test('the approval has the commit, the link to the comparison, the image and one diff for all', async () => {
  await show(VIEWS.awaitingApproval);
  expect(asked).toEqual([]);
  await click('Approve prod');
  expect(status()).toBe('3 of 3 Applications would change.');
  expect(dialog().getByRole('list', { name: 'Revisions of shop @ main' }).textContent).toMatch(
    /^8b41e07 Commit 8b41 shop-team, Jan 1/,
  );
  expect(dialog().getByRole('link', { name: 'Compare 3f9c2a1 → 8b41e07' }).href).toBe(
    `https://github.com/example/shop/compare/${R1}...${R2}`,
  );
  expect(dialog().getByRole('list', { name: 'Images' }).textContent).toBe('shop 1.0 → 1.1 All 3 Applications');
  const diff = dialog().getByRole('listitem', { name: 'Deployment shop-prod-ap' });
  expect(diff.textContent).toMatch(/- +- image: shop:1.0\n\+ +- image: shop:1.1\n/);
  await click('All 3 Applications', { among: within(diff) });
  expect(diff.textContent).toContain('shop-prod-ap, shop-prod-eu, shop-prod-us');

  const before = asked.length;
  type(/^Comment/, 'Fine');
  await pass(5000);
  expect([asked.length, server.posted()]).toEqual([before, []]);
});

test('a wave of 500 opens at once, fills in, and asks no more once the dialog is closed', async () => {
  intercept = (url, request) => (/shop-\d\d\d/.test(url.pathname) ? hang(request) : undefined);
  await show(withProd(Array.from({ length: 500 }, (_, index) => application(`shop-${index}`, 'pending'))));
  await click('Approve prod');
  expect(status()).toBe('Comparing 0 of 500');
  await pass(300);
  expect(status()).toBe('Comparing 100 of 500');
  expect(dialog().getByRole('list', { name: 'Images' }).textContent).toBe('shop 1.0 → 1.1 100 Applications');

  const before = asked.length;
  await click('Cancel');
  await pass(60_000);
  const hanging = asked.filter(({ url }) => /shop-\d\d\d/.test(url.pathname));
  expect([asked.length, ...hanging.map(({ signal }) => signal.aborted)]).toEqual([before, true, true, true]);
});

test('without a diff it says why, asks again on request, and can be approved', async () => {
  intercept = () => answer(500, { message: 'rpc error: code = Unavailable desc = <b>connection</b> refused' });
  await show(VIEWS.awaitingApproval);
  await click('Approve prod');
  expect(status()).toBe('3 Applications could not be compared.');
  expect(dialog().getByRole('list', { name: 'Not compared' }).textContent).toContain(
    'Argo CD says: <b>connection</b> refused',
  );

  intercept = ({ pathname }) =>
    pathname.includes('prod-us') ? answer(403, { message: 'permission denied' }) : undefined;
  await click('Try again');
  expect(status()).toBe('2 of 3 Applications would change. 1 could not be compared.');
  await click('Approve', { among: dialog() });
  expect(server.posted()).toMatchObject([{ action: 'approve', rollout: 'shop-7' }]);
});

test('it warns of a change that the branch has dropped, and of hidden Applications', async () => {
  argocd.head = R1;
  await show(withProd([application('shop-prod', 'pending')], { hidden: 2 }));
  await click('Approve prod');
  expect(changes().textContent).toMatch(
    /has since dropped this change.*shop-prod.*Not shown: 2 Applications that you may not get/,
  );
});

test('an older candidate has its own revision, and not the newest', async () => {
  await show(VIEWS.candidates);
  const [{ name, number, pins }] = VIEWS.candidates.inFlight;
  await click(`Details and actions of rollout ${number}`);
  await click('View changes', { among: dialog() });
  expect(dialog().getByRole('list', { name: 'Images' }).textContent).toContain(`1.0 → ${pins[0].revision.slice(0, 7)}`);
  await click('Approve prod', { among: dialog() });
  expect(dialog().getByRole('list', { name: 'Images' }).textContent).toContain(`1.0 → ${pins[0].revision.slice(0, 7)}`);
  await click('Approve', { among: dialog() });
  expect(server.posted()).toMatchObject([{ action: 'approve', rollout: name }]);
});

test('a read-only user sees the changes, and cannot approve from there', async () => {
  const { denied, inFlight } = VIEWS.readOnly;
  await show({ ...VIEWS.readOnly, inFlight: [{ ...inFlight[0], denied }] });
  await click('View changes');
  expect(status()).toBe('3 of 3 Applications would change.');
  await click('Approve prod', { among: dialog() });
  expect(dialog().getByRole('heading').textContent).toBe('What rollout 7 changes in prod');
});

test('of several lanes, the chosen one is shown, and only that is asked about', async () => {
  await show(VIEWS.lanes);
  await click(/^Approve \d+ lanes/);
  const choice = dialog().getByLabelText('Changes of');
  for (const { value, textContent: lane } of choice.options) {
    fireEvent.change(choice, { target: { value } });
    await pass(0);
    const names = new Set(asked.splice(0).map(({ url }) => url.pathname.split('/')[5]));
    const own = VIEWS.lanes.waves.at(-1).applications.filter((each) => each.lane === lane);
    expect([...names]).toEqual(own.map(({ name }) => name));
    expect(dialog().getByRole('list', { name: 'Manifests' }).textContent).toContain(own[0].name);
  }
  expect(choice.options.length).toBeGreaterThan(1);
});

test('a promotion has the changes of the rollout, or of the revision once that is typed', async () => {
  await show(VIEWS.promotable);
  await click('Actions of the wave prod');
  await click('Promote');
  expect(dialog().getByRole('list', { name: 'Images' }).textContent).toContain('1.0 → 1.1');
  await click(/Another revision/, { role: 'radio' });
  expect(screen.queryByRole('region', { name: 'Changes' })).toBeNull();
  type(/^Revision/, R3);
  await pass(0);
  expect(dialog().getByRole('list', { name: 'Images' }).textContent).toContain('1.0 → ccccccc');
  expect(changes().textContent).not.toContain('since');
});
