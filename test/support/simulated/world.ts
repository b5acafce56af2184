import { setImmediate as nextTurn } from 'node:timers/promises';
import { startBackend, type Backend } from '../../../server/api/backend';
import type { Pace } from '../../../server/demo/argocd/context';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { stoppable } from '../../../server/demo/time';
import type { Cluster } from '../../../server/kube/cluster';
import type { Clock } from '../../../server/runtime/clock';
import { simulatedEndpoints } from './endpoints';
import { faultsOf } from './faults';
import { Network } from './network';
import { createStage } from './stage';
import { worldOn } from './stage-world';
import { VirtualClock } from './virtual-clock';

export interface SimulatedWorldOptions {
  pace?: Partial<Pace>;
  /** Gives the factor, from 0 to 1, by which each delay is shortened. */
  jitter?: () => number;
  /** The engine to run, if not the real one. */
  start?: typeof startBackend;
  /** Whether the person who acts has the override permission, as by default. */
  mayOverride?: boolean;
  /** False is an install without the permission to read cluster Secrets. */
  readsClusters?: boolean;
  /** Keeps no log of operations and no trace, which a very large fleet cannot afford. */
  lean?: boolean;
}

export type SimulatedWorld = Awaited<ReturnType<typeof createSimulatedWorld>>;

const NAMESPACE = 'argocd';
const WHERE = { argocdNamespace: NAMESPACE, namespaces: [NAMESPACE] };
const DEFAULT_PATIENCE = 3600;

/** The real controller on the in-memory cluster and the simulated Argo CD, in virtual time. */
export async function createSimulatedWorld(options: SimulatedWorldOptions = {}) {
  const { jitter = () => 1, start = startBackend } = options;
  const clock = new VirtualClock();
  const cluster = new MemoryCluster(clock);
  const network = new Network(cluster, clock, jitter, ({ kind, name, purpose }) =>
    stage.observe({ type: 'wrote', kind, name, purpose }),
  );
  const stage = await createStage({
    ...options,
    cluster,
    clock,
    namespace: NAMESPACE,
    horizon: () => network.horizon(),
  });
  let backend: { controller: Backend; crash(): void } | undefined;

  function startOn(link: Cluster, timers: Clock, readsClusters = options.readsClusters ?? true) {
    const endpoints = simulatedEndpoints(stage.callLog, clock, timers);
    return start({
      cluster: link,
      clock: timers,
      log: stage.trace.logger('backend'),
      readsClusters,
      endpoints,
      ...WHERE,
    });
  }

  function stopBackend() {
    if (backend) stage.trace.note('the backend crashes');
    backend?.crash();
    backend = undefined;
  }

  const world = worldOn(stage, {
    backend: 'simulator',
    stopBackend,
    async startBackend({ readsClusters } = {}) {
      if (backend) return;
      stage.trace.note('the backend starts');
      const link = network.connect(stopBackend);
      const timers = stoppable(clock);
      const controller = startOn(link.cluster, timers, readsClusters);
      backend = { controller, crash: () => (link.cut(), timers.stop()) };
      // A held watch or a failing network may keep it from ever being ready; the scenario finds that out.
      const limit = clock.now() + 10_000;
      while (backend && !controller.isReady() && (await clock.step(limit)));
    },
    view: async (name, lane) => backend?.controller.view({ namespace: NAMESPACE, name, lane }),
    history: async (name) => backend?.controller.history({ namespace: NAMESPACE, name }),
    /** Lets time pass until the answer comes, or the backend crashes. */
    async act(name, command) {
      const asked = backend;
      const order = { command, by: 'admin', authorize: () => ({ mayOverride: options.mayOverride ?? true }) };
      let isAnswered = false;
      const answer = asked?.controller.command({ namespace: NAMESPACE, name }, order);
      answer?.catch(() => undefined).finally(() => (isAnswered = true));
      const limit = clock.now() + 60_000;
      while (asked && backend === asked && !(await isSo(() => isAnswered)) && (await clock.step(limit)));
      if (!isAnswered) throw new Error('The backend did not answer.');
      return answer;
    },
    writes: () => network.writes,
    wait: (seconds) => clock.advance(seconds * 1000),
    async until(condition, seconds = DEFAULT_PATIENCE) {
      const limit = clock.now() + seconds * 1000;
      do if (await condition()) return true;
      while (await clock.step(limit));
      return Boolean(await condition());
    },
  });
  await world.startBackend();
  /** A second backend that also takes itself for the leader. Returns the function that kills it. */
  function startRival() {
    const timers = stoppable(clock);
    const crash = () => (link.cut(), timers.stop());
    const link = network.connect(crash);
    startOn(link.cluster, timers);
    return crash;
  }
  const isReady = () => backend?.controller.isReady() ?? false;
  return { ...world, stage, isReady, startRival, faults: faultsOf(stage.argocd, network, () => backend !== undefined) };
}

/** Asks once all promise jobs have run out. */
async function isSo(condition: () => boolean) {
  await nextTurn();
  return condition();
}
