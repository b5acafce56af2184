import { objectIn } from '../contract/json';
import { Trouble } from './trouble';

const TIMEOUT = 20_000;
const LONGEST_QUOTE = 200;

export interface Answer {
  status: number;
  etag?: string;
  text: string;
  /** The body, if it is a JSON object. */
  json?: object;
}

/** A GET, or with a body a POST of JSON. The path is relative to where Argo CD is served. */
export type Send = (path: string, headers?: Record<string, string>, body?: object) => Promise<Answer>;

/** Requests that end when `signal` does, and never hang. */
export function sendUntil(signal?: AbortSignal): Send {
  return async (path, headers, body) => {
    const request = new AbortController();
    const abort = (): void => request.abort();
    const timer = setTimeout(abort, TIMEOUT);
    signal?.addEventListener('abort', abort);
    try {
      signal?.throwIfAborted();
      const response = await fetch(new URL(path, document.baseURI).href, {
        method: body ? 'POST' : 'GET',
        headers: { Accept: 'application/json', ...(body && { 'Content-Type': 'application/json' }), ...headers },
        body: body && JSON.stringify(body),
        cache: 'no-store',
        signal: request.signal,
      });
      const text = await response.text();
      return {
        status: response.status,
        etag: response.headers.get('ETag') ?? undefined,
        text,
        json: objectIn(text),
      };
    } catch {
      throw new Trouble(request.signal.aborted ? 'slow' : 'unreachable');
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  };
}

export function unexpected({ status, text }: Answer): Trouble {
  return new Trouble('unexpected', `HTTP ${status} ${text.slice(0, LONGEST_QUOTE)}`.trim());
}

/** Relative to where Argo CD is served. */
export function pathOf(segments: string[], query: Record<string, string> = {}): string {
  const search = new URLSearchParams(query).toString();
  return segments.map(encodeURIComponent).join('/') + (search && `?${search}`);
}
