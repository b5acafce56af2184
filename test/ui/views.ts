/** A view for each state that the tab can be in. */

export const R1 = '1111111aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa';
export const R2 = '2222222bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb';
export const NOW = Date.parse('2030-01-01T12:01:05Z');

export const reason = (message) => ({ code: 'example', message });

export const application = (name, state, rest = {}) => ({
  name,
  state,
  synced: ['syncing', 'verifying', 'passed', 'failed'].includes(state),
  unproved: false,
  placedBy: 'rule 1',
  sync: state === 'passed' ? 'Synced' : 'OutOfSync',
  health: 'Healthy',
  cluster: 'eu-1',
  from: [R1],
  to: state === 'idle' ? [] : [R2],
  ...rest,
});

const wavesOf = (...waves) =>
  waves.map(([name, state, applications], index) => ({
    name,
    weight: index + 1,
    state,
    maxParallel: 2,
    waitFor: 'healthy',
    applications,
  }));

const threeWaves = (state, canary) =>
  wavesOf(
    ['dev', 'passed', [application('shop-dev', 'passed', { cluster: 'https://kubernetes.default.svc' })]],
    ['canary', state, [canary]],
    ['prod', 'pending', ['eu', 'us', 'ap'].map((region) => application(`shop-prod-${region}`, 'pending'))],
  );

const plan = wavesOf(
  ['dev', 'idle', [application('shop-dev', 'idle')]],
  ['prod', 'idle', [application('shop-prod', 'idle')]],
);

const withoutRollout = (phase, message, rest = {}) => ({
  namespace: 'argocd',
  name: 'shop',
  managed: true,
  paused: false,
  phase,
  reason: reason(message),
  newerChange: false,
  waves: [],
  leftOut: [],
  newcomers: [],
  diagnostics: [],
  ...rest,
});

const open = (phase, message, rest = {}, rollout = {}) =>
  withoutRollout(phase, message, {
    rollout: {
      name: 'shop-7',
      number: 7,
      phase,
      reason: reason(message),
      trigger: reason('shop-dev has a new revision.'),
      startedAt: '2030-01-01T12:00:00Z',
      pins: [{ repoURL: 'https://git.example.com/shop.git', targetRevision: 'main', revision: R2 }],
      ...rollout,
    },
    waves: threeWaves('running', application('shop-canary', 'syncing', { unproved: true, health: 'Progressing' })),
    ...rest,
  });

const ended = (phase, message, waves) => open(phase, message, { waves }, { endedAt: '2030-01-01T12:00:42Z' });

const MARKUP = '<img src=x onerror=alert(1)>';
const marked = (what) => `${MARKUP}${what}`;

export const VIEWS = {
  unmanaged: withoutRollout('Unmanaged', 'The set has no waves annotation.', { managed: false }),
  invalid: withoutRollout('Invalid', 'The annotations have an error, so nothing starts.', {
    diagnostics: [{ severity: 'error', code: 'unknown-field', message: 'Line 2: unknown field "wieght".' }],
  }),
  observing: withoutRollout('Observing', 'The mode is observe, so nothing is synced.', { waves: plan }),
  idle: withoutRollout('Idle', 'Every Application is current.', { waves: plan }),
  preparing: open('Preparing', 'Waiting for the set to settle.', { waves: plan }, { pins: [] }),
  running: open('Running', 'Wave canary is syncing shop-canary.'),
  waiting: open('Waiting', 'shop-canary waits for a sync window.', {
    newerChange: true,
    waves: threeWaves('running', application('shop-canary', 'held', { reason: reason('Denied until 18:00.') })),
    newcomers: [application('shop-prod-sa', 'idle')],
    leftOut: [application('shop-sandbox', 'idle', { placedBy: 'unmatched: never' })],
  }),
  paused: open('Paused', 'The scope is paused.', {
    paused: true,
    waves: threeWaves('stopped', application('shop-canary', 'pending')),
  }),
  succeeded: ended(
    'Succeeded',
    'Every wave has passed.',
    wavesOf(
      ['dev', 'passed', [application('shop-dev', 'passed'), application('shop-old', 'dropped')]],
      ['prod', 'passed', [application('shop-prod', 'passed', { synced: false })]],
    ),
  ),
  failed: ended(
    'Failed',
    'shop-canary failed in wave canary.',
    threeWaves(
      'failed',
      application('shop-canary', 'failed', { health: 'Degraded', reason: reason('The smoke test failed.') }),
    ),
  ),
  aborted: ended(
    'Aborted',
    'The annotations were removed.',
    threeWaves('stopped', application('shop-canary', 'pending')),
  ),
  superseded: ended(
    'Superseded',
    'A spec has changed.',
    threeWaves('stopped', application('shop-canary', 'verifying')),
  ),
  autoSync: open('Running', 'Wave canary is syncing.', {
    diagnostics: [
      ...[1, 2, 3].map((n) => ({ severity: 'warning', code: 'example', message: `Rule ${n} matches nothing.` })),
      { severity: 'warning', code: 'auto-sync', message: 'shop-prod-eu has auto-sync. Set automated.enabled: false.' },
    ],
  }),
  multiSource: open(
    'Running',
    'Wave canary is syncing.',
    { waves: threeWaves('running', application('shop-canary', 'syncing', { from: ['1.4.0'], to: ['1.4.0', R2] })) },
    {
      pins: [
        { repoURL: 'https://charts.example.com', chart: 'shop', targetRevision: '1.*', revision: '1.4.0' },
        { repoURL: 'git@git.example.com:values.git', targetRevision: '', revision: R2 },
      ],
    },
  ),
  big: open('Running', 'Wave prod is syncing.', {
    waves: wavesOf([
      'prod',
      'running',
      Array.from({ length: 5000 }, (_, index) =>
        application(
          `shop-${index}`,
          { 4000: 'syncing', 4999: 'failed' }[index] ?? (index < 4000 ? 'passed' : 'pending'),
        ),
      ),
    ]),
  }),
  markup: open(
    'Running',
    marked('reason'),
    {
      diagnostics: [{ severity: 'error', code: 'example', message: marked('diagnostic') }],
      waves: wavesOf([
        marked('wave'),
        'failed',
        [
          application(marked('/../name?'), 'failed', {
            reason: reason(marked('failure')),
            cluster: marked('cluster'),
            placedBy: marked('rule'),
            to: [marked('revision')],
          }),
        ],
      ]),
    },
    {
      trigger: reason(marked('trigger')),
      pins: [{ repoURL: 'javascript:alert(1)', targetRevision: marked('branch'), revision: marked('pin') }],
    },
  ),
};
