import { startBackend } from '../../../server/api/backend';
import { REFRESH } from '../../../server/argocd/objects';
import type { Cluster, Kind } from '../../../server/kube/cluster';

export interface Sent {
  verb: keyof Cluster;
  kind: Kind;
  /** Absent if it is for a collection. */
  name?: string;
  isRefresh: boolean;
}

/** Give `start` to a simulated world, and `sent` has every request of its backend, whether or not it succeeds. */
export function recordRequests(engine = startBackend) {
  const sent: Sent[] = [];
  const recording = (cluster: Cluster) =>
    new Proxy(cluster, {
      get:
        (_cluster, verb: keyof Cluster) =>
        (...parameters) => {
          const [kind, subject, patch] = parameters;
          const isRefresh = verb === 'patch' && patch.metadata?.annotations?.[REFRESH] !== undefined;
          sent.push({ verb, kind, name: subject.name ?? subject.metadata?.name, isRefresh });
          return Reflect.apply(cluster[verb], cluster, parameters);
        },
    });
  const start: typeof startBackend = (options) => engine({ ...options, cluster: recording(options.cluster) });
  return {
    start,
    sent,
    forget: () => void sent.splice(0),
    refreshed: () => sent.filter(({ isRefresh }) => isRefresh).map(({ name }) => name),
    lists: () => sent.filter(({ verb }) => verb === 'list'),
  };
}
