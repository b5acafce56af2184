/** The demo's set with lanes: services that share their rules, and each have a repository of their own. */
import type { ApplicationSet } from '../../argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../config/config';
import { RESOURCES } from '../../kube/cluster';
import { DEFAULT_BRANCH } from '../git';
import { SET, type Site } from './shop';

export const SERVICES = ['cart', 'checkout', 'reviews', 'search'];

const STAGES = ['dev', 'staging', 'prod'];

const SYNCSET = `- {name: dev, selector: env=dev}
- {name: staging, selector: env=staging, bake: 5s}
- {name: prod, selector: env=prod, approval: true}
`;

const POLICY = `lanes: {by: service}
dependsOn: [{set: database, per: {label: env}}]
timeout: 5m
`;

export const repositoryOf = (service: string): string => `https://git.example.com/services/${service}.git`;

export const applicationsOf = (service: string): string[] => STAGES.map((env) => `services-${service}-${env}`);

/** The fleet has no cluster for dev, which shares one with staging. */
export function servicesSet(sites: Site[]): ApplicationSet {
  const clusterOf = (env: string): string | undefined => (sites.find((site) => site.env === env) ?? sites[0])?.cluster;
  const elements = SERVICES.flatMap((service) => STAGES.map((env) => ({ service, env, cluster: clusterOf(env) })));
  const name = 'services-{{service}}-{{env}}';
  return {
    apiVersion: RESOURCES.ApplicationSet.apiVersion,
    kind: 'ApplicationSet',
    metadata: { ...SET, name: 'services', annotations: { [SYNCSET_ANNOTATION]: SYNCSET, [POLICY_ANNOTATION]: POLICY } },
    spec: {
      generators: [{ list: { elements } }],
      template: {
        metadata: { name, labels: { service: '{{service}}', env: '{{env}}' } },
        spec: {
          project: 'default',
          source: { repoURL: repositoryOf('{{service}}'), path: name, targetRevision: DEFAULT_BRANCH },
          destination: { name: '{{cluster}}', namespace: '{{service}}-{{env}}' },
          syncPolicy: { retry: { limit: 0 } },
        },
      },
    },
  };
}
