import type { Check } from '../../config/config';
import { formatDuration } from '../../config/duration';
import { reason, type Reason } from '../../contract/reasons';
import type { Asked, CheckRequest } from '../model/check-request';
import type { CheckRecord, FrozenRollout } from '../model/rollout';
import type { MemberRun } from '../sync/member-run';
import type { WaveContext } from './wave-context';
import type { WaveMembers } from './wave-members';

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
   * Asks the wave's checks about `runs`, and returns what is still waited for. A Prometheus check is sampled until
   * `sampleUntil`.
   */
  ask(
    context: WaveContext,
    wave: WaveMembers,
    when: When,
    runs: readonly MemberRun[],
    sampleUntil = 0,
  ): Reason | undefined {
    const waits = wave.settings[when].flatMap((check, index) => {
      const isMeant = (other: CheckRecord): boolean =>
        other.wave === wave.index && other.when === when && other.index === index;
      const record = this.records.find(isMeant) ?? { wave: wave.index, when, index, state: 'asking', failures: 0 };
      if (!this.records.includes(record)) this.records.push(record);
      if (record.state === 'asking') {
        record.since = this.rollout.checks.find(isMeant)?.since;
        this.advance(context, wave, { check, record, runs, sampleUntil });
      }
      if (record.state === 'passed') return [];
      return [reason(record.isUnavailable ? 'CheckUnavailable' : 'Checking', check.endpoint, when, wave.settings.name)];
    });
    return waits[0];
  }

  private advance(context: WaveContext, wave: WaveMembers, { check, record, runs, sampleUntil }: Asking): void {
    const { output, snapshot, timeouts } = context;
    const { when } = record;
    const key = [this.rollout.uid, record.wave, when, record.index, when === 'after' ? this.bakingSince : 0].join('-');
    const asked = snapshot.asked.get(key);
    enter(record, check, asked, sampleUntil);
    const named = [check.endpoint, when, wave.settings.name] as const;
    const answer = record.last?.text ?? 'no answer has come';
    if (record.state === 'failed') this.failure ??= reason('CheckFailed', ...named, answer);
    // A webhook may start something, which a query does not.
    if (snapshot.paused && check.kind === 'webhook') record.since = undefined;
    if (record.state !== 'asking' || (snapshot.paused && check.kind === 'webhook')) return;

    const timeoutAt = timeouts.withGrace((record.since ?? Infinity) + check.timeout, check.timeout);
    const askAt = !asked || asked.answer ? dueAt(record, check, sampleUntil) : Infinity;
    const isOverdue = timeoutAt <= output.now;
    if (!isOverdue) for (const at of [timeoutAt, askAt]) output.wake({ at });
    if (isOverdue && record.isUnavailable) {
      // An outage is no verdict. But a bake that went unobserved for so long has shown nothing, and begins again.
      record.since = undefined;
      if (sampleUntil > 0) this.reopen(wave.index);
      output.stepAgain();
    } else if (isOverdue) {
      record.state = 'failed';
      this.failure ??= reason('CheckTimedOut', ...named, formatDuration(check.timeout), answer);
    } else if (askAt <= output.now) {
      record.since ??= output.now;
      output.wake({ at: record.since + check.timeout });
      const idempotencyKey = `${key}-${record.failures}`;
      output.checkRequests.set(key, { check, idempotencyKey, when, ...subjectOf(context, wave, runs) });
    }
  }
}

interface Asking {
  check: Check;
  record: CheckRecord;
  runs: readonly MemberRun[];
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
  { snapshot: { sets, scope, lane, setting }, rolloutName }: WaveContext,
  { settings: { name, weight } }: WaveMembers,
  runs: readonly MemberRun[],
): Omit<CheckRequest, 'check' | 'idempotencyKey' | 'when'> {
  const applications = runs.map(({ member: { name, destination }, pins }) => ({
    name,
    cluster: setting.clusters?.(destination)?.name || destination.name || destination.server || '',
    namespace: destination.namespace ?? '',
    revisions: pins,
  }));
  return {
    namespace: sets[0]?.namespace ?? '',
    set: scope,
    ...(lane && { lane }),
    rollout: rolloutName,
    wave: { name, weight },
    applications,
  };
}
