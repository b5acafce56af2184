import { IS_FULL_RUN } from '../support/full-run';
import type { SimulatedWorld } from '../support/simulated/world';
import type { World } from '../support/world';

export interface Scenario<W extends World = World> {
  title: string;
  run(world: W): Promise<void>;
  isSimulatorOnly?: boolean;
  isSkipped?: boolean;
  /** The oldest Argo CD on which it can pass, if that is not the oldest that we support. */
  since?: `3.${number}`;
  /** In milliseconds, for one that needs more than the usual. */
  limit?: number;
}

export function scenario(title: string, run: Scenario['run']): Scenario {
  return { title, run };
}

/** A scenario that needs something which Argo CD has only from this version on. */
export function scenarioSince(since: Scenario['since'], title: string, run: Scenario['run']): Scenario {
  return { title, run, since };
}

/** A scenario to which a real server would add only time. */
export function simulatorScenario(title: string, run: Scenario['run']): Scenario {
  return { title, run, isSimulatorOnly: true };
}

/** A scenario that injects a fault, which only the simulator can do. */
export function faultScenario(title: string, run: Scenario<SimulatedWorld>['run']): Scenario<SimulatedWorld> {
  return { title, run, isSimulatorOnly: true };
}

/** Outside the full run, skips each scenario whose place in its theme is not picked. */
export function sampled<W extends World>(
  themes: Record<string, Scenario<W>[]>,
  isPicked: (index: number) => boolean,
): Record<string, Scenario<W>[]> {
  const mark = (each: Scenario<W>, index: number) => ({ ...each, isSkipped: !IS_FULL_RUN && !isPicked(index) });
  return Object.fromEntries(Object.entries(themes).map(([theme, all]) => [theme, all.map(mark)]));
}

/** Longer than a few of a world's own waits, whose failures say far more than a test's timeout does. */
const LIMIT_MS = 300_000;

/** Makes a test of each scenario, in a world of its own. */
export function register<W extends World>(themes: Record<string, Scenario<W>[]>, createWorld: () => Promise<W>): void {
  describe.each(Object.keys(themes))('%s', (theme) => {
    let world: W | undefined;
    beforeEach(async () => {
      world = undefined;
      world = await createWorld();
    });
    afterEach(() => world?.close());

    for (const { title, run, isSkipped, limit = LIMIT_MS } of themes[theme]) {
      (isSkipped ? test.skip : test)(title, () => run(world), limit);
    }
  });
}

/** As `register`, for worlds that mostly wait: as many run at a time as Jest's `maxConcurrency` allows. */
export function registerConcurrently<W extends World>(
  themes: Record<string, Scenario<W>[]>,
  createWorld: () => Promise<W>,
): void {
  // A test that times out leaves its world open.
  const open = new Set<W>();
  afterAll(() => Promise.all([...open].map((world) => world.close())));

  async function play(run: Scenario<W>['run']) {
    const world = await createWorld();
    open.add(world);
    const failures = [];
    await run(world).catch((error) => failures.push(error));
    if (open.delete(world)) await world.close().catch((error) => failures.push(error));
    if (failures.length > 1) throw new Error(failures.map(({ stack }) => stack).join('\n\n'));
    if (failures.length > 0) throw failures[0];
  }

  // Jest runs tests together only within one block, so the theme is part of the title.
  for (const [theme, scenarios] of Object.entries(themes)) {
    for (const { title, run, isSkipped, limit = LIMIT_MS } of scenarios) {
      (isSkipped ? test.skip : test.concurrent)(`${theme} ${title}`, () => play(run), limit);
    }
  }
}
