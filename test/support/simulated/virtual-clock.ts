import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Clock } from '../../../server/runtime/clock';

interface Timer {
  at: number;
  order: number;
  callback?: () => void;
}

/** More timers than this at one instant mean that something spins without letting time pass. */
const MOST_AT_ONE_INSTANT = 1_000_000;

/** Time that passes only when it is told to. All promise jobs run out between one timer and the next. */
export class VirtualClock implements Clock {
  /** A binary heap, soonest first. */
  private readonly timers: Timer[] = [];
  private made = 0;

  constructor(private time = Date.parse('2026-03-02T10:00:00Z')) {}

  now() {
    return this.time;
  }

  after(delay: number, callback: () => void) {
    if (Number.isNaN(delay)) throw new Error('A timer was set with a delay that is not a number.');
    const timer: Timer = { at: this.time + Math.max(0, Math.ceil(delay)), order: this.made++, callback };
    let index = this.timers.length;
    for (; index > 0 && isBefore(timer, this.timers[(index - 1) >> 1]); index = (index - 1) >> 1) {
      this.timers[index] = this.timers[(index - 1) >> 1];
    }
    this.timers[index] = timer;
    return () => void (timer.callback = undefined);
  }

  async advance(duration: number) {
    const end = this.time + duration;
    while (await this.step(end));
  }

  /** Runs the timers of the next instant that has any. If none comes by `limit`, goes there and returns false. */
  async step(limit: number): Promise<boolean> {
    await nextTurn();
    while (this.timers.length > 0 && !this.timers[0].callback) this.take();
    if (!(this.timers[0]?.at <= limit)) {
      this.time = Math.max(this.time, limit);
      return false;
    }
    this.time = this.timers[0].at;
    for (let fired = 0; this.timers[0]?.at === this.time; fired++) {
      if (fired > MOST_AT_ONE_INSTANT) throw new Error('Timers keep setting timers without any delay.');
      const { callback } = this.take();
      if (!callback) continue;
      callback();
      await nextTurn();
    }
    return true;
  }

  private take(): Timer {
    const { timers } = this;
    const first = timers[0];
    const last = timers.pop();
    if (timers.length === 0) return first;
    let index = 0;
    for (let child = 1; child < timers.length; child = 2 * index + 1) {
      if (child + 1 < timers.length && isBefore(timers[child + 1], timers[child])) child++;
      if (!isBefore(timers[child], last)) break;
      timers[index] = timers[child];
      index = child;
    }
    timers[index] = last;
    return first;
  }
}

function isBefore(a: Timer, b: Timer) {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}
