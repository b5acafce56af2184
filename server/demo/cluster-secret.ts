import { CLUSTER_SECRET, type KnownCluster, type Secret } from '../argocd/clusters';
import { RESOURCES, type Ref } from '../kube/cluster';

export function clusterSecretRef(namespace: string, cluster: string): Ref {
  return { namespace, name: `cluster-${cluster}` };
}

/** What `argocd cluster add` stores. `config` holds the credentials. */
export function clusterSecret(namespace: string, { name, server, labels }: KnownCluster, config: object = {}): Secret {
  const encoded = (text: string): string => Buffer.from(text).toString('base64');
  return {
    apiVersion: RESOURCES.Secret.apiVersion,
    kind: 'Secret',
    metadata: {
      ...clusterSecretRef(namespace, name),
      labels: { ...labels, [CLUSTER_SECRET.key]: CLUSTER_SECRET.value },
    },
    data: { name: encoded(name), server: encoded(server), config: encoded(JSON.stringify(config)) },
  };
}
