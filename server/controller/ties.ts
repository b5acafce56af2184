import type { Member } from '../argocd/member';
import type { AppSet } from '../argocd/set';
import type { SeatedSet } from '../config/scopes';
import type { Inventory } from './inventory';

/** What bears on who may see and steer a set, besides the members of its scope. */
export interface Ties {
  /** Those of its scope. */
  sets: readonly Pick<AppSet, 'name' | 'project'>[];
  /** By set: the parents of those, and of the sets that they depend on. */
  parents: ReadonlyMap<string, Member>;
  /** The Applications of other scopes that an action reaches because a set is moving. */
  reached: readonly Member[];
}

export const NO_TIES: Ties = { sets: [], parents: new Map(), reached: [] };

/**
 * The next rollout takes the sets that are joining. A set that is leaving shares its pause and its holds with the group
 * until it is handed over, even if it has a scope of its own already.
 */
export function tiesOf(inventory: Inventory, set: string): Ties {
  const { roster } = inventory;
  const { sets, moves, links } = roster.lineupOf(roster.scopeOf(set));
  const keeper = roster.lineupOf(roster.keeperOf(set));
  const moving = new Set([...moves.joining, ...moves.leaving, ...keeper.sets]);
  for (const name of sets) moving.delete(name);
  const parents = [...sets, ...links.map(({ to }) => to)].flatMap((name) => {
    const parent = inventory.parentOf(name);
    return parent ? [[name, parent] as const] : [];
  });
  return {
    sets: sets.flatMap((name) => inventory.sets.cache.get(name) ?? []),
    parents: new Map(parents),
    reached: [...moving].flatMap((name) => [...inventory.holdingsOf(name).members.values()]),
  };
}

/** A set, in the group that it asks for. */
export interface Neighbour extends SeatedSet, Pick<AppSet, 'project'> {
  members: () => Member[];
}

export function neighboursIn(inventory: Inventory): Neighbour[] {
  return inventory.roster.asWanted().map((set) => ({
    ...set,
    project: inventory.sets.cache.get(set.name)?.project,
    members: () => [...inventory.holdingsOf(set.name).members.values()],
  }));
}
