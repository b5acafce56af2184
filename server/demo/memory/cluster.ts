import { CLUSTER_SECRET } from '../../argocd/clusters';
import type { KubeObject, Metadata } from '../../argocd/objects';
import { ClusterError, refOf } from '../../kube/cluster';
import type { Cluster, Kind, Listing, Objects, Patch, Preconditions, Ref, Watcher } from '../../kube/cluster';
import type { Clock } from '../../runtime/clock';
import { timestamp } from '../time';
import { applyPatch, frozen, isSame } from './json';

type Stored = KubeObject & { status?: unknown };

interface Collection {
  objects: Map<string, Stored>;
  watchers: Set<(event: 'changed' | 'deleted', object: Stored) => void>;
}

const HAS_STATUS_SUBRESOURCE: readonly Kind[] = ['ApplicationSet'];

/**
 * The Kubernetes API, in memory. Like an API server without a controller manager, it collects no garbage.
 * The objects that it hands out are shared and frozen.
 */
export class MemoryCluster implements Cluster {
  private readonly collections = new Map<string, Collection>();
  private version = 0;

  constructor(
    private readonly clock: Clock,
    private readonly newUid: (version: number) => string = countedUid,
  ) {}

  get<K extends Kind>(kind: K, { namespace, name }: Ref): Promise<Objects[K] | undefined> {
    return later(() => this.collection(kind, namespace).objects.get(name) as Objects[K] | undefined);
  }

  list<K extends Kind, T>(
    kind: K,
    namespace: string,
    trim: (object: Objects[K]) => T,
    only?: string,
  ): Promise<Listing<T>> {
    return later(() => this.listing(kind, namespace, trim, only));
  }

  watch<K extends Kind, T>(
    kind: K,
    namespace: string,
    trim: (object: Objects[K]) => T,
    to: Watcher<T>,
    only?: string,
  ): () => void {
    const { watchers } = this.collection(kind, namespace);
    const watcher = (event: 'changed' | 'deleted', object: Stored): void => {
      if (only !== undefined && object.metadata.name !== only) return;
      void later(() => watchers.has(watcher) && to[event](trim(object as Objects[K])));
    };
    const listing = this.listing(kind, namespace, trim, only);
    watchers.add(watcher);
    void later(() => watchers.has(watcher) && to.listed(listing));
    return () => void watchers.delete(watcher);
  }

  create<K extends Kind>(kind: K, object: Objects[K]): Promise<Objects[K]> {
    return later(() => {
      const { namespace, name } = refOf(object);
      if (this.collection(kind, namespace).objects.has(name)) {
        throw new ClusterError(`${kind} ${namespace}/${name} already exists`, 409);
      }
      const metadata = {
        ...object.metadata,
        uid: this.newUid(this.version + 1),
        generation: 1,
        creationTimestamp: timestamp(this.clock.now()),
      };
      const status = HAS_STATUS_SUBRESOURCE.includes(kind) ? undefined : (object as Stored).status;
      return this.store(kind, { ...object, metadata, status });
    });
  }

  replace<K extends Kind>(kind: K, object: Objects[K]): Promise<Objects[K]> {
    return later(() => {
      const present = this.existing(kind, refOf(object));
      if (!object.metadata.resourceVersion) throw new ClusterError('an update needs metadata.resourceVersion', 422);
      return this.update(kind, present, object);
    });
  }

  patch<K extends Kind>(kind: K, ref: Ref, patch: Patch, subresource?: 'status'): Promise<Objects[K]> {
    return later(() => {
      if (subresource && !HAS_STATUS_SUBRESOURCE.includes(kind)) {
        throw new ClusterError(`${kind} has no status subresource`, 404);
      }
      const present = this.existing(kind, ref);
      return this.update(kind, present, applyPatch(present, patch) as Stored, subresource);
    });
  }

  delete(kind: Kind, { namespace, name }: Ref, preconditions?: Preconditions): Promise<void> {
    return later(() => {
      const present = this.collection(kind, namespace).objects.get(name);
      if (!present) return;
      // A version is never used twice, so it stands for the UID too.
      if (preconditions && preconditions.resourceVersion !== present.metadata.resourceVersion)
        throw new ClusterError(`${kind} ${name} has been modified`, 409);
      this.remove(kind, present);
    });
  }

  deleteLabelled(kind: Kind, namespace: string, { key, value }: { key: string; value: string }): Promise<void> {
    return later(() => {
      for (const object of [...this.collection(kind, namespace).objects.values()]) {
        if (object.metadata.labels?.[key] === value) this.remove(kind, object);
      }
    });
  }

  private collection(kind: Kind, namespace: string): Collection {
    const key = `${kind}/${namespace}`;
    let collection = this.collections.get(key);
    if (!collection) this.collections.set(key, (collection = { objects: new Map(), watchers: new Set() }));
    return collection;
  }

  private listing<K extends Kind, T>(
    kind: K,
    namespace: string,
    trim: (object: Objects[K]) => T,
    only?: string,
  ): Listing<T> {
    const { objects } = this.collection(kind, namespace);
    const names = [...objects.keys()].filter(
      (name) => (only === undefined || name === only) && isSelected(kind, objects.get(name)),
    );
    const items = names.sort().map((name) => trim(objects.get(name) as Objects[K]));
    return { items, resourceVersion: String(this.version) };
  }

  private existing(kind: Kind, { namespace, name }: Ref): Stored {
    const present = this.collection(kind, namespace).objects.get(name);
    if (!present) throw new ClusterError(`${kind} ${namespace}/${name} not found`, 404);
    return present;
  }

  private update<K extends Kind>(kind: K, present: Stored, wanted: Stored, subresource?: 'status'): Objects[K] {
    const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp } = present.metadata;
    if (
      (wanted.metadata.resourceVersion ?? resourceVersion) !== resourceVersion ||
      (wanted.metadata.uid ?? uid) !== uid
    ) {
      throw new ClusterError(`${kind} ${name} has been modified`, 409);
    }
    const isSplit = HAS_STATUS_SUBRESOURCE.includes(kind);
    const body = subresource ? present : wanted;
    const status = isSplit && !subresource ? present.status : wanted.status;
    const next = frozen({ ...body, status, metadata: present.metadata }) as Stored;
    const changed = !isSame(next, present);
    const generation = (present.metadata.generation ?? 0) + Number(changed && !subresource);
    const own = { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp, generation };
    const metadata = frozen(tidy(frozen({ ...body.metadata, ...own }) as Metadata)) as Metadata;
    if (!changed && isSame(metadata, present.metadata)) return present as Objects[K];
    return this.store(kind, { ...next, metadata }, deletionTimestamp && !metadata.finalizers ? 'deleted' : 'changed');
  }

  private remove(kind: Kind, object: Stored): void {
    const { metadata } = object;
    if (!metadata.finalizers) this.store(kind, object, 'deleted');
    else if (!metadata.deletionTimestamp) {
      this.store(kind, { ...object, metadata: { ...metadata, deletionTimestamp: timestamp(this.clock.now()) } });
    }
  }

  private store<K extends Kind>(kind: K, object: Stored, event: 'changed' | 'deleted' = 'changed'): Objects[K] {
    const metadata = { ...tidy(object.metadata), resourceVersion: String(++this.version) };
    const stored = frozen({ ...object, metadata }) as Stored;
    const { objects, watchers } = this.collection(kind, metadata.namespace ?? '');
    const wasSelected = isSelected(kind, objects.get(metadata.name));
    if (event === 'deleted') objects.delete(metadata.name);
    else objects.set(metadata.name, stored);
    // To a watch, an object that stops matching its selector is deleted.
    if (isSelected(kind, stored)) for (const watcher of watchers) watcher(event, stored);
    else if (wasSelected) for (const watcher of watchers) watcher('deleted', stored);
    return stored as Objects[K];
  }
}

/** The same in every run, as a seeded test needs. */
function countedUid(version: number): string {
  return `00000000-0000-4000-8000-${version.toString(16).padStart(12, '0')}`;
}

/** Whether lists and watches show it. */
function isSelected(kind: Kind, object: Stored | undefined): boolean {
  return kind !== 'Secret' || object?.metadata.labels?.[CLUSTER_SECRET.key] === CLUSTER_SECRET.value;
}

/** The API server keeps no empty list or mapping in `metadata`. */
function tidy(metadata: Metadata): Metadata {
  const filled = <T extends object>(value?: T): T | undefined =>
    value && Object.keys(value).length > 0 ? value : undefined;
  const { labels, annotations, finalizers } = metadata;
  return { ...metadata, labels: filled(labels), annotations: filled(annotations), finalizers: filled(finalizers) };
}

/** Nothing happens within the caller's own turn, as with a real server. */
function later<T>(work: () => T): Promise<T> {
  return Promise.resolve().then(work);
}
