import type { Member } from '../../argocd/application/member';
import type { Basis } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { remember, type Memory } from './memory';

/** A set that has moved is remembered by the last rollout of the scope that it left, until its new one freezes a plan. */

export function setsIn({ plan }: Basis, scope: string): readonly string[] {
  return plan.sets ?? [scope];
}

/** The rollout that is this set's memory. */
export function basisOf({ basis, inherited }: Snapshot, set = ''): Basis | undefined {
  return inherited.get(set) ?? basis;
}

/** Every rollout that is the memory of one of the sets. */
export function basesOf(snapshot: Snapshot): Basis[] {
  return [...new Set(snapshot.sets.flatMap(({ name }) => basisOf(snapshot, name) ?? []))];
}

/** Returns the function that gives what `derive` makes of a set's basis. It derives once from each. */
export function fromBasis<Derived>(
  snapshot: Snapshot,
  derive: (basis: Basis | undefined) => Derived,
): (set: string | undefined) => Derived {
  const known = new Map<Basis | undefined, Derived>();
  return (set) => {
    const basis = basisOf(snapshot, set);
    const derived = known.get(basis) ?? derive(basis);
    known.set(basis, derived);
    return derived;
  };
}

/** Returns the function that looks a member up, wherever its set has been. */
export function memoryIn(snapshot: Snapshot): (member: Member) => Memory {
  const memoryOf = fromBasis(snapshot, remember);
  return (member) => memoryOf(member.set)(member);
}

/** A set that the scope's basis has, and that has been rolled out elsewhere since. Those pins are not to be used again. */
export function returnedSet({ basis, inherited, scope }: Snapshot): string | undefined {
  return basis && setsIn(basis, scope).find((set) => inherited.has(set));
}

/** A set that the basis's pins were not taken for. It may have been given newer revisions, which they would take back. */
export function setSincePins(snapshot: Snapshot): string | undefined {
  const { basis, members } = snapshot;
  const known = new Set(basis?.plan.sets);
  const stranger = basis?.plan.sets && [...members.values()].find(({ set = '' }) => !known.has(set));
  return returnedSet(snapshot) ?? stranger?.set;
}
