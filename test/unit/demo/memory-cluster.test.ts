import { CLUSTER_SECRET } from '../../../server/argocd/clusters';
import { MemoryCluster } from '../../../server/demo/memory/cluster';
import { VirtualClock } from '../../support/simulated/virtual-clock';

const ref = { namespace: 'argocd', name: 'a' };
let clock, cluster, events;

function create(kind = 'Application', body = {}, metadata = {}) {
  return cluster.create(kind, {
    apiVersion: 'argoproj.io/v1alpha1',
    kind,
    metadata: { ...ref, ...metadata },
    spec: {},
    ...body,
  });
}

beforeEach(() => {
  clock = new VirtualClock();
  cluster = new MemoryCluster(clock);
  events = [];
  cluster.watch('Application', 'argocd', ({ metadata }) => metadata.resourceVersion, {
    listed: ({ items }) => events.push(`listed ${items.length}`),
    changed: (version) => events.push(`changed ${version}`),
    deleted: (version) => events.push(`deleted ${version}`),
  });
});

test('a name is taken once, and a new object of an old name has a new UID', async () => {
  const first = await create();
  await expect(create()).rejects.toMatchObject({ status: 409 });
  await cluster.delete('Application', ref);
  await expect(cluster.patch('Application', ref, {})).rejects.toMatchObject({ status: 404 });
  expect((await create()).metadata.uid).not.toBe(first.metadata.uid);
  await clock.advance(0);
  expect(events).toEqual(['listed 0', 'changed 1', 'deleted 2', 'changed 3']);
});

test('every kind of guarded write fails on an old version', async () => {
  const old = await create();
  await cluster.patch('Application', ref, { spec: { project: 'p' } });
  const { resourceVersion } = old.metadata;
  for (const write of [
    () => cluster.replace('Application', old),
    () => cluster.patch('Application', ref, { metadata: { resourceVersion }, operation: {} }),
    () =>
      cluster.patch('Application', ref, [{ op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion }]),
  ]) {
    await expect(write()).rejects.toMatchObject({ status: 409 });
  }
});

test('a write that changes nothing makes no version and no event', async () => {
  await create('Application', { spec: { project: 'p' } });
  const same = await cluster.patch('Application', ref, {
    spec: { project: 'p', source: null },
    metadata: { annotations: { a: null } },
  });
  await clock.advance(0);
  expect(same.metadata.resourceVersion).toBe('1');
  expect(events).toEqual(['listed 0', 'changed 1']);
});

test('a JSON patch prunes nulls except in Helm values, and needs the parent of what it adds', async () => {
  await create();
  const clear = { op: 'add', path: '/status/operationState', value: null };
  await expect(cluster.patch('Application', ref, [clear])).rejects.toMatchObject({ status: 422 });
  await cluster.patch('Application', ref, { status: { operationState: { phase: 'Failed' } } });
  const operation = { sync: { source: { helm: { valuesObject: { limit: null } } } } };
  const patched = await cluster.patch('Application', ref, [{ op: 'add', path: '/operation', value: operation }, clear]);
  expect([patched.status, patched.operation]).toStrictEqual([{}, operation]);
});

test('status counts towards the generation only where it is no subresource', async () => {
  await Promise.all([create(), create('ApplicationSet')]);
  const status = { conditions: [] };
  expect((await cluster.patch('Application', ref, { metadata: { labels: { a: 'b' } } })).metadata.generation).toBe(1);
  expect((await cluster.patch('Application', ref, { status })).metadata.generation).toBe(2);
  expect((await cluster.patch('ApplicationSet', ref, { status })).status).toBeUndefined();
  const set = await cluster.patch('ApplicationSet', ref, { status, spec: { generators: [] } }, 'status');
  expect([set.status, set.spec, set.metadata.generation]).toEqual([status, {}, 1]);
});

test('a finalizer keeps a deleted object until it is removed', async () => {
  await create('Application', {}, { finalizers: ['f'], labels: { owner: 'x' } });
  await cluster.deleteLabelled('Application', 'argocd', { key: 'owner', value: 'x' });
  expect((await cluster.get('Application', ref)).metadata.deletionTimestamp).toBe('2026-03-02T10:00:00Z');
  await cluster.patch('Application', ref, { metadata: { finalizers: null } });
  expect(await cluster.get('Application', ref)).toBeUndefined();
});

test('lists and watches show only the Secrets of clusters', async () => {
  const labelled = (value) => ({ labels: { [CLUSTER_SECRET.key]: value } });
  const nameOf = ({ metadata }) => metadata.name;
  const seen = [];
  await create('Secret', {}, { name: 'repository', ...labelled('repository') });
  await create('Secret', {}, labelled('cluster'));
  cluster.watch('Secret', 'argocd', nameOf, {
    listed: ({ items }) => seen.push(`listed ${items}`),
    changed: (name) => seen.push(`changed ${name}`),
    deleted: (name) => seen.push(`deleted ${name}`),
  });
  await create('Secret', {}, { name: 'password' });
  await cluster.patch('Secret', ref, { metadata: labelled(null) });
  await cluster.patch('Secret', { ...ref, name: 'repository' }, { metadata: labelled('cluster') });
  await clock.advance(0);
  expect(seen).toEqual(['listed a', 'deleted a', 'changed repository']);
  expect((await cluster.list('Secret', 'argocd', nameOf)).items).toEqual(['repository']);
});
