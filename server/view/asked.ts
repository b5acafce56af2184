import type { DeedView, HistoryView, PastRolloutView } from './history';

/** A rollout that someone has asked for. It does not exist yet while an open one has to end first. */
export interface Asked {
  rollout: string;
  queued?: boolean;
}

export function startWithKey({ deeds }: HistoryView, key: string | undefined): DeedView['start'] {
  return key === undefined ? undefined : deeds.findLast(({ start }) => start?.key === key)?.start;
}

/**
 * The record that says what has come of a request: `awaited` until there is one, and `forgotten` once it is gone. An
 * abort drops what is queued, and the next rollout to open then takes its name without being it.
 */
export function fateOf(
  { rollout, queued }: Asked,
  { rollouts }: HistoryView,
): PastRolloutView | 'awaited' | 'forgotten' {
  const number = numberOf(rollout);
  const before = rollouts.find((other) => other.number === number - 1);
  if (queued && before?.phase === 'Aborted') return before;
  const own = rollouts.find(({ name }) => name === rollout);
  return own ?? (rollouts.some((other) => other.number >= number) ? 'forgotten' : 'awaited');
}

function numberOf(rollout: string): number {
  return Number(rollout.slice(rollout.lastIndexOf('-') + 1));
}
