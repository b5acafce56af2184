import fc from 'fast-check';
import { troubledHistories, type DrawnHistory, type Gates } from './histories/draw';
import { SLOW_SET_PATCH, templateHistories } from './histories/rare';
import { runHistory } from './histories/run';
import type { Action } from './histories/steps';
import { testMutants } from './histories/mutants';

const drawHistories = () => [
  ...fc.sample(troubledHistories, { numRuns: 1000, seed: 1 }),
  ...fc.sample(templateHistories, { numRuns: 100, seed: 1 }),
];

const blindTo =
  (facts) =>
  ({ step }) => ({ step: (snapshot, ...rest) => step({ ...snapshot, ...facts }, ...rest) });

const withSettings = (settings) => ({
  module: 'plan/placement/settings',
  mutate: ({ settingsOf }) => ({ settingsOf: (...args) => ({ ...settingsOf(...args), ...settings }) }),
});

const hasStep =
  (name: Action['do']) =>
  ({ steps }: DrawnHistory) =>
    steps.some(([action]) => action.do === name);

const hasGate =
  (name: keyof Gates) =>
  ({ features }: DrawnHistory) =>
    ![undefined, '0s'].includes(features?.defaults[name]?.toString());

const hasFailingHook = ({ steps }: DrawnHistory) =>
  steps.some(([action]) => action.do === 'commit' && action.content.hook === 'fails');

const hasCap = ({ features }: DrawnHistory) => !['none', 'stages'].includes(features?.rules ?? 'none');

const MUTANTS = {
  settling: {
    module: 'engine/prepare/settle',
    needs: ({ tempo }: DrawnHistory) => tempo.setPatch === SLOW_SET_PATCH,
    breaks: 'Order',
    mutate: () => ({ settle: (_output, { members }) => ({ members }) }),
  },
  pinning: {
    module: 'argocd/application/operation-request',
    breaks: 'Pin',
    mutate: ({ operationRequest }) => ({
      operationRequest: (spec, order) => operationRequest(spec, { ...order, pins: [] }),
    }),
  },
  'the unproved mark': {
    module: 'engine/memory/memory',
    breaks: 'Memory',
    needs: hasStep('commit'),
    mutate: ({ remember }) => ({
      remember: (basis) => (member) => ({ ...remember(basis)(member), unproved: undefined }),
    }),
  },
  'the evidence rule': {
    module: 'engine/sync/evidence',
    breaks: 'Evidence',
    mutate: ({ examine }) => ({
      examine: (output, run) => (run.member.comparison.status === 'Synced' ? { is: 'same' } : examine(output, run)),
    }),
  },
  approval: {
    module: 'engine/prepare/carried-over',
    breaks: 'Order',
    mutate: ({ carriedOverFrom }) => ({
      carriedOverFrom:
        (...args) =>
        (member, pins) => ({ ...carriedOverFrom(...args)(member, pins), approved: true }),
    }),
  },
  maxParallel: { ...withSettings({ maxParallel: 1000 }), breaks: 'Limit' },
  'the pause': { module: 'engine/step', breaks: 'Stop', needs: hasStep('pause'), mutate: blindTo({ paused: false }) },
  'sync windows': {
    module: 'engine/step',
    breaks: 'Respect',
    needs: hasStep('closeWindow'),
    mutate: blindTo({ closedWindow: () => undefined }),
  },
  'the memory of a sync': {
    module: 'engine/sync/observe',
    breaks: 'Once',
    mutate: ({ assess }) => ({
      assess(output, snapshot, run, later) {
        const isFirst = run.progress.applied && run.member.deployed?.id === 0 && !run.claim;
        const assessment = assess(output, snapshot, run, later);
        return isFirst && assessment.is === 'passed' ? { is: 'ready', prune: false } : assessment;
      },
    }),
  },
  'the need for an annotation': {
    module: 'config/parse/parse',
    breaks: 'Opt-in',
    mutate: ({ parseConfig }) => ({
      parseConfig: ({ syncset, policy = 'mode: auto' }) => parseConfig({ syncset, policy }),
    }),
  },
  'the name in a reason': {
    module: 'contract/reasons',
    breaks: 'No silence',
    mutate: ({ reason }) => ({ reason: (code, ...details) => ({ ...reason(code, ...details), message: 'Waiting.' }) }),
  },
  maxTargets: {
    module: 'plan/placement/place-set',
    breaks: 'Caps',
    needs: hasCap,
    mutate: ({ placeSet }) => ({
      placeSet(config, ...rest) {
        const rules = config.rules.map((rule) => ({ ...rule, maxTargets: rule.maxTargets && { count: 1000 } }));
        return placeSet({ ...config, rules }, ...rest);
      },
    }),
  },
  'a look at the candidates of a cap': {
    module: 'engine/prepare/candidates',
    breaks: 'Caps',
    needs: hasCap,
    mutate: () => ({ placeCandidates: (_output, _snapshot, plan) => ({ is: 'done', plan }) }),
  },
  'the memory of who came after the canary': {
    module: 'plan/placement/place-set',
    breaks: 'Memory',
    needs: (history: DrawnHistory) => hasCap(history) && hasStep('halt')(history),
    mutate: ({ placeSet }) => ({
      placeSet(config, members, { prospectOf, ...setting }) {
        const forgetful = (member) => ({ ...prospectOf(member), floor: undefined });
        return placeSet(config, members, { ...setting, prospectOf: prospectOf && forgetful });
      },
    }),
  },
  'the bake': { ...withSettings({ bake: 1 }), breaks: 'Gates', needs: hasGate('bake') },
  'the last look of a bake': {
    module: 'engine/gates/confirm',
    breaks: 'Gates',
    needs: ({ steps }: DrawnHistory) => steps.some(([action]) => action.do === 'drift' && action.during),
    mutate: () => ({ confirm: () => undefined }),
  },
  'the before checks': { ...withSettings({ before: [] }), breaks: 'Gates', needs: hasGate('before') },
  'the after checks': { ...withSettings({ after: [] }), breaks: 'Gates', needs: hasGate('after') },
  maxFailures: { ...withSettings({ maxFailures: 1000 }), breaks: 'Stop', needs: hasFailingHook },
  'the need for a wave to prove something': {
    module: 'engine/gates/proof',
    breaks: 'Order',
    needs: hasGate('maxFailures'),
    mutate: () => ({ awaitProof: () => undefined }),
  },
  deferral: {
    module: 'engine/model/snapshot',
    breaks: 'Stop',
    needs: hasStep('drain'),
    mutate: () => ({ deferralOf: () => () => false }),
  },
  'the reverse order of a rollback': {
    module: 'engine/rollback/plan',
    breaks: 'Rollback',
    needs: hasStep('rollBack'),
    mutate: ({ freezeRollback }) => ({
      freezeRollback(...args) {
        const { plan, ...rollout } = freezeRollback(...args);
        const members = plan?.members.map((member) => ({ ...member, wave: member.wave && 0 }));
        return { ...rollout, plan: plan && { ...plan, members } };
      },
    }),
  },
  'the release that a rollback goes back to': {
    module: 'engine/memory/way-back',
    breaks: 'Rollback',
    needs: hasStep('rollBack'),
    mutate: ({ wayBack }) => ({ wayBack: (member, released) => member.history[0] ?? wayBack(member, released) }),
  },
  'the pause after a rollback': {
    module: 'engine/step',
    breaks: 'Rollback',
    needs: hasStep('rollBack'),
    mutate: ({ step }) => ({
      step(snapshot, ...rest) {
        const next = step(snapshot, ...rest);
        return next.scope ? step({ ...snapshot, paused: true, pausedBy: snapshot.scope }, ...rest) : next;
      },
    }),
  },
  'the release that a repair keeps to': {
    module: 'engine/memory/memory',
    breaks: 'Self-heal',
    needs: ({ features }: DrawnHistory) => (features?.selfHeal ?? 'no') !== 'no',
    mutate: ({ remember }) => ({
      remember: (basis) => (member) => {
        const { released, ...memory } = remember(basis)(member);
        return { ...memory, released: released && { ...released, revisions: member.comparison.revisions } };
      },
    }),
  },
  'the memory of what a member ran before a retry': {
    module: 'engine/rollback/undo',
    breaks: 'Rollback',
    says: /was not back|was back/,
    needs: hasStep('rollBack'),
    mutate: () => ({ runBeforeChange: () => undefined }),
  },
  'the mark of a member that is behind': {
    module: 'engine/memory/marks',
    breaks: 'Memory',
    says: /as a canary/,
    needs: (history: DrawnHistory) => hasCap(history) && hasStep('hold')(history),
    mutate: () => ({ isStillBehind: () => false }),
  },
  'a look for reverts': {
    module: 'engine/sync/supersede',
    breaks: 'Pin',
    says: /reverted/,
    needs: hasStep('revert'),
    mutate: () => ({ supersededByRevert: () => undefined }),
  },
  'the phase Incomplete': {
    module: 'engine/model/outcome',
    breaks: 'Evidence',
    says: /has succeeded/,
    needs: (history: DrawnHistory) => hasStep('hold')(history) || hasStep('drain')(history),
    mutate: () => ({ missedWaves: () => [] }),
  },
  'the size limit': {
    module: 'store/record',
    breaks: 'Storage',
    mutate: ({ encodeRollout }) => ({
      encodeRollout(...args) {
        const record = encodeRollout(...args);
        return { ...record, status: { ...record.status, about: 'x'.repeat(256 * 1024) } };
      },
    }),
  },
};

testMutants(MUTANTS, { counterexamples: 'one-set.json', drawHistories, run: runHistory });
