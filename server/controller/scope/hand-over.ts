import { scopeName } from '../../config/scope-config';
import { setsIn } from '../../engine/memory/inheritance';
import { generationOf } from '../../engine/memory/lanes';
import type { Snapshot } from '../../engine/model/snapshot';
import { hasStops, NO_STOPS } from '../../engine/model/stops';
import { laneRef, type Inheritance } from '../../store/objects';
import { basisIdIn } from '../../store/record';
import type { NamespaceCache } from '../cache/namespace-cache';
import { storedStateOf } from '../records/lane';
import { patchScope } from '../records/patch-scope';
import type { LaneState } from './lane-state';

/**
 * Gives a leaving set to the scope that it wants. One guarded write to the set's own WaveScope does it, and carries the
 * pause, the holds and the memory, so that a crash cannot part them. It may take more than one call.
 */
export async function handOver(state: LaneState, snapshot: Snapshot, set: string): Promise<void> {
  const { caches } = state;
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
  const destination = scopeName(set, group);
  const { status } = storedStateOf(caches, laneRef(destination));
  const over = status && basisIdIn(status);
  const generations = caches
    .lanesOf(destination)
    .map(({ spec }) => storedStateOf(caches, laneRef(destination, spec.lane)).status?.generation ?? 0);
  const memory = memoryOf(set, state, snapshot);
  const inherits =
    memory && memory.uid !== over ? { ...memory, over: over ?? null, after: Math.max(0, ...generations) } : null;
  const held = new Set(heldIn(caches, snapshot, set));
  const isWritten = await patchScope(caches, own, {
    spec: {
      // The other scope has other lanes and waves, so a stop on any stops all.
      paused: snapshot.paused || hasStops(snapshot.stops),
      held: [...new Set([...own.held, ...held])].sort(),
      ...(hasStops(own.stops) && NO_STOPS),
    },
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

/** Only one plan can be handed over. A set whose memory is in several lanes is met anew, as after a loss of its records. */
function memoryOf(
  set: string,
  { records, scope: { lanes } }: LaneState,
  { basis, scope }: Snapshot,
): Inheritance | undefined {
  const isNewer = (other: LaneState): boolean => generationOf(other.records.store.basis) > generationOf(basis);
  if ([...lanes.values()].some(isNewer)) return undefined;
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
