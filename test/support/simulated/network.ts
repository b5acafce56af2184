import { readOperationId, type Purpose } from '../../../server/argocd/application/operation-id';
import { ClusterError, type Cluster, type Kind, type Patch } from '../../../server/kube/cluster';
import { sleep, type Clock } from '../../../server/runtime/clock';
import type { Horizon } from '../checker/facts';

export interface Request {
  verb: 'get' | 'list' | 'create' | 'replace' | 'patch' | 'delete';
  kind: Kind;
  name: string;
  /** Present if it starts an operation. */
  purpose?: Purpose;
}

export type Match = (request: Request) => boolean;

export interface NetworkSettings {
  /** The longest that a request takes, there and back, in milliseconds. */
  latency: number;
  watchLag: Partial<Record<Kind, number>>;
}

interface Trap {
  effect: 'fail' | 'lose' | 'crashBefore' | 'crashAfter';
  left: number;
  match: Match;
}

interface Watch {
  kind: Kind;
  flush(): void;
  relist(): void;
}

/**
 * The checker's allowance for a decision that is already on its way: reading the scope, the set and the Application,
 * claiming, and sending take this many requests one after the other at most, and the loop this long to wake.
 */
const REQUESTS_PER_DECISION = 8;
const WAKING = 100;

const isWrite: Match = ({ verb }) => verb !== 'get' && verb !== 'list';

/** Everything that lies between a backend and the cluster. It outlasts the backend's crashes. */
export class Network {
  writes = 0;
  private settings: NetworkSettings = { latency: 4, watchLag: {} };
  private worst = { latency: 4, lag: 0 };
  private traps: Trap[] = [];
  private readonly watches = new Set<Watch>();
  private readonly holds: { kind: Kind; from: number; to: number }[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
    private readonly jitter: () => number,
    private readonly onWrite: (request: Request) => void,
  ) {}

  configure(settings: Partial<NetworkSettings>) {
    this.settings = { ...this.settings, ...settings };
    const { latency, watchLag } = this.settings;
    this.worst = {
      latency: Math.max(this.worst.latency, latency),
      lag: Math.max(this.worst.lag, ...Object.values(watchLag)),
    };
  }

  trap(effect: Trap['effect'], count: number, match: Match = () => true) {
    this.traps.push({ effect, left: count, match: effect === 'fail' ? match : (r) => isWrite(r) && match(r) });
  }

  clearTraps() {
    this.traps = [];
  }

  hold(kind: Kind) {
    const hold = { kind, from: this.clock.now(), to: Infinity };
    this.holds.push(hold);
    return ({ relist = false } = {}) => {
      hold.to = Math.min(hold.to, this.clock.now());
      for (const watch of this.watches) if (watch.kind === kind) watch[relist ? 'relist' : 'flush']();
    };
  }

  relist(kind: Kind) {
    this.hold(kind)({ relist: true });
  }

  /** What a backend whose request lands now must have known when it decided on it. */
  horizon(): Horizon {
    const read = this.clock.now() - REQUESTS_PER_DECISION * this.worst.latency - WAKING;
    // A relist makes up for the events that it drops only after one more lag.
    const { lag } = this.worst;
    let watched = read - lag;
    for (const { from, to } of this.holds.toReversed()) if (to >= watched) watched = Math.min(watched, from - lag);
    return { read, watched };
  }

  /** After `cut`, nothing more reaches the backend or leaves it, but a request under way still lands. */
  connect(onCrash: () => void): { cluster: Cluster; cut(): void } {
    const { cluster } = this;
    const stops: (() => void)[] = [];
    let isCut = false;
    const never = () => new Promise<never>(() => undefined);
    const oneWay = () => sleep(this.clock, Math.max(1, (this.settings.latency / 2) * this.jitter()));

    const send = async <T>(request: Request, perform: () => Promise<T>): Promise<T> => {
      if (isCut) return never();
      const trap = this.traps.find(({ left, match }) => left > 0 && match(request));
      if (trap) trap.left--;
      if (trap?.effect === 'crashBefore') return (onCrash(), never());
      await oneWay();
      if (isWrite(request)) {
        this.writes++;
        this.onWrite(request);
      }
      const answer =
        trap?.effect === 'fail' ? Promise.reject(new ClusterError('the server is overloaded', 503)) : perform();
      const [{ status }] = await Promise.allSettled([answer]);
      // A write that was refused has not landed, so the trap waits for the next one.
      if (trap && trap.effect !== 'fail' && status === 'rejected') trap.left++;
      else if (trap?.effect === 'crashAfter' && !isCut) onCrash();
      await oneWay();
      if (isCut) return never();
      if (trap?.effect === 'lose' && status === 'fulfilled') throw new ClusterError('the connection was reset');
      return answer;
    };

    return {
      cut() {
        isCut = true;
        for (const stop of stops) stop();
      },
      cluster: {
        get: (kind, ref) => send({ verb: 'get', kind, name: ref.name }, () => cluster.get(kind, ref)),
        list: (kind, ...rest) => send({ verb: 'list', kind, name: '' }, () => cluster.list(kind, ...rest)),
        create: (kind, object) =>
          send({ verb: 'create', kind, name: object.metadata.name }, () => cluster.create(kind, object)),
        replace: (kind, object) =>
          send({ verb: 'replace', kind, name: object.metadata.name }, () => cluster.replace(kind, object)),
        patch: (kind, ref, patch, subresource) =>
          send({ verb: 'patch', kind, name: ref.name, purpose: purposeOf(patch) }, () =>
            cluster.patch(kind, ref, patch, subresource),
          ),
        delete: (kind, ref, preconditions) =>
          send({ verb: 'delete', kind, name: ref.name }, () => cluster.delete(kind, ref, preconditions)),
        deleteLabelled: (kind, ...rest) =>
          send({ verb: 'delete', kind, name: '' }, () => cluster.deleteLabelled(kind, ...rest)),
        watch: (...watch) => {
          const stop = this.watch(...watch);
          stops.push(stop);
          return stop;
        },
      },
    };
  }

  /** Delivers each event late, and in order. */
  private watch: Cluster['watch'] = (kind, namespace, trim, to, only) => {
    let queue: { due: number; deliver(): void }[] = [];
    let cancelTimer: (() => void) | undefined;
    const flush = () => {
      cancelTimer?.();
      cancelTimer = undefined;
      if (this.holds.some((hold) => hold.kind === kind && hold.to === Infinity)) return;
      const waiting = queue.findIndex(({ due }) => due > this.clock.now());
      for (const { deliver } of queue.splice(0, waiting < 0 ? queue.length : waiting)) deliver();
      if (queue.length > 0) cancelTimer = this.clock.after(queue[0].due - this.clock.now(), flush);
    };
    const enqueue = (deliver: () => void) => {
      const lag = Math.max(1, (this.settings.watchLag[kind] ?? 0) * this.jitter());
      queue.push({ due: this.clock.now() + lag, deliver });
      cancelTimer ??= this.clock.after(lag, flush);
    };
    const open = () =>
      this.cluster.watch(
        kind,
        namespace,
        trim,
        {
          ...to,
          listed: (listing) => enqueue(() => to.listed(listing)),
          changed: (item) => enqueue(() => to.changed(item)),
          deleted: (item) => enqueue(() => to.deleted(item)),
        },
        only,
      );
    let close = open();
    const watch: Watch = {
      kind,
      flush,
      relist() {
        close();
        queue = [];
        to.interrupted(new ClusterError('too old resource version', 410));
        close = open();
      },
    };
    this.watches.add(watch);
    return () => {
      close();
      queue = [];
      this.watches.delete(watch);
    };
  };
}

function purposeOf(patch: Patch): Purpose | undefined {
  const operation = Array.isArray(patch) ? patch.find(({ path }) => path === '/operation')?.value : patch.operation;
  return operation ? readOperationId(operation)?.purpose : undefined;
}
