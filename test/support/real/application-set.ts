import type { Fleet } from '../world';

export const VALUES_TAG = 'fixed';

export interface Places {
  /** Starts the name of every object of one scenario. */
  prefix: string;
  repository: string;
  values: string;
  charts: string;
}

/** The ApplicationSet `<prefix>fleet`, in the project of the same name. It deploys to `<prefix>workloads`. */
export function applicationSet(fleet: Fleet, places: Places) {
  const { prefix } = places;
  const fromGit = fleet.generator === 'directories';
  const name = fromGit ? '.path.basename' : '.name';
  const skipped = (fleet.skipReconcile ?? []).map((application) => JSON.stringify(application)).join(' ');
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: `${prefix}fleet`, annotations: annotations(fleet, prefix) },
    spec: {
      goTemplate: true,
      generators: [
        fromGit
          ? { git: { repoURL: places.repository, revision: 'main', directories: [{ path: '*' }] } }
          : { list: { elements: fleet.waves.flat().map((application) => ({ name: application })) } },
      ],
      syncPolicy: { preserveResourcesOnDeletion: true, applicationsSync: fleet.applicationsSync },
      template: {
        metadata: { name: `${prefix}{{ ${name} }}` },
        spec: {
          project: `${prefix}fleet`,
          destination: { server: 'https://kubernetes.default.svc', namespace: `${prefix}workloads` },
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

function annotations({ waves, policy, settings, managed, annotations: given }: Fleet, prefix: string) {
  if (managed === false) return {};
  const texts = given ?? {
    syncset: JSON.stringify(
      waves.map((members, index) => ({ matches: `${prefix}(${members.join('|')})`, ...settings?.[index] })),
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
