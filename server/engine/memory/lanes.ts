import type { Member } from '../../argocd/application/member';
import { byName } from '../../common/text';
import { DEFAULT_LANE } from '../../plan/lanes';
import { unsettledIn, type Records } from '../model/records';
import { hasEnded, isRollback, type Basis } from '../model/rollout';
import type { LaneChanges } from '../model/snapshot';

/**
 * An Application changes its lane when its label, its cluster or the policy does. Its memory is then the newest plan that
 * has it, in whichever lane. A lane keeps such a plan for as long as another needs it, so nothing is handed over.
 */

export interface LaneRecords extends Records {
  lane: string;
  /** Earlier plans that it has kept. */
  former: readonly Basis[];
}

export interface Lane extends LaneChanges {
  /** By UID. */
  members: Map<string, Member>;
  arrived: Map<string, { lane: string; basis: Basis }>;
}

export const NO_LANE_CHANGES: LaneChanges = { arrived: new Map() };

/** Whether the lane may yet sync the Applications of its basis, without making a plan of today's first. */
export function keepsMembers(records: LaneRecords): boolean {
  const { latest } = records;
  if (unsettledIn(records).length > 0) return true;
  if (!latest) return false;
  return latest.next?.undo === true || (!hasEnded(latest) && (latest.plan !== undefined || isRollback(latest)));
}

interface Terms {
  /** Undefined while the annotations cannot be read. Each Application then stays where it was. */
  laneOf: (member: Member) => string | undefined;
  /** Plans up to this generation are from before the member's set came from another scope. */
  voidUpTo: (member: Member) => number;
}

export function sortIntoLanes(
  members: Iterable<Member>,
  records: readonly LaneRecords[],
  terms: Terms,
): Map<string, Lane> {
  const lanes = new Map<string, Lane>();
  const laneNamed = (name: string): Lane => {
    const lane = lanes.get(name) ?? { members: new Map(), arrived: new Map() };
    lanes.set(name, lane);
    return lane;
  };
  const newest = newestPlans(records);
  for (const member of members) {
    const { uid, name } = member;
    const last = newest.get(name);
    const wanted = terms.laneOf(member) ?? last?.owner.lane ?? DEFAULT_LANE;
    const lane = laneNamed(wanted);
    lane.members.set(uid, member);
    if (!last || generationOf(last.basis) <= terms.voidUpTo(member)) continue;
    const { owner, basis } = last;
    if (owner.lane === wanted && basis === owner.basis) continue;
    lane.arrived.set(name, { lane: owner.lane, basis });
    if (basis !== owner.basis || !keepsMembers(owner)) continue;
    const left = laneNamed(owner.lane);
    left.members.set(uid, member);
    left.leaving ??= name;
    lane.awaited ??= name;
  }
  return lanes;
}

export function generationOf(basis: Basis | undefined): number {
  return basis?.plan.generation ?? 0;
}

/** By the name of an Application. A rollback has the generation of the plan before it, and stays after that. */
function newestPlans(records: readonly LaneRecords[]): Map<string, { owner: LaneRecords; basis: Basis }> {
  const plans = records.flatMap((owner) =>
    [...owner.former, owner.basis ?? []].flat().map((basis) => ({ owner, basis })),
  );
  plans.sort(
    (a, b) => generationOf(a.basis) - generationOf(b.basis) || byName({ name: a.owner.lane }, { name: b.owner.lane }),
  );
  return new Map(plans.flatMap((each) => each.basis.plan.members.map(({ name }) => [name, each] as const)));
}
