import { POLICY_CONFIG_MAP } from '../../api/access/policy';
import { SETTINGS_CONFIG_MAP } from '../../argocd/project/global-projects';
import { listed } from '../../common/text';
import { LEASE_NAME } from '../../controller/leadership/lease';
import { RESOURCES, type Kind } from '../../kube/cluster';
import type { KubernetesCluster } from '../../kube/connect';
import { hasStatus } from '../../kube/status';
import type { Transport } from '../../kube/transport';
import { messageOf } from '../../runtime/logger';

/** What the backend must be allowed to do: the same as manifests/rbac/role.yaml. */
export const PERMISSIONS: Record<Exclude<Kind, 'Secret'>, string[]> = {
  Application: ['get', 'list', 'watch', 'patch'],
  ApplicationSet: ['get', 'list', 'watch', 'patch'],
  AppProject: ['list', 'watch'],
  WaveScope: ['get', 'list', 'watch', 'create', 'patch', 'delete'],
  WaveLane: ['get', 'list', 'watch', 'create', 'update', 'delete'],
  WaveRollout: ['get', 'list', 'watch', 'create', 'update', 'delete'],
  ControllerRevision: ['get', 'create', 'deletecollection'],
  ConfigMap: ['list', 'watch'],
  Lease: ['get', 'list', 'watch', 'create', 'update'],
  Event: ['create'],
};

/** The same as manifests/components/cluster-secrets/role.yaml. */
export const SECRET_PERMISSIONS = ['list', 'watch'];

const RESOURCE_NAMES: Partial<Record<Kind, string[]>> = {
  ConfigMap: [SETTINGS_CONFIG_MAP, POLICY_CONFIG_MAP],
  Lease: [LEASE_NAME],
};

/** The objects that a permission is confined to, if it is. RBAC cannot confine a create. */
export function resourceNames(kind: Kind, verb: string): string[] | undefined {
  return verb === 'create' ? undefined : RESOURCE_NAMES[kind];
}

const KINDS = Object.keys(PERMISSIONS) as (keyof typeof PERMISSIONS)[];
const ARGOCD_SETTINGS: Kind[] = ['AppProject', 'ConfigMap', 'Lease'];

const CRD_FIXES = {
  'argoproj.io/v1alpha1': 'Install Argo CD, with its ApplicationSet controller, in this cluster.',
  'argocd-waves.io/v1alpha1': 'Run "kubectl apply -f manifests/crds/".',
};

export interface Reach {
  argocdNamespace: string;
  namespaces: string[];
  /** Whether to watch Argo CD's cluster Secrets. */
  readsClusters?: boolean;
  /** Which of them, if not all. */
  clusterSecretNames?: string[];
}

export interface Unmet {
  cause: string;
  fix: string;
}

/** Says whether the backend's account may do this. */
export type Review = (resourceAttributes: {
  namespace?: string;
  group: string;
  resource: string;
  verb: string;
  name?: string;
}) => Promise<boolean>;

/** Whatever the cluster lacks for the backend to work: a cause and its fix each. */
export async function unmetRequirements(cluster: KubernetesCluster, reach: Reach): Promise<string[]> {
  const unmet: Unmet[] = [];
  const sentences = (): string[] => unmet.map(({ cause, fix }) => `${cause} ${fix}`);
  try {
    unmet.push(...(await unmetCrds(cluster.transport)));
    unmet.push(...(await unmetPermissions(ownReview(cluster.transport), reach)));
    return sentences();
  } catch (error) {
    return [...sentences(), describeFailure(cluster.server, error)];
  }
}

export async function unmetCrds(transport: Transport): Promise<Unmet[]> {
  const unmet: Unmet[] = [];
  for (const [apiVersion, fix] of Object.entries(CRD_FIXES)) {
    const crds = await missingCrds(transport, apiVersion);
    if (crds.length > 0) unmet.push({ cause: `The cluster lacks these CRDs: ${crds.join(', ')}.`, fix });
  }
  return unmet;
}

export async function unmetPermissions(review: Review, reach: Reach): Promise<Unmet[]> {
  const unmet: Unmet[] = [];
  for (const namespace of new Set([reach.argocdNamespace, ...reach.namespaces])) {
    const kinds = KINDS.filter((kind) =>
      ARGOCD_SETTINGS.includes(kind) ? namespace === reach.argocdNamespace : reach.namespaces.includes(namespace),
    );
    const denied = (
      await Promise.all(kinds.map((kind) => deniedOn(review, kind, PERMISSIONS[kind], namespace)))
    ).flat();
    if (denied.length === 0) continue;
    unmet.push({
      cause: `In the namespace ${namespace}, the backend may not: ${denied.join('; ')}.`,
      fix: "Apply manifests/rbac/role.yaml there and bind it to the backend's account, or correct the namespace.",
    });
  }
  if (reach.clusterSecretNames)
    unmet.push(...(await unmetForNames(review, reach.argocdNamespace, reach.clusterSecretNames)));
  else if (reach.readsClusters) unmet.push(...(await unmetForClusters(review, reach.argocdNamespace)));
  return unmet;
}

async function unmetForClusters(review: Review, namespace: string): Promise<Unmet[]> {
  const denied = await deniedOn(review, 'Secret', SECRET_PERMISSIONS, namespace);
  return denied.map((what) => ({
    cause: `In the namespace ${namespace}, the backend may not ${what}, which --cluster-secrets (WAVES_CLUSTER_SECRETS) needs.`,
    fix: 'Install the component manifests/components/cluster-secrets, or turn the setting off.',
  }));
}

async function unmetForNames(review: Review, namespace: string, names: readonly string[]): Promise<Unmet[]> {
  const mayRead = async (name: string): Promise<boolean> => {
    const reviews = SECRET_PERMISSIONS.map((verb) => review({ namespace, group: '', resource: 'secrets', verb, name }));
    return (await Promise.all(reviews)).every(Boolean);
  };
  const denied = (await Promise.all(names.map(async (name) => ((await mayRead(name)) ? [] : name)))).flat();
  if (denied.length === 0) return [];
  const cause = `In the namespace ${namespace}, the backend may not list and watch these Secrets: ${listed(denied, 10)}.`;
  return [
    {
      cause,
      fix: 'Add them to the Role argocd-waves-cluster-secrets, or take them out of --cluster-secret-names (WAVES_CLUSTER_SECRET_NAMES).',
    },
  ];
}

/** Asks discovery, which every account may read, so that the Role needs no access to CRDs. */
async function missingCrds(transport: Transport, apiVersion: string): Promise<string[]> {
  const what = `discover ${apiVersion}`;
  const { resources = [] } = await transport
    .json<{ resources?: { name: string }[] }>({ what, method: 'GET', path: `/apis/${apiVersion}` })
    .catch((error: unknown) => {
      if (hasStatus(error, 404)) return { resources: [] };
      throw error;
    });
  return KINDS.filter((kind) => RESOURCES[kind].apiVersion === apiVersion)
    .filter((kind) => !resources.some(({ name }) => name === RESOURCES[kind].plural))
    .map(resourceName);
}

/** One access review per verb. A rules review would be one request, but it is blind to webhook authorizers. */
export function ownReview(transport: Transport): Review {
  return async (resourceAttributes) => {
    const { status } = await transport.json<{ status?: { allowed?: boolean } }>({
      what: 'review our own permissions',
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      body: { spec: { resourceAttributes } },
    });
    return status?.allowed === true;
  };
}

async function deniedOn(review: Review, kind: Kind, needed: string[], namespace: string): Promise<string[]> {
  const target = { namespace, group: groupOf(kind), resource: RESOURCES[kind].plural };
  const deniedFor = async (name?: string): Promise<string[]> => {
    const reviews = needed.map(async (verb) =>
      (await review({ ...target, verb, name: resourceNames(kind, verb) && name })) ? [] : [verb],
    );
    const verbs = (await Promise.all(reviews)).flat();
    return verbs.length > 0 ? [`${verbs.join(', ')} ${resourceName(kind)}${name ? `/${name}` : ''}`] : [];
  };
  return (await Promise.all(RESOURCE_NAMES[kind]?.map(deniedFor) ?? [deniedFor()])).flat();
}

export function describeFailure(server: string, error: unknown): string {
  const cause = messageOf(error);
  if (hasStatus(error, 401) || hasStatus(error, 403)) {
    return `The API server at ${server} does not accept our credentials. ${cause}. Renew them, or check KUBECONFIG.`;
  }
  return `The API server at ${server} cannot be reached. ${cause}. Check the network, and the server, CA and user in KUBECONFIG.`;
}

function groupOf(kind: Kind): string {
  return RESOURCES[kind].apiVersion.replace(/\/?[^/]*$/, '');
}

function resourceName(kind: Kind): string {
  return [RESOURCES[kind].plural, groupOf(kind)].filter(Boolean).join('.');
}
