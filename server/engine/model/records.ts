import { hasEnded, isCatchUp, isFrozen, type Basis, type FrozenRollout, type Rollout } from './rollout';

/** All that a lane stores of its rollouts. One write changes any of it. */
export interface Records {
  latest?: Rollout;
  /** The older rollouts and the catch-ups, oldest first: those that are open, or have yet to hand their Applications over. */
  others: readonly FrozenRollout[];
  /** The newest rollout that was frozen, which is the lane's memory. It is often `latest` too. */
  basis?: Basis;
}

/** The records with a new version of one rollout, or with a new one. That becomes the latest, unless it is a catch-up. */
export function withRollout({ latest, others, basis }: Records, rollout: Rollout): Records {
  const beside = (other: FrozenRollout): FrozenRollout[] =>
    [...others.filter(({ name }) => name !== other.name), other].sort((a, b) => a.number - b.number);
  if (isFrozen(rollout) && (isCatchUp(rollout) || others.some(({ name }) => name === rollout.name)))
    return { latest, others: beside(rollout), basis: basis?.name === rollout.name ? rollout : basis };
  const staysOpen = isFrozen(latest) && !hasEnded(latest) && latest.name !== rollout.name;
  return {
    latest: rollout,
    others: staysOpen ? beside(latest) : others,
    basis: isFrozen(rollout) ? rollout : basis,
  };
}

/** The latest comes last. */
export function rolloutsIn({ latest, others }: Omit<Records, 'basis'>): Rollout[] {
  return latest ? [...others, latest] : [...others];
}

export function openIn(records: Omit<Records, 'basis'>): Rollout[] {
  return rolloutsIn(records).filter((rollout) => !hasEnded(rollout));
}

/** Those that are open and frozen. */
export function runningIn(records: Omit<Records, 'basis'>): FrozenRollout[] {
  return openIn(records).filter(isFrozen);
}

/** A catch-up is the memory of its Applications until the lane has a newer plan. */
export function standsAlone({ basis }: Records, { plan }: FrozenRollout): boolean {
  return plan.catchesUpAfter !== undefined && plan.catchesUpAfter === basis?.uid;
}

/** The others that are open, or are about to hand over. */
export function unsettledIn(records: Records): FrozenRollout[] {
  return records.others.filter((other) => !hasEnded(other) || !standsAlone(records, other));
}
