import { flowHistories } from './histories/draw';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

const suite = { histories: flowHistories, run: runHistory, share: 0.4 };

testHistories('histories with several changes in flight keep every guarantee', suite, {
  once: ['a rollback of an older rollout'],
  often: ['reason Queued', 'reason NewerRollout', 'reason RejectedBy', 'trigger CatchingUp', 'three in flight'],
});
