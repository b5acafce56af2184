import type { Member } from '../../argocd/application/member';
import type { Placement, Plan } from '../../plan/placement/plan';

/** Applications that go together. */
export interface Batch {
  /** For people. */
  name: string;
  members: Member[];
}

export interface LaneDeletion {
  /** Those to delete now. */
  due: Member[];
  /** What the rest of the lane waits for. */
  awaited: Batch;
}

/**
 * What a cap leaves out would have come after every wave, so it goes first. What no rule matches goes last, as under
 * RollingSync: a slip in a label must not delete an Application before those that need it.
 */
function batchesOf({ waves, leftOut, candidates }: Plan): Batch[] {
  const batch = (name: string, placements: Placement[]): Batch => ({
    name,
    members: placements.map(({ member }) => member),
  });
  const isOverCap = ({ member }: Placement): boolean => candidates.has(member.uid);
  return [
    batch('those over maxTargets', leftOut.filter(isOverCap)),
    ...waves.toReversed().map(({ name, placements }) => batch(name, placements)),
    batch(
      'those in no wave',
      leftOut.filter((placement) => !isOverCap(placement)),
    ),
  ].filter(({ members }) => members.length > 0);
}

/** `plan` is of all the lane's Applications that still exist, so nothing has to be remembered. Undefined if none does. */
export function nextInLane(plan: Plan): LaneDeletion | undefined {
  const batches = batchesOf(plan);
  const [first] = batches;
  if (!first) return undefined;
  const underWay = batches.find(({ members }) => members.some(({ deleting }) => deleting));
  // A cap of a percentage shrinks as Applications go, and would push a canary into the wave that is still going.
  const due = first.members.filter(({ uid, deleting }) => !deleting && !(underWay && plan.candidates.has(uid)));
  if (due.length > 0 || !underWay) return { due, awaited: first };
  return { due, awaited: { ...underWay, members: underWay.members.filter(({ deleting }) => deleting) } };
}
