import { Command, type Option } from 'commander';
import { addConvertCommand } from '../../server/cli/convert/convert';
import { addDemoCommand } from '../../server/cli/demo';
import { addDoctorCommand } from '../../server/cli/doctor/doctor';
import { addPlanCommand } from '../../server/cli/plan/plan';
import { addRemoteCommands } from '../../server/cli/remote/commands';
import { addRestoreAutoSyncCommand } from '../../server/cli/restore-auto-sync';
import { addServeCommand } from '../../server/cli/serve/serve';
import { code, page, prose, table } from './markdown';

/** Those that server/main.ts calls. Importing that file would run the program. */
export const COMMAND_ADDERS = {
  addPlanCommand,
  addConvertCommand,
  addServeCommand,
  addDoctorCommand,
  addRestoreAutoSyncCommand,
  addDemoCommand,
  addRemoteCommands,
};

const NOTES: Record<string, string> = {
  plan: 'See [`plan`](cli.md#plan) for its input and output.',
  convert: 'See [Move from RollingSync](../migration.md) for what it changes.',
  serve:
    'A flag overrides its variable, and a blank value counts as unset. In a pod, set the address to `0.0.0.0` or `::`. ' +
    'The lease may last from `1s` to `10m`, and the rate limit may be from 1 to 10000. See also [The backend](backend.md).',
  'restore-auto-sync': 'It needs `KUBECONFIG`, and no backend. See [Uninstall](../operations.md#give-auto-sync-back).',
  doctor:
    'It also takes [the flags for reaching Argo CD](#reaching-argo-cd). See [Check an installation](../doctor.md).',
  demo: 'See [The demo](../quickstart.md#try-the-demo).',
};

/** Only the flags for reaching Argo CD have a heading of their own in `--help`. */
const isForConnecting = (option: Option): boolean => option.helpGroupHeading !== undefined;

export function commandsPage(): string {
  const program = new Command('argocd-waves');
  for (const add of Object.values(COMMAND_ADDERS)) add(program);
  const remote = program.commands.filter((command) => command.helpGroup() !== '');
  const local = program.commands.filter((command) => !remote.includes(command));

  return page('Commands', "the commands' help texts", [
    'Every command has `--help`. See also [the exit codes](../pipelines.md) and [the JSON output](cli.md#json).',
    '## With files or a cluster',
    ...local.flatMap(commandText),
    '## Through Argo CD',
    ...remote.flatMap(commandText),
    '## Reaching Argo CD',
    'Every command that goes through Argo CD takes these. [Settings](cli.md#settings) says where else they can come from.',
    flagsTable(remote[0]?.options.filter(isForConnecting) ?? []),
  ]);
}

function commandText(command: Command): (string | undefined)[] {
  const name = command.name();
  return [
    `### ${code(name)}`,
    `${code(`argocd-waves ${name} ${command.usage()}`)}: ${command.description()}.`,
    flagsTable(command.options.filter((option) => !isForConnecting(option))),
    NOTES[name],
  ];
}

function flagsTable(options: Option[]): string {
  const shown = options.filter(({ hidden }) => !hidden);
  const hasVariables = shown.some(({ envVar }) => envVar);
  return table(
    ['Flag', ...(hasVariables ? ['Variable'] : []), 'Meaning'],
    shown.map((option) => [
      code(option.flags),
      ...(hasVariables ? [option.envVar ? code(option.envVar) : ''] : []),
      meaningOf(option),
    ]),
  );
}

function meaningOf(option: Option): string {
  const choices = option.argChoices ? `: ${option.argChoices.map(code).join(' or ')}` : '';
  const otherwise = option.defaultValue === undefined ? '' : ` (default: ${String(option.defaultValue)})`;
  return prose(option.description) + choices + otherwise;
}
