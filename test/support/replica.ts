import { request } from 'undici';
import { startBackendProcess, type BackendOptions, type BackendProcess } from './backend-process';
import { freePort } from './ports';

export type Replica = Awaited<ReturnType<typeof createReplica>>;

/** Stands for a pod: its process can die and be started again, and keeps its port, and so its identity. */
export async function createReplica(options: BackendOptions) {
  const port = await freePort();
  let backend: BackendProcess | undefined;
  let isFrozen = false;
  let earlierLogs = '';

  async function stop(signal: NodeJS.Signals) {
    const stopping = backend;
    backend = undefined;
    isFrozen = false;
    const exit = await stopping?.stop(signal);
    earlierLogs += stopping?.log() ?? '';
    return exit;
  }

  async function metrics() {
    const { body } = await request(`http://127.0.0.1:${backend.metricsPort}/metrics`, { reset: true });
    return body.text();
  }

  return {
    port,
    url: `http://127.0.0.1:${port}`,
    isUp: () => backend !== undefined && !isFrozen,
    start: async (args = options.args, program?: string) =>
      void (backend ??= await startBackendProcess({ ...options, args, port, program })),
    stop,
    freeze(frozen: boolean) {
      isFrozen = frozen;
      process.kill(backend.pid, frozen ? 'SIGSTOP' : 'SIGCONT');
    },
    metrics,
    leads: async () => backend !== undefined && !isFrozen && /^argocd_waves_leader 1$/m.test(await metrics()),
    log: () => earlierLogs + (backend?.log() ?? ''),
  };
}
