import { identityOf, type Identity } from './identity';
import type { Destination, KubeObject } from './objects';

export const CLUSTER_SECRET = { key: 'argocd.argoproj.io/secret-type', value: 'cluster' };

const IN_CLUSTER: KnownCluster = { name: 'in-cluster', server: 'https://kubernetes.default.svc', labels: {} };

export interface Secret extends KubeObject {
  data?: Record<string, string>;
  stringData?: Record<string, string>;
}

export interface KnownCluster {
  name: string;
  server: string;
  labels: Record<string, string>;
}

/** All that we keep of a cluster Secret. Its credentials go no further than `trimClusterSecret`. */
export interface ClusterSecret extends Identity {
  cluster: KnownCluster;
}

/** Finds a destination's cluster as Argo CD does. Undefined if Argo CD does not know it either. */
export type Clusters = (destination: Destination) => KnownCluster | undefined;

export function trimClusterSecret(secret: Secret): ClusterSecret {
  const field = (key: string): string =>
    secret.stringData?.[key] ?? Buffer.from(secret.data?.[key] ?? '', 'base64').toString();
  const labels = Object.entries(secret.metadata.labels ?? {}).filter(([key]) => key !== CLUSTER_SECRET.key);
  const cluster = { name: field('name'), server: withoutSlash(field('server')), labels: Object.fromEntries(labels) };
  return { ...identityOf(secret), cluster };
}

export function clustersOf(known: readonly KnownCluster[]): Clusters {
  const byServer = new Map([IN_CLUSTER, ...known].map((cluster) => [cluster.server, cluster]));
  const byName = new Map(known.map((cluster) => [cluster.name, cluster]));
  return ({ server, name = '' }) => {
    if (server) return byServer.get(withoutSlash(server));
    return byName.get(name) ?? (name === IN_CLUSTER.name ? byServer.get(IN_CLUSTER.server) : undefined);
  };
}

function withoutSlash(server: string): string {
  return server.replace(/\/+$/, '');
}
