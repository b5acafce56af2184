import fc from 'fast-check';
import { action, BAD, GOOD, index, often, oneOf, pause, type Action, type Drawn } from '../steps';

// The first choice of each arbitrary is the plainest, because a failing history is shrunk towards it.

const GROUPS = ['core', 'outer'] as const;
/** Of a set among the others. */
export const place = fc.nat(3);
const seconds = oneOf(1, 5, 40, 400);
const someSets = fc.oneof(oneOf('all'), fc.array(place, { minLength: 1, maxLength: 3 }));
/** The sets whose Applications Argo CD compares after a push, in this order, and the seconds between two. */
const noticing = {
  noticedBy: fc.oneof(oneOf([3, 2, 1, 0], [0, 1, 2, 3]), fc.array(place, { maxLength: 3 })),
  gap: oneOf(0, 0.2, 3),
};
const atRest = oneOf(true, false);

export const commitTo = (contents: typeof GOOD) =>
  action('commitAcross', { to: someSets, content: oneOf(...contents), ...noticing, atRest });
const commitToAll = action('commitAcross', { to: oneOf('all'), content: oneOf(...GOOD), ...noticing, atRest });
const commitToNone = action('commitAcross', { to: oneOf([]), content: oneOf({}), ...noticing, atRest });
export const move = action('move', { set: place, group: oneOf(undefined, ...GROUPS) });
const deleteSet = action('deleteSet', { set: place, seconds: oneOf(1, 5, 40, 'forGood') });
const disagree = action('disagree', { set: place, seconds });
const pauseScope = action('pauseScope', { set: place, scope: oneOf('own', 'group'), seconds: oneOf(40, 5, 400) });

/** What happens between sets. None of it may keep them from ending up current. */
export const betweenSets = [
  often(10, commitTo(GOOD)),
  often(2, commitToNone),
  often(5, move),
  often(2, deleteSet),
  often(3, pauseScope),
  often(3, action('depend', { set: place, on: oneOf(0, 1, 2, 3, 'missing', 'nothing'), seconds })),
  often(1, disagree),
  often(2, action('stallGenerators', { set: place, seconds: oneOf(1, 5, 40) })),
  often(2, action('editAcross', { parameter: oneOf('p1', 'p2', 'p0'), atRest })),
  often(1, action('addAcross', { wave: index, atRest })),
] as const;

/** One of the actions of a history of one set, done to the set at this place. */
export const inOneSet = (actions: fc.Arbitrary<Action>) => action('inSet', { set: place, action: actions });
const only = (name: Action['do'], fields = {}) => inOneSet(action(name, fields) as fc.Arbitrary<Action>);
export const episode = (...actions: fc.Arbitrary<SetsAction>[]) =>
  fc.tuple(...actions.map((each) => fc.tuple(each, pause)));

const settled = <T>(drawn: fc.Arbitrary<T>) => drawn.map((fields) => ({ ...fields, atRest: true }));
const halt = only('halt', { by: oneOf('pause', 'abort'), seconds: oneOf(400, 40) });
const hold = only('hold', { member: index, seconds: oneOf(400, 40) });
const rollBack = only('rollBack', { resumeAfter: oneOf(400, 40, 5), next: oneOf(undefined, undefined, 'pause') });
const revert = only('revert', { back: oneOf(0), polled: oneOf([]) });

/** Steps that belong together: drawn one by one they would seldom meet. */
export const harmlessEpisodes = [
  often(4, episode(commitToAll, fc.oneof(move, move, deleteSet))),
  often(4, episode(fc.oneof(pauseScope, halt), fc.oneof(move, move, deleteSet), commitToAll)),
  often(2, episode(commitToAll, fc.oneof(pauseScope, halt))),
  often(3, episode(hold, move, move, commitToAll)),
  often(2, episode(disagree, commitToAll)),
  often(2, episode(commitToAll, rollBack, move)),
  often(1, episode(commitToAll, move, move, rollBack)),
  often(2, episode(commitToAll, revert)),
];

export const harmfulEpisodes = [
  often(6, episode(commitTo(BAD), settled(move), commitToNone)),
  often(4, episode(commitTo(BAD), commitTo(GOOD))),
  often(2, episode(only('degrade', { member: index }), commitTo(GOOD))),
];

const firstUnseen = (to: 'all' | number[], gap = 3) =>
  action('commitAcross', { to: oneOf(to), content: oneOf(...GOOD), noticedBy: oneOf([3, 2, 1]), gap: oneOf(gap) });
const spoil = action('commitAcross', { to: oneOf('all'), content: oneOf(...BAD.slice(0, 3)), ...noticing });
const longPause = action('pauseScope', { set: place, scope: oneOf('own', 'group'), seconds: oneOf(400) });
const inFirstSet = (name: Action['do'], fields: object) => only(name, fields).map((drawn) => ({ ...drawn, set: 0 }));
/** What may get between the writes of a hand-over, or hide them from the backend. */
const upset = fc.oneof(
  only('crash', { when: oneOf('after', 'before'), write: oneOf('WaveScope', 'WaveLane', 'WaveRollout') }),
  only('loseReplies', { write: oneOf('WaveScope'), count: oneOf(1, 2) }),
  only('holdWatch', {
    kind: oneOf('WaveScope', 'ApplicationSet', 'WaveLane', 'WaveRollout'),
    relist: fc.boolean(),
    seconds: oneOf(5, 40),
  }),
  only('rival', { seconds: oneOf(40) }),
);
const moveFirst = move.map((drawn) => ({ ...drawn, set: 0 }));
const moveSecond = (group?: Group) => action('move', { set: oneOf(1), group: oneOf(group) });
const moment = oneOf(1, 0.5, 0.15, 3);

/** Episodes that come to something only among sets that suit them. `draw.ts` makes it so. */
export const PLOTS = {
  pausedByOne: episode(settled(longPause), commitToAll),
  movesPaused: episode(settled(upset), fc.oneof(longPause, halt), move, commitToAll),
  movesHeld: episode(
    settled(upset),
    inFirstSet('hold', { member: index, seconds: oneOf(400) }),
    moveFirst,
    commitToAll,
  ),
  heldCanary: episode(settled(inFirstSet('hold', { member: oneOf(0), seconds: oneOf(400) })), commitToAll),
  deletedInRollout: episode(
    commitToAll,
    deleteSet.map((drawn) => ({ ...drawn, set: 0 })),
    commitToNone,
  ),
  behindAMate: episode(settled(firstUnseen([0, 2]))),
  rolledBack: episode(settled(commitToAll), settled(fc.oneof(rollBack, move)), fc.oneof(move, rollBack)),
  rolledBackAfterReturn: episode(
    settled(commitToAll),
    settled(moveSecond(undefined)),
    settled(firstUnseen([1])),
    settled(moveSecond('core')),
    settled(inFirstSet('rollBack', { resumeAfter: oneOf(40) })),
  ),
  cycle: episode(settled(action('depend', { set: oneOf(0), on: oneOf(1, 2), seconds: oneOf(40, 400) })), commitToAll),
  leavesAWait: fc.tuple(
    fc.tuple(settled(firstUnseen('all')), oneOf(3)),
    fc.tuple(moveSecond(undefined), pause),
    fc.tuple(firstUnseen([1]), pause),
  ),
  movesInRollout: episode(settled(upset), commitToAll, move, fc.oneof(move, deleteSet, rollBack)),
  movesUnproved: episode(settled(spoil), settled(upset), moveFirst, commitToNone),
  disagree: episode(settled(action('disagree', { set: place, seconds: oneOf(40, 400) })), commitToAll),
  unnoticedDependency: episode(settled(upset), firstUnseen('all')),
  heldInDependency: episode(
    settled(inFirstSet('hold', { member: oneOf(0), seconds: oneOf(400) })),
    settled(inFirstSet('start', {})),
    settled(
      action('inSet', {
        set: oneOf(0),
        action: action('commit', { to: oneOf([0]), content: oneOf({}), polled: oneOf([]) }),
      }),
    ),
    settled(firstUnseen([1])),
  ),
  skipsALink: episode(settled(firstUnseen([0, 2]))),
  degradedDependency: episode(settled(inFirstSet('degrade', { member: index })), firstUnseen([1])),
  // Argo CD overlooks the request for a fresh look, which gives the revert time to come between the two looks.
  revertedAtOnce: fc.tuple(
    fc.tuple(settled(inFirstSet('overlook', { member: oneOf(0) })), pause),
    fc.tuple(firstUnseen('all', 0), moment),
    fc.tuple(revert, oneOf(30)),
  ),
};

export type Group = (typeof GROUPS)[number];
export type SetsAction = Drawn<(typeof betweenSets)[number]['arbitrary'] | ReturnType<typeof inOneSet>> & {
  atRest?: boolean;
};
export type SetsStep = [SetsAction, number];
