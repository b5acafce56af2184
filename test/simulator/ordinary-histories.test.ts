import { ordinaryHistories } from './histories/draw';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

const suite = { histories: ordinaryHistories, run: runHistory, share: 0.2 };

testHistories('histories with outages, Jobs and kept leftovers keep every guarantee and fail nothing', suite, {
  once: ['a prune'],
  often: ['reason SourceUnavailable'],
});
