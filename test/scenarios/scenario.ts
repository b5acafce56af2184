import type { SimulatedWorld } from '../support/simulated/world';
import type { World } from '../support/world';

export interface Scenario<W extends World = World> {
  title: string;
  run(world: W): Promise<void>;
  isSimulatorOnly?: boolean;
  /** In milliseconds, for one that needs more than the usual. */
  limit?: number;
}

export function scenario(title: string, run: Scenario['run']): Scenario {
  return { title, run };
}

/** A scenario to which a real server would add only time. */
export function simulatorScenario(title: string, run: Scenario['run']): Scenario {
  return { title, run, isSimulatorOnly: true };
}

/** A scenario that injects a fault, which only the simulator can do. */
export function faultScenario(title: string, run: Scenario<SimulatedWorld>['run']): Scenario<SimulatedWorld> {
  return { title, run, isSimulatorOnly: true };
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

    for (const { title, run, limit = LIMIT_MS } of themes[theme]) test(title, () => run(world), limit);
  });
}
