import fc from 'fast-check';
import { abortHistories, templateHistories } from './histories/rare';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

const suite = { histories: fc.oneof(templateHistories, abortHistories), run: runHistory, share: 0.1 };

testHistories(
  'histories with a template that arrives slowly, or an approval after an abort, keep every guarantee',
  suite,
  {
    once: [],
    often: ['reason Settling', 'action abort'],
  },
);
