import type { Clock } from '../../runtime/clock';

export const DEFAULT_REQUESTS_PER_SECOND = 50;
/** While scopes queue, each has a turn about this often. A longer round would mean larger batches and longer waits. */
const ROUND = 200;

interface Asker {
  wake(): void;
}

/**
 * Limits the refreshes and operations of all scopes together, with a bucket that holds one second's worth. It never
 * holds a request back: a step is told beforehand how many it may ask for, so none is sent long after it was decided on.
 * Scopes that want more take turns, whatever their size.
 */
export class Throttle {
  private tokens: number;
  private filledAt: number;
  private readonly queue = new Set<Asker>();
  private readonly called = new WeakSet<Asker>();
  private cancel?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly perSecond: number,
  ) {
    this.tokens = perSecond;
    this.filledAt = clock.now();
  }

  allowanceFor(asker: Asker): number {
    const now = this.clock.now();
    this.tokens = Math.min(this.perSecond, this.tokens + (Math.max(0, now - this.filledAt) * this.perSecond) / 1000);
    this.filledAt = now;
    return this.queue.size === 0 || this.called.has(asker) ? Math.floor(this.tokens) : 0;
  }

  /** Follows `allowanceFor` at once. An asker that `wantsMore` is woken when its turn has come. */
  spend(asker: Asker, count: number, wantsMore: boolean): void {
    this.tokens -= count;
    this.called.delete(asker);
    if (wantsMore) this.queue.add(asker);
    else this.queue.delete(asker);
    this.callNext();
  }

  stop(): void {
    this.queue.clear();
    this.cancel?.();
  }

  private callNext(): void {
    if (this.cancel || this.queue.size === 0) return;
    this.cancel = this.clock.after(Math.ceil(Math.max(ROUND / this.queue.size, 1000 / this.perSecond)), () => {
      this.cancel = undefined;
      const [next] = this.queue;
      if (!next) return;
      this.queue.delete(next);
      this.called.add(next);
      next.wake();
      this.callNext();
    });
  }
}
