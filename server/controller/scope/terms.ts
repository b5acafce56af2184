import type { Snapshot } from '../../engine/model/snapshot';
import { NO_STOPS } from '../../engine/model/stops';
import type { NamespaceCache } from '../cache/namespace-cache';

/** What people have said of whether we may write. */
export type Terms = Pick<Snapshot, 'sets' | 'pausedBy' | 'wasScopeDeleted' | 'held' | 'stops'>;

export function termsIn(caches: NamespaceCache, scope: string): Terms {
  const objects = caches.scopeObjectsOf(scope);
  const { name: pausedBy, wasDeleted } = objects.find(({ paused }) => paused) ?? {};
  return {
    sets: caches.scopeIndex.membershipOf(scope).sets.flatMap((set) => caches.sets.cache.get(set) ?? []),
    pausedBy,
    wasScopeDeleted: wasDeleted,
    held: new Set(objects.flatMap(({ held }) => [...held])),
    stops: caches.scopes.cache.get(scope)?.stops ?? NO_STOPS,
  };
}

/** Equal for two terms that allow the same writes. */
export function textOf({ sets, pausedBy, held, stops }: Terms): string {
  const ofSets = sets.map(({ uid, deleting, rollingSync, syncset, policy }) => [
    uid,
    deleting,
    rollingSync,
    syncset,
    policy,
  ]);
  return JSON.stringify([ofSets, pausedBy !== undefined, [...held], stops]);
}
