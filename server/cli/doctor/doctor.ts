import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Send } from '../../client/http';
import { ClusterError } from '../../kube/cluster';
import { connect, type KubernetesCluster } from '../../kube/connect';
import { CommandError, EXIT } from '../command-error';
import { greet } from '../remote/connect';
import { faultOf } from '../remote/fault';
import { connectionOptions } from '../remote/options';
import { resolveSettings } from '../remote/settings';
import type { ConnectionFlags } from '../remote/sources';
import { openTransport, type Transport } from '../remote/transport';
import { describeFailure } from '../serve/requirements';
import { Terminal, type Environment } from '../terminal';
import { askServer } from './ask-server';
import { diagnose } from './checks/all';
import type { Finding } from './checks/check';
import { ifKnown, Unread, type Read } from './checks/facts';
import { readCluster } from './read-cluster';
import { reportOf, reportText, summaryOf, type Report } from './report';

const DEADLINE = 15_000;

const HELP = `
It only reads. It needs both your kubeconfig and a login to Argo CD, and with one of them checks what it can.

Exit codes: 0 all was checked and there is no fault, 1 a fault, 2 usage,
5 no fault was found, but something could not be checked.`;

export interface DoctorFlags extends ConnectionFlags {
  namespace?: string;
  kubeconfig?: string;
  strict?: boolean;
  output?: 'text' | 'json';
}

export function addDoctorCommand(program: Command): void {
  const command = program
    .command('doctor')
    .description('check an installation from end to end, and print the fix for each fault')
    .option(
      '-n, --namespace <name>',
      'where Argo CD and the backend run (default: as Argo CD says, else argocd)',
      parseNamespace,
    )
    .option('--kubeconfig <file>', "the cluster (default: KUBECONFIG, else the pod's own, else ~/.kube/config)")
    .option('--strict', 'exit with 1 for a warning too')
    .addOption(new Option('-o, --output <format>', 'how to print').choices(['text', 'json']).default('text'))
    .helpOption('-h, --help')
    .addHelpText('after', HELP);
  for (const option of connectionOptions()) if (option.long !== '--via') command.addOption(option);
  command.action(async (flags: DoctorFlags) => {
    const report = await examine(flags, process.env);
    const terminal = new Terminal(process.stdout, process.env);
    if (flags.output === 'json') terminal.printJson(report);
    else terminal.print(reportText(report));
    const summary = `doctor ${summaryOf(report)}`;
    const fails = report.findings.some(({ status }) => status === 'fault' || (flags.strict && status === 'warning'));
    if (fails || report.status === 'unchecked') throw new CommandError(summary, fails ? EXIT.failed : EXIT.incomplete);
    if (flags.output === 'text') terminal.print([[], [summary]]);
  });
}

function parseNamespace(text: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('It must be the name of one namespace.');
}

export async function examine(flags: DoctorFlags, env: Environment): Promise<Report> {
  const [cluster, login] = await Promise.all([reachCluster(flags, env), logIn(flags, env)]);
  try {
    const namespace = flags.namespace ?? ifKnown(login)?.namespace ?? 'argocd';
    const server =
      login instanceof Unread || login.namespace === namespace
        ? login
        : new Unread(
            `The Argo CD at ${login.url} runs in the namespace ${login.namespace}, not in ${namespace}.`,
            'Correct --namespace, or log in to the other Argo CD.',
          );
    const send: Read<Send> = server instanceof Unread ? new Unread('This needs a login.') : server.transport.send;
    const [read, asked] = await Promise.all([
      readCluster(cluster instanceof Unread ? new Unread('This needs the cluster.') : cluster, namespace),
      askServer(send),
    ]);
    return reportOf(namespace, [
      reached('cluster', cluster, ({ server }) => `Reading the namespace ${namespace} at ${server}.`),
      reached('login', server, ({ url }) => `Logged in to ${url}.`),
      ...diagnose({ ...read, ...asked }),
    ]);
  } finally {
    ifKnown(login)?.transport.close();
    await ifKnown(cluster)?.close();
  }
}

function reached<Value>(check: string, connection: Read<Value>, describe: (value: Value) => string): Finding {
  return connection instanceof Unread
    ? { check, status: 'unchecked', message: connection.message, fix: connection.fix }
    : { check, status: 'ok', message: describe(connection) };
}

/** The commands that write must be told their cluster. This one may take that of kubectl, and prints which it is. */
async function reachCluster(flags: DoctorFlags, env: Environment): Promise<Read<KubernetesCluster>> {
  const usual = join(env.HOME ?? homedir(), '.kube', 'config');
  const isNamed = env.KUBECONFIG || env.KUBERNETES_SERVICE_HOST;
  const kubeconfig = flags.kubeconfig ?? (!isNamed && existsSync(usual) ? usual : undefined);
  let cluster: KubernetesCluster | undefined;
  try {
    cluster = connect({ kubeconfig, timing: { deadline: DEADLINE } });
    await cluster.transport.json({ what: 'discover its APIs', method: 'GET', path: '/api' });
    return cluster;
  } catch (error) {
    await cluster?.close();
    if (!(error instanceof ClusterError)) throw error;
    return new Unread(cluster ? describeFailure(cluster.server, error) : error.message);
  }
}

async function logIn(
  flags: DoctorFlags,
  env: Environment,
): Promise<Read<{ transport: Transport; url: string; namespace: string }>> {
  let transport: Transport | undefined;
  try {
    const settings = await resolveSettings(flags, env);
    transport = openTransport(settings);
    return { transport, url: settings.base.href, namespace: await greet(transport.send, settings) };
  } catch (error) {
    transport?.close();
    return new Unread(faultOf(error).message);
  }
}
