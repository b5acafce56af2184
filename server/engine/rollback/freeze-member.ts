import { destinationOf, type Member } from '../../argocd/application/member';
import { markOf } from '../../argocd/application/operation';
import type { Memory } from '../memory/memory';
import type { Basis, FrozenMember } from '../model/rollout';
import { hasOurChange } from './undo';

/** The fields of a member's entry that the plan decides. */
type Planned = Pick<FrozenMember, 'placedBy' | 'pins' | 'prune' | 'leftovers'> & Partial<FrozenMember>;

/** A member's entry in a new plan, which carries its memory on. */
export function freezeMember(
  member: Member,
  { released, unproved, behind, ahead, takenBack, byHand, pinnedIn }: Memory,
  basis: Basis | undefined,
  planned: Planned,
): FrozenMember {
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
    behind,
    ahead,
    takenBack,
    byHand,
    pinnedIn,
    ...(unproved && hasOurChange(basis, member) && { ours: true }),
    ...planned,
  };
}
