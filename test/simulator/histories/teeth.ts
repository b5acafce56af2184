import { join } from 'node:path';
import * as cluster from '../../../server/kube/cluster';
import * as refusal from '../../../server/engine/commands/refusal';
import type { SimulatedWorldOptions } from '../../support/simulated/world';

/** One mechanism, taken out of the engine. */
export interface Maiming<History> {
  /** Under `server/`. */
  module: string;
  /** Gives the exports that replace the module's own. */
  maim(exports): object;
  /** The guarantee that must be found broken, and how its sentence must go on if not any will do. */
  breaks: string;
  says?: RegExp;
  /** Only such a history can show it, so the others are not played. */
  needs?(history: History): boolean;
}

/** The checker must fail an engine that has any one of these mechanisms taken out. */
export function testTeeth<History>(
  maimings: Record<string, Maiming<History>>,
  histories: History[],
  run: (history: History, start?: SimulatedWorldOptions['start']) => Promise<unknown>,
) {
  test.each(Object.keys(maimings))(
    'without %s, a history breaks a guarantee that the whole engine keeps',
    async (mechanism) => {
      const { breaks, says, needs = () => true } = maimings[mechanism];
      const start = await engineWithout(maimings[mechanism]);
      const breach = new RegExp(`^${breaks} is broken: .*${says?.source ?? ''}`, 'm');
      let caught;
      for (const history of histories.filter(needs)) {
        const failure = await run(history, start).catch((error) => error);
        if (failure instanceof Error && breach.test(failure.message)) caught = history;
        if (caught) break;
      }
      expect(caught).toBeDefined();
      await run(caught);
    },
    1_000_000,
  );
}

async function engineWithout({ module, maim }: Maiming<never>) {
  const pathOf = (name: string) => join(__dirname, '../../../server', name);
  const path = pathOf(module);
  let engine;
  await jest.isolateModulesAsync(async () => {
    // Errors are told apart by their class, so the engine shares those with the world.
    jest.doMock(pathOf('cluster/cluster'), () => cluster);
    jest.doMock(pathOf('rollout/refusal'), () => refusal);
    jest.doMock(path, () => ({ ...jest.requireActual(path), ...maim(jest.requireActual(path)) }));
    engine = await import('../../../server/controller/controller');
    jest.dontMock(path);
  });
  return engine.startBackend;
}
