import { Option, type Command } from 'commander';
import { systemClock } from '../../runtime/clock';
import type { Named } from './connect';
import { gitIn } from './git';
import type { Flags, Invocation, Services } from './invocation';
import { runList, type ListFlags } from './list';
import { connectionOptions, OPTIONS, parseNamed } from './options';
import { runRemote } from './run';
import { runEverywhere } from './wave-everywhere';

interface Definition {
  verb?: Invocation['verb'];
  /** It takes no set. */
  isForAll?: true;
  application?: '<app>' | '[app]';
  summary: string;
  options: (keyof typeof OPTIONS)[];
  examples: string[];
}

const ACTING = ['rollout', 'comment'] as const;

const COMMANDS: Record<string, Definition> = {
  list: {
    isForAll: true,
    summary: 'list the managed sets, those that have failed or wait for a person first',
    options: ['needsPerson', 'search'],
    examples: ['--needs-person', '--search team-a/ -o json'],
  },
  status: {
    summary: 'show the waves of a set, and what its rollouts wait for',
    options: ['laneOrAll', 'listAll', 'sought', 'repo', 'chart'],
    examples: ['shop', 'shop --revision 4f2a9c1', 'shop --lane api', 'team-a/shop -o json'],
  },
  sync: {
    verb: 'start',
    summary: 'roll out what has changed, wave by wave',
    options: [
      'lane',
      'revision',
      'exact',
      'wait',
      'untilWave',
      'timeout',
      'key',
      'syncAll',
      'repo',
      'chart',
      'targetRevision',
      'comment',
    ],
    examples: [
      'shop --wait --timeout 30m',
      'shop --revision "$(git rev-parse HEAD)" --wait',
      'shop --wave staging',
      'shop --lane api --wait',
    ],
  },
  wait: {
    summary: 'wait for a rollout without starting one; after a push, use sync --wait',
    options: ['lane', 'untilWave', 'timeout', 'ofRollout', 'revision', 'waitExact', 'repo', 'chart', 'targetRevision'],
    examples: ['shop --timeout 30m', 'shop --revision "$(git rev-parse HEAD)"', 'shop --rollout shop-7 --wave canary'],
  },
  diff: {
    summary: 'show the commits, images and manifests that a rollout would change in a wave',
    options: ['lane', 'wave', 'rollout', 'candidate', 'nameAll'],
    examples: ['shop', 'shop --rollout shop-7', 'shop --wave prod -o json', 'shop --lane api'],
  },
  approve: {
    summary: 'let the wave that waits for approval sync',
    options: ['lanes', 'wave', 'accept', 'rollout', 'candidate', 'comment'],
    examples: [
      'shop',
      'shop --rollout shop-7 --wave prod -m "Staging looks good."',
      'shop --revision 4f2a9c1',
      'shop --rollout shop-9 --accept shop-7',
      'shop --lane api --lane web --wave prod',
    ],
  },
  reject: {
    summary: 'end a rollout that waits for approval, and pause nothing',
    options: ['lane', 'rollout', 'candidate', 'why'],
    examples: ['shop --rollout shop-7 -m "It drops a column."', 'shop --revision 4f2a9c1 -m "Slow in staging."'],
  },
  promote: {
    summary: 'take a rollout, or any revision, straight to one wave',
    options: ['lane', 'toWave', 'why', 'pin', 'rollout', 'wait', 'timeout', 'repo', 'chart', 'targetRevision'],
    examples: [
      'shop --wave prod -m "Incident 4711" --wait',
      'shop --wave prod -m "Incident 4711" --revision "$(git rev-parse hotfix)"',
    ],
  },
  pause: {
    summary: 'stop new syncs and new rollouts, or the syncs of one wave',
    options: ['laneOrAll', 'onlyWave', 'everySet', ...ACTING],
    examples: ['shop -m "Incident 4711"', 'shop --lane api', '--all --wave prod -m "Year-end freeze"'],
  },
  resume: {
    summary: 'lift a pause',
    options: ['laneOrAll', 'onlyWave', 'everySet', ...ACTING],
    examples: ['shop', 'shop --wave prod', '--all --wave prod'],
  },
  abort: {
    summary: 'end an open rollout and pause the set or its lane',
    options: ['lane', ...ACTING],
    examples: ['shop --rollout shop-7'],
  },
  retry: {
    summary: 'try a failed or aborted rollout again, at the same revisions',
    options: ['lane', 'wait', 'untilWave', 'timeout', ...ACTING],
    examples: ['shop --wait'],
  },
  skip: {
    application: '<app>',
    summary: 'let the rollout go on without one Application',
    options: ['lane', ...ACTING],
    examples: ['shop shop-prod-eu -m "The cluster is down."'],
  },
  hold: {
    application: '<app>',
    summary: 'keep one Application out of every rollout until it is released',
    options: ['lane', ...ACTING],
    examples: ['shop shop-prod-eu'],
  },
  release: {
    application: '[app]',
    summary: "lift a hold, or a promotion's pin",
    options: ['lane', 'pinnedWave', ...ACTING],
    examples: ['shop shop-prod-eu', 'shop --wave prod'],
  },
  rollback: {
    summary: 'take the latest rollout back, or an older open one, and pause the set or its lane',
    options: ['lane', 'wait', 'timeout', ...ACTING],
    examples: ['shop --wait -m "Checkout is down."'],
  },
  history: {
    summary: 'list the rollouts of a set, and who did what',
    options: ['laneOrAll'],
    examples: ['shop', 'shop -o json'],
  },
};

const EXIT_CODES =
  'Exit codes: 0 success, 1 the rollout failed, 2 usage, 3 timed out, 4 refused or unreachable,\n5 the change did not arrive in some wave.';

export function addRemoteCommands(
  program: Command,
  surroundings: Services = {
    env: process.env,
    stdout: process.stdout,
    stderr: process.stderr,
    clock: systemClock,
    askGit: gitIn(process.cwd(), process.env),
  },
): void {
  for (const [name, { verb = name, isForAll, application, summary, options, examples }] of Object.entries(COMMANDS)) {
    const command = program.command(name).helpGroup('Through Argo CD:').description(summary);
    if (!isForAll)
      command.argument(
        options.includes('everySet') ? '[set]' : '<set>',
        'the ApplicationSet, as [namespace/]name',
        parseNamed,
      );
    if (application) command.argument(application, 'one of its Applications', parseNamed);
    for (const option of options) command.addOption(OPTIONS[option]());
    command.addOption(new Option('-o, --output <format>', 'how to print').choices(['text', 'json']).default('text'));
    command.helpOption('-h, --help');
    for (const option of connectionOptions()) if (!isForAll || option.long !== '--via') command.addOption(option);
    const lines = examples.map((example) => `  argocd-waves ${name} ${example}`);
    command.addHelpText('after', ['', 'Examples:', ...lines, '', EXIT_CODES].join('\n'));
    command.action(() =>
      isForAll
        ? runList(command.opts<ListFlags>(), surroundings)
        : dispatch(command, verb as Invocation['verb'], surroundings),
    );
  }
}

/** Refuses the combinations that commander cannot express. */
function dispatch(command: Command, verb: Invocation['verb'], surroundings: Services): Promise<void> {
  const [set, application] = command.processedArgs as [Named?, Named?];
  const flags = command.opts<Flags>();
  const { all, wave, lane = [], rollout, revision } = flags;
  if (all && (verb === 'pause' || verb === 'resume')) {
    if (set) command.error('error: give either a set or --all');
    if (wave === undefined) command.error('error: --all needs --wave');
    return runEverywhere({ action: verb, wave, flags }, surroundings);
  }
  if (!set) command.error("error: missing required argument 'set'");
  if (verb === 'release' && (application === undefined) === (wave === undefined))
    command.error("error: give either the argument 'app' or --wave");
  if (verb === 'status' && revision === undefined && (flags.repo ?? flags.chart) !== undefined)
    command.error('error: --repo and --chart need --revision');
  if (verb === 'reject' && (rollout ?? revision) === undefined) command.error('error: give --rollout or --revision');
  if (lane.length > 1 && rollout !== undefined) command.error('error: --rollout is of one lane, so give --lane once');
  return runRemote({ verb, set, application, flags }, surroundings);
}
