import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { request } from 'undici';
import { type Child, startChild } from './child';
import { freePort } from './ports';

const PROGRAM = join(__dirname, '../../dist/argocd-waves.cjs');

/** What argocd-server adds to a request of its built-in administrator. */
export const AS_ADMIN = { 'Argocd-User-Id': 'admin', 'Argocd-Username': 'admin' };

export interface BackendOptions {
  /** From `prepareNamespace`. Its context's namespace is taken for Argo CD's. */
  kubeconfig: string;
  /** The API's port and secret. Give them when Argo CD's proxy must find the backend again after a restart. */
  port?: number;
  secret?: string;
  /** More flags for `serve`. */
  args?: string[];
  /** Another build than this checkout's. */
  program?: string;
  /** Options for Node.js itself. */
  nodeOptions?: string[];
}

export type BackendProcess = Awaited<ReturnType<typeof startBackendProcess>>;

/** Runs the built `argocd-waves serve` on loopback, and waits until it is ready. */
export async function startBackendProcess({
  kubeconfig,
  port,
  secret = randomUUID(),
  args = [],
  program,
  nodeOptions,
}: BackendOptions) {
  port ??= await freePort();
  const metricsPort = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'argocd-waves-backend-'));
  const secretFile = join(folder, 'proxy-secret');
  writeFileSync(secretFile, `${secret}\n`);

  const child = spawnServe(
    [`--port=${port}`, `--metrics-port=${metricsPort}`, `--proxy-secret-file=${secretFile}`, ...args],
    { KUBECONFIG: kubeconfig, HOME: folder },
    { program, nodeOptions },
  );
  const exited = child.exited.finally(() => rmSync(folder, { recursive: true, force: true }));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => child.stop(signal).then(() => exited);
  const probe = async (path: '/healthz' | '/readyz') => {
    const response = await request(`http://127.0.0.1:${metricsPort}${path}`, { reset: true });
    await response.body.dump();
    return response.statusCode;
  };

  try {
    await child.until('the backend to be ready', async () => (await probe('/readyz')) === 200);
  } catch (error) {
    await stop('SIGKILL');
    throw error;
  }
  return {
    url: `http://127.0.0.1:${port}`,
    pid: child.pid,
    port,
    metricsPort,
    secret,
    secretFile,
    /** The HTTP status of a probe. */
    probe,
    log: child.log,
    isRunning: child.isRunning,
    stop,
    kill: () => stop('SIGKILL'),
  };
}

/** Starts `serve` with these variables alone, so that it never finds the developer's own cluster. */
export function spawnServe(
  args: string[],
  env: { HOME: string } & Record<string, string>,
  { program = PROGRAM, nodeOptions = [] }: Pick<BackendOptions, 'program' | 'nodeOptions'> = {},
): Child {
  if (!existsSync(program)) throw new Error(`${program} is missing. Run "npm run build:server".`);
  return startChild(process.execPath, [...nodeOptions, program, 'serve', ...args], { env });
}
