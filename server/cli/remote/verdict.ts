import type { HistoryView, PastRolloutView } from '../../contract/history';
import type { SetView } from '../../contract/set-view';
import { goesBack, isChosen, rolloutAfter } from '../../engine/history/arrival';
import { fateOf, type Asked } from '../../engine/history/asked';

/** What is waited for. */
export interface Goal {
  /** Absent while it is "the latest". */
  asked?: Asked;
  /** The set's group when it was asked. */
  group?: string;
  /** A wave's weight. */
  wave?: number;
  /** A rollout that supersedes it takes its place. */
  follows: boolean;
  /** It is meant to be a rollback. */
  undoes?: boolean;
  /** It is meant to be a promotion. No other wait succeeds by one. */
  promotes?: boolean;
}

export interface Verdict {
  is: 'waiting' | 'succeeded' | 'incomplete' | 'failed';
  message: string;
  rollout?: PastRolloutView;
}

/** Only the record of the rollout that is meant can say that a wait has succeeded. The set's phase never does. */
export function judge(goal: Goal, view: SetView, history: HistoryView): Verdict {
  const verdict = goal.asked ? judgeAsked(goal, goal.asked, view, history) : judgeLatest(goal, view, history);
  return unlessInVain(verdict, view);
}

export function unlessInVain(verdict: Verdict, view: SetView): Verdict {
  const nothingComes = ['Unmanaged', 'Observing', 'Invalid'].includes(view.phase);
  return verdict.is === 'waiting' && nothingComes
    ? { ...verdict, is: 'failed', message: view.reason.message }
    : verdict;
}

function judgeAsked(goal: Goal, asked: Asked, view: SetView, history: HistoryView): Verdict {
  const fate = fateOf(asked, history);
  if (typeof fate === 'string' && goal.group !== view.group?.name) {
    const message = `${view.name} has joined or left a group, and is no longer part of ${asked.rollout}. Sync it again.`;
    return { is: 'failed', message };
  }
  if (fate === 'forgotten') return { is: 'failed', message: `${asked.rollout} is no longer on record.` };
  if (fate === 'awaited') return { is: 'waiting', message: `${asked.rollout} has yet to open. ${view.reason.message}` };
  if (fate.name === asked.rollout) return judgeRollout(goal, fate, view, history);
  const message = `${asked.rollout} never opened, because ${fate.name} was aborted. ${fate.reason.message}`;
  return { is: 'failed', message, rollout: fate };
}

function judgeLatest(goal: Goal, view: SetView, history: HistoryView): Verdict {
  const waiting: Verdict = { is: 'waiting', message: view.reason.message };
  if (lags(history, view)) return waiting;
  const latest = latestIn(history);
  if (!latest) return waiting;
  const verdict = judgeRollout(goal, latest, view, history);
  if (verdict.is === 'succeeded' && !takesIn(latest, view) && hasOwnChange(view)) return waiting;
  // A success says nothing of a change that waits for a start, a resume or a mended configuration.
  return verdict.is === 'succeeded' && latest.phase === 'Succeeded' && !isAtRest(view) ? waiting : verdict;
}

/** The history may come from a replica that lags. */
export function lags({ rollouts }: HistoryView, { rollout }: SetView): boolean {
  return (rollouts[0]?.number ?? 0) < (rollout?.number ?? 0);
}

export function isAtRest({ phase, reason }: SetView): boolean {
  return phase === 'Succeeded' || reason.code === 'NothingNew';
}

/** A set that has joined a group has no part in the rollouts that were frozen before. */
export function takesIn({ sets }: PastRolloutView, { name }: SetView): boolean {
  return sets?.includes(name) ?? true;
}

function hasOwnChange({ name, waves, newcomers }: SetView): boolean {
  return [...waves.flatMap(({ applications }) => applications), ...newcomers].some(
    ({ set, sync, held }) => set === name && !held && sync !== 'Synced',
  );
}

/** A rollout that found nothing new, or only catches up, leaves the one before it standing. */
function latestIn({ rollouts }: HistoryView): PastRolloutView | undefined {
  return rollouts.find(({ reason, catchesUp }) => reason.code !== 'NothingNew' && !catchesUp);
}

function judgeRollout(goal: Goal, rollout: PastRolloutView, view: SetView, history: HistoryView): Verdict {
  const { name, phase, reason, undoes, promotes } = rollout;
  // A promotion goes past the other waves without having proved anything in them.
  const isForward = undoes === undefined && promotes === undefined;
  const wave = isForward && rollout.waves.find(({ weight, endedAt }) => weight === goal.wave && endedAt);
  if (wave) {
    const behind = wave.behind ? `; ${wave.behind} behind` : '';
    if (!wave.outcome) return { is: 'succeeded', message: `${name} has passed ${wave.name}${behind}.`, rollout };
    const why = wave.outcome === 'empty' ? ', which has no Application' : behind;
    return { is: 'incomplete', message: `The change of ${name} did not arrive in ${wave.name}${why}.`, rollout };
  }
  if (phase === successOf(goal)) return { is: 'succeeded', message: reason.message, rollout };
  if (phase === 'Incomplete' || phase === 'Promoted') return { is: 'incomplete', message: reason.message, rollout };
  if (!rollout.endedAt) return { is: 'waiting', message: view.reason.message, rollout };
  const failed = (more = ''): Verdict => ({ is: 'failed', message: reason.message + more, rollout });
  if (phase !== 'Superseded' || !goal.follows) return failed();

  const next = rolloutAfter(rollout, history);
  if (!next) return { is: 'waiting', message: `${name} was superseded. ${view.reason.message}`, rollout };
  if (!goal.undoes && goesBack(next)) return failed();
  if (isChosen(next, history)) return failed(` ${next.name} is at a chosen revision, which may lack this change.`);
  return judgeRollout(goal, next, view, history);
}

function successOf({ undoes, promotes }: Goal): PastRolloutView['phase'] {
  if (promotes) return 'Promoted';
  return undoes ? 'RolledBack' : 'Succeeded';
}
