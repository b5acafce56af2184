import { createLogger, type Logger } from '../runtime/logger';
import { refOf, RESOURCES } from './cluster';
import type { Cluster, Kind, Listing, Objects, Patch, Preconditions, Ref, Watcher } from './cluster';
import { findTarget, type Target } from './kubeconfig';
import { list } from './list';
import { collectionPath, labelSelector, objectPath } from './paths';
import { hasStatus } from './status';
import { Transport, type Call, type OnAnswer } from './transport';
import { Watch, type WatchTiming } from './watch';

export interface Timing extends WatchTiming {
  /** Milliseconds for one request, with its waits after a 429. */
  deadline: number;
}

const TIMING: Timing = {
  deadline: 30_000,
  watchSeconds: 30,
  grace: 10_000,
  settle: 500,
  firstPause: 250,
  longestPause: 10_000,
};

const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1, application/json';

export interface ConnectOptions {
  /** A kubeconfig file. The default is KUBECONFIG, else the pod's service account. */
  kubeconfig?: string;
  log?: Logger;
  timing?: Partial<Timing>;
  onAnswer?: OnAnswer;
}

/** Sends nothing yet. Throws a ClusterError if no cluster is configured. */
export function connect({
  kubeconfig,
  log = createLogger(),
  timing,
  onAnswer,
}: ConnectOptions = {}): KubernetesCluster {
  return new KubernetesCluster(findTarget(kubeconfig), { ...TIMING, ...timing }, log, onAnswer);
}

export class KubernetesCluster implements Cluster {
  /** The API server's URL. */
  readonly server: string;
  /** The pod's namespace, or that of the kubeconfig's context. */
  readonly namespace?: string;
  readonly transport: Transport;
  private readonly watches = new Set<() => void>();

  constructor(
    target: Target,
    private readonly timing: Timing,
    private readonly log: Logger,
    onAnswer?: OnAnswer,
  ) {
    this.server = new URL(target.cluster.server).origin;
    this.namespace = target.namespace;
    this.transport = new Transport(target, timing.deadline, onAnswer);
  }

  async get<K extends Kind>(kind: K, ref: Ref, only?: 'metadata'): Promise<Objects[K] | undefined> {
    const accept = only && METADATA_ONLY;
    return this.unlessGone({ what: describe('read', kind, ref), method: 'GET', path: objectPath(kind, ref), accept });
  }

  list<K extends Kind, T>(
    kind: K,
    namespace: string,
    trim: (object: Objects[K]) => T,
    only?: string,
  ): Promise<Listing<T>> {
    return list(this.transport, { kind, namespace, trim, only });
  }

  watch<K extends Kind, T>(
    kind: K,
    namespace: string,
    trim: (object: Objects[K]) => T,
    to: Watcher<T>,
    only?: string,
  ): () => void {
    const { transport, timing, log } = this;
    const watch = new Watch({ kind, namespace, trim, only }, to, { transport, timing, log });
    const stop = (): void => {
      watch.stop();
      this.watches.delete(stop);
    };
    this.watches.add(stop);
    void watch.run();
    return stop;
  }

  async create<K extends Kind>(kind: K, body: Objects[K]): Promise<Objects[K]> {
    const ref = refOf(body);
    const path = collectionPath(kind, ref.namespace);
    return this.transport.json({ what: describe('create', kind, ref), method: 'POST', path, body });
  }

  async replace<K extends Kind>(kind: K, body: Objects[K]): Promise<Objects[K]> {
    const ref = refOf(body);
    const path = objectPath(kind, ref);
    return this.transport.json({ what: describe('update', kind, ref), method: 'PUT', path, body });
  }

  async patch<K extends Kind>(kind: K, ref: Ref, patch: Patch, subresource?: 'status'): Promise<Objects[K]> {
    return this.transport.json({
      what: describe('patch', kind, ref),
      method: 'PATCH',
      path: objectPath(kind, ref) + (subresource ? `/${subresource}` : ''),
      contentType: Array.isArray(patch) ? 'application/json-patch+json' : 'application/merge-patch+json',
      body: patch,
    });
  }

  async delete(kind: Kind, ref: Ref, preconditions?: Preconditions): Promise<void> {
    const body = preconditions && { apiVersion: 'v1', kind: 'DeleteOptions', preconditions };
    await this.unlessGone({ what: describe('delete', kind, ref), method: 'DELETE', path: objectPath(kind, ref), body });
  }

  async deleteLabelled(kind: Kind, namespace: string, label: { key: string; value: string }): Promise<void> {
    await this.transport.json({
      what: `delete ${RESOURCES[kind].plural} in ${namespace}`,
      method: 'DELETE',
      path: collectionPath(kind, namespace),
      query: { labelSelector: labelSelector(label) },
    });
  }

  /** Stops the watches, fails the requests under way and closes every connection. */
  close(): Promise<void> {
    for (const stop of this.watches) stop();
    return this.transport.close();
  }

  /** Only the API server can say that an object is gone. A proxy's 404 says nothing about it. */
  private async unlessGone<T>(call: Call): Promise<T | undefined> {
    try {
      return await this.transport.json<T>(call);
    } catch (error) {
      if (hasStatus(error, 404) && error.reason === 'NotFound') return undefined;
      throw error;
    }
  }
}

function describe(verb: string, kind: Kind, { namespace, name }: Ref): string {
  return `${verb} ${kind} ${namespace}/${name}`;
}
