import { troubledSetHistories } from './histories/sets/draw';
import { runSetsHistory } from './histories/sets/run';
import { testHistories } from './histories/suite';

const suite = { histories: troubledSetHistories, run: runSetsHistory, share: 0.1 };

testHistories('troubled histories of several sets keep every guarantee, and a good commit mends them', suite, {
  once: [],
  often: [],
});
