import { setTimeout as delay } from 'node:timers/promises';
import type { Command } from 'commander';
import { version } from '../../package.json';
import { createApi } from '../api/api';
import { watchPolicy } from '../api/policy-watch';
import { startController } from '../controller/controller';
import { systemClock } from '../runtime/clock';
import { createLogger } from '../runtime/logger';
import { checkAndAcquire } from './serve-checks';
import { probes } from './serve-listener';
import { logLevelOf, serveOptions, type ServeFlags } from './serve-settings';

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
  const log = createLogger(logLevelOf(flags));
  // Listen from the start: the first process of a container ignores a signal for which it has no handler.
  const stopSignal = nextStopSignal();
  const footing = await Promise.race([checkAndAcquire(flags, log), stopSignal]);
  if (typeof footing === 'string') return;

  const { cluster, reach, proxySecret, api, metrics, ports } = footing;
  const controller = startController({ cluster, clock: systemClock, log, ...reach });
  const { argocdNamespace } = reach;
  const policy = watchPolicy({ cluster, argocdNamespace, log });
  api.serve(createApi({ controller, cluster, policy, argocdNamespace, proxySecret, log }));
  metrics.serve(probes(() => controller.isReady() && policy.isReady()));
  log.info({ version, server: cluster.server, ...reach, ...ports }, 'Serving');

  log.info({ signal: await stopSignal }, 'Stopping');
  metrics.serve(probes(() => false));
  const outcome = await Promise.race([
    Promise.all([controller.stop(), api.close()]),
    delay(LONGEST_STOP, 'cut short', { ref: false }),
    nextStopSignal(),
  ]);
  if (typeof outcome === 'string') log.warn({}, 'Giving up on the requests under way');
  policy.stop();
  void metrics.close();
  await cluster.close();
  log.info({}, 'Stopped');
}

function nextStopSignal(): Promise<string> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => resolve(signal));
  });
}
