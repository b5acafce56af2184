import { childrenOf, type Child } from './children';
import { excerpt, summarise, type Resources } from './excerpt';
import { fingerprint, normalise } from './fingerprint';
import { identityOf, type Identity } from './identity';
import { REFRESH, SKIP_RECONCILE, SYNC_WAVE } from './objects';
import type { Application, ApplicationSpec, Destination, Health, SyncStatus } from './objects';
import { latestOperation, type Operation } from './operation';
import { INITIATOR } from './operation-id';
import { areSameRevisions, isMultiSource, revisionsIn, sourcesFingerprint, sourcesIn } from './sources';
import { sourcesOfSpec, streamsOf, type Stream } from './sources';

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
  skipReconcile: boolean;
  /** The refresh annotation's value, while Argo CD has yet to answer it. */
  refresh?: string;
  autoSync: boolean;
  prune: boolean;
  selfHeal: boolean;
  allowEmpty: boolean;
  /** One per source, in order. */
  streams: Stream[];
  /** Fingerprints of everything in the spec that bears on a sync, and of the sources alone. */
  spec: string;
  sources: string;
  comparison: Comparison;
  health: Health;
  operation?: Operation;
  deployed?: Deployed;
  isDeployedByUs: boolean;
  /** What `status.history` still holds. A rollback finds older sources only here. */
  history: PastSync[];
  children?: Child[];
}

/** Argo CD's last comparison of the live resources with the head of each stream. */
export interface Comparison {
  /** It was made with the present spec. */
  current: boolean;
  status: SyncStatus;
  /** Empty if Argo CD has resolved none. */
  revisions: string[];
  error?: { invalidSpec: boolean; message: string };
  differing: Resources;
  /** Live, but no longer rendered. */
  leftovers: Resources;
  rendersNothing: boolean;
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
type Findings = Pick<Member, 'spec' | 'sources' | 'comparison' | 'operation' | 'history'>;

export function trimApplication(application: Application): Member {
  const { spec = {} } = application;
  return memberOf(application, {
    history: historyOf(application),
    spec: specFingerprint(spec),
    sources: sourcesFingerprint(sourcesOfSpec(spec)),
    comparison: comparisonOf(application),
    operation: latestOperation(application),
  });
}

const NO_FINDINGS: Findings = { spec: '', sources: '', comparison: comparisonOf({}), history: [] };

/** For an Application that is only to be planned. It has no fingerprints and no past. */
export function trimForPlan(application: Application): Member {
  return memberOf(application, NO_FINDINGS);
}

function memberOf(application: Application, findings: Findings): Member {
  const { metadata, spec = {}, status } = application;
  const { namespace, name, uid, resourceVersion } = identityOf(application);
  const automated = spec.syncPolicy?.automated;
  const last = findings.history.at(-1);
  // Without a spread, all members have one compact layout.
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
    skipReconcile: /^(1|t|true)$/i.test(metadata.annotations?.[SKIP_RECONCILE] ?? ''),
    refresh: metadata.annotations?.[REFRESH],
    autoSync: hasAutoSync(spec),
    prune: automated?.prune === true,
    selfHeal: automated?.selfHeal === true,
    allowEmpty: automated?.allowEmpty === true,
    streams: streamsOf(sourcesOfSpec(spec)),
    spec: findings.spec,
    sources: findings.sources,
    comparison: findings.comparison,
    health: healthOf(application),
    operation: findings.operation,
    deployed: last && { id: status?.history?.at(-1)?.id ?? 0, revisions: last.revisions, sources: last.sources },
    isDeployedByUs: status?.history?.at(-1)?.initiatedBy?.username === INITIATOR,
    history: findings.history,
    children: childrenOf(application),
  };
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
  return fingerprint(normalise(parts, 'keep'));
}

/** When Argo CD cannot reach a cluster it finds no resource that is unhealthy, and says Healthy. */
function healthOf({ status = {} }: Application): Health {
  const isBlind = status.conditions?.some(({ message }) => message?.startsWith('Failed to load live state'));
  return isBlind ? 'Unknown' : (status.health?.status ?? 'Unknown');
}

function comparisonOf({ spec = {}, status = {} }: Partial<Application>): Comparison {
  const { sync = {}, conditions = [] } = status;
  const { comparedTo = {} } = sync;
  const failure =
    conditions.find(({ type }) => type === 'InvalidSpecError') ??
    conditions.find(({ type }) => type === 'ComparisonError' || type === 'UnknownError');
  // While rendering fails, Argo CD marks every resource as one to prune.
  const resources = sync.status === 'Unknown' ? [] : (status.resources ?? []).filter(({ hook }) => !hook);
  const rendered = resources.filter(({ requiresPruning }) => !requiresPruning);
  const compared = [sourcesIn(comparedTo), comparedTo.destination, comparedTo.ignoreDifferences];
  const wanted = [sourcesOfSpec(spec), spec.destination, spec.ignoreDifferences];
  return {
    current: areAlike(compared, wanted),
    status: sync.status || 'Unknown',
    revisions: revisionsIn(sync, isMultiSource(spec)),
    error: failure && { invalidSpec: failure.type !== 'ComparisonError', message: excerpt(failure.message ?? '') },
    differing: summarise(rendered.filter((resource) => resource.status === 'OutOfSync')),
    leftovers: summarise(resources.filter(({ requiresPruning }) => requiresPruning)),
    rendersNothing: rendered.length === 0,
  };
}

/** They are nearly always spelt the same, which is far quicker to see. */
function areAlike(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other) || fingerprint(normalise(one)) === fingerprint(normalise(other));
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
