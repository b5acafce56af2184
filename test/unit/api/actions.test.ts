import { CommandRefused } from '../../../server/engine/commands/refusal';
import { ClusterError } from '../../../server/kube/cluster';
import { application, inFlight } from '../access/views';
import { as, MEMBER, post, refusal, serveApi, setPolicy, state } from './served-api';

const PAUSE = { action: 'pause' };
const approve = (wave: number) => ({ action: 'approve', rollout: 'shop-1', wave });
const act = (body, headers = {}) => post('/actions', body, { ...MEMBER, ...headers });

serveApi();

test('an action is taken in the name of the user, and logged with their text as a field', async () => {
  const command = { ...PAUSE, comment: 'one\ntwo' };
  const answer = await act(command, { 'Argocd-Username': 'ann@example.com' });
  expect(answer).toMatchObject({ status: 200, body: { changed: true, rollout: 'shop-1' } });
  expect(state.commands).toEqual([{ command, by: 'ann@example.com', mayOverride: true }]);
  expect(state.log.at(-1)).toMatchObject({ message: 'Took an action', set: 'shop', user: 'admin', command });
});

test.each([
  ['reader', PAUSE, false],
  ['developer', PAUSE, true],
  ['developer', approve(1), true],
  ['developer', approve(2), false],
  ['developer', approve(9), false],
  ['developer', { action: 'resume' }, false],
  ['developer', { action: 'hold', application: 'shop-dev' }, false],
  ['developer', { action: 'rollback', rollout: 'shop-1' }, false],
  ['releaser', { action: 'rollback', rollout: 'shop-1' }, true],
  ['releaser', { action: 'start' }, true],
])('%s may %j: %s', async (user, command, isAllowed) => {
  const answer = await act(command, as(user));
  expect(state.commands).toEqual(isAllowed ? [{ command, by: user, mayOverride: false }] : []);
  if (isAllowed) return;
  expect(answer).toEqual(refusal(403, 'permission-denied', 'sync permission'));
  expect(state.log).toContainEqual(
    expect.objectContaining({ level: 'warn', message: 'Denied an action', user, command }),
  );
});

test.each([
  ['the policy', () => setPolicy({ 'policy.csv': 'g, releaser, role:readonly' })],
  ['the members', () => state.members.push(application('vault'))],
])('a command is judged by %s of the moment when its turn comes', async (_what, change) => {
  state.beforeTurn = change;
  expect(await act({ action: 'start' }, as('releaser'))).toEqual(refusal(403, 'permission-denied'));
  expect(state.commands).toEqual([]);
});

describe('a hidden Application is answered for as one that does not exist', () => {
  async function answerFor(name: string, user: string) {
    const { status, body } = await act({ action: 'release', application: name }, as(user));
    return { status, code: body.code, message: body.message.replace(name, 'NAME') };
  }

  test('if it is a member', async () => {
    expect(await answerFor('shop-prod', 'developer')).toEqual(await answerFor('shop-none', 'developer'));
  });

  test('if it was deleted', async () => {
    state.views['argocd/shop'].waves[0].applications.push(application('vault', { state: 'dropped' }));
    const hidden = await answerFor('vault', 'releaser');
    expect(state.commands).toEqual([]);
    state.views['argocd/shop'].waves[0].applications.pop();
    state.commandFailure = new CommandRefused('application-not-found', 'In other words.');
    expect(hidden).toEqual({ ...(await answerFor('shop-none', 'releaser')), status: 404 });
  });
});

test.each([
  [new CommandRefused('stale-rollout', 'Stale.'), 409, 'stale-rollout', /^Stale\.$/],
  [new CommandRefused('not-applicable', 'Not now.'), 409, 'not-applicable', /^Not now\.$/],
  [new CommandRefused('override-needed', 'No.'), 403, 'override-needed', /^No\. .*override .* lack it on shop-dev/],
  [new ClusterError('reset at 10.1.2.3'), 503, 'outcome-unknown', /^\D*safe to send it again/],
  [new TypeError('a bug at 10.1.2.3'), 503, 'outcome-unknown', /^\D*safe to send it again/],
])('%s is answered with %i', async (failure, status, code, words) => {
  state.commandFailure = failure;
  expect(await act({ action: 'start' }, as('releaser'))).toEqual(refusal(status, code, words));
});

test.each([
  ['a form', PAUSE, { 'Content-Type': 'text/plain' }, 415, 'json-required', 'Content-Type'],
  ['no type', PAUSE, { 'Content-Type': [] }, 415, 'json-required', 'Content-Type'],
  ['Latin-1', PAUSE, { 'Content-Type': 'application/json; charset=latin1' }, 415, 'json-required', 'UTF-8'],
  ['a compressed body', PAUSE, { 'Content-Encoding': 'gzip' }, 415, 'json-required', 'compressed'],
  ['a large body', { ...PAUSE, comment: 'x'.repeat(17_000) }, {}, 413, 'body-too-large', '16 KiB'],
  ['one in chunks', ' '.repeat(17_000), { 'Transfer-Encoding': 'chunked' }, 413, 'body-too-large', '16 KiB'],
  ['broken JSON', '{"action"', {}, 400, 'bad-request', 'not valid JSON'],
  ['nothing', '', {}, 400, 'bad-request', 'not valid'],
  ['null', 'null', {}, 400, 'bad-request', 'expected object'],
  ['an unknown action', { action: 'destroy' }, {}, 400, 'bad-request', 'action: '],
  ['an unknown field', { ...PAUSE, by: 'bob' }, {}, 400, 'bad-request', '"by"'],
  ['a long unknown field', { ...PAUSE, ['x'.repeat(9000)]: 1 }, {}, 400, 'bad-request', /^.{1,300}$/],
  ['no rollout', { action: 'abort' }, {}, 400, 'bad-request', 'rollout: '],
  ['a rollback of no rollout', { action: 'rollback' }, {}, 400, 'bad-request', 'rollout: '],
  ['a long comment', { ...PAUSE, comment: 'x'.repeat(501) }, {}, 400, 'bad-request', 'comment: .*500'],
  ['a branch', { action: 'start', revision: 'main' }, {}, 400, 'bad-request', 'revision: .*full commit SHA'],
])('%s is refused with its cause, and changes nothing', async (_what, body, headers, status, code, cause) => {
  expect(await act(body, headers)).toEqual(refusal(status, code, cause));
  expect(state.commands).toEqual([]);
});

test.each([
  { action: 'approve', rollout: 'shop-1', wave: 1 },
  { action: 'reject', rollout: 'shop-1', comment: 'no' },
])('rights on a wave are not enough to $action a rollout that has other Applications in it', async (command) => {
  const send = (hasOtherWaves: boolean) => {
    state.views['argocd/shop'].inFlight = [inFlight(1, { wave: 1, hasOtherWaves })];
    return post('/actions', command, as('developer'));
  };
  expect(await send(true)).toEqual(refusal(403, 'permission-denied', 'every Application of the set'));
  expect(state.commands).toEqual([]);
  expect((await send(false)).status).toBe(200);
});
