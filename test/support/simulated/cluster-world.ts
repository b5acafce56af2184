import { randomBytes } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { request } from 'undici';
import { REFRESH, SET_REFRESH, type KubeObject } from '../../../server/argocd/objects';
import { connect } from '../../../server/cluster/kubernetes/connect';
import { follow } from '../../../server/demo/argocd/requests';
import { systemClock } from '../../../server/runtime/clock';
import type { SetView } from '../../../server/view/view';
import { startBackendProcess, type BackendProcess } from '../backend-process';
import type { ControlPlane } from '../control-plane';
import { SET_NAME } from '../fleet-manifest';
import type { World } from '../world';
import { createStage } from './stage';
import { worldOn } from './stage-world';

/** Real requests have no bound, so the checker allows this long for a decision that is already on its way. */
const GRACE = 3000;
const DEFAULT_PATIENCE = 60;
const PACE = { apply: 100, workload: 400, hook: 200, cacheLag: 50, compare: 40 };

/** The backend's own process on a real API server, with the simulated Argo CD, in a namespace of their own. */
export async function createClusterWorld(controlPlane: ControlPlane): Promise<World> {
  const namespace = `world-${randomBytes(4).toString('hex')}`;
  const kubeconfig = await controlPlane.prepareNamespace(namespace);
  const cluster = connect({ kubeconfig: controlPlane.adminKubeconfig(namespace) });
  const horizon = () => ({ read: Date.now() - GRACE, watched: Date.now() - GRACE });
  const stage = await createStage({ cluster, clock: systemClock, namespace, horizon, pace: PACE });
  let backend: BackendProcess | undefined;

  // Nothing else here asks for a refresh by annotation, so each one that appears is a write of the backend's.
  const watches = (
    [
      ['Application', REFRESH],
      ['ApplicationSet', SET_REFRESH],
    ] as const
  ).map(([kind, annotation]) =>
    follow(cluster, kind, namespace, (name, previous, next) => {
      const valueIn = (object?: KubeObject) => object?.metadata.annotations?.[annotation];
      if (valueIn(next) !== undefined && valueIn(next) !== valueIn(previous))
        stage.observe({ type: 'wrote', kind, name });
    }),
  );

  async function view(): Promise<SetView | undefined> {
    const [member] = stage.argocd.applicationNames();
    if (!backend || !member) return undefined;
    const { statusCode, body } = await request(`${backend.url}/api/v1/sets/${namespace}/${SET_NAME}`, {
      headers: { 'Waves-Proxy-Secret': backend.secret, 'Argocd-Application-Name': `${namespace}:${member}` },
      reset: true,
    });
    const text = await body.text();
    if (statusCode === 200) return JSON.parse(text);
    // It has yet to hear of the set or of this member, or its watches are down.
    if ([403, 404, 503].includes(statusCode)) return undefined;
    throw new Error(`The backend answered ${statusCode}: ${text}`);
  }

  const world = worldOn(stage, {
    backend: 'cluster',
    async startBackend() {
      backend ??= await startBackendProcess({ kubeconfig });
    },
    async stopBackend() {
      const stopping = backend;
      backend = undefined;
      await stopping?.kill();
    },
    view,
    log: () => backend?.log() ?? '',
    writes: () => controlPlane.writes(namespace),
    wait: (seconds) => delay(seconds * 1000),
    async until(condition, seconds = DEFAULT_PATIENCE) {
      for (const limit = Date.now() + seconds * 1000; Date.now() < limit; await delay(50)) {
        if (await condition()) return true;
      }
      return Boolean(await condition());
    },
    async disconnect() {
      for (const watch of watches) watch.stop();
      await cluster.close();
    },
  });
  try {
    await world.startBackend();
  } catch (error) {
    await world.close();
    throw error;
  }
  return world;
}
