import fc from 'fast-check';
import { IS_FULL_RUN } from '../../support/full-run';
import { auditEditions } from '../../support/simulated/editions';

const FULL = 1000;
/** The suites' shares add up to 3.2, so the short run plays 160. */
const SHORT = 50;
const HISTORIES = Number(process.env.WAVES_HISTORIES ?? (IS_FULL_RUN ? FULL : SHORT));
const SEED = Number(process.env.WAVES_SEED ?? 1);
const SHRINKS = process.env.WAVES_SHRINK !== 'false';
const LIMIT_MS = Math.max(HISTORIES, FULL) * 2000;

const LEAST = { often: 5, once: 1 };

interface Suite<History> {
  histories: fc.Arbitrary<History>;
  run(history: History): Promise<Set<string>>;
  /** How many it plays for each of `WAVES_HISTORIES`. */
  share: number;
}

/** Plays the histories under the checker. In a run of full size, enough of them must also come upon each of `sights`. */
export function testHistories<History>(
  title: string,
  { histories, run, share }: Suite<History>,
  sights: Record<keyof typeof LEAST, string[]>,
) {
  const numRuns = Math.ceil(HISTORIES * share);
  test(
    `${numRuns} ${title} (seed ${SEED})`,
    async () => {
      const seen = new Map<string, number>();
      const holds = fc.asyncProperty(histories, async (history) => {
        // It is slow, so a fifth of the histories get it, and the same ones in every run.
        const editions = JSON.stringify(history).length % 5 === 0 ? auditEditions() : undefined;
        const reached = await run(history).finally(() => editions?.stop());
        const [difference] = editions?.differences ?? [];
        if (difference) throw new Error(difference);
        if (editions?.repeats > 0) reached.add('a lasting edition');
        for (const sight of reached) seen.set(sight, (seen.get(sight) ?? 0) + 1);
      });
      await fc.assert(holds, { numRuns, seed: SEED, includeErrorInReport: true, endOnFailure: !SHRINKS });
      const scarce = Object.entries(LEAST).flatMap(([kind, least]) =>
        sights[kind].map((sight) => [sight, seen.get(sight) ?? 0]).filter(([, count]) => count < least),
      );
      if (HISTORIES >= FULL) expect(scarce).toEqual([]);
    },
    LIMIT_MS,
  );
}
