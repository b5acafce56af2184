import { trimApplication } from '../../../server/argocd/application/member';
import { isAboutToApply, mayLagBehind } from '../../../server/engine/relations/parent';

const [OLD, NEW] = ['a', 'b'].map((digit) => digit.repeat(40));
const source = { repoURL: 'https://git.example.com/apps', path: 'sets', targetRevision: 'main' };
const X = { group: 'argoproj.io', kind: 'ApplicationSet', namespace: 'argocd', name: 'x' };

/** A parent that was last compared with NEW. `sync` is its latest operation. */
function parentOf({ auto = true, status = 'OutOfSync', sync, resource, owner, conditions }) {
  const { phase, revision = NEW, applied = false, result, dryRun } = sync ?? {};
  const operation = { sync: { revision, dryRun } };
  return trimApplication({
    metadata: {
      name: 'root',
      namespace: 'argocd',
      ownerReferences: owner && [{ kind: 'ApplicationSet', name: owner }],
    },
    spec: { source, syncPolicy: auto ? { automated: {} } : {} },
    operation: phase === 'Running' ? operation : undefined,
    status: {
      conditions,
      sync: { revision: NEW, comparedTo: { source } },
      resources: [{ ...X, status, ...resource }],
      operationState: sync && {
        phase,
        operation,
        syncResult: { revision, resources: applied ? [{ ...X, status: result }] : [] },
      },
    },
  });
}

test.each([
  ['its sync has yet to reach the set', { auto: false, sync: { phase: 'Running' } }, true],
  ['its sync has applied the set and runs on', { sync: { phase: 'Running', applied: true } }, false],
  ['its sync will leave the set as it is', { status: 'Synced', sync: { phase: 'Running' } }, false],
  [
    'its sync is of another revision than its status',
    { status: 'Synced', sync: { phase: 'Running', revision: OLD } },
    true,
  ],
  ['auto-sync is about to start', { sync: { phase: 'Succeeded', revision: OLD, applied: true } }, true],
  ['auto-sync has applied the set at that revision', { sync: { phase: 'Failed', applied: true } }, false],
  ['its sync has failed before the set', { auto: false, sync: { phase: 'Failed' } }, true],
  ['its sync has failed at the set', { sync: { phase: 'Failed', applied: true, result: 'SyncFailed' } }, true],
  ['its sync has failed, and had no change for the set', { status: 'Synced', sync: { phase: 'Failed' } }, false],
  ['auto-sync has nothing to sync', { status: 'Synced', sync: { phase: 'Succeeded', revision: OLD } }, false],
  ['it cannot render', { conditions: [{ type: 'ComparisonError' }] }, false],
  ['only a person syncs it', { auto: false }, false],
  ['it makes a dry run', { auto: false, sync: { phase: 'Running', dryRun: true } }, false],
  ['the set is to be pruned', { resource: { requiresPruning: true } }, false],
  ["the set is another namespace's", { resource: { namespace: 'other' } }, false],
])('a parent is awaited or not when %s', (_, state, isAwaited) => {
  expect(isAboutToApply({ set: 'x', parent: parentOf(state) })).toBe(isAwaited);
});

test('only an auto-synced parent of no set, at another revision of a pinned stream, is refreshed', () => {
  const [stream] = parentOf({}).streams;
  const pinned = (revision) => new Map([[stream.key, { ...stream, revision }]]);
  expect(mayLagBehind(parentOf({}), pinned(OLD))).toBe(true);
  expect(mayLagBehind(parentOf({}), pinned(NEW))).toBe(false);
  expect(mayLagBehind(parentOf({}), new Map())).toBe(false);
  expect(mayLagBehind(parentOf({ auto: false }), pinned(OLD))).toBe(false);
  expect(mayLagBehind(parentOf({ owner: 'roots' }), pinned(OLD))).toBe(false);
});
