import type { SetView } from '../../server/view/view';
import { getUntil } from './http';
import { createSetReader } from './set-reader';
import type { Target } from './target';
import { isOutage, Trouble } from './trouble';

const INTERVAL = 1000;
const INTERVAL_IN_TROUBLE = 3000;
const SLOW_AFTER = 4000;

/** All that the tab knows. It is empty at first, and a view beside a trouble is stale. */
export interface Feed {
  view?: SetView;
  trouble?: Trouble;
  /** When a stale view was last known to be right. */
  confirmedAt?: number;
}

/** Polls, one request at a time and only while the page is visible, until the returned function is called. */
export function followSet(target: () => Target, onChange: (feed: Feed) => void): () => void {
  const stopped = new AbortController();
  const read = createSetReader(getUntil(stopped.signal));
  let feed: Feed = {};
  let confirmedAt: number | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let busy = false;

  function publish(next: Feed): void {
    if (stopped.signal.aborted || (next.view === feed.view && next.trouble === feed.trouble)) return;
    feed = next;
    onChange(feed);
  }

  function report(trouble: Trouble): void {
    publish(isOutage(trouble) ? { view: feed.view, trouble, confirmedAt } : { trouble });
  }

  async function poll(): Promise<void> {
    if (busy || document.hidden) return;
    busy = true;
    clearTimeout(timer);
    timer = setTimeout(() => report(feed.trouble ?? new Trouble('slow')), SLOW_AFTER);
    try {
      publish({ view: await read(target()) });
      confirmedAt = Date.now();
    } catch (error) {
      report(error instanceof Trouble ? error : new Trouble('unexpected', String(error)));
    }
    busy = false;
    clearTimeout(timer);
    if (!stopped.signal.aborted) timer = setTimeout(wake, feed.trouble ? INTERVAL_IN_TROUBLE : INTERVAL);
  }

  function wake(): void {
    void poll();
  }

  document.addEventListener('visibilitychange', wake);
  wake();
  return () => {
    stopped.abort();
    clearTimeout(timer);
    document.removeEventListener('visibilitychange', wake);
  };
}
