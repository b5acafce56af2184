import type { Member } from '../../argocd/application/member';
import { reason } from '../../contract/reasons';
import { pausing, type ScopeChange } from '../model/pause';
import { revisionsOf } from '../model/pins';
import { entryIn } from '../model/plan-index';
import { withRollout, type Records } from '../model/records';
import { hasEnded, isFrozen, isRelease, isRollback, POLICY } from '../model/rollout';
import type { FrozenRollout, Request, Rollout, RolloutRef } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { undoingOf } from './undo';

/**
 * The rollout that a person has to name to get a rollback. If the latest was never frozen, it has synced nothing, and
 * a rollback would undo the success before it. Having to name that one makes sure that this is meant.
 */
export function rollbackTarget({ latest, basis }: Snapshot): RolloutRef | undefined {
  return !isFrozen(latest) && !isRollback(latest) && isRelease(basis) ? basis : latest;
}

/** The rollback of an older rollout leaves the waves that a newer one has begun to sync. */
export function rollbackRequest(snapshot: Snapshot, target?: RolloutRef): Omit<Request, 'action' | 'by'> {
  const { latest, others, paused } = snapshot;
  const older = others.find(({ name }) => name === target?.name);
  return {
    after: latest?.name,
    undo: true,
    ...(older && { of: ownPartOf(older) }),
    ...(paused && { despitePause: true }),
  };
}

function ownPartOf({ name, number, plan, progress }: FrozenRollout): Request['of'] {
  const lost = plan.members.findLast((_, index) => progress[index]?.replaced)?.wave ?? -1;
  return { rollout: name, number, revisions: revisionsOf(plan), wave: plan.waves[lost + 1]?.weight ?? 0 };
}

/** Under `onFailure: rollback` the write that ends a rollout also asks for its rollback, so a crash cannot lose it. */
export function withRollbackOnFailure(snapshot: Snapshot, rollout: Rollout): Records {
  const records = withRollout(snapshot, rollout);
  const { latest } = records;
  if (!isFrozen(rollout) || rollout.phase !== 'Failed' || rollout.plan.onFailure !== 'rollback') return records;
  const canGoBack = (member: Member): boolean =>
    !entryIn(rollout, member.name)?.progress.replaced &&
    typeof undoingOf(rollout, member, 'since release') === 'object';
  // After a first install there is nothing to go back to, and the pause would only keep the fix out.
  if (!latest || (rollout.next ?? latest.next) || ![...snapshot.members.values()].some(canGoBack)) return records;
  return withRollout(records, {
    ...latest,
    next: { ...rollbackRequest(snapshot, rollout), action: 'rollback', by: POLICY },
  });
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
