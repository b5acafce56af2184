import { SYNC_WAVE } from '../../../server/argocd/objects';
import {
  hasOwnTemplates,
  hydratorOf,
  IN_CLUSTER,
  ownGenerator,
  writtenRules,
  type ClusterNaming,
} from '../fleet-clusters';
import { groupOf, weightOf, writtenPolicy } from '../fleet-sets';
import type { Fleet } from '../world';

export const VALUES_TAG = 'fixed';
/** Of the repository `values`. The generator that reads it gives nothing, and fails while it is missing. */
export const GENERATOR_BRANCH = 'generator';

export interface Places {
  /** Starts the name of every object of one scenario. */
  prefix: string;
  repository: string;
  repositoryOverHttp?: string;
  values: string;
  charts: string;
  clusters: ClusterNaming;
}

/** The ApplicationSet `<prefix><setName>`, in the project `<prefix>fleet`. It deploys to `<prefix>workloads`. */
export function applicationSet(fleet: Fleet, everyPlace: Places, setName: string) {
  const places =
    fleet.interruptible === 'git' ? { ...everyPlace, repository: everyPlace.repositoryOverHttp } : everyPlace;
  const { prefix } = places;
  const fromGit = fleet.generator === 'directories';
  const name = fromGit ? '.path.basename' : '.name';
  const skipped = (fleet.skipReconcile ?? []).map((application) => JSON.stringify(application)).join(' ');
  const isOwn = hasOwnTemplates(fleet);
  const elements = fleet.waves.flatMap((names, index) =>
    names.map((name) => ({ name, wave: String(weightOf(fleet, index)) })),
  );
  const shared = fromGit
    ? { git: { repoURL: places.repository, revision: 'main', directories: [{ path: fleet.directories ?? '*' }] } }
    : { list: { elements } };
  const generators: object[] = isOwn
    ? elements.map((element) => ownGenerator(fleet, element, `${prefix}fleet`, places.clusters))
    : [shared];
  if (fleet.interruptible === 'generator') {
    generators.push({ git: { repoURL: places.values, revision: GENERATOR_BRANCH, directories: [{ path: '*' }] } });
  }
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: prefix + setName, annotations: annotations(fleet, prefix) },
    spec: {
      goTemplate: true,
      generators,
      strategy: fleet.rollingSync ? { type: 'RollingSync' } : undefined,
      syncPolicy: { preserveResourcesOnDeletion: true, applicationsSync: fleet.applicationsSync },
      template: {
        metadata: {
          name: `${prefix}{{ ${name} }}`,
          annotations: fleet.style === 'syncWave' ? { [SYNC_WAVE]: '{{ .wave }}' } : undefined,
        },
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
  const { waves, rules, weights, settings, managed, annotations: given } = fleet;
  if (managed === false) return {};
  const policy = writtenPolicy(fleet, prefix);
  if (!given && fleet.style === 'syncWave') {
    return { 'argocd-waves.io/policy': JSON.stringify(groupOf(fleet) ? policy : { mode: 'auto', ...policy }) };
  }
  const written = rules
    ? writtenRules(fleet, prefix)
    : waves.map((members, index) => ({
        matches: `${prefix}(${members.join('|')})`,
        weight: weights?.[index],
        ...settings?.[index],
      }));
  const texts = given ?? {
    syncset: written.length > 0 ? JSON.stringify(written) : undefined,
    policy: policy && JSON.stringify(policy),
  };
  return { 'argocd-waves.io/syncset': texts.syncset, 'argocd-waves.io/policy': texts.policy };
}

function sources({ sources: kind = 'single', parameter }: Fleet, places: Places, path: string) {
  if (kind === 'hydrated') return { sourceHydrator: hydratorOf(places.repository, path) };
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
