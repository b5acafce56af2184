import { hasOwnTemplates, IN_CLUSTER, ownGenerator, writtenRules, type ClusterNaming } from '../fleet-clusters';
import type { Fleet } from '../world';

export const VALUES_TAG = 'fixed';

export interface Places {
  /** Starts the name of every object of one scenario. */
  prefix: string;
  repository: string;
  values: string;
  charts: string;
  clusters: ClusterNaming;
}

/** The ApplicationSet `<prefix>fleet`, in the project of the same name. It deploys to `<prefix>workloads`. */
export function applicationSet(fleet: Fleet, places: Places) {
  const { prefix } = places;
  const fromGit = fleet.generator === 'directories';
  const name = fromGit ? '.path.basename' : '.name';
  const skipped = (fleet.skipReconcile ?? []).map((application) => JSON.stringify(application)).join(' ');
  const isOwn = hasOwnTemplates(fleet);
  const elements = fleet.waves.flat().map((application) => ({ name: application }));
  const shared = fromGit
    ? { git: { repoURL: places.repository, revision: 'main', directories: [{ path: '*' }] } }
    : { list: { elements } };
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: `${prefix}fleet`, annotations: annotations(fleet, prefix) },
    spec: {
      goTemplate: true,
      generators: isOwn
        ? elements.map((element) => ownGenerator(fleet, element, `${prefix}fleet`, places.clusters))
        : [shared],
      syncPolicy: { preserveResourcesOnDeletion: true, applicationsSync: fleet.applicationsSync },
      template: {
        metadata: { name: `${prefix}{{ ${name} }}` },
        spec: {
          project: `${prefix}fleet`,
          destination: { server: isOwn ? undefined : IN_CLUSTER, namespace: `${prefix}workloads` },
          ...sources(fleet, places, `{{ ${name} }}`),
          syncPolicy: { retry: { limit: 0 }, ...fleet.syncPolicy },
        },
      },
      templatePatch: skipped
        ? `metadata: {annotations: { {{ if has ${name} (list ${skipped}) }}argocd.argoproj.io/skip-reconcile: "true"{{ end }} }}`
        : undefined,
    },
  };
}

function annotations(fleet: Fleet, prefix: string) {
  const { waves, rules, policy, settings, managed, annotations: given } = fleet;
  if (managed === false) return {};
  const texts = given ?? {
    syncset: JSON.stringify(
      rules
        ? writtenRules(fleet, prefix)
        : waves.map((members, index) => ({ matches: `${prefix}(${members.join('|')})`, ...settings?.[index] })),
    ),
    policy: policy && JSON.stringify(policy),
  };
  return { 'argocd-waves.io/syncset': texts.syncset, 'argocd-waves.io/policy': texts.policy };
}

function sources({ sources: kind = 'single', parameter }: Fleet, places: Places, path: string) {
  const parameters = parameter === undefined ? undefined : [{ name: 'parameter', value: parameter }];
  const chart =
    kind === 'chartRange'
      ? { repoURL: places.charts, chart: 'app', targetRevision: '1.x' }
      : { repoURL: places.repository, path, targetRevision: 'HEAD' };
  if (kind === 'single') return { source: { ...chart, helm: parameters && { parameters } } };
  return {
    sources: [
      { ...chart, helm: { parameters, valueFiles: ['$values/values.yaml'] } },
      { repoURL: places.values, targetRevision: kind === 'tagAndHead' ? VALUES_TAG : 'main', ref: 'values' },
    ],
  };
}
