import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { SimulatedArgoCd } from '../../../server/demo/argocd/argocd';
import { follow } from '../../../server/demo/argocd/requests';
import { SimulatedGit } from '../../../server/demo/git';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { systemClock, type Clock } from '../../../server/runtime/clock';
import { createLogger } from '../../../server/runtime/logger';
import type { WaveRollout } from '../../../server/store/objects';
import { startBackend, type Backend } from './backend';
import { NAMESPACE } from './fleet';
import { Traffic } from './traffic';

/** A Deployment takes just long enough for Argo CD to report it as Progressing. */
const FAST = { queue: 0, compare: 0, apply: 0, workload: 2, cacheLag: 0, setPass: 0, setPatch: 0 };
/** Milliseconds without a request, after which the backend counts as settled. */
const QUIET = 1500;
const PATIENCE = 180_000;

/** A timer of 0 ms takes 1 ms, which adds up over a fleet that goes one at a time. */
const eagerClock: Clock = {
  now: systemClock.now,
  after(milliseconds, callback) {
    if (milliseconds > 0) return systemClock.after(milliseconds, callback);
    const immediate = setImmediate(callback);
    return () => clearImmediate(immediate);
  },
};

/** Git, the cluster and the simulated Argo CD in this process, in real time, and the backend in another. */
export class World {
  readonly git = new SimulatedGit();
  readonly cluster = new MemoryCluster(eagerClock, () => randomUUID());
  /** Emits what really happens in Argo CD, each `Truth` under its type. */
  readonly truths = new EventEmitter();
  readonly argocd = new SimulatedArgoCd({
    cluster: this.cluster,
    namespace: NAMESPACE,
    git: this.git,
    clock: eagerClock,
    log: createLogger('warn'),
    pace: FAST,
    tell: (truth) => this.truths.emit(truth.type, truth),
  });
  /** Each scope's newest rollout. */
  readonly latest = new Map<string, WaveRollout>();
  /** How often each Application has been synced. */
  readonly syncs = new Map<string, number>();
  traffic = new Traffic();
  backend?: Backend;

  constructor() {
    this.truths.on('accepted', ({ name }) => {
      this.syncs.set(name, (this.syncs.get(name) ?? 0) + 1);
    });
    follow(this.cluster, 'WaveRollout', NAMESPACE, (_name, _previous, rollout) => {
      if (rollout && rollout.spec.number >= (this.latest.get(rollout.spec.scope)?.spec.number ?? 0)) {
        this.latest.set(rollout.spec.scope, rollout);
      }
    });
  }

  /** Takes the place of the backend that runs, if one does. `name` is that of its profile. */
  async startBackend(name: string, options = {}) {
    await this.backend?.stop();
    const where = { argocdNamespace: NAMESPACE, namespaces: [NAMESPACE] };
    this.traffic = new Traffic();
    this.backend = startBackend(name, { ...where, ...options }, this.cluster, (request) => this.traffic.count(request));
    await this.until('the backend to be ready', () => this.backend.isReady());
  }

  /** Waits until the backend has done all that it wants to, and counts its traffic afresh from then. */
  async settle() {
    const since = performance.now();
    await this.until('the backend to settle', async () => {
      // Its answer shows that it is not silent because it is busy.
      await this.backend.isReady();
      return performance.now() - Math.max(since, this.traffic.lastAt) > QUIET;
    });
    const { traffic } = this;
    this.traffic = new Traffic();
    return traffic;
  }

  /** Patience starts afresh whenever `progress` gives something new. */
  async until(what: string, condition: () => unknown, progress: () => unknown = () => undefined) {
    let [seen, since] = [progress(), performance.now()];
    while (!(await condition())) {
      if (this.backend?.isRunning() === false) throw new Error(`Waited for ${what}, but the backend exited.`);
      if (progress() !== seen) [seen, since] = [progress(), performance.now()];
      if (performance.now() - since > PATIENCE) throw new Error(`Waited in vain for ${what}.`);
      await delay(50);
    }
  }
}

export async function inWorld<T>(use: (world: World) => Promise<T>) {
  const world = new World();
  try {
    const metadata = { namespace: NAMESPACE, name: 'default' };
    await world.cluster.create('AppProject', { apiVersion: 'argoproj.io/v1alpha1', kind: 'AppProject', metadata });
    return await use(world);
  } finally {
    world.argocd.stop();
    await world.backend?.stop();
  }
}
