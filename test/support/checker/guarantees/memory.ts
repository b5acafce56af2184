import { declaredWaveOf, waveIndexOf } from '../declared';
import { underEveryFleet, type Guarantee, type Sent } from '../guarantee';
import type { History } from '../history';
import { hasProvedChange, isAwaited } from '../proof';

/**
 * Deployed is not proved. While a member has never come good with what an earlier rollout gave it, no later wave gets
 * anything, and in its own wave only members that are unproved themselves.
 */
export const memory: Guarantee = {
  *onSync(sent, history) {
    const { member, rollout, id } = sent;
    yield* underEveryFleet(rollout, (fleet) => {
      const ownWave = waveIndexOf(fleet, member.name);
      for (const other of history.unsettled) {
        const earlier = other.syncs.findLast((sync) => sync.id && sync.id.rollout !== id.rollout && sync.resources);
        const wave = waveIndexOf(fleet, other.name);
        if (!earlier || other === member || wave < 0 || wave > ownWave || !isAwaited(other, rollout, fleet, history))
          continue;
        if (other.hasComeGood(earlier, declaredWaveOf(fleet, other.name).waitFor)) continue;
        if (hasProvedChange(other, sent, fleet, history) || (wave === ownWave && isUnproved(sent, history))) continue;
        return `${member.name} was synced, though ${other.name} has not passed since it was given ${earlier.revisions}.`;
      }
      return undefined;
    });
  },
};

/** Whether an Application of this name was synced, or claimed for a sync, since its wave last succeeded with it. */
function isUnproved({ member, id }: Sent, { rollouts }: History): boolean {
  let provedAt = -Infinity;
  let isClaimed = false;
  for (const [uid, { plan, progress, object, created }] of rollouts) {
    const index = plan?.members.findIndex((frozen) => frozen.name === member.name) ?? -1;
    if (index < 0 || uid === id.rollout) continue;
    const hasSucceeded = progress[index].state === 'passed' && plan.members[index].wave < object.status.wavesPassed;
    isClaimed = !hasSucceeded && (isClaimed || progress[index].synced);
    if (hasSucceeded) provedAt = created.horizon.watched;
  }
  const hasProvedIt = (sync) => sync.id && rollouts.get(sync.id.rollout).created.horizon.watched <= provedAt;
  return isClaimed || member.syncs.some((sync) => (sync.endedAt ?? Infinity) >= provedAt && !hasProvedIt(sync));
}
