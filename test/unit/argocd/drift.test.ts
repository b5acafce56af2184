import { trimApplication } from '../../../server/argocd/application/member';

const source = { repoURL: 'https://git.example.com/fleet.git', path: 'web' };
const ENDED = '2026-01-01T00:00:00Z';
const KINDS = { web: { group: 'apps', kind: 'Deployment' }, once: { group: 'batch', kind: 'Job' } };

/** An Application that was last synced at r1. `differs` names its resources that are OutOfSync at `head`. */
function version(head, differs = [], { health = 'Healthy', reconciledAt = '2026-01-01T01:00:00Z' } = {}) {
  return {
    metadata: { name: 'web', uid: 'uid' },
    spec: { source },
    status: {
      sync: { revision: head, status: differs.length > 0 ? 'OutOfSync' : 'Synced', comparedTo: { source } },
      health: { status: health },
      reconciledAt,
      resources: Object.entries(KINDS).map(([name, kind]) => ({
        ...kind,
        name,
        status: differs.includes(name) ? 'OutOfSync' : 'Synced',
      })),
      history: [{ id: 1, revision: 'r1', source }],
      operationState: {
        phase: 'Succeeded',
        finishedAt: ENDED,
        operation: { sync: { revision: 'r1' } },
        syncResult: { revision: 'r1', source },
      },
    },
  };
}

const seen = (...versions) => versions.reduce((previous, next) => trimApplication(next, previous), undefined);
const JUST_SYNCED = { reconciledAt: ENDED };

test.each([
  ['an edit after an unrelated commit', [version('r2'), version('r2', ['web'])], true, true],
  ['a commit', [version('r1'), version('r2', ['web'])], false, false],
  ['an edit, and then a commit', [version('r1'), version('r1', ['web']), version('r2', ['web'])], false, true],
  ['a difference that was there at first sight', [version('r2', ['web'])], false, false],
  [
    'a revert that shows once the cache has caught up with a sync',
    [version('r2', [], JUST_SYNCED), version('r2', ['web'], JUST_SYNCED)],
    false,
    false,
  ],
])('%s', (_, versions, wasInSync, isEdited) => {
  expect(seen(...versions).drift).toMatchObject({ wasInSync, isEdited });
});

test.each([
  ['unrelated commits', [version('r1'), version('r2'), version('r2'), version('r3')], ['r1', 'r2', 'r3']],
  ['a change and its revert', [version('r1'), version('r2', ['web']), version('r3')], ['r3']],
  ['an edit that a commit takes up', [version('r2'), version('r2', ['web']), version('r3')], ['r3']],
  ['a status that may be from before the last sync', [version('r2', [], JUST_SYNCED), version('r3')], ['r3']],
])('the revisions at which it is known to be Synced, after %s', (_, versions, revisions) => {
  expect(seen(...versions).drift.syncedAt.flat()).toEqual(revisions);
});

test('what was known of an Application is not known of its namesake', () => {
  const namesake = { ...version('r2', ['web']), metadata: { name: 'web', uid: 'other' } };
  expect(seen(version('r2'), namesake).drift).toMatchObject({ wasInSync: false, isEdited: false });
});

test.each([
  ['is missing at the deployed revision', [version('r1', ['once'])], 'Synced'],
  ['stays missing through a commit', [version('r1', ['once']), version('r2', ['once'])], 'Synced'],
  ['goes after an unrelated commit', [version('r2'), version('r2', ['once'])], 'Synced'],
  ['is changed by a commit', [version('r1'), version('r2', ['once'])], 'OutOfSync'],
])('a Job that %s', (_, versions, status) => {
  expect(seen(...versions).comparison).toMatchObject({ status, reported: 'OutOfSync' });
});

test('a Job whose going ends the Degraded has failed', () => {
  const degraded = version('r1', [], { health: 'Degraded' });
  expect(seen(degraded, version('r1', ['once']), version('r2', ['once'])).drift.hasFailedJob).toBe(true);
  expect(seen(degraded, version('r1', ['once'], { health: 'Degraded' })).drift.hasFailedJob).toBe(false);
  expect(seen(version('r1'), version('r1', ['once'])).drift.hasFailedJob).toBe(false);
});
