import { runsOutAt, started, stopped } from '../../../server/engine/model/stopwatch';

test('a timeout counts from the start, and starting again does not move it', () => {
  const stopwatch = started(0, 10_000);
  expect(runsOutAt(started(stopwatch, 50_000), 60_000)).toBe(70_000);
});

test('time while stopped does not count, and time before it does', () => {
  const held = stopped(started(0, 10_000), 30_000);
  expect(runsOutAt(held, 60_000)).toBe(Infinity);
  expect(runsOutAt(started(held, 500_000), 60_000)).toBe(540_000);
});

test('a clock that steps back grants no negative time', () => {
  expect(stopped(started(0, 10_000), -5_000)).toBe(0);
});
