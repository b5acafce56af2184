import { parse } from 'yaml';
import type { Secret } from '../../argocd/clusters';
import { SKIP_RECONCILE, type Application, type Destination, type SyncWindow } from '../../argocd/objects';
import type { Cluster } from '../../kube/cluster';
import { follow } from './requests';

interface GlobalProject {
  projectName: string;
  labelSelector?: { matchLabels?: Record<string, string> };
}

const IN_CLUSTER = ['name in-cluster', 'server https://kubernetes.default.svc'];

/** What Argo CD reads from its own namespace: the projects, argocd-cm and the clusters' Secrets. */
export class Settings {
  private readonly projects;
  private readonly configMaps;
  private readonly secrets;
  private readonly clusters = new Map<string, Secret>();
  private globalProjects: GlobalProject[] = [];

  /** `onCluster` is called when a cluster comes, goes, or is skipped no longer. */
  constructor(cluster: Cluster, namespace: string, onCluster: () => void) {
    this.projects = follow(cluster, 'AppProject', namespace, () => undefined);
    this.configMaps = follow(cluster, 'ConfigMap', namespace, (name, _previous, next) => {
      if (name === 'argocd-cm')
        this.globalProjects = (parse(next?.data?.globalProjects ?? '') ?? []) as GlobalProject[];
    });
    this.secrets = follow(cluster, 'Secret', namespace, (_name, previous, next) => {
      if (previous) for (const key of keysOf(previous)) this.clusters.delete(key);
      if (next) for (const key of keysOf(next)) this.clusters.set(key, next);
      if (!previous || !next || isSkipped(previous) !== isSkipped(next)) onCluster();
    });
  }

  stop(): void {
    for (const watch of [this.projects, this.configMaps, this.secrets]) watch.stop();
  }

  /** Those of its project, and of the global projects that select it. Only `matchLabels` is simulated. */
  windowsOf({ spec }: Application): SyncWindow[] {
    const own = this.projects.objects.get(spec?.project || 'default');
    const inherited = this.globalProjects
      .filter(({ labelSelector }) =>
        Object.entries(labelSelector?.matchLabels ?? {}).every(([key, value]) => own?.metadata.labels?.[key] === value),
      )
      .map(({ projectName }) => this.projects.objects.get(projectName));
    return [own, ...inherited].flatMap((project) => project?.spec?.syncWindows ?? []);
  }

  /** Whether the application controller leaves it alone, for an annotation of its own or of its cluster's Secret. */
  skips(application: Application): boolean {
    return isSkipped(application) || isSkipped(this.clusters.get(keyOf(application.spec?.destination)));
  }

  /** Argo CD's words for a destination whose cluster it does not know. */
  destinationError({ spec }: Application): string | undefined {
    const { name, server } = spec?.destination ?? {};
    const key = keyOf(spec?.destination);
    if (IN_CLUSTER.includes(key) || this.clusters.has(key)) return undefined;
    if (name) return `there are no clusters with this name: ${name}`;
    return `error getting cluster by server "${server ?? ''}": rpc error: code = NotFound desc = cluster "${server ?? ''}" not found`;
  }
}

function isSkipped(object: Application | Secret | undefined): boolean {
  return object?.metadata.annotations?.[SKIP_RECONCILE] === 'true';
}

function keyOf({ name, server = '' }: Destination = {}): string {
  return name ? `name ${name}` : `server ${server.replace(/\/+$/, '')}`;
}

function keysOf({ data = {} }: Secret): string[] {
  const text = (field: string): string => Buffer.from(data[field] ?? '', 'base64').toString();
  return [keyOf({ name: text('name') }), keyOf({ server: text('server') })];
}
