import type { ReadonlyTransient, Timer } from './transient';

/** The time, and what is known in memory. Whatever takes only this can change nothing. */
export interface Moment {
  readonly now: number;
  readonly transient: ReadonlyTransient;
}

/** A time at which a decision will come out otherwise. */
export interface Deadline {
  at: number;
  /** The timer that it counts from, which has to be kept until then. */
  timer?: Timer;
}

/** The timer of `topic`, or one that begins now if `topic` was not in this `state` before. */
export function timerOf({ now, transient }: Moment, topic: string, state = ''): Timer {
  const known = transient.timers.get(topic);
  return known?.state === state ? known : { topic, state, since: now, count: 0 };
}

export function after(timer: Timer, delay: number): Deadline {
  return { at: timer.since + delay, timer };
}

export function isPast({ now }: Moment, { at }: Deadline): boolean {
  return at <= now;
}
