import { trimApplication } from '../../../server/argocd/application/member';
import { isSameOperation } from '../../../server/argocd/application/operation';
import { isNewerVersion, shortName } from '../../../server/argocd/identity';
import { areSameRevisions, streamOf } from '../../../server/argocd/sources';
import { excerpt } from '../../../server/common/text';

const SHA = 'a1'.repeat(20);
const source = { repoURL: 'https://git.example.com/fleet.git', path: 'web', targetRevision: 'main' };
const destination = { server: 'https://kubernetes.default.svc', namespace: 'web' };

const trim = ({ spec = {}, metadata = {}, ...rest } = {}) =>
  trimApplication({
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { name: 'web', ...metadata },
    spec: { source, destination, ...spec },
    ...rest,
  });
const withValues = (valuesObject) => ({ source: { ...source, helm: { valuesObject } } });

describe('the spec fingerprint', () => {
  test.each([
    ['the default project', { project: 'default' }],
    ['an empty Helm block', { source: { ...source, helm: { parameters: [] } } }],
    ['directory.recurse: false', { source: { ...source, directory: { recurse: false } } }],
    ['an empty sync policy', { syncPolicy: {} }],
    ['the history limit', { revisionHistoryLimit: 3 }],
  ])('ignores %s', (_, spec) => expect(trim({ spec }).spec).toBe(trim().spec));

  test.each([
    ['a sync option', { syncPolicy: { syncOptions: ['CreateNamespace=true'] } }, {}],
    ['auto-sync', { syncPolicy: { automated: {} } }, {}],
    ['the destination', { destination: { ...destination, namespace: 'other' } }, {}],
    ['one source written as a list', { source: undefined, sources: [source] }, {}],
    ['a Helm value that is false', withValues({ a: 1, b: false }), withValues({ a: 1 })],
    ['a Helm value that is null', withValues({ a: 1, b: null }), withValues({ a: 1 })],
  ])('notices %s', (_, spec, before) => expect(trim({ spec }).spec).not.toBe(trim({ spec: before }).spec));
});

test.each([
  [{}, true],
  [{ enabled: true }, true],
  [{ enabled: false, prune: true }, false],
  [null, false],
])('automated: %j means auto-sync %s', (automated, autoSync) => {
  expect(trim({ spec: { syncPolicy: { automated } } }).autoSync).toBe(autoSync);
});

describe('a comparison', () => {
  const compared = (spec, comparedTo) =>
    trim({ spec, status: { sync: { revision: SHA, comparedTo: { destination, ...comparedTo } } } }).comparison;

  test('is outdated after the spec changes', () => {
    expect(compared({}, { source }).current).toBe(true);
    expect(compared(withValues({ a: 2 }), withValues({ a: 1 })).current).toBe(false);
  });

  test('is current although Argo CD lost a null from the Helm values', () => {
    expect(compared(withValues({ a: 1, b: null }), withValues({ a: 1 })).current).toBe(true);
  });

  test('of a multi-source Application ignores the singular fields', () => {
    const comparison = compared(
      { source: undefined, sources: [source] },
      { source: { repoURL: '' }, sources: [source] },
    );
    expect(comparison).toMatchObject({ current: true, revisions: [] });
  });

  test('with a hydrator is of the hydrated branch', () => {
    const sourceHydrator = {
      drySource: { repoURL: source.repoURL },
      syncSource: { path: 'web', targetBranch: 'main' },
    };
    expect(compared({ source: undefined, sourceHydrator }, { source })).toMatchObject({
      current: true,
      revisions: [SHA],
    });
  });

  test('that failed has no leftovers, although Argo CD marks every resource as one', () => {
    const resources = [{ kind: 'Deployment', name: 'web', status: 'Unknown', requiresPruning: true }];
    expect(trim({ status: { sync: { status: 'Unknown' }, resources } }).comparison.leftovers.count).toBe(0);
  });

  test('tells differences from leftovers, and leaves hooks out', () => {
    const resources = [
      { kind: 'ConfigMap', name: 'old', status: 'OutOfSync', requiresPruning: true },
      { kind: 'Job', name: 'smoke', hook: true },
    ];
    expect(trim({ status: { resources } }).comparison).toMatchObject({
      differing: { count: 0 },
      leftovers: { count: 1, names: 'ConfigMap/old' },
      rendersNothing: true,
    });
  });
});

describe('the latest operation', () => {
  const request = { sync: { revision: SHA }, initiatedBy: { username: 'admin' } };
  const running = { operation: { ...request, retry: {} }, phase: 'Running', startedAt: '2026-01-01T00:00:00Z' };

  test('is the request, not the old result that was left beside it', () => {
    const operationState = { operation: { sync: {} }, phase: 'Succeeded' };
    expect(trim({ operation: request, status: { operationState } }).operation).toMatchObject({
      phase: 'Requested',
      by: 'admin',
    });
  });

  test('stays the same one from its request to its end, but not when it is repeated', () => {
    const requested = trim({ operation: request }).operation;
    const done = trim({ status: { operationState: { ...running, phase: 'Succeeded' } } }).operation;
    const repeated = trim({
      status: { operationState: { ...running, phase: 'Succeeded', startedAt: 'later' } },
    }).operation;
    expect(isSameOperation(requested.mark, done)).toBe(true);
    expect(isSameOperation(done.mark, repeated)).toBe(false);
    expect(isSameOperation('', requested)).toBe(false);
  });

  test('has failed if its request was removed while it ran', () => {
    expect(trim({ status: { operationState: running } }).operation.phase).toBe('Failed');
  });

  test('names the hook that failed', () => {
    const resources = [{ kind: 'Job', name: 'smoke', hookType: 'PostSync', hookPhase: 'Failed', message: 'exit 1' }];
    const operationState = { ...running, phase: 'Failed', message: 'a task failed', syncResult: { resources } };
    expect(trim({ status: { operationState } }).operation.message).toBe('a task failed (Job/smoke: exit 1)');
  });
});

test('one repository is one stream however it is spelt, and its credentials are dropped', () => {
  const spelt = streamOf({ repoURL: 'https://user:token@Git.example.com/fleet/' });
  expect(spelt.key).toBe(streamOf({ repoURL: source.repoURL, targetRevision: 'HEAD' }).key);
  expect(JSON.stringify(spelt)).not.toContain('token');
  expect(spelt.key).not.toBe(streamOf(source).key);
});

test.each([
  [[SHA], [SHA.slice(0, 8)], true],
  [['1.2.3'], ['1.2.30'], false],
  [['2026010'], ['20260101'], false],
  [[SHA, 'v1'], ['v1', SHA], false],
  [[], [], false],
])('revisions %j and %j are the same: %s', (a, b, same) => expect(areSameRevisions(a, b)).toBe(same));

test('resource versions are compared as numbers', () => {
  expect([isNewerVersion('10', '9'), isNewerVersion('9', '10'), isNewerVersion('9', '9')]).toEqual([
    true,
    false,
    false,
  ]);
});

test('long names are shortened to valid ones that stay apart', () => {
  const [a, b] = ['x', 'y'].map((end) => shortName(`${'n'.repeat(45)}.${'n'.repeat(100)}${end}`, 63));
  expect(a).toMatch(/^n{45}-[0-9a-f]{16}$/);
  expect(a).not.toBe(b);
});

test('an excerpt keeps both ends and splits no character', () => {
  expect(excerpt('start' + '.'.repeat(100) + 'cause', 11)).toBe('start…cause');
  expect(excerpt('😀'.repeat(50), 11)).toBe('😀😀…😀😀');
});

test.each([
  ['the cluster does not answer', ['target', 'live'], 'Unknown'],
  ['only the head does not render', ['target'], 'Healthy'],
])('health is believed only if the live state was read: %s', (_, states, health) => {
  const conditions = states.map((state) => ({
    type: 'ComparisonError',
    message: `Failed to load ${state} state: why`,
  }));
  expect(trim({ status: { health: { status: 'Healthy' }, conditions } }).health).toBe(health);
});
