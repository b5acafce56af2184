import { screen, within } from '@testing-library/react';
import { LONGEST_COMMENT } from '../../extension/present/actions/intent';
import { answer, hang, refusal, UNAUTHORIZED } from './argocd-server';
import { alert, click, pass, server, show, type } from './mounting';
import { DENIAL, R1, VIEWS } from './views';
import * as contract from '../../server/contract/commands';

const dialog = () => screen.queryByRole('dialog');
const inDialog = (name) => click(name, { among: within(dialog()) });
const touched = (heading) => screen.getByRole('group', { name: heading }).textContent;
const onAction = (reply) => (server.intercept = (call) => (call.method === 'POST' ? reply(call) : undefined));
const rollout = 'shop-7';

test.each([
  ['awaitingApproval', ['Approve prod', 'Reject', 'Pause', 'Abort', 'New rollout']],
  ['failed', ['Retry', 'Pause', 'New rollout']],
  ['paused', ['Resume', 'Abort']],
  ['held', ['Release shop-canary', 'Pause', 'Abort', 'New rollout']],
  ['awaitingStart', ['Start rollout', 'Pause']],
  ['baking', ['Pause', 'Abort', 'Roll back', 'New rollout']],
  ['rollingBack', ['Pause', 'Abort']],
  ['rollbackFailed', ['Continue rollback', 'Resume']],
  ['observing', []],
])('%s: the button that ends the wait comes first, then the others that apply', async (state, labels) => {
  await show(VIEWS[state]);
  const buttons = within(screen.getByRole('region', { name: 'Summary' })).queryAllByRole('button');
  expect(buttons.map(({ textContent }) => textContent)).toEqual(labels);
});

test.each([
  ['awaitingApproval', ['Approve prod'], 'Approve', { action: 'approve', rollout, wave: 30 }],
  ['emptyWave', ['Approve prod anyway'], 'Approve', { action: 'approve', rollout, wave: 30, accept: 'empty-wave' }],
  ['running', ['Pause'], 'Pause', { action: 'pause' }],
  ['paused', ['Resume'], 'Resume', { action: 'resume', rollout }],
  ['running', ['Abort'], 'Abort', { action: 'abort', rollout }],
  ['failed', ['Retry'], 'Retry', { action: 'retry', rollout }],
  ['baking', ['Roll back'], 'Roll back', { action: 'rollback', rollout }],
  ['rollbackFailed', ['Continue rollback'], 'Continue rollback', { action: 'retry', rollout: 'shop-8' }],
  ['running', ['New rollout'], 'Start', { action: 'start', rollout }],
  ['awaitingStart', ['Start rollout'], 'Start', { action: 'start' }],
  ['failed', [/of shop-canary/, 'Skip'], 'Skip', { action: 'skip', rollout, application: 'shop-canary' }],
  ['idle', [/of shop-dev/, 'Hold'], 'Hold', { action: 'hold', application: 'shop-dev' }],
  ['held', ['Release shop-canary'], 'Release', { action: 'release', rollout, application: 'shop-canary' }],
])('%s: %p asks first, then sends a command that the backend takes', async (state, path, verb, command) => {
  await show(VIEWS[state]);
  for (const name of path) await click(name);
  expect(server.posted()).toEqual([]);
  type(/^Comment/, ' Because ');
  await inDialog(verb);
  expect(server.posted().map((body) => contract.command.parse(body))).toEqual([{ ...command, comment: 'Because' }]);
  expect(dialog()).toBeNull();
  expect(server.proxied.slice(-2)).toMatchObject([
    { headers: { 'Content-Type': 'application/json' } },
    { method: 'GET' },
  ]);
});

test('the comment is limited as the backend limits it', () => expect(LONGEST_COMMENT).toBe(contract.LONGEST_COMMENT));

test('a start takes a revision of one of several sources, and unchanged Applications', async () => {
  await show(VIEWS.multiSource);
  await click('New rollout');
  await click(/unchanged/, { role: 'checkbox' });
  type(/^Revision/, ` ${R1}`);
  type(/^Source/, '1');
  await inDialog('Start');
  expect(server.posted()).toEqual([
    { action: 'start', rollout, all: true, revision: R1, exact: true, stream: VIEWS.multiSource.streams[1] },
  ]);
});

test('an abort says whom it leaves where, and Cancel sends nothing', async () => {
  await show(VIEWS.running);
  await click('Abort');
  expect(touched('Already given 8b41e07')).toMatch(/2 Applicationsshop-dev-eushop-dev-us$/);
  expect(touched(/^Under way/)).toMatch(/1 Applicationshop-canary$/);
  expect(touched('Not reached')).toContain('3 Applications');
  await inDialog('Cancel');
  expect([dialog(), server.posted()]).toEqual([null, []]);
});

test('a denied action has its reason, and opens nothing', async () => {
  await show(VIEWS.readOnly);
  expect(screen.getByRole('button', { name: 'Approve prod', description: DENIAL }).getAttribute('aria-disabled')).toBe(
    'true',
  );
  await click('Approve prod');
  expect(dialog()).toBeNull();
  await click(/of shop-prod-eu/);
  await inDialog('Hold');
  expect(within(dialog()).getByRole('heading').textContent).toBe('shop-prod-eu');
});

test('what is confirmed is the rollout that was seen, and its refusal is shown', async () => {
  await show(VIEWS.awaitingApproval);
  await click('Approve prod');
  const newer = { ...VIEWS.running.rollout, name: 'shop-8', number: 8, phase: 'Preparing', counts: undefined };
  server.view = { ...VIEWS.awaitingApproval, phase: 'Preparing', rollout: newer, offers: [], resolution: undefined };
  await pass(1000);
  expect(screen.queryByText('Rollout 8')).not.toBeNull();
  onAction(() => refusal(409, 'stale-rollout', 'shop-7 is not the latest rollout.'));
  await inDialog('Approve');
  expect(server.posted()).toMatchObject([{ rollout }]);
  expect(alert()).toMatch(/shop-7 is not the latest rollout.*Nothing was changed/);
});

describe('a pause', () => {
  beforeEach(async () => {
    await show(VIEWS.running);
    await click('Pause');
  });

  test('is sent once however often it is clicked, and not again when no answer comes', async () => {
    onAction(hang);
    await inDialog('Pause');
    await inDialog('Sending…');
    await pass(30_000);
    expect(server.posted()).toHaveLength(1);
    expect(alert()).toContain('may have been carried out');
  });

  test('goes through another Application if the proxy refuses the first', async () => {
    onAction(({ witness }) => (witness === 'argocd:shop-canary' ? UNAUTHORIZED : undefined));
    await inDialog('Pause');
    expect(server.proxied.findLast(({ method }) => method === 'POST').witness).toBe('argocd:shop-dev');
    expect(dialog()).toBeNull();
  });

  test.each([
    [answer(200, { changed: false }), /Nothing has changed/],
    [refusal(503, 'outcome-unknown'), /cannot tell whether/],
    [refusal(403, 'permission-denied', DENIAL), /You need the sync permission/],
  ])('stays open to tell of another outcome: %#', async (reply, text) => {
    onAction(() => reply);
    await inDialog('Pause');
    expect(within(dialog()).getByRole('alert').textContent).toMatch(text);
  });
});

test('an approval that names something repeats it before it is given', async () => {
  await show(VIEWS.emptyWave);
  await click('Approve prod anyway');
  expect(screen.getByRole('dialog').textContent).toContain('No Application is in canary');
});

test('a rollout that left Applications behind says how many, and does not look like a success', async () => {
  await show(VIEWS.incomplete);
  const { textContent } = document.body;
  for (const words of ['Incomplete', 'Passed, 1 behind', 'Did not arrive']) expect(textContent).toContain(words);
  expect(textContent).not.toContain('Succeeded');
});
