import { formatDuration } from '../../config/duration';
import { reason, type Reason } from '../../contract/reasons';
import type { StepOutput } from '../model/step-output';
import { runsOutAt, started, stopped } from '../model/stopwatch';
import { explainWait } from '../model/transient';
import { fail, update, type MemberRun } from './member-run';

/** After a gap in our watching, a member or a check gets this long to show that it did well meanwhile. */
const GRACE_AFTER_GAP = 30_000;

/** The members' stopwatches during one step. */
export class Timeouts {
  constructor(
    private readonly output: StepOutput,
    private readonly startedAt: number,
    private readonly watchingSince: number,
  ) {}

  /** Notes what Argo CD is awaited for, and counts the time against the member. */
  await(run: MemberRun, wait: Reason): void {
    this.run(run);
    run.note = { is: 'working', reason: explainWait(this.output.transient, run.member, wait) };
  }

  /** Counts the time against the member from now on. */
  run(run: MemberRun): void {
    this.set(run, started(run.progress.stopwatch, this.output.now - this.startedAt));
    this.output.wake({ at: this.deadline(run) });
  }

  stop(run: MemberRun): void {
    this.set(run, stopped(run.progress.stopwatch, this.output.now - this.startedAt));
  }

  /** Fails the member if its time is up, naming what it was waiting for. */
  enforce(run: MemberRun, wait: Reason): void {
    if (this.deadline(run) > this.output.now) return;
    const { message } = explainWait(this.output.transient, run.member, wait);
    fail(run, reason('TimedOut', run.member.name, formatDuration(run.wave.timeout), message));
  }

  /** When `time` will have been counted against the member. */
  whenCounted({ progress }: MemberRun, time: number): number {
    return this.startedAt + runsOutAt(progress.stopwatch, time);
  }

  withGrace(deadline: number, timeout: number): number {
    return Math.max(deadline, this.watchingSince + Math.min(timeout, GRACE_AFTER_GAP));
  }

  private deadline({ progress, wave: { timeout } }: MemberRun): number {
    return this.withGrace(this.startedAt + runsOutAt(progress.stopwatch, timeout), timeout);
  }

  private set(run: MemberRun, stopwatch: number): void {
    if (stopwatch !== run.progress.stopwatch) update(run, { stopwatch });
  }
}
