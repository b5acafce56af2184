import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { Notification } from '../engine/history/notifications';
import type { Channel } from './channel';
import { describeReply, isSuccess, isTransient, type Post } from './exchange';

export const MOST_WAITING = 100;
const TRIES = 5;

export const DELIVERIES = ['delivered', 'failed', 'dropped'] as const;
export type Delivery = (typeof DELIVERIES)[number];

/** Hears once of each notification. There is a cause unless it was delivered. */
export type OnDelivery = (notification: Notification, delivery: Delivery, cause?: string) => void;

/** The notifications for one endpoint. They go one at a time, so that "failed" never overtakes "started". */
export class Outbox {
  private readonly waiting: Notification[] = [];
  private readonly stopping = new AbortController();
  private sending?: Promise<void>;

  constructor(
    private readonly channel: Pick<Channel, 'post'>,
    private readonly firstPause: number,
    private readonly onDelivery: OnDelivery,
  ) {}

  /** When too many wait, the oldest gives way: the newest tells how things stand. */
  add(notification: Notification): void {
    this.waiting.push(notification);
    const oldest = this.waiting.length > MOST_WAITING ? this.waiting.shift() : undefined;
    if (oldest) this.onDelivery(oldest, 'dropped', `More than ${MOST_WAITING} notifications are waiting`);
    this.sending ??= this.sendAll();
  }

  /** From now on each gets one more try, without a pause. Resolves when none is left. */
  async flush(): Promise<void> {
    this.stopping.abort();
    await this.sending;
  }

  private async sendAll(): Promise<void> {
    for (let next = this.waiting.shift(); next; next = this.waiting.shift()) {
      const cause = await this.send(postOf(next));
      this.onDelivery(next, cause === undefined ? 'delivered' : 'failed', cause);
    }
    this.sending = undefined;
  }

  /** Gives the cause of the last failure, if it never arrived. */
  private async send(post: Post): Promise<string | undefined> {
    const { signal } = this.stopping;
    for (let tries = 1; ; tries++) {
      const isLast = tries === TRIES || signal.aborted;
      const reply = await this.channel.post(post);
      if ('status' in reply && isSuccess(reply)) return undefined;
      if ('status' in reply && !isTransient(reply)) return describeReply(reply);
      if (isLast) return 'status' in reply ? describeReply(reply) : reply.cause;
      await delay(this.firstPause * 2 ** (tries - 1), undefined, { signal }).catch(() => undefined);
    }
  }
}

/** Slack reads `<!channel>` as a mention and `<url|text>` as a link. */
function postOf(notification: Notification): Post {
  const text = notification.text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return {
    headers: { 'content-type': 'application/json', 'idempotency-key': randomUUID() },
    body: JSON.stringify({ ...notification, text }),
  };
}
