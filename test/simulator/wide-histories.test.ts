import fc from 'fast-check';
import { startBackend } from '../../server/api/backend';
import { healthyHistories, troubledHistories } from './histories/draw';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

/** The usual fleets are so small that they never reach the rate limit. */
const widened = fc
  .tuple(fc.oneof(healthyHistories, troubledHistories), fc.integer({ min: 2, max: 5 }), fc.constantFrom(1, 3, 50))
  .map(([history, factor, requestsPerSecond]) => ({
    ...history,
    fleet: { ...history.fleet, sizes: history.fleet.sizes.map((size) => size * factor) },
    requestsPerSecond,
  }));

const run = ({ requestsPerSecond, ...history }) =>
  runHistory(history as never, (options) => startBackend({ ...options, requestsPerSecond }));

testHistories(
  'histories of wider fleets, some under a low rate limit, keep every guarantee',
  { histories: widened, run, share: 0.1 },
  { once: ['reason Throttled'], often: ['a lasting edition'] },
);
