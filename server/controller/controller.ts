import type { Member } from '../argocd/member';
import type { Cluster, Ref } from '../cluster/cluster';
import type { Endpoints } from '../endpoints/endpoints';
import type { Setting } from '../plan/plan';
import { CommandRefused } from '../rollout/refusal';
import type { Clock } from '../runtime/clock';
import type { Logger } from '../runtime/logger';
import type { CommandResult } from '../view/commands';
import type { HistoryView } from '../view/history';
import type { SetStanding } from '../view/standing';
import type { SetView } from '../view/view';
import { ClusterBook } from './cluster-book';
import { Inventory } from './inventory';
import type { Order } from './order';
import { ProjectBook } from './project-book';
import { ScopeState, type Surroundings } from './scope-state';
import { ScopeWorker } from './scope-worker';
import { Tenure } from './tenure';
import { DEFAULT_REQUESTS_PER_SECOND, Throttle } from './throttle';
import { neighboursIn, NO_TIES, tiesOf, type Neighbour, type Ties } from './ties';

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
  onMilestone?: Surroundings['onMilestone'];
  /** Whether to watch Argo CD's cluster Secrets. */
  readsClusters?: boolean;
  endpoints?: Endpoints;
  /** How many refreshes and operations all scopes together may send. */
  requestsPerSecond?: number;
}

export interface Controller {
  /** Whether every watch has listed and is up. Nothing is decided otherwise. */
  isReady(): boolean;
  /** Whether this replica decides. */
  isLeading(): boolean;
  /** To be called when `leaseTerm` has a new term. */
  onElected(): void;
  /** Every managed set. */
  standings(): SetStanding[];
  /** Undefined if there is no such set. */
  view(set: Ref): SetView | undefined;
  /** The same object for as long as the set's `view`, `members` and `ties` are the same. Undefined if that is not known. */
  edition(set: Ref): object | undefined;
  history(set: Ref): HistoryView | undefined;
  /** Those of its scope: in a group, of every set. */
  members(set: Ref): Member[];
  ties(set: Ref): Ties;
  /** The sets of its namespace, itself too. */
  neighbours(set: Ref): Neighbour[];
  /** What plans are made with here. */
  setting(): Setting;
  /** Returns the function that takes room for one refresh from the rate limit, if there is any. */
  ration(): () => boolean;
  /** Rejects with `CommandRefused`, or with what `authorize` threw, if nothing was changed. */
  command(set: Ref, order: Order): Promise<CommandResult>;
  /** Sends nothing more, and resolves once the requests under way have ended. */
  stop(): Promise<void>;
}

export function startController(options: ControllerOptions): Controller {
  const { cluster, clock, log, argocdNamespace, namespaces, leaseTerm, onMilestone = () => undefined } = options;
  const workers = new Map<string, ScopeWorker>();
  let watchingSince: number | undefined;
  const wakeAll = (): void => workers.forEach((worker) => worker.wake());
  const throttle = new Throttle(clock, options.requestsPerSecond ?? DEFAULT_REQUESTS_PER_SECOND);

  const projects = new ProjectBook(cluster, argocdNamespace, wakeAll);
  const book = options.readsClusters ? new ClusterBook(cluster, argocdNamespace, wakeAll) : undefined;
  const endpointNames = options.endpoints?.names ?? new Set<string>();
  const setting = (): Setting => ({ clusters: book?.clusters, endpoints: endpointNames });
  const relist = async (): Promise<void> => {
    await Promise.all([
      ...projects.mirrors.map((mirror) => mirror.list()),
      book?.mirror.list(),
      ...[...inventories.values()].map((inventory) => inventory.relist()),
    ]);
  };
  const tenure = new Tenure({ clock, log, leaseTerm, relist, onBegun: wakeAll });
  const isReady = (): boolean => watchingSince !== undefined;
  const surroundings: Surroundings = {
    cluster,
    clock,
    log,
    projects,
    setting,
    endpoints: options.endpoints,
    authority() {
      const current = tenure.current();
      if (!current || watchingSince === undefined) return undefined;
      return { term: current.term, since: Math.max(current.at, watchingSince) };
    },
    isFollowing: () => tenure.isFollowing(),
    onMilestone,
    peer({ namespace }, name) {
      const { state } = workers.get(keyOf({ namespace, name })) ?? {};
      return state?.isLoaded() ? state : undefined;
    },
  };

  const wake = (inventory: Inventory, scope: string): void => {
    const key = keyOf({ namespace: inventory.namespace, name: scope });
    const worker =
      workers.get(key) ??
      new ScopeWorker(
        new ScopeState(surroundings, inventory, scope),
        clock,
        throttle,
        isReady,
        () => retire(key),
        () => wakeDependants(inventory, scope),
      );
    workers.set(key, worker);
    worker.wake();
    wakeDependants(inventory, scope);
  };
  const wakeDependants = ({ namespace, roster }: Inventory, scope: string): void => {
    if (!isReady()) return;
    for (const name of roster.dependantsOf(scope)) {
      const worker = workers.get(keyOf({ namespace, name }));
      if (worker?.isPreparing()) worker.loop.wake();
    }
  };
  const workerOf = ({ namespace, name }: Ref): ScopeWorker | undefined =>
    workers.get(keyOf({ namespace, name: inventories.get(namespace)?.roster.scopeOf(name) ?? name }));
  const retire = (key: string): void => {
    void workers.get(key)?.loop.stop();
    workers.delete(key);
  };

  const inventories = new Map<string, Inventory>();
  for (const namespace of namespaces) {
    const inventory: Inventory = new Inventory(cluster, namespace, (scope) => wake(inventory, scope));
    inventories.set(namespace, inventory);
  }

  const mirrors = [
    ...projects.mirrors,
    ...(book ? [book.mirror] : []),
    ...[...inventories.values()].flatMap(({ sets, applications, scopes, rollouts }) => [
      sets,
      applications,
      scopes,
      rollouts,
    ]),
  ];
  const down = new Set(mirrors);
  const stopWatches = mirrors.map((mirror) =>
    mirror.watch((error) => {
      if (error) {
        log.warn({ kind: mirror.kind, namespace: mirror.namespace }, `A watch is down: ${error.message}`);
        down.add(mirror);
        watchingSince = undefined;
      } else if (down.delete(mirror) && down.size === 0) {
        log.info({ namespaces }, 'Every watch is up');
        watchingSince = clock.now();
        wakeAll();
      }
    }),
  );

  return {
    isReady,
    isLeading: () => surroundings.authority() !== undefined,
    onElected: () => tenure.loop.wake(),
    standings: () => [...workers.values()].flatMap((worker) => worker.standings()),
    view: (set) => workerOf(set)?.view(set.name),
    edition(set) {
      const roster = inventories.get(set.namespace)?.roster;
      const isSeated = roster?.keeperOf(set.name) === roster?.scopeOf(set.name);
      return isSeated ? workerOf(set)?.edition() : undefined;
    },
    history: (set) => workerOf(set)?.history(),
    members: ({ namespace, name }) => inventories.get(namespace)?.membersBeside(name) ?? [],
    ties({ namespace, name }) {
      const inventory = inventories.get(namespace);
      return inventory ? tiesOf(inventory, name) : NO_TIES;
    },
    neighbours({ namespace }) {
      const inventory = inventories.get(namespace);
      return inventory ? neighboursIn(inventory) : [];
    },
    setting,
    ration: () => throttle.ration(),
    async command(set, order) {
      for (let tries = 0; tries < COMMAND_TRIES; tries++) {
        const worker = workerOf(set);
        if (!worker) throw new CommandRefused('not-applicable', `There is no ApplicationSet ${keyOf(set)}.`);
        const result = await worker.command(set.name, order);
        if (result) return result;
      }
      throw new Error(`others keep writing to the scope of ${set.name}`);
    },
    async stop() {
      watchingSince = undefined;
      for (const stopWatch of stopWatches) stopWatch();
      void tenure.loop.stop();
      throttle.stop();
      await Promise.all([...workers.values()].map(({ loop }) => loop.stop()));
    },
  };
}

function keyOf({ namespace, name }: Ref): string {
  return `${namespace}/${name}`;
}
