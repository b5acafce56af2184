/** `npm run test:full` sets this. Without it, drawn inputs are fewer and the longest tests are skipped. */
export const IS_FULL_RUN = process.env.WAVES_FULL === 'true';

/** How many inputs a property is tried on. */
export const runs = (inFullRun: number) => (IS_FULL_RUN ? inFullRun : Math.ceil(inFullRun / 10));

export const testInFullRun = IS_FULL_RUN ? test : test.skip;
export const describeInFullRun = IS_FULL_RUN ? describe : describe.skip;
