import { isSame } from '../../server/demo/memory/json';
import { recordsIn } from '../../server/store/record';
import type { Cluster } from '../../server/kube/cluster';
import type { WaveLane, WaveRollout } from '../../server/store/objects';

/** A lane's latest record in the shape of a WaveRollout, with the claims and the progress that a real one lacks. */
export function recordOf({ spec, status }: WaveLane, record = status.rollout): WaveRollout {
  const { name, id, number, trigger, status: own } = record;
  return { kind: 'WaveLane', metadata: { name, uid: id }, spec: { ...spec, id, number, trigger }, status: own };
}

/** The latest, and those of the others that the write has changed. Oldest first. */
export function changedRecords(previous: WaveLane | undefined, lane: WaveLane): WaveRollout[] {
  const before = previous ? recordsIn(previous.status) : [];
  return recordsIn(lane.status)
    .filter((record) => record === lane.status.rollout || !before.some((earlier) => isSame(earlier, record)))
    .sort((a, b) => a.number - b.number)
    .map((record) => recordOf(lane, record));
}

export async function readRecord(cluster: Cluster, name = 'fleet') {
  return recordOf(await cluster.get('WaveLane', { namespace: 'argocd', name }));
}
