import { destinationOf, isSameDeployment, type Deployed, type Member } from '../../argocd/application/member';
import { isDeployment, isRunning, isSameOperation, type Operation } from '../../argocd/application/operation';
import { areSameRevisions } from '../../argocd/sources';
import { entryIn, type Entry } from '../model/plan-index';
import { deployedSince, hasReceived, isCatchUp, offerTo, pinsOf } from '../model/rollout';
import type { Basis, FrozenMember, MemberState, Released } from '../model/rollout';
import { gatesPassed, isStillBehind, lacksTakenBack, NO_GATES, syncedByHand } from './marks';

/**
 * What outlasts a rollout. Each frozen plan takes over the marks of the one before, so a member's memory is its entry in
 * the newest plan, its progress there, and whatever its Application shows to have happened since.
 */
export interface Memory extends Pick<FrozenMember, 'behind' | 'ahead' | 'takenBack' | 'byHand' | 'pinnedIn'> {
  /** What the newest rollout froze for it. Absent for a new member. */
  offered?: { revisions: string[]; spec: string; leftovers: number; state: MemberState };
  released?: Released;
  unproved?: FrozenMember['unproved'];
  mustSync: boolean;
  /** The weight of its wave in the newest rollout; Infinity if it was left out. */
  weight?: number;
}

/** Returns the function that looks a member up. */
export function remember(basis: Basis | undefined): (member: Member) => Memory {
  if (!basis) return adopt;
  return (member) => {
    const entry = entryIn(basis, member.name);
    if (entry?.frozen.uid === member.uid) return recall(member, entry, basis);
    // An Application that is created again under the same name gets the old one's resources. So it is unproved if the
    // old one was, but an earlier pass says nothing of it.
    const unproved = entry && markAfter(entry, basis);
    const takenBack = (entry && lacksTakenBack(entry, basis)) || undefined;
    return { ...(unproved ? { unproved, mustSync: true } : adopt(member)), takenBack };
  };
}

function adopt(member: Member): Memory {
  const { deployed, operation } = member;
  const sync = lastSync(operation);
  const entry = deployed && entryOf(deployed);
  const mustSync = sync?.phase === 'Failed';
  return {
    released: entry && {
      revisions: entry.revisions,
      sources: entry.sources,
      entry,
      destination: destinationOf(member),
    },
    unproved: mustSync || isRunning(sync) ? 'untested' : undefined,
    mustSync,
    ahead: NO_GATES,
  };
}

function recall(member: Member, entry: Entry, basis: Basis): Memory {
  const { frozen, progress } = entry;
  const revisions = pinsOf(basis.plan, frozen);
  const pinned = { revisions, sources: frozen.sources };
  const isRollback = basis.plan.undoes !== undefined;
  const isProved = wasProved(entry, basis);
  const { spec, destination, leftovers } = frozen;
  // One that was only presumed unchanged may not run what the pins render.
  const last = progress.presumed && frozen.deployed ? entryOf(frozen.deployed) : undefined;
  const deployment = last ?? (progress.applied || frozen.unproved ? pinned : frozen.released?.entry);
  const runs = last ?? pinned;
  const passed = last ? undefined : passOf(entry, basis);
  const proved = { revisions: runs.revisions, sources: runs.sources, spec, destination, entry: deployment, passed };
  const released = isProved && !isRollback ? proved : frozen.released;

  const sync = lastSync(member.operation);
  const isNewSync = sync !== undefined && !isSameOperation(frozen.operation, sync);
  const strayed = isNewSync && !(sync.phase === 'Succeeded' && isReleased(sync, released));
  const deployed = deployedSince(frozen, member);
  const movedOn = deployed !== undefined && !isReleased(deployed, released);

  // Someone's dry run erases the result of the sync before it. Then only the record knows that a sync is owed.
  const owed = progress.mustSync || (progress.synced && !progress.applied);
  const offer = offerTo(basis.plan, frozen);
  const state = isRollback ? 'pending' : progress.state;
  return {
    offered: { revisions: offer.revisions, spec: offer.spec, leftovers, state },
    released,
    unproved: markAfter(entry, basis) ?? (strayed || movedOn ? 'untested' : undefined),
    mustSync: owesSync(sync, owed || (strayed && !sync.whole)),
    weight: basis.plan.waves[frozen.wave ?? -1]?.weight ?? Infinity,
    behind: isStillBehind(entry, basis) || undefined,
    ahead: gatesPassed(entry, basis),
    takenBack: lacksTakenBack(entry, basis) || undefined,
    byHand: syncedByHand(member, entry, basis),
    pinnedIn: frozen.pinnedIn,
  };
}

/** A cap's candidates pass where it puts them, and speak for the later waves too. */
function passOf({ frozen }: Entry, basis: Basis): Released['passed'] {
  const { waves, generation = 0, promotes } = basis.plan;
  const wave = waves[frozen.candidate && !promotes ? basis.wave - 1 : (frozen.wave ?? -1)]?.weight;
  if (wave === undefined) return undefined;
  const isForOneWave = promotes !== undefined || isCatchUp(basis);
  return { wave, generation: frozen.releasedIn ?? generation, ...(isForOneWave && { only: true }) };
}

/** Whether the resources that differ do so because they were edited, and not because of anything in Git. */
export function hasOnlyDrifted({ comparison, drift, spec }: Member, released: Released | undefined): boolean {
  const { current, error, differing, revisions } = comparison;
  if (!current || error || differing.count === 0) return false;
  return drift.wasInSync || (released?.spec === spec && areSameRevisions(revisions, released.revisions));
}

/** Whether a member needs a sync even if nothing differs, given its last one and what was known before that. */
export function owesSync(sync: Operation | undefined, before: boolean): boolean {
  if (sync?.phase === 'Failed') return true;
  return sync?.phase === 'Succeeded' && sync.whole ? false : before;
}

export function wasProved({ frozen, progress }: Entry, basis: Basis): boolean {
  return progress.state === 'passed' && frozen.wave !== undefined && frozen.wave < basis.wave;
}

export function markAfter(entry: Entry, basis: Basis): Memory['unproved'] {
  const { frozen, progress } = entry;
  // A change that only added resources is still all there after a rollback that does not prune.
  const mayRemain = basis.plan.undoes !== undefined && !progress.differed && !frozen.prune;
  if ((wasProved(entry, basis) && !mayRemain) || !hasReceived(entry)) return undefined;
  const failed = progress.state === 'failed' || (frozen.unproved === 'failed' && progress.state !== 'passed');
  return failed ? 'failed' : 'untested';
}

export function lastSync(operation: Operation | undefined): Operation | undefined {
  return isDeployment(operation) ? operation : undefined;
}

function entryOf({ revisions, sources }: Deployed): Omit<Deployed, 'id'> {
  return { revisions, sources };
}

/** A member that passed without a sync has the same content at its released revisions and at its entry's. */
export function isReleased(past: Omit<Deployed, 'id'>, released: Released | undefined): boolean {
  return isSameDeployment(past, released) || isSameDeployment(past, released?.entry);
}
