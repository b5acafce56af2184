import type { HistoryView, PastRolloutView } from '../../contract/history';

/** Which rollout of the history brings a revision to a set. The backend and the command line both judge by these rules. */

/**
 * The rollout that says whether a revision has arrived: a success that still stands, or else the oldest open one that
 * holds it, or else the last to end, or the rollback of that. Behind newer pins that lack it, only an open one counts.
 */
export function decisiveRollout(
  { rollouts }: HistoryView,
  holds: (rollout: PastRolloutView) => boolean,
): PastRolloutView | undefined {
  let decisive: PastRolloutView | undefined;
  let isReplaced = false;
  for (const rollout of pinnedForward(rollouts)) {
    if (isReplaced && rollout.endedAt !== undefined) continue;
    if (!holds(rollout)) {
      isReplaced = true;
      continue;
    }
    const rollback = rollouts.find(({ undoes }) => undoes === rollout.name);
    if (rollout.phase === 'Succeeded' && !rollback) return rollout;
    if (!decisive || (!rollback && outlasts(rollout, decisive))) decisive = rollback ?? rollout;
  }
  // One that has no pins yet may still bring what the last one did not.
  const isAnotherComing = rollouts.some(({ endedAt, frozenAt }) => (endedAt ?? frozenAt) === undefined);
  return isAnotherComing && decisive?.endedAt !== undefined ? undefined : decisive;
}

function outlasts({ endedAt, phase }: PastRolloutView, newer: PastRolloutView): boolean {
  return endedAt === undefined || (phase !== 'Superseded' && endedAt > (newer.endedAt ?? endedAt));
}

/** Those that have pins and are neither rollbacks nor catch-ups. What came after one that is only `keptFor` a wave is unknown. */
export function pinnedForward(rollouts: readonly PastRolloutView[]): PastRolloutView[] {
  return rollouts.filter(
    ({ frozenAt, undoes, catchesUp, keptFor }) =>
      frozenAt !== undefined && undoes === undefined && !catchesUp && !keptFor,
  );
}

/** The rollout that carries on the change of one that was superseded. One that had ended by then carries nothing on. */
export function rolloutAfter(
  { number, endedAt = '' }: PastRolloutView,
  { rollouts }: HistoryView,
): PastRolloutView | undefined {
  const later = rollouts.filter((other) => other.number > number).reverse();
  const isWhole = later[0]?.number === number + 1;
  const heirs = isWhole ? later.filter(({ catchesUp }) => !catchesUp) : [];
  return heirs.find((other) => (other.endedAt ?? endedAt) >= endedAt);
}

/** A promotion may, and leaves the other waves behind in any case. */
export function goesBack({ undoes, promotes, phase }: PastRolloutView): boolean {
  return undoes !== undefined || promotes !== undefined || phase === 'RollingBack';
}
