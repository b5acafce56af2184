import { byName } from '../common/text';
import { identityOf, type Identity } from './identity';
import { SKIP_RECONCILE, type Destination, type KubeObject } from './objects';

export const CLUSTER_SECRET = { key: 'argocd.argoproj.io/secret-type', value: 'cluster' };

const IN_CLUSTER: KnownCluster = { name: 'in-cluster', server: 'https://kubernetes.default.svc', labels: {} };

const GO_TRUE = /^(1|t|T|true|True|TRUE)$/;

export interface Secret extends KubeObject {
  data?: Record<string, string>;
  stringData?: Record<string, string>;
}

export interface KnownCluster {
  name: string;
  server: string;
  labels: Record<string, string>;
  /** Argo CD neither compares nor syncs its Applications. */
  skipReconcile?: true;
}

/** All that we keep of a cluster Secret. Its credentials go no further than `trimClusterSecret`. */
export interface ClusterSecret extends Identity {
  cluster: KnownCluster;
}

/** Finds a destination's cluster as Argo CD does. Undefined if Argo CD does not know it either, or refuses the destination. */
export interface Clusters {
  (destination: Destination): KnownCluster | undefined;
  /** Only some of the Secrets are read, so Argo CD may know a cluster that this does not. */
  isPartial?: true;
}

export function trimClusterSecret(secret: Secret): ClusterSecret {
  const field = (key: string): string =>
    secret.stringData?.[key] ?? Buffer.from(secret.data?.[key] ?? '', 'base64').toString();
  const labels = Object.entries(secret.metadata.labels ?? {}).filter(([key]) => key !== CLUSTER_SECRET.key);
  const cluster: KnownCluster = {
    name: field('name'),
    server: withoutSlash(field('server')),
    labels: Object.fromEntries(labels),
  };
  if (GO_TRUE.test(secret.metadata.annotations?.[SKIP_RECONCILE] ?? '')) cluster.skipReconcile = true;
  return { ...identityOf(secret), cluster };
}

/** The order of `known` does not matter. */
export function clustersOf(known: readonly KnownCluster[]): Clusters {
  const servers = new Map<string, KnownCluster>();
  const serversByName = new Map<string, string[]>();
  // Of several Secrets for one server Argo CD takes any. Every replica must take the same one.
  for (const cluster of known.toSorted((a, b) => byName(a, b) || byName(labelsAsName(a), labelsAsName(b)))) {
    const server = withoutSlash(cluster.server);
    if (server && !servers.has(server)) servers.set(server, cluster);
    serversByName.set(cluster.name, [server, ...(serversByName.get(cluster.name)?.slice(0, 1) ?? [])]);
  }
  if (!servers.has(IN_CLUSTER.server)) servers.set(IN_CLUSTER.server, IN_CLUSTER);
  if (!serversByName.has(IN_CLUSTER.name)) serversByName.set(IN_CLUSTER.name, [IN_CLUSTER.server]);

  return ({ server, name }) => {
    if (!name) return servers.get(withoutSlash(server ?? ''));
    const [only = '', other] = serversByName.get(name) ?? [];
    return server || other !== undefined ? undefined : servers.get(only);
  };
}

/** Whether it is the cluster that Argo CD runs in. */
export function isInCluster(destination: Destination, clusters = clustersOf([])): boolean {
  return clusters(destination)?.server === IN_CLUSTER.server;
}

function labelsAsName({ labels, skipReconcile }: KnownCluster): { name: string } {
  return { name: JSON.stringify([Object.entries(labels).sort(), !skipReconcile]) };
}

function withoutSlash(server: string): string {
  return server.replace(/\/+$/, '');
}
