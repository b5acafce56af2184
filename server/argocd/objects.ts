/** The parts of Argo CD's objects that we read or write, as the Kubernetes API serves them. */

export const REFRESH = 'argocd.argoproj.io/refresh';
export const SET_REFRESH = 'argocd.argoproj.io/application-set-refresh';
export const SKIP_RECONCILE = 'argocd.argoproj.io/skip-reconcile';
export const HYDRATE = 'argocd.argoproj.io/hydrate';
export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller?: boolean }[];
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}

export interface Source {
  repoURL?: string;
  path?: string;
  chart?: string;
  targetRevision?: string;
  tagPrefix?: string;
  ref?: string;
  [tool: string]: unknown;
}

/** A non-empty `sources` makes an Application multi-source, and then only the plural fields count. */
export interface Sourced {
  source?: Source;
  sources?: Source[];
}

export interface Revised {
  revision?: string;
  revisions?: string[];
}

export interface Destination {
  server?: string;
  name?: string;
  namespace?: string;
}

export interface Retry {
  limit?: number;
  backoff?: { duration?: string; factor?: number; maxDuration?: string };
  refresh?: boolean;
}

export interface SourceHydrator {
  drySource?: { repoURL?: string; path?: string; targetRevision?: string };
  syncSource?: { repoURL?: string; path?: string; targetBranch?: string };
  hydrateTo?: { targetBranch?: string };
}

export interface Hydrated {
  drySHA?: string;
  hydratedSHA?: string;
  sourceHydrator?: SourceHydrator;
}

export interface HydrateOperation extends Hydrated {
  phase?: 'Hydrating' | 'Hydrated' | 'Failed';
  message?: string;
  startedAt?: string;
  finishedAt?: string;
}

export interface ApplicationSpec extends Sourced {
  project?: string;
  destination?: Destination;
  sourceHydrator?: SourceHydrator;
  ignoreDifferences?: unknown[];
  syncPolicy?: {
    automated?: { enabled?: boolean; prune?: boolean; selfHeal?: boolean; allowEmpty?: boolean } | null;
    syncOptions?: string[];
    retry?: Retry;
    managedNamespaceMetadata?: unknown;
  };
}

export interface OperationRequest {
  sync?: Sourced &
    Revised & {
      prune?: boolean;
      dryRun?: boolean;
      syncOptions?: string[];
      syncStrategy?: { apply?: object; hook?: object };
      resources?: unknown[];
      manifests?: string[];
    };
  retry?: Retry;
  initiatedBy?: { username?: string; automated?: boolean };
  info?: { name: string; value: string }[];
}

export interface ResourceName {
  group?: string;
  kind?: string;
  namespace?: string;
  name?: string;
}

export interface ResourceResult extends ResourceName {
  status?: string;
  message?: string;
  hookType?: string;
  hookPhase?: string;
}

export interface ResourceStatus extends ResourceName {
  status?: SyncStatus;
  requiresPruning?: boolean;
  requiresDeletionConfirmation?: boolean;
  hook?: boolean;
  health?: { status?: Health; message?: string };
}

export interface OperationState {
  operation?: OperationRequest;
  phase?: 'Running' | 'Terminating' | 'Succeeded' | 'Failed' | 'Error';
  message?: string;
  startedAt?: string;
  finishedAt?: string;
  retryCount?: number;
  syncResult?: Sourced & Revised & { resources?: ResourceResult[] };
}

export type SyncStatus = 'Synced' | 'OutOfSync' | 'Unknown';
export type Health = 'Healthy' | 'Suspended' | 'Progressing' | 'Missing' | 'Degraded' | 'Unknown';

export interface Application extends KubeObject {
  spec?: ApplicationSpec;
  operation?: OperationRequest;
  status?: {
    sync?: Revised & {
      status?: SyncStatus;
      comparedTo?: Sourced & { destination?: Destination; ignoreDifferences?: unknown[] };
    };
    health?: { status?: Health };
    conditions?: { type: string; message?: string }[];
    resources?: ResourceStatus[];
    operationState?: OperationState;
    history?: (Sourced &
      Revised & {
        id?: number;
        deployStartedAt?: string;
        deployedAt?: string;
        initiatedBy?: OperationRequest['initiatedBy'];
      })[];
    reconciledAt?: string;
    sourceHydrator?: {
      currentOperation?: HydrateOperation;
      lastSuccessfulOperation?: Hydrated;
      lastComparedDryRevision?: string;
    };
  };
}

export interface ApplicationSet extends KubeObject {
  spec?: {
    generators?: unknown[];
    template?: { metadata?: Partial<Metadata>; spec?: ApplicationSpec };
    strategy?: { type?: string };
    [field: string]: unknown;
  };
  status?: {
    conditions?: { type: string; status: string; reason?: string; message?: string }[];
    resources?: ResourceName[];
  };
}

export interface SyncWindow {
  kind?: string;
  schedule?: string;
  duration?: string;
  timeZone?: string;
  applications?: string[];
  namespaces?: string[];
  clusters?: string[];
  andOperator?: boolean;
  manualSync?: boolean;
}

export interface AppProject extends KubeObject {
  spec?: { syncWindows?: SyncWindow[]; [field: string]: unknown };
}

export interface KubeEvent extends KubeObject {
  involvedObject: { apiVersion: string; kind: string; namespace: string; name: string; uid: string };
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  source: { component: string };
  firstTimestamp: string;
  lastTimestamp: string;
  count: number;
}
