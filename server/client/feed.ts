import type { Read } from './client';
import { isOutage, Trouble, troubleOf } from './trouble';

const SLOW_AFTER = 4000;

/** The milliseconds from an answer to the next request. */
export interface Pace {
  usual: number;
  inTrouble: number;
}

/** It is empty at first, and a value beside a trouble is stale. */
export interface Feed<Value> {
  value?: Value;
  trouble?: Trouble;
  /** When a stale value was last known to be right. */
  confirmedAt?: number;
}

export interface Following {
  /** Asks without waiting for the next turn. */
  refresh: () => void;
  stop: () => void;
}

/** Polls, one request at a time and only while the page is visible. */
export function follow<Value>(read: Read<Value>, pace: Pace, onChange: (feed: Feed<Value>) => void): Following {
  const stopped = new AbortController();
  let feed: Feed<Value> = {};
  let confirmedAt: number | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let busy = false;

  function publish(next: Feed<Value>): void {
    if (stopped.signal.aborted || (next.value === feed.value && next.trouble === feed.trouble)) return;
    feed = next;
    onChange(feed);
  }

  function report(trouble: Trouble): void {
    publish(isOutage(trouble) ? { value: feed.value, trouble, confirmedAt } : { trouble });
  }

  async function poll(): Promise<void> {
    busy = true;
    clearTimeout(timer);
    timer = setTimeout(() => report(feed.trouble ?? new Trouble('slow')), SLOW_AFTER);
    try {
      publish({ value: await read(stopped.signal) });
      confirmedAt = Date.now();
    } catch (error) {
      report(troubleOf(error));
    }
    busy = false;
    clearTimeout(timer);
    if (!stopped.signal.aborted) timer = setTimeout(refresh, feed.trouble ? pace.inTrouble : pace.usual);
  }

  function refresh(): void {
    if (!busy && !document.hidden && !stopped.signal.aborted) void poll();
  }

  document.addEventListener('visibilitychange', refresh);
  refresh();
  return {
    refresh,
    stop() {
      stopped.abort();
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', refresh);
    },
  };
}
