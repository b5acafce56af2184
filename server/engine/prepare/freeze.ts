import type { Member } from '../../argocd/application/member';
import { areSameRevisions } from '../../argocd/sources';
import type { ScopePolicy } from '../../config/scope-config';
import type { Placement, Plan, WaveSettings } from '../../plan/placement/plan';
import { basesOf, basisOf, fromBasis, memoryIn } from '../model/inheritance';
import { offerTo, pinsOf, UNTOUCHED } from '../model/rollout';
import type { FrozenMember, FrozenPlan, MemberState, Pin, Progress, Request } from '../model/rollout';
import { deferralOf, prunes, type Snapshot } from '../model/snapshot';
import { freezeMember } from '../rollback/freeze-member';
import { carriedOverFrom } from './carried-over';

/**
 * Records the waves, their members and the pins. `settled` has the members as they were before the pins were taken,
 * so that a person's sync in between counts as made during the rollout and is not undone.
 */
export function freeze(
  snapshot: Snapshot,
  { plan, policy }: { plan: Plan; policy: ScopePolicy },
  settled: ReadonlyMap<string, Member>,
  pins: Pin[],
  request: Request | undefined,
): { plan: FrozenPlan; progress: Progress[] } {
  const { held, members: live } = snapshot;
  const isDeferred = deferralOf(snapshot);
  const memoryOf = memoryIn(snapshot);
  const carriedFor = fromBasis(snapshot, (basis) => carriedOverFrom(basis, request, { pins, members: settled }));
  const pinIndex = new Map(pins.map(({ key }, index) => [key, index]));
  const members: FrozenMember[] = [];
  const progress: Progress[] = [];

  const add = ({ member: { uid }, placedBy }: Placement, wave?: number): void => {
    const member = settled.get(uid);
    if (!member) return;
    const memory = memoryOf(member);
    const ownPins = member.streams.map(({ key }) => pinIndex.get(key) ?? -1);
    const revisions = ownPins.map((index) => pins[index]?.revision ?? '');
    const { skipped, approved, forced, differed } = carriedFor(member.set)(
      member,
      revisions,
      plan.waves[wave ?? -1]?.weight,
    );
    const candidate = plan.candidates.has(uid);
    const planned = {
      wave,
      placedBy,
      pins: ownPins,
      prune: prunes(snapshot, member),
      leftovers: (live.get(uid) ?? member).comparison.leftovers.count,
      ...(forced && { forced }),
      ...(candidate && { candidate }),
    };
    members.push(freezeMember(member, memory, basisOf(snapshot, member.set), planned));
    let state: MemberState = 'pending';
    if (wave !== undefined && skipped) state = 'skipped';
    // A cap may have left it out only because it is away, so its return must be noticed.
    else if (candidate && isDeferred(member)) state = 'deferred';
    else if (candidate && held.has(member.name)) state = 'held';
    progress.push({ ...UNTOUCHED, state, mustSync: memory.mustSync, approved, differed });
  };
  plan.waves.forEach(({ placements }, wave) => placements.forEach((placement) => add(placement, wave)));
  plan.leftOut.forEach((placement) => add(placement));

  const onNewChange = policy.mode === 'manual' || request?.pin ? 'ignore' : policy.onNewChange;
  const { onFailure, defer, notify } = policy;
  const sets = policy.group && snapshot.sets.map(({ name }) => name);
  return {
    plan: { onNewChange, onFailure, defer, notify, sets, pins, waves: plan.waves.map(settingsIn), members },
    progress,
  };
}

function settingsIn(wave: WaveSettings): WaveSettings {
  const { name, weight, maxParallel, waitFor, timeout, approval, maxFailures, bake, before, after } = wave;
  const { degradedTimeout } = wave;
  return { name, weight, maxParallel, waitFor, timeout, degradedTimeout, approval, maxFailures, bake, before, after };
}

/** Whether the plan would offer its members only what they were offered last time. */
export function repeats(plan: FrozenPlan, snapshot: Snapshot): boolean {
  if (basesOf(snapshot).length === 0) return false;
  const offeredIn = fromBasis(
    snapshot,
    (basis) => new Map(basis?.plan.members.map((member) => [member.uid, offerTo(basis.plan, member)])),
  );
  return plan.members.every((member) => {
    if (member.wave === undefined) return true;
    const before = offeredIn(member.set).get(member.uid);
    return before?.spec === member.spec && areSameRevisions(pinsOf(plan, member), before.revisions);
  });
}
