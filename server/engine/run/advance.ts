import { isRunning } from '../../argocd/application/operation';
import type { Reason } from '../../contract/reasons';
import { bake, isBaking, watchBake } from '../gates/bake';
import { objectionsIn } from '../gates/objections';
import { awaitProof, running, type WaveWait } from '../gates/proof';
import { watchRelapses } from '../gates/relapse';
import type { WaveContext } from '../gates/wave-context';
import { runsIn, sharesOf, type WaveMembers } from '../gates/wave-members';
import { isPast } from '../model/deadline';
import { isIntervention, type FrozenRollout } from '../model/rollout';
import { SOON, type StepOutput } from '../model/step-output';
import type { Assessments } from '../sync/assess';
import { isPinned } from '../sync/member-run';
import { observeChange } from '../sync/observe';
import { awaitingComparison } from '../sync/refresh';
import { dependencyWaitIn, observeCounterparts } from './dependencies';
import { needOfLater, takeOnProof } from './presumption';
import { isOverBudget } from './progress';
import { awaitTurn } from './turn';
import { judgeWave } from './wave';

/** The first wave that has not passed. */
export interface CurrentWave {
  wave: number;
  assessments: Assessments;
  /** An earlier wave's pass is in doubt, which keeps this one from starting anything. */
  doubt?: WaveWait;
  /** Its members have all passed or failed, and it waits as a whole. */
  wait?: WaveWait;
  /** An older rollout has yet to leave it. */
  isQueued?: true;
}

/** Goes through as many waves as have passed. With `isHalted` the present one is judged, and does not pass. */
export function advance(
  context: WaveContext,
  rollout: FrozenRollout,
  waves: readonly WaveMembers[],
  isHalted: boolean,
): CurrentWave {
  const { output } = context;
  const last = waves.findLastIndex(({ runs }) => runs.length > 0);
  const awaitProofOf = (wave: WaveMembers): WaveWait | undefined => {
    if (isIntervention(rollout)) return undefined;
    const wait = [wave, ...sharesOf(wave, waves)].map((part) => awaitProof(context, part)).find(Boolean);
    // The last wave holds nothing up. It waits only to learn whether those that are set aside are behind.
    return wave.index < last || wait?.phase === 'Running' ? wait : undefined;
  };

  const earlier = waves.slice(0, rollout.wave);
  const [relapse] = earlier.flatMap(({ runs }) => watchRelapses(context, runs));
  const doubt = running(relapse) ?? earlier.filter(hasLostItsProof).map(awaitProofOf).find(Boolean);
  const hasFailed = rollout.failure !== undefined || earlier.some(isOverBudget);

  observeCounterparts(context, rollout, runsIn(waves.slice(rollout.wave)));
  const awaitDependencies = dependencyWaitIn(context, rollout);
  for (const wave of waves.slice(rollout.wave)) {
    const later = needOfLater(output, waves.slice(wave.index + 1));
    const objectionTo = objectionsIn(context, rollout.plan, waves, wave);
    const turn = awaitTurn(context, rollout, wave, objectionTo);
    if (turn) return { wave: wave.index, assessments: new Map(), doubt, wait: turn, isQueued: true };
    const assessments = judgeWave(context, wave.runs, later, (run) => {
      const wait = awaitDependencies(run);
      return wait ? { is: 'held', reason: wait } : objectionTo(run);
    });
    const unseen = isIntervention(rollout) ? undefined : observeSetAside(output, rollout, wave);
    watchBake(context, wave);
    const relapses = isBaking(context.gates, wave) ? [] : watchRelapses(context, wave.runs);
    if (hasFailed || isOverBudget(wave)) return { wave: wave.index, assessments, doubt };

    const isOpen = isHalted || doubt !== undefined || assessments.size > 0 || relapses.length > 0;
    const unproved =
      isOpen || isIntervention(rollout)
        ? undefined
        : (awaitProofOf(wave) ?? takeOnProof(context, waves, wave) ?? running(unseen));
    const baking = running(bake(context, wave, !isOpen && !unproved));
    if (isOpen) return { wave: wave.index, assessments, doubt };
    if (unproved ?? baking) return { wave: wave.index, assessments, wait: unproved ?? baking };
    context.gates.bakingSince = undefined;
  }
  return { wave: waves.length, assessments: new Map() };
}

/** Finds out who is behind. Argo CD is asked as soon as the rollout is frozen, and is waited for only briefly. */
function observeSetAside(
  output: StepOutput,
  { frozenAt = 0 }: FrozenRollout,
  { aside }: WaveMembers,
): Reason | undefined {
  const idle = aside.filter((run) => isPinned(run) && !isRunning(run.member.operation));
  const [unknown] = idle.filter((run) => observeChange(output, run).is === 'unknown');
  const patience = { at: frozenAt + SOON };
  if (!unknown || isPast(output, patience)) return undefined;
  output.wake(patience);
  return awaitingComparison(unknown.member);
}

/** Whether a member that may have been the wave's only proof has failed since, within `maxFailures`. */
function hasLostItsProof(wave: WaveMembers): boolean {
  return [...wave.runs, ...wave.gone].some(({ progress }) => progress.state === 'failed' && progress.differed);
}
