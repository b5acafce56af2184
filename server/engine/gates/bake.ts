import { reason, type Reason } from '../../contract/reasons';
import { fail, type MemberRun } from '../sync/member-run';
import { followHealth } from '../sync/refresh';
import { awaitUndoneEdit, confirm, isProver, noteOperation } from './confirm';
import type { Gates } from './gates';
import type { WaveContext } from './wave-context';
import type { WaveMembers } from './wave-members';

/** Between its last member's pass and its own, a wave that has something to prove bakes and asks its `after` checks. */

function watched({ runs }: WaveMembers): MemberRun[] {
  return runs.filter(({ progress }) => progress.state === 'passed' && !progress.diverged);
}

function provers(wave: WaveMembers): MemberRun[] {
  return wave.runs.filter(isProver);
}

export function isBaking({ bakingSince }: Gates, { settings }: WaveMembers): boolean {
  return bakingSince !== undefined && settings.bake > 0;
}

/** The bake begins again if a member has to pass anew. A member that turns Degraded during it fails at once. */
export function watchBake({ gates }: WaveContext, wave: WaveMembers): void {
  if (gates.bakingSince === undefined) return;
  const isJudged = wave.runs.every(({ progress }) => progress.state === 'passed' || progress.state === 'failed');
  if (!isJudged || provers(wave).length === 0) gates.reopen(wave.index);
  if (!isBaking(gates, wave)) return;
  for (const run of watched(wave)) {
    if (run.member.health === 'Degraded')
      fail(run, reason('DegradedInBake', run.member.name, wave.settings.name, run.member.where));
  }
}

/** What the wave still waits for. Once begun, the bake goes on whatever else holds the wave up. */
export function bake(context: WaveContext, wave: WaveMembers, mayBegin: boolean): Reason | undefined {
  const { output, gates, snapshot } = context;
  const { name, bake: duration, after } = wave.settings;
  const runs = duration > 0 || after.length > 0 ? provers(wave) : [];
  if (runs.length === 0) return undefined;
  if (mayBegin) gates.bakingSince ??= output.now;
  const since = gates.bakingSince;
  if (since === undefined) return undefined;

  const end = since + duration;
  const checking = gates.ask(context, wave, 'after', runs, duration > 0 ? end : 0);
  // A long outage of a check's endpoint makes the bake begin again.
  if (gates.bakingSince !== since) return checking;
  if (duration === 0) return runs.flatMap((run) => awaitUndoneEdit(context, run) ?? [])[0] ?? checking;
  output.wake({ at: end });
  if (end <= output.now) return watched(wave).flatMap((run) => confirm(context, run, end) ?? [])[0] ?? checking;
  for (const run of watched(wave)) {
    noteOperation(output, run); // So that a probe from before the end is known as one.
    if (!snapshot.paused) followHealth(output, run.member);
  }
  return reason('Baking', name, new Date(end).toISOString().replace(/\.\d+/, ''));
}
