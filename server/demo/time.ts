import type { Clock } from '../runtime/clock';

/** RFC 3339 in whole seconds, as Kubernetes and Argo CD write times. */
export function timestamp(time: number): string {
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, '': 1000 };

/** One of Argo CD's durations, such as `1h30m`, in milliseconds. A bare number is seconds. */
export function milliseconds(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)(ms|s|m|h|)/g)];
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
}

export interface StoppableClock extends Clock {
  /** Cancels every timer, also those set later. Whatever sleeps on this clock never wakes. */
  stop(): void;
}

export function stoppable(clock: Clock): StoppableClock {
  const pending = new Set<() => void>();
  let stopped = false;
  return {
    now: () => clock.now(),
    after(delay, callback) {
      if (stopped) return () => undefined;
      const cancel = clock.after(delay, () => {
        pending.delete(cancel);
        callback();
      });
      pending.add(cancel);
      return () => {
        pending.delete(cancel);
        cancel();
      };
    },
    stop() {
      stopped = true;
      for (const cancel of pending) cancel();
      pending.clear();
    },
  };
}
