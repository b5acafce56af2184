import { shareWrites, withTwins } from '../../../server/engine/queue/shared-writes';

const member = (uid: string, resourceVersion = '1') => ({ uid, resourceVersion });
const refresh = (uid: string, { value = 'normal', version = '1', sentAt = 0 } = {}) => ({
  type: 'refresh',
  member: member(uid, version),
  value,
  confirmation: { key: '', sentAt },
});
const operate = (uid: string) => ({ type: 'operate', member: member(uid) });

test('one refresh is sent for all rollouts that want it, and each hears of its own', () => {
  const [older, newer] = [refresh('a', { sentAt: 1 }), refresh('a', { sentAt: 2 })];
  const { actions, twins } = shareWrites([[older], [newer]]);
  expect(actions).toEqual([older]);
  for (const outcome of [{ result: 'done' }, { result: 'outdated' }, { result: 'failed', cause: 'no' }]) {
    expect(withTwins([{ action: older, ...outcome }], twins)).toEqual([
      { action: older, ...outcome },
      { action: newer, ...outcome },
    ]);
  }
});

test('a twin of a refresh that was never carried out has no result', () => {
  expect(withTwins([], shareWrites([[refresh('a')], [refresh('a')]]).twins)).toEqual([]);
});

test.each([
  ['Application', refresh('b')],
  ['version', refresh('a', { version: '2' })],
  ['value', refresh('a', { value: 'again' })],
])('a refresh with another %s is no twin', (_what, other) => {
  expect(shareWrites([[refresh('a')], [other]])).toEqual({ actions: [refresh('a'), other], twins: [] });
});

test("a refresh gives way to another rollout's operation, and is not taken for sent", () => {
  const wanted = [[refresh('a'), refresh('b')], [operate('a')], [refresh('a')]];
  expect(shareWrites(wanted)).toEqual({ actions: [refresh('b'), operate('a')], twins: [] });
});
