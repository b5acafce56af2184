import { Option, type Command } from 'commander';
import { listed } from '../argocd/excerpt';
import { CommandError, EXIT } from './command-error';
import { documentsIn } from './input/documents';
import { inputError, readInput } from './input/files';
import { objectsIn, type InputObject } from './plan-objects';
import { plansAsJson, plansAsText } from './plan-output';
import { planSets, type SetPlan } from './plan-sets';

export function addPlanCommand(program: Command): void {
  program
    .command('plan')
    .description('show which Application goes in which wave, from files and with no cluster')
    .argument(
      '<file...>',
      'ApplicationSets, their Applications and cluster Secrets, as YAML or JSON; - for standard input',
    )
    .addOption(new Option('-o, --output <format>', 'how to print the plan').choices(['text', 'json']).default('text'))
    .action(async (paths: string[], { output }: { output: 'text' | 'json' }) => {
      const plans = await planFiles(paths);
      process.stdout.on('error', ignoreClosedPipe);
      process.stdout.write(output === 'json' ? plansAsJson(plans) : plansAsText(plans));
      const invalid = plans.filter(({ diagnostics }) => diagnostics.some(({ severity }) => severity === 'error'));
      if (invalid.length > 0)
        throw inputError(listed(invalid.map(({ name }) => name)), 'the configuration has errors.');
    });
}

export async function planFiles(paths: readonly string[]): Promise<SetPlan[]> {
  if (paths.indexOf('-') !== paths.lastIndexOf('-')) {
    throw new CommandError('standard input can be read only once: give "-" once.', EXIT.usage);
  }
  const names: string[] = [];
  const objects: InputObject[] = [];
  for (const path of paths) {
    const file = await readInput(path);
    names.push(file.name);
    for (const document of documentsIn(file)) for (const object of objectsIn(document)) objects.push(object);
  }
  const plans = planSets(objects);
  if (plans.length === 0) throw inputError(listed(names), 'no ApplicationSet was found. Add the file that holds it.');
  return plans;
}

/** `plan … | head` is no failure. */
function ignoreClosedPipe(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE') throw error;
}
