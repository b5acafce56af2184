import type { Member } from '../argocd/member';
import { remember, type Memory } from './memory';
import type { FrozenRollout } from './record';
import type { Situation } from './situation';

/** A set that has moved is remembered by the last rollout of the scope that it left, until its new one freezes a plan. */

export function setsIn({ plan }: FrozenRollout, scope: string): readonly string[] {
  return plan.sets ?? [scope];
}

/** The rollout that is this set's memory. */
export function basisOf({ basis, inherited }: Situation, set = ''): FrozenRollout | undefined {
  return inherited.get(set) ?? basis;
}

/** Every rollout that is the memory of one of the sets. */
export function basesOf(situation: Situation): FrozenRollout[] {
  return [...new Set(situation.sets.flatMap(({ name }) => basisOf(situation, name) ?? []))];
}

/** Returns the function that gives what `derive` makes of a set's basis. It derives once from each. */
export function fromBasis<Derived>(
  situation: Situation,
  derive: (basis: FrozenRollout | undefined) => Derived,
): (set: string | undefined) => Derived {
  const known = new Map<FrozenRollout | undefined, Derived>();
  return (set) => {
    const basis = basisOf(situation, set);
    const derived = known.get(basis) ?? derive(basis);
    known.set(basis, derived);
    return derived;
  };
}

/** Returns the function that looks a member up, wherever its set has been. */
export function memoryIn(situation: Situation): (member: Member) => Memory {
  const memoryOf = fromBasis(situation, remember);
  return (member) => memoryOf(member.set)(member);
}

/** A set that the scope's basis has, and that has been rolled out elsewhere since. Those pins are not to be used again. */
export function returnedSet({ basis, inherited, scope }: Situation): string | undefined {
  return basis && setsIn(basis, scope).find((set) => inherited.has(set));
}

/** A set that the basis's pins were not taken for. It may have been given newer revisions, which they would take back. */
export function setSincePins(situation: Situation): string | undefined {
  const { basis, members } = situation;
  const known = new Set(basis?.plan.sets);
  const stranger = basis?.plan.sets && [...members.values()].find(({ set = '' }) => !known.has(set));
  return returnedSet(situation) ?? stranger?.set;
}
