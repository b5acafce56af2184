import { fireEvent, screen, within } from '@testing-library/react';
import { timelineOf } from '../../extension/present/history/timeline';
import * as contract from '../../server/contract/commands';
import { click, server, show, type } from './mounting';
import { DENIAL, denying, dependency, HISTORY, HOTFIX, NOW, VIEWS } from './views';

const dialog = () => screen.queryByRole('dialog');
const inDialog = (name) => click(name, { among: within(dialog()) });
const sent = () => server.posted().map((body) => contract.command.parse(body));
const passedOver = () =>
  within(screen.getByRole('list', { name: 'It passes over' }))
    .getAllByRole('listitem')
    .map(({ textContent }) => textContent);
const rollout = 'shop-7';

async function promote(view, wave = 'prod') {
  await show(view);
  await click(`Actions of the wave ${wave}`);
  await inDialog('Promote');
}

test.each([
  ['wavePaused', ['Resume prod'], 'Resume prod?', { action: 'resume', rollout, wave: 30 }],
  ['wavePinned', ['Release canary'], 'Release canary?', { action: 'release', rollout, wave: 20 }],
  ['promoted', ['Actions of the wave prod', 'Release'], 'Release prod?', { action: 'release', rollout, wave: 20 }],
])('%s: %p is about the wave, and not the set or an Application', async (state, path, title, command) => {
  await show(VIEWS[state]);
  for (const name of path) await click(name);
  expect(within(dialog()).getByRole('heading').textContent).toBe(title);
  await inDialog(title.split(' ')[0]);
  expect(sent()).toEqual([command]);
});

test('a wave is paused whatever rollout has opened since', async () => {
  await show(VIEWS.promotable);
  await click('Actions of the wave canary');
  await inDialog('Pause');
  await inDialog('Pause');
  expect(sent()).toEqual([{ action: 'pause', wave: 20 }]);
});

test.each([
  ['wavePaused', /: prod$/, 'Paused'],
  ['wavePinned', /: canary$/, 'Pinned at c0ffee5'],
])('%s marks its wave', async (state, name, mark) => {
  await show(VIEWS[state]);
  expect(screen.getByRole('listitem', { name }).querySelector('.waves-stops').textContent).toBe(mark);
  expect(document.querySelectorAll('.waves-stops')).toHaveLength(1);
});

test('a promotion shows what it passes over, and is not sent without a comment', async () => {
  await promote({ ...VIEWS.promotable, paused: true });
  expect(passedOver()).toEqual([
    '1 earlier wave, with any bakes and checks: canary',
    'The approval of prod',
    '1 check of prod: main',
    'The bake of prod, 1m 30s',
    'The pause of the set, which stays',
    'The pause of prod, which stays',
  ]);
  expect(dialog().textContent).toContain('This supersedes rollout 7.');
  type(/^Comment/, '  ');
  await inDialog('Promote');
  fireEvent.submit(dialog().querySelector('form'));
  expect(sent()).toEqual([]);
  type(/^Comment/, 'Checkout is down');
  await inDialog('Promote');
  expect(sent()).toEqual([{ action: 'promote', rollout, wave: 30, comment: 'Checkout is down' }]);
});

test('another revision has passed no wave and no dependency, and is sent without the rollout', async () => {
  await promote({ ...VIEWS.promotable, dependencies: [dependency('database', 'passed')] });
  expect(passedOver().join()).not.toContain('database');
  fireEvent.click(screen.getByLabelText(/^Another revision/));
  expect(passedOver().slice(0, 2)).toEqual([
    '2 earlier waves, with any bakes and checks: dev, canary',
    'The wait for database',
  ]);
  type(/^Comment/, 'Fix');
  await inDialog('Promote');
  expect(sent()).toEqual([]);
  type(/^Revision/, ` ${HOTFIX} `);
  await inDialog('Promote');
  expect(sent()).toEqual([{ action: 'promote', revision: HOTFIX, wave: 30, comment: 'Fix' }]);
});

test('a revision that was typed is not sent once the rollout is chosen again', async () => {
  await promote(VIEWS.promotable);
  fireEvent.click(screen.getByLabelText(/^Another revision/));
  type(/^Revision/, HOTFIX);
  fireEvent.click(screen.getByLabelText('The change of rollout 7: 8b41e07'));
  type(/^Comment/, 'Fix');
  await inDialog('Promote');
  expect(sent()).toEqual([{ action: 'promote', rollout, wave: 30, comment: 'Fix' }]);
});

test.each([
  ['the wave is pinned', VIEWS.promoted],
  ['the latest is a rollback', { ...VIEWS.promotable, rollout: VIEWS.rolledBack.rollout }],
  ['the latest is not frozen', { ...VIEWS.promotable, rollout: { ...VIEWS.promotable.rollout, counts: undefined } }],
])('only a revision can be promoted if %s', async (_, view) => {
  await promote(view);
  expect(screen.queryByRole('radio')).toBeNull();
  expect(screen.queryByLabelText('Revision (required)')).not.toBeNull();
});

test('without the override permission, the button says why and opens nothing', async () => {
  await promote(denying(VIEWS.promotable, { promote: DENIAL }));
  expect([screen.queryByLabelText(/^Comment/), screen.getByRole('tooltip', { hidden: true }).textContent]).toEqual([
    null,
    DENIAL,
  ]);
});

test('a promotion is not shown as a success of the whole set', async () => {
  await show(VIEWS.promoted);
  expect(screen.getByRole('region', { name: 'Summary' }).textContent).toMatch(/^Promotion 7Promoted.*1 of 1 wave/);
});

test('the history tells of promotions and of a wave’s pause', async () => {
  const [, , done] = HISTORY.rollouts;
  const deed = (action) => ({ action, by: 'ann', at: done.startedAt, rollout: done.name, wave: 30 });
  server.history = {
    rollouts: [{ ...done, promotes: 30, phase: 'Promoted' }],
    deeds: ['promote', 'pause', 'resume'].map(deed),
  };
  await show(VIEWS.promoted);
  await click('History', { role: 'tab' });
  expect(screen.getByRole('list', { name: 'Rollouts' }).textContent).toMatch(/^Promotion 5 Promoted.*Promoted toprod/);
  expect(screen.getAllByRole('cell').map(({ textContent }) => textContent.trim())).toEqual([
    'Passed, 2s',
    'Untouched',
    'Untouched',
    'Passed, 5m 0s',
  ]);
  const deeds = within(screen.getByRole('region', { name: 'Who did what' })).getAllByRole('listitem');
  expect(deeds.map((each) => each.children[1].textContent.trim())).toEqual([
    'ann promoted a change to prod',
    'ann paused the wave prod',
    'ann resumed the wave prod',
  ]);
});

test('a wave’s pause is not drawn as a wait for its approval', () => {
  const [, , done] = HISTORY.rollouts;
  const waitAfter = (action) => timelineOf(done, [{ ...HISTORY.deeds[2], action }], NOW).tracks[3].wait;
  expect([waitAfter('approve'), waitAfter('pause')]).toEqual([expect.anything(), undefined]);
});
