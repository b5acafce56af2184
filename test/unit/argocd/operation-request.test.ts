import { readOperationId } from '../../../server/argocd/operation-id';
import { operationRequest } from '../../../server/argocd/operation-request';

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
