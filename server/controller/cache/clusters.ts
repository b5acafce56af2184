import { isDeepStrictEqual } from 'node:util';
import type { Member } from '../../argocd/application/member';
import { clustersOf, trimClusterSecret, type ClusterSecret } from '../../argocd/clusters';
import type { Cluster } from '../../kube/cluster';
import type { Setting } from '../../plan/placement/plan';
import { Informer } from './informer';

/** Argo CD's clusters. What it gives is replaced only when one of them changes, and not when a token is rotated. */
export class ClusterCache {
  readonly informer: Informer<'Secret', ClusterSecret>;
  private known?: Setting['clusters'];

  constructor(cluster: Cluster, namespace: string, onChange: () => void) {
    this.informer = new Informer(cluster, 'Secret', namespace, trimClusterSecret, (before, after) => {
      if (isDeepStrictEqual(before?.cluster, after?.cluster)) return;
      this.known = undefined;
      onChange();
    });
  }

  /** A new cluster's Applications can be here before its Secret is, and would then fall to a rule for other clusters. */
  async listIfUnknown(members: readonly Member[]): Promise<void> {
    if (members.some(({ destination }) => !this.clusters?.(destination))) await this.informer.list();
  }

  get clusters(): Setting['clusters'] {
    return (this.known ??= clustersOf(this.informer.cache.all().map(({ cluster }) => cluster)));
  }
}
