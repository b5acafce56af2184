import type { Deployed, Member } from '../argocd/member';
import { isRunning, isSameOperation, type Operation } from '../argocd/operation';
import { areSameRevisions } from '../argocd/sources';
import {
  pinsOf,
  type FrozenMember,
  type FrozenRollout,
  type MemberState,
  type Progress,
  type Released,
} from './record';

/**
 * What outlasts a rollout. Each frozen plan takes over the marks of the one before, so a member's memory is its entry in
 * the newest plan, its progress there, and whatever its Application shows to have happened since.
 */
export interface Memory {
  /** What the newest rollout froze for it. Absent for a new member. */
  offered?: { revisions: string[]; spec: string; leftovers: number; state: MemberState };
  released?: Released;
  unproved?: FrozenMember['unproved'];
  mustSync: boolean;
}

interface Entry {
  frozen: FrozenMember;
  progress: Progress;
}

/** Returns the function that looks a member up. */
export function remember(basis: FrozenRollout | undefined): (member: Member) => Memory {
  if (!basis) return adopt;
  const entries = new Map<string, Entry>();
  basis.plan.members.forEach((frozen, index) => {
    const progress = basis.progress[index];
    if (progress) entries.set(frozen.name, { frozen, progress });
  });
  return (member) => {
    const entry = entries.get(member.name);
    if (entry?.frozen.uid === member.uid) return recall(member, entry, basis);
    // A namesake takes over the old Application's resources, and with them its debts, but none of its credit.
    const unproved = entry && markAfter(entry, basis);
    return unproved ? { unproved, mustSync: true } : adopt(member);
  };
}

function adopt({ deployed, operation }: Member): Memory {
  const sync = lastSync(operation);
  const entry = deployed && entryOf(deployed);
  const mustSync = sync?.phase === 'Failed';
  return {
    released: entry && { ...entry, entry },
    unproved: mustSync || isRunning(sync) ? 'untested' : undefined,
    mustSync,
  };
}

function recall(member: Member, entry: Entry, basis: FrozenRollout): Memory {
  const { frozen, progress } = entry;
  const revisions = pinsOf(basis.plan, frozen);
  const pinned = { revisions, sources: frozen.sources };
  const released: Released | undefined = wasProved(entry, basis)
    ? { ...pinned, spec: frozen.spec, entry: progress.applied ? pinned : frozen.deployed && entryOf(frozen.deployed) }
    : frozen.released;

  const sync = lastSync(member.operation);
  const isNewSync = sync !== undefined && !isSameOperation(frozen.operation, sync);
  const strayed = isNewSync && !(sync.phase === 'Succeeded' && isReleased(sync, released));
  const { deployed } = member;
  const movedOn =
    deployed !== undefined && deployed.id > (frozen.deployed?.id ?? -1) && !isReleased(deployed, released);

  // A dry run erases the result of the sync before it, so the record has to answer then.
  const owed = progress.mustSync || (progress.synced && !progress.applied);
  return {
    offered: { revisions, spec: frozen.spec, leftovers: frozen.leftovers, state: progress.state },
    released,
    unproved: markAfter(entry, basis) ?? (strayed || movedOn ? 'untested' : undefined),
    mustSync: owesSync(sync, owed || (strayed && !sync.whole)),
  };
}

/** Whether a member needs a sync even if nothing differs, given its last one and what was known before that. */
export function owesSync(sync: Operation | undefined, before: boolean): boolean {
  if (sync?.phase === 'Failed') return true;
  return sync?.phase === 'Succeeded' && sync.whole ? false : before;
}

function wasProved({ frozen, progress }: Entry, basis: FrozenRollout): boolean {
  return progress.state === 'passed' && frozen.wave !== undefined && frozen.wave < basis.wave;
}

function markAfter(entry: Entry, basis: FrozenRollout): Memory['unproved'] {
  const { frozen, progress } = entry;
  if (wasProved(entry, basis) || !(frozen.unproved || progress.synced || progress.touched)) return undefined;
  const failed = progress.state === 'failed' || (frozen.unproved === 'failed' && progress.state !== 'passed');
  return failed ? 'failed' : 'untested';
}

function lastSync(operation: Operation | undefined): Operation | undefined {
  return operation?.dryRun ? undefined : operation;
}

function entryOf({ revisions, sources }: Deployed): Omit<Deployed, 'id'> {
  return { revisions, sources };
}

function isReleased({ revisions, sources }: Omit<Deployed, 'id'>, released: Released | undefined): boolean {
  return released !== undefined && sources === released.sources && areSameRevisions(revisions, released.revisions);
}
