import { setTimeout as delay } from 'node:timers/promises';
import { objectIn } from '../contract/json';
import { messageOf, type Logger } from '../runtime/logger';
import { ClusterError, RESOURCES, type Kind, type Objects, type Watcher } from './cluster';
import { list, trimmed, type Collection } from './list';
import { collectionPath, selecting } from './paths';
import { StatusError, VERSION_TOO_LARGE } from './status';
import type { Stream, Transport } from './transport';

/** In milliseconds, but for `watchSeconds`. */
export interface WatchTiming {
  /** The server is asked to end each stream after this long. One that it does not end is on a dead connection. */
  watchSeconds: number;
  /** How long a stream may be silent once it should have ended. */
  grace: number;
  /** How long a stream must last to count as up. The server answers 200 first and reports an expired version after. */
  settle: number;
  firstPause: number;
  longestPause: number;
}

/** A server may ask for a longer pause than ours, but not put us to sleep for good. */
const LONGEST_RETRY_AFTER = 60_000;

/** Keeps a watcher up to date with one collection: a list, then one stream of events after another. */
export class Watch<K extends Kind, T> {
  private readonly stopping = new AbortController();
  private readonly what: string;
  /** The watcher has had everything up to this version. Undefined when only a list can bring it up to date. */
  private version?: string;
  /** The cause that the watcher was last given, while the watch is down. */
  private outage?: string;
  private failures = 0;

  constructor(
    private readonly collection: Collection<K, T>,
    private readonly to: Watcher<T>,
    private readonly context: { transport: Transport; timing: WatchTiming; log: Logger },
  ) {
    this.what = `watch ${RESOURCES[collection.kind].plural} in ${collection.namespace}`;
  }

  /** Ends only when stopped, and never fails. */
  async run(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        await this.follow(this.version ?? (await this.relist()));
      } catch (error) {
        if (needsList(error)) this.version = undefined;
        this.interrupt(error);
        await delay(this.pauseAfter(error), undefined, { signal }).catch(() => undefined);
      }
    }
  }

  stop(): void {
    this.stopping.abort();
  }

  private async relist(): Promise<string> {
    const listing = await list(this.context.transport, this.collection, this.stopping.signal);
    this.deliver(() => this.to.listed(listing));
    this.outage = undefined;
    return (this.version = listing.resourceVersion);
  }

  /** Resolves when the server ends the stream in the ordinary way. */
  private follow(resourceVersion: string): Promise<void> {
    const { transport, timing } = this.context;
    const { kind, namespace, only } = this.collection;
    const timeoutSeconds = String(timing.watchSeconds);
    const query = {
      watch: 'true',
      allowWatchBookmarks: 'true',
      resourceVersion,
      timeoutSeconds,
      ...selecting(kind, only),
    };
    const path = collectionPath(kind, namespace);
    const { signal } = this.stopping;

    return transport.stream({ what: this.what, method: 'GET', path, query, kind, signal }, (stream) => {
      let timer: NodeJS.Timeout | undefined;
      const settled = new Promise<'settled'>((resolve) => (timer = setTimeout(resolve, timing.settle, 'settled')));
      const reading = this.read(stream).finally(() => clearTimeout(timer));
      return Promise.race([settled, reading]).then((first) => {
        if (first !== 'settled') throw new Error('the server closed the stream at once');
        this.recover();
        return reading;
      });
    });
  }

  private async read(stream: Stream): Promise<void> {
    const { watchSeconds, grace } = this.context.timing;
    const end = performance.now() + watchSeconds * 1000;
    // A backlog may run past the end, so each chunk earns a new period of grace.
    const extend = (): void =>
      stream.expectWithin(Math.max(end - performance.now(), 0) + grace, 'the connection has gone silent');
    const decoder = new TextDecoder();
    // What is left here at the end is an event cut short. The next stream brings it again.
    let partial = '';
    extend();
    for await (const chunk of stream.chunks) {
      const lines = decoder.decode(chunk, { stream: true }).split('\n');
      lines[0] = partial + (lines[0] ?? '');
      partial = lines.pop() ?? '';
      for (const line of lines) if (line.trim()) this.take(line);
      extend();
    }
  }

  private take(line: string): void {
    const { type, object } = (objectIn(line) ?? {}) as { type?: string; object?: Partial<Objects[K]> | null };
    if (type === 'ERROR') throw new StatusError(this.what, object ?? {}, this.collection.kind);
    const version = object?.metadata?.resourceVersion;
    if (!version || !['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK'].includes(type ?? '')) {
      throw new MissedEvent(`Could not ${this.what}: the server sent a line that is not an event`);
    }
    if (type !== 'BOOKMARK') {
      this.deliver(() => {
        const item = trimmed(this.collection, object as Objects[K]);
        if (type === 'DELETED') this.to.deleted(item);
        else this.to.changed(item);
      });
    }
    this.version = version;
  }

  private recover(): void {
    if (this.outage !== undefined) this.deliver(() => this.to.resumed());
    this.outage = undefined;
    this.failures = 0;
  }

  private deliver(call: () => void): void {
    this.stopping.signal.throwIfAborted();
    try {
      call();
    } catch (error) {
      const isNamed = error instanceof ClusterError;
      throw new MissedEvent(isNamed ? error.message : `Could not ${this.what}: a handler threw: ${messageOf(error)}`);
    }
  }

  /** Tells the watcher once of each cause, not of each try. */
  private interrupt(error: unknown): void {
    const cause = messageOf(error);
    if (this.stopping.signal.aborted || cause === this.outage) return;
    this.outage = cause;
    try {
      this.to.interrupted(error instanceof Error ? error : new ClusterError(cause));
    } catch (failure) {
      this.context.log.error({ cause, error: messageOf(failure) }, 'Could not report that a watch is down');
    }
  }

  private pauseAfter(error: unknown): number {
    const { firstPause, longestPause } = this.context.timing;
    const backoff = Math.min(firstPause * 2 ** this.failures++, longestPause) * (0.75 + Math.random() / 4);
    const asked = error instanceof StatusError ? (error.retryAfter ?? 0) : 0;
    return Math.max(backoff, Math.min(asked, LONGEST_RETRY_AFTER));
  }
}

/** The watcher may lack an event, or have taken in half of one. */
class MissedEvent extends ClusterError {}

/** 410: the server has forgotten our version. "Too large": it has never reached it, as when its storage was replaced. */
function needsList(error: unknown): boolean {
  if (error instanceof StatusError) return error.status === 410 || error.message.includes(VERSION_TOO_LARGE);
  return error instanceof MissedEvent;
}
