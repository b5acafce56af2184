/** A view for each state that the tab can be in, a history and a preview. */

export const R1 = '3f9c2a17d04b6e58a1c7f2093b5d8e46c0a1b2c3';
export const R2 = '8b41e07c95d2f3a6b0e1c4d7a8f9025361b7c4d5';
export const NOW = Date.parse('2030-01-01T12:01:05Z');
export const DENIAL = 'You need the sync permission on every Application of the wave.';

const STREAM = { repoURL: 'https://github.com/example/shop.git', targetRevision: 'main' };
const SYNCSET = '- name: dev\n  matches: shop-dev\n- name: prod\n  approval: true\n';
const at = (second) => new Date(Date.parse('2030-01-01T12:00:00Z') + second * 1000).toISOString();

export const reason = (message) => ({ code: 'Example', message });

const LOOKS = {
  passed: { sync: 'Synced', offers: ['hold'] },
  syncing: { health: 'Progressing', unproved: true, reason: reason('Waiting for the sync: waiting for a hook.') },
  verifying: { sync: 'Synced', health: 'Progressing', unproved: true, reason: reason('Waiting to be Healthy.') },
  failed: { sync: 'Synced', health: 'Degraded', unproved: true, reason: reason('The smoke test failed.') },
  pending: { reason: reason('Waiting for an earlier wave to pass.') },
  held: { held: true, offers: ['skip', 'release'], reason: reason('It is held until it is released.') },
  skipped: { offers: ['hold'], reason: reason('It was skipped, and nothing waits for it.') },
  deferred: { offers: ['hold'], reason: reason('It is deferred while its cluster is drained.') },
  left: { offers: ['hold'], to: [], reason: reason('It had no release before this one.') },
  dropped: { sync: 'Unknown', health: 'Missing', offers: [], reason: reason('It was deleted.') },
  idle: { sync: 'Synced', to: [], offers: ['hold'] },
};

export const application = (name, state, rest = {}) => ({
  name,
  set: 'shop',
  project: 'retail',
  state,
  held: false,
  synced: ['syncing', 'verifying', 'passed', 'failed'].includes(state),
  unproved: false,
  autoSync: false,
  placedBy: 'rule 1',
  sync: 'OutOfSync',
  health: 'Healthy',
  cluster: 'eu-1',
  streams: [0],
  runs: [['verifying', 'passed', 'failed'].includes(state) ? R2 : R1],
  from: [R1],
  to: [R2],
  offers: ['skip', 'hold'],
  ...LOOKS[state],
  ...rest,
});

const wavesOf = (...waves) =>
  waves.map(([name, state, applications, rest], index) => ({
    name,
    weight: 10 * (index + 1),
    state,
    approval: 'none',
    maxParallel: Math.max(2, Math.floor(applications.length / 4)),
    waitFor: 'healthy',
    maxFailures: 0,
    bakeSeconds: 0,
    behind: 0,
    released: [state === 'passed' ? R2 : R1],
    offers: [],
    checks: [],
    applications,
    hidden: 0,
    ...rest,
  }));

const dev = ['eu', 'us'].map((region) =>
  application(`shop-dev-${region}`, 'passed', { cluster: 'https://kubernetes.default.svc' }),
);
const prod = (state, rest?) => ['eu', 'us', 'ap'].map((region) => application(`shop-prod-${region}`, state, rest));
const canary = (state, rest?) => application('shop-canary', state, rest);

const threeWaves = (state, member, last = ['pending', prod('pending'), { approval: 'required' }]) =>
  wavesOf(['dev', 'passed', dev], ['canary', state, [member]], ['prod', ...last]);

const plan = wavesOf(
  ['dev', 'idle', [application('shop-dev', 'idle')]],
  ['prod', 'idle', [application('shop-prod', 'idle')], { approval: 'required' }],
);

const withoutRollout = (phase, message, rest = {}) => ({
  namespace: 'argocd',
  name: 'shop',
  managed: true,
  paused: false,
  phase,
  reason: reason(message),
  dependencies: [],
  inFlight: [],
  newerChange: false,
  offers: [],
  denied: {},
  streams: [STREAM],
  waves: [],
  leftOut: [],
  newcomers: [],
  hidden: 0,
  diagnostics: [],
  annotations: { syncset: SYNCSET },
  ...rest,
});

function countsOf(waves) {
  const all = waves.flatMap(({ applications }) => applications);
  const those = (...states) => all.filter(({ state }) => states.includes(state)).length;
  return {
    members: all.length - those('dropped') + waves.reduce((sum, { hidden }) => sum + hidden, 0),
    passed: those('passed'),
    failed: those('failed'),
    synced: all.filter(({ synced }) => synced).length,
    setAside: those('held', 'skipped', 'deferred'),
    behind: waves.reduce((sum, { behind }) => sum + behind, 0),
  };
}

/** The same view, with its latest rollout in flight if that is open and frozen. */
function withLatestInFlight(view) {
  const { rollout, waves, offers, reason, resolution } = view;
  if (rollout.endedAt || !rollout.counts) return view;
  const latest = {
    ...rollout,
    reason,
    wave: waves.find(({ state }) => !['passed', 'empty'].includes(state))?.weight,
    isQueued: false,
    hasOtherWaves: false,
    offers: offers.filter((action) => ['approve', 'reject', 'abort', 'rollback'].includes(action)),
    resolution: view.paused ? undefined : resolution,
  };
  return { ...view, inFlight: [latest] };
}

const open = (phase, message, { waves = threeWaves('running', canary('syncing')), ...rest } = {}, rollout = {}) =>
  withLatestInFlight(
    withoutRollout(phase, message, {
      rollout: {
        name: 'shop-7',
        number: 7,
        phase,
        reason: reason(message),
        trigger: reason('shop-dev-eu has a new target revision.'),
        startedAt: at(0),
        pins: [{ ...STREAM, revision: R2 }],
        counts: countsOf(waves),
        ...rollout,
      },
      offers: ['start', 'pause', 'abort'],
      waves,
      ...rest,
    }),
  );

const ended = (phase, message, waves, rest = {}) =>
  open(phase, message, { waves, offers: ['start', 'pause'], ...rest }, { endedAt: at(42) });

const RETRYABLE = { offers: ['start', 'pause', 'retry'], resolution: { action: 'retry' } };
const RESUMABLE = { paused: true, offers: ['resume'], resolution: { action: 'resume' } };

const NOTHING_IN_CANARY = 'No Application is in canary, so nothing was proved there.';

const AWAITING = { code: 'AwaitingApproval', message: 'Waiting for a person to approve prod.' };

const awaitingApproval = open('Waiting', AWAITING.message, {
  reason: AWAITING,
  offers: ['start', 'approve', 'reject', 'pause', 'abort'],
  resolution: { action: 'approve', wave: 30 },
  waves: threeWaves('passed', canary('passed'), [
    'waiting',
    prod('waiting', { reason: reason('Waiting for a person to approve prod.') }),
    { approval: 'awaited' },
  ]),
});

/** A rollout that is at the wave `present`, the last of whose Applications has failed. */
function fleet(sizes, present, names = sizes.map((_, index) => `ring-${index + 1}`), gates = {}) {
  const stateOf = (wave, index, size) => {
    if (wave !== present) return wave < present ? 'passed' : 'pending';
    if (index === size - 1) return 'failed';
    return ['passed', 'passed', 'verifying', 'syncing'][Math.floor((index / size) * 6)] ?? 'pending';
  };
  const waves = sizes.map((size, wave) => [
    names[wave],
    wave === present ? 'failed' : stateOf(wave),
    Array.from({ length: size }, (_, index) =>
      application(`shop-${names[wave]}-${index}`, stateOf(wave, index, size), { cluster: `edge-${index % 40}` }),
    ),
    { ...gates, ...(wave === present && { approval: 'given', approvedBy: 'release-engineer' }) },
  ]);
  return open('Running', 'The smoke test failed. Nothing more starts.', { waves: wavesOf(...waves) });
}

const answered = (second, outcome, text) => ({ at: at(second), outcome, text });
const check = (rest) => ({ when: 'after', failureLimit: 0, state: 'idle', failures: 0, ...rest });
const webhook = (rest?) => check({ when: 'before', kind: 'webhook', endpoint: 'change-board', ...rest });
export const QUERY = 'sum by (cluster) (rate(errors_total{cluster=~"${clusters}"}[5m]))';
const metric = (rest?) =>
  check({ kind: 'prometheus', endpoint: 'main', query: QUERY, max: 0.01, failureLimit: 2, ...rest });
const PERMITTED = webhook({ state: 'passed', last: answered(10, 'pass', 'HTTP 200') });
const SAMPLED = metric({ state: 'asking', failures: 1, last: answered(60, 'pass', '0.002: {cluster="eu-1"}') });
const BREACHED = metric({ state: 'failed', failures: 3, last: answered(40, 'fail', '0.083 is above 0.01') });

/** The canary has every kind of gate, and prod has some still to come. */
const gated = (state, member, checks, rest = {}) =>
  wavesOf(
    ['dev', 'passed', dev],
    [
      'canary',
      state,
      [member],
      { approval: 'given', approvedBy: 'release-engineer', bakeSeconds: 600, checks, ...rest },
    ],
    ['prod', 'pending', prod('pending'), { maxFailures: 1, bakeSeconds: 90, checks: [metric()] }],
  );

const BAKE = { bakeEndsAt: at(335) };
const UNDOES = { name: 'shop-8', number: 8, undoes: 'shop-7', trigger: reason('on-call asked for a rollback.') };

const changed = (view, change) => ({
  ...view,
  waves: view.waves.map((wave) => ({
    ...wave,
    applications: wave.applications.map((each) => ({ ...each, ...change(each) })),
  })),
});

/** A rollback would take back whatever was synced, but for `shop-dev-us`, which is new. */
const undoable = (view) =>
  changed({ ...view, offers: [...view.offers, 'rollback'] }, ({ name, synced }) => ({
    undo: synced ? (name === 'shop-dev-us' ? 'cannot' : 'yes') : undefined,
    undoTo: synced && name !== 'shop-dev-us' ? [R1] : undefined,
  }));

const back = (name, state, rest?) =>
  application(name, state, {
    runs: [state === 'passed' ? R1 : R2],
    from: [R2],
    ...(state !== 'left' && { to: [R1] }),
    ...(rest?.undo === 'yes' && { undoTo: [R1] }),
    sync: 'OutOfSync',
    ...rest,
  });

/** The same view for someone who is denied these actions, wherever they are offered. */
export function denying(view, denied) {
  const onOne = Object.fromEntries(Object.entries(denied).filter(([action]) => action !== 'override'));
  return {
    ...view,
    denied,
    inFlight: view.inFlight.map((each) => ({ ...each, denied: onOne })),
    waves: view.waves.map((wave) => ({ ...wave, denied: onOne })),
  };
}

const stop = (action, comment) => ({ action, by: 'on-call', at: at(40), comment });
const UNREACHED = { reason: { code: 'NotReached', message: 'The rollout ended before its turn.' } };

const rollingBack = open(
  'RollingBack',
  'Waiting for the sync of shop-canary.',
  {
    paused: true,
    offers: ['pause', 'abort'],
    waves: wavesOf(
      ['prod', 'passed', [back('shop-prod-eu', 'passed'), back('shop-prod-sa', 'left')]],
      ['canary', 'running', [back('shop-canary', 'syncing')]],
      ['dev', 'pending', [back('shop-dev-eu', 'pending'), back('shop-dev-us', 'pending')]],
    ),
  },
  UNDOES,
);

/** Once a rollback has ended, the waves are today's again, in their own order. */
const afterRollback = (phase, message, first, second, rest) =>
  open(
    phase,
    message,
    {
      ...RESUMABLE,
      takenBack: { rollout: 'shop-7', isReverted: false },
      waves: wavesOf(
        ['dev', ...first],
        ['canary', ...second],
        ['prod', 'idle', prod('idle', { sync: 'OutOfSync' }), { approval: 'required' }],
      ),
      ...rest,
    },
    { ...UNDOES, phase, endedAt: at(42) },
  );

/** The rollback of a large fleet, at its second step. */
function fleetGoingBack(sizes) {
  const view = fleet(sizes, 1, ['prod-eu', 'staging', 'dev']);
  return changed(
    {
      ...rollingBack,
      rollout: { ...rollingBack.rollout, counts: view.rollout.counts },
      waves: view.waves.map((wave) => ({
        ...wave,
        state: wave.state === 'failed' ? 'running' : wave.state,
        approval: 'none',
        approvedBy: undefined,
      })),
    },
    ({ name, state }) => back(name, state === 'failed' ? 'left' : state),
  );
}

/** Every wave has checks, some members are deferred, and a cap has left some Applications out. */
function gatedFleet(sizes, perSide, leftOut) {
  const checks = [...Array(perSide).fill(PERMITTED), ...Array(perSide).fill(SAMPLED)];
  const view = fleet(sizes, 2, undefined, { checks, bakeSeconds: 600, maxFailures: 2 });
  return {
    ...changed(view, ({ name }) => name.endsWith('-3') && application(name, 'deferred')),
    leftOut: Array.from({ length: leftOut }, (_, index) => application(`shop-edge-${index}`, 'idle', CAPPED)),
  };
}

const DRIFT = { code: 'Drifted', message: 'shop-canary has drifted in Deployment/shop, which selfHeal repairs.' };
const CAPPED = { placedBy: 'over maxTargets of rule 2 (canary)' };

const MARKUP = '<img src=x onerror=alert(1)>';
const marked = (what) => `${MARKUP}${what}`;
const LONG = 'payments-reconciliation-gateway-production-europe-west-4-blue-';
const CHART = { repoURL: 'https://charts.example.com', chart: 'shop', targetRevision: '1.*' };
const VALUES = { repoURL: 'git@git.example.com:values.git', targetRevision: '' };

const COMPONENTS = ['shop', 'api', 'web', 'queue', 'cache', 'search', 'mail', 'auth', 'billing', 'reports'];

/** The same view, with its Applications dealt out to the sets of a group. */
function inGroup(view, names = COMPONENTS, rest = {}) {
  let dealt = 0;
  const deal = (each) => {
    const set = names[dealt++ % names.length];
    return { ...each, set, name: each.name.replace('shop', set) };
  };
  const waves = view.waves.map((wave) => ({ ...wave, applications: wave.applications.map(deal) }));
  const all = waves.flatMap(({ applications }) => applications);
  const sets = names.toSorted().map((name) => ({
    name,
    state: 'generated',
    applications: all.filter(({ set }) => set === name).length,
  }));
  return { ...view, waves, group: { name: 'platform', sets }, ...rest };
}

export const dependency = (name, state, code?, message?, rest = {}) => ({
  name,
  namedBy: 'shop',
  state,
  reason: code && { code, message },
  awaited: 0,
  applications: [],
  ...rest,
});

const UNHEALTHY = dependency(
  'database',
  'waiting',
  'DependencyUnhealthy',
  'Waiting for every Application of database to be Healthy.',
  {
    awaited: 7,
    applications: ['eu', 'us'].map((region) => ({
      name: `database-${region}`,
      project: 'data',
      sync: 'Synced',
      health: 'Degraded',
    })),
  },
);

const AWAITING_COUNTERPART = {
  code: 'AwaitingCounterpart',
  message: 'shop-canary is waiting for its counterpart in database to be up to date and Healthy.',
};

const atStart = (why, waves, rest) =>
  open('Waiting', why.message, { reason: why, waves, ...rest }, { counts: undefined, pins: [] });
const notBegun = wavesOf(['canary', 'pending', [canary('pending')]], ['prod', 'pending', prod('pending')]);

/** Each wave of a view with what a backend would offer for it, and with the changes given by its name. */
const steerable = (view, changes = {}) => ({
  ...view,
  waves: view.waves.map((wave) => ({ ...wave, offers: ['promote', 'pause'], ...changes[wave.name] })),
});

export const HOTFIX = 'c0ffee5d04b6e58a1c7f2093b5d8e46c0a1b2c39';
const PINNED = { pinned: { revision: HOTFIX }, offers: ['promote', 'pause', 'release'] };
const PAUSED = { paused: true, offers: ['promote', 'resume'] };

/** By kind of lane: its phase, the states of its three waves, and what else is special. */
const LANE_KINDS = {
  done: ['Succeeded', ['passed', 'passed', 'passed'], {}],
  running: ['Running', ['passed', 'running', 'pending'], {}],
  failed: ['Failed', ['passed', 'failed', 'pending'], { reason: reason('The smoke test failed.'), ...RETRYABLE }],
  waiting: [
    'Waiting',
    ['passed', 'passed', 'waiting'],
    { reason: AWAITING, offers: awaitingApproval.offers, resolution: { action: 'approve', wave: 30 } },
  ],
  risky: [
    'Waiting',
    ['passed', 'passed', 'waiting'],
    {
      reason: { code: 'TakenBack', message: 'This rollout may bring a change again that was taken back.' },
      resolution: { action: 'approve', wave: 30, accept: 'shop-5' },
    },
  ],
  pinned: ['Succeeded', ['passed', 'passed', 'idle'], {}, PINNED],
};

/** The view of one lane. Its revision begins with its index, seven times. */
export function laneView(name, kind, index = 0) {
  const [phase, states, rest, ofProd] = LANE_KINDS[kind];
  const revision = String(index % 10).repeat(7) + R2.slice(7);
  const waves = ['dev', 'staging', 'prod'].map((env, place) => {
    const state = states[place];
    const own = { running: 'syncing', idle: 'deferred' }[state] ?? state;
    const revisions =
      own === 'deferred'
        ? { runs: [HOTFIX], from: [HOTFIX], to: [] }
        : { runs: [own === 'passed' ? revision : R1], to: [revision] };
    const member = application(`shop-${index}-${env}`, own, {
      ...revisions,
      ...(own === 'failed' && { sync: 'OutOfSync' }),
    });
    return [env, state, [member], { approval: env !== 'prod' ? 'none' : state === 'waiting' ? 'awaited' : 'required' }];
  });
  const rollout = {
    name: `shop.l${index}.lane-7`,
    lane: name || undefined,
    pins: [{ ...STREAM, revision }],
    endedAt: ['Succeeded', 'Failed'].includes(phase) ? at(42) : undefined,
  };
  const view = open(phase, 'All is well.', { waves: wavesOf(...waves), lane: name, ...rest }, rollout);
  return steerable(view, { prod: ofProd });
}

/** The view of all of those lanes, as the backend joins them. */
export function overviewOf(views, rest = {}) {
  const lanes = views.map(({ lane, paused, phase, reason, rollout, inFlight, newerChange, resolution, waves }) => ({
    ...{ name: lane, paused, phase, reason, rollout, inFlight, newerChange, resolution },
    waves: waves.map(({ weight, state, behind, approval, pinned }) => ({ weight, state, behind, approval, pinned })),
  }));
  const waves = views[0].waves.map((wave, place) => ({
    ...wave,
    offers: ['pause'],
    pinned: undefined,
    applications: views.flatMap(({ lane, waves }) => waves[place].applications.map((each) => ({ ...each, lane }))),
  }));
  return withoutRollout('Failed', `The set has ${lanes.length} lanes.`, { lanes, waves, offers: ['pause'], ...rest });
}

export const ODD_LANE = 'https://edge.example.com:6443/a?b=<i>&c#d';

export const LANES = [
  ['', 'done'],
  ['cart', 'waiting'],
  ['checkout', 'running'],
  [ODD_LANE, 'waiting'],
  ['payments', 'risky'],
  ['reviews', 'pinned'],
  ['search', 'failed'],
].map(([name, kind], index) => laneView(name, kind, index));

/** Every fifth waits for an approval, and the last has failed. */
export const MANY_LANES = Array.from({ length: 200 }, (_, index) => {
  const kind = index === 199 ? 'failed' : ['done', 'running', 'done', 'done', 'waiting'][index % 5];
  return laneView(`service-${String(index).padStart(3, '0')}`, kind, index);
});

const promoted = steerable(
  open(
    'Promoted',
    'The promotion has arrived in prod, and in no other wave: 3 passed.',
    {
      offers: ['start', 'pause'],
      waves: wavesOf(
        ['dev', 'idle', [application('shop-dev', 'idle')]],
        ['prod', 'passed', prod('passed', { runs: [HOTFIX], to: [HOTFIX] }), { approval: 'required' }],
      ),
    },
    { promotes: 20, endedAt: at(42), pins: [{ ...STREAM, revision: HOTFIX }] },
  ),
  { prod: PINNED },
);

/** The revision of the rollout with this number, which begins with that number. */
export const revisionOf = (number) => String(number).padStart(2, '0') + R2.slice(2);

/** An open rollout: a candidate for prod, unless `rest` says otherwise. */
export const candidate = (number, rest = {}) => ({
  ...awaitingApproval.inFlight[0],
  name: `shop-${number}`,
  number,
  pins: [{ ...STREAM, revision: revisionOf(number) }],
  ...rest,
});

const BUSY = { phase: 'Running', offers: ['abort', 'rollback'], resolution: undefined };

/** The last of them is the latest, and prod is shown as of the first. */
export function withInFlight(inFlight, rest = {}) {
  const latest = inFlight.at(-1);
  const { phase, reason, resolution } = latest;
  const [first, second, last] = awaitingApproval.waves;
  const rollout = inFlight[0].name;
  const to = inFlight[0].pins.map(({ revision }) => revision);
  const applications = last.applications.map((each) => ({ ...each, rollout, to }));
  const waves = [first, second, { ...last, rollout, applications }];
  const offers = ['start', 'pause', ...latest.offers];
  return { ...awaitingApproval, phase, reason, resolution, rollout: latest, inFlight, offers, waves, ...rest };
}

/** The latest, number 9, has ended. */
const endedAs = (phase, why) => ({ ...candidate(9), phase, reason: why, endedAt: at(42) });
const REJECTED = { code: 'RejectedBy', message: 'on-call rejected it before prod.' };

const CATCH_UP = candidate(8, {
  catchesUp: true,
  trigger: { code: 'CatchingUp', message: 'shop-prod-sa is to get the revisions that prod has released.' },
  pins: [{ ...STREAM, revision: R1 }],
});

const withCatchUp = (view) => ({
  ...view,
  inFlight: [...view.inFlight, CATCH_UP],
  waves: view.waves.with(2, {
    ...view.waves[2],
    applications: [
      ...view.waves[2].applications,
      application('shop-prod-sa', 'waiting', {
        rollout: CATCH_UP.name,
        runs: [],
        from: [],
        to: [R1],
        reason: AWAITING,
      }),
    ],
  }),
});

const IN_FLIGHT = {
  candidates: withInFlight([candidate(7), candidate(8, { isQueued: true }), candidate(9, { isQueued: true })]),
  twentyCandidates: withInFlight([
    candidate(7, { ...BUSY, approvedBy: 'on-call', reason: reason('Waiting for the sync of shop-prod-eu.') }),
    ...Array.from({ length: 20 }, (_, index) => candidate(8 + index, { isQueued: true })),
    candidate(28, { ...BUSY, wave: 20, reason: { code: 'Baking', message: 'canary is baking.' } }),
    candidate(29, { ...BUSY, wave: 20, isQueued: true, reason: reason('Waiting for shop-28 to leave canary.') }),
  ]),
  newerFailure: withInFlight([candidate(7, { newerFailure: 'shop-9' })], {
    ...RETRYABLE,
    phase: 'Failed',
    reason: reason('The smoke test failed.'),
    rollout: endedAs('Failed', reason('The smoke test failed.')),
  }),
  latestRejected: withInFlight([candidate(7)], {
    rollout: endedAs('Aborted', REJECTED),
    offers: ['start', 'pause', 'retry', 'rollback'],
    rollbackOf: 'shop-9',
    resolution: undefined,
  }),
  catchUp: withCatchUp(awaitingApproval),
};

const TWO_OF_SRE = { groups: ['sre'], count: 2 };

export const VIEWS = {
  ...IN_FLIGHT,
  lanes: overviewOf(LANES),
  twoHundredLanes: overviewOf(MANY_LANES),
  lanesOfManyWaves: overviewOf(
    LANES.map((view) => ({
      ...view,
      waves: Array.from({ length: 12 }, (_, index) => ({
        ...view.waves[index % 3],
        name: `ring-${index}`,
        weight: index,
      })),
    })),
  ),
  promoted,
  promotable: steerable(
    open('Running', 'Waiting for canary to stay healthy.', {
      waves: gated('running', canary('passed'), [SAMPLED], BAKE),
    }),
    { prod: { approval: 'required', ...PAUSED } },
  ),
  wavePaused: steerable(
    open('Waiting', 'Waiting for prod to be resumed.', {
      resolution: { action: 'resume', wave: 30 },
      waves: threeWaves('passed', canary('passed'), ['waiting', prod('waiting')]),
    }),
    { prod: PAUSED },
  ),
  wavePinned: steerable(
    open('Waiting', 'shop-canary is pinned by a promotion, and nothing else in canary has proved the change.', {
      resolution: { action: 'release', wave: 20 },
      waves: threeWaves('waiting', canary('deferred', { runs: [HOTFIX], from: [HOTFIX], to: [] })),
    }),
    { canary: PINNED },
  ),
  grouped: inGroup(awaitingApproval, ['shop', 'api', 'web'], { dependencies: [dependency('database', 'passed')] }),
  groupOfFiftyWaves: inGroup(fleet(Array(50).fill(1), 20)),
  groupOfFiveThousand: inGroup(fleet([12, 488, 1500, 3000], 2), [
    ...COMPONENTS,
    ...Array.from({ length: 40 }, (_, index) => `team-${index}`),
  ]),
  groupIncomplete: atStart(
    { code: 'AwaitingSets', message: 'Waiting for the group platform to have 4 sets. It has 3.' },
    [],
    {
      group: {
        name: 'platform',
        expected: 4,
        sets: [
          { name: 'api', state: 'failing', applications: 0 },
          { name: 'shop', state: 'generated', applications: 0 },
          { name: 'web'.repeat(60), state: 'generating', applications: 0 },
        ],
      },
      dependencies: [
        dependency('database', 'waiting', 'DependencyGenerating', 'Waiting for database to generate its Applications.'),
      ],
    },
  ),
  awaitingDependencies: atStart(UNHEALTHY.reason, notBegun, {
    dependencies: [
      ...['dns', 'ingress'].map((name) => dependency(name, 'ready')),
      UNHEALTHY,
      dependency('vault', 'waiting', 'DependencyPending', 'Waiting for vault, which has a change to roll out.', {
        awaited: 2,
      }),
      dependency(
        'storage',
        'missing',
        'DependencyMissing',
        'Waiting for the ApplicationSet storage, which does not exist.',
        { namedBy: 'database' },
      ),
    ],
  }),
  counterparts: open('Running', AWAITING_COUNTERPART.message, {
    reason: AWAITING_COUNTERPART,
    waves: wavesOf(
      ['canary', 'running', [canary('pending', { reason: AWAITING_COUNTERPART })]],
      ['prod', 'pending', [application('shop-prod-eu', 'pending'), application('shop-prod-us', 'deferred')]],
    ),
    dependencies: [
      dependency('dns', 'passed'),
      dependency('database', 'waiting', 'CounterpartsNotReady', 'Some Applications of database are not ready.', {
        per: 'cluster',
        awaited: 1,
        applications: UNHEALTHY.applications.slice(1),
      }),
    ],
  }),
  unmanaged: withoutRollout('Unmanaged', 'The set has no waves annotation.', { managed: false, annotations: {} }),
  invalid: withoutRollout('Invalid', 'The annotations have an error, so nothing starts.', {
    diagnostics: [{ severity: 'error', code: 'unknown-field', message: 'Line 2: unknown field "wieght".' }],
  }),
  observing: withoutRollout('Observing', 'The mode is observe, so nothing is synced.', { waves: plan }),
  deleting: withoutRollout('Deleting', 'Deleting prod: waiting for shop-prod to be gone.', { waves: plan }),
  idle: withoutRollout('Idle', 'No change is waiting.', { waves: plan, offers: ['start', 'pause'] }),
  awaitingStart: withoutRollout('Waiting', 'A change is waiting, and only a start rolls it out.', {
    waves: plan,
    newerChange: true,
    offers: ['start', 'pause'],
    resolution: { action: 'start' },
  }),
  preparing: open('Preparing', 'Waiting for the set to settle.', { waves: plan }, { pins: [], counts: undefined }),
  running: open('Running', 'Waiting for the sync of shop-canary.'),
  awaitingApproval,
  emptyWave: open('Waiting', NOTHING_IN_CANARY, {
    offers: ['start', 'approve', 'pause', 'abort'],
    resolution: { action: 'approve', wave: 30, accept: 'empty-wave' },
    waves: wavesOf(['dev', 'passed', dev], ['canary', 'empty', []], ['prod', 'waiting', prod('waiting')]),
  }),
  incomplete: ended(
    'Incomplete',
    'The change did not arrive in prod: 2 passed, 2 synced; 4 behind; 4 held.',
    wavesOf(
      ['dev', 'passed', [...dev, application('shop-dev-ap', 'held', { held: true })], { behind: 1 }],
      ['prod', 'missed', prod('held', { held: true }), { behind: 3 }],
    ),
  ),
  readOnly: denying(
    awaitingApproval,
    Object.fromEntries('start approve reject pause abort skip hold override'.split(' ').map((key) => [key, DENIAL])),
  ),
  halfApproved: {
    ...awaitingApproval,
    inFlight: [{ ...awaitingApproval.inFlight[0], approvers: TWO_OF_SRE, approvals: ['on-call'] }],
    waves: awaitingApproval.waves.with(2, { ...awaitingApproval.waves[2], approvers: TWO_OF_SRE }),
  },
  behind: ended(
    'Succeeded',
    'The change is in every wave, but not in every Application: 3 passed, 3 synced; 2 behind.',
    threeWaves('passed', canary('passed'), [
      'passed',
      [
        application('shop-prod-eu', 'passed'),
        application('shop-prod-us', 'held', { behind: true, heldBy: stop('hold', 'The disk is full') }),
        application('shop-prod-ap', 'skipped', { behind: true }),
      ],
      { behind: 2 },
    ]),
    {
      behind: 2,
      dependants: [{ name: 'checkout', isWaiting: true }, { isWaiting: true }, { name: 'web', isWaiting: false }],
    },
  ),
  pausedInBake: open('Paused', 'The set is paused.', {
    ...RESUMABLE,
    offers: ['resume', 'abort'],
    pausedBy: stop('pause', 'Incident 4711'),
    newerChange: true,
    newerRevisions: [HOTFIX],
    waves: gated('stopped', canary('passed'), []),
  }),
  waiting: open('Waiting', 'shop-canary waits for a sync window.', {
    newerChange: true,
    waves: threeWaves('waiting', canary('waiting', { reason: reason('Denied until 18:00.') })),
    newcomers: [application('shop-prod-sa', 'idle')],
    leftOut: [application('shop-sandbox', 'idle', { placedBy: 'unmatched: never' })],
  }),
  held: open('Waiting', 'shop-canary is held, and nothing else in canary has proved the change.', {
    resolution: { action: 'release', application: 'shop-canary' },
    waves: threeWaves('waiting', canary('held')),
  }),
  paused: open('Paused', 'The set is paused.', {
    ...RESUMABLE,
    offers: ['resume', 'abort'],
    waves: threeWaves('stopped', canary('pending')),
  }),
  succeeded: ended(
    'Succeeded',
    'Every wave has succeeded.',
    wavesOf(
      ['dev', 'passed', [application('shop-dev', 'passed'), application('shop-old', 'dropped')]],
      [
        'prod',
        'passed',
        [application('shop-prod', 'passed', { synced: false }), application('shop-prod-ap', 'skipped')],
        { approval: 'given', approvedBy: 'release-engineer' },
      ],
    ),
  ),
  failed: ended('Failed', 'The sync of shop-canary failed.', threeWaves('failed', canary('failed')), RETRYABLE),
  aborted: ended(
    'Aborted',
    'release-engineer aborted the rollout.',
    threeWaves('stopped', canary('pending', { ...UNREACHED, synced: true, runs: [R2] }), [
      'pending',
      prod('pending', UNREACHED),
    ]),
    { ...RESUMABLE, pausedBy: stop('abort', 'Wrong branch'), takenBack: { rollout: 'shop-7', isReverted: false } },
  ),
  superseded: ended('Superseded', 'A spec has changed.', threeWaves('stopped', canary('verifying'))),
  autoSync: open('Running', 'Waiting for the sync of shop-canary.', {
    waves: threeWaves('running', canary('verifying', { autoSync: true })),
    diagnostics: [
      ...[1, 2, 3].map((n) => ({ severity: 'warning', code: 'example', message: `Rule ${n} matches nothing.` })),
      {
        severity: 'error',
        code: 'auto-sync',
        message:
          'Order is not kept: auto-sync is on for shop-canary. The template has automated.enabled: true. Remove that line.',
      },
    ],
  }),
  autoSyncHeld: open('Running', 'Waiting for the sync of shop-canary.', {
    waves: threeWaves('running', canary('verifying')),
    diagnostics: [
      { severity: 'info', code: 'no-match', message: 'No rule matches shop-dev, so it has weight 0.' },
      {
        severity: 'info',
        code: 'auto-sync-held',
        message:
          'Waves has taken over auto-sync, so Argo CD shows it as off. Taking the annotations off gives it back.',
      },
      {
        severity: 'warning',
        code: 'not-generated',
        message:
          'Argo CD cannot generate shop-asia, and the others go on: application destination spec is invalid: there are no clusters with this name: asia',
      },
    ],
  }),
  partlyHidden: open('Running', 'Waiting for the sync of shop-canary.', {
    hidden: 3,
    annotations: undefined,
    waves: threeWaves('running', canary('syncing'), ['pending', [], { hidden: 3 }]),
  }),
  multiSource: open(
    'Running',
    'Waiting for the sync of shop-canary.',
    {
      streams: [CHART, VALUES],
      waves: wavesOf([
        'canary',
        'running',
        [canary('syncing', { streams: [0, 1], runs: ['1.3.0', R1], from: ['1.3.0', R1], to: ['1.4.0', R2] })],
      ]),
    },
    {
      pins: [
        { ...CHART, revision: '1.4.0' },
        { ...VALUES, revision: R2 },
      ],
    },
  ),
  checking: open('Running', 'Waiting for change-board to pass canary.', {
    waves: gated('running', canary('pending'), [
      webhook({ state: 'asking', last: answered(62, 'pending', 'HTTP 202') }),
      metric(),
    ]),
  }),
  baking: undoable(
    open('Running', 'canary is baking.', { waves: gated('running', canary('passed'), [PERMITTED, SAMPLED], BAKE) }),
  ),
  checkUnreachable: open('Running', 'Waiting for main to pass canary.', {
    waves: gated('running', canary('passed'), [
      PERMITTED,
      metric({ state: 'asking', min: 0, last: answered(60, 'error', 'The connection was refused') }),
    ]),
  }),
  checkFailed: undoable(
    ended(
      'Failed',
      'main failed canary: 0.083 is above 0.01',
      gated('failed', canary('passed'), [PERMITTED, BREACHED]),
      RETRYABLE,
    ),
  ),
  checkWithheld: open('Running', 'canary is baking.', {
    hidden: 1,
    annotations: undefined,
    waves: wavesOf([
      'canary',
      'running',
      [canary('passed')],
      {
        ...BAKE,
        bakeSeconds: 600,
        maxFailures: 2,
        hidden: 1,
        checks: [{ ...SAMPLED, query: undefined, last: answered(60, 'pass') }],
      },
    ]),
  }),
  withinBudget: undoable(
    open('Running', 'Waiting for the sync of shop-prod-us.', {
      waves: threeWaves('passed', canary('passed'), [
        'running',
        [
          application('shop-prod-eu', 'failed'),
          application('shop-prod-us', 'syncing'),
          application('shop-prod-ap', 'deferred'),
        ],
        { maxFailures: 2 },
      ]),
      leftOut: [application('shop-edge-1', 'idle', CAPPED), application('shop-edge-2', 'idle', CAPPED)],
    }),
  ),
  drifted: ended(
    'Succeeded',
    'Every wave has succeeded.',
    threeWaves('passed', canary('passed', { sync: 'OutOfSync', reason: DRIFT }), ['passed', prod('passed')]),
  ),
  rollingBack,
  rolledBack: afterRollback(
    'RolledBack',
    'shop-7 is rolled back: 2 taken back, 1 left with the change.',
    ['passed', [back('shop-dev-eu', 'passed'), back('shop-dev-us', 'left', { undo: 'cannot' })]],
    ['passed', [back('shop-canary', 'passed')]],
  ),
  rollbackFailed: afterRollback(
    'Failed',
    'The rollback stopped at shop-canary, in canary. The sync of shop-canary failed.',
    ['pending', [back('shop-dev-eu', 'pending', { undo: 'yes' })]],
    ['failed', [back('shop-canary', 'failed', { undo: 'yes' })]],
    { offers: ['resume', 'retry', 'rollback'], resolution: { action: 'retry' } },
  ),
  sixtyGated: gatedFleet([2, 10, 30, 10], 1, 8),
  sixtyGoingBack: fleetGoingBack([30, 20, 10]),
  fiveThousandGated: gatedFleet([100, 400, 1500, 1500, 1500], 10, 200),
  fiveThousandGoingBack: fleetGoingBack([3000, 1500, 500]),
  sixty: fleet([2, 10, 30, 18], 2, ['dev', 'staging', 'prod-eu', 'prod-us']),
  fiveThousand: fleet([100, 400, 1500, 1500, 1500], 2, ['dev', 'staging', 'prod-eu', 'prod-us', 'prod-ap']),
  fiftyWaves: fleet(Array(50).fill(100), 22),
  longNames: ended(
    'Failed',
    `The sync of ${LONG}1 failed: ${'one or more objects failed to apply, reason: admission webhook denied. '.repeat(6)}`,
    wavesOf(
      [
        LONG,
        'failed',
        [application(`${LONG}1`, 'failed', { cluster: `https://${LONG}.example.com:6443` })],
        {
          checks: [{ ...BREACHED, endpoint: LONG, query: LONG.repeat(30), last: answered(1, 'fail', LONG.repeat(4)) }],
        },
      ],
      ['wide', 'pending', Array.from({ length: 8 }, (_, index) => application(`${LONG}0${index}`, 'pending'))],
      ['empty', 'pending', []],
    ),
    { ...RETRYABLE, resolution: { action: 'skip', application: `${LONG}1` } },
  ),
  markup: open(
    'Running',
    marked('reason'),
    {
      diagnostics: [{ severity: 'error', code: 'example', message: marked('diagnostic') }],
      streams: [{ repoURL: 'javascript:alert(1)//github.com/a/b', targetRevision: 'main' }],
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
        {
          approval: 'given',
          approvedBy: marked('approver'),
          checks: [
            metric({
              endpoint: marked('endpoint'),
              query: marked('query'),
              last: answered(1, 'fail', marked('answer')),
            }),
          ],
        },
      ]),
    },
    {
      trigger: reason(marked('trigger')),
      pins: [{ repoURL: 'javascript:alert(1)', targetRevision: marked('branch'), revision: marked('pin') }],
    },
  ),
};

const past = (view, number, start, ends, rest = {}) => ({
  ...view.rollout,
  name: `shop-${number}`,
  number,
  startedAt: at(start),
  frozenAt: at(start + 2),
  waves: view.waves.map(({ name, weight }, index) => ({
    name,
    weight,
    endedAt: ends[index] && at(start + ends[index]),
  })),
  failures: [],
  ...rest,
});

export const HISTORY = {
  rollouts: [
    past(VIEWS.running, 7, 0, [20]),
    past(VIEWS.failed, 6, -600, [20], { endedAt: at(-558), failures: [reason('The smoke test failed.')] }),
    past(VIEWS.running, 5, -7200, [40, 100, 400], {
      phase: 'Succeeded',
      reason: reason('Every wave has succeeded.'),
      endedAt: at(-6800),
    }),
  ],
  deeds: [
    { action: 'retry', by: 'on-call', at: at(0), rollout: 'shop-6', comment: 'The test database was down' },
    { action: 'hold', by: 'on-call', at: at(-500), rollout: 'shop-6' },
    { action: 'approve', by: 'release-engineer', at: at(-6980), rollout: 'shop-5', wave: 30, waveName: 'prod' },
  ],
};

export const ROLLBACK_HISTORY = {
  rollouts: [
    past(rollingBack, 9, 0, [10, 20, 30], {
      phase: 'RolledBack',
      reason: reason('Every wave is back.'),
      endedAt: at(30),
    }),
    past(rollingBack, 8, -100, [10], { phase: 'Failed', reason: reason('The sync failed.'), endedAt: at(-70) }),
    past(VIEWS.checkFailed, 7, -600, [20], { endedAt: at(-200) }),
  ],
  deeds: [
    { action: 'retry', by: 'on-call', at: at(0), rollout: 'shop-8' },
    { action: 'rollback', by: 'on-call', at: at(-100), rollout: 'shop-7', comment: 'Checkout is down' },
  ],
};

export const IN_FLIGHT_HISTORY = {
  rollouts: [
    past({ rollout: CATCH_UP, waves: awaitingApproval.waves.slice(2) }, 30, 0, [9], {
      phase: 'Succeeded',
      reason: reason('Every wave has succeeded.'),
      endedAt: at(9),
    }),
    ...Array.from({ length: 20 }, (_, index) => past(awaitingApproval, 29 - index, -60 * (index + 1), [10, 20])),
    past(VIEWS.latestRejected, 9, -3600, [10, 20], { endedAt: at(-3000) }),
  ],
  deeds: [
    { action: 'approve', by: 'on-call', at: at(5), rollout: 'shop-30', wave: 30, waveName: 'prod' },
    {
      action: 'reject',
      by: 'on-call',
      at: at(-3000),
      rollout: 'shop-9',
      wave: 30,
      waveName: 'prod',
      comment: 'It drops a column',
    },
  ],
};

const previewed = (name, weight, ...names) => ({
  name,
  weight,
  maxParallel: 2,
  waitFor: 'healthy',
  approval: name === 'prod',
  ...(name === 'prod'
    ? { maxFailures: 1, bakeSeconds: 600, checks: [webhook(), metric()] }
    : { maxFailures: 0, bakeSeconds: 0, checks: [] }),
  applications: names.map((name) => ({ name, set: name.split('-')[0], placedBy: 'rule 1' })),
});

const misspelt = (set, line) => ({
  severity: 'warning',
  code: 'matches-nothing',
  message: `In ${set}: argocd-waves.io/syncset, line ${line}, column 3: The rule matches nothing.`,
  set,
  annotation: 'argocd-waves.io/syncset',
  line,
  column: 3,
});

export const PREVIEWS = {
  grouped: {
    managed: true,
    group: { name: 'platform', sets: ['api', 'shop'] },
    waves: [previewed('dev', 10, 'api-dev', 'shop-dev-eu'), previewed('prod', 30, 'api-prod', 'shop-prod-eu')],
    leftOut: [],
    hidden: 2,
    diagnostics: [misspelt('api', 1), misspelt('shop', 3)],
  },
  sound: {
    managed: true,
    waves: [
      previewed('dev', 10, 'shop-dev-eu', 'shop-dev-us', 'shop-canary'),
      previewed('prod', 30, 'shop-prod-eu', 'shop-prod-us'),
    ],
    leftOut: [{ name: 'shop-prod-ap', set: 'shop', placedBy: 'unmatched: never' }],
    hidden: 0,
    diagnostics: [],
  },
  faulty: {
    managed: true,
    waves: [],
    leftOut: [],
    hidden: 0,
    diagnostics: [
      {
        severity: 'error',
        code: 'unknown-field',
        message: 'argocd-waves.io/syncset, line 2, column 3: Unknown field "match". Did you mean matches?',
        annotation: 'argocd-waves.io/syncset',
        line: 2,
        column: 3,
      },
    ],
  },
};
