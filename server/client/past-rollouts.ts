import type { DeedView, HistoryView, PastRolloutView, PastWaveView } from '../contract/history';

/** What the history tells, in the words that the tab and the command line share. */

const OUTCOMES = {
  passed: 'Passed',
  unchanged: 'Nothing to sync',
  missed: 'Did not arrive',
  empty: 'Empty',
  undone: 'Rolled back',
  notUndone: 'Not rolled back',
  untouched: 'Untouched',
  ended: 'Ended',
  unreached: 'Not reached',
  pending: 'Pending',
};

export interface WaveOutcome {
  is: keyof typeof OUTCOMES;
  label: string;
  /** Some of its Applications did not go along. */
  isPartial: boolean;
}

/** Undefined for the wave that the rollout is in, or ended in. */
export function outcomeOf(rollout: PastRolloutView, index: number): WaveOutcome | undefined {
  const wave = rollout.waves[index];
  const is = wave && kindOf(rollout, wave, beginningOf(rollout, index) !== undefined);
  if (!is) return undefined;
  const { behind = 0, counts } = wave;
  const left = counts ? counts.members - counts.passed : 0;
  const rest =
    is === 'undone' && left > 0 ? `, but for ${left}` : is === 'passed' && behind > 0 ? `, ${behind} behind` : '';
  return { is, label: OUTCOMES[is] + rest, isPartial: rest !== '' };
}

export function beginningOf({ frozenAt, waves }: PastRolloutView, index: number): string | undefined {
  return index === 0 ? frozenAt : waves[index - 1]?.endedAt;
}

/** A rollback and a promotion have every wave in their plan, whichever they sync. */
function kindOf(rollout: PastRolloutView, wave: PastWaveView, hasBegun: boolean): WaveOutcome['is'] | undefined {
  const { weight, counts, endedAt, outcome, behind } = wave;
  const isRollback = rollout.undoes !== undefined;
  if (weight !== (rollout.promotes ?? weight) || (isRollback && counts?.members === 0)) return 'untouched';
  if (!hasBegun) return rollout.endedAt ? 'unreached' : 'pending';
  if (!endedAt) return undefined;
  if (isRollback) return !counts ? 'ended' : counts.passed > 0 ? 'undone' : 'notUndone';
  return outcome ?? (counts?.synced === 0 && !behind ? 'unchanged' : 'passed');
}

export interface Synced {
  from: string[];
  to: string[];
  failed: boolean;
  names: string[];
}

/** Its Applications that went the same way, and how many more were synced than are named. */
export function syncedIn({ applications = [], counts }: PastWaveView): { alike: Synced[]; unnamed: number } {
  const alike = new Map<string, Synced>();
  for (const { name, from, to, failed = false } of applications) {
    const key = JSON.stringify([from, to, failed]);
    alike.set(key, { from, to, failed, names: [...(alike.get(key)?.names ?? []), name] });
  }
  return { alike: [...alike.values()], unnamed: Math.max(0, (counts?.synced ?? 0) - applications.length) };
}

/** What follows an approver's name, if they approved an earlier attempt. */
export function approvedIn({ rollout }: { rollout: string }, { name }: PastRolloutView): string {
  return rollout === name ? '' : ` in rollout ${rollout.replace(/^.*-/, '')}`;
}

/** The rollout that an action was for. A start names the one that was the latest before it. */
export function rolloutOf(
  { action, at, lane, start, rollout }: DeedView,
  rollouts: readonly PastRolloutView[],
): string | undefined {
  const isOpenedByIt = (each: PastRolloutView): boolean => each.startedAt === at && each.lane === (lane || undefined);
  return start?.rollout ?? (action === 'start' ? rollouts.find(isOpenedByIt)?.name : undefined) ?? rollout;
}

/** Undefined if each failure is listed. */
export function failuresLeftOut({ failures, counts }: PastRolloutView): string | undefined {
  const total = counts?.failed ?? 0;
  return total > failures.length
    ? `${total} Applications failed. The reasons of the first ${failures.length} are kept.`
    : undefined;
}

export function keptForText({ keptFor }: PastRolloutView): string | undefined {
  return keptFor && `Kept as the last to release or sync ${keptFor.join(', ')}.`;
}

export function droppedText({ dropped = [] }: HistoryView): string | undefined {
  if (dropped.length === 0) return undefined;
  const total = dropped.reduce((sum, { from, to }) => sum + to - from + 1, 0);
  const lanes = new Set(dropped.map(({ lane }) => lane));
  const [lane] = lanes;
  const ranges = dropped.map(({ from, to }) => (from === to ? from : `${from} to ${to}`)).join(', ');
  const which =
    lanes.size > 1
      ? `${total} older rollouts of ${lanes.size} lanes`
      : `${total > 1 ? 'rollouts' : 'rollout'} ${ranges}${lane ? ` of the lane ${lane}` : ''}`;
  return `No longer kept: ${which}. The history has the newest rollouts, and each wave’s last release.`;
}
