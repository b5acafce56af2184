import { objectIn } from '../contract/json';

/** A POST to an endpoint. */
export interface Post {
  /** Added to the path of the endpoint's URL. */
  path?: string;
  headers: Record<string, string>;
  body: string;
  /** No more of the reply is read than about this. */
  firstBytes?: number;
}

/** A whole reply, in time. */
export interface Reply {
  status: number;
  body: string;
  bytes?: Buffer;
  /** The header Retry-After. */
  retryAfter?: string;
  /** Makes a part of the body fit to show: one short line, without what the endpoint may have echoed of its secrets. */
  quote: (text: string) => string;
}

/** Why no reply came. It names no URL or host. */
export interface Silence {
  cause: string;
}

/** Whether the same request may fare better later. */
export function isTransient({ status }: Reply): boolean {
  return status === 429 || status >= 500;
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** The status, and what the endpoint had to say: the `message` of a JSON object, else the start of the body. */
export function describeReply({ status, body, quote }: Reply): string {
  if (status >= 300 && status < 400) return `HTTP ${status}: a redirect, which is not followed`;
  const { message } = (objectIn(body) ?? {}) as { message?: unknown };
  const said = quote(typeof message === 'string' ? message : body);
  return said ? `HTTP ${status}: ${said}` : `HTTP ${status}`;
}
