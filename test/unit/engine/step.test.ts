import { decide, type App, type Given } from './given';

const SYNCING: App = { operation: { phase: 'Running' }, progress: { state: 'syncing', synced: true } };
const SYNCED: App = { ...SYNCING, sync: 'Synced', operation: { phase: 'Succeeded' }, refreshed: true };
const PASSED: App = { ...SYNCED, progress: { state: 'passed', synced: true, applied: true, differed: true } };
const UNCHANGED: App = { sync: 'Synced', refreshed: true };
const AFTER_DEV: Given = { dev: PASSED, rollout: { wave: 1 } };

type Rule = [rule: string, given: Given, decided: Partial<ReturnType<typeof decide>>];

const RULES: Record<string, Rule[]> = {
  opening: [
    ['a set that has had no rollout gets one', { rollout: 'none' }, { phase: 'Preparing', actions: [] }],
    ['a paused set gets none', { rollout: 'none', paused: true }, { phase: undefined, actions: [] }],
    ['a manual set gets none', { rollout: 'none', policy: 'mode: manual' }, { phase: undefined, actions: [] }],
    ['an invalid set gets none', { rollout: 'none', policy: 'mode: fast' }, { phase: undefined, actions: [] }],
    [
      'the set is refreshed before anything is pinned',
      { rollout: 'Preparing' },
      { reason: 'Settling', actions: ['refreshSet shop'] },
    ],
  ],
  order: [
    ['only the first wave is synced, at the pin', {}, { phase: 'Running', actions: ['operate dev new'] }],
    ['the next wave waits for a running sync', { dev: SYNCING }, { reason: 'Syncing', actions: [] }],
    [
      'a sync counts only after a new comparison',
      { dev: { ...SYNCED, refreshed: false } },
      { reason: 'Comparing', actions: ['refresh dev'] },
    ],
    [
      'the next wave waits for health, up to the timeout',
      { dev: { ...SYNCED, health: 'Progressing' } },
      { reason: 'NotHealthy', actions: [], wakesIn: 1801 },
    ],
    [
      'the next wave follows once the first is Healthy',
      { dev: SYNCED, policy: 'maxParallel: 2' },
      { actions: ['operate east new', 'operate west new'] },
    ],
    ['maxParallel limits the syncs', { ...AFTER_DEV, policy: 'maxParallel: 1' }, { actions: ['operate east new'] }],
    [
      'an unchanged Application passes without a sync',
      { ...AFTER_DEV, east: UNCHANGED },
      { actions: ['operate west new'] },
    ],
    ['a newer head does not move the pin', { dev: { at: 'newer', refreshed: true } }, { actions: ['operate dev new'] }],
    [
      'it succeeds when all have passed',
      { ...AFTER_DEV, east: SYNCED, west: SYNCED },
      { phase: 'Succeeded', actions: [] },
    ],
  ],
  failing: [
    [
      'a failed sync fails it',
      { dev: { ...SYNCING, operation: { phase: 'Failed' } } },
      { phase: 'Failed', reason: 'SyncFailed', actions: [] },
    ],
    [
      'Degraded is waited out for two minutes',
      { dev: { ...SYNCED, health: 'Degraded' } },
      { phase: 'Running', wakesIn: 120 },
    ],
    [
      'Degraded fails it after those',
      { dev: { ...SYNCED, health: 'Degraded' }, secondsLater: 120 },
      { phase: 'Failed', reason: 'StayedDegraded' },
    ],
    [
      'the timeout fails it',
      { dev: { ...SYNCED, health: 'Progressing' }, secondsLater: 1801 },
      { phase: 'Failed', reason: 'TimedOut' },
    ],
    [
      'a failure waits for the syncs that are under way',
      { ...AFTER_DEV, east: { ...SYNCING, operation: { phase: 'Failed' } }, west: SYNCING },
      { phase: 'Running', reason: 'Stopping', actions: [] },
    ],
  ],
  gates: [
    [
      'an approval is waited for',
      { ...AFTER_DEV, prod: 'approval: true' },
      { phase: 'Waiting', reason: 'AwaitingApproval', actions: [] },
    ],
    [
      'a wave with nothing to sync needs no approval',
      { ...AFTER_DEV, prod: 'approval: true', east: UNCHANGED, west: UNCHANGED },
      { phase: 'Succeeded' },
    ],
    [
      'a bake holds the next wave for its time',
      { dev: SYNCED, policy: 'bake: 5m' },
      { reason: 'Baking', actions: [], wakesIn: 300 },
    ],
    [
      'an Application that turns Degraded holds the later waves',
      { ...AFTER_DEV, dev: { ...PASSED, health: 'Degraded' } },
      { reason: 'Degraded', actions: [] },
    ],
    [
      'a wave whose only Application is held has proved nothing',
      { held: ['dev'] },
      { phase: 'Waiting', reason: 'NothingProved', actions: [] },
    ],
  ],
  people: [
    ['a pause stops every sync', { paused: true }, { phase: 'Paused', actions: [] }],
    ['a sync window is obeyed', { isWindowClosed: true }, { phase: 'Waiting', reason: 'SyncWindow', actions: [] }],
    [
      "a person's operation is waited for",
      { dev: { operation: { phase: 'Running', by: 'ann' } } },
      { reason: 'Syncing', actions: [] },
    ],
    [
      "a person's sync to another revision is not undone",
      { dev: { operation: { phase: 'Succeeded', by: 'ann', revision: 'hotfix' } } },
      { phase: 'Waiting', reason: 'SyncedByOthers', actions: ['refresh dev'] },
    ],
    ['mode: observe ends it', { policy: 'mode: observe' }, { phase: 'Aborted', reason: 'Observing', actions: [] }],
  ],
};

describe.each(Object.entries(RULES))('%s', (_, rules) => {
  test.each(rules)('%s', (_, given, decided) => expect(decide(given)).toMatchObject(decided));
});
