import { laneStatusFrom, unmigrated } from '../../store/format-1';
import { API_VERSION, FORMAT, ownedBy, type Ownership, type WaveLane, type WaveRollout } from '../../store/objects';
import { laneStatus, parseStored, type LaneStatus } from '../../store/schema';
import type { Stored } from '../../store/trim';
import type { NamespaceCache } from '../cache/namespace-cache';

/** A scope's state as it is stored, without its plans. */
export interface StoredState {
  /** Changes with each write. */
  version: string;
  lane?: Stored<WaveLane>;
  /** Absent if the scope has had no rollout. */
  status?: LaneStatus;
  /** The WaveRollouts that `status` was made from, while it is still in format 1. */
  unmigrated: WaveRollout[];
}

/** Until a scope has a WaveLane, any change to its newest WaveRollout may be one of its state. */
export function versionOfState(caches: NamespaceCache, scope: string): string {
  const lane = caches.lanes.cache.get(scope);
  const [newest] = caches.rolloutsOf(scope);
  const isOld = newest !== undefined && newest.object.spec.id === undefined;
  return [lane?.uid, lane?.resourceVersion, isOld ? newest.resourceVersion : ''].join();
}

export function storedStateOf(caches: NamespaceCache, scope: string): StoredState {
  const lane = caches.lanes.cache.get(scope);
  const status = lane && parseStored(laneStatus, lane.object.status);
  const old = unmigrated(
    caches.rolloutsOf(scope).map(({ object }) => object),
    status,
  );
  return { version: versionOfState(caches, scope), lane, status: laneStatusFrom(old, status), unmigrated: old };
}

/** Guarded by the version of `lane`, or by there being none. */
export function writeLane(
  { lanes }: NamespaceCache,
  scope: string,
  lane: Stored<WaveLane> | undefined,
  status: LaneStatus,
  ownership: Ownership,
): Promise<Stored<WaveLane>> {
  if (lane) return lanes.replace({ ...lane.object, status });
  const metadata = { ...ownership, name: scope };
  return lanes.create({ apiVersion: API_VERSION, kind: 'WaveLane', metadata, spec: { format: FORMAT, scope }, status });
}

/** What belongs to a lane goes when the lane does, even if its WaveScope has been made anew. */
export function ownershipOf({ lanes, scopes, namespace }: NamespaceCache, name: string): Ownership {
  const lane = lanes.cache.get(name);
  if (lane) return { namespace, ownerReferences: lane.object.metadata.ownerReferences };
  const scope = scopes.cache.get(name);
  if (!scope) throw new Error(`the WaveScope ${name} has just been deleted`);
  return ownedBy(scope);
}
