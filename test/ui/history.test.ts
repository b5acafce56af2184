import { screen, within } from '@testing-library/react';
import { timelineOf } from '../../extension/present/history/timeline';
import { answer } from './argocd-server';
import { click, pass, server, show } from './mounting';
import { LONG_HISTORY } from './long-history';
import { HISTORY, NOW, VIEWS } from './views';

const openHistory = () => click('History', { role: 'tab' });
const tracks = () =>
  screen
    .getAllByRole('row')
    .slice(1)
    .map(({ textContent }) => textContent);
const asked = () => server.proxied.filter(({ pathname }) => pathname.endsWith('/history')).length;

beforeEach(() => show(VIEWS.running));

test('the open rollout’s timeline grows, and an ended one shows where it stopped', async () => {
  await openHistory();
  await pass(5000);
  expect(tracks()).toEqual(['Preparing Passed, 2s', 'dev Passed, 18s', 'canary Running, 50s', 'prod Pending']);
  await click(/^Rollout 6/);
  expect(tracks()).toEqual(['Preparing Passed, 2s', 'dev Passed, 18s', 'canary Failed, 22s', 'prod Not reached']);
  expect(screen.queryByText('The smoke test failed.')).not.toBeNull();
});

test('the time before an approval is told from that of the syncs', async () => {
  await openHistory();
  await click(/^Rollout 5/);
  expect(tracks()[3]).toBe('prod Passed, 5m 0s (2m 0s to approve)');
  const bars = [...screen.getAllByRole('row')[4].querySelectorAll('[style]')];
  expect(bars.map(({ style }) => [style.left, style.width])).toEqual([
    ['25%', '75%'],
    ['25%', '30%'],
  ]);
});

test('no bar runs backwards when the browser’s clock is behind', () => {
  expect(timelineOf(HISTORY.rollouts[0], [], NOW - 3_600_000).tracks[2].span).toEqual({ from: 20_000, to: 20_000 });
});

test('it says who did what, without the name of a hidden Application', async () => {
  await openHistory();
  const deeds = within(screen.getByRole('region', { name: 'Who did what' })).getAllByRole('listitem');
  expect(deeds.map((deed) => deed.children[1].textContent.trim())).toEqual([
    'on-call retried the rollout The test database was down',
    'on-call held an Application',
    'release-engineer approved prod',
  ]);
});

test('it is asked for only while it is shown', async () => {
  server.history = { rollouts: [], deeds: [] };
  await pass(3000);
  await openHistory();
  expect(screen.getByRole('tabpanel').textContent).toMatch(/no rollout.*Nobody/);
  await click('Rollout', { role: 'tab' });
  await pass(3000);
  expect(asked()).toBe(1);
});

test('it names the time zone', async () => {
  jest.spyOn(Intl, 'DateTimeFormat').mockReturnValue({ resolvedOptions: () => ({ timeZone: 'Asia/Tokyo' }) });
  await openHistory();
  expect(screen.getByRole('tabpanel').textContent).toContain('Times are in your time zone, Asia/Tokyo.');
});

test('in an outage it says that it cannot be read, and comes when the backend is back', async () => {
  server.intercept = () => answer(502);
  await pass(1000);
  await openHistory();
  expect(screen.getByRole('tabpanel').textContent).toContain('The history cannot be read just now');
  server.intercept = () => undefined;
  await pass(3000);
  expect(screen.getByRole('tabpanel').textContent).toMatch(/^Times.*Rollout 7/);
});

describe('a long history', () => {
  const wentOut = () =>
    [...screen.getByRole('group', { name: 'What went out' }).querySelectorAll('dt, dd')].map(({ textContent }) =>
      textContent.replace(/ \w{3} \d+, [\d:]+.*$/, ''),
    );

  beforeEach(async () => {
    server.history = LONG_HISTORY;
    await openHistory();
  });

  test('shows the last release at once, with who approved what, and says what was dropped', async () => {
    expect(screen.getByRole('tabpanel').textContent).toMatch(
      /Kept as the last to release or sync prod\..*No longer kept: rollouts 1, 3 to 23\./,
    );
    await click(/^Rollout 2 /);
    expect(wentOut()).toEqual([
      'dev',
      'First sync, at aaaaaaa: shop-dev',
      'prod',
      'Approved by ann',
      'From 0000000 to aaaaaaa: shop-eu, shop-us',
    ]);
  });

  test('a retry names the approver of the first attempt, and counts all its failures', async () => {
    await click(/^Rollout 29/);
    expect(wentOut()).toEqual([
      'prod',
      'Approved by bob in rollout 28',
      'From aaaaaaa to bbbbbbb: shop-eu (failed)',
      'Again at bbbbbbb: shop-us',
      'and 58 more',
    ]);
    expect(screen.queryByText('60 Applications failed. The reasons of the first 2 are kept.')).not.toBeNull();
    expect(tracks()[1]).toBe('dev Nothing to sync, 10s');
  });

  test('a rollback tells the waves that it took back from those that it left alone or could not move', () => {
    expect(tracks().slice(1)).toEqual([
      'asia Untouched',
      'prod Rolled back, but for 1, 10s',
      'qa Not rolled back, 10s',
      'dev Rolled back, 10s',
    ]);
  });
});

test('a start is listed with the rollout that it opened, and not with the one before', async () => {
  const [opened, before] = HISTORY.rollouts;
  server.history = { ...HISTORY, deeds: [{ action: 'start', by: 'ann', at: opened.startedAt, rollout: before.name }] };
  await openHistory();
  expect(screen.getByRole('region', { name: 'Who did what' }).textContent).toMatch(/ann started a rollout +Rollout 7$/);
});
