import fc from 'fast-check';
import { SET_REFRESH } from '../../server/argocd/objects';
import { installs, plotted, type Plot, type SetsHistory } from './histories/sets/draw';
import { fleetsOf } from './histories/sets/fleets';
import { runSetsHistory } from './histories/sets/run';
import { PLOTS, type SetsStep } from './histories/sets/steps';
import { testMutants, type Mutant } from './histories/mutants';

type Need = (history: SetsHistory) => boolean;

const RUNS_ITS_COURSE: SetsStep = [
  { do: 'commitAcross', to: [], content: {}, noticedBy: [], gap: 0, atRest: true },
  30,
];

/** Each is an install, or an install and one plot, in the plainest circumstances. */
const drawHistories = () =>
  [installs, ...(Object.keys(PLOTS) as Plot[]).map((plot) => plotted(plot, installs))]
    .flatMap((each) => fc.sample(each, { numRuns: each === installs ? 300 : 60, seed: 1 }))
    .map((history): SetsHistory => ({
      ...history,
      policy: { mode: 'auto', onNewChange: 'finish', onFailure: 'stop', selfHeal: false },
      steps: [...history.steps, RUNS_ITS_COURSE],
      tempo: { ...history.tempo, latency: 4, applicationLag: 0, otherLag: 0, queue: 20, poll: undefined },
    }));

const all =
  (...needs: Need[]): Need =>
  (history) =>
    needs.every((need) => need(history));

const has =
  (wanted: Plot): Need =>
  ({ plot }) =>
    plot === wanted;
const isOneGroup: Need = ({ sets }) => sets.every(({ group }) => group === 'core');
const hasThreeSets: Need = ({ sets }) => sets.length > 2;
const isPunctual: Need = ({ sets }) => sets.every(({ late }) => late === 0);
const hasDependant: Need = (history) => fleetsOf(history).some(({ policy }) => policy.dependsOn);
const isInstalledGroup = all(isOneGroup, isPunctual);

/** The hand-over of a set leaves this out of its write. */
const withoutHanding = (part: 'spec' | 'status', field: string) => ({
  module: 'controller/scope/hand-over',
  mutate: ({ handOver }) => ({
    handOver(state, ...rest) {
      const { caches } = state;
      const scopes = Object.create(caches.scopes);
      scopes.patch = (name, patch) => {
        const kept = Object.fromEntries(Object.entries(patch[part] ?? {}).filter(([key]) => key !== field));
        return caches.scopes.patch(name, patch.status ? { ...patch, [part]: kept } : patch);
      };
      return handOver({ ...state, caches: Object.assign(Object.create(caches), { scopes }) }, ...rest);
    },
  }),
});

const withoutWait = (module: string, name: string, code: string) => ({
  module,
  mutate: (exports) => ({
    [name](...args) {
      const wait = exports[name](...args);
      return wait?.code === code ? undefined : wait;
    },
  }),
});

const MUTANTS: Record<string, Mutant<SetsHistory>> = {
  "the order between a group's sets": {
    module: 'plan/placement/place-set',
    breaks: 'Order',
    needs: isInstalledGroup,
    // Each set keeps its own order, but all begin together.
    mutate: ({ placeSet }) => ({
      placeSet(...args) {
        const placed = placeSet(...args);
        const waves = [...placed.byWeight].sort(([a], [b]) => a - b);
        return { ...placed, byWeight: new Map(waves.map(([, placements], index) => [index + 1, placements])) };
      },
    }),
  },
  'one limit for all the sets of a wave': {
    module: 'plan/placement/settings',
    breaks: 'Limit',
    needs: isInstalledGroup,
    mutate: ({ settingsOf }) => ({
      settingsOf(weight, size, wishes) {
        const settings = settingsOf(weight, size, wishes);
        return { ...settings, maxParallel: settings.maxParallel * wishes.length };
      },
    }),
  },
  "a set's pause of its group": {
    module: 'engine/step',
    breaks: 'Stop',
    needs: has('pausedByOne'),
    mutate: ({ step }) => ({
      step: (snapshot, ...rest) => step({ ...snapshot, paused: snapshot.pausedBy === snapshot.scope }, ...rest),
    }),
  },
  'the pause of a set that leaves': {
    ...withoutHanding('spec', 'paused'),
    breaks: 'Stop',
    says: /paused/,
    needs: all(
      has('movesPaused'),
      ({ steps: [, [pause, seconds]] }) => pause.do === 'pauseScope' && pause.scope === 'group' && seconds > 1,
    ),
  },
  'the holds of a set that leaves': {
    ...withoutHanding('spec', 'held'),
    breaks: 'Stop',
    says: /held/,
    needs: has('movesHeld'),
  },
  'the memory of a set that moves': {
    // Without the hand-over the records would count as lost, which is safe too.
    module: 'engine/memory/inheritance',
    mutate: ({ memoryIn }) => ({
      memoryIn: (snapshot) => (member) =>
        memoryIn(
          snapshot.inherited.has(member.set) ? { ...snapshot, inherited: new Map(), basis: undefined } : snapshot,
        )(member),
    }),
    breaks: 'Memory',
    needs: has('movesUnproved'),
  },
  'the end of a rollout before a set leaves it': {
    module: 'engine/relations/groups',
    breaks: 'Groups',
    says: /still had it|not in that scope/,
    needs: has('leavesAWait'),
    mutate: () => ({
      freeToLeave: ({ moves }) => moves.leaving,
      findLeaver: () => undefined,
      findLostSet: () => undefined,
    }),
  },
  'the refusal to roll back a set that has been elsewhere': {
    module: 'engine/memory/inheritance',
    breaks: 'Groups',
    says: /has had it since/,
    needs: has('rolledBackAfterReturn'),
    mutate: ({ findMoveSinceBasis }) => ({
      findMoveSinceBasis: (snapshot, undo) => (undo ? undefined : findMoveSinceBasis(snapshot, undo)),
    }),
  },
  "the count of a group's sets": {
    ...withoutWait('engine/relations/groups', 'awaitSets', 'AwaitingSets'),
    breaks: 'Groups',
    says: /with \d of \d sets/,
    needs: all(isOneGroup, ({ isCounted }) => isCounted),
  },
  'the wait for a deleted set': {
    module: 'engine/relations/groups',
    breaks: 'Groups',
    says: /with \d of \d sets/,
    needs: all(has('deletedInRollout'), ({ isCounted }) => isCounted),
    mutate: ({ awaitSets }) => ({
      awaitSets: (output, snapshot) => awaitSets(output, { ...snapshot, hasSet: () => true }),
    }),
  },
  'the ten quiet seconds': {
    ...withoutWait('engine/relations/groups', 'awaitSets', 'Gathering'),
    breaks: 'Groups',
    says: /ten seconds/,
    needs: all(isOneGroup, ({ isCounted }) => !isCounted),
  },
  "one set of a group's plan": {
    module: 'engine/prepare/freeze',
    breaks: 'Groups',
    says: /frozen without/,
    needs: all(isInstalledGroup, ({ isCounted }) => !isCounted),
    mutate: ({ freeze }) => ({
      freeze(snapshot, ...rest) {
        const { plan, ...frozen } = freeze(snapshot, ...rest);
        return { ...frozen, plan: { ...plan, sets: plan.sets?.slice(1) } };
      },
    }),
  },
  'the refusal of sets that disagree': {
    module: 'plan/placement/settings',
    breaks: 'Groups',
    says: /disagree/,
    needs: has('disagree'),
    mutate: () => ({ conflictingSets: () => [] }),
  },
  'the wait for a dependency': {
    module: 'engine/prepare/await-dependencies',
    breaks: 'Dependencies',
    says: /its share/,
    needs: hasDependant,
    mutate: () => ({ findAhead: () => undefined }),
  },
  'a fresh look at a dependency': {
    module: 'engine/relations/dependency-state',
    breaks: 'Dependencies',
    says: /its share/,
    needs: has('unnoticedDependency'),
    mutate: ({ standingOfDependency }) => ({
      standingOfDependency: (dependency) => ({ ...standingOfDependency(dependency), watched: [] }),
    }),
  },
  'the wait for a counterpart': {
    module: 'engine/run/dependencies',
    breaks: 'Dependencies',
    says: /its share/,
    needs: all(has('unnoticedDependency'), ({ sets }) => sets[1].isPerLabel),
    mutate: () => ({ dependencyWaitIn: () => () => undefined }),
  },
  'the wait for a missing set': {
    ...withoutWait('engine/prepare/await-dependencies', 'findAhead', 'DependencyMissing'),
    breaks: 'Dependencies',
    says: /does not exist/,
    needs: all(hasDependant, ({ adopted, sets }) => !adopted && sets[0].late > 3),
  },
  "the end of a held Application's excuse": {
    module: 'engine/relations/dependency-state',
    breaks: 'Dependencies',
    says: /its share/,
    needs: has('heldInDependency'),
    mutate: ({ standingOfDependency }) => ({
      standingOfDependency({ snapshot, ...dependency }) {
        const members = snapshot && new Map([...snapshot.members].filter(([, { name }]) => !snapshot.held.has(name)));
        return standingOfDependency({ ...dependency, snapshot: snapshot && { ...snapshot, members } });
      },
    }),
  },
  "the end of a dependency's bake": {
    module: 'engine/relations/dependency-state',
    breaks: 'Dependencies',
    says: /has not succeeded/,
    needs: all(hasDependant, ({ settings }) => settings[0].bake === '10s'),
    mutate: ({ standingOfDependency }) => ({
      standingOfDependency(dependency) {
        const isBaking = dependency.snapshot?.latest?.reason.code === 'Baking';
        return isBaking ? { culprits: [], watched: [] } : standingOfDependency(dependency);
      },
    }),
  },
  "a dependency's health": {
    module: 'engine/relations/dependency-state',
    mutate: ({ standingOfDependency }) => ({
      standingOfDependency(dependency) {
        const standing = standingOfDependency(dependency);
        return standing.wait?.code === 'DependencyUnhealthy' ? { culprits: [], watched: [] } : standing;
      },
    }),
    breaks: 'Dependencies',
    says: /is Degraded/,
    needs: has('degradedDependency'),
  },
  "a dependency's own dependencies": {
    module: 'config/dependencies',
    breaks: 'Dependencies',
    needs: all(has('skipsALink'), hasThreeSets),
    mutate: ({ linksFrom }) => ({
      linksFrom: (scope, related) => linksFrom(scope, related).filter(({ from }) => related.scopeOf(from) === scope),
    }),
  },
  "the waves that go before a dependency's in its group": {
    module: 'engine/relations/dependency-state',
    breaks: 'Dependencies',
    says: /depends on web, but fleet-/,
    needs: all(has('behindAMate'), hasThreeSets),
    mutate: ({ standingOfDependency }) => ({
      standingOfDependency({ snapshot, ...dependency }) {
        return standingOfDependency({
          ...dependency,
          snapshot: snapshot && { ...snapshot, members: dependency.members },
        });
      },
    }),
  },
  'the refusal of a cycle': {
    module: 'config/dependencies',
    breaks: 'Dependencies',
    says: /depends on itself/,
    needs: has('cycle'),
    mutate: ({ dependencyErrors, linksFrom }) => ({
      dependencyErrors: () => [],
      linksFrom: (scope, related) => (dependencyErrors(scope, related).length > 0 ? [] : linksFrom(scope, related)),
    }),
  },
  'new pins when the branch has moved between the looks': {
    module: 'engine/prepare/repin',
    breaks: 'Dependencies',
    says: /its share/,
    needs: has('revertedAtOnce'),
    mutate: () => ({ reviewPins: () => 'stand' }),
  },
  'the need for a dependency to opt in before it is synced': {
    module: 'config/parse/parse',
    breaks: 'Opt-in',
    says: /fleet-\w got an operation/,
    needs: (history) => !history.adopted && fleetsOf(history)[0].managed === false,
    mutate: ({ parseConfig }) => ({
      parseConfig: ({ syncset, policy = 'mode: auto' }) => parseConfig({ syncset, policy }),
    }),
  },
  'the need for a set to be named before it is refreshed': {
    module: 'controller/scope/effects',
    breaks: 'Opt-in',
    says: /other was written to/,
    needs: hasDependant,
    mutate: ({ carryOut }) => ({
      async carryOut(caches, ...rest) {
        await caches.sets.patch('other', { metadata: { annotations: { [SET_REFRESH]: 'true' } } });
        return carryOut(caches, ...rest);
      },
    }),
  },
  "the dependency's name in a reason": {
    module: 'contract/reasons',
    breaks: 'No silence',
    says: /names no set/,
    needs: hasDependant,
    mutate: ({ reason }) => ({
      reason: (code, first, ...rest) => reason(code, code.startsWith('Dependency') ? 'a set' : first, ...rest),
    }),
  },
};

testMutants(MUTANTS, { counterexamples: 'several-sets.json', drawHistories, run: runSetsHistory });
