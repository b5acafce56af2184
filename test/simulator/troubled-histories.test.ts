import { troubledHistories } from './histories/draw';
import { testHistories } from './histories/suite';

testHistories('troubled histories keep every guarantee, and a good commit mends them', troubledHistories, [
  ...['SyncFailed', 'ComparisonFailed', 'TimedOut', 'SyncedByOthers', 'OtherOperation'].map((code) => `reason ${code}`),
  'action retry',
  'a retry',
  'a termination',
  'a member set aside',
]);
