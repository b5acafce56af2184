/** The demo's other sets: a group of two, and a set that it depends on. They have a repository of their own. */
import type { ApplicationSet } from '../../argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../config/config';
import { RESOURCES } from '../../kube/cluster';
import { DEFAULT_BRANCH } from '../git';
import { SET, type Site } from './shop';

export const PLATFORM_REPOSITORY = 'https://git.example.com/platform/deploy.git';

const GROUP = 'group: {name: platform, sets: 2}\n';
const STAGES = ['staging', 'prod'];

const rules = (set: string, prod: string): string => `- {name: staging, matches: ${set}-staging, weight: 1}
- {matches: ${set}-prod, ${prod}}
`;

const ANNOTATIONS = {
  database: {
    syncset: rules('database', 'name: prod, weight: 2, approval: {groups: [sre], count: 2}'),
    policy: 'timeout: 5m\n',
  },
  api: { syncset: rules('api', 'name: prod api, weight: 2'), policy: `${GROUP}dependsOn: [database]\n` },
  web: { syncset: rules('web', 'name: prod web, weight: 3'), policy: GROUP },
};

export const PLATFORM_APPLICATIONS = Object.keys(ANNOTATIONS).flatMap((set) => STAGES.map((env) => `${set}-${env}`));

/** Each has an Application on the first cluster of either stage. */
export function platformSets(sites: Site[]): ApplicationSet[] {
  const elements = STAGES.map((env) => ({ env, cluster: sites.find((site) => site.env === env)?.cluster }));
  return Object.entries(ANNOTATIONS).map(([set, { syncset, policy }]) => ({
    apiVersion: RESOURCES.ApplicationSet.apiVersion,
    kind: 'ApplicationSet',
    metadata: { ...SET, name: set, annotations: { [SYNCSET_ANNOTATION]: syncset, [POLICY_ANNOTATION]: policy } },
    spec: {
      generators: [{ list: { elements } }],
      template: {
        metadata: { name: `${set}-{{env}}`, labels: { env: '{{env}}' } },
        spec: {
          project: 'default',
          source: { repoURL: PLATFORM_REPOSITORY, path: `${set}-{{env}}`, targetRevision: DEFAULT_BRANCH },
          destination: { name: '{{cluster}}', namespace: set },
          syncPolicy: { retry: { limit: 0 } },
        },
      },
    },
  }));
}
