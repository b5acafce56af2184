import type { DeedView, HistoryView, PastRolloutView } from '../../contract/history';
import { laneTitle } from '../lane-name';
import { table, type Line } from '../terminal';
import { coloured, heading, pinsOf, shortRevision } from './words';

export function historyText({ rollouts, deeds }: HistoryView): Line[] {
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
    const { at, by, lane, start, rollout, comment } = deed;
    const where = ifLanes(lane === undefined ? '(all)' : laneTitle(lane));
    return [time(at), by, actionOf(deed), ...where, start?.rollout ?? rollout ?? '-', comment ?? ''];
  });
  const rolloutHeading = heading('ROLLOUT', ...ifLanes('LANE'), 'PHASE', 'STARTED', 'TOOK', 'REVISIONS', 'REASON');
  const auditHeading = heading('WHEN', 'WHO', 'ACTION', ...ifLanes('LANE'), 'ROLLOUT', 'COMMENT');
  return [
    ...(rollouts.length > 0 ? table([rolloutHeading, ...rolloutRows]) : [['The set has had no rollout.']]),
    ...(deeds.length > 0 ? [[], ...table([auditHeading, ...auditRows])] : []),
  ];
}

/** No reason says that it is of a catch-up, and only that of a promotion that has arrived says that it was one. */
function reasonOf({ catchesUp, promotes, phase, waves, reason }: PastRolloutView): string {
  if (catchesUp) return `A catch-up in ${waves[0]?.name ?? 'one wave'}. ${reason.message}`;
  if (promotes === undefined || phase === 'Promoted') return reason.message;
  const wave = waves.find(({ weight }) => weight === promotes)?.name ?? `weight ${promotes}`;
  return `A promotion to ${wave}. ${reason.message}`;
}

function actionOf({ action, application, wave, start, revision = start?.revision }: DeedView): string {
  const short = revision && shortRevision(revision);
  const object = application ?? (wave === undefined ? short : `${short ? `${short} to ` : ''}weight ${wave}`);
  return object ? `${action} ${object}` : action;
}
