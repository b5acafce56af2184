import type { Member } from '../argocd/member';
import type { WaveSettings } from '../plan/plan';
import { isSetAside, type FrozenRollout } from './record';
import type { Seat } from './seat';

/** Who is in one wave, during one step. */
export interface Roll {
  index: number;
  settings: WaveSettings;
  /** Those that must pass. */
  seats: Seat[];
  aside: Seat[];
  /** Those that were deleted. A pass or a failure of theirs still counts. */
  gone: Pick<Seat, 'frozen' | 'progress'>[];
}

export function rollsOf(
  rollout: FrozenRollout,
  everyone: readonly Seat[][],
  members: ReadonlyMap<string, Member>,
): Roll[] {
  const rolls = rollout.plan.waves.map((settings, index): Roll => {
    const own = everyone[index] ?? [];
    const seats = own.filter(({ progress }) => !isSetAside(progress));
    return { index, settings, seats, aside: own.filter(({ progress }) => isSetAside(progress)), gone: [] };
  });
  rollout.plan.members.forEach((frozen, index) => {
    const progress = rollout.progress[index];
    if (progress && !members.has(frozen.uid)) rolls[frozen.wave ?? -1]?.gone.push({ frozen, progress });
  });
  return rolls;
}

export function failuresIn({ seats, gone }: Roll): number {
  return [...seats, ...gone].filter(({ progress }) => progress.state === 'failed').length;
}
