import { readFileSync } from 'node:fs';
import { SKIP_RECONCILE } from '../../../server/argocd/objects';
import { clusterSecret, clusterSecretRef } from '../../../server/demo/cluster-secret';
import type { ControlPlane } from '../control-plane';
import { clustersOfFleet, type ClusterNaming } from '../fleet-clusters';
import { startRelay, type Relay } from '../relay';
import type { Fleet } from '../world';
import { NAMESPACE } from './argocd';

const SECRETS = `/api/v1/namespaces/${NAMESPACE}/secrets`;

/** The clusters of one world. Each is the test's own API server, behind a loopback relay that gives it a URL of its own. */
export function createClusters({ must, request, port, caFile, adminToken }: ControlPlane, prefix: string) {
  const relays = new Map<string, Relay>();
  const naming: ClusterNaming = { name: (cluster) => prefix + cluster, server: (cluster) => relays.get(cluster).url };
  const pathOf = (cluster: string) => `${SECRETS}/${clusterSecretRef(NAMESPACE, naming.name(cluster)).name}`;
  const config = { bearerToken: adminToken, tlsClientConfig: { caData: readFileSync(caFile, 'base64') } };

  return {
    naming,
    /** Adds those of the fleet's that are not there yet. */
    async add(fleet: Fleet) {
      for (const { name, labels } of clustersOfFleet(fleet)) {
        if (relays.has(name)) continue;
        relays.set(name, await startRelay(port));
        const cluster = { name: naming.name(name), server: naming.server(name), labels };
        await must('POST', SECRETS, clusterSecret(NAMESPACE, cluster, config));
      }
    },
    label: (cluster: string, labels: Record<string, string | null>) =>
      must('PATCH', pathOf(cluster), { metadata: { labels } }),
    skip: (cluster: string, skipped: boolean) =>
      must('PATCH', pathOf(cluster), { metadata: { annotations: { [SKIP_RECONCILE]: skipped ? 'true' : null } } }),
    unregister: (cluster: string) => must('DELETE', pathOf(cluster)),
    cut: (cluster: string) => relays.get(cluster).cut(),
    async remove() {
      for (const cluster of relays.keys()) await request('DELETE', pathOf(cluster));
      await Promise.all([...relays.values()].map((relay) => relay.stop()));
    },
  };
}
