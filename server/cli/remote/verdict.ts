import { everyApplication } from '../../contract/applications';
import type { HistoryView, PastRolloutView } from '../../contract/history';
import { isChosen, standsForLane } from '../../contract/revision-order';
import type { SetView } from '../../contract/set-view';
import { goesBack, rolloutAfter } from '../../engine/history/arrival';
import { fateOf, type Asked } from '../../engine/history/asked';
import { focusedOn } from './focus';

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
  // A rollout that is frozen needs no configuration, though a newer one has ended for want of it.
  const goesOn = view.inFlight.some(({ name }) => name === verdict.rollout?.name);
  const nothingComes =
    ['Unmanaged', 'Observing', 'Deleting'].includes(view.phase) || (view.phase === 'Invalid' && !goesOn);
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
  const latest = history.rollouts.find(standsForLane);
  if (!latest) return waiting;
  const verdict = judgeRollout(goal, latest, view, history);
  if (verdict.is === 'succeeded' && !takesIn(latest, view) && hasOwnChange(view)) return waiting;
  if (verdict.is !== 'succeeded' || latest.phase !== 'Succeeded') return verdict;
  // A success says nothing of a change that waits for a start, a resume or a mended configuration.
  if (!isAtRest(view)) return waiting;
  const catchUp = findFailedCatchUp(goal, view, history);
  return catchUp ? judgeRollout(goal, catchUp, view, history) : verdict;
}

/** One that has left an Application without its wave's release. The set's phase does not tell of it. */
export function findFailedCatchUp(goal: Goal, view: SetView, { rollouts }: HistoryView): PastRolloutView | undefined {
  const since = rollouts.find(standsForLane)?.frozenAt ?? '';
  const shown = new Set(everyApplication(view).map(({ rollout }) => rollout));
  return rollouts.find(
    (rollout) =>
      rollout.catchesUp &&
      ['Failed', 'Incomplete', 'Aborted'].includes(rollout.phase) &&
      isFor(goal, rollout) &&
      (shown.has(rollout.name) || (view.hidden > 0 && rollout.startedAt >= since)),
  );
}

function isFor({ wave }: Goal, catchUp: PastRolloutView): boolean {
  return wave === undefined || catchUp.waves.some(({ weight }) => weight === wave);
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

function judgeRollout(goal: Goal, rollout: PastRolloutView, view: SetView, history: HistoryView): Verdict {
  const { name, phase, reason, undoes, promotes } = rollout;
  if (rollout.catchesUp && !isFor(goal, rollout))
    return { is: 'incomplete', message: `${name} only catches up Applications of another wave.`, rollout };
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
  if (!rollout.endedAt) return { is: 'waiting', message: focusedOn(view, rollout).reason.message, rollout };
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
