import Sequencer from '@jest/test-sequencer';

/** The last takes longest. */
const LONG = ['histories.test.ts', 'mutation.test.ts', 'scenarios.test.ts'];

const rank = ({ path }) => LONG.findIndex((ending) => path.endsWith(ending));

/** Without times from an earlier run, Jest starts the smallest files last, and here those take longest. */
export default class LongestFirst extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(b) - rank(a));
  }
}
