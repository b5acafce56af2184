import type { ApplicationSet } from '../argocd/objects';
import { RESOURCES, type Cluster, type Ref } from '../cluster/cluster';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../config/config';
import { sleep, type Clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import { SimulatedArgoCd } from './argocd/argocd';
import type { Pace } from './argocd/context';
import type { Content } from './content';
import { DEFAULT_BRANCH, SimulatedGit } from './git';
import { MemoryCluster } from './memory/cluster';

export interface DemoFleet {
  cluster: Cluster;
  set: Ref;
  /** Each returns its commit. Argo CD hears of it at once, as by a webhook. */
  pushCommit(): string;
  /** A release whose smoke test fails. */
  pushBadCommit(): string;
  stop(): void;
}

const SET: Ref = { namespace: 'argocd', name: 'shop' };
const REPOSITORY = 'https://git.example.com/shop/deploy.git';
const REGIONS = {
  dev: ['eu', 'us'],
  staging: ['eu', 'us'],
  prod: ['ap-east', 'ap-south', 'eu-north', 'eu-west', 'us-east', 'us-west'],
};
const ELEMENTS = Object.entries(REGIONS).flatMap(([env, regions]) => regions.map((region) => ({ env, region })));
const NAMES = ELEMENTS.map(({ env, region }) => `shop-${env}-${region}`);

const SYNCSET = `- name: dev
  matches: shop-dev-.*
  weight: 1
- name: staging
  selector: {matchLabels: {env: staging}}
  weight: 2
- name: prod
  selector: {matchLabels: {env: prod}}
  weight: 3
  maxParallel: 2
`;

const AT_ONCE = { queue: 0, compare: 0, apply: 0, workload: 0, hook: 0, cacheLag: 0, setPass: 0, setPatch: 0 };
const WATCHABLE: Partial<Pace> = { queue: 20, compare: 100, apply: 500, workload: 2000, hook: 800, cacheLag: 100 };

/** A managed set of ten Applications on a simulated Argo CD, all of them current. */
export async function startDemoFleet({ clock, log }: { clock: Clock; log: Logger }): Promise<DemoFleet> {
  const cluster = new MemoryCluster(clock);
  const git = new SimulatedGit();
  const argocd = new SimulatedArgoCd({ cluster, namespace: SET.namespace, git, clock, log, pace: AT_ONCE });
  let releases = 0;
  const push = (hook: Content['hook']): string => {
    const content = { version: `1.${releases++}.0`, hook };
    const commit = git.commit(REPOSITORY, { directories: Object.fromEntries(NAMES.map((name) => [name, content])) });
    for (const name of NAMES) void argocd.refresh(name);
    return commit;
  };
  const untilAll = async (sync: string, health: string): Promise<void> => {
    for (;;) {
      const { items } = await cluster.list('Application', SET.namespace, ({ operation, status }) => {
        return !operation && status?.sync?.status === sync && status.health?.status === health;
      });
      if (items.filter(Boolean).length === NAMES.length) return;
      await sleep(clock, 5);
    }
  };

  push('passes');
  const { apiVersion } = RESOURCES.AppProject;
  await cluster.create('AppProject', {
    apiVersion,
    kind: 'AppProject',
    metadata: { ...SET, name: 'default' },
    spec: {},
  });
  await cluster.create('ApplicationSet', applicationSet());
  await untilAll('OutOfSync', 'Missing');
  await Promise.all(NAMES.map((name) => argocd.syncByHand(name)));
  await untilAll('Synced', 'Healthy');
  Object.assign(argocd.pace, WATCHABLE);

  return {
    cluster,
    set: SET,
    pushCommit: () => push('passes'),
    pushBadCommit: () => push('fails'),
    stop: () => argocd.stop(),
  };
}

function applicationSet(): ApplicationSet {
  const name = 'shop-{{env}}-{{region}}';
  return {
    apiVersion: RESOURCES.ApplicationSet.apiVersion,
    kind: 'ApplicationSet',
    metadata: { ...SET, annotations: { [SYNCSET_ANNOTATION]: SYNCSET, [POLICY_ANNOTATION]: 'timeout: 5m\n' } },
    spec: {
      generators: [{ list: { elements: ELEMENTS } }],
      template: {
        metadata: { name, labels: { env: '{{env}}', region: '{{region}}' } },
        spec: {
          project: 'default',
          source: { repoURL: REPOSITORY, path: name, targetRevision: DEFAULT_BRANCH },
          destination: { name: '{{env}}-{{region}}', namespace: 'shop' },
          syncPolicy: { retry: { limit: 0 } },
        },
      },
    },
  };
}
