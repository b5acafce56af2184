/** Time as the backend sees it. Tests replace it with a virtual clock. */
export interface Clock {
  /** Milliseconds since the epoch. */
  now(): number;
  /** Calls `callback` once, after `delay` milliseconds. Returns a function that cancels the call. */
  after(delay: number, callback: () => void): () => void;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delay, callback) {
    const timer = setTimeout(callback, Math.min(delay, LONGEST_TIMER));
    return () => clearTimeout(timer);
  },
};

/** Never set back or forward, so an interval that it measures has really passed. */
export const steadyClock: Clock = { ...systemClock, now: () => performance.timeOrigin + performance.now() };

export function sleep(clock: Clock, delay: number): Promise<void> {
  return new Promise((resolve) => clock.after(delay, resolve));
}
