import {
  approvedIn,
  droppedText,
  failuresLeftOut,
  keptForText,
  outcomeOf,
  rolloutOf,
  syncedIn,
  type Synced,
} from '../../client/past-rollouts';
import type { DeedView, HistoryView, PastRolloutView } from '../../contract/history';
import { laneTitle } from '../lane-name';
import { table, type Line } from '../terminal';
import { coloured, heading, pinsOf, shortRevision } from './words';

export function historyText(history: HistoryView): Line[] {
  const { rollouts, deeds } = history;
  const hasLanes = [...rollouts, ...deeds].some(({ lane }) => lane !== undefined);
  const ifLanes = (cell: string): string[] => (hasLanes ? [cell] : []);
  const time = (at: string): string => at.replace(/\.\d+Z$/, 'Z');
  const rolloutRows = rollouts.map((rollout): Line => {
    const { name, lane = '', phase, startedAt, endedAt } = rollout;
    const seconds = endedAt && Math.round((Date.parse(endedAt) - Date.parse(startedAt)) / 1000);
    const took =
      typeof seconds === 'number' ? `${seconds >= 60 ? `${Math.floor(seconds / 60)}m` : ''}${seconds % 60}s` : '-';
    const pins = pinsOf(rollout) || '-';
    return [name, ...ifLanes(laneTitle(lane)), coloured(phase), time(startedAt), took, pins, reasonOf(rollout)];
  });
  const auditRows = deeds.map((deed): Line => {
    const { at, by, lane, comment } = deed;
    const where = ifLanes(lane === undefined ? '(all)' : laneTitle(lane));
    return [time(at), by, actionOf(deed), ...where, rolloutOf(deed, rollouts) ?? '-', comment ?? ''];
  });
  const rolloutHeading = heading('ROLLOUT', ...ifLanes('LANE'), 'PHASE', 'STARTED', 'TOOK', 'REVISIONS', 'REASON');
  const auditHeading = heading('WHEN', 'WHO', 'ACTION', ...ifLanes('LANE'), 'ROLLOUT', 'COMMENT');
  const kept = rollouts.flatMap((rollout) => (rollout.keptFor ? `${rollout.name}: ${keptForText(rollout) ?? ''}` : []));
  const notes = kept.concat(droppedText(history) ?? []);
  return [
    ...(rollouts.length > 0 ? table([rolloutHeading, ...rolloutRows]) : [['The set has had no rollout.']]),
    ...notes.map((note) => [note]),
    ...section(
      heading('ROLLOUT', 'WAVE', 'OUTCOME', 'APPROVED BY', 'FROM', 'TO', 'APPLICATIONS'),
      rollouts.flatMap(waveRows),
    ),
    ...section(heading('ROLLOUT', 'FAILURE'), rollouts.flatMap(failureRows)),
    ...section(auditHeading, auditRows),
  ];
}

function section(titles: Line, rows: readonly Line[]): Line[] {
  return rows.length > 0 ? [[], ...table([titles, ...rows])] : [];
}

/** Of the waves that were approved or synced, or that left Applications behind. A rollback has all, to tell what it left alone. */
function waveRows(rollout: PastRolloutView): Line[] {
  return rollout.waves.flatMap((wave, index) => {
    if (!wave.approvals && !wave.counts?.synced && !wave.behind && !wave.outcome && rollout.undoes === undefined)
      return [];
    const { alike, unnamed } = syncedIn(wave);
    const synced = alike.map(syncedCells);
    if (unnamed > 0)
      synced.push(['-', '-', alike.length > 0 ? `and ${unnamed} more` : `${unnamed} that are not named`]);
    const approvers = wave.approvals?.map((approval) => approval.by + approvedIn(approval, rollout)).join(', ');
    const own = [rollout.name, wave.name, outcomeOf(rollout, index)?.label ?? rollout.phase, approvers ?? '-'];
    return (synced.length > 0 ? synced : [['-', '-', '-']]).map((cells) => [...own, ...cells]);
  });
}

function syncedCells({ from, to, failed, names }: Synced): string[] {
  const revisions = (all: string[]): string => all.map(shortRevision).join('+') || '-';
  return [revisions(from), revisions(to), names.join(', ') + (failed ? ' (failed)' : '')];
}

function failureRows(rollout: PastRolloutView): Line[] {
  return [failuresLeftOut(rollout) ?? [], rollout.failures.map(({ message }) => message)]
    .flat()
    .map((text) => [rollout.name, text]);
}

/** No reason says that it is of a catch-up, and only that of a promotion that has arrived says that it was one. */
function reasonOf({ catchesUp, promotes, phase, waves, reason }: PastRolloutView): string {
  if (catchesUp) return `A catch-up in ${waves[0]?.name ?? 'one wave'}. ${reason.message}`;
  if (promotes === undefined || phase === 'Promoted') return reason.message;
  const wave = waves.find(({ weight }) => weight === promotes)?.name ?? `weight ${promotes}`;
  return `A promotion to ${wave}. ${reason.message}`;
}

function actionOf({ action, application, wave, waveName, start, revision = start?.revision }: DeedView): string {
  const short = revision && shortRevision(revision);
  const object =
    application ?? (wave === undefined ? short : `${short ? `${short} to ` : ''}${waveName ?? `weight ${wave}`}`);
  return object ? `${action} ${object}` : action;
}
