import { hotfixHistories } from './histories/draw';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

const suite = { histories: hotfixHistories, run: runHistory, share: 0.3 };

testHistories('histories in which people promote to, pin and pause waves keep every guarantee', suite, {
  once: [],
  often: ['phase Promoted', 'reason WavePaused'],
});
