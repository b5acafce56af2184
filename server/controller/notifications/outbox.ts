import type { Attempt, Delivery } from '../../endpoints/notification';
import type { News } from './news';

const FIRST_PAUSE = 1000;
const LONGEST_PAUSE = 60_000;
/** About two minutes of tries. After that many errors, one no longer holds up those behind it. */
const MOST_ERRORS = 8;
export const MOST_WAITING = 1000;
/** Nothing older is told. */
export const LONGEST_WAIT = 24 * 60 * 60 * 1000;

/** Hears once of each. There is a cause unless it was delivered. */
export type OnDelivery = (news: News, delivery: Delivery, cause?: string) => void;

/** What one scope has yet to tell one endpoint. It goes one at a time, so that "failed" never overtakes "started". */
export class Outbox {
  readonly waiting: News[] = [];
  private sending?: News;
  private next = 0;
  private readonly errors = new WeakMap<News, number>();
  private retry = { at: -Infinity, failures: 0, cause: 'No endpoint has this name' };

  constructor(private readonly onDelivery: OnDelivery) {}

  /** When it next has something to do, unless an answer comes first. */
  dueAt(canSend: boolean): number {
    const [first] = this.waiting;
    if (!first || this.sending) return Infinity;
    return Math.min(first.at + LONGEST_WAIT, canSend ? this.retry.at : Infinity);
  }

  /** The oldest give way: the newest tell how things stand. */
  dropOverdue(now: number): void {
    const { waiting } = this;
    for (let [first] = waiting; first && !this.sending; [first] = waiting) {
      const isFull = waiting.length > MOST_WAITING;
      if (!isFull && now < first.at + LONGEST_WAIT) return;
      waiting.shift();
      this.next = 0;
      this.onDelivery(first, 'dropped', `${isFull ? 'Too many wait' : 'It has waited a day'}. ${this.retry.cause}`);
    }
  }

  /** The one to send now, if any. `settle` must follow. */
  take(now: number): News | undefined {
    if (this.sending || now < this.retry.at) return undefined;
    return (this.sending = this.waiting[this.next] ?? this.waiting[0]);
  }

  /** Returns how often it has now been put off. */
  settle(attempt: Attempt, now: number): number {
    const { sending: news, retry } = this;
    if (!news) return retry.failures;
    const place = this.waiting.indexOf(news);
    this.sending = undefined;
    this.next = 0;
    if (attempt.outcome === 'later') {
      const pause = Math.max(attempt.retryAfter ?? 0, Math.min(LONGEST_PAUSE, FIRST_PAUSE * 2 ** retry.failures));
      this.retry = { at: now + pause, failures: retry.failures + 1, cause: attempt.cause };
      const errors = attempt.isError ? (this.errors.get(news) ?? 0) + 1 : 0;
      this.errors.set(news, errors);
      if (errors >= MOST_ERRORS) this.next = place + 1;
    } else {
      this.retry = { ...retry, at: -Infinity, failures: 0 };
      this.waiting.splice(place, 1);
      this.onDelivery(news, attempt.outcome, attempt.outcome === 'failed' ? attempt.cause : undefined);
    }
    return this.retry.failures;
  }
}
