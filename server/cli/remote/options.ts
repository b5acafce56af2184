import { InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../config/duration';
import { LONGEST_COMMENT } from '../../contract/commands';
import { FIXED_REVISION } from '../../contract/fixed-revision';
import { NOT_A_REVISION, revisionIn } from '../../contract/revision-order';
import type { Named } from './connect';
import { DEFAULT_CONFIG_DIR } from './sources';

/** A timer cannot be set for much longer. */
const LONGEST_TIMEOUT = 24 * 86_400_000;

export const OPTIONS = {
  listAll: () => new Option('--all', 'list every Application of a large wave, every candidate and every diagnostic'),
  needsPerson: () => new Option('--needs-person', 'only those that have failed, wait for a person or are paused'),
  search: () => new Option('--search <words>', 'only those with these words in their namespace/name, group or lanes'),
  sought: () =>
    new Option(
      '--revision <revision>',
      'say which waves have this commit, chart version or digest, and what it waits for',
    ).argParser(parsePrefix),
  nameAll: () => new Option('--all', 'name every Application that a diff is of'),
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
  rollout: () => new Option('--rollout <name>', 'the rollout that is meant; it must be open, or the latest'),
  candidate: () =>
    new Option('--revision <revision>', 'in place of --rollout: the open one at this revision, or at a prefix of it')
      .argParser(parsePrefix)
      .conflicts('rollout'),
  ofRollout: () => new Option('--rollout <name>', 'wait for this rollout (default: the latest)').conflicts('revision'),
  lane: () =>
    new Option('--lane <name>', "of a set with lanes: the one that is meant; '' for the unlabelled").argParser(
      parseLane,
    ),
  laneOrAll: () =>
    new Option('--lane <name>', 'of a set with lanes: only this one (default: all)').argParser(parseLane),
  lanes: () =>
    new Option('--lane <name>', 'of a set with lanes: the one that is meant; repeatable').argParser(parseLanes),
  onlyWave: () => new Option('--wave <name>', 'only this wave'),
  everySet: () =>
    new Option('--all', 'in place of a set: every one that has a wave of that name').conflicts([
      'lane',
      'rollout',
      'via',
    ]),
  pinnedWave: () => new Option('--wave <name>', 'in place of an Application: a wave that a promotion has pinned'),
  toWave: () => new Option('--wave <name>', 'the wave that gets it (required)').makeOptionMandatory(),
  pin: () =>
    new Option(
      '--revision <revision>',
      "any revision, where the wave stays until it is released (default: the latest rollout's)",
    ).argParser(parseRevision),
  why: () =>
    new Option('-m, --comment <text>', 'why, for the history (required)').argParser(parseComment).makeOptionMandatory(),
  comment: () => new Option('-m, --comment <text>', 'for the history').argParser(parseComment),
};

/** Named as the argocd CLI names them. None has `.env()`, with which `--help` and errors could print a token. */
export function connectionOptions(): Option[] {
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

export function parseNamed(text: string): Named {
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

function parsePrefix(text: string): string {
  const revision = revisionIn(text);
  if (revision === undefined) throw new InvalidArgumentError(NOT_A_REVISION);
  return revision;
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

/** If the last one simply won, a job that names two lanes would succeed with one. */
function parseLane(text: string, earlier: string[] | undefined): string[] {
  if (earlier) throw new InvalidArgumentError('It can be given once. Run the command for each lane.');
  return [text];
}

function parseLanes(text: string, earlier: string[] = []): string[] {
  return [...new Set([...earlier, text])];
}
