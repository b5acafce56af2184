import type { Cluster } from '../../server/kube/cluster';
import type { WaveLane, WaveRollout } from '../../server/store/objects';

/** A lane's latest record in the shape of a WaveRollout, with the claims and the progress that a real one lacks. */
export function recordOf({ spec, status }: WaveLane): WaveRollout {
  const { name, id, number, trigger, status: own } = status.rollout;
  return { kind: 'WaveLane', metadata: { name, uid: id }, spec: { ...spec, id, number, trigger }, status: own };
}

export async function readRecord(cluster: Cluster, name = 'fleet') {
  return recordOf(await cluster.get('WaveLane', { namespace: 'argocd', name }));
}
