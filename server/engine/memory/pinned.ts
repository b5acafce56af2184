import type { Member } from '../../argocd/application/member';
import { wavesByMember } from '../../plan/placement/plan';
import { hasEnded, type FrozenRollout } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { inLane, isWave, type PinnedWave } from '../model/stops';
import { asCapped } from './caps';
import { memoryIn } from './inheritance';

/** The Applications of a pinned wave are set aside in every rollout but a promotion to that wave. */
export function withPins(snapshot: Snapshot): Snapshot {
  const { stops, lane, latest, plan, basis, members } = snapshot;
  const promoted = latest && !hasEnded(latest) ? latest.request?.wave : undefined;
  const pins = inLane(stops.pinnedWaves, lane).filter(({ weight }) => weight !== promoted);
  if (pins.length === 0) return snapshot;
  const memoryOf = memoryIn(snapshot);
  // A promotion that ended before it was frozen has marked nobody. Its pin is then for the wave as people see it.
  const marked = new Set([...members.values()].map((member) => memoryOf(member).pinnedIn));
  const unmarked = pins.filter(({ weight }) => !marked.has(weight));
  const shown = plan && basis && unmarked.length > 0 ? asCapped(plan, basis) : plan;
  const pinOf = (member: Member): PinnedWave | undefined => {
    const { pinnedIn, offered } = memoryOf(member);
    // Today's plan does not say where a cap has put a candidate.
    const isCapped = plan?.candidates.has(member.uid) && offered;
    const wave = shown && wavesByMember(shown).get(member.uid);
    const byPlace = (isCapped ? unmarked : pins).filter((pin) => wave && isWave(pin, wave));
    return pins.find((pin) => pin.weight === pinnedIn || byPlace.includes(pin));
  };
  return { ...snapshot, pinOf };
}

export function hasNewlyPinned({ members, pinOf }: Snapshot, { plan }: FrozenRollout): boolean {
  return plan.members.some(({ uid, pinnedIn }) => {
    const member = members.get(uid);
    return pinnedIn !== undefined && member !== undefined && !pinOf?.(member);
  });
}
