import type { Member } from '../../argocd/application/member';
import { reason, type Reason } from '../../contract/reasons';
import { entryIn, ownerIn } from '../model/plan-index';
import { standsAlone } from '../model/records';
import { isCatchUp, type Basis } from '../model/rollout';
import type { Snapshot } from '../model/snapshot';
import { remember, type Memory } from './memory';

/** What has moved to another scope or lane is remembered by the last rollout there, until its new one freezes a plan. */

export function setsIn({ plan }: Basis, scope: string): readonly string[] {
  return plan.sets ?? [scope];
}

type Named = Pick<Member, 'name' | 'set'>;

/** The newest rollout that was frozen for this Application. */
export function newestOf({ basis, inherited, laneChanges }: Snapshot, { name, set = '' }: Named): Basis | undefined {
  return laneChanges.arrived.get(name)?.basis ?? inherited.get(set) ?? basis;
}

/** The rollout that is this Application's memory: the newest, unless that only queues for it or a catch-up came after. */
export function basisOf(snapshot: Snapshot, member: Named): Basis | undefined {
  const { others, basis } = snapshot;
  const newest = newestOf(snapshot, member);
  if (others.length === 0 || !newest || newest !== basis) return newest;
  const isQueued = entryIn(newest, member.name)?.frozen.queued;
  return ownerIn(isQueued ? others : others.filter((other) => standsAlone(snapshot, other)), member.name) ?? newest;
}

/** Every rollout that is the memory of one of the sets, or of an Application that has changed its lane. */
export function basesOf({ sets, basis, inherited, laneChanges }: Snapshot): Basis[] {
  const ofSets = sets.flatMap(({ name }) => inherited.get(name) ?? basis ?? []);
  return [...new Set([...ofSets, ...[...laneChanges.arrived.values()].map((from) => from.basis)])];
}

/** Returns the function that gives what `derive` makes of an Application's newest rollout. It derives once from each. */
export function fromNewest<Derived>(
  snapshot: Snapshot,
  derive: (basis: Basis | undefined) => Derived,
): (member: Named) => Derived {
  const known = new Map<Basis | undefined, Derived>();
  return (member) => {
    const basis = newestOf(snapshot, member);
    const derived = known.get(basis) ?? derive(basis);
    known.set(basis, derived);
    return derived;
  };
}

/** Returns the function that looks a member up, wherever it has been. */
export function memoryIn(snapshot: Snapshot): (member: Member) => Memory {
  return (member) => {
    const [newest, basis] = [newestOf(snapshot, member), basisOf(snapshot, member)];
    const memory = remember(basis)(member);
    if (basis === newest) return memory;
    const { offered, weight = memory.weight, takenBack } = remember(newest)(member);
    // What a catch-up has not brought up is still news for a whole rollout.
    const isCaughtUp = basis && isCatchUp(basis) && memory.offered?.state === 'passed';
    return {
      ...memory,
      offered: isCaughtUp ? memory.offered : offered,
      weight,
      takenBack: takenBack ?? memory.takenBack,
    };
  };
}

/** A set that the scope's basis has, and that has been rolled out elsewhere since. Those pins are not to be used again. */
export function returnedSet({ basis, inherited, scope }: Snapshot): string | undefined {
  return basis && setsIn(basis, scope).find((set) => inherited.has(set));
}

/** A set that the basis's pins were not taken for. It may have been given newer revisions, which they would take back. */
function setSincePins(snapshot: Snapshot): string | undefined {
  const { basis, members } = snapshot;
  const known = new Set(basis?.plan.sets);
  const stranger = basis?.plan.sets && [...members.values()].find(({ set = '' }) => !known.has(set));
  return returnedSet(snapshot) ?? stranger?.set;
}

/** The same for an Application that has come from another lane. With `returned`, only one that the basis has too. */
function arrivalSincePins({ basis, laneChanges }: Snapshot, returned = false): string | undefined {
  return [...laneChanges.arrived.keys()].find((name) => !returned || (basis && entryIn(basis, name)));
}

/** Why the basis's pins are not to be used again, or with `undo` its memory. */
export function findMoveSinceBasis(snapshot: Snapshot, undo: boolean): Reason | undefined {
  const set = undo ? returnedSet(snapshot) : setSincePins(snapshot);
  if (set !== undefined) return reason('Regrouped', set);
  const name = arrivalSincePins(snapshot, undo);
  return name === undefined ? undefined : reason('ChangedLane', name);
}
