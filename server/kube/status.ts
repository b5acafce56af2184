import { objectIn } from '../contract/json';
import { ClusterError, type Kind } from './cluster';

const LONGEST_QUOTE = 300;
export const VERSION_TOO_LARGE = 'Too large resource version';

/** The body of the API server's refusals, and of a watch's ERROR event. */
export interface Status {
  kind?: string;
  code?: number;
  reason?: string;
  message?: string;
  details?: { retryAfterSeconds?: number };
}

/** An answer that is not a success. */
export class StatusError extends ClusterError {
  /** The API server's word for the cause. A proxy's answer has none. */
  readonly reason?: string;
  /** How many milliseconds the server asks us to stay away. */
  readonly retryAfter?: number;

  constructor(what: string, status: Status, kind?: Kind) {
    const message = isConfidential(kind) ? withoutQuotes(status) : status.message;
    super(`Could not ${what}: ${message ?? 'no reason was given'} (HTTP ${status.code ?? 500})`, status.code ?? 500);
    this.reason = status.reason;
    const seconds = status.details?.retryAfterSeconds;
    this.retryAfter = seconds === undefined ? undefined : seconds * 1000;
  }
}

/** Reads any failed answer as a Status: load balancers answer in HTML, and the server's own throttle in plain text. */
export function statusOf(code: number, body: string, retryAfter: unknown): Status {
  const parsed: Status | undefined = objectIn(body);
  const status: Status =
    parsed?.kind === 'Status'
      ? parsed
      : { message: body.replace(/\s+/g, ' ').trim().slice(0, LONGEST_QUOTE) || undefined };
  const isSeconds = typeof retryAfter === 'string' && /^\d+$/.test(retryAfter);
  return { ...status, code, ...(isSeconds && { details: { retryAfterSeconds: Number(retryAfter) } }) };
}

export function hasStatus(error: unknown, status: number): error is StatusError {
  return error instanceof StatusError && error.status === status;
}

/** No message may quote any part of such an object. */
export function isConfidential(kind: Kind | undefined): boolean {
  return kind === 'Secret';
}

/** The server's message on an object that it cannot decode may quote the object. Its one word for the cause does not. */
function withoutQuotes({ message, reason }: Status): string | undefined {
  return message?.includes(VERSION_TOO_LARGE) ? VERSION_TOO_LARGE : reason;
}
