import { scopeName } from '../../config/scope-config';
import { setsIn } from '../../engine/model/inheritance';
import type { Snapshot } from '../../engine/model/snapshot';
import type { Inheritance } from '../../store/objects';
import type { NamespaceCache } from '../cache/namespace-cache';
import type { RolloutStore } from './rollout-store';
import { patchScope } from './scope-object';

/**
 * Gives a leaving set to the scope that it wants. One guarded write to the set's own WaveScope does it, and carries the
 * pause, the holds and the memory, so that a crash cannot part them. It may take more than one call.
 */
export async function handOver(
  caches: NamespaceCache,
  store: RolloutStore,
  snapshot: Snapshot,
  set: string,
): Promise<void> {
  const { scopes, scopeIndex } = caches;
  const own = scopes.cache.get(set);
  const keeper = scopes.cache.get(snapshot.scope);
  if (!own) return;
  // The others must not be resumed by its going.
  if (own.paused && keeper && !keeper.paused) {
    await patchScope(caches, keeper, { spec: { paused: true } });
    return;
  }

  const group = scopeIndex.wantedBy(set);
  const memory = memoryOf(set, store, snapshot);
  const over = caches.rolloutsOf(scopeName(set, group)).find(({ object }) => object.status.plan)?.uid;
  const inherits = memory && memory.uid !== over ? { ...memory, over: over ?? null } : null;
  const held = new Set(heldIn(caches, snapshot, set));
  const isWritten = await patchScope(caches, own, {
    spec: { paused: snapshot.paused, held: [...new Set([...own.held, ...held])].sort() },
    status: { group: group ?? null, inherits },
  });
  if (isWritten && scopes.cache.get(set)?.group !== group) {
    throw new Error(`the WaveScope ${set} did not keep status.group. Apply the CRDs of this release.`);
  }
  // Otherwise a hold that is released elsewhere would be back when the set is.
  const left = [...(keeper?.held ?? [])].filter((name) => !held.has(name));
  if (isWritten && keeper && keeper !== own && left.length < keeper.held.size) {
    await patchScope(caches, keeper, { spec: { held: left } });
  }
}

function memoryOf(set: string, store: RolloutStore, { basis, scope }: Snapshot): Inheritance | undefined {
  const own = basis && setsIn(basis, scope).includes(set) ? { rollout: basis.name, uid: basis.uid } : undefined;
  return store.inheritances().get(set) ?? own;
}

/** A hold outlasts its Application, and so does its set's entry in the record. */
function heldIn(caches: NamespaceCache, { held, basis, inherited }: Snapshot, set: string): string[] {
  const recorded = (inherited.get(set) ?? basis)?.plan.members.filter((member) => member.set === set) ?? [];
  return [...caches.membersOfSet(set).members.values(), ...recorded].flatMap(({ name }) =>
    held.has(name) ? [name] : [],
  );
}
