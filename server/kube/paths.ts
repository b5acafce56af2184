import { CLUSTER_SECRET } from '../argocd/clusters';
import { ClusterError, RESOURCES, type Kind, type Ref } from './cluster';

/** For a list. No namespace can have this name. */
export const EVERY_NAMESPACE = '*';

export function collectionPath(kind: Kind, namespace: string): string {
  const { apiVersion, plural } = RESOURCES[kind];
  const root = apiVersion.includes('/') ? 'apis' : 'api';
  const within = namespace === EVERY_NAMESPACE ? '' : `/namespaces/${segment(namespace)}`;
  return `/${root}/${apiVersion}${within}/${plural}`;
}

export function objectPath(kind: Kind, { namespace, name }: Ref): string {
  return `${collectionPath(kind, namespace)}/${segment(name)}`;
}

/** A selector has no escapes, so anything but a plain label could select more than was meant. */
export function labelSelector({ key, value }: { key: string; value: string }): string {
  if (!/^[\w./-]+$/.test(key) || !/^[\w.-]*$/.test(value)) {
    throw new ClusterError(`${JSON.stringify(`${key}=${value}`)} is not a Kubernetes label.`, 400);
  }
  return `${key}=${value}`;
}

/**
 * A Role with `resourceNames` permits a list or a watch only if it selects that name. No Role can keep us to the
 * Secrets of clusters, so this does.
 */
export function selecting(kind: Kind, name: string | undefined): Record<string, string> {
  return {
    ...(name !== undefined && { fieldSelector: `metadata.name=${name}` }),
    ...(kind === 'Event' && { fieldSelector: 'involvedObject.kind=Job' }),
    ...(kind === 'Secret' && { labelSelector: labelSelector(CLUSTER_SECRET) }),
  };
}

/** Escaping is not enough: the server decodes a path before it splits it, and takes no name for the whole collection. */
function segment(name: string): string {
  if (['', '.', '..'].includes(name) || /[/%]/.test(name)) {
    throw new ClusterError(`${JSON.stringify(name)} is not a Kubernetes name.`, 400);
  }
  return encodeURIComponent(name);
}
