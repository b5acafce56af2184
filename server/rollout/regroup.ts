import { listed } from '../argocd/excerpt';
import type { Agenda } from './agenda';
import { isPast } from './deadline';
import { setsIn } from './inheritance';
import { reason, type Reason } from './reasons';
import { hasEnded, isFrozen, isRollback, type FrozenRollout } from './record';
import { mandateOf, type Situation } from './situation';

const QUIET = 10_000;

/** While a set is on its way, nothing opens, freezes or is repaired. */
export function movingSet({ moves }: Situation): string | undefined {
  return moves.leaving[0] ?? moves.joining[0];
}

/** The leaving sets that can be handed over now, because this scope will do nothing more to their Applications. */
export function freeToLeave(situation: Situation): readonly string[] {
  const { latest, moves, scope } = situation;
  if (!latest || moves.leaving.length === 0) return moves.leaving;
  const { is } = mandateOf(situation);
  const opensNext = latest.next && (is === 'given' || (is === 'invalid' && latest.next.undo));
  if (opensNext) return [];
  if (hasEnded(latest)) return moves.leaving;
  if (isRollback(latest)) return [];
  return isFrozen(latest) ? moves.leaving.filter((set) => !setsIn(latest, scope).includes(set)) : moves.leaving;
}

/** A rollout gives way for one of its sets that wants to go. */
export function findLeaver({ moves, scope }: Situation, rollout: FrozenRollout): Reason | undefined {
  const leaver = moves.leaving.find((set) => setsIn(rollout, scope).includes(set));
  return leaver === undefined ? undefined : reason('Regrouped', leaver);
}

/** The waves of a set that is gone must not pass for being empty. */
export function findLostSet({ sets }: Situation, { plan }: FrozenRollout): Reason | undefined {
  const present = new Set(sets.map(({ name }) => name));
  const lost = plan.sets?.find((set) => !present.has(set));
  return lost === undefined ? undefined : reason('Regrouped', lost);
}

/** A group whose sets were all deleted, and that is created again while its scope lasts, is installed anew. */
function isInstall({ basis, members }: Situation): boolean {
  return !basis?.plan.members.some(({ uid }) => members.has(uid));
}

/** A set that was deleted before its waves had passed may be about to come back, and must still go first. */
function hasLostUnfinishedSet({ basis, hasSet }: Situation): boolean {
  if (!basis || isRollback(basis)) return false;
  return basis.plan.members.some(({ set, wave = -1 }) => wave >= basis.wave && !hasSet(set));
}

/** Why the scope may not have all its sets yet. The first to appear must not go ahead of the rest. */
export function awaitSets(agenda: Agenda, situation: Situation): Reason | undefined {
  const { sets, basis, parsed } = situation;
  const moving = movingSet(situation);
  if (moving !== undefined) return reason('Regrouping', moving);
  const group = parsed.config?.policy.group;
  if (!group) return undefined;

  const names = sets.map(({ name }) => name);
  if (names.length === group.sets) return undefined;
  if (
    group.sets !== undefined &&
    names.length < group.sets &&
    (isInstall(situation) || hasLostUnfinishedSet(situation))
  ) {
    return reason('AwaitingSets', group.name, group.sets, names.length, listed(names, 10));
  }
  if (basis?.plan.sets?.join() === names.join()) return undefined;
  const { scratch } = agenda;
  const present = sets.map(({ uid }) => uid).join();
  if (scratch.gathered?.sets !== present) scratch.gathered = { sets: present, since: agenda.now };
  const quiet = { at: scratch.gathered.since + QUIET };
  agenda.wake(quiet);
  return isPast(agenda, quiet) ? undefined : reason('Gathering', group.name);
}
