import { isRunning } from '../../argocd/application/operation';
import { listed } from '../../common/text';
import { reason } from '../../contract/reasons';
import { bakesOrChecks } from '../../plan/placement/settings';
import { after, isPast, timerOf } from '../model/deadline';
import { shortRevisions } from '../model/pins';
import { entryIn } from '../model/plan-index';
import type { FrozenMember, FrozenPlan, FrozenRollout, Progress, TakenBack } from '../model/rollout';
import type { StepOutput } from '../model/step-output';
import { isWavePaused } from '../model/stops';
import type { Assessment } from '../sync/assess';
import { UNWATCHED_JOBS, type MemberRun } from '../sync/member-run';
import { observeChange } from '../sync/observe';
import { awaitingComparison } from '../sync/refresh';
import type { WaveContext } from './wave-context';
import type { WaveMembers } from './wave-members';

/** What stands against a sync whatever its wave's settings are. But for a pause, only an approval that names it lifts it. */

/** If the members take longer to show whether Git still holds what was taken back, a person is asked. */
const PATIENCE = 15_000;

const LOST_RECORDS = 'lost-records';
const EMPTY_WAVE = 'empty-wave';

/** Returns the function that gives the objection to a sync in this wave, if there is one. */
export function objectionsIn(
  { output, snapshot }: WaveContext,
  { takenBack, undoes, promotes }: FrozenPlan,
  waves: readonly WaveMembers[],
  wave: WaveMembers,
): (run: MemberRun) => Assessment | undefined {
  if (undoes !== undefined) return () => undefined;
  const objectToWave = (): Assessment | undefined => {
    if (isWavePaused(snapshot, wave.settings)) return { is: 'held', reason: reason('WavePaused', wave.settings.name) };
    const isAgainstWave = takenBack && (takenBack.wave ?? -Infinity) <= wave.settings.weight;
    return (isAgainstWave ? awaitReadmission(output, takenBack, waves) : undefined) ?? objectToEmpty(waves, wave);
  };
  let common: { objection?: Assessment } | undefined;
  return ({ member, frozen, progress, pins }) => {
    common ??= { objection: promotes ? undefined : objectToWave() };
    if (common.objection || !frozen.byHand || frozen.queued || progress.mayOverwrite || progress.synced)
      return common.objection;
    if (frozen.byHand === shortRevisions(pins)) return undefined;
    return { is: 'held', reason: reason('WouldOverwrite', member.name, frozen.byHand) };
  };
}

function awaitReadmission(
  output: StepOutput,
  takenBack: TakenBack,
  waves: readonly WaveMembers[],
): Assessment | undefined {
  const isMarked = ({ frozen, progress }: MemberRun): boolean => frozen.takenBack === true && !progress.readmitted;
  const all = waves.flatMap(({ runs, aside }) => runs.concat(aside)).filter(isMarked);
  const known = all.filter((run) => isRunning(run.member.operation) || observeChange(output, run).is !== 'unknown');
  const marked = all.filter(isMarked);
  const [first] = marked;
  if (!first) return undefined;
  const wake = after(timerOf(output, 'taken back'), PATIENCE);
  if (!known.some(isMarked)) {
    output.wake(wake);
    if (!isPast(output, wake)) return { is: 'working', reason: awaitingComparison(first.member) };
  }
  const { rollout, revisions } = takenBack;
  return {
    is: 'held',
    reason: rollout === undefined ? reason('RecordsLost') : reason('TakenBack', rollout, revisions),
  };
}

/** It ought to have proved the change, and has no Application to do so. */
export function isGone({ settings, runs, aside, gone }: WaveMembers): boolean {
  if (settings.empty) return settings.expected === true || bakesOrChecks(settings) || settings.before.length > 0;
  const wereDeleted = gone.length > 0 && gone.every(({ progress }) => progress.state !== 'passed');
  return settings.expected === true && wereDeleted && runs.length + aside.length === 0;
}

function objectToEmpty(waves: readonly WaveMembers[], { index, settings }: WaveMembers): Assessment | undefined {
  const isApproved = ({ runs, aside }: WaveMembers): boolean =>
    runs.concat(aside).some(({ progress }) => progress.despiteEmpty);
  const approved = waves.slice(0, index + 1).findLastIndex(isApproved);
  const gone = waves.slice(approved + 1, index).filter(isGone);
  if (gone.length === 0) return undefined;
  return { is: 'held', reason: reason('WaveEmpty', listed(gone.map((wave) => wave.settings.name)), settings.name) };
}

/** The first of the dependencies' rollouts that was taken back, unless a person has let this one go on without it. */
export function unacceptedIn({ plan, audit }: FrozenRollout): { set: string; rollout: string } | undefined {
  return plan.despite?.find(({ rollout, accepted }) => !accepted && !audit.some(({ accept }) => accept === rollout));
}

/** What an approval has to name to end the rollout's wait, and whom that then lets through. */
export function askedOf(
  rollout: FrozenRollout,
): { accept: string; grants: (frozen: FrozenMember) => Partial<Progress> } | undefined {
  const { plan, wave, reason: wait } = rollout;
  if (wait.code === 'TakenBack' || wait.code === 'RecordsLost') {
    return { accept: plan.takenBack?.rollout ?? LOST_RECORDS, grants: () => ({ readmitted: true }) };
  }
  if (wait.code === 'WaveEmpty') {
    return { accept: EMPTY_WAVE, grants: (frozen) => (frozen.wave === wave ? { despiteEmpty: true } : {}) };
  }
  const unaccepted = wait.code === 'DependencyTakenBack' ? unacceptedIn(rollout) : undefined;
  if (unaccepted !== undefined) return { accept: unaccepted.rollout, grants: () => ({}) };
  if (wait.code === 'JobUnwatched') return { accept: UNWATCHED_JOBS, grants: () => ({}) };
  const byHand = wait.code === 'WouldOverwrite' ? entryIn(rollout, wait.about ?? '')?.frozen.byHand : undefined;
  if (byHand === undefined) return undefined;
  return {
    accept: byHand.replaceAll(' ', '').slice(0, 253),
    grants: (frozen) => (frozen.wave === wave && frozen.byHand === byHand ? { mayOverwrite: true } : {}),
  };
}
