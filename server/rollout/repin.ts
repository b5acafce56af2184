import { listed } from '../argocd/excerpt';
import type { Member } from '../argocd/member';
import type { Agenda } from './agenda';
import { isFresh } from './barrier';
import type { Moment } from './deadline';
import { standingOfDependency } from './dependency';
import { showsOtherThan } from './pin';
import { reason, type Reason } from './reasons';
import type { Pin, Rollout } from './record';
import { unsettle } from './settle';
import type { Situation } from './situation';

const SEVERAL_REPINS = 3;
const MOST_CANDIDATES = 10;

/**
 * A dependency that is at rest at a later commit may owe that to a revert of what the pins bring it. So the pins stand
 * only if each of its Applications was seen at them. Otherwise they move on to a commit at which all were, if there is one.
 */
export function reviewPins(moment: Moment, { dependencies }: Situation): 'stand' | 'outrun' | ReadonlyMap<string, Pin> {
  const { pins, pinsAreOld, repins = 0 } = moment.scratch;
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

function wasSeenAt(pins: ReadonlyMap<string, Pin>, member: Member): boolean {
  return !showsOtherThan(pins, member) || member.drift.syncedAt.some((each) => !showsOtherThan(pins, member, each));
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
export function explainRepins({ scratch }: Moment, { dependencies }: Situation, wait: Reason): Reason {
  const isRoutine = ['Settling', 'Pinning', 'DependencyGenerating', 'DependencyChecking'].includes(wait.code);
  const isLooping = (scratch.repins ?? 0) > SEVERAL_REPINS && dependencies.length > 0 && scratch.failures.size === 0;
  return isRoutine && isLooping ? reason('BranchMoving', listed(dependencies.map(({ name }) => name))) : wait;
}

/** What was seen of the members is of the earlier pins. */
export function movePins(agenda: Agenda, rollout: Rollout, pins: ReadonlyMap<string, Pin>): Rollout {
  const { scratch } = agenda;
  scratch.pins = new Map(pins);
  scratch.barriers.clear();
  scratch.verdicts.clear();
  agenda.stepAgain();
  return rollout;
}

export function pinAnew(agenda: Agenda, rollout: Rollout): Rollout {
  unsettle(agenda);
  agenda.stepAgain();
  return rollout;
}
