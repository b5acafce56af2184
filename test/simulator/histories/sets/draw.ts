import fc from 'fast-check';
import { tempo } from '../draw';
import { BAD, commands, harmful, harmless, often, oneOf, type Drawn } from '../steps';
import { betweenSets, commitTo, episode, harmfulEpisodes, harmlessEpisodes, inOneSet, move, place } from './steps';
import { PLOTS, type Group, type SetsStep } from './steps';

// The first choice of each arbitrary is the plainest, because a failing history is shrunk towards it.

const plain = { noNullPrototype: true };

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
      /** Each Application waits only for those of its environment. */
      isPerLabel: oneOf(false, false, true),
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

function unplotted(healthy: boolean, episodes: fc.Arbitrary<SetsStep[]>, most: number) {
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
      steps: fc.array(episodes, { minLength: 1, maxLength: most, size: 'max' }).map((each) => each.flat()),
      /** Made when all is over. */
      lastMove: move,
    },
    plain,
  );
}

const ONE_GROUP: Partial<DrawnSet> = { group: 'core', dependsOn: [], isSilent: false };
const CHAIN: Partial<DrawnSet> = { group: undefined, dependsOn: [0], sources: 'single' };

/** What each plot needs of all its sets or of each, besides being there from the start. */
const SUITING: Record<Plot, Partial<DrawnSet> | Partial<DrawnSet>[]> = {
  pausedByOne: ONE_GROUP,
  movesPaused: ONE_GROUP,
  movesHeld: ONE_GROUP,
  heldCanary: { ...ONE_GROUP, size: 1, weights: [1, 2], style: 'matches' },
  deletedInRollout: ONE_GROUP,
  behindAMate: [
    { ...ONE_GROUP, weights: [1], sources: 'single' },
    { ...ONE_GROUP, weights: [2], sources: 'single' },
    CHAIN,
    CHAIN,
  ],
  rolledBack: ONE_GROUP,
  rolledBackAfterReturn: { ...ONE_GROUP, sources: 'single' },
  cycle: CHAIN,
  leavesAWait: { ...ONE_GROUP, style: 'matches' },
  movesInRollout: ONE_GROUP,
  movesUnproved: { size: 2, weights: [1, 2], dependsOn: [] },
  disagree: { ...ONE_GROUP, style: 'matches' },
  unnoticedDependency: CHAIN,
  heldInDependency: { ...CHAIN, size: 2, style: 'matches' },
  skipsALink: CHAIN,
  degradedDependency: CHAIN,
  revertedAtOnce: CHAIN,
};

/** What some plots need of every wave, in place of the drawn settings. */
const SUITING_WAVES: Partial<Record<Plot, Drawn<typeof waveSettings>>> = {
  movesUnproved: { maxParallel: 1 },
  degradedDependency: {},
  leavesAWait: { approval: true },
};

/** Histories that begin with a plot. */
export function plotted(plot: Plot, drawn: fc.Arbitrary<SetsHistory>): fc.Arbitrary<SetsHistory> {
  const [suiting, wave] = [SUITING[plot], SUITING_WAVES[plot]];
  return fc.tuple(PLOTS[plot], drawn).map(([steps, history]) => ({
    ...history,
    plot,
    sets: history.sets.map((set, place) => ({
      ...set,
      late: 0,
      ...(Array.isArray(suiting) ? suiting[place] : suiting),
    })),
    settings: wave ? [wave, wave, wave] : history.settings,
    steps: [...steps, ...history.steps],
  }));
}

function histories(healthy: boolean, episodes: fc.Arbitrary<SetsStep[]>, plots: Plot[]): fc.Arbitrary<SetsHistory> {
  return fc.oneof(
    often(2 * plots.length, unplotted(healthy, episodes, 7)),
    ...plots.map((plot) => often(1, plotted(plot, unplotted(healthy, episodes, 2)))),
  );
}

/** The sets are installed, and nothing else happens. */
export const installs = unplotted(false, fc.constant([]), 1);

export const healthySetHistories = histories(
  true,
  fc.oneof(
    often(16, episode(fc.oneof(...betweenSets))),
    often(24, episode(inOneSet(fc.oneof(...harmless, ...commands)))),
    ...harmlessEpisodes,
  ),
  [
    'pausedByOne',
    'movesPaused',
    'movesHeld',
    'movesInRollout',
    'disagree',
    'unnoticedDependency',
    'skipsALink',
    'revertedAtOnce',
    'heldCanary',
    'deletedInRollout',
    'behindAMate',
    'leavesAWait',
    'cycle',
    'rolledBackAfterReturn',
  ],
);

export const troubledSetHistories = histories(
  false,
  fc.oneof(
    often(16, episode(fc.oneof(...betweenSets, often(6, commitTo(BAD))))),
    often(24, episode(inOneSet(fc.oneof(...harmless, ...commands, ...harmful)))),
    ...harmlessEpisodes,
    ...harmfulEpisodes,
  ),
  ['heldInDependency', 'movesUnproved', 'movesUnproved', 'degradedDependency', 'movesInRollout', 'rolledBack'],
);

export type Plot = keyof typeof PLOTS;
type DrawnSet = Drawn<ReturnType<typeof drawnSet>>;
export type SetsHistory = Drawn<ReturnType<typeof unplotted>> & { plot?: Plot };
