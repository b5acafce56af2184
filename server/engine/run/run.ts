import type { Reason } from '../../contract/reasons';
import { Gates } from '../gates/gates';
import type { WaveContext } from '../gates/wave-context';
import { runsIn, waveMembersOf, type WaveMembers } from '../gates/wave-members';
import { pauseOf } from '../model/pause';
import { ended, isIntervention, type FrozenRollout } from '../model/rollout';
import { deferralOf, type Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { runsEarlierSync } from '../sync/assess';
import { isPinned, runsByWave, type Note } from '../sync/member-run';
import { lookAhead } from '../sync/observe';
import { findNewerChange } from '../sync/supersede';
import { Timeouts } from '../sync/timeouts';
import { advance, type CurrentWave } from './advance';
import { awaitLastSyncs, decideEnding, findLoss, watchForFix } from './ending';
import { statusOf } from './phase';
import { enterProgress } from './progress';
import { setAside, takeBackClaims } from './set-aside';
import { slotHoldersBeside } from './slots';
import { checkBefore, driveWave } from './wave';

/** What a step found besides the record. */
export interface Report {
  /** By UID. */
  notes: ReadonlyMap<string, Note>;
  newerChange: boolean;
}

/** One step of a frozen rollout: judge its members, decide whether it goes on, act, and say where it stands. */
export function stepRollout(
  output: StepOutput,
  snapshot: Snapshot,
  before: FrozenRollout,
): { rollout: FrozenRollout } & Report {
  const context = contextOf(output, snapshot, before);
  const waves = gatherWaves(context, before);
  const runs = runsIn(waves);
  const lost = findLoss(before, waves, snapshot.members);
  const current = advance(context, before, waves, lost !== undefined);
  const record = (): FrozenRollout => enterProgress(before, { waves, gates: context.gates }, current.wave, output.now);

  const fix = watchForFix(context, before, current, runs);
  const ending = decideEnding(context, record(), { waves, current, lost, fix });
  if (ending) output.checkRequests.clear();
  const pause = snapshot.paused ? pauseOf(snapshot) : undefined;
  const stop = pause ?? ending?.reason ?? current.doubt?.reason;
  const checking = act(context, waves, current, stop ?? (current.isQueued && current.wait?.reason));

  const rollout = record();
  const notes = new Map<string, Note>();
  for (const { member, note } of runs) if (note) notes.set(member.uid, note);
  const report = {
    notes,
    newerChange: !isIntervention(before) && (fix ?? findNewerChange(output, runs)) !== undefined,
  };
  const awaited = ending
    ? awaitLastSyncs(context, before, ending, [...current.assessments.keys(), ...waves.flatMap(({ aside }) => aside)])
    : [];
  if (ending && awaited.length === 0)
    return { ...report, rollout: ended(rollout, ending.phase, ending.reason, output.now) };

  const status = statusOf(before, { pause, ending, awaited, checking, current, runs: waves[current.wave]?.runs ?? [] });
  const askedApproval = status.reason.code === 'AwaitingApproval' ? current.wave : rollout.askedApproval;
  return { ...report, rollout: { ...rollout, ...status, askedApproval } };
}

function contextOf(output: StepOutput, snapshot: Snapshot, rollout: FrozenRollout): WaveContext {
  return {
    output,
    snapshot,
    timeouts: new Timeouts(output, rollout.startedAt, snapshot.watchingSince),
    gates: new Gates(rollout),
    isDeferred: deferralOf(snapshot),
    busyElsewhere: slotHoldersBeside(snapshot.members, snapshot, rollout),
    rolloutName: rollout.name,
    givesWay: rollout.plan.onNewChange !== 'ignore',
  };
}

/** Who is in each wave, once those that are held or deferred have been set aside. */
function gatherWaves(context: WaveContext, rollout: FrozenRollout): WaveMembers[] {
  const { members } = context.snapshot;
  const everyone = runsByWave(rollout, members);
  for (const runs of everyone.slice(rollout.wave)) setAside(context, runs);
  const waves = waveMembersOf(rollout, everyone, members);
  for (const { aside } of waves) takeBackClaims(context.output, aside);
  return waves;
}

/** With a reason to `stop`, nothing new starts. Returns the `before` check that is waited for, if there is one. */
function act(
  context: WaveContext,
  waves: readonly WaveMembers[],
  { wave, assessments }: CurrentWave,
  stop: Reason | undefined,
): Reason | undefined {
  const [present, ...later] = waves.slice(wave);
  if (!present) return undefined;
  const checking = stop ? undefined : checkBefore(context, present, assessments);
  driveWave(context, present, assessments, stop ?? checking);
  if (stop) return checking;
  // A sync that a rollback ends only in a later wave may have changed its lane, and hold the slot that this wave lacks.
  if (present.runs.some(({ note }) => note?.reason.code === 'NoSlotInLanes')) {
    const stale = runsIn(later).filter((run) => run.undoing && runsEarlierSync(run));
    for (const { member } of stale) context.output.add({ type: 'terminate', member });
  }
  // Of those that are set aside, that shows who is behind.
  const aside = waves.slice(wave).flatMap((each) => each.aside.filter((run) => isPinned(run) && !run.undoing));
  for (const run of runsIn(later).concat(aside)) lookAhead(context.output, run);
  return checking;
}
