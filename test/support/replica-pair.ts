import { startFront, type Front } from './api-server-front';
import type { ControlPlane } from './control-plane';
import { eventually } from './eventually';
import { writeKubeconfig } from './kubeconfig';
import type { Replica } from './replica';
import { createClusterWorld } from './simulated/cluster-world';

export type Pair = Awaited<ReturnType<typeof createPair>>;

/** A cluster world with two replicas under the shipped Role, each behind a front of its own. */
export async function createPair(plane: ControlPlane, leaseSeconds: number) {
  const fronts = [await startFront(plane), await startFront(plane)];
  let token = '';
  const world = await createClusterWorld(plane, {
    args: [`--lease-duration=${leaseSeconds}s`, '--log-level=debug'],
    async kubeconfigs(namespace) {
      token = await plane.backendToken(namespace);
      const cluster = ({ url }: Front) => ({ server: url, 'insecure-skip-tls-verify': true });
      return fronts.map((front) =>
        writeKubeconfig(plane.folder, { cluster: cluster(front), user: { token }, namespace }),
      );
    },
  });
  const { replicas } = world;

  async function leading(among: Replica[]) {
    for (const replica of among) if (await replica.leads()) return replica;
  }

  return {
    world,
    replicas,
    fronts,
    token,
    frontOf: (replica: Replica) => fronts[replicas.indexOf(replica)],
    other: (replica: Replica) => replicas.find((other) => other !== replica),
    leader: (among = replicas): Promise<Replica> => eventually('a replica to lead', () => leading(among), 120),
    async close() {
      await world.close().finally(() => Promise.all(fronts.map((front) => front.stop())));
    },
  };
}
