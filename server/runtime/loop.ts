import type { Clock } from './clock';

const FIRST_RETRY = 200;
const LONGEST_RETRY = 30_000;

/**
 * Runs a task one pass at a time. Events only wake it, and any number of them cost one pass. A pass returns the time at
 * which it wants the next one; after an error that time backs off, and events do not shorten it.
 */
export class Loop {
  private pass?: Promise<void>;
  private timer?: { at: number; cancel: () => void };
  private woken = false;
  private failures = 0;
  private stopped = false;

  constructor(
    private readonly clock: Clock,
    private readonly task: () => Promise<number>,
    private readonly onError: (error: unknown) => void,
  ) {}

  wake(): void {
    if (this.pass) this.woken = true;
    else if (this.failures === 0) this.schedule(this.clock.now());
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.timer?.cancel();
    await this.pass;
  }

  private schedule(at: number): void {
    if (this.stopped || at >= (this.timer?.at ?? Infinity)) return;
    this.timer?.cancel();
    const cancel = this.clock.after(Math.max(0, at - this.clock.now()), () => {
      this.timer = undefined;
      this.woken = false;
      this.pass = this.task()
        .then((next) => {
          this.failures = 0;
          return next;
        })
        .catch((error: unknown) => {
          this.onError(error);
          this.failures += 1;
          return this.clock.now() + Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** (this.failures - 1));
        })
        .then((next) => {
          this.pass = undefined;
          this.schedule(this.woken && this.failures === 0 ? this.clock.now() : next);
        });
    });
    this.timer = { at, cancel };
  }
}
