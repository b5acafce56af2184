import type { ApplicationSet } from '../argocd/objects';
import { RESOURCES, type Cluster, type Ref } from '../cluster/cluster';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../config/config';
import { sleep, type Clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import { SimulatedArgoCd } from './argocd/argocd';
import type { Pace } from './argocd/context';
import { clusterSecret, clusterSecretRef } from './cluster-secret';
import type { Content } from './content';
import { DEFAULT_BRANCH, SimulatedGit } from './git';
import { MemoryCluster } from './memory/cluster';

export interface DemoFleet {
  cluster: Cluster;
  set: Ref;
  /** The names of its clusters, such as `prod-eu-west`. Each has one Application, and the labels `env` and `region`. */
  clusters: string[];
  /** Sets labels on a cluster's Secret. Null removes one. */
  labelCluster(name: string, labels: Record<string, string | null>): Promise<void>;
  /** Each returns its commit. Argo CD hears of it at once, as by a webhook. */
  pushCommit(): string;
  /** A release whose smoke test fails once, on one Application in staging. */
  pushFlakyCommit(): string;
  /** A release whose smoke test fails everywhere. */
  pushBadCommit(): string;
  stop(): void;
}

interface FleetOptions {
  applications?: number;
  clock: Clock;
  log: Logger;
}

interface Element {
  env: string;
  region: string;
}

const SET: Ref = { namespace: 'argocd', name: 'shop' };
const REPOSITORY = 'https://git.example.com/shop/deploy.git';
const REGIONS = ['eu-west', 'us-east', 'ap-south', 'eu-north', 'us-west', 'ap-east'];

export const SIZES = { least: 3, usual: 10, most: 5000 };

const SYNCSET = `- name: dev
  matches: shop-dev-.*
  weight: 1
- name: staging
  selector: {matchLabels: {env: staging}}
  weight: 2
- name: prod
  selector: {matchLabels: {env: prod}}
  weight: 3
  approval: true
  maxParallel: 34%
`;

const AT_ONCE = { queue: 0, compare: 0, apply: 0, workload: 0, hook: 0, cacheLag: 0, setPass: 0, setPatch: 0 };
const WATCHABLE: Partial<Pace> = { queue: 20, compare: 100, apply: 500, workload: 2000, hook: 800, cacheLag: 100 };

/** A managed set on a simulated Argo CD, with all of its Applications current. */
export async function startDemoFleet({ applications = SIZES.usual, clock, log }: FleetOptions): Promise<DemoFleet> {
  const elements = elementsOf(applications);
  const names = elements.map(({ env, region }) => `shop-${env}-${region}`);
  const flaky = names.findLast((name) => name.startsWith('shop-staging'));
  const cluster = new MemoryCluster(clock);
  const git = new SimulatedGit();
  const argocd = new SimulatedArgoCd({ cluster, namespace: SET.namespace, git, clock, log, pace: AT_ONCE });
  let releases = 0;
  const push = (hookOf: (name: string) => Content['hook']): string => {
    const version = `1.${releases++}.0`;
    const directories = Object.fromEntries(names.map((name) => [name, { version, hook: hookOf(name) }]));
    const commit = git.commit(REPOSITORY, { directories });
    for (const name of names) void argocd.refresh(name);
    return commit;
  };
  const untilAll = async (sync: string, health: string): Promise<void> => {
    for (;;) {
      const { items } = await cluster.list('Application', SET.namespace, ({ operation, status }) => {
        return !operation && status?.sync?.status === sync && status.health?.status === health;
      });
      if (items.filter(Boolean).length === names.length) return;
      await sleep(clock, Math.max(5, names.length / 10));
    }
  };

  push(() => 'passes');
  const { apiVersion } = RESOURCES.AppProject;
  await cluster.create('AppProject', {
    apiVersion,
    kind: 'AppProject',
    metadata: { ...SET, name: 'default' },
    spec: {},
  });
  for (const { env, region } of elements) {
    const name = `${env}-${region}`;
    const known = { name, server: `https://${name}.example.invalid`, labels: { env, region } };
    await cluster.create('Secret', clusterSecret(SET.namespace, known));
  }
  await cluster.create('ApplicationSet', applicationSet(elements));
  await untilAll('OutOfSync', 'Missing');
  await Promise.all(names.map((name) => argocd.syncByHand(name)));
  await untilAll('Synced', 'Healthy');
  Object.assign(argocd.pace, WATCHABLE);

  return {
    cluster,
    set: SET,
    clusters: elements.map(({ env, region }) => `${env}-${region}`),
    async labelCluster(name, labels) {
      await cluster.patch('Secret', clusterSecretRef(SET.namespace, name), { metadata: { labels } });
    },
    pushCommit: () => push(() => 'passes'),
    pushFlakyCommit: () => push((name) => (name === flaky ? 'failsOnce' : 'passes')),
    pushBadCommit: () => push(() => 'fails'),
    stop: () => argocd.stop(),
  };
}

function applicationSet(elements: Element[]): ApplicationSet {
  const name = 'shop-{{env}}-{{region}}';
  return {
    apiVersion: RESOURCES.ApplicationSet.apiVersion,
    kind: 'ApplicationSet',
    metadata: { ...SET, annotations: { [SYNCSET_ANNOTATION]: SYNCSET, [POLICY_ANNOTATION]: 'timeout: 5m\n' } },
    spec: {
      generators: [{ list: { elements } }],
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

/** A fifth each in dev and staging, and the rest in prod. */
function elementsOf(size: number): Element[] {
  const fifth = Math.round(size / 5);
  return Object.entries({ dev: fifth, staging: fifth, prod: size - 2 * fifth }).flatMap(([env, amount]) =>
    Array.from({ length: amount }, (_, index) => {
      const region = REGIONS[index % REGIONS.length] ?? '';
      const rounds = String(Math.ceil(amount / REGIONS.length));
      const round = String(Math.floor(index / REGIONS.length) + 1).padStart(rounds.length, '0');
      return { env, region: rounds === '1' ? region : `${region}-${round}` };
    }),
  );
}
