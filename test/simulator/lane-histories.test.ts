import { laneHistories, runLaneHistory } from './histories/lanes';
import { testHistories } from './histories/suite';

const suite = { histories: laneHistories, run: runLaneHistory, share: 0.2 };

testHistories('histories of a set with lanes keep every guarantee in each lane', suite, {
  once: ['reason ChangedLane'],
  often: ['reason RolledBack', 'reason Promoted'],
});
