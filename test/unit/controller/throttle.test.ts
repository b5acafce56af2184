import { Throttle } from '../../../server/controller/scope/throttle';
import { VirtualClock } from '../../support/simulated/virtual-clock';

test('an idle limit saves up one second and no more, whatever the clock does', async () => {
  let now = 0;
  const throttle = new Throttle({ now: () => now, after: () => () => undefined }, 10);
  const asker = { wake: jest.fn() };
  now += 60_000;
  expect(throttle.allowanceFor(asker)).toBe(10);
  throttle.spend(asker, 10, false);
  now -= 30_000;
  expect(throttle.allowanceFor(asker)).toBe(0);
  now += 500;
  expect(throttle.allowanceFor(asker)).toBe(5);
});

test.each([1, 50])('at %d a second, scopes that want all of it share it, with one that only polls', async (rate) => {
  const clock = new VirtualClock();
  const throttle = new Throttle(clock, rate);
  const got = [0, 0, 0];
  const askers = got.map((_, index) => ({
    wake() {
      const allowance = throttle.allowanceFor(this);
      got[index] += allowance;
      throttle.spend(this, allowance, true);
    },
  }));
  for (const asker of askers) asker.wake();
  got.fill(0);
  const poller = { wake: () => undefined };
  const maySend = () => {
    const hasTurn = throttle.allowanceFor(poller) >= 1;
    throttle.spend(poller, Number(hasTurn), !hasTurn);
    return hasTurn;
  };
  let polls = 0;
  for (; !maySend() && polls < 100; polls++) await clock.advance(100);
  expect(polls).toBeLessThanOrEqual(50);

  await clock.advance(60_000 - 100 * polls);
  expect(got[0] + got[1] + got[2]).toBeLessThanOrEqual(60 * rate);
  expect(Math.min(...got)).toBeGreaterThanOrEqual(18 * rate);
});
