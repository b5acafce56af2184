import { fireEvent, screen, within } from '@testing-library/react';
import { click, pass, server, show, type } from './mounting';
import { R1, R2, VIEWS } from './views';

const summary = () => screen.getByRole('region', { name: 'Summary' });
const card = (name) => screen.getByLabelText(name, { selector: 'li' });
const names = (element = document.body) =>
  [...element.querySelectorAll('a:not([target])')].map((link) => link.textContent);
const wave = (name) => screen.getByLabelText(new RegExp(`^Wave .*: ${name}$`), { selector: 'li' });
const shownWaves = () => [...screen.getByLabelText('Waves').children].map((each) => each.getAttribute('aria-label'));

test.each([
  ['unmanaged', 'Not managed'],
  ['invalid', 'Invalid rules'],
  ['observing', 'Observing'],
  ['idle', 'Idle'],
  ['preparing', 'Preparing'],
  ['running', 'Running'],
  ['waiting', 'Waiting'],
  ['paused', 'Paused'],
  ['succeeded', 'Succeeded'],
  ['failed', 'Failed'],
  ['aborted', 'Aborted'],
  ['superseded', 'Superseded'],
])('%s: the top line has the phase in words, and the reason', async (state, phase) => {
  await show(VIEWS[state]);
  expect(within(summary()).getAllByRole('definition')[0].textContent).toBe(phase);
  expect(within(summary()).getByRole('status').textContent).toContain(VIEWS[state].reason.message);
  expect(document.body.textContent).not.toMatch(/undefined|NaN|null/);
});

describe('the top line', () => {
  test('has the pins, the progress and the time so far', async () => {
    await show(VIEWS.running);
    for (const text of ['Rollout 7', '8b41e07', 'shop @ main', '2 of 6', '1 of 3 waves', '1m 5s']) {
      expect(within(summary()).queryByText(text)).not.toBeNull();
    }
    expect(within(summary()).getByRole('link').href).toBe(`https://github.com/example/shop/commit/${R2}`);
    expect(summary().textContent).not.toMatch(/newer change|Paused/);
  });

  test('stops the clock at the end, and counts what was set aside', async () => {
    await show(VIEWS.succeeded);
    for (const text of ['42s', '2 of 3', '2 of 2 waves, 1 set aside'])
      expect(within(summary()).queryByText(text)).not.toBeNull();
  });

  test.each([
    [VIEWS.waiting, 'A newer change is waiting'],
    [{ ...VIEWS.succeeded, paused: true }, 'The set is paused'],
    [VIEWS.multiSource, 'shop @ 1.*, values @ HEAD'],
  ])('says what else matters: %#', async (view, text) => {
    await show(view);
    expect(summary().textContent).toContain(text);
  });

  test('tells the state of the set from the outcome of its last rollout', async () => {
    await show({ ...VIEWS.succeeded, phase: 'Invalid' });
    expect(summary().textContent).toMatch(/^StatusInvalid rulesRollout 7: Succeeded/);
  });

  test('names a phase that it does not know', async () => {
    await show({ ...VIEWS.running, phase: 'Hibernating' });
    expect(summary().textContent).toContain('Hibernating');
  });
});

describe('the waves', () => {
  test('stand in order, each with its state, counts and pace', async () => {
    await show(VIEWS.running);
    const waves = [...screen.getByRole('list', { name: 'Waves' }).children];
    expect(waves.map((wave) => names(wave))).toEqual([
      ['shop-dev-eu', 'shop-dev-us'],
      ['shop-canary'],
      ['shop-prod-eu', 'shop-prod-us', 'shop-prod-ap'],
    ]);
    expect(waves[1].textContent).toMatch(
      /^Wave 2 of 3RunningcanaryReleased 3f9c2a11\ssyncingAll at once, until healthy/,
    );
    expect(waves[2].textContent).toContain('2 at a time');
  });

  test('show all that is known of an Application', async () => {
    await show(VIEWS.failed);
    const canary = within(card('shop-canary'));
    for (const text of ['Failed', 'Synced', 'Degraded', 'eu-1', 'rule 1', 'The smoke test failed.']) {
      expect(canary.queryByText(text)).not.toBeNull();
    }
    expect(card('shop-canary').textContent).toContain('Runs8b41e07Before3f9c2a1');
    expect(canary.getByTitle(R1).href).toBe(`https://github.com/example/shop/commit/${R1}`);
    expect(canary.getByText('shop-canary').href).toBe('http://localhost/cd/applications/argocd/shop-canary');
    expect(card('shop-dev-eu').textContent).toContain('in-cluster');
  });

  test('pair revisions by source', async () => {
    await show(VIEWS.multiSource);
    const lines = within(card('shop-canary')).getAllByRole('definition').slice(2, 6);
    expect(lines.map((line) => line.textContent)).toEqual(['1.3.0', '3f9c2a1', '1.4.0', '8b41e07']);
  });

  test('leave newcomers and those left out apart', async () => {
    await show(VIEWS.waiting);
    expect(names(screen.getByRole('region', { name: 'Newcomers' }))).toEqual(['shop-prod-sa']);
    expect(names(screen.getByRole('region', { name: 'Left out' }))).toEqual(['shop-sandbox']);
  });

  test('have their gates', async () => {
    await show(VIEWS.succeeded);
    expect(wave('dev').textContent).toContain('No approval needed');
    expect(wave('prod').textContent).toContain('Approved by release-engineer');
  });

  test('count what the user may not see', async () => {
    await show(VIEWS.partlyHidden);
    expect(within(wave('prod')).queryByText('3 hidden')).not.toBeNull();
    expect(screen.getByRole('note').textContent).toContain('3 more Applications that you may not see');
  });

  test('keep the cards of a small wave in place, but for failures', async () => {
    const big = VIEWS.fiveThousand.waves[2];
    const applications = [0, 800, 1200, 1499].map((index) => big.applications[index]);
    await show({ ...VIEWS.running, waves: [{ ...big, applications }] });
    expect(names()).toEqual([1499, 0, 800, 1200].map((index) => `shop-prod-eu-${index}`));
  });
});

describe('a large fleet', () => {
  const cells = (name) => [...wave(name).querySelectorAll('[role=group] button')].map((cell) => cell.title);

  test('has grids with counts and failures first, a page at a time', async () => {
    await show(VIEWS.fiveThousand);
    const prod = within(wave('prod-eu'));
    expect(prod.queryByText('1 failed, 250 syncing, 250 verifying, 499 pending, 500 passed')).not.toBeNull();
    expect(card('shop-prod-eu-1499').textContent).toContain('The smoke test failed.');
    expect(cells('prod-eu').slice(0, 2)).toEqual(['shop-prod-eu-1499: Failed', 'shop-prod-eu-750: Syncing']);
    fireEvent.click(prod.getByLabelText('Next Applications'));
    expect(prod.queryByText('61–120 of 1,500')).not.toBeNull();
    expect(cells('prod-eu')[0]).toBe('shop-prod-eu-809: Syncing');
  });

  test('is searched by name and cluster, also in waves that are out of sight', async () => {
    await show(VIEWS.fiftyWaves);
    type('Search by name or cluster', ' RING-50- edge-39');
    expect(names()).toEqual(['shop-ring-50-39', 'shop-ring-50-79']);
    expect(shownWaves()).toEqual(['Wave 50 of 50: ring-50']);
    type('Search by name or cluster', 'nothing');
    await click('Clear the filter');
    expect(shownWaves()).toHaveLength(4);
  });

  test('is filtered by state, and the filter can be turned off when nothing is in that state any more', async () => {
    await show(VIEWS.sixty);
    await click('Failed 1');
    expect(names()).toEqual(['shop-prod-eu-29']);
    server.view = VIEWS.succeeded;
    await pass(1000);
    await click('Failed 0');
    expect(names()).toHaveLength(4);
  });

  test('of fifty waves shows those around the present one, until another is chosen', async () => {
    await show(VIEWS.fiftyWaves);
    expect(screen.getByLabelText('Go to a wave').children).toHaveLength(50);
    expect(shownWaves()[1]).toBe('Wave 23 of 50: ring-23');
    fireEvent.click(screen.getByLabelText('Wave 50: ring-50, pending'));
    expect(shownWaves()[3]).toBe('Wave 50 of 50: ring-50');
    fireEvent.click(screen.getByText('Follow the rollout'));
    expect(shownWaves()[1]).toBe('Wave 23 of 50: ring-23');
  });
});

test('auto-sync is an alert, ahead of other diagnostics', async () => {
  await show(VIEWS.autoSync);
  expect(screen.getByRole('alert').textContent).toMatch(/^Auto-sync ignores.*shop-canary.*automated.enabled: true/);
  expect(screen.getAllByRole('note')).toHaveLength(2);
  fireEvent.click(screen.getByText('Show all 4 diagnostics'));
  expect(screen.getAllByRole('note')).toHaveLength(3);
});

test('an error in the annotations is an alert', async () => {
  await show(VIEWS.invalid);
  expect(screen.getByRole('alert').textContent).toContain('unknown field "wieght"');
});

test('markup from the cluster is shown as text, and cannot steer a link', async () => {
  await show(VIEWS.markup);
  expect(document.querySelector('img')).toBeNull();
  for (const what of 'reason diagnostic wave /../name? failure cluster rule revision trigger branch pin approver endpoint query answer'.split(
    ' ',
  )) {
    expect(document.body.textContent).toContain(`<img src=x onerror=alert(1)>${what}`);
  }
  expect(screen.getByRole('link').href).toMatch(/^http:\/\/localhost\/cd\/applications\/argocd\/[^/?]+$/);
});

test('that auto-sync is held is said after the warnings, and before other notes', async () => {
  await show(VIEWS.autoSyncHeld);
  expect(screen.getAllByRole('note').map(({ textContent }) => textContent)).toEqual([
    expect.stringMatching(/^Warning.*cannot generate shop-asia/),
    expect.stringMatching(/^Auto-sync is held.*shows it as off/),
    expect.stringMatching(/^Note/),
  ]);
});
