import { isDeepStrictEqual } from 'node:util';
import { clustersOf, trimClusterSecret, type ClusterSecret } from '../argocd/clusters';
import type { Cluster } from '../cluster/cluster';
import type { Setting } from '../plan/plan';
import { Mirror } from './mirror';

/** Argo CD's clusters. What it gives is replaced only when one of them changes, and not when a token is rotated. */
export class ClusterBook {
  readonly mirror: Mirror<'Secret', ClusterSecret>;
  private known?: Setting['clusters'];

  constructor(cluster: Cluster, namespace: string, onChange: () => void) {
    this.mirror = new Mirror(cluster, 'Secret', namespace, trimClusterSecret, (before, after) => {
      if (isDeepStrictEqual(before?.cluster, after?.cluster)) return;
      this.known = undefined;
      onChange();
    });
  }

  get clusters(): Setting['clusters'] {
    return (this.known ??= clustersOf(this.mirror.cache.all().map(({ cluster }) => cluster)));
  }
}
