import { isLaterVersion } from '../../../server/contract/chart-version';

const ASCENDING = [
  '0.9.9',
  '1.0.0-2',
  '1.0.0-10',
  '1.0.0-rc',
  '1.0.0-rc.9',
  '1.0.0-rc.10',
  '1.0.0-rc.a',
  'v1.0.0',
  '1.9.0',
  '1.10.0',
];

test('each version is later than exactly those before it', () => {
  for (const [index, version] of ASCENDING.entries()) {
    expect(ASCENDING.filter((other) => isLaterVersion(version, other))).toEqual(ASCENDING.slice(0, index));
  }
});

test.each([
  ['1.0.0+2', '1.0.0+1'],
  ['2.x', '1.0.0'],
  ['1.0.0', ''],
])('%s and "%s" have no order', (one, other) => {
  expect([isLaterVersion(one, other), isLaterVersion(other, one)]).toEqual([false, false]);
});
