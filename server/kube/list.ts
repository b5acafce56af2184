import { messageOf } from '../runtime/logger';
import { ClusterError, RESOURCES, type Kind, type Listing, type Objects } from './cluster';
import { collectionPath, selecting } from './paths';
import { hasStatus, isConfidential } from './status';
import type { Transport } from './transport';

/** Applications are large. Bigger pages are no faster, but hold more memory and stall the event loop for longer. */
const PAGE_SIZE = 100;
const TRIES = 3;

/** Everything of one kind in one namespace, and what to keep of each object. */
export interface Collection<K extends Kind, T> {
  kind: K;
  namespace: string;
  trim: (object: Objects[K]) => T;
  /** Narrows it to the object of this name. */
  only?: string;
}

interface Page<K extends Kind> {
  metadata?: { resourceVersion?: string; continue?: string };
  items?: Objects[K][];
}

/** All pages come from one snapshot. If it expires on the way, the list starts over rather than mix two. */
export async function list<K extends Kind, T>(
  transport: Transport,
  collection: Collection<K, T>,
  signal?: AbortSignal,
): Promise<Listing<T>> {
  for (let tries = 1; ; tries++) {
    try {
      return await readPages(transport, collection, signal);
    } catch (error) {
      if (!hasStatus(error, 410) || tries === TRIES) throw error;
    }
  }
}

/** Trims one object, and names it if that fails. To leave it out instead would make it look deleted. */
export function trimmed<K extends Kind, T>({ kind, namespace, trim }: Collection<K, T>, object: Objects[K]): T {
  try {
    return trim(object);
  } catch (error) {
    const cause = isConfidential(kind) ? 'it is malformed' : messageOf(error);
    throw new ClusterError(`Could not take in ${kind} ${namespace}/${object.metadata.name}: ${cause}`);
  }
}

async function readPages<K extends Kind, T>(
  transport: Transport,
  collection: Collection<K, T>,
  signal?: AbortSignal,
): Promise<Listing<T>> {
  const { kind, namespace, only } = collection;
  const { apiVersion, plural } = RESOURCES[kind];
  const call = { what: `list ${plural} in ${namespace}`, path: collectionPath(kind, namespace), kind, signal };
  const items: T[] = [];
  let query: Record<string, string> = { limit: String(PAGE_SIZE), ...selecting(kind, only) };
  for (;;) {
    const page = await transport.json<Page<K>>({ ...call, method: 'GET', query });
    if (!Array.isArray(page.items) || !page.metadata?.resourceVersion) {
      throw new ClusterError(`Could not ${call.what}: the answer is not a list`);
    }
    // The items of a built-in kind do not say what they are.
    for (const object of page.items) items.push(trimmed(collection, { ...object, apiVersion, kind }));
    if (!page.metadata.continue) return { items, resourceVersion: page.metadata.resourceVersion };
    query = { ...query, continue: page.metadata.continue };
  }
}
