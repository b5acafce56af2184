import { Option, type Command } from 'commander';
import { listed } from '../../common/text';
import type { Diagnostic } from '../../config/config';
import { CommandError, EXIT } from '../command-error';
import { documentsIn } from '../input/documents';
import { inputError, readInput } from '../input/files';
import { Terminal } from '../terminal';
import { objectsIn, type InputObject } from './objects';
import { planLines, planReport } from './output';
import { planSets, type ScopePlan } from './sets';

const EXAMPLES = `
Examples:
  # A set with a list generator needs nothing else
  argocd-waves plan shop.yaml

  # Any other generator: let Argo CD run it
  argocd appset generate shop.yaml -o yaml | argocd-waves plan shop.yaml -

  # What is in the cluster now
  kubectl get applicationsets,applications -n argocd -o yaml | argocd-waves plan -

  # As a pull-request check
  argocd-waves plan --strict sets/*.yaml

It exits with 1 for an error or, with --strict, a warning.`;

interface PlanFlags {
  output: 'text' | 'json';
  strict?: boolean;
}

export function addPlanCommand(program: Command): void {
  program
    .command('plan')
    .description('show which Application goes in which wave, from files and with no cluster')
    .argument(
      '<file...>',
      'ApplicationSets, their Applications and cluster Secrets, as YAML or JSON; - for standard input',
    )
    .addOption(new Option('-o, --output <format>', 'how to print the plan').choices(['text', 'json']).default('text'))
    .option('--strict', 'fail on warnings too')
    .addHelpText('after', EXAMPLES)
    .action(runPlan);
}

async function runPlan(paths: string[], { output, strict }: PlanFlags): Promise<void> {
  const plans = await planFiles(paths);
  const terminal = new Terminal(process.stdout, process.env);
  if (output === 'json') terminal.printJson(planReport(plans));
  else terminal.print(planLines(plans));

  const failOn = (severity: Diagnostic['severity'], text: string): void => {
    const faulty = plans.filter(({ diagnostics }) => diagnostics.some((each) => each.severity === severity));
    if (faulty.length > 0) throw inputError(listed(faulty.map(({ name }) => name)), text);
  };
  failOn('error', 'the configuration has errors.');
  if (strict) failOn('warning', 'there are warnings, and --strict allows none.');
}

export async function planFiles(paths: readonly string[]): Promise<ScopePlan[]> {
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
