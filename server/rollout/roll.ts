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

/**
 * In a group, one set's Applications prove nothing of another's change. So each set's share of a wave is judged as a wave
 * too, if that set has later ones and has lost or set aside a member here.
 */
export function sharesOf(roll: Roll, rolls: readonly Roll[]): Roll[] {
  const failed = roll.seats.filter(({ progress }) => progress.state === 'failed');
  const sets = new Set([...failed, ...roll.aside, ...roll.gone].map(({ frozen }) => frozen.set));
  return [...sets].flatMap((set) => {
    const isOwn = ({ frozen }: Pick<Seat, 'frozen'>): boolean => frozen.set === set;
    const share = {
      ...roll,
      seats: roll.seats.filter(isOwn),
      aside: roll.aside.filter(isOwn),
      gone: roll.gone.filter(isOwn),
    };
    const isWhole =
      share.seats.length + share.aside.length + share.gone.length ===
      roll.seats.length + roll.aside.length + roll.gone.length;
    return !isWhole && rolls.slice(roll.index + 1).some(({ seats }) => seats.some(isOwn)) ? [share] : [];
  });
}

export function failuresIn({ seats, gone }: Roll): number {
  return [...seats, ...gone].filter(({ progress }) => progress.state === 'failed').length;
}
