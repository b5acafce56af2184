import { memoised } from '../../common/memo';
import { reason, type Reason } from '../../contract/reasons';
import { entryIn, rowsIn } from '../model/plan-index';
import { runningIn, type Records } from '../model/records';
import { hasEnded, isCatchUp, isFrozen, isIntervention, isSetAside, UNTOUCHED } from '../model/rollout';
import type { FrozenRollout, Progress, Request, Rollout } from '../model/rollout';

/**
 * A lane may have several open rollouts. Each Application is in the hands of the oldest that has yet to pass its wave, and
 * the newer ones queue for it. So at most one works on a wave, and none overtakes another.
 */

const MOST_CANDIDATES = 20;
/** What the older records may take of the lane's 256 KiB. */
const MOST_BYTES = 96 * 1024;

/** Whether the rollout may yet sync the Application of this name. */
export function isDue(rollout: FrozenRollout, name: string): boolean {
  return !hasEnded(rollout) && (entryIn(rollout, name)?.frozen.wave ?? -1) >= rollout.wave;
}

/** Those that may have had an Application before it. */
export function olderThan({ others }: Records, { number }: Rollout): FrozenRollout[] {
  return others.filter((other) => other.number < number || isCatchUp(other));
}

/** Whether an older rollout has yet to hand over a member of its present wave. */
export function isQueued({ plan, wave }: FrozenRollout): boolean {
  return rowsIn(plan, wave).queued.length > 0;
}

function holdsUp(older: FrozenRollout, { plan }: FrozenRollout, wave: number): boolean {
  return rowsIn(plan, wave).queued.some((row) => isDue(older, plan.members[row]?.name ?? ''));
}

/** The oldest rollout that keeps this one from entering the wave. */
export function findAheadOf(records: Records, rollout: FrozenRollout, wave = rollout.wave): FrozenRollout | undefined {
  return olderThan(records, rollout).find((older) => holdsUp(older, rollout, wave));
}

function someInWave({ plan, progress, wave }: FrozenRollout, matches: (own: Progress) => boolean): boolean {
  return rowsIn(plan, wave).all.some((row) => matches(progress[row] ?? UNTOUCHED));
}

const hasApproval = memoised((rollout: FrozenRollout) =>
  someInWave(rollout, (own) => own.approved && !isSetAside(own)),
);

export function hasBegunWave(rollout: FrozenRollout): boolean {
  return rollout.bakingSince !== undefined || someInWave(rollout, ({ synced }) => synced);
}

/** It stands before a wave that needs an approval, and nobody has given it one. */
export function isCandidate(rollout: FrozenRollout): boolean {
  const isAsking = rollout.reason.code === 'AwaitingApproval' || isQueued(rollout);
  return isAsking && rollout.plan.waves[rollout.wave]?.approval === true && !hasApproval(rollout);
}

/** Why the rollout is to give way to a newer one that waits for its Applications, if it is. */
export function findOvertaker(records: Records, rollout: FrozenRollout): Reason | undefined {
  const newer = runningIn(records).filter(
    (other) =>
      !isCatchUp(other) && !isIntervention(other) && olderThan(records, other).some(({ uid }) => uid === rollout.uid),
  );
  if (newer.length === 0) return undefined;
  const overtaker = newer.findLast((other) => givesWayTo(rollout, other));
  if (overtaker) return reason('NewerRollout', overtaker.name);
  if (!isCandidate(rollout) || isCatchUp(rollout)) return undefined;
  const isCrowded = newer.filter(isCandidate).length >= MOST_CANDIDATES || bytesOf([rollout, ...newer]) > MOST_BYTES;
  return isCrowded ? reason('TooManyCandidates') : undefined;
}

/** An approval never moves to another revision, so before one the older rollout stays until a person chooses a newer. */
function givesWayTo(rollout: FrozenRollout, newer: FrozenRollout): boolean {
  const [own, wanted] = [rollout, newer].map(({ plan, wave }) => plan.waves[wave]);
  if (newer.next ?? newer.failure) return false;
  const isWaiting = rollout.phase === 'Waiting';
  const wouldGiveWay =
    wanted?.approval && wanted.weight === own?.weight
      ? hasApproval(newer) && (isWaiting || !hasBegunWave(rollout))
      : (isWaiting || rollout.reason.code === 'Queued') && !hasApproval(rollout);
  return wouldGiveWay && holdsUp(rollout, newer, newer.wave);
}

/** An estimate of their records. */
function bytesOf(rollouts: readonly FrozenRollout[]): number {
  const sizeOf = ({ audit, messages, checks, plan, progress }: FrozenRollout): number =>
    2048 + JSON.stringify([audit, messages, checks]).length + 128 * plan.waves.length + progress.length / 2;
  return rollouts.reduce((sum, rollout) => sum + sizeOf(rollout), 0);
}

export function hasRoom({ others }: Records): boolean {
  return bytesOf(others.filter((other) => !hasEnded(other))) <= MOST_BYTES;
}

/** Whether a newer rollout may open while this one goes on. */
export function mayBeFollowed(rollout: Rollout | undefined): rollout is FrozenRollout {
  if (!isFrozen(rollout) || hasEnded(rollout) || isIntervention(rollout) || (rollout.next ?? rollout.failure))
    return false;
  const first = rollout.plan.members[0]?.wave ?? Infinity;
  return rollout.plan.onNewChange === 'finish' && rollout.wave > first;
}

/** The request for the lane's next plan, if a person or a policy has made one. */
function pendingIn({ latest }: Records): Request | undefined {
  return latest?.next ?? (latest && !hasEnded(latest) && !isFrozen(latest) ? latest.request : undefined);
}

/** The request that an older rollout has to end for. Revisions that a person chose have no place in the order. */
export function findClearing(records: Records, rollout: Rollout): Request | undefined {
  const request = pendingIn(records);
  const isChosen = request?.wave !== undefined || request?.pin?.headOnly === false;
  // A rollback is of the newest plan, which is an older rollout's while the latest has none.
  const isPartOfAny = isCatchUp(rollout) || rollout.uid === records.basis?.uid;
  const isUndone = isPartOfAny ? request?.undo : rollout.number >= (request?.of?.number ?? Infinity);
  return isChosen || isUndone ? request : undefined;
}
