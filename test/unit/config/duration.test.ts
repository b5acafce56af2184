import { formatDuration, parseDuration, parseGoDuration } from '../../../server/config/duration';

test.each([
  ['0', 0],
  ['1h30m', 5_400_000],
  ['1.1h', 3_960_000],
  ['.5s', 500],
  ['1.s', 1000],
  ['+2m', 120_000],
  ['-1m30s', -90_000],
  ['1500µs', 1.5],
  ['2562047h', 9_223_369_200_000],
])('%s is %d ms', (text, milliseconds) => {
  expect(parseGoDuration(text)).toBe(milliseconds);
});

test.each(['', '5', '00', 'h', '.h', '1d', '1H', '1h 30m', ' 1h', '1,5h', '1h-1m', '1h30', '1e3s', '2562048h'])(
  '%j is no Go duration',
  (text) => {
    expect(parseGoDuration(text)).toBeUndefined();
  },
);

test('annotations may also count days', () => {
  expect(parseDuration('1d12h')).toBe(129_600_000);
});

test('a duration is shown in its largest whole unit', () => {
  expect([1500, 90_000, 5_400_000, 7_200_000, 172_800_000].map(formatDuration)).toEqual([
    '1500ms',
    '90s',
    '90m',
    '2h',
    '2d',
  ]);
});
