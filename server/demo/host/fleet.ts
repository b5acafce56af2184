import { RESOURCES, type Cluster, type Ref } from '../../kube/cluster';
import { sleep, type Clock } from '../../runtime/clock';
import type { Logger } from '../../runtime/logger';
import { SimulatedArgoCd } from '../argocd/argocd';
import type { Pace } from '../argocd/context';
import { deploymentOf } from '../argocd/workloads';
import { clusterSecret, clusterSecretRef } from '../cluster-secret';
import type { Content } from '../content';
import { SimulatedGit, type Changes } from '../git';
import { MemoryCluster } from '../memory/cluster';
import type { CommitKind, ServiceCommitKind } from './controls';
import type { Simulation } from './manifest-api';
import { PLATFORM_APPLICATIONS, PLATFORM_REPOSITORY, platformSets } from './platform';
import { applicationsOf, repositoryOf, SERVICES, servicesSet } from './services';
import { applicationSet, namespaceOf, REPOSITORY, SET, sitesOf, SIZES, SPARE_SITES, type Site } from './shop';

/** What an Application's cluster runs at this moment, whatever Argo CD believes. */
export interface Running {
  version?: string;
  isHealthy: boolean;
  errorRatio: number;
}

export interface DemoFleet extends Simulation {
  set: Ref;
  /** Returns the commit. Argo CD hears of it at once, as by a webhook. */
  push(kind: CommitKind): string;
  /** The same for a commit that changes the group and the set that it depends on. */
  pushToPlatform(): string;
  /** The same for the set with lanes, with a commit for each service that it changes. */
  pushToServices(kind: ServiceCommitKind): string[];
  /** The one production cluster that can be drained. */
  drainable(): { name: string; drained: boolean };
  setDrained(drained: boolean): Promise<void>;
  /** The production cluster that would be added next, while there is one. */
  addable(): string | undefined;
  addCluster(): Promise<void>;
  /** While it is, every sync there fails, whatever its revision. */
  isStagingBroken(): boolean;
  setStagingBroken(broken: boolean): void;
  /** Edits a live Deployment behind Argo CD's back. Returns the name of its Application. */
  drift(): string;
  running(application: string): Running;
  stop(): void;
}

interface FleetOptions {
  applications?: number;
  clock: Clock;
  log: Logger;
}

const AT_ONCE = { queue: 0, compare: 0, apply: 0, workload: 0, hook: 0, cacheLag: 0, setPass: 0, setPatch: 0 };
const WATCHABLE: Partial<Pace> = { queue: 20, compare: 100, apply: 500, workload: 1500, hook: 500, cacheLag: 100 };
const ERROR_RATIOS = { usual: 0.002, raised: 0.08 };

/** Managed sets on a simulated Argo CD, with all of their Applications current. */
export async function startDemoFleet({ applications = SIZES.usual, clock, log }: FleetOptions): Promise<DemoFleet> {
  const sites = sitesOf(applications);
  const names = sites.map(({ application }) => application);
  const everyName = [...names, ...PLATFORM_APPLICATIONS, ...SERVICES.flatMap(applicationsOf)];
  const inStaging = sites.findLast(({ env }) => env === 'staging')?.application ?? '';
  const drainable = { name: sites.at(-1)?.cluster ?? '', drained: false };
  const added: Site[] = [];
  const cluster = new MemoryCluster(clock);
  const git = new SimulatedGit();
  const argocd = new SimulatedArgoCd({ cluster, namespace: SET.namespace, git, clock, log, pace: AT_ONCE });
  const { missingNamespaces } = argocd.workloads;
  const releases = new Map<string | undefined, CommitKind>();

  const changesOf = (kind: CommitKind): Changes => {
    if (kind === 'unrelated-commit') return {};
    const version = `1.${releases.size}.0`;
    releases.set(version, kind);
    const hookOf = (name: string): Content['hook'] => {
      if (kind === 'bad-commit' || (kind === 'local-commit' && name === names.at(-1))) return 'fails';
      return kind === 'flaky-commit' && name === inStaging ? 'failsOnce' : 'passes';
    };
    // A cluster that is added later has to render at the commits before it.
    const paths = [...names, ...SPARE_SITES.map(({ application }) => application)];
    return { directories: Object.fromEntries(paths.map((name) => [name, { version, hook: hookOf(name) }])) };
  };
  const push = (kind: CommitKind): string => {
    const commit = git.commit(REPOSITORY, changesOf(kind));
    for (const { application } of [...sites, ...added]) void argocd.refresh(application);
    return commit;
  };
  let platformReleases = 0;
  const pushToPlatform = (): string => {
    const version = `2.${platformReleases++}.0`;
    const directories = Object.fromEntries(PLATFORM_APPLICATIONS.map((name) => [name, { version }]));
    const commit = git.commit(PLATFORM_REPOSITORY, { directories });
    for (const name of PLATFORM_APPLICATIONS) void argocd.refresh(name);
    return commit;
  };
  let serviceReleases = 0;
  const pushToServices = (kind: ServiceCommitKind): string[] => {
    const version = `3.${serviceReleases++}.0`;
    const services = { 'services-commit': SERVICES, 'search-commit': ['search'], 'cart-hotfix': ['cart'] }[kind];
    const contentOf = (name: string): Content => ({
      version,
      hook: kind === 'search-commit' && name.endsWith('-staging') ? 'fails' : 'passes',
    });
    return services.map((service) => {
      const own = applicationsOf(service);
      const directories = Object.fromEntries(own.map((name) => [name, contentOf(name)]));
      const commit = git.commit(repositoryOf(service), { directories }, kind === 'cart-hotfix' ? 'hotfix' : undefined);
      for (const name of own) void argocd.refresh(name);
      return commit;
    });
  };
  const running = (application: string): Running => {
    const live = argocd.workloads.real(application);
    const version = deploymentOf(live)?.fields.version;
    const errorRatio = releases.get(version) === 'erring-commit' ? ERROR_RATIOS.raised : ERROR_RATIOS.usual;
    return { version, isHealthy: live.health === 'Healthy', errorRatio };
  };
  const untilAll = async (sync: string, health: string): Promise<void> => {
    for (;;) {
      const { items } = await cluster.list('Application', SET.namespace, ({ operation, status }) => {
        return !operation && status?.sync?.status === sync && status.health?.status === health;
      });
      if (items.filter(Boolean).length === everyName.length) return;
      await sleep(clock, Math.max(5, names.length / 10));
    }
  };

  push('commit');
  pushToPlatform();
  pushToServices('services-commit');
  await install(cluster, sites);
  await untilAll('OutOfSync', 'Missing');
  await Promise.all(everyName.map((name) => argocd.syncByHand(name)));
  await untilAll('Synced', 'Healthy');
  Object.assign(argocd.pace, WATCHABLE);

  return {
    cluster,
    git,
    argocd,
    set: SET,
    push,
    pushToPlatform,
    pushToServices,
    running,
    drainable: () => ({ ...drainable }),
    async setDrained(drained) {
      const labels = { drained: drained ? 'true' : null };
      await cluster.patch('Secret', clusterSecretRef(SET.namespace, drainable.name), { metadata: { labels } });
      drainable.drained = drained;
    },
    addable: () => SPARE_SITES[added.length]?.cluster,
    async addCluster() {
      const site = SPARE_SITES[added.length];
      if (!site) return;
      added.push(site);
      await register(cluster, site);
      await cluster.patch('ApplicationSet', SET, { spec: applicationSet([...sites, ...added]).spec });
    },
    isStagingBroken: () => missingNamespaces.has(namespaceOf('staging')),
    setStagingBroken: (broken) => void missingNamespaces[broken ? 'add' : 'delete'](namespaceOf('staging')),
    drift() {
      argocd.workloads.drift(inStaging, 'edited-by-hand');
      return inStaging;
    },
    stop: () => argocd.stop(),
  };
}

async function register(cluster: Cluster, { cluster: name, env, region }: Site): Promise<void> {
  const known = { name, server: `https://${name}.example.invalid`, labels: { env, region } };
  await cluster.create('Secret', clusterSecret(SET.namespace, known));
}

async function install(cluster: Cluster, sites: Site[]): Promise<void> {
  const { apiVersion } = RESOURCES.AppProject;
  const metadata = { ...SET, name: 'default' };
  await cluster.create('AppProject', { apiVersion, kind: 'AppProject', metadata, spec: {} });
  for (const site of sites) await register(cluster, site);
  for (const set of [applicationSet(sites), ...platformSets(sites), servicesSet(sites)])
    await cluster.create('ApplicationSet', set);
}
