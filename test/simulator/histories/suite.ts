import fc from 'fast-check';
import type { DrawnHistory } from './draw';
import { runHistory } from './run';

const USUAL = 1000;
/** Half are healthy and half troubled. */
const HISTORIES = Number(process.env.WAVES_HISTORIES ?? USUAL);
const SEED = Number(process.env.WAVES_SEED ?? 1);
const LIMIT_MS = Math.max(HISTORIES, USUAL) * 2000;

const LEAST = { often: 5, once: 1 };

/** Plays the histories, and then makes sure that enough came upon each of `sights`: one that reaches nothing proves nothing. */
export function testHistories(
  title: string,
  histories: fc.Arbitrary<DrawnHistory>,
  sights: Record<keyof typeof LEAST, string[]>,
) {
  const numRuns = Math.ceil(HISTORIES / 2);
  test(
    `${numRuns} ${title} (seed ${SEED})`,
    async () => {
      const seen = new Map<string, number>();
      const holds = fc.asyncProperty(histories, async (history) => {
        for (const sight of await runHistory(history)) seen.set(sight, (seen.get(sight) ?? 0) + 1);
      });
      await fc.assert(holds, { numRuns, seed: SEED, includeErrorInReport: true });
      const scarce = Object.entries(LEAST).flatMap(([kind, least]) =>
        sights[kind].map((sight) => [sight, seen.get(sight) ?? 0]).filter(([, count]) => count < least),
      );
      if (HISTORIES >= USUAL) expect(scarce).toEqual([]);
    },
    LIMIT_MS,
  );
}
