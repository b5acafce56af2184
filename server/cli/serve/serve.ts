import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { version } from '../../../package.json';
import { createLogger, type Logger } from '../../runtime/logger';
import { Metrics } from '../../telemetry/metrics';
import { checkAndAcquire } from './checks';
import { probes } from './listener';
import { keepMemorySmall } from './memory';
import { startReplica } from './replica';
import { logLevelOf, serveOptions, type ServeFlags } from './settings';

/** Well within the 30 seconds that Kubernetes gives a pod. Cutting a request short is as safe as a crash. */
const LONGEST_STOP = 10_000;
const LONGEST_LINGER = 500;

export function addServeCommand(program: Command): void {
  const command = program
    .command('serve')
    .description("run the backend against a cluster, as the pod's service account or with KUBECONFIG");
  for (const option of serveOptions()) command.addOption(option);
  command.action(async (flags: ServeFlags) => {
    try {
      await serve(flags);
    } finally {
      // A hung credential plugin, a slow client or a half-made connection would keep the process alive.
      setTimeout(() => process.exit(), LONGEST_LINGER).unref();
    }
  });
}

async function serve(flags: ServeFlags): Promise<void> {
  keepMemorySmall();
  const log = createLogger(logLevelOf(flags));
  logWarnings(log);
  const metrics = new Metrics();
  // Listen from the start: the first process of a container ignores a signal for which it has no handler.
  const stopSignal = nextStopSignal();
  const acquiring = checkAndAcquire(flags, log, (method, status) => metrics.countKubernetesRequest(method, status));
  const startup = await Promise.race([acquiring, stopSignal]);
  if (typeof startup === 'string') return;

  const { cluster, leaseCluster, reach, api, ports } = startup;
  const { controller, elector, policy, endpoints, stopRereading } = startReplica(startup, metrics, log);
  log.info({ version, server: cluster.server, ...reach, ...ports, endpoints: [...endpoints.names] }, 'Serving');

  log.info({ signal: await stopSignal }, 'Stopping');
  startup.metrics.serve(probes(() => false));
  // The Lease need not wait for requests under way: they are as harmless as those of a leader that was frozen.
  const outcome = await Promise.race([
    Promise.all([controller.stop(), elector.resign(), api.close()]),
    delay(LONGEST_STOP, 'cut short', { ref: false }),
    nextStopSignal(),
  ]);
  if (typeof outcome === 'string') log.warn({}, 'Giving up on the requests under way');
  policy.stop();
  stopRereading();
  void startup.metrics.close();
  await Promise.all([cluster.close(), leaseCluster.close(), endpoints.close()]);
  log.info({}, 'Stopped');
}

/** Node.js would print them as plain text into a log of JSON lines. No operator can act on a library's deprecation. */
function logWarnings(log: Logger): void {
  process.removeAllListeners('warning').on('warning', ({ name, message }) => {
    log[name === 'DeprecationWarning' ? 'debug' : 'warn']({ warning: name }, message);
  });
}

function nextStopSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => resolve(signal));
  });
}
