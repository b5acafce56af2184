import type { Member } from '../../argocd/application/member';
import { clustersOf, type Clusters } from '../../argocd/clusters';
import { append } from '../../common/lists';
import { memoised } from '../../common/memo';
import type { Per } from '../../config/config';
import { labelOf } from '../../config/labels';
import { memoryIn } from '../memory/inheritance';
import type { Memory } from '../memory/memory';
import { managementOf } from '../model/management';
import { hasEnded, isIntervention } from '../model/rollout';
import { deferralOf, type Dependency, type Snapshot } from '../model/snapshot';
import { flawOfSteered, flawOfUnsteered, placedIn, standingOfDependency, takenBackIn } from './dependency-state';
import type { Flaw } from './dependency-state';

/** An Application of a dependency with `per`, which only those on its cluster, or with its label, wait for. */
export interface Counterpart {
  dependency: Dependency;
  member: Member;
  released?: Memory['released'];
  flaw?: Flaw;
  /** With the flaw `takenBack`: the rollout that was. */
  takenBack?: string;
  /** Waiting will not mend it. */
  isBroken: boolean;
}

/** Two places of different kinds cannot be told apart, so each counts as the other. */
interface Place {
  kind: 'server' | 'name' | 'label' | 'unknown';
  value: string;
}

function placeOf({ destination, labels }: Member, per: Per, clusters: Clusters): Place {
  if (per !== 'cluster') {
    const value = labelOf(labels, per.label);
    return { kind: value === undefined ? 'unknown' : 'label', value: value ?? '' };
  }
  const server = clusters(destination)?.server ?? destination.server?.replace(/\/+$/, '');
  return server ? { kind: 'server', value: server } : { kind: 'name', value: destination.name ?? '' };
}

export function setsWithCounterparts({ dependencies }: Snapshot): string[] {
  return [...new Set(dependencies.flatMap(({ name, per }) => (per ? name : [])))];
}

export function hasCounterparts(snapshot: Snapshot): boolean {
  return setsWithCounterparts(snapshot).length > 0;
}

/** Returns the function that gives a member's counterparts in all of the scope's dependencies. */
export const counterpartsIn = memoised(
  ({ dependencies, setting }: Snapshot): ((member: Member) => Counterpart[]) => {
    const { clusters = clustersOf([]) } = setting;
    const finders = dependencies.flatMap((each) => (each.per ? finderIn(each, each.per, clusters) : []));
    return (member) => finders.flatMap((find) => find(member));
  },
  ({ dependencies }) => dependencies,
);

function finderIn(dependency: Dependency, per: Per, clusters: Clusters): (member: Member) => Counterpart[] {
  const byKind = new Map<Place['kind'], Map<string, Counterpart[]>>();
  for (const counterpart of judge(dependency)) {
    const { kind, value } = placeOf(counterpart.member, per, clusters);
    const byValue = byKind.get(kind) ?? new Map<string, Counterpart[]>();
    byKind.set(kind, byValue);
    append(byValue, value, counterpart);
  }
  return (member) => {
    const own = placeOf(member, per, clusters);
    return [...byKind].flatMap(([kind, byValue]) =>
      kind === own.kind ? (byValue.get(own.value) ?? []) : [...byValue.values()].flat(),
    );
  };
}

function judge(dependency: Dependency): Counterpart[] {
  const { snapshot, members } = dependency;
  if (!snapshot) return [];
  const isOutOfOrder = ({ health, comparison: { error }, skipReconcile }: Member): boolean =>
    health === 'Degraded' || error?.isOutage === false || skipReconcile;
  if (managementOf(snapshot).is === 'unmanaged') {
    return [...members.values()].map((member) => {
      const isBroken = isOutOfOrder(member) || member.operation?.phase === 'Failed';
      return { dependency, member, flaw: flawOfUnsteered(member), isBroken };
    });
  }

  const memoryOf = memoryIn(snapshot);
  const isDeferred = deferralOf(snapshot);
  return placedIn(dependency, snapshot).map((member) => {
    const memory = memoryOf(member);
    const { released, unproved, offered, weight } = memory;
    const flaw = flawOfSteered(snapshot, member, memory);
    const isAside =
      snapshot.held.has(member.name) || isDeferred(member) || offered?.state === 'skipped' || weight === Infinity;
    const isBroken = isOutOfOrder(member) || unproved === 'failed' || (isAside && flaw !== undefined);
    const takenBack = flaw === 'takenBack' ? takenBackIn(snapshot, member) : undefined;
    return { dependency, member, released, flaw, takenBack, isBroken };
  });
}

/** A member whose counterpart is broken is set aside, so that it holds up no other. One that has the change must prove it. */
export function withBlockers(snapshot: Snapshot): Snapshot {
  const { latest } = snapshot;
  if (!hasCounterparts(snapshot) || (latest && !hasEnded(latest) && isIntervention(latest))) return snapshot;
  const memoryOf = memoryIn(snapshot);
  const blockerOf = (member: Member): string | undefined => {
    const broken = counterpartsIn(snapshot)(member).find(({ isBroken }) => isBroken);
    return broken && !memoryOf(member).unproved ? broken.dependency.name : undefined;
  };
  return { ...snapshot, blockerOf };
}

/** The counterparts of all the scope's members, each once. */
export function allCounterparts(snapshot: Snapshot): Counterpart[] {
  if (!hasCounterparts(snapshot)) return [];
  return [...new Set([...snapshot.members.values()].flatMap(counterpartsIn(snapshot)))];
}

/** The rollouts of the scope's dependencies that were taken back, and whose change Git may still hold. */
export function takenBackAhead(snapshot: Snapshot): { set: string; rollout: string }[] {
  const whole = snapshot.dependencies.map((dependency) => ({ dependency, ...standingOfDependency(dependency) }));
  const sets = new Map(
    [...whole, ...allCounterparts(snapshot)].map(({ takenBack, dependency }) => [takenBack, dependency.name]),
  );
  return [...sets].flatMap(([rollout, set]) => (rollout === undefined ? [] : { set, rollout }));
}
