import { reason } from '../../server/contract/reasons';
import type { ListedSet, SetList } from '../../server/contract/set-list';

const PIN = {
  repoURL: 'https://github.com/example/deploy.git',
  targetRevision: 'main',
  revision: '4f2a9c1e'.repeat(5),
};
const rolloutOf = (name: string) => ({ name, startedAt: new Date(Date.now() - 600_000).toISOString(), pins: [PIN] });
const wavesIn = (...states) =>
  states.map((state, index) => ({ name: ['dev', 'staging', 'prod'][index], weight: index, state, behind: 0 }));

export const listed = (name: string, more: Partial<ListedSet> = {}): ListedSet => ({
  namespace: 'argocd',
  name,
  attention: 'none',
  phase: 'Succeeded',
  reason: reason('Succeeded', 5, 5, ''),
  rollout: rolloutOf(`${name}-7`),
  paused: false,
  others: [],
  omitted: 0,
  waves: wavesIn('passed', 'passed', 'passed'),
  ...more,
});

const AT_GATE = {
  attention: 'waiting',
  phase: 'Waiting',
  reason: reason('AwaitingApproval', 'prod'),
  resolution: { action: 'approve', wave: 2 },
} as const;

export const SETS = [
  listed('services', {
    attention: 'failed',
    phase: 'Failed',
    reason: reason('SyncFailed', 'cart-dev', `<b>${'the hook has failed, '.repeat(30)}</b>`),
    lane: 'cart',
    lanes: 12,
    waves: wavesIn('failed', 'pending', 'pending'),
    others: [{ ...AT_GATE, lane: 'search', rollout: rolloutOf('services.search.lane-3') }],
    omitted: 2,
  }),
  listed('broken', {
    attention: 'failed',
    phase: 'Invalid',
    reason: reason('InvalidConfiguration', 'A rule has no matcher.'),
    rollout: undefined,
    waves: [],
  }),
  listed('shop', { ...AT_GATE, waves: wavesIn('passed', 'passed', 'waiting') }),
  listed('billing', {
    attention: 'paused',
    phase: 'RolledBack',
    reason: reason('RolledBack', 'billing-6', 2, ''),
    paused: true,
    waves: wavesIn('passed'),
  }),
  listed(`a-${'very-long-'.repeat(8)}name`, {
    attention: 'progressing',
    phase: 'Running',
    reason: reason('Comparing', 'api-dev'),
    group: 'platform',
    waves: wavesIn('running', 'pending'),
  }),
  listed('edge', { behind: 2, reason: reason('Succeeded', 3, 3, ', 2 held', true) }),
  listed('blog'),
];

export const listOf = (sets: ListedSet[], more: Partial<SetList> = {}): SetList => ({
  phase: 'Succeeded',
  sets,
  offset: 0,
  matching: sets.length,
  total: sets.length,
  needPerson: sets.filter(({ attention }) => ['failed', 'waiting', 'paused'].includes(attention)).length,
  unread: 0,
  ...more,
});
