import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as cluster from '../../../server/kube/cluster';
import * as refusal from '../../../server/engine/commands/refusal';
import { testInFullRun } from '../../support/full-run';
import type { SimulatedWorldOptions } from '../../support/simulated/world';

/** The engine with one mechanism taken out. */
export interface Mutant<History> {
  /** Under `server/`. */
  module: string;
  /** Gives the exports that replace the module's own. */
  mutate(exports): object;
  /** The guarantee that must be found broken, and how its sentence must go on if not any will do. */
  breaks: string;
  says?: RegExp;
  /** Only such a history can show it, so a search passes over the others. */
  needs?(history: History): boolean;
}

interface Suite<History> {
  /** A file in `FOLDER`, which has a history for each mutant. */
  counterexamples: string;
  drawHistories(): History[];
  run(history: History, start?: SimulatedWorldOptions['start']): Promise<unknown>;
}

const FOLDER = join(__dirname, '../fixtures/counterexamples');
const WRITES = process.env.WAVES_WRITE_COUNTEREXAMPLES === 'true';
const ADVICE = 'To search for counterexamples and save them, run: npm run counterexamples';
const SEARCH_LIMIT_MS = 1_000_000;
/** To load these anew for each mutant would take longer than its history. */
const LIBRARIES = ['zod', 'yaml', 're2js'].map((name) => [name, jest.requireActual(name)] as const);

/** The checker must fail an engine that has any one of these mechanisms taken out, and pass the whole one. */
export function testMutants<History extends { steps: unknown[] }>(
  mutants: Record<string, Mutant<History>>,
  { counterexamples, drawHistories, run }: Suite<History>,
) {
  const file = join(FOLDER, counterexamples);
  const saved: Record<string, History> = JSON.parse(readFileSync(file, 'utf8'));
  let drawn: History[] | undefined;

  /** The first of the histories in which the mutant breaks its guarantee. */
  async function firstToCatch(mutant: Mutant<History>, histories: History[]) {
    const start = await engineWithout(mutant);
    const breach = new RegExp(`^${mutant.breaks} is broken: .*${mutant.says?.source ?? ''}`, 'm');
    for (const history of histories) {
      const failure = await run(history, start).catch((error) => error);
      if (failure instanceof Error && breach.test(failure.message)) return history;
    }
  }

  async function search(mutant: Mutant<History>, first: History[] = []) {
    // Through JSON, so that what is played is what would be saved.
    drawn ??= JSON.parse(JSON.stringify(drawHistories()));
    const caught = await firstToCatch(mutant, [...first, ...drawn.filter(mutant.needs ?? (() => true))]);
    if (!caught) throw new Error(`The mutant breaks ${mutant.breaks} in none of the drawn histories.`);
    await run(caught);
    return caught;
  }

  /** Drops the later half of the steps for as long as the rest still tells the mutant from the whole engine. */
  async function shorten(mutant: Mutant<History>, history: History): Promise<History> {
    if (history.steps.length === 0) return history;
    const half = { ...history, steps: history.steps.slice(0, Math.floor(history.steps.length / 2)) };
    const isEnough =
      (await firstToCatch(mutant, [half])) &&
      (await run(half).then(
        () => true,
        () => false,
      ));
    return isEnough ? shorten(mutant, half) : history;
  }

  function save(name: string, history: History) {
    saved[name] = history;
    const names = Object.keys(mutants).filter((each) => saved[each]);
    const lines = names.map((each) => `  ${JSON.stringify(each)}: ${JSON.stringify(saved[each])}`);
    writeFileSync(file, `{\n${lines.join(',\n')}\n}\n`);
  }

  describe.each(Object.entries(mutants))('the mutant without %s', (name, mutant) => {
    const known = name in saved ? [saved[name]] : [];

    test(
      'is caught by its saved counterexample',
      async () => {
        if (WRITES) return save(name, await shorten(mutant, await search(mutant, known)));
        const caught = await firstToCatch(mutant, known);
        if (!caught) throw new Error(`No saved history shows that the mutant breaks ${mutant.breaks}. ${ADVICE}`);
        await run(caught);
      },
      SEARCH_LIMIT_MS,
    );

    testInFullRun('is caught by a drawn history', () => search(mutant), SEARCH_LIMIT_MS);
  });
}

export async function engineWithout({ module, mutate }: Pick<Mutant<never>, 'module' | 'mutate'>) {
  const pathOf = (name: string) => join(__dirname, '../../../server', name);
  const path = pathOf(module);
  let engine;
  await jest.isolateModulesAsync(async () => {
    // Errors are told apart by their class, so the engine shares those with the world.
    jest.doMock(pathOf('kube/cluster'), () => cluster);
    jest.doMock(pathOf('engine/commands/refusal'), () => refusal);
    for (const [name, library] of LIBRARIES) jest.doMock(name, () => library);
    jest.doMock(path, () => ({ ...jest.requireActual(path), ...mutate(jest.requireActual(path)) }));
    engine = await import('../../../server/api/backend');
    jest.dontMock(path);
  });
  return engine.startBackend;
}
