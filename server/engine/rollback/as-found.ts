import { destinationOf, type Member } from '../../argocd/application/member';
import { markOf } from '../../argocd/application/operation';
import type { Memory } from '../model/memory';
import type { FrozenMember, FrozenRollout } from '../model/rollout';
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
