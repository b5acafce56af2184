import { normalFingerprint } from '../fingerprint';
import { identityOf, type Identity } from '../identity';
import { REFRESH, SKIP_RECONCILE, SYNC_WAVE } from '../objects';
import type { Application, ApplicationSpec, Destination, Health, OperationRequest } from '../objects';
import {
  areSameRevisions,
  isMultiSource,
  revisionsIn,
  sourcesFingerprint,
  sourcesIn,
  sourcesOfSpec,
  streamsOf,
  type Stream,
} from '../sources';
import { childrenOf, type Child } from './children';
import { comparisonOf, isCurrent, type Comparison } from './comparison';
import { driftOf, UNKNOWN_DRIFT, type Drift } from './drift';
import { whereUnhealthy } from './health';
import { hydrationOf, hydratorWritesOf, type Hydration, type HydratorWrites } from './hydration';
import { latestOperation, withLastFailure, type Operation } from './operation';
import { hooksIn, INITIATOR } from './operation-id';
import type { Reconciled } from './reconciled';
import { teardownOf, type Teardown } from './teardown';

/** All that we keep of an Application. */
export interface Member extends Identity {
  /** The ApplicationSet that owns it. */
  set?: string;
  labels: Record<string, string>;
  /** The sync-wave annotation as it was written. */
  syncWave?: string;
  project: string;
  destination: Destination;
  deleting: boolean;
  teardown?: Teardown;
  skipReconcile: boolean;
  /** The refresh annotation's value, while Argo CD has yet to answer it. */
  refresh?: string;
  /** Only in the backend's cache. */
  reconciled?: Reconciled;
  autoSync: boolean;
  prune: boolean;
  selfHeal: boolean;
  allowEmpty: boolean;
  /** One per source, in order. */
  streams: Stream[];
  /** The path or chart of each source. */
  paths: string;
  /** Fingerprints of everything in the spec that bears on a sync, and of the sources alone. */
  spec: string;
  sources: string;
  comparison: Comparison;
  drift: Drift;
  hydration?: Hydration;
  hydratorWrites?: HydratorWrites;
  health: Health;
  /** Which resource that is due to, for people. No decision rests on it. */
  where?: string;
  operation?: Operation;
  deployed?: Deployed;
  deployedBy?: 'us' | 'auto-sync' | 'person';
  hooks: readonly string[];
  /** What `status.history` still holds. A rollback finds older sources only here. */
  history: PastSync[];
  children?: Child[];
}

/** The newest entry of `status.history`: the last sync that succeeded. */
export interface Deployed {
  id: number;
  revisions: string[];
  sources: string;
}

export interface PastSync extends Omit<Deployed, 'id'> {
  streams: Stream[];
}

/** What a plan does not depend on, and what takes the time. */
type Findings = Pick<
  Member,
  'spec' | 'sources' | 'comparison' | 'drift' | 'hydration' | 'hydratorWrites' | 'operation' | 'history'
>;

/** `earlier` is the last version that was seen under its name. */
export function trimApplication(application: Application, earlier?: Member): Member {
  const previous = earlier?.uid === application.metadata.uid ? earlier : undefined;
  const { spec: own = {}, status } = application;
  const history = historyOf(application);
  const spec = specFingerprint(own);
  const sources = sourcesFingerprint(sourcesOfSpec(own));
  const operation = withLastFailure(latestOperation(application), previous?.operation);
  const current = isCurrent(application);
  const revisions = current ? revisionsIn(status?.sync ?? {}, isMultiSource(own)) : [];
  const isDeployed = isSameDeployment({ revisions, sources }, history.at(-1));
  const drift = driftOf(application, { spec, revisions, isDeployed, operation }, previous);
  const comparison = comparisonOf(application, current, drift.collected);
  const hydration = hydrationOf(application, previous?.hydration);
  const hydratorWrites = hydratorWritesOf(application, previous?.hydratorWrites);
  return memberOf(application, { history, spec, sources, comparison, drift, hydration, hydratorWrites, operation });
}

const NO_FINDINGS: Findings = {
  spec: '',
  sources: '',
  comparison: comparisonOf({}, true, []),
  drift: UNKNOWN_DRIFT,
  history: [],
};

/** For an Application that is only to be planned. It has no fingerprints and no past. */
export function trimForPlan(application: Application): Member {
  return memberOf(application, NO_FINDINGS);
}

function memberOf(application: Application, findings: Findings): Member {
  const { metadata, spec = {}, status } = application;
  const { namespace, name, uid, resourceVersion } = identityOf(application);
  const automated = spec.syncPolicy?.automated;
  const last = findings.history.at(-1);
  const sources = sourcesOfSpec(spec);
  const health = healthOf(application, findings.comparison);
  const skipReconcile = /^(1|t|true)$/i.test(metadata.annotations?.[SKIP_RECONCILE] ?? '');
  return {
    namespace,
    name,
    uid,
    resourceVersion,
    set: metadata.ownerReferences?.find(({ kind }) => kind === 'ApplicationSet')?.name,
    labels: metadata.labels ?? {},
    syncWave: metadata.annotations?.[SYNC_WAVE],
    project: spec.project || 'default',
    destination: spec.destination ?? {},
    deleting: Boolean(metadata.deletionTimestamp),
    teardown: teardownOf(application, skipReconcile),
    skipReconcile,
    refresh: metadata.annotations?.[REFRESH],
    reconciled: undefined,
    autoSync: hasAutoSync(spec),
    prune: automated?.prune === true,
    selfHeal: automated?.selfHeal === true,
    allowEmpty: automated?.allowEmpty === true,
    streams: streamsOf(sources),
    paths: sources.map(({ path, chart }) => path ?? chart ?? '').join(' '),
    ...findings,
    health,
    where: whereUnhealthy(application, health),
    deployed: last && { id: status?.history?.at(-1)?.id ?? 0, revisions: last.revisions, sources: last.sources },
    deployedBy: last && deployerOf(status?.history?.at(-1)?.initiatedBy),
    hooks: hooksIn(application),
    children: childrenOf(application),
  };
}

function deployerOf({ username, automated }: OperationRequest['initiatedBy'] = {}): Member['deployedBy'] {
  if (username === INITIATOR) return 'us';
  return automated && !username ? 'auto-sync' : 'person';
}

function hasAutoSync({ syncPolicy }: ApplicationSpec): boolean {
  return Boolean(syncPolicy?.automated) && syncPolicy?.automated?.enabled !== false;
}

function specFingerprint(spec: ApplicationSpec): string {
  const { project, destination, ignoreDifferences, syncPolicy } = spec;
  const sources = sourcesOfSpec(spec);
  const multiSource = isMultiSource(spec);
  const autoSync = hasAutoSync(spec);
  const parts = {
    project: project || 'default',
    sources,
    multiSource,
    destination,
    ignoreDifferences,
    syncPolicy,
    autoSync,
  };
  return normalFingerprint(parts, 'keep');
}

function healthOf({ status = {} }: Application, { status: sync, collected, isProbeable }: Comparison): Health {
  // When Argo CD cannot reach a cluster it finds no resource that is unhealthy, and says Healthy.
  if (status.conditions?.some(({ message }) => message?.startsWith('Failed to load live state'))) return 'Unknown';
  const health = status.health?.status ?? 'Unknown';
  const hasOnlyCollectedJobs = sync === 'Synced' && collected.count > 0 && !isProbeable;
  return health === 'Missing' && hasOnlyCollectedJobs ? 'Healthy' : health;
}

/** Most entries have the sources of the one before, and then share what is kept of them. */
function historyOf({ status }: Application): PastSync[] {
  let shared: { text: string; sources: string; streams: Stream[] } | undefined;
  return (status?.history ?? []).map((entry) => {
    const own = sourcesIn(entry);
    const text = JSON.stringify(own);
    if (shared?.text !== text) shared = { text, sources: sourcesFingerprint(own), streams: streamsOf(own) };
    const { sources, streams } = shared;
    return { revisions: revisionsIn(entry, Boolean(entry.sources?.length)), sources, streams };
  });
}

/** Equal for two members that deploy to the same place. It is stored. */
export function destinationOf({ destination: { server = '', name = '', namespace = '' } }: Member): string {
  return JSON.stringify([server, name, namespace]);
}

export function isSameDeployment(one: Omit<Deployed, 'id'>, other: Omit<Deployed, 'id'> | undefined): boolean {
  return one.sources === other?.sources && areSameRevisions(one.revisions, other.revisions);
}

/** Argo CD has nothing to compare a removed Job with, so any new target may change it. Auto-sync runs it again then. */
export function mayHideJobChange({ comparison: { collected, revisions }, sources, deployed }: Member): boolean {
  return collected.count > 0 && !isSameDeployment({ revisions, sources }, deployed);
}

/** Whether it shows that a backend has managed it before. */
export function wasOurs({ operation, deployedBy }: Member): boolean {
  return operation?.id !== undefined || deployedBy === 'us';
}
