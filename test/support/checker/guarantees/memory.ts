import { isSame } from '../../../../server/demo/memory/json';
import type { SimulatedFleet } from '../../fleet-manifest';
import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History, RolloutHistory } from '../history';
import { LEFT_OUT, UNLISTED, type Layout } from '../layout';
import type { MemberHistory, Sync } from '../member-history';
import { hasProvedChange, isAwaited, surelyChanges } from '../proof';
import { advances, advancesOf, isCatchUp, isGivenUp, mayBeUnproved, offeredTo, provedAt, seatOf } from '../records';

/**
 * Deployed is not proved. While a member has never come good with what an earlier rollout gave it, no later wave gets
 * anything, and in its own wave only members that are unproved themselves. Nor does a cap take a change round that
 * member, or round an approval, by choosing another canary.
 */
export const memory: Guarantee = {
  *onSync(sent, history) {
    const { member, rollout, id } = sent;
    if (isCatchUp(rollout)) return;
    yield* underEveryFleet(rollout, (layout) => {
      for (const other of history.unsettled) {
        const earlier = other.syncs.findLast((sync) => sync.id && sync.id.rollout !== id.rollout && sync.resources);
        if (
          !earlier ||
          other === member ||
          !goesAfter(sent, other, history.rollouts.get(earlier.id.rollout), layout, history)
        )
          continue;
        if (history.rollouts.get(earlier.id.rollout).turn > rollout.turn) continue;
        if (!isAwaited(other, rollout, layout, history) || isGivenUp(rollout, other.name)) continue;
        // A cap may have had it in a wave that asks for less.
        const layouts = [layout, ...releasesSince(earlier, other, history).flatMap(({ layouts }) => layouts)];
        if (layouts.some((each) => other.hasComeGood(earlier, each.waveOf(other.name).waitFor))) continue;
        if (hasProvedChange(other, sent, layout, history)) continue;
        return `${member.name} was synced, though ${other.name} has not passed since it was given ${earlier.revisions}.`;
      }
      return undefined;
    });
    yield* underEveryFleet(rollout, (layout) => {
      const { set, fleet } = layout.shareOf(member.name);
      const last = hasCap(fleet) && advancesOf(history, set, rollout).at(-1);
      if (!last || !hasOvertaken(sent, last, history) || layout.waveOf(member.name).approval) return undefined;
      // To overwrite a person's sync takes an approval even there.
      if (seatOf(rollout, member.name).byHand && history.people.mayHaveApproved(member.name, rollout)) return undefined;
      // After a rollback the change starts anew, with an approval that names it.
      if ([...history.rollouts.values()].some(({ undone, turn }) => undone && turn > last.turn)) return undefined;
      // What a person has synced there already is not given to it by us.
      const ran = member.syncs.findLast(({ resources }) => resources);
      if (ran && !ran.id && isSame(ran.resources, offeredTo(member, rollout, history)?.resources)) return undefined;
      const { wave, weight, state } = seatOf(last, member.name);
      const wasAside = ['held', 'skipped', 'deferred'].includes(state) && last.waveEnds[wave] !== undefined;
      const isUnapproved = last.waveEnds[wave] === undefined && !history.people.mayHaveApproved(member.name, last);
      if (!layout.waveAt(weight)?.approval || !(isUnapproved || (wasAside && surelyChanges(member, last, history))))
        return undefined;
      return `${member.name} got as a canary what nobody had approved for it in ${last.object.metadata.name}.`;
    });
  },
};

function hasCap({ rules }: SimulatedFleet): boolean {
  return rules?.some(({ maxTargets }) => maxTargets !== undefined) === true;
}

function releasesSince(sync: Sync, { name }: MemberHistory, history: History): RolloutHistory[] {
  return advances(history).filter((rollout) => provedAt(rollout, name) >= sync.requestedAt);
}

/** Whether the member must wait for `other`, which got something from the rollout `giver`. */
function goesAfter(sent: Sent, other: MemberHistory, giver: RolloutHistory, layout: Layout, history: History) {
  const { member, rollout } = sent;
  const [own, its] = [member, other].map(({ name }) => layout.waveOf(name).index);
  if (its === UNLISTED) return false;
  if (its < own) return true;
  if (mayBeUnproved(member, rollout, history)) return false;
  if (its === own) return true;
  if (!hasCap(layout.shareOf(member.name).fleet) || giver.undone || !isOfferedTheSame(sent, giver, history))
    return false;
  return weightIn(giver, member.name) > weightIn(giver, other.name);
}

/** Whether the member is in an earlier wave than in `last`, for the same manifests. */
function hasOvertaken(sent: Sent, last: RolloutHistory, history: History): boolean {
  const { name } = sent.member;
  return isOfferedTheSame(sent, last, history) && weightIn(sent.rollout, name) < weightIn(last, name);
}

function isOfferedTheSame({ member, rollout, id }: Sent, earlier: RolloutHistory, history: History): boolean {
  if (seatOf(earlier, member.name)?.uid !== id.member) return false;
  return isSame(offeredTo(member, earlier, history), offeredTo(member, rollout, history));
}

function weightIn(rollout: RolloutHistory, name: string): number {
  return seatOf(rollout, name)?.weight ?? LEFT_OUT;
}
