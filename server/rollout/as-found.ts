import { destinationOf, type Member } from '../argocd/member';
import { markOf } from '../argocd/operation';
import type { Memory } from './memory';
import type { FrozenMember, FrozenRollout } from './record';
import { hasOurChange } from './undo';

/** The part of a member's entry that does not depend on the plan. It carries the memory on. */
export function asFound(
  member: Member,
  { released, unproved }: Memory,
  basis: FrozenRollout | undefined,
): Omit<FrozenMember, 'placedBy' | 'pins' | 'prune' | 'leftovers'> {
  const { uid, name, set = '', project, spec, sources, operation, deployed } = member;
  return {
    uid,
    name,
    set,
    project,
    spec,
    sources,
    destination: destinationOf(member),
    operation: markOf(operation),
    deployed,
    released,
    unproved,
    ...(unproved && hasOurChange(basis, member) && { ours: true }),
  };
}
