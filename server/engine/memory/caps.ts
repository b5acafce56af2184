import { byName } from '../../common/text';
import type { Placement, Plan } from '../../plan/placement/plan';
import { entryIn } from '../model/plan-index';
import { isCatchUp, isChanging, UNTOUCHED, type Basis, type FrozenMember } from '../model/rollout';

/** Today's plan counts every candidate as changing. The latest rollout knew better, so its caps count for people. */
export function asCapped(plan: Plan, rollout: Basis): Plan {
  // Unchanged candidates join the first rule. If nothing changed, or one only caught up, the cap would look broken.
  const isChangingCandidate = (frozen: FrozenMember, place: number): boolean =>
    plan.candidates.has(frozen.uid) &&
    !frozen.behind &&
    isChanging({ frozen, progress: rollout.progress[place] ?? UNTOUCHED });
  if (!isCatchUp(rollout) && !rollout.plan.members.some(isChangingCandidate)) return plan;
  const homes = new Map<number | undefined, Placement[]>([[undefined, []]]);
  for (const { weight } of plan.waves) homes.set(weight, []);
  for (const { weight, placements } of [...plan.waves, { weight: undefined, placements: plan.leftOut }]) {
    for (const placement of placements) {
      const { member } = placement;
      const frozen = plan.candidates.has(member.uid) ? entryIn(rollout, member.name)?.frozen : undefined;
      const home = frozen?.uid === member.uid && homes.get(rollout.plan.waves[frozen.wave ?? -1]?.weight);
      if (home) home.push({ member, placedBy: frozen.placedBy });
      else homes.get(weight)?.push(placement);
    }
  }
  const at = (weight?: number): Placement[] => homes.get(weight)?.sort((a, b) => byName(a.member, b.member)) ?? [];
  const waves = plan.waves.map((wave) => {
    const { maxParallel, maxFailures } = rollout.plan.waves.find(({ weight }) => weight === wave.weight) ?? wave;
    const placements = at(wave.weight);
    // A percentage is a share of the wave as it is shown.
    return { ...wave, ...(placements.length !== wave.placements.length && { maxParallel, maxFailures }), placements };
  });
  return { ...plan, waves, leftOut: at() };
}
