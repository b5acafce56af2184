import { screen, within } from '@testing-library/react';
import { moment } from '../../extension/present/format';
import { answer } from './argocd-server';
import { click, pass, server, show, type } from './mounting';
import { application, HOTFIX, R1, R2, VIEWS } from './views';

const summary = () => screen.getByRole('region', { name: 'Summary' }).textContent;
const card = (name) => screen.getByLabelText(name).textContent;
const dialog = () => screen.getByRole('dialog');
const confirm = (name) => click(name, { among: within(dialog()) });
const notice = (title) => screen.getAllByRole('note').find(({ textContent }) => textContent.startsWith(title));
const WHEN = moment('2030-01-01T12:00:40.000Z');

describe('a success that left Applications behind', () => {
  beforeEach(() => show(VIEWS.behind));

  test('is not green, and counts them', () => {
    expect(summary()).toMatch(/^Rollout 72 behind/);
    expect(document.querySelector('.waves-top').className).toContain('warning');
    expect(card('shop-prod-ap')).toContain('Runs3f9c2a1Did not get8b41e07');
  });

  test('has a way to catch each up', async () => {
    const among = within(notice('2 Applications are behind'));
    await click('Release shop-prod-us', { among });
    await confirm('Release');
    await click('Catch up', { among });
    await confirm('Start');
    expect(server.posted()).toMatchObject([{ action: 'release', application: 'shop-prod-us' }, { action: 'start' }]);
  });

  test('says who holds one, and why', () => {
    expect(card('shop-prod-us')).toMatch(/Held by on-call.*The disk is full/);
  });

  test('names the sets that wait for it, and counts a hidden one', () => {
    expect(notice('2 sets wait for this one').textContent).toMatch(/checkout and 1 more$/);
  });
});

test('under a pause, no catch-up is offered or promised before its end', async () => {
  await show({ ...VIEWS.behind, paused: true, offers: ['resume'] });
  expect(notice('2 Applications are behind').textContent).toMatch(/released, after the pause.*up, after the pause\.$/);
});

test('after an abort, each card says what it runs, and none is pending', async () => {
  await show(VIEWS.aborted);
  expect(card('shop-canary')).toMatch(/Synced, not passed.*Runs8b41e07/);
  expect(card('shop-prod-eu')).toMatch(/Not reached.*Runs3f9c2a1Did not get8b41e07/);
  expect(screen.getByLabelText('Waves').textContent).not.toMatch(/pending/i);
  expect(summary()).toMatch(new RegExp(`Aborted by on-call.*${WHEN}.*Wrong branch`));
});

test('a card tells a sync that applied only part, and an Application that was never synced', async () => {
  const applications = [
    application('shop-a', 'failed', { runsInPart: true }),
    application('shop-b', 'pending', { runs: [], from: [] }),
  ];
  await show({ ...VIEWS.failed, waves: [{ ...VIEWS.failed.waves[1], applications }] });
  expect(card('shop-a')).toContain('Runs8b41e07 in part');
  expect(card('shop-b')).toContain('RunsNever syncedGets8b41e07');
});

describe('a pause in a bake, with a newer commit', () => {
  test('says who, why, and which commit waits', async () => {
    await show(VIEWS.pausedInBake);
    expect(summary()).toMatch(/Paused by on-call.*Incident 4711.*A newer change is waiting: c0ffee5/);
  });

  test('is resumed at the rollout’s own revision, with the newer one to follow', async () => {
    await show(VIEWS.pausedInBake);
    await click('Resume');
    expect(dialog().textContent).toMatch(/goes on towards 8b41e07\. A later rollout brings the newer change c0ffee5/);
  });

  test('is resumed at the newer revision under onNewChange: restart', async () => {
    await show({ ...VIEWS.pausedInBake, inFlight: [{ ...VIEWS.pausedInBake.inFlight[0], restarts: true }] });
    await click('Resume');
    expect(dialog().textContent).toContain('The waves start again with the newer change c0ffee5');
    expect(dialog().textContent).not.toContain('8b41e07');
  });
});

test('a resume after the revert does not advise one', async () => {
  await show({ ...VIEWS.rolledBack, takenBack: { rollout: 'shop-7', isReverted: true } });
  await click('Resume');
  expect(dialog().textContent).not.toMatch(/revert/i);
});

test('a rollback names each target, and lists a held Application as left', async () => {
  const applications = [
    application('shop-a', 'passed', { undo: 'yes', undoTo: [R1] }),
    application('shop-b', 'passed', { undo: 'yes', undoTo: [HOTFIX] }),
    application('shop-c', 'passed', { undo: 'cannot', held: true }),
  ];
  await show({ ...VIEWS.checkFailed, waves: [{ ...VIEWS.checkFailed.waves[0], applications }] });
  await click('Roll back');
  const groups = within(dialog()).getAllByRole('group');
  expect(groups.map(({ textContent }) => textContent)).toEqual([
    'Taken back to 3f9c2a1: 1 Applicationshop-a',
    'Taken back to c0ffee5: 1 Applicationshop-b',
    'Held or deferred, and left as they are: 1 Applicationshop-c',
  ]);
});

describe('a typed revision', () => {
  async function start(text) {
    await show(VIEWS.succeeded);
    await click('New rollout');
    type(/^Revision/, text);
    await confirm('Start');
  }

  test.each([
    [R1.slice(0, 7), R1],
    [` ${R2.slice(0, 12).toUpperCase()} `, R2],
    [HOTFIX, HOTFIX],
    ['1.4.0', '1.4.0'],
  ])('%j is sent as %s', async (text, revision) => {
    await start(text);
    expect(server.posted()).toMatchObject([{ action: 'start', revision }]);
  });

  test.each([
    ['abcdef1', 'does not know the rest of that SHA'],
    ['main', 'A branch, a tag or a range can move'],
  ])('%j is not sent, and the dialog says why', async (text, why) => {
    await start(text);
    expect(server.posted()).toEqual([]);
    expect(dialog().textContent).toContain(why);
  });
});

test('a wave that needs two people says who they must be, and who has approved', async () => {
  await show(VIEWS.halfApproved);
  expect(summary()).toContain('1 of 2 approvals: on-call.');
  expect(screen.getByRole('listitem', { name: /prod$/ }).textContent).toMatch(/2 .*sre/);
  await click('Approve prod');
  expect(dialog().textContent).toMatch(/This lets rollout 7.*1 of 2 approvals: on-call/);
});

test('the first of two approvers is told that it is not enough', async () => {
  await show({ ...VIEWS.halfApproved, inFlight: [{ ...VIEWS.halfApproved.inFlight[0], approvals: undefined }] });
  await click('Approve prod');
  expect(dialog().textContent).toContain('With 1 more approval after yours');
});

test('a time in a sentence is in the reader’s zone', async () => {
  const message = 'Waiting for canary to stay healthy until 2030-01-01T12:00:40Z.';
  await show({ ...VIEWS.baking, reason: { code: 'Baking', message } });
  expect(summary()).toContain(`until ${WHEN}.`);
});

test('a failure is noted with the Application that failed, not the one that opened the rollout', async () => {
  const reason = { code: 'SyncFailed', message: 'The sync failed.', about: 'shop-canary' };
  await show({ ...VIEWS.failed, rollout: { ...VIEWS.failed.rollout, reason } });
  expect(summary()).toMatch(/^Rollout 7FailedAt shop-canary/);
  expect(summary()).not.toContain('shop-dev-eu');
});

test('while the backend is down no action is offered, and afterwards each is again', async () => {
  const usable = () =>
    within(screen.getByRole('region', { name: 'Summary' }))
      .getAllByRole('button')
      .filter((button) => !button.hasAttribute('aria-disabled'));
  await show(VIEWS.awaitingApproval);
  server.intercept = () => answer(502);
  await pass(5000);
  expect(usable()).toEqual([]);
  expect(summary()).toContain('The backend does not answer');
  server.intercept = () => undefined;
  await pass(30_000);
  expect(usable()).toHaveLength(5);
});
