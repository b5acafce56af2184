import { stringify } from 'yaml';
import { SKIP_RECONCILE, SYNC_WAVE, type ApplicationSet, type ApplicationSpec } from '../../server/argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../server/config/config';
import { hasOwnTemplates, hydratorOf, IN_CLUSTER, ownGenerator, writtenRules } from './fleet-clusters';
import { groupOf, weightOf } from './fleet-sets';
import type { Fleet } from './world';

export const SET_NAME = 'fleet';
export const REPOSITORY = 'https://git.example.com/fleet.git';
export const VALUES_REPOSITORY = 'https://git.example.com/values.git';
export const CHART_REPOSITORY = 'https://charts.example.com';
export const CHART = 'app';
export const VALUES_FILE = 'values.yaml';
export const TAG = 'v0';
/** argocd-cm adds this project's sync windows to each project that has these labels. */
export const GLOBAL_PROJECT = 'global';
export const IN_GLOBAL_PROJECT = { 'argocd-waves.test/global': 'true' };
export const DESTINATION = { server: IN_CLUSTER, namespace: 'workloads' };

/** What only the simulated Argo CD is asked for. */
export interface SimulatedFleet extends Fleet {
  /** The Applications have Argo CD's finalizer: deleting one takes time, and takes its resources along. */
  finalizers?: boolean;
}

/** `prefix` goes before each Application's name. */
export function annotationsOf(fleet: SimulatedFleet, prefix = ''): Record<string, string> {
  if (fleet.managed === false) return {};
  const policy = fleet.style === 'syncWave' && !groupOf(fleet) ? { mode: 'auto', ...fleet.policy } : fleet.policy;
  const texts = fleet.annotations ?? {
    syncset:
      fleet.style === 'syncWave' || (fleet.rules ?? fleet.waves).length === 0 ? undefined : rulesOf(fleet, prefix),
    policy: policy && stringify(policy),
  };
  return {
    ...(texts.syncset !== undefined && { [SYNCSET_ANNOTATION]: texts.syncset }),
    ...(texts.policy !== undefined && { [POLICY_ANNOTATION]: texts.policy }),
  };
}

function rulesOf(fleet: SimulatedFleet, prefix: string): string {
  if (fleet.rules) return stringify(writtenRules(fleet, prefix));
  const { waves, style = 'matches', settings = [] } = fleet;
  const rules = waves.map((names, index) => {
    const weight = weightOf(fleet, index);
    const matches = `${prefix}(${names.join('|')})`;
    const rule = {
      matches: { matches, weight },
      positions: { matches },
      labels: { selector: { matchLabels: { wave: String(weight) } }, weight: weight * 10 },
      selectorText: { selector: `wave in (${weight})`, weight },
      expressions: { matchExpressions: [{ key: 'wave', operator: 'In', values: [String(weight)] }], weight },
    }[style];
    return { ...rule, ...settings[index] };
  });
  return style === 'expressions' ? JSON.stringify(rules.reverse()) : stringify(rules);
}

/** The sources of one Application. `name` may be a template's placeholder. */
export function sourcesOfFleet({ sources = 'single', parameter }: Fleet, name: string): ApplicationSpec {
  if (sources === 'hydrated') return { sourceHydrator: hydratorOf(REPOSITORY, name) };
  const parameters = parameter === undefined ? undefined : [{ name: 'parameter', value: parameter }];
  const chart =
    sources === 'chartRange'
      ? { repoURL: CHART_REPOSITORY, chart: CHART, targetRevision: '1.x' }
      : { repoURL: REPOSITORY, path: name, targetRevision: 'main' };
  if (sources === 'single') return { source: { ...chart, helm: parameters && { parameters } } };
  const values =
    sources === 'tagAndHead'
      ? { repoURL: REPOSITORY, targetRevision: TAG }
      : { repoURL: VALUES_REPOSITORY, targetRevision: 'main' };
  return {
    sources: [
      { ...chart, helm: { parameters, valueFiles: [`$values/${VALUES_FILE}`] } },
      { ...values, ref: 'values' },
    ],
  };
}

/** The ApplicationSet, in the part of the template language that the simulated Argo CD reads. */
export function manifestOf(
  fleet: SimulatedFleet,
  namespace: string,
  setName = SET_NAME,
  destinationNamespace = DESTINATION.namespace,
): ApplicationSet {
  const byDirectory = fleet.generator === 'directories';
  const byLabel = !['matches', 'positions'].includes(fleet.style ?? 'matches');
  if (byDirectory && (byLabel || fleet.skipReconcile)) {
    throw new Error('The directory generator cannot label or annotate single Applications.');
  }
  const name = byDirectory ? '{{path.basename}}' : '{{name}}';
  const elements = fleet.waves.flatMap((names, index) =>
    names.map((name) => ({
      name,
      wave: String(weightOf(fleet, index)),
      skip: String(fleet.skipReconcile?.includes(name) ?? false),
    })),
  );
  const directories = { repoURL: REPOSITORY, revision: 'main', directories: [{ path: fleet.directories ?? '*' }] };
  const annotations = {
    ...(fleet.skipReconcile && { [SKIP_RECONCILE]: '{{skip}}' }),
    ...(fleet.style === 'syncWave' && { [SYNC_WAVE]: '{{wave}}' }),
  };
  const isOwn = hasOwnTemplates(fleet);
  const shared = byDirectory ? { git: directories } : { list: { elements } };
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { namespace, name: setName, annotations: annotationsOf(fleet) },
    spec: {
      generators: isOwn ? elements.map((element) => ownGenerator(fleet, element, 'default')) : [shared],
      strategy: fleet.rollingSync ? { type: 'RollingSync' } : undefined,
      syncPolicy: { preserveResourcesOnDeletion: !fleet.finalizers, applicationsSync: fleet.applicationsSync },
      template: {
        metadata: {
          name,
          annotations,
          labels: byLabel && fleet.style !== 'syncWave' ? { wave: '{{wave}}' } : undefined,
        },
        spec: {
          project: 'default',
          ...sourcesOfFleet(fleet, name),
          destination: { ...(!isOwn && DESTINATION), namespace: destinationNamespace },
          syncPolicy: { retry: { limit: 0 }, ...fleet.syncPolicy },
        },
      },
    },
  };
}
