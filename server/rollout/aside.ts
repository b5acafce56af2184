import type { Member } from '../argocd/member';
import { isSameOperation } from '../argocd/operation';
import { SOON, type Agenda } from './agenda';
import { awaitingComparison, touch } from './barrier';
import { examine, type Finding } from './evidence';
import { lookAhead } from './moves';
import { reason, type Reason } from './reasons';
import { isHeldAhead, type FrozenRollout } from './record';
import { update, type Seat } from './seat';
import { trackClaim } from './track';
import type { Bench } from './wave';

/** Members that are held or skipped get no operation and gate nothing. */

/** For the waves that have yet to pass. A member that the rollout has already synced must pass, or be skipped. */
export function applyHolds(seats: readonly Seat[], held: ReadonlySet<string>): void {
  for (const seat of seats) {
    const { state, synced } = seat.progress;
    const isHeld = held.has(seat.member.name);
    if (isHeld && state === 'pending' && !synced) update(seat, { state: 'held', stopwatch: 0 });
    else if (!isHeld && state === 'held' && isPinned(seat)) update(seat, { state: 'pending' });
  }
}

/** A stream that only held members followed has no pin, so one of them that returns needs a new rollout. */
export function findUnpinnedReturn(aside: readonly Seat[], held: ReadonlySet<string>): Reason | undefined {
  const seat = aside.find(({ progress, member }) => progress.state === 'held' && !held.has(member.name));
  return seat && reason('Returned', seat.member.name);
}

/**
 * Deleting a held member must not lift the wait for its proof, since the set may be about to generate it again. A new
 * rollout finds out. Until then the record keeps it as held.
 */
export function findLostHold(rollout: FrozenRollout, members: ReadonlyMap<string, Member>): Reason | undefined {
  const lost = rollout.plan.members.find(({ uid }, index) => !members.has(uid) && isHeldAhead(rollout, index));
  return lost && reason('HeldAndDeleted', lost.name);
}

/** A member may be skipped between its claim and its sync. */
export function takeBackClaims(agenda: Agenda, aside: readonly Seat[]): void {
  for (const seat of aside) {
    trackClaim(seat);
    if (seat.claim) touch(agenda, seat.member);
  }
}

/**
 * A wave whose changing members are all held has proved nothing, however well the others have `passed`. A skip is a
 * person's word that the later waves may go on regardless.
 */
export function awaitProof(
  { agenda, situation }: Bench,
  passed: readonly Seat[],
  aside: readonly Seat[],
): { phase: 'Running' | 'Waiting'; reason: Reason } | undefined {
  if (passed.some(({ progress }) => progress.differed) || aside.some(({ progress }) => progress.state === 'skipped'))
    return undefined;

  let unknown: Seat | undefined;
  for (const seat of aside) {
    const finding = examineHeld(agenda, seat);
    if (finding.is === 'same') continue;
    if (finding.is !== 'unknown' || finding.needs !== 'barrier') return proofless(seat);
    if (!situation.paused) lookAhead(agenda, seat);
    unknown ??= seat;
  }
  if (!unknown) return undefined;
  const isOverdue = agenda.hasCome(agenda.since(`held ${unknown.member.uid}`) + SOON);
  return isOverdue ? proofless(unknown) : { phase: 'Running', reason: awaitingComparison(unknown.member) };
}

function proofless({ member, wave }: Seat): { phase: 'Waiting'; reason: Reason } {
  return { phase: 'Waiting', reason: reason('NothingProved', member.name, wave.name) };
}

/** Whether the rollout would leave a held member as it is. No dry run is made to find out. */
function examineHeld(agenda: Agenda, seat: Seat): Finding | { is: 'changing' } {
  const { member, frozen, progress } = seat;
  const { operation } = member;
  const wasSynced = operation !== undefined && !operation.dryRun && !isSameOperation(frozen.operation, operation);
  const isChanging = wasSynced || progress.mustSync || frozen.unproved !== undefined || !isPinned(seat);
  return isChanging ? { is: 'changing' } : examine(agenda, seat);
}

function isPinned({ frozen }: Seat): boolean {
  return !frozen.pins.includes(-1);
}
