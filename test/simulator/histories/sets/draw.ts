import fc from 'fast-check';
import { tempo } from '../draw';
import { action, BAD, commands, GOOD, harmful, harmless, index, often, oneOf, pause } from '../steps';
import type { Action, Drawn } from '../steps';

// The first choice of each arbitrary is the plainest, because a failing history is shrunk towards it.

const plain = { noNullPrototype: true };
const place = fc.nat(3);

/** Drawn once for each weight, so that the sets of a group disagree only when a step makes them. */
const waveSettings = fc.record(
  {
    maxParallel: oneOf<number | string>(1, 1, 2, '50%'),
    waitFor: oneOf('healthy', 'healthy', 'synced', 'applied'),
    approval: oneOf(false, false, true),
    maxFailures: oneOf(0, 0, 1),
    bake: oneOf('0s', '0s', '10s'),
  },
  { requiredKeys: [], ...plain },
);

function drawnSet(group: fc.Arbitrary<Group | undefined>, dependsOn: fc.Arbitrary<number[]>) {
  return fc.record(
    {
      weights: fc.subarray([1, 2, 3], { minLength: 1, maxLength: 2 }),
      /** Of its first wave. */
      size: oneOf(1, 1, 2),
      style: oneOf('matches', 'matches', 'selectorText', 'syncWave', 'canary'),
      sources: oneOf('single', 'single', 'single', 'single', 'valuesRef', 'chartRange'),
      prune: oneOf(false, false, true),
      group,
      /** Places among the sets before it. Those of its own group are dropped. */
      dependsOn,
      /** Who syncs it if a set depends on it and it has no ties of its own. */
      syncedBy: oneOf('backend', 'backend', 'backend', 'person', 'Argo CD'),
      /** It leaves the settings to the other sets of its group. */
      isSilent: oneOf(false, false, true),
      /** Seconds after the others. */
      late: oneOf(0, 0, 0, 3, 8, 25),
    },
    plain,
  );
}

const GROUPS = ['core', 'outer'] as const;
const earlier = fc.array(place, { minLength: 1, maxLength: 2 });
const upToFour = <T>(each: fc.Arbitrary<T>) => fc.array(each, { minLength: 2, maxLength: 4 });
const sets = fc.oneof(
  upToFour(drawnSet(oneOf('core'), oneOf([]))),
  upToFour(drawnSet(oneOf(undefined), earlier)),
  upToFour(drawnSet(oneOf(undefined, 'core', 'core', 'outer'), fc.oneof(oneOf([]), earlier))),
);

const policy = fc.record(
  {
    mode: oneOf('auto', 'auto', 'auto', 'auto', 'manual'),
    onNewChange: oneOf('finish', 'restart'),
    onFailure: oneOf('stop', 'stop', 'rollback'),
    selfHeal: oneOf(false, false, true),
  },
  plain,
);

const seconds = oneOf(1, 5, 40, 400);
const someSets = fc.oneof(oneOf('all'), fc.array(place, { minLength: 1, maxLength: 3 }));
/** The sets whose Applications Argo CD compares after a push, in this order, and the seconds between two. */
const noticing = {
  noticedBy: fc.oneof(oneOf([3, 2, 1, 0], [0, 1, 2, 3]), fc.array(place, { maxLength: 3 })),
  gap: oneOf(0, 0.2, 3),
};
const atRest = oneOf(true, false);

const commitTo = (contents: typeof GOOD) =>
  action('commitAcross', { to: someSets, content: oneOf(...contents), ...noticing, atRest });
const commitToAll = action('commitAcross', { to: oneOf('all'), content: oneOf(...GOOD), ...noticing, atRest });
const commitToNone = action('commitAcross', { to: oneOf([]), content: oneOf({}), ...noticing, atRest });
const move = action('move', { set: place, group: oneOf(undefined, ...GROUPS) });
const deleteSet = action('deleteSet', { set: place, seconds: oneOf(1, 5, 40, 'forGood') });
const disagree = action('disagree', { set: place, seconds });
const pauseScope = action('pauseScope', { set: place, scope: oneOf('own', 'group'), seconds: oneOf(40, 5, 400) });

/** What happens between sets. None of it may keep them from ending up current. */
const betweenSets = [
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
const inOneSet = (actions: fc.Arbitrary<Action>) => action('inSet', { set: place, action: actions });
const only = (name: Action['do'], fields = {}) => inOneSet(action(name, fields) as fc.Arbitrary<Action>);
const episode = (...actions: fc.Arbitrary<SetsAction>[]) => fc.tuple(...actions.map((each) => fc.tuple(each, pause)));

const moveAtRest = move.map((drawn) => ({ ...drawn, atRest: true }));
const halt = only('halt', { by: oneOf('pause', 'abort'), seconds: oneOf(400, 40) });
const hold = only('hold', { member: index, seconds: oneOf(400, 40) });
const rollBack = only('rollBack', { resumeAfter: oneOf(400, 40, 5), next: oneOf(undefined, undefined, 'pause') });
const revert = only('revert', { back: oneOf(0), polled: oneOf([]) });

/** Steps that belong together: drawn one by one they would seldom meet. */
const harmlessEpisodes = [
  often(4, episode(commitToAll, fc.oneof(move, move, deleteSet))),
  often(4, episode(fc.oneof(pauseScope, halt), fc.oneof(move, move, deleteSet), commitToAll)),
  often(2, episode(commitToAll, fc.oneof(pauseScope, halt))),
  often(3, episode(hold, move, move, commitToAll)),
  often(2, episode(disagree, commitToAll)),
  often(2, episode(commitToAll, rollBack, move)),
  often(1, episode(commitToAll, move, move, rollBack)),
  often(2, episode(commitToAll, revert)),
];

const harmfulEpisodes = [
  often(6, episode(commitTo(BAD), moveAtRest, commitToNone)),
  often(4, episode(commitTo(BAD), commitTo(GOOD))),
  often(2, episode(only('degrade', { member: index }), commitTo(GOOD))),
];

function histories(healthy: boolean, episodes: fc.Arbitrary<SetsStep[]>) {
  return fc.record(
    {
      healthy: fc.constant(healthy),
      sets,
      settings: fc.tuple(waveSettings, waveSettings, waveSettings),
      policy,
      /** Each group says how many sets it has at first. */
      isCounted: fc.boolean(),
      adopted: fc.boolean(),
      tempo,
      steps: fc.array(episodes, { minLength: 1, maxLength: 7, size: 'max' }).map((each) => each.flat()),
      /** Made when all is over. */
      lastMove: move,
    },
    plain,
  );
}

export const healthySetHistories = histories(
  true,
  fc.oneof(
    often(16, episode(fc.oneof(...betweenSets))),
    often(24, episode(inOneSet(fc.oneof(...harmless, ...commands)))),
    ...harmlessEpisodes,
  ),
);

export const troubledSetHistories = histories(
  false,
  fc.oneof(
    often(16, episode(fc.oneof(...betweenSets, often(6, commitTo(BAD))))),
    often(24, episode(inOneSet(fc.oneof(...harmless, ...commands, ...harmful)))),
    ...harmlessEpisodes,
    ...harmfulEpisodes,
  ),
);

export type Group = (typeof GROUPS)[number];
export type DrawnSet = Drawn<ReturnType<typeof drawnSet>>;
export type SetsAction = Drawn<(typeof betweenSets)[number]['arbitrary'] | ReturnType<typeof inOneSet>> & {
  atRest?: boolean;
};
export type SetsStep = [SetsAction, number];
export type SetsHistory = Drawn<typeof healthySetHistories>;
