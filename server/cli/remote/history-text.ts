import type { HistoryView } from '../../contract/history';
import { table, type Line } from '../terminal';
import { coloured, pinsOf, shortRevision } from './status-text';

export function historyText({ rollouts, deeds }: HistoryView): Line[] {
  const time = (at: string): string => at.replace(/\.\d+Z$/, 'Z');
  const heading = (...titles: string[]): Line => titles.map((text) => ({ text, colour: 'bold' }));
  const rolloutRows = rollouts.map((rollout): Line => {
    const { name, phase, startedAt, endedAt, reason } = rollout;
    const seconds = endedAt && Math.round((Date.parse(endedAt) - Date.parse(startedAt)) / 1000);
    const took =
      typeof seconds === 'number' ? `${seconds >= 60 ? `${Math.floor(seconds / 60)}m` : ''}${seconds % 60}s` : '-';
    return [name, coloured(phase), time(startedAt), took, pinsOf(rollout) || '-', reason.message];
  });
  const auditRows = deeds.map(({ at, by, action, application, wave, start, rollout, comment }): Line => {
    const object =
      application ?? (wave === undefined ? start?.revision && shortRevision(start.revision) : `weight ${wave}`);
    return [time(at), by, object ? `${action} ${object}` : action, start?.rollout ?? rollout ?? '-', comment ?? ''];
  });
  return [
    ...(rollouts.length > 0
      ? table([heading('ROLLOUT', 'PHASE', 'STARTED', 'TOOK', 'REVISIONS', 'REASON'), ...rolloutRows])
      : [['The set has had no rollout.']]),
    ...(deeds.length > 0 ? [[], ...table([heading('WHEN', 'WHO', 'ACTION', 'ROLLOUT', 'COMMENT'), ...auditRows])] : []),
  ];
}
