import { Command, CommanderError } from 'commander';
import { description, version } from '../package.json';
import { CommandError, EXIT } from './cli/command-error';
import { addConvertCommand } from './cli/convert/convert';
import { addDemoCommand } from './cli/demo';
import { addDoctorCommand } from './cli/doctor/doctor';
import { addPlanCommand } from './cli/plan/plan';
import { addRemoteCommands } from './cli/remote/commands';
import { addRestoreAutoSyncCommand } from './cli/restore-auto-sync';
import { addServeCommand } from './cli/serve/serve';
import { shown } from './cli/terminal';

const program = new Command('argocd-waves').description(description).version(version).exitOverride();
// A usage error quotes what was typed, which may be a token.
program.configureOutput({ outputError: (text, write) => write(text.split('\n').map(shown).join('\n')) });
program.commandsGroup('Commands:');
addPlanCommand(program);
addConvertCommand(program);
addServeCommand(program);
addDoctorCommand(program);
addRestoreAutoSyncCommand(program);
addDemoCommand(program);
addRemoteCommands(program);

// `… | head` is no failure, and must not hide a rollout's outcome.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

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
