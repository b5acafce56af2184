import { chooseCandidate } from '../../../server/cli/remote/candidates';
import { firstAsHead } from '../../../server/contract/revision-order';
import { judge } from '../../../server/cli/remote/verdict';
import { decisiveRollout, rolloutAfter } from '../../../server/engine/history/arrival';
import { fateOf } from '../../../server/engine/history/asked';
import { application, inFlight, view, wave } from '../access/views';

const STREAM = { repoURL: 'https://git.example/shop', targetRevision: 'main' };
const time = (minute: number) => new Date(minute * 60_000).toISOString();
const pinned = (...revisions: string[]) => ({ pins: revisions.map((revision) => ({ ...STREAM, revision })) });

/** It began at the minute of its number, and is open unless it has an end. */
const past = (number: number, phase: string, end?: number, more = {}) => ({
  ...{ name: `shop-${number}`, number, phase, reason: { code: phase, message: phase }, trigger: { code: 'Requested' } },
  ...{ startedAt: time(number), frozenAt: time(number), endedAt: end && time(end), waves: [], ...pinned(`r${number}`) },
  ...more,
});
const catchUp = (number: number, phase: string, end?: number) => past(number, phase, end, { catchesUp: true });
const historyOf = (...oldestFirst) => ({ rollouts: oldestFirst.toReversed(), deeds: [] });

test.each([
  ['one that was rejected before', [past(2, 'Aborted', 5), past(3, 'Running')], 'shop-3'],
  ['a catch-up', [catchUp(2, 'Succeeded', 11), past(3, 'Running')], 'shop-3'],
  ['one that had failed, while the next has yet to open', [past(2, 'Failed', 5)], undefined],
])('the change of a superseded rollout is not carried on by %s', (_what, later, heir) => {
  const own = past(1, 'Superseded', 10);
  expect(rolloutAfter(own, historyOf(own, ...later))?.name).toBe(heir);
});

test.each([
  ['the oldest open one', [past(1, 'Waiting'), past(2, 'Waiting'), past(3, 'Failed', 4)], 'shop-1'],
  ['the last to end', [past(1, 'Incomplete', 9), past(2, 'Failed', 3)], 'shop-1'],
  ['an open one behind pins that lack it', [past(1, 'Waiting'), past(2, 'Waiting', undefined, pinned())], 'shop-1'],
  ['no success behind such pins', [past(1, 'Succeeded', 2), past(2, 'Waiting', undefined, pinned())], undefined],
  ['no catch-up', [past(1, 'Failed', 2), catchUp(2, 'Succeeded', 3)], 'shop-1'],
  [
    'no failure while another is being prepared',
    [past(1, 'Failed', 2), past(2, 'Preparing', undefined, { frozenAt: undefined }), catchUp(3, 'Succeeded', 4)],
    undefined,
  ],
])('for a revision speaks %s', (_what, rollouts, name) => {
  expect(decisiveRollout(historyOf(...rollouts), ({ pins }) => pins.length > 0)?.name).toBe(name);
});

test.each([
  [
    'an abort behind a catch-up',
    [past(1, 'Aborted', 3), catchUp(2, 'Succeeded', 3), past(3, 'Succeeded', 4)],
    'shop-1',
  ],
  ['the rejection of a catch-up', [past(1, 'Superseded', 3), catchUp(2, 'Aborted', 3), past(3, 'Running')], 'shop-3'],
  ['the rejection of one that it opened beside', [past(2, 'Aborted', 9), past(3, 'Running')], 'shop-3'],
  ['a catch-up that has taken its name', [past(2, 'Waiting'), catchUp(3, 'Succeeded', 4)], 'forgotten'],
])('what has come of a queued start after %s', (_what, rollouts, expected) => {
  const fate = fateOf({ rollout: 'shop-3', queued: true }, historyOf(...rollouts));
  expect(typeof fate === 'string' ? fate : fate.name).toBe(expected);
});

test('a catch-up does not vouch that the start after it was at the head', () => {
  const later = [catchUp(2, 'Succeeded', 3), past(3, 'Succeeded', 4)];
  expect(firstAsHead(historyOf(...later), STREAM, 'r3')).toBeUndefined();
  expect(firstAsHead(historyOf(past(1, 'Succeeded', 2), ...later), STREAM, 'r3')).toBe(3);
});

test('an invalid configuration ends no wait for a rollout that goes on', () => {
  const shown = view({ phase: 'Invalid', inFlight: [inFlight(1)] });
  const history = historyOf(past(1, 'Waiting'), past(2, 'Aborted', 3));
  expect(judge({ asked: { rollout: 'shop-1' }, follows: true }, shown, history).is).toBe('waiting');
});

test.each([
  ['it has left an Application behind', { waves: [wave(1, [application('new', { rollout: 'shop-2' })])] }, 'failed'],
  ['that may be a hidden one', { hidden: 1 }, 'failed'],
  ['its Application is gone', {}, 'succeeded'],
])('the wait for the latest after a catch-up has failed: %s', (_case, more, verdict) => {
  const history = historyOf(past(1, 'Succeeded', 4), catchUp(2, 'Failed', 3));
  expect(judge({ follows: true }, view({ phase: 'Succeeded', ...more }), history).is).toBe(verdict);
});

describe('the candidate', () => {
  const [a, b] = ['abcd1'.padEnd(40, '0'), 'abcd2'.padEnd(40, '0')];
  const digest = `sha256:${'f'.repeat(64)}`;
  const flying = (...open) => view({ waves: [wave(1, []), wave(2, [])], inFlight: open, rollout: open.at(-1) });
  const two = flying(inFlight(1, pinned(a, '1.2.30', digest)), inFlight(2, { ...pinned(b, '1.2.30'), wave: 1 }));

  test.each([
    [{ revision: 'abcd1' }, 'shop-1'],
    [{ revision: 'ffff' }, 'shop-1'],
    [{ revision: 'sha256:ffff' }, 'shop-1'],
    [{ revision: '1.2.30', wave: 1 }, 'shop-2'],
    [{ wave: 2 }, 'shop-1'],
    [{}, 'shop-2'],
  ])('for %j is %s', (choice, name) => expect(chooseCandidate(choice, two)).toBe(name));

  test.each([
    [{ revision: 'abcd' }, 'could mean several'],
    [{ revision: '1.2.30' }, 'could mean several'],
    [{ revision: '1.2.3' }, 'No open rollout is at 1.2.3. Open: shop-2'],
    [{ revision: a, wave: 1 }, 'No open rollout in that wave'],
  ])('for %j is none', (choice, cause) => expect(() => chooseCandidate(choice, two)).toThrow(cause));

  test('is not one that the approval of the latest has just superseded', () => {
    expect(chooseCandidate({}, flying(inFlight(1), inFlight(2, { approvedBy: 'ann', offers: [] })))).toBeUndefined();
  });
});
