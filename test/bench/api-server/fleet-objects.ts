import { stringify } from 'yaml';
import type { Application, ApplicationSet } from '../../../server/argocd/objects';
import { SYNCSET_ANNOTATION } from '../../../server/config/config';

export const NAMESPACE = 'argocd';
export const SET = 'fleet';
export const REPOSITORY = 'https://git.example.com/platform/storefront.git';
export const CHART = 'charts/storefront';
export const READER = 'reader';
/** They have the reader's roles, and each comes once, so no verdict on them is remembered. */
export const STRANGERS = Array.from({ length: 9 }, (_, index) => `stranger-${index}`);
/** They have those roles too, and keep the tab open. */
export const WATCHERS = Array.from({ length: 3 }, (_, index) => `watcher-${index}`);

const HISTORY = 10;
const REGIONS = ['eu-west', 'eu-north', 'us-east', 'us-west', 'ap-south'];
const LONG_AGO = '2025-01-01T00:00:00Z';

const serverOf = (region: string): string => `https://${region}.k8s.example.com`;

export const CLUSTERS = REGIONS.map((region) => ({ name: region, server: serverOf(region), labels: {} }));

/** One in a hundred goes first, nine next, and then the rest. */
export function tenants(count: number) {
  return Array.from({ length: count }, (_, index) => {
    const region = REGIONS[index % REGIONS.length];
    const tenant = `tenant-${String(index).padStart(5, '0')}`;
    const ring = index % 100 === 0 ? 'canary' : index % 10 === 0 ? 'early' : 'general';
    return { tenant, region, ring };
  });
}

export function fleetSet(count: number): ApplicationSet {
  const rules = ['canary', 'early', 'general'].map((ring) => ({
    name: ring,
    selector: `ring=${ring}`,
    maxParallel: 200,
  }));
  const parameters = [
    { name: 'tenant.id', value: '{{tenant}}' },
    { name: 'ingress.host', value: '{{tenant}}.{{region}}.shop.example.com' },
  ];
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { namespace: NAMESPACE, name: SET, annotations: { [SYNCSET_ANNOTATION]: stringify(rules) } },
    spec: {
      generators: [{ list: { elements: tenants(count) } }],
      syncPolicy: { preserveResourcesOnDeletion: true },
      template: {
        metadata: {
          name: 'storefront-{{region}}-{{tenant}}',
          labels: {
            'app.kubernetes.io/part-of': 'storefront',
            tenant: '{{tenant}}',
            region: '{{region}}',
            ring: '{{ring}}',
          },
        },
        spec: {
          project: 'default',
          source: {
            repoURL: REPOSITORY,
            path: CHART,
            targetRevision: 'main',
            helm: { releaseName: 'storefront', parameters },
          },
          destination: { server: serverOf('{{region}}'), namespace: '{{tenant}}' },
          syncPolicy: { syncOptions: ['CreateNamespace=true'], retry: { limit: 0 } },
        },
      },
    },
  };
}

/** As Argo CD leaves an Application that has been synced to each of these commits in turn. */
export function withPast(application: Application, commits: string[]): Application {
  const { source, destination } = application.spec;
  const revision = commits.at(-1);
  const initiatedBy = { username: 'admin' };
  const resource = { group: 'apps', version: 'v1', kind: 'Deployment', name: application.metadata.name };
  const resources = [{ ...resource, namespace: destination.namespace, status: 'Synced' as const }];
  const status = {
    sync: { status: 'Synced' as const, revision, comparedTo: { source, destination } },
    health: { status: 'Healthy' as const },
    reconciledAt: LONG_AGO,
    resources,
    history: commits
      .slice(-HISTORY)
      .map((revision, id) => ({ id, revision, source, initiatedBy, deployStartedAt: LONG_AGO, deployedAt: LONG_AGO })),
    operationState: {
      operation: { sync: { revision }, initiatedBy },
      phase: 'Succeeded' as const,
      message: 'successfully synced (all tasks run)',
      startedAt: LONG_AGO,
      finishedAt: LONG_AGO,
      syncResult: { revision, source, resources },
    },
  };
  return { ...application, status };
}

/**
 * The reader's own roles have a quarter of the lines. The one that lets them get the fleet comes last, and none lets
 * them sync all of it, so that every line is tried on every Application.
 */
export function policyOf(lines: number): string {
  const roles = 40;
  const grants = [
    ...Array.from({ length: roles / 4 }, (_, role) => `g, ${READER}, role:team-${role}`),
    `g, ${READER}, role:support`,
    ...[...STRANGERS, ...WATCHERS].map((user) => `g, ${user}, ${READER}`),
    'p, role:support, applications, get, default/storefront-*, allow',
  ];
  const statements = Array.from({ length: lines - grants.length }, (_, index) => {
    const tenant = `tenant-${String(index * 7).padStart(5, '0')}`;
    const object = [
      `team-${index}/*`,
      `default/*-${tenant}`,
      `*/billing-${index}-*`,
      `"default/{cart,search}-${index}-*"`,
    ];
    const turn = Math.floor(index / roles);
    return `p, role:team-${index % roles}, applications, ${['get', 'sync', '*'][turn % 3]}, ${object[turn % 4]}, allow`;
  });
  return [...statements, ...grants].join('\n');
}
