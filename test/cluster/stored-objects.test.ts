import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { request } from 'undici';
import { connect } from '../../server/kube/connect';
import { systemClock } from '../../server/runtime/clock';
import { backendClient } from '../support/backend-client';
import { AS_ADMIN, startBackendProcess } from '../support/backend-process';
import { startControlPlane, type ControlPlane } from '../support/control-plane';
import { serveEndpoints } from '../support/endpoint-server';
import { eventually } from '../support/eventually';
import { argocdAsLeft, restore } from '../support/restore';
import format1Gates from '../fixtures/format-1-gates.json';
import format1Group from '../fixtures/format-1-group.json';
import format1 from '../fixtures/format-1.json';

/** Never record a fixture again: it is what users have in their clusters. */

const stops = [];
let plane: ControlPlane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
  await plane?.stop();
});

/** Restores a fixture in a namespace of its own, and starts Argo CD and the backend on it. */
async function open(fixture, namespace, args = []) {
  const kubeconfig = await plane.prepareNamespace(namespace);
  const cluster = connect({ kubeconfig: plane.adminKubeconfig(namespace) });
  stops.push(() => cluster.close());
  await restore(cluster, namespace, fixture.objects);
  const stored = fixture.objects.filter(({ kind }) => kind === 'WaveRollout');
  const read = (name) => cluster.get('WaveRollout', { namespace, name });
  // The CRD drops any field that it does not know.
  for (const { metadata, spec, status } of stored) expect(await read(metadata.name)).toMatchObject({ spec, status });

  const { syncs, stop } = argocdAsLeft(cluster, systemClock, namespace, fixture);
  stops.push(stop);
  const backend = await startBackendProcess({ kubeconfig, args });
  stops.push(backend.kill);
  const client = backendClient(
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

  return { ...client, stored, read, syncs };
}

// A rollout that succeeded, one that failed, and one in mid-run. There dev has passed, and in the approved last wave east
// is synced and not yet Healthy, north is held, and west waits for the one slot.
test('case 32: the objects of format 1 open whole, and their rollout goes on', async () => {
  const { stored, read, syncs, view, history, act } = await open(format1, 'argocd');
  const pin = stored[2].status.pins[0].revision;
  await eventually('the rollout to end', async () => (await read('fleet-3')).status.endedAt, 60);
  expect((await view()).reason.message).toBe(
    'The change is in every wave, but not in every Application: 3 passed, 3 synced; 1 behind; 1 held.',
  );
  expect(syncs).toEqual([['west', pin]]);
  expect(await history()).toMatchObject({
    rollouts: [{ phase: 'Succeeded' }, { phase: 'Failed', failures: [{ about: 'dev' }] }, { phase: 'Succeeded' }],
    deeds: [
      { action: 'approve', wave: 2 },
      { action: 'hold', application: 'north', comment: 'maintenance' },
    ],
  });
  for (const { metadata, status } of stored.slice(0, 2)) expect((await read(metadata.name)).status).toEqual(status);

  // Whoever approved was not asked about north, which was held.
  await act({ action: 'release', application: 'north' });
  await eventually('the request for approval', async () => (await view()).reason.code === 'AwaitingApproval', 60);
  await act({ action: 'approve', rollout: 'fleet-4', wave: 2 });
  await eventually('north to follow', async () => (await read('fleet-4')).status.phase === 'Succeeded', 60);
  expect(syncs.slice(1)).toEqual([['north', pin]]);
});

// A rollout that succeeded, one that failed at east, its rollback, and one in which dev bakes. Its webhook has passed,
// and west is deferred.
test('case 32: so do those with a rollback, a bake, a check and a deferral', async () => {
  const calls = [];
  const log = { receive: (call) => (calls.push(call), { reply: { status: 200, delay: 0 }, finish() {} }) };
  const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-endpoints-'));
  const endpoints = await serveEndpoints(log, folder);
  stops.push(() => rmSync(folder, { recursive: true }), endpoints.stop);
  const { stored, read, syncs, view, history, act } = await open(format1Gates, 'gates', [
    `--config=${endpoints.config}`,
  ]);
  const [released, , , pin] = stored.map(({ status }) => status.pins[0].revision);

  await eventually('the rollout to end', async () => (await read('fleet-4')).status.endedAt, 60);
  expect((await view()).reason.message).toBe(
    'The change is in every wave, but not in every Application: 2 passed, 2 synced; 1 behind; 1 deferred.',
  );
  expect(syncs).toEqual([['east', pin]]);
  await eventually('the notification', () => calls.some(({ notification }) => notification.event === 'succeeded'));
  expect(calls.filter(({ rollout }) => rollout !== 'fleet-4')).toEqual([]);
  const phases = (await history()).rollouts.map(({ phase }) => phase);
  expect(phases).toEqual(['Succeeded', 'RolledBack', 'Failed', 'Succeeded']);

  // What was released has come down through all four plans.
  await act({ action: 'rollback', rollout: 'fleet-4' });
  await eventually('the rollback to end', async () => (await read('fleet-5')).status.phase === 'RolledBack', 60);
  expect(syncs.slice(1)).toEqual(['east', 'dev'].map((name) => [name, released]));
});

// The group of `fleet` and `other` has succeeded once. In its second rollout north passed and dev was synced. Then it was
// paused, and `fleet` left it.
test('case 32: so do those of a group, and of a set that has left it', async () => {
  const { stored, read, syncs, view, act } = await open(format1Group, 'groups');
  const [released, pin] = stored.map(({ status }) => status.pins[0].revision);
  await eventually('the set to be taken up', async () => (await view())?.waves[0].applications[0].unproved);
  expect(await view()).toMatchObject({ phase: 'Paused' });

  await act({ action: 'resume' });
  await eventually('its rollout to end', async () => (await read('fleet-1'))?.status.phase === 'Succeeded', 60);
  expect((await read('fleet-1')).spec.trigger.message).toBe('shop.group-2 was cut short.');
  expect(syncs).toEqual([['east', pin]]);

  await act({ action: 'rollback', rollout: 'fleet-1' });
  await eventually('the rollback to end', async () => (await read('fleet-2')).status.phase === 'RolledBack', 60);
  expect(syncs.slice(1)).toEqual(['east', 'dev'].map((name) => [name, released]));
  // The group is still paused.
  expect(await read('shop.group-3')).toBeUndefined();
});
