import { laneStatusFrom, unmigrated } from '../../store/format-1';
import { API_VERSION, FORMAT, ownedBy } from '../../store/objects';
import type { LaneRef, Ownership, WaveLane, WaveRollout } from '../../store/objects';
import { laneStatus, parseStored, type LaneStatus } from '../../store/schema';
import type { Stored } from '../../store/trim';
import type { NamespaceCache } from '../cache/namespace-cache';

/** A lane's state as it is stored, without its plans. */
export interface StoredState {
  /** Changes with each write. */
  version: string;
  lane?: Stored<WaveLane>;
  /** Absent if the lane has had no rollout. */
  status?: LaneStatus;
  /** The WaveRollouts that `status` was made from, while it is still in format 1. */
  unmigrated: WaveRollout[];
}

/** Until a scope has a WaveLane, any change to its newest WaveRollout may be one of its state. */
export function versionOfState(caches: NamespaceCache, ref: LaneRef): string {
  const lane = caches.lanes.cache.get(ref.name);
  const [newest] = caches.rolloutsOf(ref);
  const isOld = newest !== undefined && newest.object.spec.id === undefined;
  return [lane?.uid, lane?.resourceVersion, isOld ? newest.resourceVersion : ''].join();
}

export function storedStateOf(caches: NamespaceCache, ref: LaneRef): StoredState {
  const lane = caches.lanes.cache.get(ref.name);
  const status = lane && parseStored(laneStatus, lane.object.status);
  const old = unmigrated(
    caches.rolloutsOf(ref).map(({ object }) => object),
    status,
  );
  return { version: versionOfState(caches, ref), lane, status: laneStatusFrom(old, status), unmigrated: old };
}

/** Guarded by the version of `stored`, or by there being none. */
export function writeLane(
  { lanes }: NamespaceCache,
  { scope, lane, name }: LaneRef,
  stored: Stored<WaveLane> | undefined,
  status: LaneStatus,
  ownership: Ownership,
): Promise<Stored<WaveLane>> {
  if (stored) return lanes.replace({ ...stored.object, status });
  const spec = { format: FORMAT, scope, ...(lane && { lane }) };
  return lanes.create({ apiVersion: API_VERSION, kind: 'WaveLane', metadata: { ...ownership, name }, spec, status });
}

/** What belongs to a lane goes when the lane does, even if its WaveScope has been made anew. */
export function ownershipOf({ lanes, scopes, namespace }: NamespaceCache, ref: LaneRef): Ownership {
  const lane = lanes.cache.get(ref.name);
  if (lane) return { namespace, ownerReferences: lane.object.metadata.ownerReferences };
  const scope = scopes.cache.get(ref.scope);
  if (!scope) throw new Error(`the WaveScope ${ref.scope} has just been deleted`);
  return ownedBy(scope);
}
