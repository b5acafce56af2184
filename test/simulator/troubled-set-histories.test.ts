import { troubledSetHistories } from './histories/sets/draw';
import { runSetsHistory } from './histories/sets/run';
import { testHistories } from './histories/suite';

const suite = { histories: troubledSetHistories, run: runSetsHistory, share: 0.1 };

testHistories('troubled histories of several sets keep every guarantee, and a good commit mends them', suite, {
  once: [
    ...['DependencyUnproved', 'TimedOut', 'StayedDegraded'].map((code) => `reason ${code}`),
    'a rollback of several sets',
    'a deletion from a group',
  ],
  often: [
    ...['DependencyUnhealthy', 'SyncFailed', 'Regrouping'].map((code) => `reason ${code}`),
    'a move with an unproved member',
  ],
});
