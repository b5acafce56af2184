import { isNewerVersion, type Identity } from '../../argocd/identity';
import type { Listing } from '../../kube/cluster';

/** Far more deletions than can happen while one reply is on its way. */
const REMEMBERED_DELETIONS = 50_000;

/**
 * The newest known version of each object of one kind in one namespace. Watches, reads and the replies to our own
 * writes all feed it, in any order, and it never goes back in time: what we have written, the next step sees.
 */
export class Cache<T extends Identity> {
  private readonly items = new Map<string, T>();
  private readonly deletedUids = new Set<string>();
  private listedAt = '';

  constructor(private readonly onChange: (before: T | undefined, after: T | undefined) => void) {}

  get size(): number {
    return this.items.size;
  }

  get(name: string): T | undefined {
    return this.items.get(name);
  }

  all(): T[] {
    return [...this.items.values()];
  }

  put(item: T): void {
    const known = this.items.get(item.name);
    // An object that the last list lacked, in a version from before that list, has been deleted since.
    if (!isNewerVersion(item.resourceVersion, known?.resourceVersion ?? this.listedAt)) return;
    if (!this.deletedUids.has(item.uid)) this.store(item);
  }

  remove({ name, uid }: Identity): void {
    this.deletedUids.add(uid);
    const [oldest] = this.deletedUids;
    if (oldest !== undefined && this.deletedUids.size > REMEMBERED_DELETIONS) this.deletedUids.delete(oldest);
    const known = this.items.get(name);
    if (known?.uid !== uid) return;
    this.items.delete(name);
    this.onChange(known, undefined);
  }

  replace({ items, resourceVersion }: Listing<T>): void {
    if (isNewerVersion(this.listedAt, resourceVersion)) return;
    const listed = new Set(items.map(({ uid }) => uid));
    for (const known of [...this.items.values()]) {
      if (!listed.has(known.uid) && !isNewerVersion(known.resourceVersion, resourceVersion)) this.remove(known);
    }
    for (const item of items) {
      const isNews = isNewerVersion(item.resourceVersion, this.items.get(item.name)?.resourceVersion ?? '');
      if (isNews && !this.deletedUids.has(item.uid)) this.store(item);
    }
    this.listedAt = resourceVersion;
  }

  private store(item: T): void {
    const before = this.items.get(item.name);
    this.items.set(item.name, item);
    this.onChange(before, item);
  }
}
