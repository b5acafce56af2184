import fc from 'fast-check';
import type { Content } from '../../../server/demo/content';
import { RECORD_KINDS } from '../../support/world';

// The first choice of each arbitrary is the plainest, because a failing history is shrunk towards it.

export const oneOf = <const T>(...values: T[]) => fc.constantFrom(...values);
export const often = <T>(weight: number, arbitrary: fc.Arbitrary<T>) => ({ weight, arbitrary });
export const action = <const N, F>(name: N, fields?: { [K in keyof F]: fc.Arbitrary<F[K]> }) =>
  fc.record({ do: fc.constant(name), ...fields }, { noNullPrototype: true }) as fc.Arbitrary<{ do: N } & F>;

/** A place in a list of any length, such as the members or the commits so far. */
export const index = fc.nat(11);
const some = fc.oneof(fc.constant('all' as const), fc.array(index, { minLength: 1, maxLength: 3 }));
const seconds = oneOf(1, 5, 40);
const kind = oneOf('Application', 'ApplicationSet', 'WaveLane', 'WaveRollout', 'WaveScope', 'AppProject', 'Secret');
const write = oneOf('any', 'sync', 'probe', 'WaveLane', 'WaveRollout', 'ControllerRevision');

/** Which Applications Argo CD compares after a push, as a webhook or their own timers would have it. */
const polled = fc.oneof(some, fc.constant([]));

export const GOOD: Partial<Content>[] = [{}, { extra: true }, { hook: 'passes' }];
export const BAD: Partial<Content>[] = [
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

export const editTemplate = action('editTemplate', {
  parameter: oneOf('p1', 'p2', 'p0'),
  first: fc.array(index, { maxLength: 3 }),
});

/** What may happen to a healthy fleet: none of it may keep the fleet from ending up current. */
export const harmless = [
  often(8, action('commit', { to: some, content: oneOf(...GOOD), polled })),
  often(5, action('commitUnrelated', { polled })),
  often(1, action('commitValue', { polled })),
  often(2, action('revert', { back: index, polled })),
  often(2, action('reset', { back: index, polled })),
  often(3, editTemplate),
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
export const commands = [
  often(5, action('approve')),
  often(3, action('start', { all: fc.boolean(), back: oneOf(undefined, 0, 1, 2) })),
  often(2, action('retry')),
  often(3, action('skip', { member: index })),
  often(4, action('hold', { member: index, seconds })),
  often(2, action('halt', { by: oneOf('pause', 'abort'), seconds })),
] as const;

export const harmful = [
  often(10, action('commit', { to: some, content: oneOf(...BAD), polled })),
  often(4, action('syncByHand', { member: index, back: oneOf(0, 1, 2) })),
  often(1, action('drift', { member: index })),
  often(1, action('degrade', { member: index })),
] as const;

/** Seconds until the next step. Most steps land in the middle of a rollout. */
export const pause = fc.oneof(
  often(1, fc.constant(0)),
  often(
    6,
    fc.integer({ min: 1, max: 60 }).map((twentieths) => twentieths / 20),
  ),
  often(2, oneOf(8, 30, 200)),
);

/** Replies that put off a check's verdict. */
export const DELAYS = ['late', 'pending', 'error', 'broken', 'slow'] as const;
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
export const harmlessEpisodes = [
  often(3, episode(push(GOOD), pushUnrelated)),
  often(4, episode(pushEverywhere, drain)),
  often(2, episode(drain, push(GOOD))),
  often(1, episode(stick(...DELAYS), push(GOOD))),
  often(4, episode(pushEverywhere, rollBack)),
  often(1, episode(pushEverywhere, rollBack, pushUnrelated)),
];

export const harmfulEpisodes = [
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

const early = fc.oneof(fc.constant(0), fc.nat(2));
const spoil = action('commit', { to: fc.tuple(early), content: oneOf(...BAD), polled: oneOf('all') });
const pushUnseen = action('commit', { to: oneOf('all'), content: oneOf(...GOOD), polled: oneOf([]), atRest });
const stall = action('stall', { member: early, seconds: oneOf(100, 400), atRest: oneOf(true) });
const degradeInBake = action('degrade', { member: early, during: oneOf('Baking') });
const driftInBake = action('drift', { member: early, during: oneOf('Baking') });
const abortUnapproved = action('halt', { by: oneOf('abort'), seconds: oneOf(0), during: oneOf('AwaitingApproval') });
const approveAtRest = action('approve', { atRest: oneOf(true) });
const drainInSync = action('drain', { member: early, seconds: oneOf(40, 5, 400), during: oneOf('Syncing') });
const jam = action('stickEndpoint', { endpoint: oneOf('qa'), reply: oneOf(...DELAYS), seconds: oneOf(100, 400) });

/** Episodes that come to something only in a fleet that suits them. `draw.ts` makes it so. */
export const PLOTS = {
  oneFails: episode(pushUnseen, spoil, afterFailure),
  degradesInBake: episode(pushEverywhere, degradeInBake, afterFailure),
  driftsInBake: episode(pushEverywhere, driftInBake, afterFailure),
  stopsAfterCanary: episode(pushEverywhere, abortUnapproved, pushUnrelated),
  approvedAfterAbort: episode(pushEverywhere, abortUnapproved, pushUnrelated, approveAtRest),
  checkHangs: episode(jam, pushEverywhere, afterFailure),
  drainedInSync: episode(pushEverywhere, drainInSync),
  returnsAfterCanary: episode(
    action('hold', { member: oneOf(1, 2), seconds: oneOf(100), atRest: oneOf(true) }),
    pushEverywhere,
    action('poll', { polled: oneOf('all'), level: oneOf(3), atRest: oneOf(true) }),
  ),
  revertedBeforeApproval: episode(
    pushEverywhere,
    action('revert', { back: oneOf(0), polled: oneOf('all'), only: oneOf([-2]), during: oneOf('AwaitingApproval') }),
    approveAtRest,
  ),
  rollbackStalls: episode(pushEverywhere, stall, rollBack, afterFailure),
};

const outage = action('outage', { of: oneOf('git', 'repoServer'), seconds: oneOf(1, 5, 40, 400) });
const ORDINARY: Partial<Content>[] = [
  {},
  { kept: true },
  { preSync: 'passes' },
  { job: { outcome: 'passes', ttl: 0 } },
  { job: { outcome: 'passes', ttl: 8 } },
];

/** What real sets meet in a busy repository. None of it is about a release, so none of it may fail one. */
export const ordinary = [
  often(20, action('commit', { to: some, content: oneOf(...ORDINARY), polled, atRest: fc.boolean() })),
  often(10, action('commitUnrelated', { polled })),
  often(12, outage),
] as const;

const during = oneOf(undefined, undefined, 'Baking', 'AwaitingApproval', 'Checking', 'Syncing');
const gate = oneOf<Record<string, unknown>>(
  { approval: true },
  { bake: '10s' },
  { approval: false },
  { bake: '0s' },
  { optional: true },
);
const pushHook = action('commit', {
  to: oneOf('all'),
  content: oneOf({ hook: 'passes' }, { preSync: 'passes' }),
  polled: oneOf('all'),
  atRest,
});

const deleteAtRest = action('deleteRecords', { upTo: oneOf('WaveLane', 'WaveScope'), atRest });

/** What can change which gates stand before an Application, or make the backend forget them. */
export const evasions = [
  often(4, action('editGate', { wave: index, gate, during })),
  often(3, action('moveMember', { member: index, wave: index, during })),
  often(3, action('unmatch', { member: index, seconds: oneOf(5, 40, 400), during })),
  often(2, action('emptyWave', { wave: index, during })),
  often(1, action('blankRules', { seconds: oneOf(5, 40, 400), during })),
  often(3, action('deleteRecords', { upTo: oneOf(...RECORD_KINDS), during })),
  often(1, action('remakeSet', { withRecords: fc.boolean(), during })),
] as const;

export const evasionEpisodes = [
  often(12, episode(pushEverywhere, fc.oneof(...evasions))),
  often(6, episode(fc.oneof(...evasions), pushEverywhere)),
  often(
    2,
    episode(pushHook, action('commit', { to: fc.tuple(index), content: oneOf({ hook: 'passes' }), polled, atRest })),
  ),
  often(2, episode(pushEverywhere, action('syncByHand', { member: index, back: oneOf(1, 2), atRest }), pushUnrelated)),
  often(2, episode(pushEverywhere, rollBack, fc.oneof(pushUnrelated, deleteAtRest))),
  often(
    2,
    episode(
      pushEverywhere,
      action('deleteRecords', { upTo: oneOf('WaveLane'), during: oneOf('Baking') }),
      action('approve', { during: oneOf('RecordsLost') }),
    ),
  ),
  often(1, episode(pushEverywhere, action('pause', { seconds: oneOf(400) }), deleteAtRest)),
  often(2, episode(pushEverywhere, abortUnapproved, pushUnrelated)),
  often(
    2,
    episode(
      action('stall', { member: oneOf(0), seconds: oneOf(100), atRest: oneOf(true) }),
      action('commit', { to: oneOf('all'), content: oneOf({}), polled: oneOf('all') }),
      action('commit', { to: oneOf('all'), content: oneOf({}), polled: oneOf('all'), during: oneOf('NotHealthy') }),
      action('drift', { member: oneOf(0) }),
    ),
  ),
];

const lasting = oneOf(1, 5, 40, 400);

/** What a person asks of one wave. `back` picks a commit, and without it the latest rollout is promoted. */
export const waveCommands = [
  often(5, action('promote', { wave: index, back: oneOf(undefined, undefined, 0, 1, 2), seconds: lasting, during })),
  often(3, action('pauseWave', { wave: index, seconds: lasting, during })),
] as const;

export const hotfixEpisodes = [
  often(8, episode(pushEverywhere, fc.oneof(...waveCommands))),
  often(8, episode(fc.oneof(...waveCommands), push([...GOOD, ...BAD]))),
  often(3, episode(pushEverywhere, rollBack, fc.oneof(...waveCommands), pushUnrelated)),
  often(3, episode(fc.oneof(...waveCommands), afterFailure)),
  often(2, episode(action('pause', { seconds: lasting }), pushEverywhere, fc.oneof(...waveCommands), driftAtRest)),
];

const choose = (...what: ('approve' | 'reject' | 'abort' | 'rollback')[]) =>
  action('choose', { what: oneOf(...what), which: index, seconds: oneOf(1, 5, 40) });
const pushAhead = (contents: Partial<Content>[]) =>
  action('commit', {
    to: fc.oneof(often(3, oneOf('all')), often(1, some)),
    content: oneOf(...contents),
    polled: oneOf('all'),
    afterFirstWave: oneOf(true, true, true, false),
  });
const addMember = action('addMember', { wave: index });

/** What happens while several changes are in flight. Nobody approves anything unless a step says so. */
export const flowEpisodes = [
  often(10, episode(pushAhead(GOOD), pushAhead(GOOD))),
  often(6, episode(pushAhead(GOOD), choose('approve'))),
  often(4, episode(choose('approve'), pushAhead(GOOD))),
  often(4, episode(pushAhead(BAD))),
  often(
    2,
    episode(action('commit', { to: oneOf([-1]), content: oneOf(...BAD), polled }), pushAhead([{}]), choose('approve')),
  ),
  often(5, episode(choose('approve', 'reject', 'reject', 'abort', 'rollback'))),
  often(3, episode(addMember)),
  often(2, episode(pushAhead(BAD), addMember)),
  often(2, episode(action('hold', { member: index, seconds: oneOf(5, 40) }), pushAhead(GOOD), choose('approve'))),
];

export function episode(...actions: fc.Arbitrary<Action>[]): fc.Arbitrary<Step[]> {
  return fc.tuple(...actions.map((each) => fc.tuple(each, pause)));
}

export type Drawn<A> = A extends fc.Arbitrary<infer T> ? T : never;
type PlainAction = [
  ...typeof harmless,
  ...typeof commands,
  ...typeof harmful,
  ...typeof ordinary,
  ...typeof evasions,
  ...typeof waveCommands,
][number]['arbitrary'];
export type Step = [Action, number];

export type Action = Drawn<
  PlainAction | typeof drain | typeof stall | typeof rollBack | ReturnType<typeof stick | typeof choose>
> & {
  /** The step first waits for the latest rollout to leave its first wave. */
  afterFirstWave?: boolean;
  atRest?: boolean;
  /** The step first waits for a rollout to have this reason. */
  during?: string;
  /** A revert is only for these members. */
  only?: number[];
};
export type ReplyKind = 'pass' | 'fail' | (typeof DELAYS)[number];
