import { request } from 'undici';
import { connect } from '../../server/cluster/kubernetes/connect';
import { SimulatedArgoCd } from '../../server/demo/argocd/argocd';
import { sourcesOf } from '../../server/demo/argocd/requests';
import { SimulatedGit } from '../../server/demo/git';
import { render } from '../../server/demo/render';
import { systemClock } from '../../server/runtime/clock';
import { createLogger } from '../../server/runtime/logger';
import format1 from '../fixtures/format-1.json';
import { backendClient } from '../support/backend-client';
import { AS_ADMIN, startBackendProcess } from '../support/backend-process';
import { newRequest } from '../support/checker/facts';
import { startControlPlane, type ControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { REPOSITORY } from '../support/fleet-manifest';
import { restore } from '../support/restore';

/**
 * Never record a fixture again: it is what users have in their clusters. This one has a rollout that succeeded, one that
 * failed, and one in mid-run. There dev has passed, and in the approved last wave east is synced and not yet Healthy,
 * north is held, and west waits for the one slot.
 */

const namespace = 'argocd';
const stops = [];
let plane: ControlPlane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
  await plane?.stop();
});

/** Argo CD as the fixture left it. Returns the syncs that are requested from now on. */
async function startArgocd(cluster, { commits, objects }) {
  const git = new SimulatedGit();
  git.commit(REPOSITORY);
  for (const directories of commits) git.commit(REPOSITORY, { directories });
  const syncs = [];
  const tell = (truth) => {
    const { sync } = newRequest(truth) ?? {};
    if (sync && !sync.dryRun) syncs.push([truth.name, sync.revision]);
  };
  const pace = { cacheLag: 0 };
  const argocd = new SimulatedArgoCd({
    cluster,
    namespace,
    git,
    clock: systemClock,
    log: createLogger('error'),
    pace,
    tell,
  });
  stops.push(() => argocd.stop());
  for (const { metadata, spec, status } of objects.filter(({ kind }) => kind === 'Application')) {
    const { resources } = render(git, metadata.name, sourcesOf(spec), [status.history.at(-1).revision]);
    argocd.workloads.change(metadata.name, resources);
  }
  return syncs;
}

test('case 32: the objects of format 1 open whole, and their rollout goes on', async () => {
  const kubeconfig = await plane.prepareNamespace(namespace);
  const cluster = connect({ kubeconfig: plane.adminKubeconfig(namespace) });
  stops.push(() => cluster.close());
  await restore(cluster, namespace, format1.objects);
  const stored = format1.objects.filter(({ kind }) => kind === 'WaveRollout');
  const read = (name) => cluster.get('WaveRollout', { namespace, name });
  // The CRD drops any field that it does not know.
  for (const { metadata, spec, status } of stored) expect(await read(metadata.name)).toMatchObject({ spec, status });

  const syncs = await startArgocd(cluster, format1);
  const backend = await startBackendProcess({ kubeconfig });
  stops.push(backend.kill);
  const { view, history, act } = backendClient(
    async (application, route, body) => {
      const headers = {
        ...AS_ADMIN,
        'Waves-Proxy-Secret': backend.secret,
        'Argocd-Application-Name': `${namespace}:${application}`,
        'Content-Type': 'application/json',
      };
      const options = { method: body ? 'POST' : 'GET', headers, body: body && JSON.stringify(body), reset: true };
      const answer = await request(`${backend.url}/api/v1/sets/${namespace}/fleet${route}`, options);
      return { status: answer.statusCode, text: await answer.body.text() };
    },
    () => ['dev'],
  );

  const pin = stored[2].status.pins[0].revision;
  await eventually('the rollout to end', async () => (await read('fleet-3')).status.endedAt, 60);
  expect((await view()).reason.message).toBe('Every wave has succeeded: 3 passed, 3 synced; 1 held.');
  expect(syncs).toEqual([['west', pin]]);
  expect(await history()).toMatchObject({
    rollouts: [{ phase: 'Succeeded' }, { phase: 'Failed', failures: [{ about: 'dev' }] }, { phase: 'Succeeded' }],
    deeds: [
      { action: 'approve', wave: 2 },
      { action: 'hold', application: 'north', comment: 'maintenance' },
    ],
  });
  for (const { metadata, status } of stored.slice(0, 2)) expect((await read(metadata.name)).status).toEqual(status);

  // The stored approval covers north too.
  await act({ action: 'release', application: 'north' });
  await eventually('north to follow', async () => (await read('fleet-4')).status.phase === 'Succeeded', 60);
  expect(syncs.slice(1)).toEqual([['north', pin]]);
});
