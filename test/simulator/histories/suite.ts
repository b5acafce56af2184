import fc from 'fast-check';
import type { DrawnHistory } from './draw';
import { runHistory } from './run';

const USUAL = 1000;
/** Half are healthy and half troubled. */
const HISTORIES = Number(process.env.WAVES_HISTORIES ?? USUAL);
const SEED = Number(process.env.WAVES_SEED ?? 1);
const LIMIT_MS = Math.max(HISTORIES, USUAL) * 2000;

/** Plays the histories, and then makes sure that they came upon `sights`: one that reaches nothing proves nothing. */
export function testHistories(title: string, histories: fc.Arbitrary<DrawnHistory>, sights: string[]) {
  const numRuns = Math.ceil(HISTORIES / 2);
  test(
    `${numRuns} ${title} (seed ${SEED})`,
    async () => {
      const seen = new Set<string>();
      const holds = fc.asyncProperty(histories, async (history) => {
        for (const sight of await runHistory(history)) seen.add(sight);
      });
      await fc.assert(holds, { numRuns, seed: SEED, includeErrorInReport: true });
      if (HISTORIES >= USUAL) expect(sights.filter((sight) => !seen.has(sight))).toEqual([]);
    },
    LIMIT_MS,
  );
}
