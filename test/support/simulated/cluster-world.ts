import { randomBytes, randomUUID } from 'node:crypto';
import { request } from 'undici';
import { REFRESH, SET_REFRESH, type KubeObject } from '../../../server/argocd/objects';
import { follow } from '../../../server/demo/argocd/requests';
import { connect } from '../../../server/kube/connect';
import { systemClock } from '../../../server/runtime/clock';
import { backendClient, type Ask } from '../backend-client';
import { AS_ADMIN } from '../backend-process';
import type { ControlPlane } from '../control-plane';
import { serveEndpoints } from '../endpoint-server';
import { createReplica } from '../replica';
import { horizon, inRealTime } from './real-time';
import { createStage } from './stage';
import { worldOn } from './stage-world';

const PACE = { apply: 100, workload: 400, hook: 200, hydrate: 100, cacheLag: 50, compare: 40 };

interface ClusterWorldOptions {
  /** One per replica. By default there is one, which reaches the API server directly. */
  kubeconfigs?: (namespace: string) => Promise<string[]>;
  args?: string[];
}

/** The backend's own process on a real API server, with the simulated Argo CD, in a namespace of their own. */
export async function createClusterWorld(
  controlPlane: ControlPlane,
  { kubeconfigs, args: more = [] }: ClusterWorldOptions = {},
) {
  const namespace = `world-${randomBytes(4).toString('hex')}`;
  const kubeconfig = await controlPlane.prepareNamespace(namespace, { readsClusters: true });
  const cluster = connect({ kubeconfig: controlPlane.adminKubeconfig(namespace) });
  const stage = await createStage({ cluster, clock: systemClock, namespace, horizon, pace: PACE });
  const secret = randomUUID();
  const endpoints = await serveEndpoints(stage.callLog, controlPlane.folder);
  const args = [`--config=${endpoints.config}`, ...more];
  const files = (await kubeconfigs?.(namespace)) ?? [kubeconfig];
  const replicas = await Promise.all(
    files.map((file) => createReplica({ kubeconfig: file, secret, args: ['--cluster-secrets', ...args] })),
  );
  let requests = 0;
  let isBackendCurrent = true;

  // Only the source hydrator also asks for a refresh by annotation. Any other that appears is a write of the backend's.
  const watches = (
    [
      ['Application', REFRESH],
      ['ApplicationSet', SET_REFRESH],
    ] as const
  ).map(([kind, annotation]) =>
    follow(cluster, kind, namespace, (name, previous, next) => {
      const valueIn = (object?: KubeObject) => object?.metadata.annotations?.[annotation];
      if (valueIn(next) !== undefined && valueIn(next) !== valueIn(previous) && !next.spec?.sourceHydrator)
        stage.observe({ type: 'wrote', kind, name });
    }),
  );

  /** Takes the replicas in turn, as a Service would. */
  const askNext = async (set: string, ...[application, route, body]: Parameters<Ask>) => {
    const up = replicas.filter((replica) => replica.isUp());
    const response = await request(`${up[requests++ % up.length].url}/api/v1/sets/${namespace}/${set}${route}`, {
      method: body ? 'POST' : 'GET',
      headers: {
        ...AS_ADMIN,
        'Waves-Proxy-Secret': secret,
        'Argocd-Application-Name': `${namespace}:${application}`,
        'Content-Type': 'application/json',
      },
      body: body && JSON.stringify(body),
      reset: true,
      headersTimeout: 20_000,
    });
    return { status: response.statusCode, text: await response.body.text() };
  };
  // Argo CD's proxy answers 502 for a backend that has died.
  const clientOf = (set: string) =>
    backendClient(
      (...parts) => askNext(set, ...parts).catch((error) => ({ status: 502, text: String(error) })),
      () => stage.argocd.sets.applicationsOf(set).slice(0, 1),
      () => isBackendCurrent,
    );

  const world = worldOn(stage, {
    backend: 'cluster',
    // An API server takes Events only in a namespace that exists, and worlds that run together have Jobs of one name.
    destinationNamespace: namespace,
    async startBackend({ readsClusters = true, program } = {}) {
      isBackendCurrent = program === undefined;
      const config = `--config=${program ? endpoints.releasedConfig : endpoints.config}`;
      const own = [...(readsClusters ? ['--cluster-secrets'] : []), config, ...more];
      for (const replica of replicas) await replica.start(own, program);
    },
    async stopBackend() {
      await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
    },
    view: (set, lane) => clientOf(set).view(lane),
    history: (set) => clientOf(set).history(),
    act: (set, command) => clientOf(set).act(command),
    log: () => replicas.map((replica) => replica.log().slice(-1500)).join('\n'),
    writes: () => controlPlane.writes(namespace),
    ...inRealTime,
    async disconnect() {
      for (const watch of watches) watch.stop();
      await Promise.all([cluster.close(), endpoints.stop()]);
    },
  });
  try {
    await world.startBackend();
  } catch (error) {
    await world.close();
    throw error;
  }
  return { ...world, stage, namespace, secret, replicas };
}
