/**
 * A member's timeout counts only while the member itself is awaited. Its stopwatch is one integer, so that 20,000 fit
 * in a record: above 0 it is running, and is the second of the rollout from which it counts; otherwise it is stopped,
 * and is minus the seconds counted so far. `elapsed` is the rollout's age in milliseconds.
 */

const secondOf = (elapsed: number): number => Math.max(1, Math.ceil(elapsed / 1000));

export function isCounting(stopwatch: number): boolean {
  return stopwatch > 0;
}

export function started(stopwatch: number, elapsed: number): number {
  return isCounting(stopwatch) ? stopwatch : Math.max(1, secondOf(elapsed) + stopwatch);
}

export function stopped(stopwatch: number, elapsed: number): number {
  return isCounting(stopwatch) ? Math.min(0, stopwatch - secondOf(elapsed)) : stopwatch;
}

/** The rollout's age at which the timeout runs out. */
export function runsOutAt(stopwatch: number, timeout: number): number {
  return isCounting(stopwatch) ? stopwatch * 1000 + timeout : Infinity;
}
