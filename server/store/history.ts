import type { HistoryView, PastRolloutView } from '../contract/history';
import type { Counts } from '../engine/model/counts';
import { reasonIn } from '../engine/model/rollout';
import type { WaveRollout } from './objects';
import type { StoredAuditEntry } from './schema';

/** From the stored objects alone, without their plans. */
export function historyOf(newestFirst: readonly WaveRollout[], scopeEntries: readonly StoredAuditEntry[]): HistoryView {
  const deeds = [...scopeEntries, ...newestFirst.toReversed().flatMap(({ status }) => status.actions ?? [])];
  return {
    rollouts: newestFirst.map(pastRolloutView),
    deeds: deeds.sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).reverse(),
  };
}

function pastRolloutView({ metadata, spec, status }: WaveRollout): PastRolloutView {
  const { phase, reason: code, message, about, startedAt, frozenAt, endedAt, counts } = status;
  return {
    name: metadata.name,
    number: spec.number,
    phase,
    reason: { code, message, about },
    trigger: spec.trigger,
    undoes: status.undoes,
    catchesUp: status.catchesUp,
    promotes: status.request?.wave,
    lane: spec.lane,
    sets: status.sets,
    startedAt,
    frozenAt,
    endedAt,
    pins: status.pins ?? [],
    counts: counts && countsView(counts),
    waves: (status.waves ?? []).map((wave, index) => ({ ...wave, endedAt: status.waveEnds?.[index] })),
    failures: (status.messages ?? []).map(reasonIn),
  };
}

export function countsView({
  members,
  passed,
  failed,
  synced,
  setAside,
  behind = 0,
}: Omit<Counts, 'behind'> & Partial<Counts>): PastRolloutView['counts'] {
  return { members, passed, failed, synced, setAside, behind };
}
