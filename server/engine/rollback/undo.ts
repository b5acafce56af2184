import { isSameDeployment, type Deployed, type Member, type PastSync } from '../../argocd/application/member';
import { isSameOperation } from '../../argocd/application/operation';
import { memoised } from '../../common/memo';
import { isEverywhere } from '../memory/marks';
import { isReleased, lastSync, wasProved } from '../memory/memory';
import { wayBack } from '../memory/way-back';
import { entryIn, type Entry } from '../model/plan-index';
import { deployedSince, hasEnded, isRelease, pinsOf } from '../model/rollout';
import type { Basis, FrozenMember, LeftCause, Released } from '../model/rollout';

/** Whether a member has the change that a rollback would take back, and from whom. Only a sync of `ours` is undone. */
type ChangedBy = 'ours' | 'takenOver' | 'others';

/** A rollout that only catches members up belongs to the release before it, which a person's rollback takes back too. */
export type Reach = 'whole change' | 'since release';

function changedBy(
  basis: Basis | undefined,
  member: Member,
  reach: Reach,
): { by: ChangedBy; to?: Released } | undefined {
  const entry = basis && entryIn(basis, member.name);
  if (!basis || entry?.frozen.uid !== member.uid) return undefined;
  const { frozen, progress } = entry;
  if (basis.plan.undoes !== undefined && wasProved(entry, basis)) return undefined;
  const isWithin = !frozen.before?.isReleased || (reach === 'whole change' && kindOf(basis) === 'catch-up');
  const before = isWithin ? frozen.before : undefined;
  const to = before ?? frozen.released;
  if (progress.synced || frozen.ours || before)
    return { by: isTakenOver(member, entry, pinsOf(basis.plan, frozen), to) ? 'takenOver' : 'ours', to };
  const isLeft = frozen.left === 'TakenOver' || frozen.left === 'AutoSynced';
  return isLeft || (progress.touched && progress.applied) ? { by: 'others', to } : undefined;
}

type Kind = 'new change' | 'catch-up' | 'nothing';

const kindOf = memoised(
  ({ plan: { members }, progress }: Basis): Kind => {
    if (progress.some(({ differed, synced }, index) => differed && synced && !members[index]?.behind))
      return 'new change';
    return progress.some(({ synced }, index) => synced && members[index]?.behind) ? 'catch-up' : 'nothing';
  },
  ({ progress }) => progress,
);

/** What it ran before the change, by the record alone: its Application may have a newer rollout's sync by now. */
export function runBeforeEntry({ frozen, progress }: Entry): Released | undefined {
  if (frozen.before && !frozen.before.isReleased) return frozen.before;
  return progress.synced || frozen.ours ? frozen.released : undefined;
}

/**
 * What a member's next entry keeps of what it ran before the change, for as long as that change is not everywhere. A
 * rollout that is still open keeps that to itself, so that a newer one is rolled back no further than to its revisions.
 */
export function runBeforeChange(basis: Basis | undefined, member: Member): FrozenMember['before'] {
  if (!basis || isEverywhere(basis) || !hasEnded(basis)) return undefined;
  const { by, to } = changedBy(basis, member, 'since release') ?? {};
  const earlier = entryIn(basis, member.name)?.frozen;
  const continues = earlier?.uid === member.uid && earlier.before?.isReleased && kindOf(basis) !== 'new change';
  if (continues && by !== 'takenOver') return earlier.before;
  return by === 'ours' && to ? { ...to, isReleased: isRelease(basis) || undefined } : undefined;
}

/** Whether someone else has synced it, since it was frozen, to neither the pins nor the release before them. */
function isTakenOver(member: Member, { frozen, progress }: Entry, pins: string[], release?: Released): boolean {
  if (frozen.byHand && !progress.synced) return true;
  const isForeign = (past: Omit<Deployed, 'id'>): boolean =>
    !isSameDeployment(past, { revisions: pins, sources: frozen.sources }) && !isReleased(past, release);
  const sync = lastSync(member.operation);
  if (sync && !isSameOperation(frozen.operation, sync)) {
    // Until a sync has succeeded, only what it asked for says where it goes.
    if (isForeign(sync) && (sync.phase === 'Succeeded' || isForeign({ ...sync, revisions: sync.requested })))
      return true;
  }
  const deployed = deployedSince(frozen, member);
  return deployed !== undefined && member.deployedBy !== 'us' && isForeign(deployed);
}

/** Whether what the member has got came from a sync of ours, and nobody has synced over it. */
export function hasOurChange(basis: Basis | undefined, member: Member): boolean {
  return changedBy(basis, member, 'since release')?.by === 'ours';
}

/** What a rollback of `basis` would do to a member: take it back by a sync, or leave it. Undefined if it has no part. */
export function undoingOf(
  basis: Basis | undefined,
  member: Member,
  reach: Reach = 'whole change',
): PastSync | LeftCause | undefined {
  const change = changedBy(basis, member, reach);
  if (!change) return undefined;
  if (change.by === 'ours') return wayBack(member, change.to);
  return member.autoSync ? 'AutoSynced' : 'TakenOver';
}

export function hasSomethingToUndo(basis: Basis | undefined, members: ReadonlyMap<string, Member>): boolean {
  return [...members.values()].some(
    (member) => (changedBy(basis, member, 'whole change')?.by ?? 'others') !== 'others',
  );
}

/** The release that a rollback takes the member back to. */
export function releaseToRestore(basis: Basis, member: Member, reach: Reach): Released | undefined {
  return changedBy(basis, member, reach)?.to;
}
