import { isRationed, subjectOf, type Action } from './actions';
import type { CheckRequest } from './check-request';
import { after, isPast, timerOf, type Deadline, type Moment } from './deadline';
import type { Timer, Transient } from './transient';

const FIRST_RETRY = 250;
const LONGEST_RETRY = 30_000;
const LONGEST_BACKOFF = 300_000;

/** How many refreshes and probes one scope may have unanswered, so that examining a fleet does not flood Argo CD. */
const EXAMINATIONS = 20;
/** A request that takes longer no longer counts against that number, or a dead cluster would stall the others. */
export const SOON = 5_000;

/** Collects what one step returns: its requests, its timers, and when it wants to look again. */
export class StepOutput implements Moment {
  readonly actions: Action[] = [];
  /** Questions to checks, by key. */
  readonly checkRequests = new Map<string, CheckRequest>();
  wakeAt = Infinity;
  /** Something was put off for the rate limit. */
  isThrottled = false;
  private examinationsLeft = EXAMINATIONS;

  constructor(
    readonly transient: Transient,
    readonly now: number,
    private allowance: number,
  ) {}

  /** The output for another rollout of the lane, which gets what the rate limit has left. */
  next(transient: Transient): StepOutput {
    return new StepOutput(transient, this.now, this.allowance);
  }

  /** Has the next step come no later than the deadline, unless that has passed. */
  wake({ at, timer }: Deadline): void {
    if (timer) this.transient.timers.set(timer.topic, timer);
    if (at > this.now) this.wakeAt = Math.min(this.wakeAt, at);
  }

  /** A rollout opens or ends. That is stored before anything else is decided for it. */
  storeFirst(): void {
    this.actions.length = 0;
    this.checkRequests.clear();
    this.wakeAt = this.now;
  }

  stepAgain(): void {
    this.wake({ at: this.now + 1 });
  }

  /** Starts the timer of `topic`, unless it runs in this `state` already. */
  startTimer(topic: string, state = ''): Timer {
    const timer = timerOf(this, topic, state);
    this.transient.timers.set(topic, timer);
    return timer;
  }

  stopTimer(topic: string): void {
    this.transient.timers.delete(topic);
  }

  /** Asks for an action, unless the last one on the same object failed a moment ago, or the rate limit forbids it. */
  add(action: Action): void {
    const failure = this.transient.failures.get(subjectOf(action).uid);
    const retryAt = failure ? failure.at + Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** (failure.count - 1)) : 0;
    this.wake({ at: retryAt });
    if (retryAt > this.now) return;
    if (isRationed(action)) {
      if (!this.requestAllowance()) return;
      this.allowance -= 1;
    }
    this.actions.push(action);
  }

  /** Asks the rate limit for one more refresh or operation. After a refusal, another step follows when there is room. */
  requestAllowance(): boolean {
    this.isThrottled ||= this.allowance < 1;
    return this.allowance >= 1;
  }

  /** Takes a turn to try again. The first comes once `topic` has been in this `state` for `delay`, which then doubles. */
  takeRetry(topic: string, state: string, delay: number, longest = LONGEST_BACKOFF): boolean {
    const backOff = (timer: Timer): Deadline => after(timer, Math.min(longest, delay * 2 ** timer.count));
    const timer = timerOf(this, topic, state);
    const due = backOff(timer);
    this.wake(due);
    if (!isPast(this, due) || !this.requestAllowance()) return false;
    this.wake(backOff({ ...timer, since: this.now, count: timer.count + 1 }));
    return true;
  }

  /** Counts a request that Argo CD has yet to answer. */
  countExamination(sentAt: number): void {
    this.wake({ at: sentAt + SOON });
    if (sentAt + SOON > this.now) this.examinationsLeft -= 1;
  }

  /** Takes room for one more examination. False if there is none. */
  takeExamination(): boolean {
    this.examinationsLeft -= 1;
    return this.examinationsLeft >= 0 && this.requestAllowance();
  }
}
