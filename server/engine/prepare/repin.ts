import type { Member } from '../../argocd/application/member';
import { listed } from '../../common/text';
import { reason, type Reason } from '../../contract/reasons';
import type { Moment } from '../model/deadline';
import { wasSeenAt } from '../model/pins';
import type { Pin, Rollout } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';
import { standingOfDependency } from '../relations/dependency-state';
import { isFresh } from '../sync/refresh';
import { unsettle } from './settle';

const SEVERAL_REPINS = 3;
const MOST_CANDIDATES = 10;

/**
 * A dependency that is at rest at a later commit may owe that to a revert of what the pins bring it. So the pins stand
 * only if each of its Applications was seen at them. Otherwise they move on to a commit at which all were, if there is one.
 */
export function reviewPins(moment: Moment, { dependencies }: Snapshot): 'stand' | 'outrun' | ReadonlyMap<string, Pin> {
  const { pins, pinsAreOld, repins = 0 } = moment.transient;
  // A fix may have come during a long wait. But a generator that is always slow must not keep the rollout from starting.
  if (pinsAreOld && repins < SEVERAL_REPINS) return 'outrun';
  const watched = dependencies
    .flatMap((dependency) => standingOfDependency(dependency).watched)
    .filter(({ comparison }) => !comparison.error);
  const behind = watched.filter((member) => !wasSeenAt(pins, member));
  if (behind.length === 0) return 'stand';
  const later = behind.filter((member) => isFresh(moment, member) && !member.hydration).slice(0, MOST_CANDIDATES);
  const candidates = later.map((member) => movedTo(pins, member));
  return candidates.find((candidate) => watched.every((member) => wasSeenAt(candidate, member))) ?? 'outrun';
}

function movedTo(pins: ReadonlyMap<string, Pin>, { streams, comparison }: Member): Map<string, Pin> {
  const moved = new Map(pins);
  streams.forEach((stream, source) => {
    const revision = comparison.revisions[source];
    if (revision && pins.has(stream.key) && !pins.get(stream.key)?.dry) moved.set(stream.key, { ...stream, revision });
  });
  return moved;
}

/** While the pins are taken again and again, that says more than the step at which the present try is. */
export function explainRepins({ transient }: Moment, { dependencies }: Snapshot, wait: Reason): Reason {
  const isRoutine = ['Settling', 'Pinning', 'DependencyGenerating', 'DependencyChecking'].includes(wait.code);
  const isLooping =
    (transient.repins ?? 0) > SEVERAL_REPINS && dependencies.length > 0 && transient.failures.size === 0;
  return isRoutine && isLooping
    ? reason('BranchMoving', listed([...new Set(dependencies.map(({ name }) => name))]))
    : wait;
}

/** What was seen of the members is of the earlier pins. */
export function movePins(output: StepOutput, rollout: Rollout, pins: ReadonlyMap<string, Pin>): Rollout {
  const { transient } = output;
  transient.pins = new Map(pins);
  transient.refreshes.clear();
  transient.verdicts.clear();
  output.stepAgain();
  return rollout;
}

export function pinAnew(output: StepOutput, rollout: Rollout): Rollout {
  unsettle(output);
  output.stepAgain();
  return rollout;
}
