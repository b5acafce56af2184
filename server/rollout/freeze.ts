import type { Member } from '../argocd/member';
import { markOf } from '../argocd/operation';
import { areSameRevisions } from '../argocd/sources';
import type { Policy } from '../config/config';
import type { Placement, Plan } from '../plan/plan';
import { legacyOf } from './legacy';
import { remember } from './memory';
import { pinsOf, UNTOUCHED, type FrozenMember, type FrozenPlan, type FrozenRollout, type Pin } from './record';
import type { Progress, Request } from './record';
import { prunes, type Situation } from './situation';

/**
 * Records the waves, their members and the pins. `settled` has the members as they were before the pins were taken,
 * so that a person's sync in between counts as made during the rollout and is not undone.
 */
export function freeze(
  { basis, members: live }: Situation,
  { plan, policy }: { plan: Plan; policy: Policy },
  settled: ReadonlyMap<string, Member>,
  pins: Pin[],
  request: Request | undefined,
): { plan: FrozenPlan; progress: Progress[] } {
  const memoryOf = remember(basis);
  const legacyFor = legacyOf(basis, request, { pins, members: settled });
  const pinIndex = new Map(pins.map(({ key }, index) => [key, index]));
  const members: FrozenMember[] = [];
  const progress: Progress[] = [];

  const add = ({ member: { uid }, placedBy }: Placement, wave?: number): void => {
    const member = settled.get(uid);
    if (!member) return;
    const { released, unproved, mustSync } = memoryOf(member);
    const ownPins = member.streams.map(({ key }) => pinIndex.get(key) ?? -1);
    const revisions = ownPins.map((index) => pins[index]?.revision ?? '');
    const { skipped, approved, forced, differed } = legacyFor(member, revisions);
    members.push({
      uid,
      name: member.name,
      set: member.set ?? '',
      project: member.project,
      wave,
      placedBy,
      spec: member.spec,
      sources: member.sources,
      pins: ownPins,
      prune: prunes(member, policy),
      leftovers: (live.get(uid) ?? member).comparison.leftovers.count,
      operation: markOf(member.operation),
      deployed: member.deployed,
      released,
      unproved,
      ...(forced && { forced }),
    });
    progress.push({
      ...UNTOUCHED,
      state: skipped && wave !== undefined ? 'skipped' : 'pending',
      mustSync,
      approved,
      differed,
    });
  };
  plan.waves.forEach(({ placements }, wave) => placements.forEach((placement) => add(placement, wave)));
  plan.leftOut.forEach((placement) => add(placement));

  const waves = plan.waves.map(({ name, weight, maxParallel, waitFor, timeout, approval }) => ({
    name,
    weight,
    maxParallel,
    waitFor,
    timeout,
    approval,
  }));
  const onNewChange = policy.mode === 'manual' || request?.pin ? 'ignore' : policy.onNewChange;
  return { plan: { onNewChange, pins, waves, members }, progress };
}

/** Whether the plan would offer its members only what they were offered last time. */
export function repeats(plan: FrozenPlan, basis: FrozenRollout): boolean {
  const offered = new Map(basis.plan.members.map((member) => [member.uid, member]));
  return plan.members.every((member) => {
    if (member.wave === undefined) return true;
    const before = offered.get(member.uid);
    return before?.spec === member.spec && areSameRevisions(pinsOf(plan, member), pinsOf(basis.plan, before));
  });
}
