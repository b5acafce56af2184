import { setTimeout as delay } from 'node:timers/promises';

/** Real requests have no bound, so the checker allows this long for a decision that is already on its way. */
const GRACE = 3000;
const DEFAULT_PATIENCE = 60;

export const horizon = () => ({ read: Date.now() - GRACE, watched: Date.now() - GRACE });

/** How time passes in a world whose simulated Argo CD runs on the real clock. */
export const inRealTime = {
  wait: (seconds: number) => delay(seconds * 1000),
  async until(condition: () => unknown, seconds = DEFAULT_PATIENCE) {
    for (const limit = Date.now() + seconds * 1000; Date.now() < limit; await delay(50)) {
      if (await condition()) return true;
    }
    return Boolean(await condition());
  },
};
