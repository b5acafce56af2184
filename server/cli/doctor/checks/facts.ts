import type { V1Deployment, V1Pod, V1Secret, V1Service } from '@kubernetes/client-node';
import type { AppProject } from '../../../argocd/objects';
import type { Trouble } from '../../../client/trouble';
import type { Requirement } from '../../../config/config';
import type { ConfigMap } from '../../../kube/cluster';
import type { Unmet } from '../../serve/requirements';

/** The name of the Deployment, its RoleBinding, its NetworkPolicy and the admission policies. */
export const NAME = 'argocd-waves';

/** Stands in for what could not be read, which is not the same as what is not there. */
export class Unread extends Error {
  constructor(
    message: string,
    readonly fix?: string,
  ) {
    super(message);
  }
}

export type Read<Value> = Value | Unread;

/** Throws what is unread, which ends the rule that asked as unchecked. So no rule can pass on what it has not seen. */
export function known<Value>(fact: Read<Value>): Value {
  if (fact instanceof Unread) throw fact;
  return fact;
}

export function ifKnown<Value>(fact: Read<Value>): Value | undefined {
  return fact instanceof Unread ? undefined : fact;
}

export interface AdmissionPolicy {
  policy?: { spec?: object };
  binding?: { spec?: { policyName?: string; paramRef?: { name?: string }; validationActions?: string[] } };
}

export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: (Omit<Requirement, 'values'> & { values?: string[] })[];
}

export interface NetworkPolicy {
  spec?: { ingress?: { from?: { podSelector?: Selector }[] }[] };
}

export interface Leader {
  holder?: string;
  renewedAt?: string;
  isRenewing: boolean;
}

/** What the Kubernetes API has said. Undefined means that there is no such object. */
export interface ClusterFacts {
  namespace: string;
  unmetCrds: Read<Unmet[]>;
  /** Ours, by name. */
  crds: Read<Map<string, object | undefined>>;
  deployments: Read<V1Deployment[]>;
  /** By name: Argo CD's own, and those from which a variable of either Deployment comes. */
  configMaps: Map<string, Read<ConfigMap | undefined>>;
  /** By name: only those that the backend mounts or the extension's header names. */
  secrets: Map<string, Read<V1Secret | undefined>>;
  pods: Read<V1Pod[]>;
  services: Read<V1Service[]>;
  networkPolicy: Read<NetworkPolicy | undefined>;
  unmetPermissions: Read<Unmet[]>;
  mayListEvents: Read<boolean>;
  /** As namespace/name: the sets that are to be deleted in order, where the backend may not delete Applications. */
  undeletable: Read<string[]>;
  /** Likewise: the sets with our annotations that a parent Application applies server-side. */
  appliedServerSide: Read<string[]>;
  /** Undefined if the API server does not serve the kind. */
  validating: Read<AdmissionPolicy | undefined>;
  mutating: Read<(AdmissionPolicy & { version: string }) | undefined>;
  /** The served namespaces that lack the RoleBinding. */
  unbound: Read<string[]>;
  projects: Read<AppProject[]>;
  leader: Read<Leader>;
}

/** What argocd-server has answered. */
export interface ServerFacts {
  version: Read<string>;
  isProxyOn: Read<boolean>;
  /** The script that holds every UI extension. */
  extensions: Read<string>;
  /** The list of sets, asked for as the tab does. */
  request: Read<Trouble | { sets: number }>;
}

export type Facts = ClusterFacts & ServerFacts;

export type ConfigMaps = Pick<Facts, 'configMaps'>;

export function configMapData({ configMaps }: ConfigMaps, name: string): Record<string, string> | undefined {
  const configMap = known(configMaps.get(name));
  return configMap && (configMap.data ?? {});
}

/** A request has gone all the way to the backend and back. */
export function hasGotThrough({ request }: Facts): boolean {
  return 'sets' in request;
}
