import { isNewerVersion, type Identity } from '../../argocd/identity';
import type { Cluster, Kind, Objects, Patch } from '../../kube/cluster';
import { Cache } from './cache';

/** One kind of object in one namespace: its cache, and the requests whose answers go into it. */
export class Informer<K extends Kind, T extends Identity> {
  readonly cache: Cache<T>;
  /** Hears of two versions of an object with none between them, before the cache has the second. */
  onNextVersion?: (before: T, after: T) => void;
  /** Hears, after the cache, up to which version the watch has delivered everything. */
  onWatched?: (version: string) => void;
  private listing: Promise<unknown> = Promise.resolve();
  private nextListing?: Promise<void>;

  constructor(
    private readonly cluster: Cluster,
    readonly kind: K,
    readonly namespace: string,
    private readonly trimAnew: (object: Objects[K], previous?: T) => T,
    onChange: (before: T | undefined, after: T | undefined) => void,
  ) {
    this.cache = new Cache(onChange);
  }

  /** Most of a list, and the watch's echo of our own write, are versions that we have trimmed already. */
  private readonly trim = (object: Objects[K]): T => {
    const { name, uid, resourceVersion } = object.metadata;
    const known = this.cache.get(name);
    return known && known.uid === uid && known.resourceVersion === resourceVersion
      ? known
      : this.trimAnew(object, known);
  };

  /** `onState` hears an error when the watch goes down, and nothing when it is up. */
  watch(onState: (error?: Error) => void): () => void {
    return this.cluster.watch(this.kind, this.namespace, this.trim, {
      listed: (listing) => {
        this.cache.replace(listing);
        this.onWatched?.(listing.resourceVersion);
        onState();
      },
      changed: (item) => {
        const known = this.cache.get(item.name);
        if (known && isNewerVersion(item.resourceVersion, known.resourceVersion)) this.onNextVersion?.(known, item);
        this.cache.put(item);
        this.onWatched?.(item.resourceVersion);
      },
      deleted: (item) => this.cache.remove(item),
      interrupted: onState,
      resumed: onState,
    });
  }

  async read(name: string): Promise<Objects[K] | undefined> {
    const known = this.cache.get(name);
    const object = await this.cluster.get(this.kind, { namespace: this.namespace, name });
    if (object) this.keep(object);
    else if (known) this.cache.remove(known);
    return object;
  }

  /** Has the effect of `read`. A set lists all its Applications, so it is fetched whole only if it has changed. */
  async catchUp(name: string): Promise<void> {
    const object = await this.cluster.get(this.kind, { namespace: this.namespace, name }, 'metadata');
    if (!object || object.metadata.resourceVersion !== this.cache.get(name)?.resourceVersion) await this.read(name);
  }

  /** Brings the cache up to a moment after this call. Callers that come while a list runs share the next one. */
  list(): Promise<void> {
    this.nextListing ??= this.listing.then(async () => {
      this.nextListing = undefined;
      this.cache.replace(await this.cluster.list(this.kind, this.namespace, this.trim));
    });
    const result = this.nextListing;
    this.listing = result.catch(() => undefined);
    return result;
  }

  async create(object: Objects[K]): Promise<T> {
    return this.keep(await this.cluster.create(this.kind, object));
  }

  async replace(object: Objects[K]): Promise<T> {
    return this.keep(await this.cluster.replace(this.kind, object));
  }

  async patch(name: string, patch: Patch): Promise<T> {
    return this.keep(await this.cluster.patch(this.kind, { namespace: this.namespace, name }, patch));
  }

  async delete(item: T): Promise<void> {
    await this.cluster.delete(this.kind, item);
    this.cache.remove(item);
  }

  private keep(object: Objects[K]): T {
    const item = this.trim(object);
    this.cache.put(item);
    return item;
  }
}
