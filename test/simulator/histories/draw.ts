import fc from 'fast-check';
import { RULE_STYLES } from '../../support/world';
import {
  commands,
  DELAYS,
  episode,
  evasionEpisodes,
  evasions,
  flowEpisodes,
  harmful,
  harmfulEpisodes,
  harmless,
  harmlessEpisodes,
  hotfixEpisodes,
  PLOTS,
  waveCommands,
} from './steps';
import { often, oneOf, ordinary, pause, type Action, type Drawn, type ReplyKind, type Step } from './steps';

// The first choice of each arbitrary is the plainest, because a failing history is shrunk towards it.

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
export const tempo = fc.record(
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
    writesStatusApart: oneOf(false, false, true),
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

interface Suiting {
  fleet?: Partial<DrawnHistory['fleet']>;
  features?: Partial<Features>;
  /** For every wave. */
  gates?: Gates;
}

/** What each plot needs of its fleet, besides a first wave of several members and something to go back to. */
const SUITING: Record<keyof typeof PLOTS, Suiting> = {
  oneFails: { gates: { maxFailures: 1 }, features: { maxTargets: 2 } },
  degradesInBake: { gates: { bake: '10s' } },
  driftsInBake: { gates: { bake: '10s' } },
  stopsAfterCanary: { fleet: { settings: [{ approval: false }, { approval: true }] }, features: { rules: 'canary' } },
  returnsAfterCanary: { fleet: { settings: [{ approval: false }, { approval: true }] }, features: { rules: 'canary' } },
  revertedBeforeApproval: {
    fleet: { settings: [{ approval: false }, { approval: true }] },
    features: { rules: 'none' },
  },
  approvedAfterAbort: { fleet: { mode: 'auto', settings: [{ approval: false }, { approval: true }] } },
  checkHangs: { gates: { after: 'webhook' } },
  drainedInSync: { features: { defer: 'cluster' } },
  rollbackStalls: { gates: { maxFailures: 0 } },
};

/** Histories that begin with a plot. */
export function plotted(name: keyof typeof PLOTS, drawn: fc.Arbitrary<DrawnHistory>): fc.Arbitrary<DrawnHistory> {
  const { fleet, features, gates } = SUITING[name];
  return fc.tuple(PLOTS[name], drawn).map(([plot, history]) => ({
    ...history,
    fleet: {
      ...history.fleet,
      ...fleet,
      sizes: [Math.max(2, history.fleet.sizes[0]), ...history.fleet.sizes.slice(1, 2), 1],
    },
    features: {
      ...history.features,
      ...features,
      isInstalled: true,
      defaults: { ...history.features.defaults, ...gates },
      gates: history.features.gates.map((own) => ({ ...own, ...gates })),
    },
    steps: [...plot, ...history.steps],
  }));
}

/** Nearly half of the histories have no features, so that these do not crowd out what a plain fleet meets. */
function histories(
  healthy: boolean,
  actions: fc.Arbitrary<Action>,
  episodes: fc.Arbitrary<Step[]>,
  replies: fc.Arbitrary<ReplyKind>,
  plots: (keyof typeof PLOTS)[],
): fc.Arbitrary<DrawnHistory> {
  const upTo = <T>(maxLength: number, each: fc.Arbitrary<T>) =>
    fc.array(each, { minLength: 1, maxLength, size: 'max' });
  const history = (drawn: fc.Arbitrary<Features | undefined>, steps: fc.Arbitrary<Step[]>) =>
    fc.record({ healthy: fc.constant(healthy), fleet, features: drawn, tempo, steps }, { noNullPrototype: true });
  const featured = (most: number) =>
    history(
      features(replies),
      upTo(most, fc.oneof(often(3, episode(actions)), often(2, episodes))).map((each) => each.flat()),
    );
  return fc.oneof(
    often(14, history(fc.constant(undefined), upTo(12, fc.tuple(actions, pause)))),
    often(10, featured(7)),
    ...plots.map((name) => often(1, plotted(name, featured(3)))),
  );
}

export const healthyHistories = histories(
  true,
  fc.oneof(...harmless, ...commands),
  fc.oneof(...harmlessEpisodes),
  oneOf(...DELAYS),
  ['drainedInSync', 'drainedInSync', 'stopsAfterCanary'],
);
export const ordinaryHistories = histories(
  true,
  fc.oneof(...ordinary, ...harmless, ...commands),
  fc.oneof(...harmlessEpisodes),
  oneOf(...DELAYS),
  [],
);
export const troubledHistories = histories(
  false,
  fc.oneof(...harmless, ...commands, ...harmful),
  fc.oneof(...harmlessEpisodes, ...harmfulEpisodes),
  oneOf('pass', 'pass', ...DELAYS, 'fail'),
  [
    'oneFails',
    'oneFails',
    'degradesInBake',
    'driftsInBake',
    'stopsAfterCanary',
    'returnsAfterCanary',
    'revertedBeforeApproval',
    'checkHangs',
    'drainedInSync',
    'rollbackStalls',
  ],
);

/** Fleets of three waves whose rules name their Applications, so that anyone can be moved or lost at any moment. */
export const evasiveHistories = fc
  .record(
    {
      fleet,
      features: features(oneOf('pass', 'pass', 'late', 'fail')),
      tempo,
      steps: fc.array(
        fc.oneof(
          often(6, fc.oneof(...evasionEpisodes)),
          often(1, fc.oneof(...harmfulEpisodes)),
          often(3, episode(fc.oneof(...harmless, ...commands, ...evasions))),
        ),
        { minLength: 1, maxLength: 4, size: 'max' },
      ),
    },
    { noNullPrototype: true },
  )
  .map(({ fleet, features, tempo, steps }): DrawnHistory => ({
    healthy: false,
    fleet: { ...fleet, style: 'matches', sizes: [0, 1, 2].map((wave) => Math.min(2, fleet.sizes[wave] ?? 1)) },
    features: { ...features, rules: 'names', defer: 'no' },
    tempo,
    steps: steps.flat(),
  }));

/** The same fleets, whose waves people promote to, pin and pause. */
export const hotfixHistories = fc
  .tuple(
    evasiveHistories,
    fc.array(
      fc.oneof(
        often(6, fc.oneof(...hotfixEpisodes)),
        often(1, fc.oneof(...harmfulEpisodes)),
        often(3, episode(fc.oneof(...harmless, ...commands))),
      ),
      { minLength: 1, maxLength: 4, size: 'max' },
    ),
  )
  .map(([history, steps]): DrawnHistory => ({ ...history, steps: steps.flat() }));

/** Fleets with a free first wave, and a bake or an approval after it, in a busy repository. */
export const flowHistories = fc
  .tuple(
    evasiveHistories,
    oneOf('names', 'names', 'stagedCanary'),
    fc.tuple(oneOf('0s', '10s', '40s'), oneOf(false, false, true), oneOf(true, true, true, false)),
    fc.array(
      fc.oneof(
        often(12, fc.oneof(...flowEpisodes)),
        often(5, episode(fc.oneof(...harmless, ...commands, ...harmful))),
        often(1, episode(fc.oneof(...waveCommands))),
      ),
      { minLength: 3, maxLength: 7, size: 'max' },
    ),
    fc.option(episode(fc.oneof(...evasions)), { freq: 2, nil: [] }),
  )
  .map(([{ fleet, features, ...history }, rules, [bake, ...approvals], episodes, evasion]): DrawnHistory => {
    const settings = [false, ...approvals].map((approval, wave) => ({ ...fleet.settings[wave], approval }));
    const middle = Math.floor(episodes.length / 2);
    return {
      ...history,
      fleet: { ...fleet, mode: 'auto', onNewChange: 'finish', settings },
      features: {
        ...features,
        rules,
        isInstalled: true,
        gates: [0, 1, 2].map((wave) => ({ ...features.gates[wave], bake: wave === 1 ? bake : '0s' })) as Gates[],
      },
      steps: [...episodes.slice(0, middle), rules === 'names' ? evasion : [], ...episodes.slice(middle)].flat(),
    };
  });

export type Gates = Drawn<typeof gates>;
export type Features = Omit<Drawn<ReturnType<typeof features>>, 'rules'> & { rules: string };

export interface DrawnHistory {
  healthy: boolean;
  fleet: Drawn<typeof fleet>;
  features?: Features;
  tempo: Drawn<typeof tempo>;
  steps: Step[];
}
