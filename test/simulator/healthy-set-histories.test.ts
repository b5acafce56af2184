import { healthySetHistories } from './histories/sets/draw';
import { runSetsHistory } from './histories/sets/run';
import { testHistories } from './histories/suite';

const suite = { histories: healthySetHistories, run: runSetsHistory, share: 0.1 };

testHistories('healthy histories of several sets keep every guarantee and end up current', suite, {
  once: [
    ...['dependency-cycle', 'depends-on-own-group', 'conflicting-settings'].map((code) => `diagnostic ${code}`),
    'a join with a pause',
    'a leave with a pause',
    'a move with a hold',
    'a deletion from a group',
    'a dependency in a group',
    'a group that depends on a set',
  ],
  often: [
    ...['AwaitingSets', 'Gathering', 'Regrouped'].map((code) => `reason ${code}`),
    ...['Missing', 'Generating', 'Pending', 'RollingOut', 'Checking'].map((code) => `reason Dependency${code}`),
    "a sync after another set's wave",
    'slots that sets share',
    'a group of more than two',
    'a join',
    'a leave',
    'a move between groups',
    'a commit that changes a set and its dependant',
    'a dependant noticed first',
    'a commit through a chain',
    'a commit through an unmanaged set',
  ],
});
