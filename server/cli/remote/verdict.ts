import { isSameRevision } from '../../argocd/sources';
import { fateOf, type Asked } from '../../view/asked';
import type { HistoryView, PastRolloutView } from '../../view/history';
import type { SetView } from '../../view/view';

/** What is waited for. */
export interface Goal {
  /** Absent while it is "the latest". */
  asked?: Asked;
  /** Without `asked`: only a rollout that pins this counts, from the number `since` on. */
  pinning?: { revision: string; since: number };
  /** The set's group when it was asked. */
  group?: string;
  /** A wave's weight. */
  wave?: number;
  /** A rollout that supersedes it takes its place. */
  follows: boolean;
  /** It is meant to be a rollback. */
  undoes?: boolean;
}

export interface Verdict {
  is: 'waiting' | 'succeeded' | 'failed';
  message: string;
  rollout?: PastRolloutView;
}

/** Only the record of the rollout that is meant can say that a wait has succeeded. The set's phase never does. */
export function judge(goal: Goal, view: SetView, history: HistoryView): Verdict {
  const verdict = goal.asked ? judgeAsked(goal, goal.asked, view, history) : judgeLatest(goal, view, history);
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
  const { pinning } = goal;
  const waiting: Verdict = { is: 'waiting', message: view.reason.message };
  // The history may come from a replica that lags.
  if ((history.rollouts[0]?.number ?? 0) < (view.rollout?.number ?? 0)) return waiting;
  if (pinning) {
    const rollout = history.rollouts.find(
      (each) =>
        each.number >= pinning.since &&
        !each.undoes &&
        takesIn(each, view) &&
        each.pins.some(({ revision }) => isSameRevision(pinning.revision, revision)),
    );
    if (rollout) return judgeRollout(goal, rollout, view, history);
    return { ...waiting, message: `No rollout has taken up ${pinning.revision} yet. ${view.reason.message}` };
  }
  const latest = latestIn(history);
  if (!latest) return waiting;
  const verdict = judgeRollout(goal, latest, view, history);
  if (verdict.is === 'succeeded' && !takesIn(latest, view) && hasOwnChange(view)) return waiting;
  // A success says nothing of a change that waits for a start, a resume or a mended configuration.
  const isCurrent = view.phase === 'Succeeded' || view.reason.code === 'NothingNew';
  return verdict.is === 'succeeded' && latest.phase === 'Succeeded' && !isCurrent ? waiting : verdict;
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

/** A rollout that found nothing new leaves the one before it standing. */
export function latestIn({ rollouts }: HistoryView): PastRolloutView | undefined {
  return rollouts.find(({ reason }) => reason.code !== 'NothingNew');
}

function judgeRollout(goal: Goal, rollout: PastRolloutView, view: SetView, history: HistoryView): Verdict {
  const { name, phase, reason, undoes } = rollout;
  const wave = undoes ? undefined : rollout.waves.find(({ weight, endedAt }) => weight === goal.wave && endedAt);
  if (wave) return { is: 'succeeded', message: `${name} has passed ${wave.name}.`, rollout };
  if (phase === (goal.undoes ? 'RolledBack' : 'Succeeded'))
    return { is: 'succeeded', message: reason.message, rollout };
  if (!rollout.endedAt) return { is: 'waiting', message: view.reason.message, rollout };
  const failed = (more = ''): Verdict => ({ is: 'failed', message: reason.message + more, rollout });
  if (phase !== 'Superseded' || !goal.follows) return failed();

  const next = history.rollouts.find(({ number }) => number === rollout.number + 1);
  if (!next) return { is: 'waiting', message: `${name} was superseded. ${view.reason.message}`, rollout };
  if (!goal.undoes && (next.undoes || next.phase === 'RollingBack')) return failed();
  const isChosen = history.deeds.some(({ start }) => start?.rollout === next.name && start.override);
  if (isChosen) return failed(` ${next.name} is at a chosen revision, which may lack this change.`);
  return judgeRollout(goal, next, view, history);
}
