import type { Member } from '../../argocd/application/member';
import { wavesByMember } from '../../plan/placement/plan';
import { hasEnded } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { inLane, isWave, type PinnedWave } from '../model/stops';
import { memoryIn } from './inheritance';

/** The Applications of a pinned wave are set aside in every rollout but a promotion to that wave. */
export function withPins(snapshot: Snapshot): Snapshot {
  const { stops, lane, latest, plan } = snapshot;
  const promoted = latest && !hasEnded(latest) ? latest.request?.wave : undefined;
  const pins = inLane(stops.pinnedWaves, lane).filter(({ weight }) => weight !== promoted);
  if (pins.length === 0) return snapshot;
  const memoryOf = memoryIn(snapshot);
  const pinOf = (member: Member): PinnedWave | undefined => {
    const { pinnedIn, offered } = memoryOf(member);
    // Today's plan does not say where a cap has put a candidate.
    const wave = plan?.candidates.has(member.uid) && offered ? undefined : plan && wavesByMember(plan).get(member.uid);
    return pins.find((pin) => pin.weight === pinnedIn || (wave && isWave(pin, wave)));
  };
  return { ...snapshot, pinOf };
}
