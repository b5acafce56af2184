import type { Member } from '../argocd/member';
import { pausing, type ScopeChange } from './pause';
import { reason } from './reasons';
import { hasEnded, isFrozen, isRollback, type Request, type Rollout } from './record';
import type { Situation } from './situation';
import { undoingOf } from './undo';

/**
 * The rollout that a rollback has to name. One that was never frozen has synced nothing, and whoever means to undo
 * that must not undo the good release before it.
 */
export function rollbackTarget({ latest, basis }: Situation): Rollout | undefined {
  return !isFrozen(latest) && !isRollback(latest) && basis?.phase === 'Succeeded' ? basis : latest;
}

export function rollbackRequest({ latest, paused }: Situation): Omit<Request, 'action' | 'by'> {
  return { after: latest?.name, undo: true, ...(paused && { despitePause: true }) };
}

/** Under `onFailure: rollback` the write that ends a rollout also asks for its rollback, so a crash cannot lose it. */
export function withRollbackOnFailure(situation: Situation, rollout: Rollout): Rollout {
  if (!isFrozen(rollout) || rollout.phase !== 'Failed' || rollout.plan.onFailure !== 'rollback') return rollout;
  const canGoBack = (member: Member): boolean => typeof undoingOf(rollout, member) === 'object';
  // After a first install there is nothing to go back to, and the pause would only keep the fix out.
  if (rollout.next || ![...situation.members.values()].some(canGoBack)) return rollout;
  return { ...rollout, next: { ...rollbackRequest(situation), action: 'rollback', by: 'The policy' } };
}

/**
 * The next commit would bring the change back, so a rollback ends only once the scope is paused. The pause comes no
 * sooner, so that a person's pause can still stop the rollback.
 */
export function withPauseAtEnd(situation: Situation, rollback: Rollout): { rollout: Rollout; scope?: ScopeChange } {
  const scope = situation.latest && hasEnded(rollback) && !rollback.next ? pausing(situation) : undefined;
  if (!scope) return { rollout: rollback };
  return {
    rollout: { ...rollback, phase: 'RollingBack', reason: reason('Pausing', situation.scope), endedAt: undefined },
    scope,
  };
}
