import { formatDuration } from '../config/duration';
import type { Agenda } from './agenda';
import { reason, type Reason } from './reasons';
import { explainWait } from './scratch';
import { fail, update, type Seat } from './seat';
import { runsOutAt, started, stopped } from './stopwatch';

/** After a gap in our watching, a member or a check gets this long to show that it did well meanwhile. */
const GRACE_AFTER_GAP = 30_000;

/** The members' stopwatches during one step. */
export class Timeouts {
  constructor(
    private readonly agenda: Agenda,
    private readonly startedAt: number,
    private readonly watchingSince: number,
  ) {}

  /** Notes what Argo CD is awaited for, and counts the time against the member. */
  await(seat: Seat, wait: Reason): void {
    this.run(seat);
    seat.note = { is: 'working', reason: explainWait(this.agenda.scratch, seat.member, wait) };
  }

  /** Counts the time against the member from now on. */
  run(seat: Seat): void {
    this.set(seat, started(seat.progress.stopwatch, this.agenda.now - this.startedAt));
    this.agenda.wake({ at: this.deadline(seat) });
  }

  stop(seat: Seat): void {
    this.set(seat, stopped(seat.progress.stopwatch, this.agenda.now - this.startedAt));
  }

  /** Fails the member if its time is up, naming what it was waiting for. */
  enforce(seat: Seat, wait: Reason): void {
    if (this.deadline(seat) > this.agenda.now) return;
    const { message } = explainWait(this.agenda.scratch, seat.member, wait);
    fail(seat, reason('TimedOut', seat.member.name, formatDuration(seat.wave.timeout), message));
  }

  /** When `time` will have been counted against the member. */
  whenCounted({ progress }: Seat, time: number): number {
    return this.startedAt + runsOutAt(progress.stopwatch, time);
  }

  withGrace(deadline: number, timeout: number): number {
    return Math.max(deadline, this.watchingSince + Math.min(timeout, GRACE_AFTER_GAP));
  }

  private deadline({ progress, wave: { timeout } }: Seat): number {
    return this.withGrace(this.startedAt + runsOutAt(progress.stopwatch, timeout), timeout);
  }

  private set(seat: Seat, stopwatch: number): void {
    if (stopwatch !== seat.progress.stopwatch) update(seat, { stopwatch });
  }
}
