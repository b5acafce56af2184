import { excerpt } from '../common/text';
import { countsOf, listedSets, MOST_WAVE_ENDS } from '../engine/model/counts';
import { outcomesOf } from '../engine/model/outcome';
import { shownPins } from '../engine/model/pins';
import { isCatchUp, isFrozen, type Basis, type FrozenPlan, type Progress, type Rollout } from '../engine/model/rollout';
import { packProgress, unpackProgress } from './progress';
import type { LaneStatus, MemoryRecord, PlanPointer, RolloutRecord, RolloutStatus } from './schema';

const MOST_PINS = 10;
const LONGEST_MESSAGE = 1200;
const LONGEST_ANSWER = 210;
/** Beside the progress of more members than this, an object has room for only so many messages. */
const HUGE = { members: 10_000, messages: 3 };
/** Only the copy for the history is clipped. The plan has the whole name. */
const LONGEST_WAVE_NAME = 75;

const timestamp = (time: number): string => new Date(time).toISOString();
const timestampIf = (time: number | undefined): string | undefined => (time === undefined ? time : timestamp(time));
const timeIf = (text: string | undefined): number | undefined => (text === undefined ? text : Date.parse(text));

/** The limit is on bytes, and a character can take three. */
function clipped(message: string, length = LONGEST_MESSAGE): string {
  const whole = excerpt(message, length);
  return Buffer.byteLength(JSON.stringify(whole)) > 1.2 * length ? excerpt(message, length / 3) : whole;
}

export function encodeRollout(rollout: Rollout, plan: PlanPointer | undefined): RolloutRecord {
  const { name, uid: id, number, trigger } = rollout;
  return { name, id, number, trigger, status: encodeStatus(rollout, plan) };
}

function encodeStatus(rollout: Rollout, plan: PlanPointer | undefined): RolloutStatus {
  const messages = rollout.progress.length > HUGE.members ? rollout.messages.slice(0, HUGE.messages) : rollout.messages;
  const status: RolloutStatus = {
    phase: rollout.phase,
    reason: rollout.reason.code,
    message: clipped(rollout.reason.message),
    about: rollout.reason.about,
    startedAt: timestamp(rollout.startedAt),
    frozenAt: timestampIf(rollout.frozenAt),
    endedAt: timestampIf(rollout.endedAt),
    obstacle: rollout.obstacle,
    afterAbort: rollout.afterAbort,
    messages: messages.map((entry) => ({ ...entry, message: clipped(entry.message) })),
    request: rollout.request,
    next: rollout.next,
    actions: rollout.audit,
  };
  if (!isFrozen(rollout)) return status;
  const outcomes = outcomesOf(rollout);
  return {
    ...status,
    plan,
    pins: shownPins(rollout.plan.pins)
      .slice(0, MOST_PINS)
      .map(({ repoURL, chart, targetRevision, revision }) => ({ repoURL, chart, targetRevision, revision })),
    waves: rollout.plan.waves.slice(0, MOST_WAVE_ENDS).map(({ name, weight }, index) => {
      const { is = 'passed', behind } = outcomes[index] ?? {};
      return {
        name: clipped(name, LONGEST_WAVE_NAME),
        weight,
        ...(is !== 'passed' && { outcome: is }),
        ...(behind && { behind }),
      };
    }),
    members: packProgress(rollout.progress),
    counts: countsOf(rollout),
    wavesPassed: rollout.wave,
    waveEnds: rollout.waveEnds.map(timestamp),
    claims: rollout.claims,
    undoes: rollout.plan.undoes,
    catchesUp: isCatchUp(rollout) || undefined,
    sets: listedSets(rollout.plan),
    failure: rollout.failure && { ...rollout.failure, message: clipped(rollout.failure.message) },
    askedApproval: rollout.askedApproval,
    votes: rollout.votes,
    bakingSince: timestampIf(rollout.bakingSince),
    checks:
      rollout.checks.length === 0
        ? undefined
        : rollout.checks.map(({ since, last, ...check }) => ({
            ...check,
            since: timestampIf(since),
            last: last && { ...last, text: clipped(last.text, LONGEST_ANSWER), askedAt: timestamp(last.askedAt) },
          })),
  };
}

export function decodeRollout(
  { name, id, number, trigger, status }: RolloutRecord,
  plan: FrozenPlan | undefined,
): Rollout {
  return {
    name,
    uid: id,
    number,
    trigger,
    phase: status.phase,
    reason: { code: status.reason, message: status.message, about: status.about },
    startedAt: Date.parse(status.startedAt),
    frozenAt: timeIf(status.frozenAt),
    endedAt: timeIf(status.endedAt),
    obstacle: status.obstacle,
    afterAbort: status.afterAbort,
    plan,
    wave: status.wavesPassed ?? 0,
    waveEnds: (status.waveEnds ?? []).map((time) => Date.parse(time)),
    progress: progressIn(status.members, plan),
    claims: status.claims ?? [],
    messages: status.messages ?? [],
    failure: status.failure,
    askedApproval: status.askedApproval,
    votes: status.votes,
    bakingSince: timeIf(status.bakingSince),
    checks: (status.checks ?? []).map(({ since, last, ...check }) => ({
      ...check,
      since: timeIf(since),
      last: last && { ...last, askedAt: Date.parse(last.askedAt) },
    })),
    request: status.request,
    next: status.next,
    audit: status.actions ?? [],
  };
}

export function encodeMemory(basis: Basis, scope: string, plan: PlanPointer): MemoryRecord {
  const { name, uid: id, phase, reason, wave, progress } = basis;
  return { scope, name, id, phase, reason: reason.code, wavesPassed: wave, plan, members: packMemory(progress) };
}

/** Stopwatches mean nothing once a rollout has ended, and take most of the room. */
export function packMemory(progress: readonly Progress[]): string {
  return packProgress(progress.map((member) => ({ ...member, stopwatch: 0 })));
}

export function decodeMemory({ name, id, phase, reason, wavesPassed, members }: MemoryRecord, plan: FrozenPlan): Basis {
  return {
    name,
    uid: id,
    phase,
    reason: { code: reason },
    wave: wavesPassed,
    plan,
    progress: progressIn(members, plan),
  };
}

function progressIn(members: string | undefined, plan: FrozenPlan | undefined): Progress[] {
  const progress = members === undefined ? [] : unpackProgress(members);
  if (progress.length !== (plan?.members.length ?? 0)) throw new Error('members does not match its plan');
  return progress;
}

/** The id of the rollout that is a lane's memory. */
export function basisIdIn({ rollout, others, memory }: LaneStatus): string | undefined {
  return rollout.status.plan ? rollout.id : (memory ?? others?.findLast(({ status }) => !status.catchesUp))?.id;
}

/** The latest comes last. */
export function recordsIn({ rollout, others = [] }: LaneStatus): RolloutRecord[] {
  return [...others, rollout];
}

export function lastNumberIn({ rollout, lastNumber }: LaneStatus): number {
  return lastNumber ?? rollout.number;
}
