import { isOutdated, RESOURCES } from '../cluster/cluster';
import { logged, type Decision } from '../steering/decision';
import type { Scope } from '../store/trim';
import type { Inventory } from './inventory';
import type { Ledger } from './ledger';

/** A scope outlives its set by this much, so that deleting and re-creating a set loses nothing. */
const ORPHAN_LIFETIME = 24 * 60 * 60 * 1000;

export async function ensureScope({ scopes, namespace }: Inventory, name: string): Promise<void> {
  if (scopes.cache.get(name)) return;
  const { apiVersion } = RESOURCES.WaveScope;
  try {
    await scopes.create({ apiVersion, kind: 'WaveScope', metadata: { name, namespace }, spec: { paused: false } });
  } catch (error) {
    if (!isOutdated(error) || !(await scopes.read(name))) throw error;
  }
}

/** False if the scope had changed meanwhile, in which case nothing was written. */
export async function amendScope({ scopes }: Inventory, name: string, change: Decision['scope']): Promise<boolean> {
  if (!change) return true;
  const scope = scopes.cache.get(name);
  if (!scope) return false;
  const { deed, ...spec } = change;
  const status = deed && { actions: logged(scope.deeds, deed) };
  try {
    await scopes.patch(name, { metadata: { resourceVersion: scope.resourceVersion }, spec, ...(status && { status }) });
    return true;
  } catch (error) {
    if (isOutdated(error)) return false;
    throw error;
  }
}

/** Keeps the scope's status true, and deletes it once its set has long been gone. Returns when to look again. */
export async function tendScope(inventory: Inventory, ledger: Ledger, scope: Scope, now: number): Promise<number> {
  const { scopes, sets } = inventory;
  const orphanedAt = sets.cache.get(scope.name) ? undefined : (scope.orphanedAt ?? new Date(now).toISOString());
  const expiry = orphanedAt === undefined ? Infinity : Date.parse(orphanedAt) + ORPHAN_LIFETIME;
  if (expiry <= now && !(await sets.read(scope.name))) {
    await ledger.eraseAll();
    await scopes.delete(scope);
    return Infinity;
  }
  const latestRollout = ledger.records.latest?.name;
  if (orphanedAt !== scope.orphanedAt || latestRollout !== scope.latestRollout) {
    await scopes.patch(scope.name, {
      status: { orphanedAt: orphanedAt ?? null, latestRollout: latestRollout ?? null },
    });
  }
  return expiry;
}
