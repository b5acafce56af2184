import { isSameDeployment, type Deployed, type Member, type PastSync } from '../../argocd/application/member';
import { isSameOperation } from '../../argocd/application/operation';
import { isReleased, lastSync, wasProved } from '../model/memory';
import { entryIn } from '../model/plan-index';
import { deployedSince, pinsOf } from '../model/rollout';
import type { FrozenMember, Basis, LeftCause, Released } from '../model/rollout';
import { wayBack } from '../model/way-back';

/** Whether a member has the change that a rollback would take back, and from whom. Only a sync of `ours` is undone. */
type ChangedBy = 'ours' | 'takenOver' | 'others';

function changedBy(basis: Basis | undefined, member: Member): { by: ChangedBy; to?: Released } | undefined {
  const entry = basis && entryIn(basis, member.name);
  if (!basis || entry?.frozen.uid !== member.uid) return undefined;
  const { frozen, progress } = entry;
  if (basis.plan.undoes !== undefined && wasProved(entry, basis)) return undefined;
  const to = frozen.released;
  if (progress.synced || frozen.ours)
    return { by: isTakenOver(member, frozen, pinsOf(basis.plan, frozen)) ? 'takenOver' : 'ours', to };
  const isLeft = frozen.left === 'TakenOver' || frozen.left === 'AutoSynced';
  return isLeft || (progress.touched && progress.applied) ? { by: 'others', to } : undefined;
}

/** Whether someone else has synced it, since it was frozen, to neither the pins nor the release before them. */
function isTakenOver(member: Member, frozen: FrozenMember, pins: string[]): boolean {
  const isForeign = (past: Omit<Deployed, 'id'>): boolean =>
    !isSameDeployment(past, { revisions: pins, sources: frozen.sources }) && !isReleased(past, frozen.released);
  const sync = lastSync(member.operation);
  if (sync && !isSameOperation(frozen.operation, sync)) {
    // Until a sync has succeeded, only what it asked for says where it goes.
    if (isForeign(sync) && (sync.phase === 'Succeeded' || isForeign({ ...sync, revisions: sync.requested })))
      return true;
  }
  const deployed = deployedSince(frozen, member);
  return deployed !== undefined && !member.isDeployedByUs && isForeign(deployed);
}

/** Whether what the member has got came from a sync of ours, and nobody has synced over it. */
export function hasOurChange(basis: Basis | undefined, member: Member): boolean {
  return changedBy(basis, member)?.by === 'ours';
}

/** What a rollback of `basis` would do to a member: take it back by a sync, or leave it. Undefined if it has no part. */
export function undoingOf(basis: Basis | undefined, member: Member): PastSync | LeftCause | undefined {
  const change = changedBy(basis, member);
  if (!change) return undefined;
  if (change.by === 'ours') return wayBack(member, change.to);
  return member.autoSync ? 'AutoSynced' : 'TakenOver';
}

export function hasSomethingToUndo(basis: Basis | undefined, members: ReadonlyMap<string, Member>): boolean {
  return [...members.values()].some((member) => (changedBy(basis, member)?.by ?? 'others') !== 'others');
}
