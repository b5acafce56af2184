import { excerpt } from '../argocd/excerpt';
import type { Identity } from '../argocd/identity';
import { isRationed, subjectOf, type Action } from './actions';
import type { Inquiry } from './inquiry';
import { reason, type Reason } from './reasons';
import type { Scratch } from './scratch';

const FIRST_RETRY = 250;
const LONGEST_RETRY = 30_000;
const LONGEST_BACKOFF = 300_000;

/** How many refreshes and probes one scope may have unanswered, so that examining a fleet does not flood Argo CD. */
export const EXAMINATIONS = 20;
/** A request that takes longer no longer counts against that number, or a dead cluster would stall the others. */
export const SOON = 5_000;

/** Collects what one step wants done and when it wants to look again. It lives no longer than the step. */
export class Agenda {
  readonly actions: Action[] = [];
  /** Questions to checks, by key. */
  readonly inquiries = new Map<string, Inquiry>();
  wakeAt = Infinity;
  /** Something was put off for the rate limit. */
  isThrottled = false;
  private room = EXAMINATIONS;

  constructor(
    readonly scratch: Scratch,
    readonly now: number,
    private allowance: number,
  ) {}

  /** Whether `time` has come. If not, the next step is no later than that. */
  hasCome(time: number): boolean {
    if (time > this.now) this.wakeAt = Math.min(this.wakeAt, time);
    return time <= this.now;
  }

  /** Asks for an action, unless the last one on the same object failed a moment ago, or the rate limit forbids it. */
  add(action: Action): void {
    const failure = this.scratch.failures.get(subjectOf(action).uid);
    const retryAt = failure ? failure.at + Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** (failure.count - 1)) : 0;
    if (!this.hasCome(retryAt) || (isRationed(action) && !this.maySend())) return;
    if (isRationed(action)) this.allowance -= 1;
    this.actions.push(action);
  }

  /** Whether the rate limit has room for one more refresh or operation. If not, another step follows when it has. */
  maySend(): boolean {
    this.isThrottled ||= this.allowance < 1;
    return this.allowance >= 1;
  }

  /** A failing request explains a wait better than what the request was for. */
  explain(subject: Identity, wait: Reason): Reason {
    const failure = this.scratch.failures.get(subject.uid);
    return failure ? reason('WriteFailed', subject.name, excerpt(failure.cause)) : wait;
  }

  /** When `topic` was first seen in this `state`. */
  since(topic: string, state = ''): number {
    return this.timer(topic, state).since;
  }

  /** True once `topic` has been in this `state` for `delay`, and then again at doubling intervals. */
  isDue(topic: string, state: string, delay: number, longest = LONGEST_BACKOFF): boolean {
    const { since, count } = this.timer(topic, state);
    const interval = (times: number): number => Math.min(longest, delay * 2 ** times);
    if (!this.hasCome(since + interval(count)) || !this.maySend()) return false;
    this.scratch.timers.set(topic, { state, since: this.now, count: count + 1 });
    this.hasCome(this.now + interval(count + 1));
    return true;
  }

  /** Counts a request that Argo CD has yet to answer. */
  countExamination(sentAt: number): void {
    if (!this.hasCome(sentAt + SOON)) this.room -= 1;
  }

  /** Takes room for one more examination, if there is any. */
  mayExamine(): boolean {
    this.room -= 1;
    return this.room >= 0 && this.maySend();
  }

  private timer(topic: string, state: string): { since: number; count: number } {
    const known = this.scratch.timers.get(topic);
    if (known?.state === state) return known;
    const timer = { state, since: this.now, count: 0 };
    this.scratch.timers.set(topic, timer);
    return timer;
  }
}
