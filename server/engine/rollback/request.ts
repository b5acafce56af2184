import type { Member } from '../../argocd/application/member';
import { reason } from '../../contract/reasons';
import { pausing, type ScopeChange } from '../model/pause';
import { hasEnded, isFrozen, isRelease, isRollback, POLICY } from '../model/rollout';
import type { Request, Rollout, RolloutRef } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { undoingOf } from './undo';

/**
 * The rollout that a person has to name to get a rollback. If the latest was never frozen, it has synced nothing, and
 * a rollback would undo the success before it. Having to name that one makes sure that this is meant.
 */
export function rollbackTarget({ latest, basis }: Snapshot): RolloutRef | undefined {
  return !isFrozen(latest) && !isRollback(latest) && isRelease(basis) ? basis : latest;
}

export function rollbackRequest({ latest, paused }: Snapshot): Omit<Request, 'action' | 'by'> {
  return { after: latest?.name, undo: true, ...(paused && { despitePause: true }) };
}

/** Under `onFailure: rollback` the write that ends a rollout also asks for its rollback, so a crash cannot lose it. */
export function withRollbackOnFailure(snapshot: Snapshot, rollout: Rollout): Rollout {
  if (!isFrozen(rollout) || rollout.phase !== 'Failed' || rollout.plan.onFailure !== 'rollback') return rollout;
  const canGoBack = (member: Member): boolean => typeof undoingOf(rollout, member, 'since release') === 'object';
  // After a first install there is nothing to go back to, and the pause would only keep the fix out.
  if (rollout.next || ![...snapshot.members.values()].some(canGoBack)) return rollout;
  return { ...rollout, next: { ...rollbackRequest(snapshot), action: 'rollback', by: POLICY } };
}

/**
 * The next commit would bring the change back, so a rollback ends only once the scope is paused. The pause comes no
 * sooner, so that a person's pause can still stop the rollback.
 */
export function withPauseAtEnd(snapshot: Snapshot, rollback: Rollout): { rollout: Rollout; scope?: ScopeChange } {
  const scope = snapshot.latest && hasEnded(rollback) && !rollback.next ? pausing(snapshot) : undefined;
  if (!scope) return { rollout: rollback };
  return {
    rollout: { ...rollback, phase: 'RollingBack', reason: reason('Pausing', snapshot.scope), endedAt: undefined },
    scope,
  };
}
