import type { Cluster, Kind, Listing } from '../../../server/kube/cluster';
import type { Channel } from './channel';

/** What the Kubernetes client asks for. */
const PAGE_SIZE = 100;

export interface Page extends Listing<never> {
  next?: { snapshot: number; from: number };
}

export interface Request {
  verb: string;
  kind: Kind;
  /** Absent if it is for a collection. */
  name?: string;
  body?: object;
}

const whole = (object) => object;

/** Answers `remoteCluster`. Each page of a list is a request of its own. Returns the function that ends the watches. */
export function serveCluster(channel: Channel, cluster: Cluster, onRequest: (request: Request) => void) {
  const snapshots = new Map<number, Listing<never>>();
  const watches = new Map<number, () => void>();
  let lastSnapshot = 0;

  const verbs = {
    async get({ kind, ref, only }) {
      const object = await cluster.get(kind, ref);
      if (!object || only !== 'metadata') return object;
      return { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata', metadata: object.metadata };
    },
    async list({ kind, namespace, next }): Promise<Page> {
      const { snapshot, from } = next ?? { snapshot: ++lastSnapshot, from: 0 };
      if (!next) snapshots.set(snapshot, await cluster.list(kind, namespace, whole));
      const { items, resourceVersion } = snapshots.get(snapshot);
      const to = from + PAGE_SIZE;
      const isLast = to >= items.length;
      if (isLast) snapshots.delete(snapshot);
      return { items: items.slice(from, to), resourceVersion, next: isLast ? undefined : { snapshot, from: to } };
    },
    watch({ id, kind, namespace, only }) {
      const send = (event: string) => (payload) => channel.tell('event', id, event, payload);
      const listed = ({ items, resourceVersion }) => {
        for (let from = 0; from < items.length; from += PAGE_SIZE) send('page')(items.slice(from, from + PAGE_SIZE));
        send('listed')(resourceVersion);
      };
      const watcher = { listed, changed: send('changed'), deleted: send('deleted'), interrupted() {}, resumed() {} };
      watches.set(id, cluster.watch(kind, namespace, whole, watcher, only));
    },
    create: ({ kind, body }) => cluster.create(kind, body),
    replace: ({ kind, body }) => cluster.replace(kind, body),
    patch: ({ kind, ref, body, subresource }) => cluster.patch(kind, ref, body, subresource),
    delete: ({ kind, ref }) => cluster.delete(kind, ref),
    deleteLabelled: ({ kind, namespace, label }) => cluster.deleteLabelled(kind, namespace, label),
  };

  for (const [verb, handle] of Object.entries(verbs)) {
    channel.serve({
      [verb](parameters) {
        const { kind, ref, body } = parameters;
        onRequest({ verb, kind, name: ref?.name ?? body?.metadata?.name, body });
        return handle(parameters);
      },
    });
  }
  channel.serve({ unwatch: (id) => watches.get(id)?.() });
  return () => watches.forEach((stop) => stop());
}
