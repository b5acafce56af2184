import { isIPv6 } from 'node:net';
import { Option } from 'commander';
import { parseDuration } from '../../config/duration';
import { DEFAULT_REQUESTS_PER_SECOND } from '../../controller/scope/throttle';
import type { Logger } from '../../runtime/logger';
import type { Reach } from './requirements';

const FLAGS = {
  argocdNamespace: {
    flag: '--argocd-namespace <name>',
    variable: 'WAVES_ARGOCD_NAMESPACE',
    help: "where Argo CD runs (default: the pod's or the kubeconfig context's namespace, else argocd)",
  },
  namespaces: {
    flag: '--namespaces <names>',
    variable: 'WAVES_NAMESPACES',
    help: "where the ApplicationSets are, separated by commas, without wildcards (default: Argo CD's namespace)",
  },
  address: {
    flag: '--address <address>',
    variable: 'WAVES_ADDRESS',
    help: 'the address of both ports (default: 127.0.0.1)',
  },
  port: { flag: '--port <port>', variable: 'WAVES_PORT', help: 'the port of the API (default: 8090)' },
  metricsPort: {
    flag: '--metrics-port <port>',
    variable: 'WAVES_METRICS_PORT',
    help: 'the port of /metrics, /healthz and /readyz (default: 8091)',
  },
  advertiseAddress: {
    flag: '--advertise-address <address>',
    variable: 'WAVES_ADVERTISE_ADDRESS',
    help: "where other replicas reach this one, such as the pod's IP (default: --address, unless that is a wildcard)",
  },
  leaseDuration: {
    flag: '--lease-duration <duration>',
    variable: 'WAVES_LEASE_DURATION',
    help: 'how long a silent leader keeps its place (default: 15s)',
  },
  proxySecretFile: {
    flag: '--proxy-secret-file <file>',
    variable: 'WAVES_PROXY_SECRET_FILE',
    help: 'holds the secret that argocd-server sends as Waves-Proxy-Secret (required)',
  },
  config: {
    flag: '--config <file>',
    variable: 'WAVES_CONFIG',
    help: 'names the endpoints of checks and notifications; a change to it needs no restart (default: no endpoints)',
  },
  // Commander would take a plain switch for on whenever its variable is set, even to "false".
  clusterSecrets: {
    flag: '--cluster-secrets [boolean]',
    variable: 'WAVES_CLUSTER_SECRETS',
    help: "read the labels of all Argo CD's cluster Secrets, which takes the right to read every Secret (default: false)",
  },
  clusterSecretNames: {
    flag: '--cluster-secret-names <names>',
    variable: 'WAVES_CLUSTER_SECRET_NAMES',
    help: 'read the labels of only these cluster Secrets, separated by commas, for selectors on clusters (default: none)',
  },
  rateLimit: {
    flag: '--rate-limit <number>',
    variable: 'WAVES_RATE_LIMIT',
    help: `the most refreshes and operations a second, over all sets (default: ${DEFAULT_REQUESTS_PER_SECOND})`,
  },
  logLevel: {
    flag: '--log-level <level>',
    variable: 'WAVES_LOG_LEVEL',
    help: 'debug, info, warn or error (default: info)',
  },
};

const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
const NAMESPACE = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

const SECRET_NAME = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;
/** Each takes a watch, and so a connection, of its own. */
const MOST_SECRET_NAMES = 250;

type Setting = keyof typeof FLAGS;
export type ServeFlags = Partial<
  Record<Exclude<Setting, 'clusterSecrets'>, string> & { clusterSecrets: string | true }
>;

/** A setting that is undefined was wrong, and has a sentence in `problems`. The others can still be checked. */
export interface ServeSettings {
  reach?: Reach;
  address: string;
  port?: number;
  metricsPort?: number;
  proxySecretFile?: string;
  endpointsFile?: string;
  /** As it stands in a URL. */
  advertisedHost?: string;
  /** Milliseconds. */
  leaseDuration?: number;
  requestsPerSecond?: number;
  problems: string[];
}

export function serveOptions(): Option[] {
  return Object.values(FLAGS).map(({ flag, variable, help }) => new Option(flag, help).env(variable));
}

/** Both spellings, since we cannot tell which one the reader uses. */
export function nameOf(setting: Setting): string {
  return `${FLAGS[setting].flag.replace(/ .*/, '')} (${FLAGS[setting].variable})`;
}

export function logLevelOf(flags: ServeFlags): keyof Logger | undefined {
  const level = given(flags.logLevel)?.toLowerCase() ?? 'info';
  return LOG_LEVELS.find((known) => known === level);
}

/** `ownNamespace` is the pod's, or that of the kubeconfig's context. */
export function readSettings(flags: ServeFlags, ownNamespace?: string): ServeSettings {
  const problems: string[] = [];
  const reach = readReach(flags, ownNamespace, problems);
  const port = readPort('port', given(flags.port) ?? '8090', problems);
  let metricsPort = readPort('metricsPort', given(flags.metricsPort) ?? '8091', problems);
  if (port !== undefined && port === metricsPort) {
    problems.push(`${nameOf('port')} and ${nameOf('metricsPort')} are both ${port}. Give each a port of its own.`);
    metricsPort = undefined;
  }
  const proxySecretFile = given(flags.proxySecretFile);
  if (!proxySecretFile) {
    problems.push(
      `${nameOf('proxySecretFile')} is not set. Name a file with the secret that argocd-server sends as Waves-Proxy-Secret.`,
    );
  }
  if (!logLevelOf(flags)) {
    problems.push(`${nameOf('logLevel')} is ${JSON.stringify(flags.logLevel)}. Give one of ${LOG_LEVELS.join(', ')}.`);
  }
  const address = unbracketed(flags.address) ?? '127.0.0.1';
  const advertisedHost = readAdvertisedHost(unbracketed(flags.advertiseAddress) ?? address, problems);
  const leaseDuration = readLeaseDuration(given(flags.leaseDuration) ?? '15s', problems);
  const endpointsFile = given(flags.config);
  const requestsPerSecond = readRateLimit(given(flags.rateLimit) ?? String(DEFAULT_REQUESTS_PER_SECOND), problems);
  return {
    reach,
    address,
    port,
    metricsPort,
    proxySecretFile,
    endpointsFile,
    advertisedHost,
    leaseDuration,
    requestsPerSecond,
    problems,
  };
}

function unbracketed(address: string | undefined): string | undefined {
  return given(address)?.replace(/^\[(.+)\]$/, '$1');
}

function readAdvertisedHost(address: string, problems: string[]): string | undefined {
  const isWildcard = /^[0.:]+$/.test(address);
  if (!isWildcard && isIPv6(address)) return `[${address}]`;
  if (!isWildcard && /^[\w.-]+$/.test(address)) return address;
  problems.push(
    `Other replicas cannot reach this one at ${JSON.stringify(address)}. Set ${nameOf('advertiseAddress')} to the pod's IP, without a port.`,
  );
  return undefined;
}

function readLeaseDuration(text: string, problems: string[]): number | undefined {
  const duration = parseDuration(text);
  if (duration !== undefined && duration >= 1000 && duration <= 600_000) return duration;
  problems.push(`${nameOf('leaseDuration')} is ${JSON.stringify(text)}. Give a duration from 1s to 10m, such as 15s.`);
  return undefined;
}

function readRateLimit(text: string, problems: string[]): number | undefined {
  const rate = Number(text);
  if (/^\d+$/.test(text) && rate >= 1 && rate <= 10_000) return rate;
  problems.push(
    `${nameOf('rateLimit')} is ${JSON.stringify(text)}. Give a whole number from 1 to 10000, without a unit.`,
  );
  return undefined;
}

/** A template that has no value for a variable leaves it blank. */
function given(value: string | undefined): string | undefined {
  return value?.trim() || undefined;
}

function readReach(flags: ServeFlags, ownNamespace: string | undefined, problems: string[]): Reach | undefined {
  const argocdNamespace = given(flags.argocdNamespace) ?? given(ownNamespace) ?? 'argocd';
  const listed = [...new Set(flags.namespaces?.split(',').flatMap((name) => given(name) ?? []))];
  const wrong = [
    ...namespaceProblem('argocdNamespace', argocdNamespace),
    ...listed.flatMap((name) => namespaceProblem('namespaces', name)),
  ];
  problems.push(...wrong);
  const namespaces = listed.length > 0 ? listed : [argocdNamespace];
  const readsClusters = readClusterSecrets(flags, problems);
  const clusterSecretNames = readSecretNames(flags, readsClusters, problems);
  if (wrong.length > 0) return undefined;
  return {
    argocdNamespace,
    namespaces,
    readsClusters: readsClusters || clusterSecretNames !== undefined,
    clusterSecretNames,
  };
}

function readSecretNames(flags: ServeFlags, readsAll: boolean, problems: string[]): string[] | undefined {
  const names = [...new Set(flags.clusterSecretNames?.split(',').flatMap((name) => given(name) ?? []))];
  if (names.length === 0) return undefined;
  const subject = nameOf('clusterSecretNames');
  const odd = names.find((name) => !SECRET_NAME.test(name));
  if (readsAll) problems.push(`${subject} and ${nameOf('clusterSecrets')} are both set. Keep one.`);
  else if (odd !== undefined)
    problems.push(`${subject} has ${JSON.stringify(odd)}, which is not a Secret's name. Name each in full.`);
  else if (names.length > MOST_SECRET_NAMES)
    problems.push(
      `${subject} has ${names.length} names, and the limit is ${MOST_SECRET_NAMES}. Use ${nameOf('clusterSecrets')}.`,
    );
  else return names;
  return undefined;
}

function readClusterSecrets({ clusterSecrets = '' }: ServeFlags, problems: string[]): boolean {
  const word = given(String(clusterSecrets))?.toLowerCase() ?? 'false';
  if (['true', '1'].includes(word)) return true;
  if (!['false', '0'].includes(word)) {
    problems.push(`${nameOf('clusterSecrets')} is ${JSON.stringify(clusterSecrets)}. Give true or false.`);
  }
  return false;
}

function namespaceProblem(setting: Setting, name: string): string[] {
  if (NAMESPACE.test(name)) return [];
  const subject = `${nameOf(setting)} has ${JSON.stringify(name)}`;
  // Argo CD's own list of namespaces takes globs and /patterns/, so people will paste them here.
  if (/[*?[{]|^\/.*\/$/.test(name))
    return [`${subject}, but wildcards are not supported. Name each namespace in full.`];
  return [`${subject}, which is not a namespace's name. Use at most 63 lower-case letters, digits and inner dashes.`];
}

function readPort(setting: Setting, text: string, problems: string[]): number | undefined {
  const port = Number(text);
  if (/^\d+$/.test(text) && port >= 1 && port <= 65_535) return port;
  const fix = text.startsWith('tcp://')
    ? 'Kubernetes sets that variable for a Service of the same name. Set it yourself, or set enableServiceLinks: false.'
    : 'Give a number from 1 to 65535.';
  problems.push(`${nameOf(setting)} is ${JSON.stringify(text)}, which is not a port. ${fix}`);
  return undefined;
}
