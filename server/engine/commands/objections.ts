import { findMoveSinceBasis } from '../memory/inheritance';
import { managementOf } from '../model/management';
import { hasEnded, isCatchUp, isFrozen, isIntervention, isPromotion, isRollback, isSetAside } from '../model/rollout';
import type { FrozenRollout, Progress, Rollout, RolloutRef } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { inLane } from '../model/stops';
import { isCounting } from '../model/stopwatch';
import { hasBegunWave } from '../queue/order';
import { rollbackTarget } from '../rollback/request';
import { hasSomethingToUndo } from '../rollback/undo';

/** Why an action does not apply now, if it does not. Commands are refused, and buttons offered, by these alone. */

export function objectionToSteering(snapshot: Snapshot): string | undefined {
  const management = managementOf(snapshot);
  return management.is === 'unmanaged' ? management.reason.message : undefined;
}

type Kind = 'rollout' | 'rollback' | 'promotion';

export function kindOf(rollout: RolloutRef | undefined): Kind {
  if (isRollback(rollout)) return 'rollback';
  return isPromotion(rollout) ? 'promotion' : 'rollout';
}

/** A rollback needs nothing of today's annotations. A pause stops neither it nor a promotion. */
export function objectionToOpening(snapshot: Snapshot, opens: Kind = 'rollout'): string | undefined {
  const management = managementOf(snapshot);
  if (management.is === 'unmanaged') return management.reason.message;
  const { latest, paused, pausedBy } = snapshot;
  if (opens !== 'rollback') {
    if (management.is === 'invalid') return 'No rollout opens until the configuration is mended.';
    if (management.plan.waves.every(({ placements }) => placements.length === 0))
      return 'No Application is in any wave.';
    if (latest && isIntervention(latest) && !hasEnded(latest) && (opens === 'rollout' || isRollback(latest)))
      return `${latest.name} is ${isRollback(latest) ? 'rolling back' : 'a promotion'}. Let it end, or abort it.`;
    if (paused && opens === 'rollout')
      return `The ${pausedBy === undefined ? 'lane' : 'set'} is paused. Resume it first.`;
  }
  const next = latest?.next;
  return next && `${next.by} has already asked for a ${next.action}, which opens the next rollout.`;
}

export function objectionToRetry(snapshot: Snapshot, rollout: Rollout): string | undefined {
  if (rollout.phase === 'Succeeded' || rollout.phase === 'Promoted')
    return `${rollout.name} has succeeded. Start a new rollout instead.`;
  if (rollout.phase === 'Incomplete' && !rollout.progress.some(({ state }) => state === 'failed')) {
    return `Nothing in ${rollout.name} has failed. Bring back what is set aside, or start a new rollout.`;
  }
  const isStuck = rollout.progress.some(
    (member) => member.state === 'failed' || (member.diverged && !isSetAside(member)),
  );
  if (!hasEnded(rollout) && !isStuck && rollout.reason.code !== 'JobUnwatched')
    return `${rollout.name} is still open, and nothing in it has failed.`;
  return isRollback(rollout) ? objectionToUndoing(snapshot) : objectionToRepeating(snapshot, kindOf(rollout));
}

/** To open a rollout with the pins, or the memory, of the one before. */
export function objectionToRepeating(snapshot: Snapshot, opens: Kind): string | undefined {
  const undo = opens === 'rollback';
  // One that was never frozen has no pins to use again.
  const moved = undo || isFrozen(snapshot.latest) ? findMoveSinceBasis(snapshot, undo) : undefined;
  if (!moved) return objectionToOpening(snapshot, opens);
  const what = moved.code === 'Regrouped' ? moved.message : 'An Application has changed its lane.';
  return `${what} It may have newer revisions. Start a new rollout instead.`;
}

export function objectionToRollback(snapshot: Snapshot, rollout: RolloutRef): string | undefined {
  if (isRollback(rollout) && !hasEnded(rollout)) return `${rollout.name} is rolling back already.`;
  const older = snapshot.others.find(({ name }) => name === rollout.name);
  if (isCatchUp(older)) return `${rollout.name} only brings what its wave has released. Roll that back instead.`;
  if (older) {
    const hasOwn = older.progress.some(({ synced, replaced }) => synced && !replaced);
    return (
      objectionToRepeating(snapshot, 'rollback') ??
      (hasOwn ? undefined : `No Application runs a sync of ${older.name}.`)
    );
  }
  const target = rollbackTarget(snapshot);
  if (target && target.name !== rollout.name) {
    return `${rollout.name} has synced nothing. To take back ${target.name}, which succeeded, name that one.`;
  }
  return objectionToUndoing(snapshot);
}

function objectionToUndoing(snapshot: Snapshot): string | undefined {
  const { basis, members, stops, lane } = snapshot;
  if (inLane(stops.pinnedWaves, lane).some(({ weight }) => weight === basis?.plan.promotes?.weight))
    return 'A rollback leaves a pinned wave alone. Promote another revision to it, or release it first.';
  const objection = objectionToRepeating(snapshot, 'rollback');
  if (objection !== undefined || hasSomethingToUndo(basis, members)) return objection;
  if (!basis) return 'No rollout has synced anything yet.';
  return isRollback(basis) ? `${basis.name} has taken back all that it can.` : `${basis.name} has synced nothing.`;
}

/** `progress` is the member's in that rollout, if it is in one of its waves. */
export function objectionToSkip(rollout: Rollout, name: string, progress: Progress | undefined): string | undefined {
  if (hasEnded(rollout) && rollout.phase !== 'Failed') return `${rollout.name} has ended. Hold ${name} instead.`;
  if (!isFrozen(rollout)) {
    const isCulprit = rollout.messages.some(({ application }) => application === name);
    return isCulprit ? undefined : `${rollout.name} has no waves yet. Hold ${name} instead.`;
  }
  if (!progress || progress.state === 'dropped') return `${name} is in no wave of ${rollout.name}.`;
  if (progress.state === 'left' || progress.state === 'unaffected') return `${rollout.name} leaves ${name} as it is.`;
  if (progress.state === 'skipped') return `${name} is skipped already.`;
  const holdsUp = progress.diverged || isCounting(progress.stopwatch);
  return progress.state === 'passed' && !holdsUp ? `${name} has passed already.` : undefined;
}

/** A failure cannot be taken back, so only a new rollout can go on without the member. */
export function skipOpensRollout(rollout: Rollout, progress: Progress | undefined): boolean {
  return hasEnded(rollout) || progress?.state === 'failed';
}

export function isApproved({ plan, progress }: FrozenRollout, wave: number): boolean {
  const members = progress.filter((_, index) => plan.members[index]?.wave === wave);
  return members.length > 0 && members.every(({ approved, state }) => approved || state === 'dropped');
}

export function objectionToApproval(rollout: FrozenRollout, wave: number): string | undefined {
  const { name, approval } = rollout.plan.waves[wave] ?? {};
  if (name === undefined) return `${rollout.name} has no wave of that weight.`;
  if (!approval) return `${name} needs no approval.`;
  if (hasEnded(rollout)) return `${rollout.name} has ended.`;
  if (rollout.next ?? rollout.failure) return `${rollout.name} is about to end.`;
  if (wave < rollout.wave) return `${name} had nothing to sync, and has passed.`;
  return wave > rollout.wave ? `${name} can be approved once the waves before it have passed.` : undefined;
}

export function objectionToRejection(rollout: Rollout): string | undefined {
  if (hasEnded(rollout)) return `${rollout.name} has ended.`;
  const isAsking = isFrozen(rollout) && rollout.plan.waves[rollout.wave]?.approval && !hasBegunWave(rollout);
  return isAsking ? undefined : `${rollout.name} is not waiting before an approval. Abort it instead.`;
}
