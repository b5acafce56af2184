import { Command, CommanderError } from 'commander';
import { description, version } from '../package.json';
import { CommandError, EXIT } from './cli/command-error';
import { addConvertCommand } from './cli/convert';
import { addDemoCommand } from './cli/demo';
import { addPlanCommand } from './cli/plan';
import { addServeCommand } from './cli/serve';

const program = new Command('argocd-waves').description(description).version(version).exitOverride();
addPlanCommand(program);
addConvertCommand(program);
addServeCommand(program);
addDemoCommand(program);

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  } else if (error instanceof CommandError) {
    process.stderr.write(`argocd-waves: ${error.message}\n`);
    process.exitCode = error.exitCode;
  } else {
    throw error;
  }
});
