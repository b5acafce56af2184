import { healthyHistories } from './histories/draw';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

const suite = { histories: healthyHistories, run: runHistory, share: 0.5 };

testHistories('healthy histories keep every guarantee, fail nothing and end up current', suite, {
  once: [
    ...['start', 'approve', 'pause', 'resume', 'abort', 'skip', 'hold', 'release'].map((name) => `action ${name}`),
    ...['NewApplication', 'NewRevision', 'NewSpec', 'Unfinished', 'Returned'].map((code) => `trigger ${code}`),
    ...['AwaitingApproval', 'SyncWindow', 'GeneratorError', 'WriteFailed', 'NewerCommit'].map(
      (code) => `reason ${code}`,
    ),
    'a probe',
    'several sources',
    'a request that supersedes',
  ],
  often: [
    ...['a canary', 'a canary by region', 'a bake', 'a before check', 'an after check'].map(
      (it) => `a sync after ${it}`,
    ),
    ...['webhook after: pending', 'webhook after: error', 'prometheus after: error'],
    'a new canary',
    'a member left out',
    'a member deferred after its sync',
    'a sync past a deferred member',
    'a member that returns to its wave',
    'a rollback by rollback',
    'a rollback through several waves',
  ],
});
