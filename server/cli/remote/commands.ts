import { InvalidArgumentError, Option, type Command } from 'commander';
import { parseDuration } from '../../config/duration';
import { FIXED_REVISION, LONGEST_COMMENT } from '../../contract/commands';
import { systemClock } from '../../runtime/clock';
import type { Named } from './connect';
import { gitIn } from './git';
import { runRemote, type Flags, type Invocation, type Services } from './run';
import { DEFAULT_CONFIG_DIR } from './sources';

/** A timer cannot be set for much longer. */
const LONGEST_TIMEOUT = 24 * 86_400_000;

const OPTIONS = {
  listAll: () => new Option('--all', 'list every Application of a large wave, and every diagnostic'),
  revision: () =>
    new Option(
      '--revision <revision>',
      'this or a later one: a full commit SHA, a chart version or a digest',
    ).argParser(parseRevision),
  exact: () => new Option('--exact', 'that revision and no later one, even if the set goes back to it'),
  waitExact: () => new Option('--exact', 'that revision and no later one'),
  repo: () => new Option('--repo <url>', 'if the set follows several sources: the repository that the revision is of'),
  chart: () => new Option('--chart <name>', 'likewise, the chart'),
  targetRevision: () => new Option('--target-revision <ref>', 'likewise, the branch or range that the sources follow'),
  syncAll: () => new Option('--all', 'sync unchanged Applications too'),
  key: () => new Option('--key <key>', 'names this request: with the same key it always gets the same rollout'),
  wait: () => new Option('--wait', 'wait for the rollout, and exit with its outcome'),
  untilWave: () => new Option('--wave <name>', 'wait only until this wave has passed').implies({ wait: true }),
  timeout: () =>
    new Option('--timeout <duration>', 'wait at most this long, as 10m or in seconds (default: no limit)')
      .argParser(parseTimeout)
      .implies({ wait: true }),
  wave: () => new Option('--wave <name>', 'the wave that is meant (default: the one that waits)'),
  accept: () => new Option('--accept <name>', 'what the wave may go on in spite of, as status names it'),
  rollout: () => new Option('--rollout <name>', 'the rollout that is meant; refused if another has opened since'),
  ofRollout: () => new Option('--rollout <name>', 'wait for this rollout (default: the latest)').conflicts('revision'),
  comment: () => new Option('-m, --comment <text>', 'for the history').argParser(parseComment),
};

interface Definition {
  verb?: Invocation['verb'];
  takesApplication?: true;
  summary: string;
  options: (keyof typeof OPTIONS)[];
  examples: string[];
}

const ACTING = ['rollout', 'comment'] as const;

const COMMANDS: Record<string, Definition> = {
  status: {
    summary: 'show the waves of a set, and what its rollout waits for',
    options: ['listAll'],
    examples: ['shop', 'team-a/shop -o json'],
  },
  sync: {
    verb: 'start',
    summary: 'roll out what has changed, wave by wave',
    options: [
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
    examples: ['shop --wait --timeout 30m', 'shop --revision "$(git rev-parse HEAD)" --wait', 'shop --wave staging'],
  },
  wait: {
    summary: 'wait for a rollout without starting one; after a push, use sync --wait',
    options: ['untilWave', 'timeout', 'ofRollout', 'revision', 'waitExact', 'repo', 'chart', 'targetRevision'],
    examples: ['shop --timeout 30m', 'shop --revision "$(git rev-parse HEAD)"', 'shop --rollout shop-7 --wave canary'],
  },
  approve: {
    summary: 'let the wave that waits for approval sync',
    options: ['wave', 'accept', ...ACTING],
    examples: [
      'shop',
      'shop --rollout shop-7 --wave prod -m "Staging looks good."',
      'shop --rollout shop-9 --accept shop-7',
    ],
  },
  pause: { summary: 'stop new syncs and new rollouts', options: [...ACTING], examples: ['shop -m "Incident 4711"'] },
  resume: { summary: 'lift the pause', options: [...ACTING], examples: ['shop'] },
  abort: {
    summary: 'end the open rollout and pause the set',
    options: [...ACTING],
    examples: ['shop --rollout shop-7'],
  },
  retry: {
    summary: 'try a failed or aborted rollout again, at the same revisions',
    options: ['wait', 'untilWave', 'timeout', ...ACTING],
    examples: ['shop --wait'],
  },
  skip: {
    takesApplication: true,
    summary: 'let the rollout go on without one Application',
    options: [...ACTING],
    examples: ['shop shop-prod-eu -m "The cluster is down."'],
  },
  hold: {
    takesApplication: true,
    summary: 'keep one Application out of every rollout until it is released',
    options: [...ACTING],
    examples: ['shop shop-prod-eu'],
  },
  release: { takesApplication: true, summary: 'lift a hold', options: [...ACTING], examples: ['shop shop-prod-eu'] },
  rollback: {
    summary: 'take the latest rollout back, and pause the set',
    options: ['wait', 'timeout', ...ACTING],
    examples: ['shop --wait -m "Checkout is down."'],
  },
  history: { summary: 'list the rollouts of a set, and who did what', options: [], examples: ['shop', 'shop -o json'] },
};

/** Named as the argocd CLI names them. None has `.env()`, with which `--help` and errors could print a token. */
function connectionOptions(): Option[] {
  const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
  return [
    new Option('--server <host>', 'argocd-server, as host[:port] or a URL (ARGOCD_SERVER)'),
    new Option('--auth-token <token>', 'better given as ARGOCD_AUTH_TOKEN, which other processes cannot see'),
    new Option('--insecure', "do not check the server's certificate (ARGOCD_INSECURE)"),
    new Option('--plaintext', 'the server has no TLS'),
    new Option('--root-path <path>', 'the path under which Argo CD is served'),
    new Option('--grpc-web-root-path <path>').hideHelp(),
    new Option('--grpc-web').hideHelp(),
    new Option('--server-crt <file>', 'the CA to trust'),
    new Option('--client-crt <file>', 'a client certificate'),
    new Option('--client-crt-key <file>', 'its key'),
    new Option('-H, --header <header>', '"Name: value", for a gateway in front of Argo CD; repeatable').argParser(
      collect,
    ),
    new Option('--config-dir <directory>', `has a file for each variable (default: ${DEFAULT_CONFIG_DIR})`),
    new Option('--config <file>', "the argocd CLI's configuration, with its logins"),
    new Option('--argocd-context <name>', 'which of those logins to use'),
    new Option('--via <application>', 'an Application of the set, or its parent, to name to the proxy').argParser(
      parseNamed,
    ),
  ].map((option) => option.helpGroup('Reaching Argo CD:'));
}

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
  for (const [name, { verb = name, takesApplication, summary, options, examples }] of Object.entries(COMMANDS)) {
    const command = program.command(name).helpGroup('Through Argo CD:').description(summary);
    command.argument('<set>', 'the ApplicationSet, as [namespace/]name', parseNamed);
    if (takesApplication) command.argument('<app>', 'one of its Applications', parseNamed);
    for (const option of options) command.addOption(OPTIONS[option]());
    command.addOption(new Option('-o, --output <format>', 'how to print').choices(['text', 'json']).default('text'));
    command.helpOption('-h, --help');
    for (const option of connectionOptions()) command.addOption(option);
    const lines = examples.map((example) => `  argocd-waves ${name} ${example}`);
    command.addHelpText('after', ['', 'Examples:', ...lines, '', EXIT_CODES].join('\n'));
    command.action(async () => {
      const [set, application] = command.processedArgs as [Named, Named?];
      const flags = command.opts<Flags>();
      await runRemote({ verb: verb as Invocation['verb'], set, application, flags }, surroundings);
    });
  }
}

function parseNamed(text: string): Named {
  const [, namespace, name] = /^(?:([a-z0-9][a-z0-9-]{0,62})\/)?([a-z0-9][a-z0-9.-]{0,252})$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('It must be [namespace/]name, in lower case, as Kubernetes has it.');
  return { namespace, name };
}

function parseRevision(text: string): string {
  const revision = /^[0-9a-f]+$/i.test(text.trim()) ? text.trim().toLowerCase() : text.trim();
  if (FIXED_REVISION.test(revision)) return revision;
  throw new InvalidArgumentError(
    'It must be a full commit SHA, an exact chart version or a digest. `git rev-parse NAME^{commit}` gives the SHA.',
  );
}

/** As with the argocd CLI, a bare number is seconds, and 0 is no limit. */
function parseTimeout(text: string): number {
  const timeout = parseDuration(/^\d+$/.test(text) ? `${text}s` : text);
  if (timeout !== undefined && timeout >= 0 && timeout <= LONGEST_TIMEOUT) return timeout;
  throw new InvalidArgumentError('It must be a duration of up to 24d, such as 90s, 10m or 1h30m.');
}

function parseComment(text: string): string {
  if (text.length > LONGEST_COMMENT) throw new InvalidArgumentError(`It may have ${LONGEST_COMMENT} characters.`);
  return text;
}
