import { isOutdated, RESOURCES } from '../cluster/cluster';
import type { ScopeChange } from '../rollout/pause';
import { logged } from '../steering/decision';
import type { Scope } from '../store/trim';
import type { Inventory } from './inventory';
import type { Ledger } from './ledger';

const HOUR = 60 * 60 * 1000;
/** A scope outlives its last set by this much, so that deleting and re-creating a set loses nothing. */
const ORPHAN_LIFETIME = 24 * HOUR;

/** The WaveScopes that a scope needs and lacks: its own, and in a group one for each set. */
export function missingScopes({ scopes, roster }: Inventory, name: string): string[] {
  return [...new Set([name, ...roster.lineupOf(name).sets])].filter((own) => !scopes.cache.get(own));
}

export async function ensureScope(inventory: Inventory, scope: string): Promise<void> {
  const { scopes, roster, namespace } = inventory;
  const { apiVersion } = RESOURCES.WaveScope;
  const { group } = roster.lineupOf(scope).parsed;
  for (const name of missingScopes(inventory, scope)) {
    const seat = name !== scope && { status: { group } };
    try {
      await scopes.create({
        apiVersion,
        kind: 'WaveScope',
        metadata: { name, namespace },
        spec: { paused: false },
        ...seat,
      });
    } catch (error) {
      if (!isOutdated(error) || !(await scopes.read(name))) throw error;
    }
  }
}

/** False if the WaveScope had changed meanwhile, in which case nothing was written and it has been read again. */
export async function patchScope(
  { scopes }: Inventory,
  { name, resourceVersion }: Scope,
  change: { spec?: object; status?: object },
): Promise<boolean> {
  try {
    await scopes.patch(name, { metadata: { resourceVersion }, ...change });
    return true;
  } catch (error) {
    if (!isOutdated(error)) throw error;
    await scopes.read(name);
    return false;
  }
}

/** False if it must be decided again. In a group, a resumption or a release must reach the sets' own WaveScopes too. */
export async function amendScope(
  inventory: Inventory,
  name: string,
  change: ScopeChange | undefined,
): Promise<boolean> {
  if (!change) return true;
  const [scope, ...others] = inventory.scopeObjectsOf(name);
  if (scope?.name !== name) return false;
  const { deed, ...spec } = change;
  const status = deed && { actions: logged(scope.deeds, deed) };
  if (!(await patchScope(inventory, scope, { spec, ...(status && { status }) }))) return false;
  for (const other of others) {
    const paused = other.paused && spec.paused !== false;
    const held = [...other.held].filter((application) => spec.held?.includes(application) ?? true);
    const isLifted = paused !== other.paused || held.length < other.held.size;
    if (isLifted && !(await patchScope(inventory, other, { spec: { paused, held } }))) return false;
  }
  return true;
}

/** Keeps the scope's status true, and deletes it once its sets have long been gone. Returns when to look again. */
export async function tendScope(inventory: Inventory, ledger: Ledger, scope: Scope, now: number): Promise<number> {
  const { scopes, sets, roster } = inventory;
  const lineup = roster.lineupOf(scope.name);
  const isInUse = lineup.sets.length > 0 || sets.cache.get(scope.name) !== undefined;
  const orphanedAt = isInUse ? undefined : (scope.orphanedAt ?? new Date(now).toISOString());
  const expiry = orphanedAt === undefined ? Infinity : Date.parse(orphanedAt) + ORPHAN_LIFETIME;
  if (expiry <= now && ledger.newestFirst().some((rollout) => inventory.isInherited(rollout))) return now + HOUR;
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
  await dropSpentInheritances(inventory, ledger, scope.name);
  return expiry;
}

async function dropSpentInheritances(inventory: Inventory, ledger: Ledger, scope: string): Promise<void> {
  const pending = ledger.inheritances();
  const { sets, moves } = inventory.roster.lineupOf(scope);
  const spent = inventory
    .scopeObjectsOf(scope)
    .filter(
      ({ name, inherits }) => inherits && sets.includes(name) && !moves.joining.includes(name) && !pending.has(name),
    );
  for (const own of spent) await patchScope(inventory, own, { status: { inherits: null } });
}
