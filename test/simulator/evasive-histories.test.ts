import { evasiveHistories } from './histories/draw';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

const suite = { histories: evasiveHistories, run: runHistory, share: 0.5 };

testHistories('histories in which rules, Applications and records come and go keep every guarantee', suite, {
  once: ['reason Unmatched', 'reason Presumed', 'phase Incomplete'],
  often: ['TakenBack', 'RecordsLost', 'WaveEmpty', 'WouldOverwrite', 'RulesChanged'].map((code) => `reason ${code}`),
});
