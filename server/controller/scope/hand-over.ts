import { scopeName } from '../../config/scope-config';
import { setsIn } from '../../engine/memory/inheritance';
import type { Snapshot } from '../../engine/model/snapshot';
import type { Inheritance } from '../../store/objects';
import { basisIdIn } from '../../store/record';
import type { NamespaceCache } from '../cache/namespace-cache';
import { storedStateOf } from '../records/lane';
import { patchScope } from '../records/patch-scope';
import type { ScopeRecords } from '../records/records';

/**
 * Gives a leaving set to the scope that it wants. One guarded write to the set's own WaveScope does it, and carries the
 * pause, the holds and the memory, so that a crash cannot part them. It may take more than one call.
 */
export async function handOver(
  caches: NamespaceCache,
  records: ScopeRecords,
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
  const memory = memoryOf(set, records, snapshot);
  const { status: destination } = storedStateOf(caches, scopeName(set, group));
  const over = destination && basisIdIn(destination);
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

function memoryOf(set: string, records: ScopeRecords, { basis, scope }: Snapshot): Inheritance | undefined {
  const memory = basis && setsIn(basis, scope).includes(set) ? records.store.memoryRecord() : undefined;
  return records.inheritances().get(set) ?? (memory && { rollout: memory.name, uid: memory.id, memory });
}

/** A hold outlasts its Application, and so does its set's entry in the record. */
function heldIn(caches: NamespaceCache, { held, basis, inherited }: Snapshot, set: string): string[] {
  const recorded = (inherited.get(set) ?? basis)?.plan.members.filter((member) => member.set === set) ?? [];
  return [...caches.membersOfSet(set).members.values(), ...recorded].flatMap(({ name }) =>
    held.has(name) ? [name] : [],
  );
}
