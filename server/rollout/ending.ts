import { isRunning, isStuck } from '../argocd/operation';
import type { Front } from './advance';
import { findLostHold, findStrandedReturn } from './aside';
import { after, isPast, timerOf, type Deadline, type Moment } from './deadline';
import { isSeenAtPins } from './evidence';
import { follow } from './follow-up';
import { findWrongPresumption } from './presumption';
import { findLostProof } from './proof';
import { reason, type Reason } from './reasons';
import { isRollback, isSetAside, type EndPhase, type FrozenRollout } from './record';
import { findLeaver } from './regroup';
import type { Roll } from './roll';
import type { Seat } from './seat';
import type { Situation } from './situation';
import { supersededWhileStuck } from './stuck';
import { supersededAfterFailure, supersededByCommit, supersededBySpec } from './supersede';
import { summaryOf } from './tally';
import { isOurs } from './track';
import type { Bench } from './wave-context';

/** How long an ending rollout waits for Argo CD to see a sync, so that the next one does not read the state before it. */
const LAST_LOOK = 10_000;

export interface Ending {
  phase: EndPhase;
  reason: Reason;
}

interface Findings {
  rolls: readonly Roll[];
  front: Front;
  /** As `findLoss` and `findFix` give them. */
  lost?: Reason;
  fix?: Reason;
}

/** The deletion of a member whose proof the later waves need. */
export function findLoss(
  rollout: FrozenRollout,
  rolls: readonly Roll[],
  members: Situation['members'],
): Reason | undefined {
  return isRollback(rollout) ? undefined : (findLostHold(rollout, members) ?? findLostProof(rolls, rollout.wave));
}

/** A newer commit, where the rollout is stuck on a member that has failed: for want of its proof, or of its slot. */
export function findFix(
  { agenda, situation }: Bench,
  rollout: FrozenRollout,
  { doubt, wait }: Front,
  seats: Seat[],
): Reason | undefined {
  if (isRollback(rollout) || situation.paused) return undefined;
  const { code, about } = rollout.reason;
  const takesSlot = ({ member, progress }: Seat): boolean => progress.state === 'failed' && member.name === about;
  const failed = (doubt ?? wait)?.failed ?? (code === 'SlotTaken' ? seats.find(takesSlot) : undefined);
  return failed && follow(agenda, supersededAfterFailure(agenda, failed)).reason;
}

/** How the rollout is to end, if it is. */
export function findEnding(bench: Bench, rollout: FrozenRollout, findings: Findings): Ending | undefined {
  const { failure, next, plan } = rollout;
  if (failure) return { phase: 'Failed', reason: failure };
  if (rollout.wave === plan.waves.length) {
    return { phase: isRollback(rollout) ? 'RolledBack' : 'Succeeded', reason: summaryOf(rollout) };
  }
  if (next) return { phase: 'Superseded', reason: reason('Requested', next.by, next.action) };
  const cause = isRollback(rollout) ? undefined : findSuperseding(bench, rollout, findings);
  return cause && { phase: 'Superseded', reason: cause };
}

function findSuperseding(
  bench: Bench,
  rollout: FrozenRollout,
  { rolls, front, lost, fix }: Findings,
): Reason | undefined {
  const { agenda, situation, timeouts, givesWay } = bench;
  const seats = rolls.flatMap((roll) => roll.seats);
  const away = rolls.slice(front.wave).flatMap(({ aside }) => aside);
  const outdated =
    lost ??
    findLeaver(situation, rollout) ??
    findStrandedReturn(bench, away) ??
    findWrongPresumption(rolls.slice(0, front.wave), front.stands) ??
    supersededBySpec(seats);
  if (outdated || situation.paused || !givesWay) return outdated;

  const stuck = follow(agenda, supersededWhileStuck(agenda, timeouts, front.stands)).reason;
  const heedsCommits = rollout.phase === 'Waiting' || rollout.plan.onNewChange === 'restart';
  return stuck ?? (heedsCommits ? (follow(agenda, supersededByCommit(agenda, seats)).reason ?? fix) : undefined);
}

/** Returns the members whose syncs the rollout still waits for before it ends. */
export function awaitLastSyncs(
  { agenda, situation }: Bench,
  rollout: FrozenRollout,
  ending: Ending,
  seats: readonly Seat[],
): Seat[] {
  const { next, plan } = rollout;
  const willBeUndone = next ? next.undo : ending.phase === 'Failed' && plan.onFailure === 'rollback';
  const awaited: Seat[] = [];
  for (const seat of seats) {
    const until = lastLookAt(agenda, seat, situation.paused);
    if (!until) continue;
    agenda.wake(until);
    // A rollback does not wait for the syncs that it takes back.
    if (!isPast(agenda, until) && (seat.claim || !willBeUndone || isRollback(rollout))) awaited.push(seat);
  }
  return awaited;
}

function lastLookAt(moment: Moment, seat: Seat, paused: boolean): Deadline | undefined {
  const { member, claim, progress, note } = seat;
  const { operation } = member;
  const briefly = after(timerOf(moment, `last look ${member.uid}`), LAST_LOOK);
  // It may have been skipped because nothing can be written to it, and then its claim cannot be taken back either.
  if (isSetAside(progress)) return claim && briefly;
  const isSyncing = progress.state === 'syncing' && isRunning(operation) && isOurs(seat, operation);
  if (claim || (isSyncing && !isStuck(operation))) return { at: Infinity };
  const isUnseen = progress.state === 'applied' && note?.is === 'working' && !isSeenAtPins(moment, seat);
  return isUnseen && !paused ? briefly : undefined;
}
