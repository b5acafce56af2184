import { reason, type Reason } from '../../contract/reasons';
import { isCounting } from '../model/stopwatch';
import { isDegradedAndReplaced } from '../sync/assess';
import { failureByDegraded } from '../sync/degraded';
import { follow } from '../sync/follow-up';
import { fail, update, type MemberRun } from '../sync/member-run';
import { followHealth } from '../sync/refresh';
import type { WaveContext } from './wave-context';

/**
 * Watches over members that passed on their health. One that turns Degraded holds what comes after its wave until it
 * is Healthy again, and fails if it stays so or its timeout runs out. Returns the waits of those that hold.
 */
export function watchRelapses(context: WaveContext, runs: readonly MemberRun[]): Reason[] {
  return runs.filter(hasRelapsed).flatMap((run) => watchRelapse(context, run) ?? []);
}

function hasRelapsed({ member, progress, wave }: MemberRun): boolean {
  if (progress.state !== 'passed' || progress.diverged || progress.replaced || wave.waitFor !== 'healthy') return false;
  return member.health === 'Degraded' || isCounting(progress.stopwatch);
}

function watchRelapse({ output, snapshot, timeouts, isDeferred }: WaveContext, run: MemberRun): Reason | undefined {
  const { member } = run;
  const { name, drift, comparison } = member;
  const counts = !isDeferred(member);
  const failure =
    counts && drift.hasFailedJob
      ? reason('JobFailed', name, comparison.collected.names)
      : follow(output, failureByDegraded(output, snapshot, run, counts)).reason;
  if (failure) {
    fail(run, failure);
    return undefined;
  }
  if (member.health === 'Healthy' || !counts) {
    update(run, { stopwatch: 0 });
    return undefined;
  }

  const wait = reason('Degraded', name, member.where);
  run.note = { is: 'working', reason: wait };
  timeouts.run(run);
  if (!snapshot.paused) followHealth(output, member);
  if (isDegradedAndReplaced(run)) fail(run, reason('DegradedAndReplaced', name, member.where));
  else timeouts.enforce(run, wait);
  return run.failure ? undefined : wait;
}
