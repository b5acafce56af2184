import { append } from '../common/lists';
import type { WaveRollout } from './objects';
import { idOf } from './rollout-object';
import { approvalsOf } from './summary';

/** Which of a lane's WaveRollouts are kept. */

/** Each lane keeps its share of the scope's, within these bounds. */
const RECENT = { inScope: 200, most: 20, least: 2 };
const MOST_KEPT_FOR_WAVES = 20;

export interface Kept extends WaveRollout {
  /** Present if it is kept only as the last to release or to sync these waves. */
  keptFor?: string[];
}

/**
 * The rollouts that were the last to open or to end, since a candidate may be approved long after it opened; those that
 * are `needed` as a memory, however old they are; and each wave's last release and last sync.
 */
export function keptOf(newestFirst: readonly WaveRollout[], needed: ReadonlySet<string>, lanes: number): Kept[] {
  const share = Math.max(RECENT.least, Math.min(RECENT.most, Math.floor(RECENT.inScope / lanes)));
  const lastToEnd = byEnd(newestFirst.filter(({ status }) => status.endedAt)).slice(0, share);
  const isKeptAnyway = (rollout: WaveRollout, place: number): boolean =>
    place < share || lastToEnd.includes(rollout) || needed.has(idOf(rollout));
  const older = new Set(newestFirst.filter((rollout, place) => !isKeptAnyway(rollout, place)));
  if (older.size === 0) return [...newestFirst];

  const keptFor = new Map(
    [...lastOfEachWave(newestFirst)].filter(([rollout]) => older.has(rollout)).slice(0, MOST_KEPT_FOR_WAVES),
  );
  return newestFirst.flatMap((rollout) => {
    const waves = keptFor.get(rollout);
    if (waves) return { ...rollout, keptFor: waves };
    return older.has(rollout) ? [] : rollout;
  });
}

function byEnd(rollouts: readonly WaveRollout[]): WaveRollout[] {
  return rollouts.toSorted((a, b) => (b.status.endedAt ?? '').localeCompare(a.status.endedAt ?? ''));
}

/** With today's names of the waves. Those for the last waves come first. A catch-up only repeats a release. */
function lastOfEachWave(newestFirst: readonly WaveRollout[]): Map<WaveRollout, string[]> {
  const whole = newestFirst.filter(({ status }) => status.waves && !status.catchesUp);
  const present = whole[0]?.status.waves?.toSorted((a, b) => b.weight - a.weight) ?? [];
  const names = new Set(present.map(({ name }) => name));
  const last = new Map<WaveRollout, string[]>();
  for (const { name, weight } of present) {
    // A weight changes when a wave is put before it, and a name when it is renamed.
    const indexIn = ({ status: { waves = [] } }: WaveRollout): number => {
      const named = waves.findIndex((wave) => wave.name === name);
      return named >= 0 ? named : waves.findIndex((wave) => wave.weight === weight && !names.has(wave.name));
    };
    const found = [hasReleased, hasSynced].flatMap(
      (has) => whole.find((rollout) => has(rollout, indexIn(rollout))) ?? [],
    );
    for (const rollout of new Set(found)) append(last, rollout, name);
  }
  return new Map([...last].map(([rollout, waves]) => [rollout, waves.reverse()]));
}

/** One without a summary tells only that the wave has passed, and that something was synced. */
function hasReleased({ status }: WaveRollout, index: number): boolean {
  const { summary, waves, wavesPassed = 0, counts, undoes, request } = status;
  if (summary) return summary[index]?.released === true;
  const wave = waves?.[index];
  const hasPassed = wave !== undefined && index < wavesPassed && wave.outcome === undefined;
  return (
    hasPassed && undoes === undefined && (request?.wave ?? wave.weight) === wave.weight && (counts?.synced ?? 0) > 0
  );
}

/** Without a summary, an approval is the only sign that the wave had something to sync. */
function hasSynced(rollout: WaveRollout, index: number): boolean {
  const { summary, waves } = rollout.status;
  if (summary) return (summary[index]?.synced ?? 0) > 0;
  return approvalsOf(rollout, waves?.[index]?.weight ?? NaN).length > 0;
}
