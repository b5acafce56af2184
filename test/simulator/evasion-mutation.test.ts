import fc from 'fast-check';
import { evasiveHistories, type DrawnHistory } from './histories/draw';
import { testMutants } from './histories/mutants';
import { abortHistories } from './histories/rare';
import { runHistory } from './histories/run';
import type { Action } from './histories/steps';

const drawHistories = () => [
  ...fc.sample(abortHistories, { numRuns: 20, seed: 1 }),
  ...fc.sample(evasiveHistories, { numRuns: 2000, seed: 1 }),
];

const hasSteps =
  (...names: Action['do'][]) =>
  ({ steps }: DrawnHistory) =>
    names.every((name) => steps.some(([action]) => action.do === name));

const MUTANTS = {
  'the memory of a rollback': {
    module: 'engine/memory/marks',
    breaks: 'Content',
    says: /had been rolled back/,
    needs: hasSteps('rollBack'),
    mutate: () => ({ lacksTakenBack: () => false }),
  },
  'the memory of an abort': {
    module: 'engine/memory/marks',
    breaks: 'Content',
    says: /had been aborted/,
    needs: hasSteps('halt'),
    mutate: ({ lacksTakenBack }) => ({
      lacksTakenBack: (entry, basis) => basis.reason.code !== 'AbortedBy' && lacksTakenBack(entry, basis),
    }),
  },
  "the memory of a person's sync": {
    module: 'engine/memory/marks',
    breaks: 'Content',
    says: /overwrites/,
    needs: hasSteps('syncByHand'),
    mutate: () => ({ syncedByHand: () => undefined }),
  },
  'the memory of an empty wave': {
    module: 'engine/memory/waves',
    breaks: 'Content',
    says: /had proved nothing|had lost its/,
    needs: hasSteps('emptyWave'),
    mutate: ({ withMemoryOfWaves }) => ({
      withMemoryOfWaves: (...args) =>
        withMemoryOfWaves(...args).map((wave) => ({ ...wave, empty: undefined, expected: undefined })),
    }),
  },
  'the rule for an Application that no rule matches': {
    module: 'plan/placement/unmatched',
    breaks: 'Content',
    says: /no rule matches/,
    needs: hasSteps('unmatch'),
    mutate: ({ fallbacksOf }) => ({
      fallbacksOf: (config) => fallbacksOf({ ...config, policy: { ...config.policy, unmatched: 0 } }),
    }),
  },
  'the error for blank rules': {
    module: 'config/parse/parse',
    breaks: 'Content',
    says: /were blank/,
    needs: hasSteps('blankRules'),
    mutate: ({ parseConfig }) => ({
      parseConfig: (texts) => parseConfig(texts.syncset === '' ? { policy: 'unmatched: 0' } : texts),
    }),
  },
  'a look at the rules of today': {
    module: 'engine/gates/rule-changes',
    breaks: 'Content',
    says: /nobody had approved/,
    needs: hasSteps('editGate'),
    mutate: () => ({ findRuleChange: () => undefined }),
  },
  'the run of the hooks': {
    module: 'engine/gates/hooks',
    breaks: 'Content',
    says: /never run the hooks/,
    needs: ({ steps }: DrawnHistory) => steps.filter(([action]) => action.content?.hook).length > 1,
    mutate: () => ({ owedHooks: () => [] }),
  },
  'the run of a hook that is new': {
    module: 'engine/model/snapshot',
    breaks: 'Content',
    says: /never run the hooks/,
    needs: ({ steps }: DrawnHistory) => steps.some(([action]) => action.content?.hook),
    mutate: ({ policyOf }) => ({ policyOf: (...args) => ({ ...policyOf(...args), newHooks: 'ignore' }) }),
  },
  'the probe for an edit that a newer commit hides': {
    module: 'engine/sync/hidden-edit',
    breaks: 'Evidence',
    needs: ({ steps }: DrawnHistory) => steps.some(([action]) => action.during === 'NotHealthy'),
    mutate: () => ({ assessHiddenEdit: () => undefined }),
  },
  'the gates of a wave that is ahead': {
    module: 'engine/rollback/freeze-member',
    breaks: 'Content',
    says: /had not baked|had not been checked/,
    needs: hasSteps('deleteRecords'),
    mutate: ({ freezeMember }) => ({
      freezeMember: (member, memory, basis, planned) => ({
        ...freezeMember(member, memory, basis, planned),
        ...(!basis && { unproved: undefined, ahead: undefined }),
      }),
    }),
  },
  'the approval after a loss of the records': {
    module: 'argocd/application/member',
    breaks: 'Content',
    says: /had been rolled back/,
    needs: hasSteps('rollBack', 'deleteRecords'),
    mutate: () => ({ wasOurs: () => false }),
  },
  'the pause after a loss of the WaveScope': {
    module: 'engine/step',
    breaks: 'Stop',
    needs: hasSteps('pause', 'deleteRecords'),
    mutate: ({ step }) => ({
      step: (snapshot, ...rest) => step({ ...snapshot, paused: snapshot.paused && !snapshot.wasScopeDeleted }, ...rest),
    }),
  },
};

testMutants(MUTANTS, { counterexamples: 'evasions.json', drawHistories, run: runHistory });
