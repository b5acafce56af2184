import { wasOurs, type Member } from '../../argocd/application/member';
import { isSameOperation } from '../../argocd/application/operation';
import { areSameRevisions } from '../../argocd/sources';
import type { ScopePolicy } from '../../config/scope-config';
import type { Placement, Plan } from '../../plan/placement/plan';
import { basesOf, basisOf, fromNewest, memoryIn, newestOf } from '../memory/inheritance';
import { isEverywhere, takenBackBy } from '../memory/marks';
import { lastSync } from '../memory/memory';
import { withMemoryOfWaves } from '../memory/waves';
import { entryIn } from '../model/plan-index';
import { deployedSince, hasReceived, offerTo, pinsOf, UNTOUCHED } from '../model/rollout';
import type { FrozenMember, FrozenPlan, MemberState, Pin, Progress, Rollout, TakenBack } from '../model/rollout';
import { deferralOf, prunes, type Snapshot } from '../model/snapshot';
import { pinOfWave } from '../model/stops';
import { isDue } from '../queue/order';
import { setsWithCounterparts, takenBackAhead } from '../relations/counterparts';
import { freezeMember } from '../rollback/freeze-member';
import { runBeforeChange } from '../rollback/undo';
import { carriedOverFrom } from './carried-over';

/** What a rollback would take back from it is the older rollout's to say. */
const QUEUED = { queued: true, ours: undefined, before: undefined } as const;

/**
 * Records the waves, their members and the pins. `settled` has the members as they were before the pins were taken,
 * so that a person's sync in between counts as made during the rollout and is not undone.
 */
export function freeze(
  snapshot: Snapshot,
  { plan, policy }: { plan: Plan; policy: ScopePolicy },
  settled: ReadonlyMap<string, Member>,
  pins: Pin[],
  { request, afterAbort }: Pick<Rollout, 'request' | 'afterAbort'>,
): { plan: FrozenPlan; progress: Progress[] } {
  const { held, members: live } = snapshot;
  const isDeferred = deferralOf(snapshot);
  const memoryOf = memoryIn(snapshot);
  const carriedFor = fromNewest(snapshot, (basis) => carriedOverFrom(basis, request, { pins, members: settled }));
  const pinIndex = new Map(pins.map(({ key }, index) => [key, index]));
  const waves = withMemoryOfWaves(snapshot, plan);
  const unrecorded = findUnrecorded(snapshot, afterAbort);
  const members: FrozenMember[] = [];
  const progress: Progress[] = [];

  const add = ({ member: { uid }, placedBy }: Placement, wave?: number): void => {
    const member = asFrozen(settled.get(uid), live.get(uid));
    if (!member) return;
    const memory = memoryOf(member);
    const ownPins = member.streams.map(({ key }) => pinIndex.get(key) ?? -1);
    const revisions = ownPins.map((index) => pins[index]?.revision ?? '');
    const { skipped, approved, forced, differed } = carriedFor(member)(member, revisions, waves[wave ?? -1]);
    const basis = basisOf(snapshot, member);
    const candidate = plan.candidates.has(uid);
    const own = waves[wave ?? -1];
    // A cap that shrinks lets a candidate fall into a later wave, which may be pinned.
    const pin = snapshot.pinOf?.(member) ?? (candidate && own ? pinOfWave(snapshot, own) : undefined);
    const planned = {
      wave,
      placedBy,
      pins: ownPins,
      prune: prunes(snapshot, member),
      leftovers: (live.get(uid) ?? member).comparison.leftovers.count,
      before: runBeforeChange(basis, member),
      pinnedIn: pin?.weight,
      ...(isForgotten(snapshot, member) && { unproved: memory.unproved ?? 'untested' }),
      ...(unrecorded && { takenBack: true as const }),
      ...(forced && { forced }),
      ...(candidate && { candidate }),
      ...(snapshot.others.some((older) => isDue(older, member.name)) && QUEUED),
    };
    members.push(freezeMember(member, memory, basis, planned));
    let state: MemberState = 'pending';
    if (wave !== undefined && skipped) state = 'skipped';
    // A cap may have left it out only because it is away, so its return must be noticed.
    else if (candidate && isDeferred(member)) state = 'deferred';
    else if (candidate && held.has(member.name)) state = 'held';
    progress.push({ ...UNTOUCHED, state, mustSync: memory.mustSync, approved, differed });
  };
  const placed = new Map(plan.waves.map(({ weight, placements }) => [weight, placements]));
  waves.forEach(({ weight }, wave) => placed.get(weight)?.forEach((placement) => add(placement, wave)));
  plan.leftOut.forEach((placement) => add(placement));

  const onNewChange = policy.mode === 'manual' || request?.pin ? 'ignore' : policy.onNewChange;
  const marked = members.find(({ takenBack }) => takenBack);
  const sources = marked ? [newestOf(snapshot, marked), basisOf(snapshot, marked)] : [];
  const takenBack = unrecorded ?? sources.map((source) => source && takenBackBy(source)).find(Boolean);
  const terms = { ...termsOf(snapshot, policy), onNewChange, generation: snapshot.generation + 1 } as const;
  return { plan: { ...terms, takenBack, pins, waves, members }, progress };
}

/** What a plan keeps of the policy and of the ties to other sets. */
export function termsOf(
  snapshot: Snapshot,
  { onFailure, defer, notify, group, lanes }: ScopePolicy,
): Pick<FrozenPlan, 'onFailure' | 'defer' | 'notify' | 'slots' | 'sets' | 'despite' | 'counterparts'> {
  const awaited = setsWithCounterparts(snapshot);
  return {
    onFailure,
    defer,
    notify,
    slots: lanes?.maxParallel,
    sets: group && snapshot.sets.map(({ name }) => name),
    despite: despiteIn(snapshot),
    counterparts: awaited.length > 0 ? awaited : undefined,
  };
}

/** An older rollout may have synced it since the sets settled, and that is no one else's sync. */
function asFrozen(settled: Member | undefined, live: Member | undefined): Member | undefined {
  if (!settled || live?.spec !== settled.spec) return settled;
  const sync = lastSync(live.operation);
  const isSyncedByUs = sync ? sync.id !== undefined : live.deployedBy === 'us';
  return isSyncedByUs && (sync !== undefined || live.deployed?.id !== settled.deployed?.id) ? live : settled;
}

function despiteIn(snapshot: Snapshot): FrozenPlan['despite'] {
  const { basis } = snapshot;
  const settled = basis?.plan.despite?.filter(({ accepted }) => accepted ?? isEverywhere(basis)) ?? [];
  const despite = takenBackAhead(snapshot).map(({ set, rollout }) => ({
    set,
    rollout,
    ...(settled.some((each) => each.rollout === rollout) && { accepted: true as const }),
  }));
  return despite.length > 0 ? despite : undefined;
}

/** A change that may have been taken back without a plan that says whom it was for. Then it may be for anyone. */
function findUnrecorded(snapshot: Snapshot, afterAbort: string | undefined): TakenBack | undefined {
  if (afterAbort !== undefined) return { rollout: afterAbort, revisions: '' };
  return [...snapshot.members.values()].some((member) => isForgotten(snapshot, member)) ? { revisions: '' } : undefined;
}

/** We have synced it, and the record of whether that went well is gone. A lane that it was in before may have an older one. */
function isForgotten(snapshot: Snapshot, member: Member): boolean {
  const basis = basisOf(snapshot, member);
  const entry = basis && entryIn(basis, member.name);
  if (!basis || entry?.frozen.uid !== member.uid) return wasOurs(member);
  const { frozen, progress } = entry;
  const sync = lastSync(member.operation);
  if (sync?.id && !isSameOperation(frozen.operation, sync)) return sync.id.rollout !== basis.uid && !progress.touched;
  return member.deployedBy === 'us' && deployedSince(frozen, member) !== undefined && !hasReceived(entry);
}

/** Whether the plan would offer its members only what they were offered last time. */
export function repeats(plan: FrozenPlan, snapshot: Snapshot): boolean {
  if (basesOf(snapshot).length === 0) return false;
  const offeredIn = fromNewest(
    snapshot,
    (basis) => new Map(basis?.plan.members.map((member) => [member.uid, offerTo(basis.plan, member)])),
  );
  return plan.members.every((member) => {
    const before = offeredIn(member).get(member.uid);
    // A new candidate opens a rollout until one has recorded it, even if the cap leaves it out.
    if (member.wave === undefined) return !member.candidate || before !== undefined;
    return before?.spec === member.spec && areSameRevisions(pinsOf(plan, member), before.revisions);
  });
}
