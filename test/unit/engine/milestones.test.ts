import { milestonesBetween } from '../../../server/engine/history/milestones';
import { UNTOUCHED } from '../../../server/engine/model/rollout';

const PASSED = { ...UNTOUCHED, state: 'passed', synced: true };
const HELD = { ...UNTOUCHED, state: 'held' };

test.each([
  [[PASSED], 'WavePassed', 'prod of shop-2 has passed.'],
  [[PASSED, HELD], 'WavePassed', 'prod of shop-2 has passed; 1 behind.'],
  [[HELD, HELD], 'WaveMissed', 'prod of shop-2 did not get the change; 2 behind.'],
  [[{ ...HELD, unchanged: true }], 'WavePassed', 'prod of shop-2 has passed.'],
  [[], 'WaveEmpty', 'prod of shop-2 has no Application.'],
])('the Event for the end of a wave, case %#, is true', (progress, reason, message) => {
  const waves = [{ name: 'prod', empty: progress.length === 0 || undefined }];
  const plan = { waves, members: progress.map(() => ({ wave: 0 })) };
  const before = { name: 'shop-2', phase: 'Running', startedAt: 0, plan, progress, wave: 0, waveEnds: [] };
  expect(milestonesBetween(before, { ...before, wave: 1, waveEnds: [1] })).toMatchObject([{ reason, message }]);
});
