import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import type { ScopedSet } from '../../config/scopes';
import type { NamespaceCache } from './namespace-cache';

/** What bears on who may see and steer a set, besides the members of its scope. */
export interface RelatedObjects {
  /** Those of its scope. */
  sets: readonly Pick<AppSet, 'name' | 'project'>[];
  /** By set: the parents of those, and of the sets that they depend on. */
  parents: ReadonlyMap<string, Member>;
  /** The Applications of other scopes that an action reaches because a set is moving. */
  reached: readonly Member[];
  /** The Applications of any set of the namespace. */
  membersOf?: (set: string) => Iterable<Member>;
}

export const NOTHING_RELATED: RelatedObjects = { sets: [], parents: new Map(), reached: [] };

/**
 * The next rollout takes the sets that are joining. A set that is leaving shares its pause and its holds with the group
 * until it is handed over, even if it has a scope of its own already.
 */
export function relatedTo(caches: NamespaceCache, set: string): RelatedObjects {
  const { scopeIndex } = caches;
  const { sets, moves, links } = scopeIndex.membershipOf(scopeIndex.scopeOf(set));
  const keeper = scopeIndex.membershipOf(scopeIndex.keeperOf(set));
  const moving = new Set([...moves.joining, ...moves.leaving, ...keeper.sets]);
  for (const name of sets) moving.delete(name);
  const parents = [...sets, ...links.map(({ to }) => to)].flatMap((name) => {
    const parent = caches.parentOf(name);
    return parent ? [[name, parent] as const] : [];
  });
  return {
    sets: sets.flatMap((name) => caches.sets.cache.get(name) ?? []),
    parents: new Map(parents),
    reached: [...moving].flatMap((name) => [...caches.membersOfSet(name).members.values()]),
    membersOf: (name) => caches.membersOfSet(name).members.values(),
  };
}

/** A set, in the group that it asks for. */
export interface Neighbour extends ScopedSet, Pick<AppSet, 'project'> {
  members: () => Member[];
}

export function neighboursIn(caches: NamespaceCache): Neighbour[] {
  return caches.scopeIndex.asWanted().map((set) => ({
    ...set,
    project: caches.sets.cache.get(set.name)?.project,
    members: () => [...caches.membersOfSet(set.name).members.values()],
  }));
}
