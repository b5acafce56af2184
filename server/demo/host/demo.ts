import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { watchPolicy } from '../../api/access/policy-watch';
import { startBackend } from '../../api/backend';
import { createApi } from '../../api/routes/api';
import type { Clock } from '../../runtime/clock';
import { messageOf, type Logger } from '../../runtime/logger';
import { SimulatedEndpoints } from './endpoints';
import { startDemoFleet } from './fleet';
import { createHost } from './host';
import { RBAC } from './users';

export const DEFAULT_PORT = 8484;
const LOOPBACK = '127.0.0.1';

export interface DemoOptions {
  /** Without one: the default port, or a free one if that is taken. */
  port?: number;
  /** How many the fleet has. */
  applications?: number;
  /** The folder that webpack has written. */
  builtFiles: string;
  clock: Clock;
  log: Logger;
}

export interface Demo {
  url: string;
  stop(): Promise<void>;
}

/** A failure to start that the user can mend. */
export class DemoError extends Error {}

/** Runs the real controller and API over the simulated fleet, behind a stand-in for argocd-server. */
export async function startDemo({ port, applications, builtFiles, clock, log }: DemoOptions): Promise<Demo> {
  const scripts = {
    page: await readBuilt(join(builtFiles, 'demo', 'page.js')),
    extension: await readBuilt(join(builtFiles, 'extension', 'extension-waves.js')),
  };
  // The port comes before the fleet, so that a refusal leaves nothing running.
  const front = await listen(port ?? DEFAULT_PORT).catch((error: unknown) => {
    if (port === undefined) return listen(0);
    throw new DemoError(`Cannot listen on port ${port} (${messageOf(error)}). Give another --port, or none.`);
  });
  const backend = await listen(0);

  const fleet = await startDemoFleet({ applications, clock, log });
  const { cluster, set } = fleet;
  const argocdNamespace = set.namespace;
  const metadata = { namespace: argocdNamespace, name: 'argocd-rbac-cm' };
  await cluster.create('ConfigMap', { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: RBAC });
  const settings = { metadata: { ...metadata, name: 'argocd-cm' }, data: { url: urlOf(front) } };
  await cluster.create('ConfigMap', { apiVersion: 'v1', kind: 'ConfigMap', ...settings });
  const policy = watchPolicy({ cluster, argocdNamespace, log });
  const endpoints = new SimulatedEndpoints(fleet, clock);
  const namespaces = [set.namespace];
  const controller = startBackend({
    cluster,
    clock,
    log,
    argocdNamespace,
    namespaces,
    readsClusters: true,
    endpoints,
  });
  const secret = randomBytes(32).toString('hex');
  backend.on('request', createApi({ controller, cluster, policy, argocdNamespace, proxySecret: () => secret, log }));
  front.on('request', createHost({ fleet, endpoints, scripts, backend: { url: urlOf(backend), secret }, log }));

  return {
    url: urlOf(front),
    async stop() {
      await Promise.all([close(front), close(backend), controller.stop()]);
      policy.stop();
      fleet.stop();
    },
  };
}

async function readBuilt(file: string): Promise<string> {
  try {
    return await readFile(file, 'utf8');
  } catch (error) {
    throw new DemoError(`A built file cannot be read (${messageOf(error)}). Run \`npm run build\`.`);
  }
}

async function listen(port: number): Promise<Server> {
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening');
  return server;
}

async function close(server: Server): Promise<void> {
  server.close().closeAllConnections();
  await once(server, 'close');
}

function urlOf(server: Server): string {
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
}
