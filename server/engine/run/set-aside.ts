import type { Member } from '../../argocd/application/member';
import { isDeployment } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import type { WaveContext } from '../gates/wave-context';
import { isAway, isHeldAhead, isSetAside, type FrozenRollout, type MemberState } from '../model/rollout';
import type { StepOutput } from '../model/step-output';
import { hasNewSpec, isPinned, update, type MemberRun } from '../sync/member-run';
import { touch } from '../sync/refresh';
import { isOurs, trackClaim } from '../sync/track';

/** Members that are set aside get no operation and gate nothing. */

/** For the waves that have yet to pass. */
export function setAside(context: WaveContext, runs: readonly MemberRun[]): void {
  for (const run of runs) {
    const state = stateOf(context, run);
    if (state !== run.progress.state) update(run, { state, stopwatch: 0 });
  }
}

/**
 * A hold does not excuse a member that the rollout has already synced: it must pass, or be skipped. A deferral does,
 * because a drained cluster can prove nothing either way.
 */
function stateOf({ snapshot, isDeferred, gates }: WaveContext, run: MemberRun): MemberState {
  const { member, progress } = run;
  const { state, synced } = progress;
  if (state === 'failed' || (isSetAside(progress) && !isAway(state))) return state;
  if (run.undoing && state !== 'passed' && hasNewSpec(run)) return 'left';
  if (run.catchesUp && isMissingAtPins(run)) return 'left';
  if (isDeferred(member)) return 'deferred';
  if (snapshot.held.has(member.name) && !synced && (state === 'pending' || isAway(state))) return 'held';
  // The `before` checks were asked without it.
  const isUnchecked = !synced && gates.hasAskedBefore(run.frozen.wave);
  return isAway(state) && !isUnchecked && mayRejoin(run) ? 'pending' : state;
}

/** It may be newer than its wave's release, which only its sync can show. That is no failure of anything. */
function isMissingAtPins(run: MemberRun): boolean {
  const { operation } = run.member;
  if (!operation || !isOurs(run, operation) || operation.id?.purpose !== 'sync') return false;
  const isEmpty = operation.phase === 'Succeeded' && operation.applied.count === 0 && run.member.hooks.length === 0;
  return operation.isUnrenderable || isEmpty;
}

/** A member cannot rejoin its wave if one of its sources has no pin, or if the sync that it was sent went wrong. */
function mayRejoin(run: MemberRun): boolean {
  const { operation } = run.member;
  const { synced, applied } = run.progress;
  const isSound = isOurs(run, operation) && isDeployment(operation) && operation?.phase !== 'Failed';
  return isPinned(run) && (!synced || applied || isSound);
}

/** A member that is back, and that only a new rollout can take. */
export function findStrandedReturn(
  { snapshot, isDeferred }: WaveContext,
  aside: readonly MemberRun[],
): Reason | undefined {
  const run = aside.find(
    ({ progress, member }) => isAway(progress.state) && !snapshot.held.has(member.name) && !isDeferred(member),
  );
  return run && reason('Returned', run.member.name);
}

/**
 * Deleting a held or deferred member must not lift the wait for its proof, since the set may be about to generate it
 * again. A new rollout finds out. Until then the record keeps it as it was.
 */
export function findLostHold(rollout: FrozenRollout, members: ReadonlyMap<string, Member>): Reason | undefined {
  const lost = rollout.plan.members.find(({ uid }, index) => isHeldAhead(rollout, index) && !members.has(uid));
  return lost && reason('HeldAndDeleted', lost.name);
}

/** A member may be set aside between its claim and its sync. */
export function takeBackClaims(output: StepOutput, aside: readonly MemberRun[]): void {
  for (const run of aside) {
    trackClaim(run);
    if (run.claim) touch(output, run.member);
  }
}
