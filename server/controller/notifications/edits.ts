import type { Snapshot } from '../../engine/model/snapshot';
import type { Edit, NotificationRecord, Stop } from '../../store/notification-record';
import { STOP_EVENTS, type News } from './news';

/** Whoever pauses or holds with kubectl leaves no entry in a log, so that is found by comparing. */

const LIFTS = { pause: 'resume', hold: 'release' } as const;

export function stopsIn({ pausedBy, held, stops }: Pick<Snapshot, 'pausedBy' | 'held' | 'stops'>): Stop[] {
  const pauses = [
    ...(pausedBy === undefined ? [] : [{}]),
    ...stops.pausedLanes.map((lane) => ({ lane })),
    ...stops.pausedWaves.map(({ weight, lane }) => ({ wave: weight, lane })),
  ];
  return [
    ...pauses.map((pause): Stop => ({ action: 'pause', ...pause })),
    ...[...held].map((application): Stop => ({ action: 'hold', application })),
  ];
}

/**
 * `fresh` is the news since the record's `stops` were noted. An abort and a rollback pause too, and say so themselves:
 * `isEndingRollback` is for the moment between that pause and the rollback's end.
 */
export function editsSince(
  { stops: before, edits }: Pick<NotificationRecord, 'stops' | 'edits'>,
  after: readonly Stop[],
  { fresh, isEndingRollback, now }: { fresh: readonly News[]; isEndingRollback: boolean; now: number },
): Edit[] {
  const changes = [
    ...without(after, before),
    ...without(before, after).map((stop) => ({ ...stop, action: LIFTS[stop.action] })),
  ];
  const isExplained = ({ action, application, wave }: Omit<Edit, 'number' | 'at'>): boolean => {
    const isWholePause = action === 'pause' && wave === undefined;
    if (isWholePause && (isEndingRollback || fresh.some(({ pauses }) => pauses))) return true;
    return fresh.some(({ details }) => details.event === STOP_EVENTS[action] && details.application === application);
  };
  const last = edits.at(-1)?.number ?? 0;
  return changes
    .filter((change) => !isExplained(change))
    .map((change, index) => ({ ...change, number: last + 1 + index, at: new Date(now).toISOString() }));
}

function without(stops: readonly Stop[], others: readonly Stop[]): Stop[] {
  const textOf = ({ lane, wave, application }: Stop): string => JSON.stringify([lane, wave, application]);
  const known = new Set(others.map(textOf));
  return stops.filter((stop) => !known.has(textOf(stop)));
}
