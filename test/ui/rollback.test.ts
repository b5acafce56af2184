import { act, screen, within } from '@testing-library/react';
import { click, server, show } from './mounting';
import { DENIAL, denying, ROLLBACK_HISTORY, VIEWS } from './views';

const summary = () => screen.getByRole('region', { name: 'Summary' }).textContent;
const dialog = () => screen.getByRole('dialog').textContent;
const touched = (heading) =>
  within(screen.getByRole('group', { name: heading }))
    .getAllByRole('listitem')
    .map(({ textContent }) => textContent);
const waves = () => [...screen.getByLabelText('Waves').children];

describe('before a rollback', () => {
  test('the dialog says whom it takes back, whom it cannot, what it ends, and that it pauses the set', async () => {
    await show(VIEWS.withinBudget);
    await click('Roll back');
    expect(touched('Taken back to 3f9c2a1')).toEqual(['shop-dev-eu', 'shop-canary', 'shop-prod-eu', 'shop-prod-us']);
    expect(touched(/being synced now/)).toEqual(['shop-prod-us']);
    expect(touched(/^Cannot/)).toEqual(['shop-dev-us']);
    expect(dialog()).toMatch(/^Roll back shop to 3f9c2a1\?.*ends rollout 7.*terminated.*then paused/);
    expect([document.activeElement.textContent, server.posted()]).toEqual(['Cancel', []]);
  });

  test('it does not claim to end a rollout that has ended', async () => {
    await show(VIEWS.checkFailed);
    await click('Roll back');
    expect(dialog()).not.toContain('ends rollout');
  });

  test('after a rollout that synced nothing, it names the one before, to the user and to the backend', async () => {
    await show({ ...VIEWS.checkFailed, rollbackOf: 'shop-6' });
    await click('Roll back');
    expect(dialog()).toContain('takes back rollout 6, which succeeded');
    await act(async () => within(screen.getByRole('dialog')).getByRole('button', { name: 'Roll back' }).click());
    expect(server.posted()).toEqual([{ action: 'rollback', rollout: 'shop-6' }]);
  });

  test('someone who may not is told why', async () => {
    await show(denying(VIEWS.baking, { rollback: DENIAL }));
    await click('Roll back');
    expect(screen.queryByRole('dialog')).toBeNull();
    expect(screen.queryByRole('button', { name: 'Roll back', description: DENIAL })).not.toBeNull();
  });
});

describe('an open rollback', () => {
  beforeEach(() => show(VIEWS.rollingBack));

  test('says what it undoes, where it goes, and that the pause does not stop it', () => {
    expect(summary()).toMatch(/^Rollback 8Rolling back.*Back to3f9c2a1Undoes rollout 7Rolled back1 of 5/);
    expect(summary()).toContain('does not stop this rollback');
  });

  test('has steps in place of waves, with no gates, and revisions that go back', () => {
    expect(screen.getByRole('note').textContent).toMatch(/^This is a rollback.*reverse order/);
    expect(waves().map((wave) => wave.getAttribute('aria-label'))).toEqual([
      'Step 1 of 3: prod',
      'Step 2 of 3: canary',
      'Step 3 of 3: dev',
    ]);
    expect(waves()[0].textContent).toMatch(/1\snot\srolled\sback, 1\srolled\sback/);
    expect(screen.getByLabelText('Waves').textContent).not.toMatch(/approval|Passed/);
    expect(screen.getByLabelText('shop-canary').textContent).toContain('Runs8b41e07Gets3f9c2a1');
  });

  test.each([
    ['Pause', /^Pause the rollback of rollout 7\?.*nothing more is taken back/],
    ['Abort', /^Abort the rollback of rollout 7\?.*keeps the change.*Already taken back: 1 Applicationshop-prod-eu/],
  ])('%s speaks of the rollback', async (button, text) => {
    await click(button);
    expect(dialog()).toMatch(text);
  });
});

test('a rollback that was paused afterwards is resumed as a rollback', async () => {
  await show({ ...VIEWS.rollingBack, phase: 'Paused', offers: ['resume', 'abort'] });
  expect(summary()).not.toContain('does not stop');
  await click('Resume');
  expect(dialog()).toMatch(/rollback of rollout 7 goes on.*paused again/);
});

describe('after a rollback', () => {
  test('the waves are in their own order again, and a resume warns that the change can return', async () => {
    await show(VIEWS.rolledBack);
    expect(waves()[0].getAttribute('aria-label')).toBe('Wave 1 of 3: dev');
    expect(screen.getByLabelText('shop-canary').textContent).toContain('Rolled back');
    await click('Resume');
    expect(dialog()).toMatch(/Git still holds the change of rollout 7. Until that is reverted/);
    expect(touched('Not taken back')).toEqual(['shop-dev-us']);
  });

  test('so does a start', async () => {
    await show({ ...VIEWS.rolledBack, paused: false, offers: ['start'], resolution: undefined });
    await click('New rollout');
    expect(dialog()).toContain('Git still holds the change of rollout 7');
  });

  test('that failed, a retry goes on with it', async () => {
    await show(VIEWS.rollbackFailed);
    await click('Continue rollback');
    expect(dialog()).toMatch(/^Continue the rollback of rollout 7\?/);
    expect(touched('Still to take back to 3f9c2a1')).toEqual(['shop-dev-eu', 'shop-canary']);
  });

  test('that failed, so does a skip', async () => {
    await show(VIEWS.rollbackFailed);
    await click(/of shop-canary/);
    await click('Skip');
    expect(dialog()).toMatch(/^Skip shop-canary and continue the rollback\?/);
    expect(touched('Still to take back')).toEqual(['shop-dev-eu']);
  });
});

test('the history ties a rollback to what it undoes', async () => {
  server.history = ROLLBACK_HISTORY;
  await show(VIEWS.rolledBack);
  await click('History', { role: 'tab' });
  expect(screen.getByRole('button', { name: /^Rollback 9/ }).textContent).toMatch(/Rolled back Undoes rollout 7/);
  const lanes = within(screen.getByRole('table', { name: 'Timeline of rollback 9' })).getAllByRole('row');
  expect(lanes.slice(2).map(({ textContent }) => textContent)).toEqual([
    'prod Ended, 8s',
    'canary Ended, 10s',
    'dev Ended, 10s',
  ]);
  await click(/^Rollout 7/);
  expect(screen.getByRole('tabpanel').textContent).toMatch(
    /AfterwardsRollback 9: Rolled back.*on-call continued the rollback.*on-call asked for a rollback Checkout is down/,
  );
});
