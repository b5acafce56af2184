import { isDeployment, isRunning, isSameOperation, type Operation } from '../../argocd/application/operation';
import { isNewerVersion } from '../../argocd/identity';
import { areSameRevisions } from '../../argocd/sources';
import { reason } from '../../contract/reasons';
import { owesSync } from '../memory/memory';
import { deployedSince, isSetAside } from '../model/rollout';
import { fail, update, type MemberRun } from './member-run';

/**
 * Brings a member's progress up to date with its Application's latest operation. It reads the present state only, so
 * it does not matter how much happened between two looks.
 */
export function track(run: MemberRun): void {
  const { member, frozen } = run;
  const { operation } = member;
  if (run.progress.state === 'failed') return;

  trackClaim(run);
  if (run.claim) return;

  if (!operation || !isDeployment(operation)) {
    trackErased(run);
  } else if (isSameOperation(frozen.operation, operation)) {
    update(run, { mustSync: owesSync(operation, run.progress.mustSync) });
  } else {
    trackSync(run, operation);
  }
}

/** Closes the claim once the Application has a newer version. If it still shows the operation that our sync would have
 * replaced, our sync never landed, and now never can. */
export function trackClaim(run: MemberRun): void {
  const { member, claim, progress } = run;
  if (!claim || !isNewerVersion(member.resourceVersion, claim.resourceVersion)) return;
  run.claim = undefined;
  if (!isSameOperation(claim.replaces, member.operation)) return;
  update(run, { state: isSetAside(progress) ? progress.state : 'pending', synced: false });
}

/** Argo CD merges our id into an operation that someone writes with kubectl, so the revisions must be ours too. */
export function isOurs({ rollout, pins }: MemberRun, operation: Operation | undefined): boolean {
  return operation?.id?.rollout === rollout && areSameRevisions(operation.requested, pins);
}

export function isAtPins(
  { pins, frozen }: MemberRun,
  { revisions, sources }: { revisions: string[]; sources: string },
): boolean {
  return sources === frozen.sources && areSameRevisions(revisions, pins);
}

/** Until a sync has succeeded, its result may hold a branch name or nothing, so what it asked for counts too. */
export function aimsAtPins(run: MemberRun, sync: Operation): boolean {
  if (isAtPins(run, sync)) return true;
  return sync.phase !== 'Succeeded' && isAtPins(run, { revisions: sync.requested, sources: sync.sources });
}

function trackSync(run: MemberRun, sync: Operation): void {
  const ours = isOurs(run, sync);
  update(run, ours ? { synced: true } : { touched: true });

  if (ours || (sync.whole && aimsAtPins(run, sync))) {
    judge(run, sync);
  } else if (isRunning(sync)) {
    return;
  } else if (!aimsAtPins(run, sync)) {
    update(run, { diverged: true, applied: false });
  } else if (run.progress.state === 'syncing') {
    fail(run, reason('SyncOutcomeUnknown', run.member.name));
  } else if (run.progress.state === 'pending') {
    // A partial sync can leave nothing to differ, without having run the hooks that prove the change.
    update(run, { mustSync: true });
  }
}

function judge(run: MemberRun, sync: Operation): void {
  const { name } = run.member;
  if (isRunning(sync)) {
    update(run, { state: 'syncing', applied: false, diverged: false });
  } else if (sync.phase === 'Succeeded' && areSameRevisions(sync.revisions, run.pins)) {
    if (isLeftToPrune(run, sync)) update(run, { state: 'pending', mustSync: true, diverged: false });
    else markApplied(run, sync.prune);
  } else if (sync.isOutage && sync.id?.purpose === 'prune' && isOurs(run, sync)) {
    markApplied(run, false);
  } else if (sync.isOutage) {
    update(run, { state: 'pending', applied: false, mustSync: true, diverged: false });
  } else {
    update(run, { applied: false, mustSync: true });
    const cause =
      sync.phase === 'Failed'
        ? sync.message
        : `it deployed ${sync.revisions.join(', ')}, not the revisions of this rollout`;
    fail(run, reason('SyncFailed', name, cause));
  }
}

/** A person's sync does not prune unless they ask for it. Then ours is still owed. */
function isLeftToPrune({ frozen, progress }: MemberRun, sync: Operation): boolean {
  const isFirst = !progress.synced && !progress.applied && progress.state !== 'passed';
  return isFirst && frozen.prune && !sync.prune && sync.leftovers.count > 0;
}

/** A dry run or a repair has taken the place of whatever ran before it. History still lists the syncs that succeeded. */
function trackErased(run: MemberRun): void {
  const { name } = run.member;
  const deployed = deployedSince(run.frozen, run.member);
  if (deployed) {
    if (!run.progress.synced) update(run, { touched: true });
    if (!isAtPins(run, deployed)) update(run, { diverged: true, applied: false });
    else if (!run.progress.applied) markApplied(run, false);
  } else if (run.progress.state === 'syncing') {
    // With no operation at all, ours was withdrawn before it started.
    if (run.member.operation) fail(run, reason('SyncOutcomeUnknown', name));
    else update(run, { state: 'pending', synced: false });
  }
}

function markApplied(run: MemberRun, pruned: boolean): void {
  const { state, diverged } = run.progress;
  update(run, {
    state: state === 'passed' && !diverged ? state : 'applied',
    applied: true,
    pruned: pruned || run.progress.pruned,
    mustSync: false,
    diverged: false,
    presumed: false,
  });
}
