import { ClusterError } from '../cluster';

const LONGEST_QUOTE = 300;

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

  constructor(what: string, status: Status) {
    super(
      `Could not ${what}: ${status.message ?? 'no reason was given'} (HTTP ${status.code ?? 500})`,
      status.code ?? 500,
    );
    this.reason = status.reason;
    const seconds = status.details?.retryAfterSeconds;
    this.retryAfter = seconds === undefined ? undefined : seconds * 1000;
  }
}

/** Reads any failed answer as a Status: load balancers answer in HTML, and the server's own throttle in plain text. */
export function statusOf(code: number, body: string, retryAfter: unknown): Status {
  const status = parseStatus(body) ?? {
    message: body.replace(/\s+/g, ' ').trim().slice(0, LONGEST_QUOTE) || undefined,
  };
  const isSeconds = typeof retryAfter === 'string' && /^\d+$/.test(retryAfter);
  return { ...status, code, ...(isSeconds && { details: { retryAfterSeconds: Number(retryAfter) } }) };
}

export function hasStatus(error: unknown, status: number): error is StatusError {
  return error instanceof StatusError && error.status === status;
}

function parseStatus(body: string): Status | undefined {
  try {
    const parsed = JSON.parse(body) as Status | null;
    return parsed?.kind === 'Status' ? parsed : undefined;
  } catch {
    return undefined;
  }
}
