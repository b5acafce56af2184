import type { Check } from '../config/config';
import { formatDuration } from '../config/duration';
import type { Asked, Inquiry } from './inquiry';
import { reason, type Reason } from './reasons';
import type { CheckRecord, FrozenRollout } from './record';
import type { Roll } from './roll';
import type { Seat } from './seat';
import type { Bench } from './wave-context';

/** A wave has at most 20, so the present one's are always among those that are kept. */
export const MOST_CHECKS = 40;

type When = CheckRecord['when'];

/** The checks' records and the bake's clock during one step. */
export class Gates {
  bakingSince?: number;
  /** Why a check has failed the rollout. */
  failure?: Reason;
  private records: CheckRecord[];

  constructor(private readonly rollout: FrozenRollout) {
    this.bakingSince = rollout.bakingSince;
    // Only a check that this step goes on asking has its time counted.
    this.records = rollout.checks.map((record) => ({ ...record, since: undefined }));
  }

  get checks(): CheckRecord[] {
    return this.records.slice(-MOST_CHECKS);
  }

  hasAskedBefore(wave: number | undefined): boolean {
    return this.records.some((record) => record.wave === wave && record.when === 'before');
  }

  /** Whatever was seen of the wave after its syncs no longer speaks for it. */
  reopen(wave: number): void {
    this.bakingSince = undefined;
    this.records = this.records.filter((record) => record.wave !== wave || record.when !== 'after');
  }

  /**
   * Asks the wave's checks about `seats`, and returns what is still waited for. A Prometheus check is sampled until
   * `sampleUntil`.
   */
  ask(bench: Bench, roll: Roll, when: When, seats: readonly Seat[], sampleUntil = 0): Reason | undefined {
    const waits = roll.settings[when].flatMap((check, index) => {
      const isMeant = (other: CheckRecord): boolean =>
        other.wave === roll.index && other.when === when && other.index === index;
      const record = this.records.find(isMeant) ?? { wave: roll.index, when, index, state: 'asking', failures: 0 };
      if (!this.records.includes(record)) this.records.push(record);
      if (record.state === 'asking') {
        record.since = this.rollout.checks.find(isMeant)?.since;
        this.advance(bench, roll, { check, record, seats, sampleUntil });
      }
      if (record.state === 'passed') return [];
      return [reason(record.isUnavailable ? 'CheckUnavailable' : 'Checking', check.endpoint, when, roll.settings.name)];
    });
    return waits[0];
  }

  private advance(bench: Bench, roll: Roll, { check, record, seats, sampleUntil }: Asking): void {
    const { agenda, situation, timeouts } = bench;
    const { when } = record;
    const key = [this.rollout.uid, record.wave, when, record.index, when === 'after' ? this.bakingSince : 0].join('-');
    const asked = situation.asked.get(key);
    enter(record, check, asked, sampleUntil);
    const named = [check.endpoint, when, roll.settings.name] as const;
    const answer = record.last?.text ?? 'no answer has come';
    if (record.state === 'failed') this.failure ??= reason('CheckFailed', ...named, answer);
    // A webhook may start something, which a query does not.
    if (situation.paused && check.kind === 'webhook') record.since = undefined;
    if (record.state !== 'asking' || (situation.paused && check.kind === 'webhook')) return;

    const timeoutAt = timeouts.withGrace((record.since ?? Infinity) + check.timeout, check.timeout);
    const askAt = !asked || asked.answer ? dueAt(record, check, sampleUntil) : Infinity;
    const isOverdue = timeoutAt <= agenda.now;
    if (!isOverdue) for (const at of [timeoutAt, askAt]) agenda.wake({ at });
    if (isOverdue && record.isUnavailable) {
      // An outage is no verdict. But a bake that went unobserved for so long has shown nothing, and begins again.
      record.since = undefined;
      if (sampleUntil > 0) this.reopen(roll.index);
      agenda.stepAgain();
    } else if (isOverdue) {
      record.state = 'failed';
      this.failure ??= reason('CheckTimedOut', ...named, formatDuration(check.timeout), answer);
    } else if (askAt <= agenda.now) {
      record.since ??= agenda.now;
      agenda.wake({ at: record.since + check.timeout });
      const idempotencyKey = `${key}-${record.failures}`;
      agenda.inquiries.set(key, { check, idempotencyKey, when, ...subjectOf(bench, roll, seats) });
    }
  }
}

interface Asking {
  check: Check;
  record: CheckRecord;
  seats: readonly Seat[];
  sampleUntil: number;
}

/** An answer is entered once, however often a step sees it before the record is stored. */
function enter(record: CheckRecord, check: Check, asked: Asked | undefined, sampleUntil: number): void {
  if (!asked?.answer || asked.askedAt === record.last?.askedAt) return;
  const { outcome, text, isOutage } = asked.answer;
  record.last = { outcome, text, askedAt: asked.askedAt };
  // The time of an outage does not count against the answers after it.
  if (record.isUnavailable && !isOutage) record.since = undefined;
  record.isUnavailable = isOutage;
  if (outcome !== 'pass' && outcome !== 'fail') return;
  record.since = undefined;
  if (outcome === 'fail') record.failures += 1;
  if (record.failures > check.failureLimit) record.state = 'failed';
  else if (outcome === 'pass' && (check.kind === 'webhook' || asked.askedAt >= sampleUntil)) record.state = 'passed';
}

function dueAt({ last }: CheckRecord, { kind, interval }: Check, sampleUntil: number): number {
  if (!last) return 0;
  const isSampling = kind === 'prometheus' && last.askedAt < sampleUntil;
  return Math.min(last.askedAt + interval, isSampling ? sampleUntil : Infinity);
}

function subjectOf(
  { situation: { sets, scope, setting }, rolloutName }: Bench,
  { settings: { name, weight } }: Roll,
  seats: readonly Seat[],
): Omit<Inquiry, 'check' | 'idempotencyKey' | 'when'> {
  const applications = seats.map(({ member: { name, destination }, pins }) => ({
    name,
    cluster: setting.clusters?.(destination)?.name || destination.name || destination.server || '',
    namespace: destination.namespace ?? '',
    revisions: pins,
  }));
  return {
    namespace: sets[0]?.namespace ?? '',
    set: scope,
    rollout: rolloutName,
    wave: { name, weight },
    applications,
  };
}
