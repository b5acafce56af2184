import pLimit from 'p-limit';
import type { Basis, FrozenPlan } from '../../engine/model/rollout';
import { ClusterError, type Cluster, type Ref } from '../../kube/cluster';
import { messageOf } from '../../runtime/logger';
import { ROLLOUT_LABEL, type Ownership } from '../../store/objects';
import { chunkNames, decodePlan, encodePlan } from '../../store/plan-chunks';
import type { PlanPointer } from '../../store/schema';

const CHUNKS_AT_ONCE = 4;

/** The chunks come first. The plan exists from the moment that a record points to them. */
export async function writePlan(
  cluster: Cluster,
  rollout: Pick<Basis, 'name' | 'uid' | 'plan'>,
  ownership: Ownership,
): Promise<PlanPointer> {
  const { pointer, chunks } = encodePlan(rollout.plan, rollout, ownership);
  await pLimit(CHUNKS_AT_ONCE).map(chunks, (chunk) =>
    cluster.create('ControllerRevision', chunk).catch((error: unknown) => {
      if (!(error instanceof ClusterError && error.status === 409)) throw error;
    }),
  );
  return pointer;
}

export async function readPlan(cluster: Cluster, { namespace, name }: Ref, pointer: PlanPointer): Promise<FrozenPlan> {
  const chunks = await pLimit(CHUNKS_AT_ONCE).map(chunkNames(name, pointer), async (chunkName) => {
    const chunk = await cluster.get('ControllerRevision', { namespace, name: chunkName });
    if (!chunk) throw new Error(`the ControllerRevision ${chunkName} is missing`);
    return chunk;
  });
  return decodePlan(chunks);
}

/** The garbage collector takes them only with their scope, and not every control plane runs one. */
export function deletePlans(cluster: Cluster, namespace: string, rolloutId: string): Promise<void> {
  return cluster.deleteLabelled('ControllerRevision', namespace, { key: ROLLOUT_LABEL, value: rolloutId });
}

/** Says which object is damaged, and what to do. A failed request is no damage. */
export async function opening<Opened>(what: string, advice: string, open: () => Promise<Opened>): Promise<Opened> {
  try {
    return await open();
  } catch (error) {
    if (error instanceof ClusterError) throw error;
    throw new Error(`${what} cannot be opened: ${messageOf(error)}. Restore it, or ${advice} to go on without it.`, {
      cause: error,
    });
  }
}
