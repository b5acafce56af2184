/** The demo's ApplicationSet, its rules and its clusters. */
import type { ApplicationSet } from '../../argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../config/config';
import { RESOURCES, type Ref } from '../../kube/cluster';
import { DEFAULT_BRANCH } from '../git';

export const SET: Ref = { namespace: 'argocd', name: 'shop' };
export const REPOSITORY = 'https://git.example.com/shop/deploy.git';
export const SIZES = { least: 3, usual: 10, most: 5000 };

export const namespaceOf = (env: string): string => `shop-${env}`;

const REGIONS = ['eu', 'us', 'ap'];

/** A cluster, with the one Application that it has. */
export interface Site {
  application: string;
  cluster: string;
  env: string;
  region: string;
}

const syncset = (canaries: number): string => `- name: staging
  clusters: {selector: env=staging}
  after:
    - {webhook: qa, interval: 1s}
- name: canary
  clusters: {selector: env=prod}
  maxTargets: ${canaries}
  spreadBy: region
  bake: 10s
  after:
    - prometheus: metrics
      query: error_ratio{cluster=~"\${clusters}"}
      max: 0.01
      interval: 2s
      failureLimit: 2
- name: prod
  clusters: {selector: env=prod}
  approval: true
  maxParallel: 60%
  maxFailures: 1
`;

const POLICY = `timeout: 5m
selfHeal: true
defer: {clusters: {selector: drained}}
notify: [chat]
`;

/** A fifth in staging, and the rest in prod. */
export function sitesOf(size: number): Site[] {
  const fifth = Math.round(size / 5);
  return Object.entries({ staging: fifth, prod: size - fifth }).flatMap(([env, amount]) =>
    Array.from({ length: amount }, (_, index) => {
      const region = REGIONS[index % REGIONS.length] ?? '';
      const digits = String(Math.ceil(amount / REGIONS.length)).length;
      const cluster = `${env}-${region}-${String(Math.floor(index / REGIONS.length) + 1).padStart(digits, '0')}`;
      return { application: `shop-${cluster}`, cluster, env, region };
    }),
  );
}

/** The clusters that can be added later. */
export const SPARE_SITES: Site[] = [1, 2, 3].map((number) => ({
  application: `shop-prod-sa-${number}`,
  cluster: `prod-sa-${number}`,
  env: 'prod',
  region: 'sa',
}));

export function applicationSet(sites: Site[]): ApplicationSet {
  const canaries = Math.min(REGIONS.length, Math.floor(sites.filter(({ env }) => env === 'prod').length / 2));
  const name = 'shop-{{cluster}}';
  return {
    apiVersion: RESOURCES.ApplicationSet.apiVersion,
    kind: 'ApplicationSet',
    metadata: { ...SET, annotations: { [SYNCSET_ANNOTATION]: syncset(canaries), [POLICY_ANNOTATION]: POLICY } },
    spec: {
      generators: [{ list: { elements: sites.map(({ cluster, env }) => ({ cluster, env })) } }],
      template: {
        metadata: { name },
        spec: {
          project: 'default',
          source: { repoURL: REPOSITORY, path: name, targetRevision: DEFAULT_BRANCH },
          destination: { name: '{{cluster}}', namespace: namespaceOf('{{env}}') },
          syncPolicy: { retry: { limit: 0 } },
        },
      },
    },
  };
}
