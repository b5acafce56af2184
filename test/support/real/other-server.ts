import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { startChild } from '../child';
import { freePort } from '../ports';
import { NAMESPACE, type Argocd } from './argocd';

/** A second argocd-server of the same Argo CD, with flags of its own. It has TLS unless told otherwise, and no Redis. */
export async function startOtherServer({ controlPlane, programs }: Argocd, own: Record<string, string | boolean>) {
  const [port, metrics, unused] = [await freePort(), await freePort(), `127.0.0.1:${await freePort()}`];
  const flags = { address: '127.0.0.1', port, 'metrics-port': metrics, ...own };
  const others = { redis: unused, 'repo-server': unused, 'dex-server': `http://${unused}` };
  const args = Object.entries({ ...flags, ...others }).map(([flag, value]) => `--${flag}=${value}`);
  const HOME = mkdtempSync(join(controlPlane.folder, 'server-'));
  const KUBECONFIG = controlPlane.adminKubeconfig(NAMESPACE);
  const env = {
    HOME,
    KUBECONFIG,
    ARGOCD_BINARY_NAME: 'argocd-server',
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    GRPC_ENABLE_TXT_SERVICE_CONFIG: 'false',
  };
  const server = startChild(programs.argocd, args, { cwd: HOME, env });
  const stop = () => server.stop('SIGKILL');
  try {
    await server.until('argocd-server to serve', () => server.log().includes('serving on port'));
  } catch (error) {
    await stop();
    throw error;
  }
  return { host: `localhost:${port}`, port, stop };
}
