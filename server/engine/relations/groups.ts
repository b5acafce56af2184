import { listed } from '../../common/text';
import { reason, type Reason } from '../../contract/reasons';
import { setsIn } from '../memory/inheritance';
import { isPast } from '../model/deadline';
import { managementOf } from '../model/management';
import { unsettledIn } from '../model/records';
import { hasEnded, isFrozen, isIntervention, isRollback, type FrozenRollout } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import type { StepOutput } from '../model/step-output';

const QUIET = 10_000;

/** While a set or an Application is on its way, nothing opens, freezes or is repaired. */
export function findMoving({ moves, laneChanges: { awaited } }: Snapshot): Reason | undefined {
  const set = moves.leaving[0] ?? moves.joining[0];
  if (set !== undefined) return reason('Regrouping', set);
  return awaited === undefined ? undefined : reason('ChangingLane', awaited);
}

/** The leaving sets that can be handed over now, because this scope will do nothing more to their Applications. */
export function freeToLeave(snapshot: Snapshot): readonly string[] {
  const { latest, moves, scope } = snapshot;
  if (!latest || moves.leaving.length === 0) return moves.leaving;
  if (unsettledIn(snapshot).some((other) => setsIn(other, scope).some((set) => moves.leaving.includes(set)))) return [];
  const { is } = managementOf(snapshot);
  const opensNext = latest.next && (is === 'managed' || (is === 'invalid' && latest.next.undo));
  if (opensNext) return [];
  if (hasEnded(latest)) return moves.leaving;
  if (isIntervention(latest)) return [];
  return isFrozen(latest) ? moves.leaving.filter((set) => !setsIn(latest, scope).includes(set)) : moves.leaving;
}

/** A rollout gives way for one of its sets or Applications that wants to go. */
export function findLeaver({ moves, scope, laneChanges }: Snapshot, rollout: FrozenRollout): Reason | undefined {
  if (laneChanges.leaving !== undefined) return reason('ChangedLane', laneChanges.leaving);
  const leaver = moves.leaving.find((set) => setsIn(rollout, scope).includes(set));
  return leaver === undefined ? undefined : reason('Regrouped', leaver);
}

/** The waves of a set that is gone must not pass for being empty. */
export function findLostSet({ sets }: Snapshot, { plan }: FrozenRollout): Reason | undefined {
  const present = new Set(sets.map(({ name }) => name));
  const lost = plan.sets?.find((set) => !present.has(set));
  return lost === undefined ? undefined : reason('Regrouped', lost);
}

/** A group whose sets were all deleted, and that is created again while its scope lasts, is installed anew. */
function isInstall({ basis, members }: Snapshot): boolean {
  return !basis?.plan.members.some(({ uid }) => members.has(uid));
}

/** A set that was deleted before its waves had passed may be about to come back, and must still go first. */
function hasLostUnfinishedSet({ basis, hasSet }: Snapshot): boolean {
  if (!basis || isRollback(basis)) return false;
  return basis.plan.members.some(({ set, wave = -1 }) => wave >= basis.wave && !hasSet(set));
}

/** Why the scope may not have all its sets yet. The first to appear must not go ahead of the rest. */
export function awaitSets(output: StepOutput, snapshot: Snapshot): Reason | undefined {
  const { sets, basis, parsed } = snapshot;
  const moving = findMoving(snapshot);
  if (moving) return moving;
  const group = parsed.config?.policy.group;
  if (!group) return undefined;

  const names = sets.map(({ name }) => name);
  if (names.length === group.sets) return undefined;
  if (
    group.sets !== undefined &&
    names.length < group.sets &&
    (isInstall(snapshot) || hasLostUnfinishedSet(snapshot))
  ) {
    return reason('AwaitingSets', group.name, group.sets, names.length, listed(names, 10));
  }
  if (basis?.plan.sets?.join() === names.join()) return undefined;
  const { transient } = output;
  const present = sets.map(({ uid }) => uid).join();
  if (transient.gathered?.sets !== present) transient.gathered = { sets: present, since: output.now };
  const quiet = { at: transient.gathered.since + QUIET };
  output.wake(quiet);
  return isPast(output, quiet) ? undefined : reason('Gathering', group.name);
}
