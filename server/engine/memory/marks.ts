import type { Member } from '../../argocd/application/member';
import { isSameOperation } from '../../argocd/application/operation';
import { fingerprint } from '../../argocd/fingerprint';
import { areSameRevisions } from '../../argocd/sources';
import { memoised } from '../../common/memo';
import type { WaveSettings } from '../../plan/placement/plan';
import { isBehind, outcomesOf } from '../model/outcome';
import { revisionsOf, shortRevisions } from '../model/pins';
import { entryIn, type Entry } from '../model/plan-index';
import { deployedSince, hasReceived, isPromotion, isRollback, pinsOf, wasCalledOff } from '../model/rollout';
import type { Basis, FrozenMember, TakenBack } from '../model/rollout';
import { lastSync, wasProved } from './memory';

/** The marks that tie a gate to content instead of to a rollout. Each plan takes them over from the one before. */

/** Of a member that we meet for the first time: whatever it runs has passed no gate that we know of. */
export const NO_GATES = '';

export const gatesDigest = memoised(({ bake, after }: WaveSettings): string => fingerprint([bake, after]));

/** Undefined once the change is everywhere, since a gate then has nothing to guard. */
export function gatesPassed(entry: Entry, basis: Basis): string | undefined {
  const { frozen, progress } = entry;
  const wave = basis.plan.waves[frozen.wave ?? -1];
  if (!wave || isRollback(basis)) return frozen.ahead;
  if (isEverywhere(basis)) return undefined;
  if (!wasProved(entry, basis)) return frozen.ahead;
  if (isPromotion(basis)) return NO_GATES;
  return hasReceived(entry) || progress.proves ? gatesDigest(wave) : frozen.ahead;
}

export function isEverywhere(basis: Basis): boolean {
  return basis.phase === 'Succeeded' && hasNoneBehind(basis);
}

const hasNoneBehind = memoised(
  (basis: Basis): boolean => outcomesOf(basis).every(({ behind }) => behind === 0),
  ({ progress }) => progress,
);

export function isStillBehind(entry: Entry, basis: Basis): boolean {
  const { frozen, progress } = entry;
  if (isRollback(basis) || progress.state === 'unaffected') return frozen.behind === true;
  const hasEnded = frozen.wave !== undefined && frozen.wave < basis.wave;
  return hasEnded ? isBehind(entry) : frozen.behind === true && !progress.applied;
}

/** Whether the rollout had yet to bring it the change, as far as is known. */
export function wasYetToGet({ frozen, progress }: Entry): boolean {
  const { state, synced, touched, unchanged } = progress;
  return (
    frozen.wave !== undefined &&
    !synced &&
    !touched &&
    !unchanged &&
    !['passed', 'dropped', 'unaffected'].includes(state)
  );
}

/** Once all that have this mark are Synced at the head, Git no longer holds the change. */
export function lacksTakenBack(entry: Entry, basis: Basis): boolean {
  const { frozen, progress } = entry;
  if (isRollback(basis)) {
    const stillRunsIt = frozen.ours && !progress.synced && progress.state !== 'passed';
    return frozen.takenBack === true && !stillRunsIt;
  }
  return (frozen.takenBack && !progress.readmitted) || (wasCalledOff(basis) && wasYetToGet(entry));
}

export function takenBackBy(basis: Basis): TakenBack | undefined {
  const { name, plan, wave, reason } = basis;
  if (!wasCalledOff(basis) || isRollback(basis)) return plan.takenBack;
  const rejectedAt = reason.code === 'RejectedBy' ? plan.waves[wave]?.weight : undefined;
  return { rollout: name, revisions: revisionsOf(plan), wave: rejectedAt };
}

/** The revisions of a person's sync that stands, unless it brought only what we had given, or the head of the time. */
export function syncedByHand(member: Member, entry: Entry, basis: Basis): string | undefined {
  const { frozen, progress } = entry;
  const pins = pinsOf(basis.plan, frozen);
  const revisions = syncSinceFreeze(member, frozen);
  // One that was only presumed unchanged may have passed because nothing was rendered for it.
  const isInGit = progress.state === 'passed' && !progress.presumed;
  if (!revisions) return progress.synced || isInGit ? undefined : frozen.byHand;

  if (areSameRevisions(revisions, pins)) return undefined;
  const { comparison, drift, streams } = member;
  const isBranch = revisions.every(
    (revision, source) => revision === '' || revision === streams[source]?.targetRevision,
  );
  const ran =
    progress.synced || frozen.unproved || wasProved(entry, basis) ? [] : [frozen.released, frozen.released?.entry];
  const harmless = [comparison.revisions, ...ran.map((each) => each?.revisions ?? [])];
  return isBranch || drift.wasHead || harmless.some((each) => areSameRevisions(revisions, each))
    ? undefined
    : shortRevisions(revisions);
}

/**
 * Whether a person has synced it, since a queued row was frozen, to other revisions than those of the older rollout that
 * has it. Even the head of that time may be later than the row's own.
 */
export function wasSyncedInQueue(member: Member, queued: FrozenMember, owner: Basis | undefined): boolean {
  const { frozen } = (owner && entryIn(owner, member.name)) ?? {};
  if (!owner || !frozen || lastSync(member.operation)?.id || !syncSinceFreeze(member, queued)) return false;
  const revisions = syncSinceFreeze(member, frozen);
  return revisions !== undefined && !areSameRevisions(revisions, pinsOf(owner.plan, frozen));
}

/** The revisions of the newest sync, if that may be a person's. One written with kubectl can inherit our name. */
function syncSinceFreeze(member: Member, frozen: FrozenMember): string[] | undefined {
  const sync = lastSync(member.operation);
  if (sync && !isSameOperation(frozen.operation, sync)) {
    if (sync.by === 'auto-sync') return undefined;
    return sync.phase === 'Succeeded' ? sync.revisions : sync.requested;
  }
  return member.deployedBy === 'person' ? deployedSince(frozen, member)?.revisions : undefined;
}
