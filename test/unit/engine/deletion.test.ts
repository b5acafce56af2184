import { ARGOCD_FINALIZER, FINALIZER } from '../../../server/argocd/application-set/deletion';
import { trimApplicationSet } from '../../../server/argocd/application-set/set';
import { trimApplication } from '../../../server/argocd/application/member';
import { SYNC_WAVE } from '../../../server/argocd/objects';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../../server/config/config';
import { parseConfig } from '../../../server/config/parse/parse';
import { stepDeletion } from '../../../server/engine/deletion/step';
import { deletionWarnings, finalizerChange } from '../../../server/plan/deletion';

const DELETED = '2026-03-02T10:00:00Z';
const T0 = Date.parse(DELETED);
const RULES = '[{matches: dev, name: dev}, {matches: prod, name: prod}]';

function setWith({ rules = RULES, policy = 'deletion: reverse', metadata = {}, spec = {}, annotations = {} } = {}) {
  const all = { [SYNCSET_ANNOTATION]: rules, [POLICY_ANNOTATION]: policy, ...annotations };
  const object = { apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', spec };
  const set = trimApplicationSet({ ...object, metadata: { name: 'shop', annotations: all, ...metadata } });
  return { set, parsed: parseConfig(set) };
}

function application(name: string, { metadata = {}, ...rest } = {}) {
  const ownerReferences = [{ apiVersion: 'argoproj.io/v1alpha1', kind: 'ApplicationSet', name: 'shop', uid: 'shop' }];
  const object = { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', ...rest };
  return trimApplication({ ...object, metadata: { name, uid: name, ownerReferences, ...metadata } });
}

const going = (name: string, { metadata = {}, ...rest } = {}) =>
  application(name, { ...rest, metadata: { deletionTimestamp: DELETED, finalizers: [ARGOCD_FINALIZER], ...metadata } });

function stepOf({
  members = [application('dev'), application('prod')],
  seconds = 5,
  mayDelete = true,
  others = [],
  ...given
}) {
  const deleted = setWith({ ...given, metadata: { deletionTimestamp: DELETED, finalizers: [FINALIZER, ...others] } });
  const sets = [{ ...deleted, members, seenAt: T0 }];
  const step = stepDeletion({ now: T0 + seconds * 1000, sets, clusters: undefined, mayDelete });
  return {
    due: step.due.map(({ name }) => name),
    says: step.standings.get('shop')?.reason.message,
    events: step.milestones.map(({ milestone }) => milestone.reason),
    ends: step.released[0]?.milestone.reason,
    wakesAfter: (step.wakeAt - T0) / 1000,
  };
}

const blocked = (cause: string) => ({ due: [], events: ['DeletionBlocked'], says: expect.stringContaining(cause) });

test.each([
  ['the first seconds', { seconds: 4 }, { due: [], events: ['DeletionStarting'], wakesAfter: 5 }],
  ['the last wave', {}, { due: ['prod'], events: ['DeletingWave'] }],
  ['a wave that is going', { members: [application('dev'), going('prod')] }, { due: [], wakesAfter: 300 }],
  ['five minutes of that', { members: [going('prod')], seconds: 300 }, { events: ['DeletingWave', 'DeletionOverdue'] }],
  ['an earlier wave that someone else deleted', { members: [going('dev'), application('prod')] }, { due: ['prod'] }],
  ['those over a cap', { rules: '[{maxTargets: 1}]' }, { due: ['prod'], says: expect.stringContaining('maxTargets') }],
  [
    'a check that names an unknown endpoint',
    { policy: '{deletion: reverse, after: [{webhook: gone}]}' },
    { due: ['prod'] },
  ],
  ['no Application', { members: [] }, { ends: 'DeletionFinished' }],
  ['no Application yet', { members: [], seconds: 1 }, { ends: undefined, wakesAfter: 5 }],
  ['orphaning', { others: ['orphan'] }, { due: [], ends: 'DeletionOrphans' }],
  ['the foreground', { others: ['foregroundDeletion'] }, { due: [], events: ['DeletionUnordered'], ends: undefined }],
  ['the setting taken off', { policy: 'deletion: allAtOnce' }, { due: [], ends: 'DeletionUnordered' }],
  ['a slip in the setting', { policy: 'deletion: revers' }, blocked('cannot be read')],
  ['blank annotations', { rules: '', policy: '' }, blocked('cannot be read')],
  ['observe', { policy: '{deletion: reverse, mode: observe}' }, blocked('observe')],
  ['RollingSync', { spec: { strategy: { type: 'RollingSync' } } }, blocked('RollingSync')],
  ['clusters that cannot be read', { rules: '[{clusters: {selector: a=b}}]' }, blocked('an error')],
  [
    'a sync-wave that is no number',
    { members: [application('x', { metadata: { annotations: { [SYNC_WAVE]: 'one' } } })] },
    blocked('an error'),
  ],
  ['no right to delete', { mayDelete: false }, blocked('reverse-deletion')],
])('a step of a deletion: %s', (_, given, wanted) => {
  expect(stepOf(given)).toMatchObject(wanted);
});

const confirming = { resources: [{ requiresDeletionConfirmation: true }] };

test.each([
  [{}, /to be gone\.$/],
  [{ operation: { sync: {} } }, /finishes its sync/],
  [{ status: { conditions: [{ type: 'DeletionError', message: 'no route to host' }] } }, /no route to host/],
  [{ status: confirming }, /confirm/],
  [
    { status: confirming, metadata: { annotations: { 'argocd.argoproj.io/deletion-approved': DELETED } } },
    /to be gone\.$/,
  ],
  [{ metadata: { finalizers: [ARGOCD_FINALIZER, 'pre-delete-finalizer.argocd.argoproj.io'] } }, /PreDelete/],
  [{ metadata: { finalizers: ['post-delete-finalizer.argocd.argoproj.io'] } }, /delete hooks/],
  [{ metadata: { finalizers: ['example.com/backup'] } }, /finalizer example.com\/backup/],
])('an Application with %j is said to be held up by %s', (fields, words) => {
  expect(stepOf({ members: [going('prod', fields)] }).says).toMatch(words);
});

const owning = (manager: string, operation: string, finalizer: string) => ({
  finalizers: [finalizer],
  managedFields: [{ manager, operation, fieldsV1: { 'f:metadata': { 'f:finalizers': { [`v:"${finalizer}"`]: {} } } } }],
});

test.each([
  ['the setting', {}, 'add', undefined],
  ['no setting', { policy: '' }, undefined, undefined],
  [
    'a policy that keeps Applications',
    { spec: { syncPolicy: { applicationsSync: 'create-update' } } },
    undefined,
    'applicationsSync',
  ],
  ['preserved resources', { spec: { syncPolicy: { preserveResourcesOnDeletion: true } } }, 'add', 'resources stay'],
  ["a parent's own list", { metadata: owning('argocd-controller', 'Update', ARGOCD_FINALIZER) }, undefined, 'drift'],
  [
    'that list, replaced',
    { metadata: owning('argocd-application-controller', 'Update', ARGOCD_FINALIZER) },
    undefined,
    'drift',
  ],
  [
    'that list, applied on the server',
    { metadata: owning('argocd-controller', 'Apply', ARGOCD_FINALIZER) },
    'add',
    undefined,
  ],
  [
    "RollingSync's finalizer",
    { metadata: owning('argocd-applicationset-controller', 'Update', ARGOCD_FINALIZER) },
    'add',
    undefined,
  ],
  ['ours, with no setting', { policy: '', metadata: owning('argocd-waves', 'Update', FINALIZER) }, 'remove', undefined],
  [
    'ours in the manifest, with no setting',
    { policy: '', metadata: owning('kustomize-controller', 'Apply', FINALIZER) },
    undefined,
    undefined,
  ],
])('the finalizer of a set with %s', (_, given, change, warning) => {
  const { set, parsed } = setWith(given);
  expect(finalizerChange(set, parsed.config, true)).toBe(change);
  expect(deletionWarnings(set, parsed.config).map(({ message }) => message)).toEqual(
    warning ? [expect.stringContaining(warning)] : [],
  );
});
