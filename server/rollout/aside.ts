import type { Member } from '../argocd/member';
import { isDeployment } from '../argocd/operation';
import type { Agenda } from './agenda';
import { touch } from './barrier';
import { reason, type Reason } from './reasons';
import { isAway, isHeldAhead, isSetAside, type FrozenRollout, type MemberState } from './record';
import { hasNewSpec, isPinned, update, type Seat } from './seat';
import { isOurs, trackClaim } from './track';
import type { Bench } from './wave-context';

/** Members that are set aside get no operation and gate nothing. */

/** For the waves that have yet to pass. */
export function setAside(bench: Bench, seats: readonly Seat[]): void {
  for (const seat of seats) {
    const state = stateOf(bench, seat);
    if (state !== seat.progress.state) update(seat, { state, stopwatch: 0 });
  }
}

/**
 * A hold does not excuse a member that the rollout has already synced: it must pass, or be skipped. A deferral does,
 * because a drained cluster can prove nothing either way.
 */
function stateOf({ situation, isDeferred, gates }: Bench, seat: Seat): MemberState {
  const { member, progress } = seat;
  const { state, synced } = progress;
  if (state === 'failed' || (isSetAside(progress) && !isAway(state))) return state;
  if (seat.undoing && state !== 'passed' && hasNewSpec(seat)) return 'left';
  if (isDeferred(member)) return 'deferred';
  if (situation.held.has(member.name) && !synced && (state === 'pending' || isAway(state))) return 'held';
  // The `before` checks were asked without it.
  const isUnchecked = !synced && gates.hasAskedBefore(seat.frozen.wave);
  return isAway(state) && !isUnchecked && mayRejoin(seat) ? 'pending' : state;
}

/** A stream that only absent members followed has no pin, and a sync that went wrong meanwhile is not repeated. */
function mayRejoin(seat: Seat): boolean {
  const { operation } = seat.member;
  const { synced, applied } = seat.progress;
  const isSound = isOurs(seat, operation) && isDeployment(operation) && operation?.phase !== 'Failed';
  return isPinned(seat) && (!synced || applied || isSound);
}

/** A member that is back, and that only a new rollout can take. */
export function findStrandedReturn({ situation, isDeferred }: Bench, aside: readonly Seat[]): Reason | undefined {
  const seat = aside.find(
    ({ progress, member }) => isAway(progress.state) && !situation.held.has(member.name) && !isDeferred(member),
  );
  return seat && reason('Returned', seat.member.name);
}

/**
 * Deleting a held or deferred member must not lift the wait for its proof, since the set may be about to generate it
 * again. A new rollout finds out. Until then the record keeps it as it was.
 */
export function findLostHold(rollout: FrozenRollout, members: ReadonlyMap<string, Member>): Reason | undefined {
  const lost = rollout.plan.members.find(({ uid }, index) => !members.has(uid) && isHeldAhead(rollout, index));
  return lost && reason('HeldAndDeleted', lost.name);
}

/** A member may be set aside between its claim and its sync. */
export function takeBackClaims(agenda: Agenda, aside: readonly Seat[]): void {
  for (const seat of aside) {
    trackClaim(seat);
    if (seat.claim) touch(agenda, seat.member);
  }
}
