import { isDeepStrictEqual } from 'node:util';
import { fingerprint } from '../../argocd/fingerprint';
import { reason, type Reason } from '../../contract/reasons';
import { wavesByMember, type Placement, type WaveSettings } from '../../plan/placement/plan';
import { managementOf } from '../model/management';
import type { FrozenMember, FrozenPlan } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import type { MemberRun } from '../sync/member-run';
import { isGone } from './objections';
import { runsIn, type WaveMembers } from './wave-members';

/** A frozen plan does not follow the annotations. But a sync must not go ahead of a gate that they have gained since. */

/** Why the rollout has to be planned anew before `due`, of the present wave, get their syncs. */
export function findRuleChange(
  snapshot: Snapshot,
  { sets, members, catchesUpAfter }: FrozenPlan,
  waves: readonly WaveMembers[],
  present: WaveMembers,
  due: readonly MemberRun[],
): Reason | undefined {
  const management = managementOf(snapshot);
  if (management.is !== 'managed' || due.length === 0) return undefined;
  const { plan } = management;
  const { weight } = present.settings;
  const placed = wavesByMember(plan);
  const hasMoved = ({ member: { uid }, wave }: MemberRun): boolean =>
    !plan.candidates.has(uid) && placed.get(uid)?.weight !== wave.weight;
  const moved = (hasBegun(present) ? due : runsIn(waves)).find(hasMoved);
  if (moved) return reason('RulesChanged', moved.wave.name);
  const isLetIn = ({ uid }: FrozenMember): boolean =>
    !plan.candidates.has(uid) && (placed.get(uid)?.weight ?? Infinity) <= weight;
  // Those that are left out come last.
  const leftOut = members.slice(members.findLastIndex(({ wave }) => wave !== undefined) + 1);
  if (leftOut.some(isLetIn)) return reason('RulesChanged', present.settings.name);
  if (hasBegun(present)) return undefined;

  // A set that joins a group waits for the next rollout.
  const isOwn = ({ member }: Placement): boolean => sets?.includes(member.set ?? '') ?? true;
  const frozen = new Map(waves.map((wave) => [wave.settings.weight, wave]));
  const changed = plan.waves.find((today) => {
    if (today.weight > weight || (today.weight < weight && catchesUpAfter !== undefined)) return false;
    const wave = frozen.get(today.weight);
    if (!wave) return today.placements.length > 0 ? today.placements.some(isOwn) : hasGainedGate(today);
    if (isGone(wave)) return today.optional === true || today.placements.length > 0;
    return !hasBegun(wave) && hasGainedGate(today, wave.settings);
  });
  return changed && reason('RulesChanged', changed.name);
}

function hasBegun({ runs }: WaveMembers): boolean {
  return runs.some(({ progress }) => progress.synced);
}

function hasGainedGate(today: WaveSettings, frozen?: WaveSettings): boolean {
  const hasNewCheck = (when: 'before' | 'after'): boolean => {
    const known = new Set(frozen?.[when].map(fingerprint));
    return today[when].some((check) => !known.has(fingerprint(check)));
  };
  return (
    (today.approval && !frozen?.approval) ||
    // Also where it asks for less, or a misspelt group could never be mended.
    (today.approval && !isDeepStrictEqual(today.approvers, frozen?.approvers)) ||
    today.bake > (frozen?.bake ?? 0) ||
    hasNewCheck('before') ||
    hasNewCheck('after')
  );
}
