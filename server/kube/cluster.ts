import type { Secret } from '../argocd/clusters';
import type { Application, ApplicationSet, AppProject, KubeEvent, KubeObject } from '../argocd/objects';
import type { PlanChunk, WaveLane, WaveRollout, WaveScope } from '../store/objects';

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>;
}

export interface Lease extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    leaseTransitions?: number;
    acquireTime?: string;
    renewTime?: string;
  };
}

export interface Objects {
  Application: Application;
  ApplicationSet: ApplicationSet;
  AppProject: AppProject;
  WaveScope: WaveScope;
  WaveLane: WaveLane;
  WaveRollout: WaveRollout;
  ControllerRevision: PlanChunk;
  ConfigMap: ConfigMap;
  Lease: Lease;
  /** Only those of Jobs are listed. */
  Event: KubeEvent;
  /** Only those of Argo CD's clusters are listed or watched. */
  Secret: Secret;
}

export type Kind = keyof Objects;

export const RESOURCES: Record<Kind, { apiVersion: string; plural: string }> = {
  Application: { apiVersion: 'argoproj.io/v1alpha1', plural: 'applications' },
  ApplicationSet: { apiVersion: 'argoproj.io/v1alpha1', plural: 'applicationsets' },
  AppProject: { apiVersion: 'argoproj.io/v1alpha1', plural: 'appprojects' },
  WaveScope: { apiVersion: 'argocd-waves.io/v1alpha1', plural: 'wavescopes' },
  WaveLane: { apiVersion: 'argocd-waves.io/v1alpha1', plural: 'wavelanes' },
  WaveRollout: { apiVersion: 'argocd-waves.io/v1alpha1', plural: 'waverollouts' },
  ControllerRevision: { apiVersion: 'apps/v1', plural: 'controllerrevisions' },
  ConfigMap: { apiVersion: 'v1', plural: 'configmaps' },
  Lease: { apiVersion: 'coordination.k8s.io/v1', plural: 'leases' },
  Event: { apiVersion: 'v1', plural: 'events' },
  Secret: { apiVersion: 'v1', plural: 'secrets' },
};

export interface Ref {
  namespace: string;
  name: string;
}

/**
 * An array is a JSON patch (RFC 6902), an object a merge patch (RFC 7386). Either is guarded when it sets
 * `metadata.resourceVersion`: it then fails with 409 unless the object is still at that version.
 */
export type Patch = { op: 'add' | 'replace'; path: string; value: unknown }[] | Record<string, unknown>;

export interface Preconditions {
  uid: string;
  resourceVersion: string;
}

/** Everything of one kind in one namespace, as it stood at one version. */
export interface Listing<T> {
  items: T[];
  resourceVersion: string;
}

export interface Watcher<T> {
  /** The whole collection: first, and again whenever events may have been missed. */
  listed(listing: Listing<T>): void;
  changed(item: T): void;
  deleted(item: T): void;
  /** The watch is down and is being tried again. `listed` or `resumed` follows when it is back. */
  interrupted(error: Error): void;
  resumed(): void;
}

/** All that the backend does to a cluster. Lists and watches keep only what `trim` returns for each object. */
export interface Cluster {
  /** Reads the present object, never a cached one. With `only`, the rest of it may be missing. */
  get<K extends Kind>(kind: K, ref: Ref, only?: 'metadata'): Promise<Objects[K] | undefined>;
  /** Reads the present collection, never a cached one. With `only`, the objects of other names may be missing. */
  list<K extends Kind, T>(
    kind: K,
    namespace: string,
    trim: (object: Objects[K]) => T,
    only?: string,
  ): Promise<Listing<T>>;
  /** Runs until the returned function is called, whatever happens to the connection. `only` narrows it to one name. */
  watch<K extends Kind, T>(
    kind: K,
    namespace: string,
    trim: (object: Objects[K]) => T,
    to: Watcher<T>,
    only?: string,
  ): () => void;
  /** Fails with 409 if the name is taken. */
  create<K extends Kind>(kind: K, object: Objects[K]): Promise<Objects[K]>;
  /** Fails with 409 unless `metadata.resourceVersion` is the present one. */
  replace<K extends Kind>(kind: K, object: Objects[K]): Promise<Objects[K]>;
  patch<K extends Kind>(kind: K, ref: Ref, patch: Patch, subresource?: 'status'): Promise<Objects[K]>;
  /** Succeeds if the object is already gone. Fails with 409 unless it meets the preconditions. */
  delete(kind: Kind, ref: Ref, preconditions?: Preconditions): Promise<void>;
  /** Deletes every object of the kind in the namespace that has this label. */
  deleteLabelled(kind: Kind, namespace: string, label: { key: string; value: string }): Promise<void>;
}

/** The same cluster, with its lists and watches narrowed to one name, as a Role with `resourceNames` demands. */
export function confinedTo(cluster: Cluster, name: string): Cluster {
  return {
    list: (kind, namespace, trim) => cluster.list(kind, namespace, trim, name),
    watch: (kind, namespace, trim, to) => cluster.watch(kind, namespace, trim, to, name),
    get: cluster.get.bind(cluster),
    create: cluster.create.bind(cluster),
    replace: cluster.replace.bind(cluster),
    patch: cluster.patch.bind(cluster),
    delete: cluster.delete.bind(cluster),
    deleteLabelled: cluster.deleteLabelled.bind(cluster),
  };
}

/** A failed request. Without a `status` no answer came, and a write may or may not have been applied. */
export class ClusterError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
    this.name = 'ClusterError';
  }
}

/** The object has changed or gone since it was read: decide again from what is there now. */
export function isOutdated(error: unknown): boolean {
  return error instanceof ClusterError && (error.status === 409 || error.status === 404);
}

export function refOf({ metadata }: KubeObject): Ref {
  return { namespace: metadata.namespace ?? '', name: metadata.name };
}
