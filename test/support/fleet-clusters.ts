import type { Destination, SourceHydrator } from '../../server/argocd/objects';
import { weightOf } from './fleet-sets';
import type { Conditions, Fleet, FleetRule, Labels } from './world';

export const IN_CLUSTER = 'https://kubernetes.default.svc';

/** How a back end names the clusters of a fleet. Both take a short name. */
export interface ClusterNaming {
  name(cluster: string): string;
  server(cluster: string): string;
}

/** Nothing ever connects to these. */
export const SIMULATED_CLUSTERS: ClusterNaming = {
  name: (cluster) => cluster,
  server: (cluster) => `https://${cluster}.example.invalid`,
};

/** Undefined for the cluster of Argo CD itself. */
export function clusterNameOf({ clusters }: Fleet, application: string): string | undefined {
  return clusters?.[application] && (clusters[application].name ?? application);
}

/** Those that have a Secret. */
export function clustersOfFleet(fleet: Fleet): { name: string; labels: Labels }[] {
  return Object.entries(fleet.clusters ?? {})
    .filter(([, { unregistered }]) => !unregistered)
    .map(([application, { labels }]) => ({ name: clusterNameOf(fleet, application), labels }));
}

/** The `sourceHydrator` of an Application of a `hydrated` fleet. `name` may be a template's placeholder. */
export function hydratorOf(repoURL: string, name: string): SourceHydrator {
  return {
    drySource: { repoURL, path: name, targetRevision: 'main' },
    syncSource: { path: name, targetBranch: `env/${name}` },
  };
}

/** Without its namespace. */
export function destinationOf(fleet: Fleet, application: string, naming = SIMULATED_CLUSTERS): Destination {
  const cluster = clusterNameOf(fleet, application);
  if (!cluster) return { server: IN_CLUSTER };
  const { by = 'name' } = fleet.clusters[application];
  if (by === 'name') return { name: naming.name(cluster) };
  return { server: naming.server(cluster) + (by === 'serverWithSlash' ? '/' : '') };
}

/** Whether its Applications differ in more than a placeholder can say. */
export function hasOwnTemplates({ clusters, labels, generator }: Fleet): boolean {
  if ((clusters || labels) && generator === 'directories') {
    throw new Error('The directory generator cannot give single Applications a cluster or labels.');
  }
  return Boolean(clusters || labels);
}

/** A list generator for one Application. Its template goes over the set's, which must name no cluster. */
export function ownGenerator(fleet: Fleet, element: { name: string }, project: string, naming?: ClusterNaming) {
  const metadata = { labels: fleet.labels?.[element.name] };
  const spec = { project, destination: destinationOf(fleet, element.name, naming) };
  return { list: { elements: [element], template: { metadata, spec } } };
}

/** `rules` as the annotation has them. `prefix` goes before each Application's name. */
export function writtenRules(fleet: Fleet, prefix: string): object[] {
  const { rules, settings = [] } = fleet;
  return rules.map(({ applications, labels, clusters, maxTargets, spreadBy }: FleetRule, index) => ({
    matches: applications && `${prefix}(${applications.join('|')})`,
    selector: labels && selectorOf(labels),
    clusters: clusters && { selector: selectorOf(clusters) },
    maxTargets,
    spreadBy,
    weight: weightOf(fleet, index),
    ...settings[index],
  }));
}

function selectorOf(conditions: Conditions) {
  const matchExpressions = Object.entries(conditions).map(([key, value]) =>
    typeof value === 'string'
      ? { key, operator: 'In', values: [value] }
      : { key, operator: 'NotIn', values: [value.not] },
  );
  return { matchExpressions };
}
