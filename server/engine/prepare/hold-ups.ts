import type { AppSet } from '../../argocd/application-set/set';
import { isOutage } from '../../argocd/outage';
import { formatDuration } from '../../config/duration';
import { reason } from '../../contract/reasons';
import type { Plan } from '../../plan/placement/plan';
import { DEFAULT_TIMEOUT } from '../../plan/placement/settings';
import { after, isPast, timerOf } from '../model/deadline';
import { ended, messageOn, type Rollout } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { explainWait } from '../model/transient';
import { generatorObstacle, obstacleOf, type HoldUp } from './obstacle';

/** What a rollout becomes when something keeps it from being frozen. */

/** A generator that fails is waited for as long as a member of the first wave would be. An outage has no timeout. */
export function awaitSet(
  output: StepOutput,
  { members, now }: Snapshot,
  plan: Plan,
  rollout: Rollout,
  set: AppSet,
): Rollout {
  const { uid, name, error } = set;
  const wait = explainWait(
    output.transient,
    set,
    error === undefined ? reason('Settling', name) : reason('GeneratorError', name, error),
  );
  const topic = `generator ${uid}`;
  if (error === undefined || isOutage(error)) {
    output.stopTimer(topic);
    return { ...rollout, phase: error === undefined ? 'Preparing' : 'Waiting', reason: wait };
  }
  const { timeout = DEFAULT_TIMEOUT } = plan.waves[0] ?? {};
  const deadline = after(timerOf(output, topic), timeout);
  output.wake(deadline);
  if (!isPast(output, deadline)) return { ...rollout, phase: 'Preparing', reason: wait };
  const failure = reason('GeneratorTimedOut', name, formatDuration(timeout), error);
  return { ...ended(rollout, 'Failed', failure, now), obstacle: generatorObstacle(set, members) };
}

export function heldUp({ members, now }: Snapshot, rollout: Rollout, holdUp: HoldUp): Rollout {
  if (holdUp.is !== 'failed')
    return { ...rollout, phase: holdUp.is === 'held' ? 'Waiting' : 'Preparing', reason: holdUp.reason };
  return {
    ...ended(rollout, 'Failed', holdUp.reason, now),
    obstacle: obstacleOf(holdUp.culprits, members),
    messages: [messageOn(holdUp.culprits[0].name, holdUp.reason)],
  };
}
