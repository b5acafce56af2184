import { outdatedAt, reconciledOf } from '../../../server/argocd/application/reconciled';

const AT = '2026-01-01T01:00:00Z';
const LATER = '2026-01-01T01:00:01Z';

const seen = (status: object, now: number, previous?) =>
  reconciledOf({ apiVersion: '', kind: 'Application', metadata: { name: 'dev' }, status }, previous, now);

test('a value has to be replaced only once it has been known for a second, however often it was seen since', () => {
  const reconciled = seen({ reconciledAt: AT }, 900, seen({ reconciledAt: AT }, 0));
  expect([999, 1100].map((now) => outdatedAt(reconciled, now))).toEqual([undefined, AT]);
  expect(outdatedAt(seen({ reconciledAt: LATER }, 1000, reconciled), 1100)).toBeUndefined();
});

test.each([
  ['an operation that ended in a later second', { operationState: { finishedAt: LATER } }, 0, AT],
  ['one that ended in the same second', { operationState: { finishedAt: AT } }, 0, undefined],
  ['an invalid spec', { conditions: [{ type: 'InvalidSpecError' }] }, 5000, undefined],
  ['a status that is too large', { conditions: [{ type: 'UnknownError' }] }, 5000, undefined],
  ['a failed comparison', { conditions: [{ type: 'ComparisonError' }] }, 5000, AT],
])('after %s', (_, status, now, wanted) => {
  expect(outdatedAt(seen({ reconciledAt: AT, ...status }, 0), now)).toBe(wanted);
});
