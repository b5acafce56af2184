import { healthySetHistories } from './histories/sets/draw';
import { runSetsHistory } from './histories/sets/run';
import { testHistories } from './histories/suite';

const suite = { histories: healthySetHistories, run: runSetsHistory, share: 0.1 };

testHistories('healthy histories of several sets keep every guarantee and end up current', suite, {
  once: [],
  often: [],
});
