import { setTimeout as delay } from 'node:timers/promises';
import type { V1Deployment, V1Pod, V1Secret, V1Service } from '@kubernetes/client-node';
import { POLICY_CONFIG_MAP } from '../../api/access/policy';
import { FINALIZER } from '../../argocd/application-set/deletion';
import { isAppliedServerSide } from '../../argocd/application-set/managed-fields';
import type { KubeObject } from '../../argocd/objects';
import { SETTINGS_CONFIG_MAP } from '../../argocd/project/global-projects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../config/config';
import { LEASE_NAME } from '../../controller/leadership/lease';
import { ClusterError } from '../../kube/cluster';
import type { KubernetesCluster } from '../../kube/connect';
import { labelSelector } from '../../kube/paths';
import { hasStatus } from '../../kube/status';
import { unmetCrds, unmetPermissions, type Reach, type Review } from '../serve/requirements';
import { CRD_NAMES } from './checks/crds';
import { ifKnown, known, NAME, Unread } from './checks/facts';
import type { AdmissionPolicy, ClusterFacts, Leader, NetworkPolicy, Read } from './checks/facts';
import { expectedKey, sentKeys } from './checks/secret';
import { backendOf, backendSettings, configMapsOf, findBackend, findServer } from './checks/workloads';

const ADMISSION = '/apis/admissionregistration.k8s.io';
const LONGEST_WAIT_FOR_RENEWAL = 10_000;

/** It writes nothing: an access review is a POST, but is not stored. What cannot be read leaves the rest to be read. */
export async function readCluster(connection: Read<KubernetesCluster>, namespace: string): Promise<ClusterFacts> {
  const read = async <Value>(get: (cluster: KubernetesCluster) => Value | Promise<Value>): Promise<Read<Value>> => {
    try {
      return await get(known(connection));
    } catch (error) {
      if (error instanceof Unread) return error;
      if (!(error instanceof ClusterError)) throw error;
      return new Unread(`${error.message}.`, error.status === 403 ? 'Run this as someone who may.' : undefined);
    }
  };
  const readEach = async <Value>(
    names: string[],
    get: (cluster: KubernetesCluster, name: string) => Promise<Value>,
  ): Promise<Map<string, Read<Value>>> => {
    const entries = [...new Set(names)].map(
      async (name) => [name, await read((cluster) => get(cluster, name))] as const,
    );
    return new Map(await Promise.all(entries));
  };

  const deployments = await read((cluster) => listOf<V1Deployment>(cluster, '/apis/apps/v1', namespace, 'deployments'));
  const workloads = ifKnown(deployments)
    ? [findBackend, findServer].flatMap((find) => find({ namespace, deployments }) ?? [])
    : [];
  const configMaps = await readEach(
    [SETTINGS_CONFIG_MAP, POLICY_CONFIG_MAP, ...workloads.flatMap(configMapsOf)],
    (cluster, name) => cluster.get('ConfigMap', { namespace, name }),
  );
  const wiring = { namespace, deployments, configMaps };
  const keys = [
    ifKnown(await read(() => expectedKey(wiring))) ?? [],
    ifKnown(await read(() => sentKeys(wiring))) ?? [],
  ].flat();
  const reach = (): Reach =>
    backendSettings(wiring).reach ?? known<Reach>(new Unread("This needs the backend's namespaces."));
  const review = (cluster: KubernetesCluster): Review =>
    reviewFor(cluster, namespace, backendOf(wiring).deployment.spec?.template.spec?.serviceAccountName ?? 'default');
  const podLabel = labelSelector({ key: 'app.kubernetes.io/name', value: NAME });

  return {
    ...wiring,
    secrets: await readEach(
      keys.map(({ name }) => name),
      (cluster, name) => readSecret(cluster, namespace, name),
    ),
    unmetCrds: await read((cluster) => unmetCrds(cluster.transport)),
    crds: await read(readCrds),
    pods: await read((cluster) => listOf<V1Pod>(cluster, '/api/v1', namespace, 'pods', { labelSelector: podLabel })),
    services: await read((cluster) => listOf<V1Service>(cluster, '/api/v1', namespace, 'services')),
    networkPolicy: await read((cluster) =>
      find<NetworkPolicy>(cluster, `/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies/${NAME}`),
    ),
    unmetPermissions: await read((cluster) => unmetPermissions(review(cluster), reach())),
    mayListEvents: await read((cluster) => review(cluster)({ group: '', resource: 'events', verb: 'list' })),
    appliedServerSide: await read((cluster) =>
      setsIn(cluster, reach().namespaces, (set) => isAnnotated(set) && isAppliedServerSide(set)),
    ),
    undeletable: await read((cluster) => undeletableIn(cluster, review(cluster), reach().namespaces)),
    validating: await read((cluster) => readPolicy(cluster, 'validating', ['v1'])),
    mutating: await read((cluster) => readPolicy(cluster, 'mutating', ['v1', 'v1beta1'])),
    unbound: await read((cluster) => unboundOf(cluster, reach().namespaces)),
    projects: await read(async (cluster) => (await cluster.list('AppProject', namespace, (project) => project)).items),
    leader: await read((cluster) => readLeader(cluster, namespace)),
  };
}

/** Only the API server can say that an object is not there. A gateway's 404 says nothing about it. */
async function find<Found>(
  { transport }: KubernetesCluster,
  path: string,
  kind?: 'Secret',
): Promise<Found | undefined> {
  try {
    return await transport.json<Found>({
      what: `read ${path.split('/').slice(-2).join('/')}`,
      method: 'GET',
      path,
      kind,
    });
  } catch (error) {
    if (hasStatus(error, 404) && error.reason === 'NotFound') return undefined;
    throw error;
  }
}

function readSecret(cluster: KubernetesCluster, namespace: string, name: string): Promise<V1Secret | undefined> {
  return find(cluster, `/api/v1/namespaces/${namespace}/secrets/${name}`, 'Secret');
}

async function listOf<Item>(
  { transport }: KubernetesCluster,
  root: string,
  namespace: string,
  plural: string,
  query?: Record<string, string>,
): Promise<Item[]> {
  const path = `${root}/namespaces/${namespace}/${plural}`;
  return (
    (await transport.json<{ items?: Item[] }>({ what: `list ${plural} in ${namespace}`, method: 'GET', path, query }))
      .items ?? []
  );
}

async function readCrds(cluster: KubernetesCluster): Promise<Map<string, object | undefined>> {
  const crds = new Map<string, object | undefined>();
  for (const name of CRD_NAMES)
    crds.set(name, await find(cluster, `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${name}`));
  return crds;
}

/** Within a namespace it asks for a local review, which that namespace's administrators may. */
function reviewFor({ transport }: KubernetesCluster, home: string, account: string): Review {
  const user = `system:serviceaccount:${home}:${account}`;
  const groups = ['system:serviceaccounts', `system:serviceaccounts:${home}`, 'system:authenticated'];
  return async (resourceAttributes) => {
    const { namespace } = resourceAttributes;
    const { status } = await transport.json<{ status?: { allowed?: boolean } }>({
      what: "review the backend's permissions",
      method: 'POST',
      path: `/apis/authorization.k8s.io/v1/${namespace ? `namespaces/${namespace}/local` : ''}subjectaccessreviews`,
      body: { spec: { user, groups, resourceAttributes } },
    });
    return status?.allowed === true;
  };
}

async function undeletableIn(cluster: KubernetesCluster, review: Review, namespaces: string[]): Promise<string[]> {
  const denied: string[] = [];
  for (const namespace of namespaces) {
    if (!(await review({ namespace, group: 'argoproj.io', resource: 'applications', verb: 'delete' })))
      denied.push(namespace);
  }
  return setsIn(cluster, denied, ({ metadata }) => metadata.finalizers?.includes(FINALIZER) === true);
}

function isAnnotated({ metadata }: KubeObject): boolean {
  return [SYNCSET_ANNOTATION, POLICY_ANNOTATION].some((name) => metadata.annotations?.[name] !== undefined);
}

/** As namespace/name. */
async function setsIn(
  cluster: KubernetesCluster,
  namespaces: string[],
  isMeant: (set: KubeObject) => boolean,
): Promise<string[]> {
  const sets: string[] = [];
  for (const namespace of namespaces) {
    const { items } = await cluster.list('ApplicationSet', namespace, (set) =>
      isMeant(set) ? [`${namespace}/${set.metadata.name}`] : [],
    );
    sets.push(...items.flat());
  }
  return sets;
}

/** At the first of these versions that serves the kind. */
async function readPolicy(
  cluster: KubernetesCluster,
  type: 'validating' | 'mutating',
  versions: string[],
): Promise<(AdmissionPolicy & { version: string }) | undefined> {
  const group = await find<{ versions: { version: string }[] }>(cluster, ADMISSION);
  for (const version of versions.filter((each) => group?.versions.some((served) => served.version === each))) {
    const root = `${ADMISSION}/${version}`;
    const { resources = [] } = (await find<{ resources?: { name: string }[] }>(cluster, root)) ?? {};
    if (!resources.some(({ name }) => name === `${type}admissionpolicies`)) continue;
    return {
      version,
      policy: await find(cluster, `${root}/${type}admissionpolicies/${NAME}`),
      binding: await find(cluster, `${root}/${type}admissionpolicybindings/${NAME}`),
    };
  }
  return undefined;
}

async function unboundOf(cluster: KubernetesCluster, namespaces: string[]): Promise<string[]> {
  const bindings = await Promise.all(
    namespaces.map((namespace) =>
      find(cluster, `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/rolebindings/${NAME}`),
    ),
  );
  return namespaces.filter((_namespace, place) => !bindings[place]);
}

/** The leader's clock may be far from ours. So a Lease that looks old counts as renewed if it is seen to change. */
async function readLeader(cluster: KubernetesCluster, namespace: string): Promise<Leader> {
  const read = async (): Promise<Leader & { duration: number }> => {
    const lease = await cluster.get('Lease', { namespace, name: LEASE_NAME });
    const { holderIdentity: holder, renewTime: renewedAt, leaseDurationSeconds = 0 } = lease?.spec ?? {};
    const duration = leaseDurationSeconds * 1000;
    return { holder, renewedAt, duration, isRenewing: Math.abs(Date.now() - Date.parse(renewedAt ?? '')) < duration };
  };
  const first = await read();
  if (first.isRenewing || first.duration === 0) return first;
  await delay(Math.min(first.duration / 3, LONGEST_WAIT_FOR_RENEWAL));
  const second = await read();
  return { ...second, isRenewing: second.renewedAt !== first.renewedAt };
}
