/** Where the waves of a rollout lie in its time. */
import { beginningOf, outcomeOf, type WaveOutcome } from '../../../server/client/past-rollouts';
import type { DeedView, PastRolloutView } from '../../../server/contract/history';
import { APPLICATION_STATES, markOf, phaseMark, PHASES, WAVE_STATES, type Mark } from '../marks';

/** In milliseconds from the rollout's start. */
export interface Span {
  from: number;
  to: number;
}

export interface Track {
  name: string;
  mark: Mark;
  /** Absent if the wave never began. */
  span?: Span;
  /** The part of it that went by before it was approved. */
  wait?: Span;
}

const LOOKS: Record<WaveOutcome['is'], Mark> = {
  passed: WAVE_STATES.passed,
  unchanged: { ...WAVE_STATES.passed, tone: 'neutral' },
  missed: WAVE_STATES.missed,
  empty: WAVE_STATES.empty,
  undone: PHASES.RolledBack,
  notUndone: APPLICATION_STATES.left,
  untouched: APPLICATION_STATES.skipped,
  ended: WAVE_STATES.empty,
  unreached: WAVE_STATES.pending,
  pending: WAVE_STATES.pending,
};

function outcomeMark({ is, label, isPartial }: WaveOutcome): Mark {
  return { ...markOf(LOOKS, is), label, ...(isPartial && { tone: 'warning' }) };
}

export function timelineOf(
  rollout: PastRolloutView,
  deeds: DeedView[],
  now: number,
): { tracks: Track[]; length: number } {
  const start = Date.parse(rollout.startedAt);
  const since = (time: string): number => Math.max(0, Date.parse(time) - start);
  const times = [rollout.frozenAt, rollout.endedAt, ...rollout.waves.map(({ endedAt }) => endedAt)];
  // The browser's clock may be behind the backend's.
  const length = Math.max(rollout.endedAt ? 0 : now - start, ...times.map((time) => (time ? since(time) : 0)));
  const ending = phaseMark(rollout);

  const track = (name: string, done: Mark, from: number, endedAt?: string): Track & { span: Span } => ({
    name,
    mark: endedAt ? done : ending,
    span: { from, to: endedAt ? since(endedAt) : length },
  });

  const waves = rollout.waves.map(({ name, weight, endedAt }, index): Track => {
    const outcome = outcomeOf(rollout, index);
    const mark = outcome ? outcomeMark(outcome) : ending;
    const begunAt = beginningOf(rollout, index);
    if (!begunAt || outcome?.is === 'untouched') return { name, mark };
    const begun = track(name, mark, since(begunAt), endedAt);
    const approval = deeds.find(
      (entry) => entry.action === 'approve' && entry.rollout === rollout.name && entry.wave === weight,
    );
    const approvedAt = approval ? Math.min(since(approval.at), begun.span.to) : 0;
    return approvedAt > begun.span.from ? { ...begun, wait: { from: begun.span.from, to: approvedAt } } : begun;
  });
  // A catch-up opens with its revisions known.
  const preparing = rollout.catchesUp ? [] : [track('Preparing', WAVE_STATES.passed, 0, rollout.frozenAt)];
  return { tracks: [...preparing, ...waves], length };
}
