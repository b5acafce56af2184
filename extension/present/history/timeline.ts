/** Where the waves of a rollout lie in its time. */
import type { DeedView, PastRolloutView } from '../../../server/contract/history';
import { mark, markOf, phaseMark, PHASES, WAVE_STATES, type Mark } from '../marks';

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

/** The history does not tell a wave that was taken back from one that had nothing to undo. */
const UNDONE: Mark = { ...PHASES.RolledBack, label: 'Done' };

/** A promotion has every wave in its plan, and syncs only one. */
const UNTOUCHED = mark('Untouched', 'neutral', 'skip');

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
  const notReached = rollout.endedAt ? mark('Not reached', 'neutral', 'ring') : WAVE_STATES.pending;

  const track = (name: string, done: Mark, from: number, endedAt?: string): Track & { span: Span } => ({
    name,
    mark: endedAt ? done : ending,
    span: { from, to: endedAt ? since(endedAt) : length },
  });

  const waves = rollout.waves.map(({ name, weight, endedAt, outcome }, index): Track => {
    if (weight !== (rollout.promotes ?? weight)) return { name, mark: UNTOUCHED };
    const begunAt = index === 0 ? rollout.frozenAt : rollout.waves[index - 1]?.endedAt;
    if (!begunAt) return { name, mark: notReached };
    const begun = track(
      name,
      rollout.undoes ? UNDONE : markOf(WAVE_STATES, outcome ?? 'passed'),
      since(begunAt),
      endedAt,
    );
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
