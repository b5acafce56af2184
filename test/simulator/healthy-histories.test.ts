import { healthyHistories } from './histories/draw';
import { testHistories } from './histories/suite';

testHistories('healthy histories keep every guarantee, fail nothing and end up current', healthyHistories, [
  ...['start', 'approve', 'pause', 'resume', 'abort', 'skip', 'hold', 'release'].map((name) => `action ${name}`),
  ...['NewApplication', 'NewRevision', 'NewSpec', 'Unfinished', 'Returned'].map((code) => `trigger ${code}`),
  ...['AwaitingApproval', 'SyncWindow', 'GeneratorError', 'WriteFailed', 'NewerCommit'].map((code) => `reason ${code}`),
  'a probe',
  'several sources',
  'a request that supersedes',
]);
