import { rowsIn, type Entry } from './plan-index';
import { hasReceived, isAway, isChanging, type Basis } from './rollout';

/** What came of each wave. That the rollout has gone on does not say that the change arrived. */

export interface WaveOutcome {
  /** `missed`: nothing in it got the change. `empty`: it has no Application. */
  is: 'passed' | 'missed' | 'empty';
  behind: number;
}

const EMPTY: WaveOutcome = { is: 'empty', behind: 0 };

type Recorded = Pick<Basis, 'plan' | 'progress' | 'wave'>;

/** Whether it would lack the change if its wave ended now. */
export function isBehind(entry: Entry): boolean {
  const { state, unchanged, mustSync } = entry.progress;
  const isPassedOver = isAway(state) || ['skipped', 'failed', 'left'].includes(state);
  return isPassedOver && (!unchanged || mustSync || hasReceived(entry));
}

/** One for each wave that has ended. A rollback or a promotion has none. */
export function outcomesOf({ plan, progress, wave: ended }: Recorded): WaveOutcome[] {
  if (plan.undoes !== undefined || plan.promotes) return [];
  return plan.waves.slice(0, ended).map(({ empty, expected }, wave) => {
    const rows = rowsIn(plan, wave).all;
    const entries: Entry[] = [];
    for (const row of rows) {
      const [frozen, own] = [plan.members[row], progress[row]];
      if (frozen && own && own.state !== 'dropped') entries.push({ frozen, progress: own });
    }
    // A wave that a cap has left nothing for, or that is optional, is as it should be.
    const isEmpty = empty ?? (rows.length > 0 && expected === true);
    return entries.length === 0 && isEmpty ? EMPTY : outcomeOfWave(entries);
  });
}

function outcomeOfWave(entries: readonly Entry[]): WaveOutcome {
  const passed = entries.filter(({ progress }) => progress.state === 'passed');
  const behind = entries.filter(isBehind);
  // One that was behind already differs from any commit, so it does not show that this one is for its wave.
  const wasDue = passed.length === 0 || behind.some(({ frozen }) => !frozen.behind);
  return { is: wasDue && behind.length > 0 && !passed.some(isChanging) ? 'missed' : 'passed', behind: behind.length };
}

/** The names of the waves in which the change did not arrive. */
export function missedWaves(rollout: Recorded): string[] {
  const { waves, members } = rollout.plan;
  const outcomes = outcomesOf(rollout);
  const last = outcomes.findLastIndex(({ is }) => is !== 'empty');
  // Nobody is asked to approve going on without the last wave. Its Applications may be those that no rule matches.
  const hasLeftOut = members.some(({ wave, candidate }) => wave === undefined && !candidate);
  return waves
    .filter(
      ({ empty, expected }, index) =>
        outcomes[index]?.is === 'missed' || (empty && expected && index > last && hasLeftOut),
    )
    .map(({ name }) => name);
}
