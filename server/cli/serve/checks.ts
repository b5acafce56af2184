import { hostname } from 'node:os';
import type { Candidate } from '../../controller/leadership/lease';
import { readEndpointsFile, type EndpointsFile } from '../../endpoints/settings-file';
import { connect, type KubernetesCluster } from '../../kube/connect';
import type { OnAnswer } from '../../kube/transport';
import { systemClock } from '../../runtime/clock';
import { messageOf, type Logger } from '../../runtime/logger';
import { CommandError, EXIT } from '../command-error';
import { listen, probes, type Listener } from './listener';
import { unmetRequirements, type Reach } from './requirements';
import { followSecretFile } from './secret';
import { nameOf, readSettings, type ServeFlags } from './settings';

/** All that the backend needs in order to run. */
export interface Startup {
  cluster: KubernetesCluster;
  /** Connections of its own, so that no backlog of other requests can cost us the Lease. */
  leaseCluster: KubernetesCluster;
  candidate: Candidate;
  reach: Reach;
  requestsPerSecond?: number;
  proxySecret: () => string;
  endpointsFile: EndpointsFile;
  api: Listener;
  metrics: Listener;
  /** For the log. */
  ports: { address: string; port?: number; metricsPort?: number };
}

/** Checks everything before it refuses, so that one attempt shows all that there is to mend. */
export async function checkAndAcquire(flags: ServeFlags, log: Logger, onAnswer: OnAnswer): Promise<Startup> {
  const wrongSettings: string[] = [];
  const cluster = await attempt(wrongSettings, () => connect({ log, onAnswer }));
  const settings = readSettings(flags, cluster?.namespace);
  const { reach, address, port, metricsPort, proxySecretFile, advertisedHost, leaseDuration, problems } = settings;
  wrongSettings.push(...problems);
  const proxySecret = await attempt(wrongSettings, () =>
    proxySecretFile ? followSecretFile(proxySecretFile, systemClock, log) : undefined,
  );
  const endpointsFile = readEndpointsFile(settings.endpointsFile);
  wrongSettings.push(...endpointsFile.problems);

  const wrongPorts: string[] = [];
  const take = (setting: 'port' | 'metricsPort', number?: number): Promise<Listener | undefined> =>
    attempt(wrongPorts, () => (number ? listen(address, number, nameOf(setting)) : undefined));
  const api = await take('port', port);
  const metrics = await take('metricsPort', metricsPort);
  // A slow API server must not make the liveness probe fail.
  metrics?.serve(probes(() => false));

  const unmet = cluster && reach ? await unmetRequirements(cluster, reach) : [];

  const causes = [...wrongSettings, ...unmet, ...wrongPorts];
  if (
    causes.length === 0 &&
    cluster &&
    reach &&
    proxySecret &&
    api &&
    metrics &&
    advertisedHost &&
    port &&
    leaseDuration
  ) {
    const host = `${advertisedHost}:${port}`;
    const candidate = { identity: `${hostname()}_${host}`, url: `http://${host}`, duration: leaseDuration };
    const leaseCluster = connect({ log, onAnswer, timing: { deadline: leaseDuration / 3 } });
    return {
      cluster,
      leaseCluster,
      candidate,
      reach,
      requestsPerSecond: settings.requestsPerSecond,
      proxySecret,
      endpointsFile,
      api,
      metrics,
      ports: { address, port, metricsPort },
    };
  }
  for (const acquired of [cluster, api, metrics]) void acquired?.close();
  const exitCode = wrongSettings.length > 0 ? EXIT.usage : unmet.length > 0 ? EXIT.refused : EXIT.failed;
  throw new CommandError(['cannot start:', ...causes.map((cause) => `  - ${cause}`)].join('\n'), exitCode);
}

async function attempt<T>(failures: string[], acquire: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await acquire();
  } catch (error) {
    failures.push(messageOf(error));
    return undefined;
  }
}
