import { append } from '../common/lists';
import type { DeedView, HistoryView, PastRolloutView, PastWaveView } from '../contract/history';
import type { Counts } from '../engine/model/counts';
import { reasonIn } from '../engine/model/rollout';
import type { WaveRollout } from './objects';
import type { Kept } from './retention';
import type { StoredAuditEntry } from './schema';
import { approvalsOf } from './summary';

export interface History extends HistoryView {
  /** Present if any rollout is kept only for a wave: the history as it would be without those. */
  recent?: () => HistoryView;
}

/** From the stored objects alone, without their plans. */
export function historyOf(newestFirst: readonly Kept[], scopeEntries: readonly StoredAuditEntry[]): History {
  const deeds = [...scopeEntries, ...newestFirst.toReversed().flatMap(({ status }) => status.actions ?? [])];
  const dropped = droppedFrom(newestFirst);
  const recent = newestFirst.filter(({ keptFor }) => !keptFor);
  return {
    rollouts: newestFirst.map(pastRolloutView),
    deeds: deeds
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at))
      .reverse()
      .map((deed) => (deed.wave === undefined ? deed : { ...deed, waveName: waveNameOf(deed, newestFirst) })),
    dropped: dropped.length > 0 ? dropped : undefined,
    ...(recent.length < newestFirst.length && { recent: () => historyOf(recent, scopeEntries) }),
  };
}

/** A command is decided on this, so that how long a wave's last release is kept has no say in it. */
export function recentIn(history: History): HistoryView {
  return history.recent?.() ?? history;
}

/** A lane numbers its rollouts from 1, and leaves none out. */
function droppedFrom(rollouts: readonly WaveRollout[]): NonNullable<HistoryView['dropped']> {
  const byLane = new Map<string | undefined, number[]>();
  for (const { spec } of rollouts) append(byLane, spec.lane, spec.number);
  return [...byLane].flatMap(([lane, numbers]) =>
    numbers
      .sort((a, b) => a - b)
      .map((number, index) => ({ lane, from: (numbers[index - 1] ?? 0) + 1, to: number - 1 }))
      .filter(({ from, to }) => from <= to),
  );
}

/** As the rollout of the time has it. If that is gone or has no such wave, the others must agree. */
function waveNameOf({ wave, rollout }: DeedView, rollouts: readonly WaveRollout[]): string | undefined {
  const nameIn = ({ status }: WaveRollout): string[] =>
    status.waves?.filter(({ weight }) => weight === wave).map(({ name }) => name) ?? [];
  const [own] = rollouts.filter(({ metadata }) => metadata.name === rollout).flatMap(nameIn);
  const [name, another] = own === undefined ? new Set(rollouts.flatMap(nameIn)) : [own];
  return another === undefined ? name : undefined;
}

function pastRolloutView(rollout: Kept): PastRolloutView {
  const { metadata, spec, status, keptFor } = rollout;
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
    keptFor,
    waves: pastWaveViews(rollout),
    failures: (status.messages ?? []).map(reasonIn),
  };
}

function pastWaveViews(rollout: WaveRollout): PastWaveView[] {
  const { waves = [], waveEnds, summary } = rollout.status;
  return waves.map((wave, index) => {
    const own = summary?.[index];
    const approvals = approvalsOf(rollout, wave.weight);
    return {
      ...wave,
      endedAt: waveEnds?.[index],
      counts: own && { members: own.members, passed: own.passed, failed: own.failed, synced: own.synced },
      applications: own && (own.syncs ?? []).flatMap(({ names, ...sync }) => names.map((name) => ({ name, ...sync }))),
      approvals: approvals.length > 0 ? approvals : undefined,
    };
  });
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
