import { STEERED_LABEL, type AppSet } from '../../argocd/application-set/set';
import { wasOurs } from '../../argocd/application/member';
import { fingerprint } from '../../argocd/fingerprint';
import { isGroupScope } from '../../config/scope-config';
import { logged } from '../../engine/commands/decision';
import type { ScopeChange } from '../../engine/model/pause';
import { openIn } from '../../engine/model/records';
import { hasStops } from '../../engine/model/stops';
import { isOutdated, RESOURCES } from '../../kube/cluster';
import { isOursToOrder } from '../../plan/auto-sync';
import { DEFAULT_LANE } from '../../plan/lanes';
import { laneRef } from '../../store/objects';
import { ownStopsOf } from '../../store/own-stops';
import type { Scope } from '../../store/trim';
import type { NamespaceCache } from '../cache/namespace-cache';
import { patchScope } from '../records/patch-scope';
import type { LaneState } from './lane-state';
import type { ScopeState } from './scope-state';

const HOUR = 60 * 60 * 1000;
/** A scope outlives its last set by this much, and a lane its last rollout, so that deleting and re-creating loses nothing. */
const ORPHAN_LIFETIME = 24 * HOUR;

/** The WaveScopes that a scope needs and lacks: its own, and in a group one for each set. */
export function missingScopes({ scopes, scopeIndex }: NamespaceCache, name: string): string[] {
  return [...new Set([name, ...scopeIndex.membershipOf(name).sets])].filter((own) => !scopes.cache.get(own));
}

/** A WaveScope that was deleted may have held a pause or holds, so it is made anew with a pause. */
function hasExisted(caches: NamespaceCache, name: string, group: string | undefined): boolean {
  if (caches.lostScopes.has(name) || caches.lanesOf(name).length > 0 || caches.rolloutsOf(laneRef(name)).length > 0)
    return true;
  // A set that has just come from another scope brings Applications that we have synced, too.
  const isSettled = (set: string): boolean => {
    const own = caches.scopes.cache.get(set);
    return own !== undefined && own.group === group && !own.inherits;
  };
  const sets =
    isGroupScope(name) && group !== undefined ? caches.scopeIndex.membershipOf(name).sets.filter(isSettled) : [name];
  return caches.membersOf(sets).some(wasOurs) || setsOf(caches, name).some((set) => set.steered === markOf(set, name));
}

function setsOf({ scopeIndex, sets }: NamespaceCache, scope: string): AppSet[] {
  return scopeIndex.membershipOf(scope).sets.flatMap((set) => sets.cache.get(set) ?? []);
}

/** It fits neither a copy of the set, nor a scope that the set moves to. */
function markOf({ uid }: AppSet, scope: string): string {
  return fingerprint([uid, scope]);
}

/** Without a trace of us, a set whose pause or holds are lost with their WaveScope would look newly installed. */
async function markSteered(caches: NamespaceCache, { name, paused, held, stops }: Scope): Promise<void> {
  if (!paused && held.size === 0 && !hasStops(stops)) return;
  const { sets: names, parsed } = caches.scopeIndex.membershipOf(name);
  const sets = setsOf(caches, name);
  if (!isOursToOrder({ sets, parsed }) || caches.membersOf(names).some(wasOurs)) return;
  for (const set of sets.filter((own) => own.steered !== markOf(own, name))) {
    await caches.sets.patch(set.name, { metadata: { labels: { [STEERED_LABEL]: markOf(set, name) } } });
  }
}

export async function ensureScope(caches: NamespaceCache, scope: string): Promise<void> {
  const { scopes, scopeIndex, namespace } = caches;
  const { apiVersion } = RESOURCES.WaveScope;
  const { group } = scopeIndex.membershipOf(scope).parsed;
  for (const name of missingScopes(caches, scope)) {
    const wasDeleted = hasExisted(caches, name, group);
    const status = { group: name === scope ? undefined : group, wasDeleted: wasDeleted || undefined };
    try {
      await scopes.create({
        apiVersion,
        kind: 'WaveScope',
        metadata: { name, namespace },
        spec: { paused: wasDeleted },
        status,
      });
    } catch (error) {
      if (!isOutdated(error) || !(await scopes.read(name))) throw error;
    }
  }
}

/** False if it must be decided again. In a group, a resumption or a release must reach the sets' own WaveScopes too. */
export async function amendScope(
  caches: NamespaceCache,
  name: string,
  change: ScopeChange | undefined,
): Promise<boolean> {
  if (!change) return true;
  const [scope, ...others] = caches.scopeObjectsOf(name);
  if (scope?.name !== name) return false;
  const { entry, pauseLane, ...spec } = change;
  if (pauseLane !== undefined) spec.pausedLanes = [...new Set([...scope.stops.pausedLanes, pauseLane])].sort();
  const after = {
    paused: spec.paused ?? scope.paused,
    held: new Set(spec.held ?? scope.held),
    stops: { ...scope.stops, ...spec },
  };
  const status = { ownStops: ownStopsOf(scope, after), ...(entry && { actions: logged(scope.audit, entry) }) };
  if (!(await patchScope(caches, scope, { spec, status }))) return false;
  for (const other of others) {
    const paused = other.paused && spec.paused !== false;
    const held = [...other.held].filter((application) => spec.held?.includes(application) ?? true);
    const isLifted = paused !== other.paused || held.length < other.held.size;
    if (isLifted && !(await patchScope(caches, other, { spec: { paused, held } }))) return false;
  }
  return true;
}

/** Keeps the scope's status true, and deletes it once its sets have long been gone. Returns when to look again. */
export async function tendScope(state: ScopeState, scope: Scope, now: number): Promise<number> {
  const { caches } = state;
  const stores = [...state.lanes.values()].map(({ records }) => records);
  const { scopes, sets, scopeIndex } = caches;
  const membership = scopeIndex.membershipOf(scope.name);
  const isInUse = membership.sets.length > 0 || sets.cache.get(scope.name) !== undefined;
  const orphanedAt = isInUse ? undefined : (scope.orphanedAt ?? new Date(now).toISOString());
  const expiry = orphanedAt === undefined ? Infinity : Date.parse(orphanedAt) + ORPHAN_LIFETIME;
  if (expiry <= now && stores.some((records) => records.isInherited())) return now + HOUR;
  if (expiry <= now && !(await sets.read(scope.name))) {
    for (const records of stores) await records.deleteAll();
    await scopes.delete(scope);
    return Infinity;
  }
  const latestRollout = state.isSplit() ? undefined : state.lanes.get(DEFAULT_LANE)?.records.store.latest?.name;
  const ownStops = ownStopsOf(scope);
  if (ownStops.length < scope.ownStops.size) await patchScope(caches, scope, { status: { ownStops } });
  if (scope.wasDeleted && !scope.paused) await scopes.patch(scope.name, { status: { wasDeleted: null } });
  if (orphanedAt !== scope.orphanedAt || latestRollout !== scope.latestRollout) {
    await scopes.patch(scope.name, {
      status: { orphanedAt: orphanedAt ?? null, latestRollout: latestRollout ?? null },
    });
  }
  await markSteered(caches, scope);
  await dropSpentInheritances(state);
  return expiry;
}

/** Deletes the records of a lane that has long been without Applications. Returns when to look again. */
export async function tendLane({ scope, ref, records }: LaneState, now: number): Promise<number> {
  const { latest, basis, former } = records.store;
  if (scope.sorted().lanes.has(ref.lane) || openIn(records.store).length > 0 || latest?.next) return Infinity;
  const expiry = (latest?.endedAt ?? -Infinity) + ORPHAN_LIFETIME;
  if (expiry > now) return expiry;
  if ([...former, basis ?? []].flat().some(({ uid }) => scope.isMemoryOfArrival(uid))) return now + HOUR;
  await records.deleteAll();
  return Infinity;
}

async function dropSpentInheritances(state: ScopeState): Promise<void> {
  const { caches, name: scope } = state;
  const pending = new Set(state.inUse().flatMap(({ records }) => [...records.inheritances().keys()]));
  const { sets, moves } = caches.scopeIndex.membershipOf(scope);
  const spent = caches
    .scopeObjectsOf(scope)
    .filter(
      ({ name, inherits }) => inherits && sets.includes(name) && !moves.joining.includes(name) && !pending.has(name),
    );
  for (const own of spent) await patchScope(caches, own, { status: { inherits: null } });
}
