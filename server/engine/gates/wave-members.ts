import type { Member } from '../../argocd/application/member';
import { isSetAside, type FrozenRollout, type FrozenWave } from '../model/rollout';
import type { MemberRun } from '../sync/member-run';

/** Who is in one wave, during one step. */
export interface WaveMembers {
  index: number;
  settings: FrozenWave;
  /** Those that must pass. */
  runs: MemberRun[];
  aside: MemberRun[];
  /** Those that were deleted. A pass or a failure of theirs still counts. */
  gone: Pick<MemberRun, 'index' | 'frozen' | 'progress'>[];
}

export function waveMembersOf(
  rollout: FrozenRollout,
  everyone: readonly MemberRun[][],
  members: ReadonlyMap<string, Member>,
): WaveMembers[] {
  const waves = rollout.plan.waves.map((settings, index): WaveMembers => {
    const own = everyone[index] ?? [];
    const runs = own.filter(({ progress }) => !isSetAside(progress));
    return { index, settings, runs, aside: own.filter(({ progress }) => isSetAside(progress)), gone: [] };
  });
  rollout.plan.members.forEach((frozen, index) => {
    const progress = rollout.progress[index];
    if (progress && !members.has(frozen.uid)) waves[frozen.wave ?? -1]?.gone.push({ index, frozen, progress });
  });
  return waves;
}

/**
 * In a group, one set's Applications prove nothing of another's change. So if a set has a failed, deleted or
 * set-aside member in this wave, and members in later ones, its share of the wave must prove the change by itself.
 */
export function sharesOf(wave: WaveMembers, waves: readonly WaveMembers[]): WaveMembers[] {
  const failed = wave.runs.filter(({ progress }) => progress.state === 'failed');
  const sets = new Set([...failed, ...wave.aside, ...wave.gone].map(({ frozen }) => frozen.set));
  return [...sets].flatMap((set) => {
    const isOwn = ({ frozen }: Pick<MemberRun, 'frozen'>): boolean => frozen.set === set;
    const share = {
      ...wave,
      runs: wave.runs.filter(isOwn),
      aside: wave.aside.filter(isOwn),
      gone: wave.gone.filter(isOwn),
    };
    const isWhole =
      share.runs.length + share.aside.length + share.gone.length ===
      wave.runs.length + wave.aside.length + wave.gone.length;
    return !isWhole && waves.slice(wave.index + 1).some(({ runs }) => runs.some(isOwn)) ? [share] : [];
  });
}

export function failuresIn({ runs, gone }: WaveMembers): number {
  return [...runs, ...gone].filter(({ progress }) => progress.state === 'failed').length;
}

export function runsIn(waves: readonly WaveMembers[]): MemberRun[] {
  return ([] as MemberRun[]).concat(...waves.map(({ runs }) => runs));
}
