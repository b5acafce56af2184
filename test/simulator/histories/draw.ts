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
const kind = oneOf('Application', 'ApplicationSet', 'WaveRollout', 'WaveScope', 'AppProject');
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

function history<A>(healthy: boolean, actions: fc.Arbitrary<A>) {
  const steps = fc.array(fc.tuple(actions, pause), { minLength: 1, maxLength: 12, size: 'max' });
  return fc.record({ healthy: fc.constant(healthy), fleet, tempo, steps }, { noNullPrototype: true });
}

export const healthyHistories = history(true, fc.oneof(...harmless, ...commands));
export const troubledHistories = history(false, fc.oneof(...harmless, ...commands, ...harmful));

export type DrawnHistory = typeof troubledHistories extends fc.Arbitrary<infer T> ? T : never;
export type Action = DrawnHistory['steps'][number][0];
