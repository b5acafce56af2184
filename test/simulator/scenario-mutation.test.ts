import { busyRepository } from '../scenarios/busy-repository';
import { faults } from '../scenarios/faults';
import { groupProof } from '../scenarios/group-proof';
import { hooks } from '../scenarios/hooks';
import { hotfixes } from '../scenarios/hotfixes';
import { inFlight } from '../scenarios/in-flight';
import { setAside } from '../scenarios/set-aside';
import { createSimulatedWorld } from '../support/simulated/world';
import { engineWithout } from './histories/mutants';

/** Drawn histories come upon these rules too seldom, so a scenario has to tell each mutant from the whole engine. */
const MUTANTS = {
  'the bake of a wave that is set aside with the change': {
    module: 'engine/gates/proof',
    mutate: () => ({ findAbsentProver: () => undefined }),
    scenario: 'a hold is no way around the bake',
  },
  'the hooks of a first wave that is all set aside': {
    module: 'engine/gates/hooks',
    mutate: () => ({ findAbsentHooks: () => undefined }),
    scenario: 'a first wave that is all held',
  },
  'the hooks of one service that is set aside': {
    module: 'engine/gates/hooks',
    mutate: ({ findAbsentHooks }) => ({
      findAbsentHooks: (...args) => (args[2].runs.length === 0 ? findAbsentHooks(...args) : undefined),
    }),
    scenario: 'nor while its own dev is held',
  },
  'the hooks of a first wave that has failed without a sync': {
    module: 'engine/gates/hooks',
    mutate: ({ findAbsentHooks }) => ({
      findAbsentHooks: (...args) => (args[2].aside.length > 0 ? findAbsentHooks(...args) : undefined),
    }),
    scenario: 'prod runs no new hook while dev is Degraded within maxFailures',
  },
  "the memory of a person's sync while a candidate was queued": {
    module: 'engine/memory/marks',
    mutate: () => ({ wasSyncedInQueue: () => false }),
    scenario: "a newer candidate does not take back a person's sync",
  },
  'the place of one that an older rollout is syncing': {
    module: 'engine/prepare/candidates',
    mutate: ({ placeCandidates }) => ({
      placeCandidates: (output, { basis, ...rest }, ...args) =>
        placeCandidates(output, { ...rest, basis: basis && { ...basis, phase: 'Superseded' } }, ...args),
    }),
    scenario: 'one that an older rollout is syncing does not become the canary',
  },
  "each set's own proof in a shared wave": {
    module: 'engine/gates/wave-members',
    mutate: () => ({ sharesOf: () => [] }),
    scenario: 'nor for one whose canary has failed',
  },
  'the memory of a rejection': {
    module: 'engine/memory/marks',
    mutate: ({ lacksTakenBack }) => ({
      lacksTakenBack: (entry, basis) => basis.reason.code !== 'RejectedBy' && lacksTakenBack(entry, basis),
    }),
    scenario: 'a rejection pauses nothing',
  },
  'the second look at a canary that was chosen behind an older rollout': {
    module: 'engine/gates/canary',
    mutate: () => ({ findIdleCanary: () => undefined }),
    scenario: 'a canary that only the older rollout changes',
  },
  'the probe in a last wave': {
    module: 'engine/sync/hidden-edit',
    mutate: () => ({ assessHiddenEdit: () => undefined }),
    scenario: 'nor does one in a last wave with no gate',
  },
  'the care for a release that was undone by hand': {
    module: 'argocd/application/drift',
    mutate: ({ driftOf }) => ({ driftOf: (...args) => ({ ...driftOf(...args), hasDiffered: false }) }),
    scenario: 'a release that is reverted and undone by hand',
  },
  'the doubt of a difference that comes just after a sync': {
    module: 'engine/sync/evidence',
    mutate: ({ examine }) => ({
      examine(...args) {
        const finding = examine(...args);
        return finding.is === 'differs' ? { ...finding, isLasting: true } : finding;
      },
    }),
    scenario: 'a difference that is seen just after the sync',
  },
};

const SCENARIOS = [busyRepository, faults, groupProof, hooks, hotfixes, inFlight, setAside].flat();

test.each(Object.entries(MUTANTS))('the mutant without %s fails a scenario', async (_, mutant) => {
  const { run } = SCENARIOS.find(({ title }) => title.startsWith(mutant.scenario));
  const play = async (start?) => {
    const world = await createSimulatedWorld({ start });
    await run(world).finally(() => world.close());
  };
  await play();
  await expect(play(await engineWithout(mutant))).rejects.toThrow();
});
