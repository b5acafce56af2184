import type { Member } from '../argocd/application/member';
import type { CommandResult } from '../contract/commands';
import type { Endpoints } from '../endpoints/endpoints';
import { NOTHING_SEEN, type Look } from '../engine/commands/look';
import { CommandRefused } from '../engine/commands/refusal';
import type { SetStanding } from '../engine/standing';
import type { Cluster, Ref } from '../kube/cluster';
import { DEFAULT_LANE } from '../plan/lanes';
import type { Setting } from '../plan/placement/plan';
import type { Clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import type { History } from '../store/history';
import { ClusterCache } from './cache/clusters';
import { NamespaceCache, type Subject } from './cache/namespace-cache';
import { ProjectCache } from './cache/projects';
import { neighboursIn, NOTHING_RELATED, relatedTo, type Neighbour, type RelatedObjects } from './cache/related';
import { Deletions, type DeletionInspection } from './deletion/deletions';
import { LeaderTerm } from './leadership/term';
import type { CommandRequest, ScopeInspection } from './scope/command';
import { editionOf } from './scope/editions';
import { followAccess } from './scope/endpoint-access';
import { lookAfresh } from './scope/look';
import type { Services } from './scope/scope-state';
import { ScopeWorker } from './scope/scope-worker';
import { DEFAULT_REQUESTS_PER_SECOND, Throttle } from './scope/throttle';

/** Only another writer can make a command's write outdated, so this is seldom reached. */
const COMMAND_TRIES = 5;

export interface ControllerOptions {
  cluster: Cluster;
  clock: Clock;
  log: Logger;
  /** Where the AppProjects and argocd-cm are. */
  argocdNamespace: string;
  /** Where the sets and their Applications are. */
  namespaces: string[];
  /** The present term of our Lease, if we hold it. Without this there is one replica, which always leads. */
  leaseTerm?: () => number | undefined;
  onMilestone?: Services['onMilestone'];
  /** Whether to watch Argo CD's cluster Secrets. */
  readsClusters?: boolean;
  /** Which of them, if not all. */
  clusterSecretNames?: string[];
  /** Asks whether we may delete the Applications of a namespace. Without this, we may. */
  mayDelete?: (namespace: string) => Promise<boolean>;
  endpoints?: Endpoints;
  /** How many refreshes and operations all scopes together may send. */
  requestsPerSecond?: number;
}

/** A set, or one lane of its scope. */
export interface SetRef extends Ref {
  lane?: string;
}

/** A set, or a group of sets, that has our annotations. */
export interface ManagedScope {
  namespace: string;
  sets: readonly string[];
  /** Its records are read. Until then its views say that it has had no rollout. */
  isLoaded: boolean;
  /** The same object until it changes. What its dependencies do counts only once a rollout waits for that. */
  edition: object;
}

export interface SetInspection extends ScopeInspection {
  deletion?: DeletionInspection;
}

export interface Controller {
  /** Whether every watch has listed and is up. Nothing is decided otherwise. */
  isReady(): boolean;
  /** Whether this replica decides. */
  isLeading(): boolean;
  /** To be called when `leaseTerm` has a new term. */
  onElected(): void;
  /** Every lane of every managed set. */
  standings(): SetStanding[];
  managedScopes(): ManagedScope[];
  /** Of the set's scope. */
  inspect(set: SetRef): SetInspection | undefined;
  /** The same object for as long as the set's `inspect`, `members` and `related` give the same, in any lane. Undefined if that is not known. */
  edition(set: Ref): object | undefined;
  history(set: SetRef): History | undefined;
  /** Those of its scope: in a group, of every set. While it is deleted in order, those that are going too. */
  members(set: Ref): Member[];
  related(set: Ref): RelatedObjects;
  /** The sets of its namespace, itself too. */
  neighbours(set: Ref): Neighbour[];
  /** What plans are made with here. */
  setting(): Setting;
  /** Has Argo CD look afresh at the set, and at the sources that these members follow. */
  look(set: SetRef, members: readonly Member[]): Promise<Look>;
  /** Rejects with `CommandRefused`, or with what `authorize` threw, if nothing was changed. */
  command(set: Ref, request: CommandRequest): Promise<CommandResult>;
  /** Sends nothing more, and resolves once the requests under way have ended. */
  stop(): Promise<void>;
}

export function startController(options: ControllerOptions): Controller {
  const { cluster, clock, log, argocdNamespace, namespaces, leaseTerm, onMilestone = () => undefined } = options;
  const workers = new Map<string, ScopeWorker>();
  let watchingSince: number | undefined;
  const deletions = new Map<string, Deletions>();
  const wakeAll = (): void => [...workers.values(), ...deletions.values()].forEach((each) => each.wake());
  const throttle = new Throttle(clock, options.requestsPerSecond ?? DEFAULT_REQUESTS_PER_SECOND);

  const projects = new ProjectCache(cluster, argocdNamespace, wakeAll);
  const clusterCache = options.readsClusters
    ? new ClusterCache(cluster, argocdNamespace, options.clusterSecretNames, wakeAll)
    : undefined;
  const noEndpoints = new Set<string>();
  options.endpoints?.onNames?.(wakeAll);
  const access = followAccess(options.endpoints, projects);
  const setting = (): Setting => ({
    clusters: clusterCache?.clusters,
    endpoints: options.endpoints?.names ?? noEndpoints,
    mayUse: access(),
  });
  const relist = async (): Promise<void> => {
    await Promise.all([
      ...projects.informers.map((informer) => informer.list()),
      ...(clusterCache?.informers ?? []).map((informer) => informer.list()),
      ...[...namespaceCaches.values()].map((caches) => caches.relist()),
    ]);
  };
  const leaderTerm = new LeaderTerm({ clock, log, leaseTerm, relist, onBegun: wakeAll });
  const isReady = (): boolean => watchingSince !== undefined;
  const services: Services = {
    cluster,
    clock,
    log,
    projects,
    setting,
    endpoints: options.endpoints,
    authority() {
      const current = leaderTerm.current();
      if (!current || watchingSince === undefined) return undefined;
      return { term: current.term, since: Math.max(current.at, watchingSince) };
    },
    isFollowing: () => leaderTerm.isFollowing(),
    onMilestone,
    peer({ namespace }, name) {
      const { state } = workers.get(keyOf({ namespace, name })) ?? {};
      return state?.isLoaded() ? state : undefined;
    },
  };

  const wake = (caches: NamespaceCache, scope: string, subject?: Subject): void => {
    const key = keyOf({ namespace: caches.namespace, name: scope });
    const worker =
      workers.get(key) ??
      new ScopeWorker(services, caches, scope, {
        throttle,
        isWatching: isReady,
        onGone: () => retire(key),
        onRecord: () => wakeDependants(caches, scope),
      });
    workers.set(key, worker);
    worker.wake(subject);
    wakeDependants(caches, scope);
  };
  const wakeDependants = ({ namespace, scopeIndex }: NamespaceCache, scope: string): void => {
    if (!isReady()) return;
    for (const name of scopeIndex.dependantsOf(scope)) workers.get(keyOf({ namespace, name }))?.wakeForDependency();
  };
  const workerOf = ({ namespace, name }: Ref): ScopeWorker | undefined =>
    workers.get(keyOf({ namespace, name: namespaceCaches.get(namespace)?.scopeIndex.scopeOf(name) ?? name }));
  const retire = (key: string): void => {
    void workers.get(key)?.stop();
    workers.delete(key);
  };

  const namespaceCaches = new Map<string, NamespaceCache>();
  for (const namespace of namespaces) {
    const caches: NamespaceCache = new NamespaceCache(
      cluster,
      clock,
      namespace,
      (scope, subject) => wake(caches, scope, subject),
      clusterCache,
    );
    namespaceCaches.set(namespace, caches);
    const own = new Deletions(services, caches, {
      isWatching: isReady,
      reviewAccess: options.mayDelete?.bind(undefined, namespace),
      onChange: (name) => workerOf({ namespace, name })?.wake(),
    });
    caches.listener = own;
    deletions.set(namespace, own);
  }

  const informers = [
    ...projects.informers,
    ...(clusterCache?.informers ?? []),
    ...[...namespaceCaches.values()].flatMap(({ sets, applications, scopes, lanes, rollouts }) => [
      sets,
      applications,
      scopes,
      lanes,
      rollouts,
    ]),
  ];
  const down = new Set(informers);
  const stopWatches = informers.map((informer) =>
    informer.watch((error) => {
      if (error) {
        log.warn({ kind: informer.kind, namespace: informer.namespace }, `A watch is down: ${error.message}`);
        down.add(informer);
        watchingSince = undefined;
      } else if (down.delete(informer) && down.size === 0) {
        log.info({ namespaces }, 'Every watch is up');
        watchingSince = clock.now();
        wakeAll();
      }
    }),
  );

  return {
    isReady,
    isLeading: () => services.authority() !== undefined,
    onElected: () => leaderTerm.loop.wake(),
    standings: () =>
      [...workers.values()]
        .flatMap((worker) => worker.standings())
        .map((set) => {
          const { standing } = deletions.get(set.namespace)?.inspect(set.name) ?? {};
          return standing ? { ...set, phase: 'Deleting', code: standing.reason.code } : set;
        }),
    managedScopes: () =>
      [...workers.values()].flatMap((worker) => {
        const { caches, name } = worker.state;
        const { sets, parsed } = caches.scopeIndex.membershipOf(name);
        if (!parsed.managed || sets.length === 0) return [];
        return { namespace: caches.namespace, sets, isLoaded: worker.state.isLoaded(), edition: worker.ownEdition() };
      }),
    inspect(set) {
      const inspection = workerOf(set)?.inspect(set.lane);
      return inspection && { ...inspection, deletion: deletions.get(set.namespace)?.inspect(set.name) };
    },
    edition(set) {
      const scopeIndex = namespaceCaches.get(set.namespace)?.scopeIndex;
      const isSettled = scopeIndex?.keeperOf(set.name) === scopeIndex?.scopeOf(set.name);
      const worker = isSettled ? workerOf(set) : undefined;
      return worker && editionOf(worker, (name) => workers.get(keyOf({ namespace: set.namespace, name })));
    },
    history: (set) => workerOf(set)?.history(set.lane),
    members: ({ namespace, name }) =>
      (namespaceCaches.get(namespace)?.membersBeside(name) ?? []).concat(
        deletions.get(namespace)?.terminatingIn(name) ?? [],
      ),
    related({ namespace, name }) {
      const caches = namespaceCaches.get(namespace);
      return caches ? relatedTo(caches, name) : NOTHING_RELATED;
    },
    neighbours({ namespace }) {
      const caches = namespaceCaches.get(namespace);
      return caches ? neighboursIn(caches) : [];
    },
    setting,
    async look(set, members) {
      const state = workerOf(set)?.state.lanes.get(set.lane ?? DEFAULT_LANE);
      return state ? lookAfresh(state, { clock, throttle }, members) : NOTHING_SEEN;
    },
    async command(set, request) {
      for (let tries = 0; tries < COMMAND_TRIES; tries++) {
        const worker = workerOf(set);
        if (!worker) throw new CommandRefused('not-applicable', `There is no ApplicationSet ${keyOf(set)}.`);
        const result = await worker.command(set.name, request);
        if (result) return result;
      }
      throw new Error(`others keep writing to the scope of ${set.name}`);
    },
    async stop() {
      watchingSince = undefined;
      for (const stopWatch of stopWatches) stopWatch();
      void leaderTerm.loop.stop();
      throttle.stop();
      await Promise.all([...workers.values(), ...deletions.values()].map((each) => each.stop()));
    },
  };
}

function keyOf({ namespace, name }: Ref): string {
  return `${namespace}/${name}`;
}
