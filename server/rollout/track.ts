import { isNewerVersion } from '../argocd/identity';
import { isDeployment, isRunning, isSameOperation, type Operation } from '../argocd/operation';
import { areSameRevisions } from '../argocd/sources';
import { owesSync } from './memory';
import { reason } from './reasons';
import { deployedSince, isSetAside } from './record';
import { fail, update, type Seat } from './seat';

/**
 * Brings a member's progress up to date with its Application's latest operation. It reads the present state only, so
 * it does not matter how much happened between two looks.
 */
export function track(seat: Seat): void {
  const { member, frozen } = seat;
  const { operation } = member;
  if (seat.progress.state === 'failed') return;

  trackClaim(seat);
  if (seat.claim) return;

  if (!operation || !isDeployment(operation)) {
    trackErased(seat);
  } else if (isSameOperation(frozen.operation, operation)) {
    update(seat, { mustSync: owesSync(operation, seat.progress.mustSync) });
  } else {
    trackSync(seat, operation);
  }
}

/** Our sync can land only on the claimed version, and wipes the operation before it when it does. */
export function trackClaim(seat: Seat): void {
  const { member, claim, progress } = seat;
  if (!claim || !isNewerVersion(member.resourceVersion, claim.resourceVersion)) return;
  seat.claim = undefined;
  if (!isSameOperation(claim.replaces, member.operation)) return;
  update(seat, { state: isSetAside(progress) ? progress.state : 'pending', synced: false });
}

/** A writer that does not clear the last result inherits our id with it, so the revisions must be ours too. */
export function isOurs({ rollout, pins }: Seat, operation: Operation | undefined): boolean {
  return operation?.id?.rollout === rollout && areSameRevisions(operation.requested, pins);
}

export function isAtPins(
  { pins, frozen }: Seat,
  { revisions, sources }: { revisions: string[]; sources: string },
): boolean {
  return sources === frozen.sources && areSameRevisions(revisions, pins);
}

/** Until a sync has succeeded, its result may hold a branch name or nothing, so what it asked for counts too. */
export function aimsAtPins(seat: Seat, sync: Operation): boolean {
  if (isAtPins(seat, sync)) return true;
  return sync.phase !== 'Succeeded' && isAtPins(seat, { revisions: sync.requested, sources: sync.sources });
}

function trackSync(seat: Seat, sync: Operation): void {
  const ours = isOurs(seat, sync);
  update(seat, ours ? { synced: true } : { touched: true });

  if (ours || (sync.whole && aimsAtPins(seat, sync))) {
    judge(seat, sync);
  } else if (isRunning(sync)) {
    return;
  } else if (!aimsAtPins(seat, sync)) {
    update(seat, { diverged: true, applied: false });
  } else if (seat.progress.state === 'syncing') {
    fail(seat, reason('SyncOutcomeUnknown', seat.member.name));
  } else if (seat.progress.state === 'pending') {
    // A partial sync can leave nothing to differ, without having run the hooks that prove the change.
    update(seat, { mustSync: true });
  }
}

function judge(seat: Seat, sync: Operation): void {
  const { name } = seat.member;
  if (isRunning(sync)) {
    update(seat, { state: 'syncing', applied: false, diverged: false });
  } else if (sync.phase === 'Succeeded' && areSameRevisions(sync.revisions, seat.pins)) {
    markApplied(seat, sync.prune);
  } else if (sync.isOutage) {
    update(seat, { state: 'pending', applied: false, mustSync: true, diverged: false });
  } else {
    update(seat, { applied: false, mustSync: true });
    const cause = sync.phase === 'Failed' ? sync.message : `it deployed ${sync.revisions.join(', ')}, not the pins`;
    fail(seat, reason('SyncFailed', name, cause));
  }
}

/** A dry run or a repair has taken the place of whatever ran before it. History still lists the syncs that succeeded. */
function trackErased(seat: Seat): void {
  const { name } = seat.member;
  const deployed = deployedSince(seat.frozen, seat.member);
  if (deployed) {
    if (!seat.progress.synced) update(seat, { touched: true });
    if (!isAtPins(seat, deployed)) update(seat, { diverged: true, applied: false });
    else if (!seat.progress.applied) markApplied(seat, false);
  } else if (seat.progress.state === 'syncing') {
    // With no operation at all, ours was withdrawn before it started.
    if (seat.member.operation) fail(seat, reason('SyncOutcomeUnknown', name));
    else update(seat, { state: 'pending', synced: false });
  }
}

function markApplied(seat: Seat, pruned: boolean): void {
  const { state, diverged } = seat.progress;
  update(seat, {
    state: state === 'passed' && !diverged ? state : 'applied',
    applied: true,
    pruned: pruned || seat.progress.pruned,
    mustSync: false,
    diverged: false,
    presumed: false,
  });
}
