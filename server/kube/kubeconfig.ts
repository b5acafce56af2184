import { existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { KubeConfig, type Cluster, type User } from '@kubernetes/client-node';
import { parse } from 'yaml';
import { ClusterError } from './cluster';

const POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

/** One API server, and who we are there. */
export interface Target {
  cluster: Cluster;
  user: User;
  /** The pod's namespace, or that of the kubeconfig's context. */
  namespace?: string;
}

/**
 * Finds the cluster in the given kubeconfig, else in KUBECONFIG, else in the pod. The client's own search goes on to
 * ~/.kube/config and localhost:8080, but a program that starts syncs must not guess where it starts them.
 */
export function findTarget(kubeconfig?: string, podRoot = ''): Target {
  const files = kubeconfig ? [kubeconfig] : (process.env.KUBECONFIG ?? '').split(delimiter).filter(Boolean);
  if (files.length > 0) return currentTarget(mergeFiles(files), `The kubeconfig ${files.join(delimiter)}`);
  if (!process.env.KUBERNETES_SERVICE_HOST) {
    throw new ClusterError('No cluster is configured. Set KUBECONFIG to a kubeconfig file, or run in a pod.');
  }
  if (!existsSync(podRoot + POD_TOKEN)) {
    throw new ClusterError(
      `The pod has no service account token at ${POD_TOKEN}. Set automountServiceAccountToken: true, or set KUBECONFIG.`,
    );
  }
  const config = new KubeConfig();
  config.loadFromCluster(podRoot);
  return currentTarget(config, "The pod's configuration");
}

/** As in kubectl, missing files are passed over and the first to set a thing wins. The client lets the last one win. */
function mergeFiles(files: string[]): KubeConfig {
  const configs = files.filter((file) => existsSync(file)).map(loadFile);
  if (configs.length === 0) {
    throw new ClusterError(`There is no kubeconfig at ${files.join(' or ')}. Set KUBECONFIG to a file that exists.`);
  }
  const merged = new KubeConfig();
  merged.loadFromOptions({
    clusters: configs.flatMap(({ clusters }) => clusters),
    users: configs.flatMap(({ users }) => users),
    contexts: configs.flatMap(({ contexts }) => contexts),
    currentContext: configs.map(({ currentContext }) => currentContext).find(Boolean),
  });
  return merged;
}

function loadFile(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
    config.users = withTokenFiles(config.users, file);
  } catch (error) {
    // The lines after the first quote the file, which holds credentials.
    const [cause] = String(error).split('\n');
    throw new ClusterError(`Could not read the kubeconfig ${file} (${cause ?? ''}). Mend it, or change KUBECONFIG.`);
  }
  return config;
}

/** The client drops a user's `tokenFile`, and would send no credentials. It does know the pod's way to say the same. */
function withTokenFiles(users: User[], file: string): User[] {
  const written = parse(readFileSync(file, 'utf8')) as { users?: { user?: { tokenFile?: string } | null }[] };
  return users.map((user, index) => {
    const tokenFile = written.users?.[index]?.user?.tokenFile;
    if (!tokenFile) return user;
    const config = { tokenFile: resolve(dirname(file), tokenFile) };
    return { ...user, token: undefined, authProvider: { name: 'tokenFile', config } };
  });
}

function currentTarget(config: KubeConfig, origin: string): Target {
  const context = config.getContextObject(config.currentContext);
  if (!context) {
    const lack = config.currentContext ? `context ${JSON.stringify(config.currentContext)}` : 'current context';
    throw new ClusterError(`${origin} has no ${lack}. Choose one with "kubectl config use-context".`);
  }
  const cluster = config.getCluster(context.cluster);
  // The client ignores the cluster's CA when there is no user.
  const user = context.user ? config.getUser(context.user) : { name: 'anonymous' };
  if (!cluster || !user) {
    const missing = cluster ? `user "${context.user}"` : `cluster "${context.cluster}"`;
    throw new ClusterError(`${origin} lacks the ${missing} that its current context names. Add it, or change context.`);
  }
  if (!/^https?:\/\//.test(cluster.server) || !URL.canParse(cluster.server)) {
    throw new ClusterError(`${origin} has the server "${cluster.server}". Give a URL that starts with https://.`);
  }
  if (cluster.server.startsWith('http:') && !cluster.skipTLSVerify) {
    throw new ClusterError(`${origin} has a server without TLS. Use https://, or set insecure-skip-tls-verify: true.`);
  }
  return { cluster, user, namespace: context.namespace?.trim() };
}
