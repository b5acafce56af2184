import { readOperationId } from '../../../server/argocd/operation-id';
import { operationRequest } from '../../../server/argocd/operation-request';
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

test.each([
  ['probe', ['ServerSideApply=true', 'ApplyOutOfSyncOnly=true']],
  ['render', ['ServerSideApply=true']],
])('a %s is a dry run with no hooks, prune or retry', (purpose, syncOptions) => {
  const syncPolicy = {
    syncOptions: ['CreateNamespace=true', 'ServerSideApply=true', 'ApplyOutOfSyncOnly=true'],
    retry: {},
  };
  const request = operationRequest({ source, syncPolicy }, order(purpose));
  expect(request.sync).toEqual({ revision: 'r2', source, dryRun: true, syncStrategy: { apply: {} }, syncOptions });
  expect(request.retry).toBeUndefined();
});

test('a repair names only the resources that differ, and neither prunes nor retries', () => {
  const resource = (name, rest) => ({ group: 'apps', kind: 'Deployment', namespace: 'web', name, ...rest });
  const resources = [
    resource('drifted', { status: 'OutOfSync' }),
    resource('current', { status: 'Synced' }),
    resource('leftover', { status: 'OutOfSync', requiresPruning: true }),
    resource('hook', { status: 'OutOfSync', hook: true }),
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
