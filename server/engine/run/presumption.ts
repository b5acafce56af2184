import { isDeployment, isRunning } from '../../argocd/application/operation';
import { reason, type Reason } from '../../contract/reasons';
import { bakesOrChecks } from '../../plan/placement/settings';
import { isProver } from '../gates/confirm';
import { owedHooks } from '../gates/hooks';
import { findAbsentProver, nothingProved, running, type WaveWait } from '../gates/proof';
import type { WaveContext } from '../gates/wave-context';
import { runsIn, type WaveMembers } from '../gates/wave-members';
import { gatesDigest } from '../memory/marks';
import { after, isPast, timerOf } from '../model/deadline';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { isOwedSync, type LaterNeed } from '../sync/assess';
import { update, type MemberRun } from '../sync/member-run';
import { observe } from '../sync/observe';
import { awaitingComparison } from '../sync/refresh';

/**
 * A wave that has nothing to sync passes at no cost, unless a later wave has something. Then it must have had the pins
 * for sure, have run its hooks, and have taken what it runs through its bake and its checks.
 */

/** If the later waves take longer to show what they need, they are taken to need a sync. */
const PATIENCE = 15_000;

/** Returns a function, because most waves have no member that would ask. */
export function needOfLater(output: StepOutput, later: readonly WaveMembers[]): () => LaterNeed {
  let found: LaterNeed | undefined;
  return () => (found ??= observeLaterWaves(output, later));
}

function observeLaterWaves(output: StepOutput, later: readonly WaveMembers[]): LaterNeed {
  let unknown: MemberRun | undefined;
  for (const run of runsIn(later)) {
    const is = observeNeed(output, run);
    if (is === 'sync') return { is, run };
    if (is === 'unknown') unknown ??= run;
  }
  return { is: unknown ? 'unknown' : 'nothing', run: unknown };
}

function observeNeed(output: StepOutput, run: MemberRun): LaterNeed['is'] | 'presumed' {
  const { operation } = run.member;
  if (isOwedSync(run) || (isRunning(operation) && isDeployment(operation))) return 'sync';
  const { is } = observe(output, run);
  if (is === 'same') return 'nothing';
  return is === 'unknown' || is === 'presumed' ? is : 'sync';
}

/** The members that run what the later waves may lack, and have not been through this wave's bake and checks with it. */
function unchecked({ settings, runs }: WaveMembers): MemberRun[] {
  if (!bakesOrChecks(settings)) return [];
  const digest = gatesDigest(settings);
  // A cap puts all its unchanged candidates in its wave, where the canary has stood for them.
  const hasCanary = runs.some(({ frozen }) => frozen.candidate && frozen.ahead === digest);
  return runs.filter((run) => {
    const { ahead = digest, candidate } = run.frozen;
    return run.progress.state === 'passed' && !isProver(run) && ahead !== digest && !(candidate && hasCanary);
  });
}

/** Returns whether there is patience left. */
function waitForLater(output: StepOutput, { index }: WaveMembers): boolean {
  const patience = after(timerOf(output, `later waves of ${index}`), PATIENCE);
  output.wake(patience);
  return !isPast(output, patience);
}

/** What a wave has to do before some members of later waves may be synced. */
interface Owed {
  /** A member that would have to do it, and is set aside. */
  absent: MemberRun[];
  hooks: MemberRun[];
  proof: MemberRun[];
}

function owedTo(
  snapshot: Snapshot,
  waves: readonly WaveMembers[],
  wave: WaveMembers,
  syncing: readonly MemberRun[],
): Owed {
  if (syncing.length === 0) return { absent: [], hooks: [], proof: [] };
  const absent = findAbsentProver(snapshot, waves, wave, syncing);
  return { absent: absent ? [absent] : [], hooks: owedHooks(snapshot, waves, wave, syncing), proof: unchecked(wave) };
}

function allOf({ absent, hooks, proof }: Owed): MemberRun[] {
  return [...proof, ...absent, ...hooks];
}

/** For a wave whose members have all passed or failed. Gives them what the later waves need of them, and returns the wait. */
export function takeOnProof(
  { output, snapshot }: WaveContext,
  waves: readonly WaveMembers[],
  wave: WaveMembers,
): WaveWait | undefined {
  const later = runsIn(waves.slice(wave.index + 1));
  if (allOf(owedTo(snapshot, waves, wave, later)).length === 0) return undefined;

  const needs = later.map((run) => observeNeed(output, run));
  const thatNeed = (...wanted: (typeof needs)[number][]): MemberRun[] =>
    later.filter((_, index) => wanted.some((is) => is === needs[index]));
  // One that is presumed unchanged is synced if any after it is.
  const owedFor = (syncing: MemberRun[]): Owed =>
    owedTo(snapshot, waves, wave, syncing.length > 0 ? syncing.concat(thatNeed('presumed')) : []);
  const owed = owedFor(thatNeed('sync', 'unknown'));
  const [unknown] = thatNeed('unknown');
  const isUndecided = unknown && allOf(owedFor(thatNeed('sync'))).length < allOf(owed).length;
  if (isUndecided && waitForLater(output, wave)) return running(awaitingComparison(unknown.member));
  const { absent, hooks, proof } = owed;
  if (absent[0]) return nothingProved(snapshot, wave.settings.name, absent[0]);

  for (const run of proof) update(run, { proves: true });
  for (const run of hooks) update(run, { state: 'pending', runsHooks: true });
  if (!hooks[0]) return undefined;
  output.stepAgain();
  return running(
    reason('Syncing', hooks[0].member.name, 'it is to run any hooks that it has before a later wave does.'),
  );
}

/** A later member can come to need a sync after all, as when it returns from a hold. */
export function findWrongPresumption(
  snapshot: Snapshot,
  waves: readonly WaveMembers[],
  present: number,
  due: readonly MemberRun[],
): Reason | undefined {
  if (due.length === 0) return undefined;
  for (const wave of waves.slice(0, present)) {
    const run = wave.runs.find(({ progress }) => progress.presumed) ?? allOf(owedTo(snapshot, waves, wave, due))[0];
    if (run) return reason('Presumed', run.member.name);
  }
  return undefined;
}
