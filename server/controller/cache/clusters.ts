import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../../argocd/application/member';
import { clustersOf, trimClusterSecret, type Clusters, type ClusterSecret } from '../../argocd/clusters';
import { confinedTo, type Cluster } from '../../kube/cluster';
import { Informer } from './informer';

/** Argo CD's clusters. What it gives is replaced only when one of them changes, and not when a token is rotated. */
export class ClusterCache {
  /** One for all Secrets, or one for each name: RBAC permits no watch of several names. */
  readonly informers: readonly Informer<'Secret', ClusterSecret>[];
  private known?: Clusters;

  constructor(
    cluster: Cluster,
    namespace: string,
    private readonly names: readonly string[] | undefined,
    onChange: () => void,
  ) {
    this.informers = (names?.map((name) => confinedTo(cluster, name)) ?? [cluster]).map(
      (source) =>
        new Informer(source, 'Secret', namespace, trimClusterSecret, (before, after) => {
          if (isDeepStrictEqual(before?.cluster, after?.cluster)) return;
          this.known = undefined;
          onChange();
        }),
    );
  }

  /** A new cluster's Applications can be here before its Secret is, and would then fall to a rule for other clusters. */
  async listIfUnknown(members: readonly Member[]): Promise<void> {
    if (members.every(({ destination }) => this.clusters(destination))) return;
    const lacking = this.informers.filter(({ cache }) => !this.names || cache.all().length === 0);
    await Promise.all(lacking.map((informer) => informer.list()));
  }

  get clusters(): Clusters {
    if (this.known) return this.known;
    const clusters = clustersOf(this.informers.flatMap(({ cache }) => cache.all()).map(({ cluster }) => cluster));
    return (this.known = this.names ? Object.assign(clusters, { isPartial: true as const }) : clusters);
  }
}
