import { keptIn, readOperationId } from '../../../server/argocd/application/operation-id';
import { operationRequest } from '../../../server/argocd/application/operation-request';
import { sourcesFingerprint } from '../../../server/argocd/sources';

const source = { repoURL: 'https://git.example.com/fleet.git', path: 'web' };
const order = (purpose, pins = ['r2']) => ({
  id: { rollout: 'rollout-uid', member: 'member-uid', purpose, attempt: 1 },
  pins,
  prune: true,
  description: 'why',
});

test('a sync carries the pin, the source and our id, counts as automated, and is tried again five times', () => {
  const request = operationRequest({ source }, order('sync'));
  expect(request).toMatchObject({ initiatedBy: { automated: true }, retry: { limit: 5 } });
  expect(request.sync).toEqual({ revision: 'r2', source, prune: true, syncOptions: [] });
  expect(readOperationId(request)).toEqual(order('sync').id);
});

test('a list of one source is multi-source', () => {
  const { sync } = operationRequest({ sources: [source] }, order('sync'));
  expect(sync).toEqual({ revisions: ['r2'], sources: [source], prune: true, syncOptions: [] });
});

test("a sync has the Application's options and retry, but never refresh, which would drop the pins", () => {
  const syncPolicy = { syncOptions: ['ServerSideApply=true'], retry: { limit: 2, refresh: true } };
  const request = operationRequest({ source, syncPolicy }, order('sync'));
  expect(request.sync.syncOptions).toEqual(['ServerSideApply=true']);
  expect(request.retry).toEqual({ limit: 2 });
});

const resource = (name, rest?) => ({ group: 'apps', kind: 'Deployment', namespace: 'web', name, ...rest });
const JOB = { group: 'batch', kind: 'Job' };
const OPTIONS = { syncOptions: ['CreateNamespace=true', 'ServerSideApply=true', 'ApplyOutOfSyncOnly=true'] };

test('a probe applies only what differs, and leaves out hooks, Jobs and what would wait for a confirmation', () => {
  const resources = [
    resource('web'),
    resource('hook', { hook: true }),
    resource('once', JOB),
    resource('guarded', { requiresPruning: true, requiresDeletionConfirmation: true }),
  ];
  const request = operationRequest({ source, syncPolicy: OPTIONS }, order('probe'), { resources });
  const syncOptions = ['ServerSideApply=true', 'ApplyOutOfSyncOnly=true'];
  expect(request.sync).toEqual({ revision: 'r2', source, resources: [resource('web')], syncOptions });
  expect(request.retry).toBeUndefined();
});

test.each(['probe', 'heal', 'prune'])('a %s of no resource is refused, since Argo CD would sync all', (purpose) => {
  expect(() => operationRequest({ source }, order(purpose), {})).toThrow('no resource');
});

test('a sync that is to prune later prunes nothing, and lists everything', () => {
  const { sync } = operationRequest({ source, syncPolicy: OPTIONS }, { ...order('sync'), prune: 'later' });
  expect(sync).toMatchObject({ prune: false, syncOptions: ['CreateNamespace=true', 'ServerSideApply=true'] });
});

test('pruning names only what the last sync left over', () => {
  const resources = [resource('web', { status: 'Synced' }), resource('old', { status: 'PruneSkipped' })];
  const { sync } = operationRequest({ source }, order('prune'), { operationState: { syncResult: { resources } } });
  expect(sync).toMatchObject({ prune: true, resources: [resource('old')] });
});

test('an operation carries on the spared leftovers that are still there', () => {
  const spared = ['kept', 'gone'].map((name) => resource(name, { message: 'ignored (no prune)' }));
  const resources = [resource('kept', { requiresPruning: true })];
  const status = { resources, operationState: { syncResult: { resources: spared } } };
  const operation = operationRequest({ source }, order('sync'), status);
  expect(keptIn({ operation })).toEqual(['apps/Deployment/web/kept']);
});

test('a repair names only the resources that differ, and neither prunes nor retries', () => {
  const resources = [
    resource('drifted', { status: 'OutOfSync' }),
    resource('current', { status: 'Synced' }),
    resource('leftover', { status: 'OutOfSync', requiresPruning: true }),
    resource('hook', { status: 'OutOfSync', hook: true }),
    resource('once', { ...JOB, status: 'OutOfSync' }),
  ];
  const request = operationRequest({ source }, order('heal'), { resources });
  expect(request.sync).toEqual({ revision: 'r2', source, resources: [resource('drifted')], syncOptions: [] });
  expect(request.retry).toBeUndefined();
});

describe('a rollback', () => {
  const old = { ...source, path: 'old' };
  const backTo = (sources, pins = ['r1']) => ({ ...order('sync', pins), pastSources: sourcesFingerprint(sources) });

  test("has the history entry's source, not the spec's", () => {
    const { sync } = operationRequest({ source }, backTo([old]), { history: [{ source: old }, { source }] });
    expect(sync).toMatchObject({ revision: 'r1', source: old });
  });

  test("has the entry's several sources although the spec now has one", () => {
    const history = [{ source: { repoURL: '' }, sources: [old, source] }];
    const { sync } = operationRequest({ source }, backTo([old, source], ['r1', 'v1']), { history });
    expect(sync).toEqual({ revisions: ['r1', 'v1'], sources: [old, source], prune: true, syncOptions: [] });
  });

  test('keeps the null Helm values that the history has lost', () => {
    const [spec, past] = [{ a: 1, b: null }, { a: 1 }].map((valuesObject) => ({ ...source, helm: { valuesObject } }));
    expect(operationRequest({ source: spec }, backTo([past]), { history: [{ source: past }] }).sync.source).toEqual(
      spec,
    );
  });

  test("is refused, not sent with the spec's source, once the entry is gone", () => {
    expect(() => operationRequest({ source }, backTo([old]), { history: [{ source }] })).toThrow('no longer has');
  });
});
