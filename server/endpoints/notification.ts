import { describeReply, isSuccess, isTransient, type Post, type Reply, type Silence } from './exchange';

export const EVENTS = [
  'started',
  'waitingForApproval',
  'waiting',
  'blocked',
  'failed',
  'rolledBack',
  'promoted',
  'incomplete',
  'succeeded',
  'approved',
  'rejected',
  'aborted',
  'skipped',
  'requested',
  'paused',
  'resumed',
  'held',
  'released',
] as const;

/** The body of a POST to each endpoint in `notify`. A Slack-style incoming webhook shows `text`. */
export interface Notification {
  /** The same whenever this one is sent, by whichever replica. */
  idempotencyKey: string;
  event: (typeof EVENTS)[number];
  text: string;
  at: string;
  namespace: string;
  set: string;
  /** Absent unless it is of a named lane. */
  lane?: string;
  /** Absent only from a pause, a hold or the end of one. */
  rollout?: string;
  /** The Waves tab, if argocd-cm has a `url`. */
  url?: string;
  wave?: string;
  application?: string;
  by?: string;
  comment?: string;
  approvals?: { given: number; needed: number };
  failures?: { application: string; message: string }[];
  commits?: { revision: string; chart?: string; subject?: string; url?: string }[];
}

/** What becomes of a notification in the end. */
export const DELIVERIES = ['delivered', 'failed', 'dropped'] as const;
export type Delivery = (typeof DELIVERIES)[number];

/** What came of sending one once. `retryAfter` is in milliseconds. `isError`: the endpoint is up, so the fault may be in this one. */
export type Attempt =
  | { outcome: 'delivered' }
  | { outcome: 'failed'; cause: string }
  | { outcome: 'later'; cause: string; retryAfter?: number; isError?: true };

const UNAVAILABLE = [429, 502, 503, 504];

/** One wrong header must not silence an endpoint for good. */
const LONGEST_RETRY_AFTER = 60 * 60 * 1000;

/** Slack reads `<!channel>` as a mention and `<url|text>` as a link. */
export function notificationPost(notification: Notification): Post {
  const text = notification.text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return {
    headers: { 'content-type': 'application/json', 'idempotency-key': notification.idempotencyKey },
    body: JSON.stringify({ ...notification, text }),
  };
}

export function judgeDelivery(reply: Reply | Silence, now: number): Attempt {
  if ('cause' in reply) return { outcome: 'later', cause: reply.cause };
  if (isSuccess(reply)) return { outcome: 'delivered' };
  const cause = describeReply(reply);
  if (!isTransient(reply)) return { outcome: 'failed', cause };
  return {
    outcome: 'later',
    cause,
    retryAfter: delayIn(reply.retryAfter, now),
    isError: !UNAVAILABLE.includes(reply.status) || undefined,
  };
}

/** The header has seconds or a date. */
function delayIn(header: string | undefined = '', now: number): number | undefined {
  const delay = /^\d+(\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return delay > 0 ? Math.min(delay, LONGEST_RETRY_AFTER) : undefined;
}
