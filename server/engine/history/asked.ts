import type { DeedView, HistoryView, PastRolloutView } from '../../contract/history';
import { rolloutBefore } from '../../contract/revision-order';

const NUMBER = /\d+$/;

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
export function fateOf({ rollout, queued }: Asked, history: HistoryView): PastRolloutView | 'awaited' | 'forgotten' {
  const { rollouts } = history;
  const own = rollouts.find(({ name }) => name === rollout);
  const before = queued ? rolloutBefore(rollout, history) : undefined;
  const openedBeside = own !== undefined && own.startedAt < (before?.endedAt ?? '');
  if (before?.phase === 'Aborted' && !openedBeside) return before;
  if (queued && own?.catchesUp) return 'forgotten';
  // A set that has joined or left a group has another scope's rollouts.
  const isYetToCome = ({ name, number }: PastRolloutView): boolean =>
    name.replace(NUMBER, '') === rollout.replace(NUMBER, '') && number < Number(NUMBER.exec(rollout)?.[0]);
  return own ?? (rollouts.every(isYetToCome) ? 'awaited' : 'forgotten');
}
