import fc from 'fast-check';
import type { Content } from '../../../server/demo/content';
import { RULE_STYLES } from '../../support/fleet-manifest';

// The first choice of each arbitrary is the plainest, because a failing history is shrunk towards it.

const oneOf = <const T>(...values: T[]) => fc.constantFrom(...values);
const often = <T>(weight: number, arbitrary: fc.Arbitrary<T>) => ({ weight, arbitrary });
const action = <const N, F>(name: N, fields?: { [K in keyof F]: fc.Arbitrary<F[K]> }) =>
  fc.record({ do: fc.constant(name), ...fields }, { noNullPrototype: true }) as fc.Arbitrary<{ do: N } & F>;

/** A place in a list of any length, such as the members or the commits so far. */
const index = fc.nat(11);
const some = fc.oneof(fc.constant('all' as const), fc.array(index, { minLength: 1, maxLength: 3 }));
const seconds = oneOf(1, 5, 40);
const kind = oneOf('Application', 'ApplicationSet', 'WaveRollout', 'WaveScope', 'AppProject', 'Secret');
const write = oneOf('any', 'sync', 'probe', 'WaveRollout', 'ControllerRevision');

/** Which Applications Argo CD compares after a push, as a webhook or their own timers would have it. */
const polled = fc.oneof(some, fc.constant([]));

const GOOD: Partial<Content>[] = [{}, { extra: true }, { hook: 'passes' }];
const BAD: Partial<Content>[] = [
  { hook: 'fails' },
  { fate: 'degrades' },
  { fate: 'hangs' },
  { hook: 'failsOnce' },
  { hook: 'hangs' },
  { hook: 'passes', fate: 'degrades' },
  { flaw: 'unrenderable' },
  { flaw: 'empty' },
  { flaw: 'unappliable' },
  { flaw: 'mutated' },
];

/** What may happen to a healthy fleet: none of it may keep the fleet from ending up current. */
const harmless = [
  often(8, action('commit', { to: some, content: oneOf(...GOOD), polled })),
  often(5, action('commitUnrelated', { polled })),
  often(1, action('commitValue', { polled })),
  often(2, action('revert', { back: index, polled })),
  often(2, action('reset', { back: index, polled })),
  often(3, action('editTemplate', { parameter: oneOf('p1', 'p2', 'p0'), first: fc.array(index, { maxLength: 3 }) })),
  often(1, action('addMember', { wave: index })),
  often(1, action('removeMember', { member: index })),
  often(1, action('deleteApplication', { member: index })),
  often(2, action('poll', { polled: some, level: oneOf(3, 2) })),
  often(1, action('closeWindow', { to: some, manualSync: fc.boolean(), seconds })),
  often(1, action('pause', { seconds })),
  often(1, action('unmanage', { seconds })),
  often(1, action('failGenerator', { seconds })),
  often(1, action('overlook', { member: index })),
  often(2, action('holdWatch', { kind, relist: fc.boolean(), seconds })),
  often(2, action('loseReplies', { write, count: fc.integer({ min: 1, max: 3 }) })),
  often(1, action('failRequests', { count: fc.integer({ min: 1, max: 6 }) })),
  often(2, action('rival', { seconds })),
  often(3, action('crash', { when: oneOf('now', 'after', 'before'), write })),
] as const;

/** A person's commands. None of them can make a healthy fleet fail. */
const commands = [
  often(5, action('approve')),
  often(3, action('start', { all: fc.boolean(), back: oneOf(undefined, 0, 1, 2) })),
  often(2, action('retry')),
  often(3, action('skip', { member: index })),
  often(4, action('hold', { member: index, seconds })),
  often(2, action('halt', { by: oneOf('pause', 'abort'), seconds })),
] as const;

const harmful = [
  often(10, action('commit', { to: some, content: oneOf(...BAD), polled })),
  often(4, action('syncByHand', { member: index, back: oneOf(0, 1, 2) })),
  often(1, action('drift', { member: index })),
  often(1, action('degrade', { member: index })),
] as const;

/** Seconds until the next step. Most steps land in the middle of a rollout. */
const pause = fc.oneof(
  often(1, fc.constant(0)),
  often(
    6,
    fc.integer({ min: 1, max: 60 }).map((twentieths) => twentieths / 20),
  ),
  often(2, oneOf(8, 30, 200)),
);

/** Replies that put off a check's verdict. */
const DELAYS = ['late', 'pending', 'error', 'broken', 'slow'] as const;
const endpoint = oneOf('qa', 'metrics', 'board');

/** The step first lets the open rollout run to its end or to a wait, with the approvals and the start that it asks for. */
const atRest = oneOf(true, true, false);

const push = (contents: Partial<Content>[]) =>
  action('commit', { to: some, content: oneOf(...contents), polled: oneOf('all'), atRest });
const pushEverywhere = action('commit', { to: oneOf('all'), content: oneOf(...GOOD), polled: oneOf('all'), atRest });
const pushUnrelated = action('commitUnrelated', { polled: oneOf('all'), atRest });
const drain = action('drain', { member: index, seconds: oneOf(1, 5, 40, 400) });
const stick = (...replies: ReplyKind[]) =>
  action('stickEndpoint', { endpoint, reply: oneOf(...replies), seconds: oneOf(5, 40, 100) });
const rollBack = action('rollBack', {
  atRest,
  resumeAfter: oneOf(400, 40, 5, 1),
  next: oneOf(undefined, undefined, 'pause', 'skip', 'retry'),
});
const afterFailure = fc.oneof(
  often(4, pushUnrelated),
  often(2, rollBack),
  often(1, action('retry', { atRest })),
  often(1, action('skip', { member: index, atRest })),
);
const driftAtRest = action('drift', { member: index, atRest });

/** Steps that belong together, for histories with features: drawn one by one they would seldom meet. */
const harmlessEpisodes = [
  often(3, episode(push(GOOD), pushUnrelated)),
  often(4, episode(pushEverywhere, drain)),
  often(2, episode(drain, push(GOOD))),
  often(1, episode(stick(...DELAYS), push(GOOD))),
  often(4, episode(pushEverywhere, rollBack)),
  often(1, episode(pushEverywhere, rollBack, pushUnrelated)),
];

const harmfulEpisodes = [
  often(9, episode(push(BAD), afterFailure)),
  often(
    3,
    episode(pushEverywhere, action('commit', { to: fc.tuple(index), content: oneOf(...BAD), polled }), afterFailure),
  ),
  often(2, episode(stick('fail'), push(GOOD), afterFailure)),
  often(2, episode(pushEverywhere, action('degrade', { member: index }))),
  often(2, episode(pushEverywhere, action('syncByHand', { member: index, back: oneOf(0, 1, 2), atRest }), rollBack)),
  often(3, episode(driftAtRest)),
  often(2, episode(push([...GOOD, ...BAD]), driftAtRest)),
];

function episode(...actions: fc.Arbitrary<Action>[]): fc.Arbitrary<Step[]> {
  return fc.tuple(...actions.map((each) => fc.tuple(each, pause)));
}

const waveSettings = fc.record(
  {
    maxParallel: oneOf<number | string>(1, 2, '50%'),
    waitFor: oneOf('healthy', 'healthy', 'synced', 'applied'),
    approval: oneOf(false, true),
  },
  { requiredKeys: [], noNullPrototype: true },
);

const fleet = fc.record(
  {
    sizes: fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 3 }),
    style: oneOf(...RULE_STYLES, 'directories'),
    sources: oneOf('single', 'single', 'tagAndHead', 'valuesRef', 'chartRange'),
    defaults: waveSettings,
    settings: fc.array(waveSettings, { maxLength: 3 }),
    mode: oneOf('auto', 'auto', 'auto', 'manual'),
    onNewChange: oneOf('finish', 'restart'),
    prune: oneOf('no', 'policy', 'application'),
    retries: oneOf(0, 1),
    finalizers: fc.boolean(),
    /** Argo CD has deployed everything before the annotations are added. */
    adopted: fc.boolean(),
  },
  { noNullPrototype: true },
);

/** The longest that each thing takes, in milliseconds. `seed` draws how long it takes each time. */
const tempo = fc.record(
  {
    seed: fc.nat(),
    latency: oneOf(4, 40, 200),
    applicationLag: oneOf(0, 0, 300, 3000),
    otherLag: oneOf(0, 0, 300, 3000),
    queue: oneOf(20, 20, 1000),
    cacheLag: oneOf(100, 100, 1500),
    setPatch: oneOf(20, 800),
    clockOffset: oneOf(0, 60_000, -60_000),
    poll: oneOf(undefined, undefined, 180_000),
  },
  { noNullPrototype: true },
);

const gates = fc.record(
  {
    maxFailures: oneOf<number | string>(0, 1, 1, '50%'),
    bake: oneOf('0s', '0s', '2s', '10s'),
    before: oneOf(undefined, undefined, undefined, 'webhook', 'prometheus'),
    after: oneOf(undefined, undefined, undefined, 'webhook', 'prometheus', 'both'),
    failureLimit: oneOf(0, 1),
  },
  { requiredKeys: [], noNullPrototype: true },
);

/** What a fleet of clusters adds. `features.ts` writes it out. */
function features(replies: fc.Arbitrary<ReplyKind>) {
  return fc.record(
    {
      rules: oneOf('none', 'none', 'stages', 'canary', 'canary', 'stagedCanary', 'twoCanaries', 'leftOut'),
      maxTargets: oneOf(1, 1, 2, '50%'),
      spread: fc.boolean(),
      defaults: gates,
      gates: fc.array(gates, { maxLength: 3 }),
      defer: oneOf('no', 'cluster', 'cluster', 'application'),
      onFailure: oneOf('stop', 'rollback'),
      selfHeal: oneOf('no', 'policy', 'application'),
      notify: fc.boolean(),
      /** Makes an adopted fleet more likely. */
      isInstalled: fc.boolean(),
      replies: fc.array(replies, { maxLength: 3 }),
    },
    { noNullPrototype: true },
  );
}

/** Half of the histories have no features, so that these do not crowd out what a plain fleet meets. */
function histories(
  healthy: boolean,
  actions: fc.Arbitrary<Action>,
  episodes: fc.Arbitrary<Step[]>,
  replies: fc.Arbitrary<ReplyKind>,
): fc.Arbitrary<DrawnHistory> {
  const upTo = <T>(maxLength: number, each: fc.Arbitrary<T>) =>
    fc.array(each, { minLength: 1, maxLength, size: 'max' });
  const history = (drawn: fc.Arbitrary<Features | undefined>, steps: fc.Arbitrary<Step[]>) =>
    fc.record({ healthy: fc.constant(healthy), fleet, features: drawn, tempo, steps }, { noNullPrototype: true });
  const mixed = upTo(7, fc.oneof(often(3, episode(actions)), often(2, episodes))).map((each) => each.flat());
  return fc.oneof(
    history(fc.constant(undefined), upTo(12, fc.tuple(actions, pause))),
    history(features(replies), mixed),
  );
}

export const healthyHistories = histories(
  true,
  fc.oneof(...harmless, ...commands),
  fc.oneof(...harmlessEpisodes),
  oneOf(...DELAYS),
);
export const troubledHistories = histories(
  false,
  fc.oneof(...harmless, ...commands, ...harmful),
  fc.oneof(...harmlessEpisodes, ...harmfulEpisodes),
  oneOf('pass', 'pass', ...DELAYS, 'fail'),
);

type Drawn<A> = A extends fc.Arbitrary<infer T> ? T : never;
type PlainAction = [...typeof harmless, ...typeof commands, ...typeof harmful][number]['arbitrary'];
type Step = [Action, number];

export type Action = Drawn<PlainAction | typeof drain | typeof rollBack | ReturnType<typeof stick>> & {
  atRest?: boolean;
};
export type ReplyKind = 'pass' | 'fail' | (typeof DELAYS)[number];
export type Gates = Drawn<typeof gates>;
export type Features = Drawn<ReturnType<typeof features>>;

export interface DrawnHistory {
  healthy: boolean;
  fleet: Drawn<typeof fleet>;
  features?: Features;
  tempo: Drawn<typeof tempo>;
  steps: Step[];
}
