import { troubledHistories } from './histories/draw';
import { runHistory } from './histories/run';
import { testHistories } from './histories/suite';

const suite = { histories: troubledHistories, run: runHistory, share: 0.7 };

testHistories('troubled histories keep every guarantee, and a good commit mends them', suite, {
  once: [
    ...['SyncFailed', 'ComparisonFailed', 'TimedOut', 'SyncedByOthers', 'OtherOperation'].map(
      (code) => `reason ${code}`,
    ),
    'action retry',
    'a retry',
    'a termination',
    'a member set aside',
  ],
  often: [
    ...['TooManyFailures', 'NothingProved', 'CheckFailed', 'CheckTimedOut'].map((code) => `reason ${code}`),
    ...['started', 'waitingForApproval', 'succeeded', 'failed', 'rolledBack'].map((event) => `notification ${event}`),
    'a canary that is failed',
    'a sync after a failure within the budget',
    'failure DegradedInBake',
    'a rollback by onFailure',
    'a rollback that is Failed',
    'a rollback that is Paused',
    'a heal',
  ],
});
