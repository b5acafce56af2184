import { screen, within } from '@testing-library/react';
import { timelineOf } from '../../extension/present/history/timeline';
import { click, pass, server, show } from './mounting';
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
