import { screen, within } from '@testing-library/react';
import { allowance, bakeLeft, bakeLength, thresholdOf } from '../../extension/present/gates';
import { causesOf } from '../../extension/present/left-out';
import { click, pass, show } from './mounting';
import { NOW, QUERY, VIEWS } from './views';

const wave = (name) => screen.getByLabelText(new RegExp(`^Wave .*: ${name}$`), { selector: 'li' });
const gate = (name, of = 'canary') => within(wave(of)).getByLabelText(name).textContent;
const gatesOf = (name) =>
  [...wave(name).querySelectorAll('.waves-gates li')].map((li) => li.getAttribute('aria-label'));

test('a wave’s gates stand in the order in which they come, and a wave without any has no box for them', async () => {
  await show(VIEWS.baking);
  expect(wave('canary').textContent).toMatch(
    /Baking.*Approved by.*Before the syncs.*change-board.*After the syncs.*Bake/,
  );
  expect(gatesOf('canary')).toEqual(['webhook change-board', 'Bake', 'Prometheus main']);
  expect(wave('prod').textContent).not.toContain('Before the syncs');
  expect(wave('dev').querySelector('.waves-gates')).toBeNull();
});

test.each([
  ['checking', 'webhook change-board', /AskingNeedsHTTP 2xx, not 202AnswerNot yet 3s agoHTTP 202$/],
  ['checking', 'Prometheus main', /Not asked.*NeedsAt most 0.012 failures allowed$/],
  ['baking', 'Prometheus main', /Asking.*NeedsAt most 0.01AnswerPass 5s ago0.002.*1 of 2 failures allowed$/],
  ['checkUnreachable', 'Prometheus main', /Asking.*Needs0 to 0.01AnswerError 5s agoThe connection was refused/],
  ['checkFailed', 'Prometheus main', /Failed.*AnswerFail 25s ago0.083 is above 0.013 failures, only 2 allowed$/],
  ['checkWithheld', 'Prometheus main', /^main PrometheusAskingNeedsAt most 0.01AnswerPass 5s ago1 of 2/],
])('%s: %s has its last answer beside its threshold', async (state, name, text) => {
  await show(VIEWS[state]);
  expect(gate(name)).toMatch(text);
});

test('a check that was still being asked when its rollout ended has no verdict', async () => {
  await show({ ...VIEWS.aborted, waves: [{ ...VIEWS.baking.waves[1], state: 'stopped', bakeEndsAt: undefined }] });
  expect(gate('Prometheus main')).toMatch(/^main PrometheusNo verdict.*Pass 5s ago/);
});

test('a query is shown as it was written', async () => {
  await show(VIEWS.baking);
  expect(gate('Prometheus main')).toContain(QUERY);
});

test('a bake counts down, and does not call itself passed when its time is up', async () => {
  await show(VIEWS.baking);
  expect([gate('Bake'), gate('Bake', 'prod')]).toEqual(['Bake for 10mBaking4m 30s left', 'Bake for 1m 30s']);
  await pass(2000);
  expect(screen.getByRole('timer').textContent).toBe('4m 28s left');
  jest.setSystemTime(NOW + 300_000);
  await pass(1000);
  expect(gate('Bake')).toBe('Bake for 10mBakingTime is up');
});

test.each([
  ['running', true, 'Bake for 1mPassed'],
  ['running', false, 'Bake for 1m'],
  ['rolledBack', true, 'Bake for 1m'],
])('%s: a passed wave, synced %s, reads "%s"', async (state, synced, text) => {
  const [dev] = VIEWS.running.waves;
  const applications = dev.applications.map((each) => ({ ...each, synced }));
  await show({ ...VIEWS[state], waves: [{ ...dev, bakeSeconds: 60, applications }] });
  expect(gate('Bake', 'dev')).toBe(text);
});

test('of many checks, a failed one is among those shown at first', async () => {
  const [, canary] = VIEWS.checkFailed.waves;
  const [passed, failed] = canary.checks;
  const checks = [...Array.from({ length: 6 }, () => ({ ...passed })), failed];
  await show({ ...VIEWS.checkFailed, waves: [{ ...canary, checks }] });
  expect(gatesOf('canary')).toEqual([...Array(3).fill('webhook change-board'), 'Bake', 'Prometheus main']);
  await click('Show all 7 checks');
  expect(gatesOf('canary')).toHaveLength(8);
});

test.each([
  ['withinBudget', 'prod', '1 of 2 failures allowed'],
  ['baking', 'prod', '1 failure allowed'],
  ['checkWithheld', 'canary', '2 failures allowed'],
])('%s: the budget of %s reads "%s"', async (state, name, text) => {
  await show(VIEWS[state]);
  expect(within(wave(name).querySelector('.waves-wave-head')).getByText(/allowed/).textContent).toBe(text);
});

test('a deferred Application says so, and a cap says how many it left out', async () => {
  await show(VIEWS.withinBudget);
  expect(screen.getByLabelText('shop-prod-ap').textContent).toMatch(/Deferred.*cluster is drained/);
  expect(screen.getByRole('region', { name: 'Left out' }).textContent).toContain(
    'The cause is “over maxTargets of rule 2 (canary)”.',
  );
});

test('several causes of being left out are counted, the most frequent first', () => {
  expect(causesOf([...'abbccccddd'].map((placedBy) => ({ placedBy })))).toBe(
    'The cause is “c” for 4, “d” for 3, “b” for 2, and others.',
  );
});

test.each([
  ['baking', 'running'],
  ['checkFailed', 'failure'],
  ['awaitingApproval', 'success'],
])('%s: the bar of a wave whose members have all passed has the tone of the wave', async (state, tone) => {
  await show(VIEWS[state]);
  expect(document.querySelector('.waves-bar div:nth-child(2) span').className).toBe(`waves-tone--${tone}`);
});

test('the words for limits', () => {
  expect([allowance(1, 0), allowance(1, 1)]).toEqual(['1 failure, none allowed', '1 of 1 failure allowed']);
  expect([{ min: 0 }, { max: 0 }].map((range) => thresholdOf({ kind: 'prometheus', ...range }))).toEqual([
    'At least 0',
    'At most 0',
  ]);
  expect([0.5, 10, 3600, 172_800].map(bakeLength)).toEqual(['1s', '10s', '1h', '2d']);
});

test('a browser whose clock is behind shows no more than the whole bake', () => {
  expect(bakeLeft(new Date(NOW).toISOString(), 60, NOW - 3_600_000)).toBe(60_000);
});
