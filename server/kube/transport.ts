import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import type { Dispatcher } from 'undici';
import { version } from '../../package.json';
import { objectIn } from '../contract/json';
import { messageOf } from '../runtime/logger';
import { ClusterError, type Kind } from './cluster';
import { Credentials } from './credentials';
import type { Target } from './kubeconfig';
import { Pool } from './pool';
import { hasStatus, StatusError, statusOf } from './status';

/** A scope sends ten requests at once, so several whose requests hang still leave room for the others. */
const CONNECTIONS = 64;
const THROTTLED_TRIES = 8;
const DEFAULT_RETRY_AFTER = 1000;

export interface Call {
  /** Completes "Could not ...". */
  what: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string>;
  body?: unknown;
  contentType?: string;
  accept?: string;
  /** What the answer holds, if it is a collection. */
  kind?: Kind;
  signal?: AbortSignal;
}

/** Hears of each request. Without a status, no answer came. */
export type OnAnswer = (method: Call['method'], status: number | undefined) => void;

/** An answer that goes on arriving. */
export interface Stream {
  chunks: AsyncIterable<Buffer>;
  /** Fails the stream with this cause unless this is called again in time. */
  expectWithin(milliseconds: number, cause: string): void;
}

/** One call, from the reading of credentials to the last byte. */
interface Exchange {
  send(): Promise<Dispatcher.ResponseData['body']>;
  expectWithin: Stream['expectWithin'];
  signal: AbortSignal;
}

/** HTTP to one API server. Every call ends: with an answer, or with a ClusterError by its deadline. */
export class Transport {
  private readonly credentials: Credentials;
  private readonly requests: Pool;
  /** A watch holds its connection for good, so it must not take one of the few that requests share. */
  private readonly watches: Pool;
  private readonly closing = new AbortController();

  constructor(
    private readonly target: Target,
    private readonly deadline: number,
    private readonly onAnswer: OnAnswer = () => undefined,
  ) {
    this.credentials = new Credentials(target);
    this.requests = new Pool({ proxyUrl: target.cluster.proxyUrl, connections: CONNECTIONS });
    this.watches = new Pool({ proxyUrl: target.cluster.proxyUrl });
    setMaxListeners(0, this.closing.signal);
  }

  /** Only a 429 is sent again: it is the one failure after which a write is known not to have been applied. */
  json<T>(call: Call): Promise<T> {
    const end = performance.now() + this.deadline;
    return this.exchange(call, this.requests, async (exchange) => {
      for (let tries = 1; ; tries++) {
        try {
          return requireObject(await (await exchange.send()).text()) as T;
        } catch (error) {
          if (!hasStatus(error, 429) || tries === THROTTLED_TRIES) throw error;
          // Calls that were turned away together should not come back together.
          const pause = (error.retryAfter ?? DEFAULT_RETRY_AFTER) * (1 + Math.random() / 4);
          if (performance.now() + pause >= end) throw error;
          await delay(pause, undefined, { signal: exchange.signal });
        }
      }
    });
  }

  /** The deadline covers the answer's headers. From then on `consume` sets its own. */
  stream(call: Call, consume: (stream: Stream) => Promise<void>): Promise<void> {
    return this.exchange(call, this.watches, async (exchange) => {
      await consume({ chunks: await exchange.send(), expectWithin: exchange.expectWithin });
    });
  }

  /** Fails every call under way, and every later one. */
  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all([this.requests.destroy(), this.watches.destroy()]);
  }

  private async exchange<T>(call: Call, pool: Pool, run: (exchange: Exchange) => Promise<T>): Promise<T> {
    const abort = new AbortController();
    const { signal } = abort;
    // undici heeds a signal only once the request has a connection, and a credential plugin never does.
    const aborted = new Promise<never>((_, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason as Error));
    });
    const cancel = (): void => abort.abort(new Error('the request was cancelled'));
    const cancellers = [this.closing.signal, ...(call.signal ? [call.signal] : [])];
    let dispatcher: Dispatcher | undefined;
    let timer: NodeJS.Timeout | undefined;
    let isAnswered = false as boolean;

    const expectWithin = (milliseconds: number, cause: string): void => {
      clearTimeout(timer);
      timer = setTimeout(() => {
        // Whatever killed this connection without a word has probably killed the idle ones beside it.
        if (dispatcher) pool.retire(dispatcher);
        else this.credentials.forget();
        abort.abort(new Error(dispatcher ? cause : 'the credential plugin did not finish in time'));
      }, milliseconds);
    };
    const send: Exchange['send'] = async () => {
      signal.throwIfAborted();
      isAnswered = false;
      const { headers, tls } = await this.credentials.current().catch((error: unknown) => {
        throw new Error(`could not get credentials: ${messageOf(error).trim()}`);
      });
      signal.throwIfAborted();
      dispatcher = pool.dispatcherFor(tls);
      const answer = await dispatcher.request({ ...this.requestFor(call, headers), signal });
      isAnswered = true;
      this.onAnswer(call.method, answer.statusCode);
      if (answer.statusCode < 300) return answer.body;
      if (answer.statusCode === 401) this.credentials.forget();
      const status = statusOf(answer.statusCode, await answer.body.text(), answer.headers['retry-after']);
      throw new StatusError(call.what, status, call.kind);
    };

    for (const canceller of cancellers) {
      if (canceller.aborted) cancel();
      canceller.addEventListener('abort', cancel);
    }
    expectWithin(this.deadline, `no answer came within ${this.deadline / 1000} s`);
    try {
      return await Promise.race([run({ send, expectWithin, signal }), aborted]);
    } catch (error) {
      if (!isAnswered) this.onAnswer(call.method, undefined);
      throw error instanceof ClusterError ? error : new ClusterError(`Could not ${call.what}: ${causeOf(error)}`);
    } finally {
      clearTimeout(timer);
      for (const canceller of cancellers) canceller.removeEventListener('abort', cancel);
      // A stream whose consumer has failed must not go on arriving.
      cancel();
    }
  }

  private requestFor(call: Call, credentials: Record<string, string>): Dispatcher.RequestOptions {
    // A server's URL may have a path of its own, as it does behind Rancher.
    const { origin, pathname } = new URL(this.target.cluster.server);
    const query = new URLSearchParams(call.query).toString();
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    return {
      origin,
      path: pathname.replace(/\/$/, '') + call.path + (query && `?${query}`),
      method: call.method,
      headers: {
        ...credentials,
        accept: call.accept ?? 'application/json',
        'user-agent': `argocd-waves/${version}`,
        ...(body !== undefined && { 'content-type': call.contentType ?? 'application/json' }),
      },
      body,
    };
  }
}

function requireObject(text: string): object {
  const object = objectIn(text);
  if (!object) throw new Error('the answer is not a JSON object');
  return object;
}

/** When a name has several addresses and all refuse, Node's error has no message of its own. */
function causeOf(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);
}
