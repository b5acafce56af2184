import type { Application, Health } from '../objects';
import { keyOf } from '../resources';
import { areSameRevisions } from '../sources';
import { isJob, resourcesIn } from './comparison';
import { NO_JOBS, watchJobs, type JobWatch } from './jobs';
import { isDeployment, isRunning, type Operation } from './operation';

/**
 * Argo CD says that a resource is OutOfSync, and not why. Two versions of an Application in a row do: if the target is
 * the same in both, it was the live resource that changed. What this file finds lives in memory only. Without it, as
 * after a restart, a difference is taken for a change in Git, as auto-sync takes it.
 */

/** How long Argo CD's cache of a cluster may take to show what a sync has applied. */
export const CACHE_LAG = 5_000;

/** Argo CD sees a pinned commit before, or soon after, a rollout is frozen at it. Few others fit between. */
const REVISIONS_KEPT = 4;

export interface Drift {
  /** The target of the last sound comparison, and the keys of what was then OutOfSync. */
  readonly target?: Target;
  readonly outOfSync: readonly string[];
  /** The latest operation that changed anything, and whether the comparisons have caught up with it. */
  readonly operation: string;
  readonly hasCaughtUp: boolean;
  /** A rendered resource has differed from some target, and it has not been Synced at that operation's revisions since. */
  readonly hasDiffered: boolean;
  /** No rendered resource differed from the present target at some time, so any that does now was edited. */
  readonly wasInSync: boolean;
  /** The latest revisions at which it was Synced, with no difference, sync or new spec since. */
  readonly syncedAt: readonly (readonly string[])[];
  /** What the last sync asked for has been the target since it began, so it was a sync of the head. */
  readonly wasHead: boolean;
  /** A live resource has been edited, and not repaired since. */
  readonly isEdited: boolean;
  /** Since the last sync began, a new target has visibly changed what is rendered. */
  readonly isRetargeted: boolean;
  /** The keys of the Jobs that are gone after their run. */
  readonly collected: readonly string[];
  /** The Application stopped being Degraded only because a Job went. */
  readonly hasFailedJob: boolean;
  readonly jobs: JobWatch;
}

interface Target {
  spec: string;
  revisions: string[];
  rendered: number;
}

export interface Sighting {
  spec: string;
  /** Empty unless the comparison is of the present spec. */
  revisions: string[];
  /** The last sync that succeeded was of just this target. */
  isDeployed: boolean;
  operation?: Operation;
}

const NONE: readonly string[] = [];

export const UNKNOWN_DRIFT: Drift = {
  outOfSync: NONE,
  operation: '',
  hasCaughtUp: false,
  hasDiffered: false,
  wasInSync: false,
  syncedAt: [],
  wasHead: false,
  isEdited: false,
  isRetargeted: false,
  collected: NONE,
  hasFailedJob: false,
  jobs: NO_JOBS,
};

export function driftOf(
  application: Application,
  sighting: Sighting,
  previous: { drift: Drift; health: Health } | undefined,
): Drift {
  const { spec, revisions, operation } = sighting;
  const { sync, health } = application.status ?? {};
  const before = afterOperation(previous?.drift ?? UNKNOWN_DRIFT, operation);
  if (revisions.length === 0 || !sync?.status || sync.status === 'Unknown') return before;

  const rendered = resourcesIn(application).filter(({ requiresPruning }) => !requiresPruning);
  const differing = rendered.filter(({ status }) => status === 'OutOfSync');
  const outOfSync = differing.length > 0 ? differing.map(keyOf) : NONE;
  const known = new Set(before.outOfSync);
  const isSameTarget = before.target?.spec === spec && areSameRevisions(revisions, before.target.revisions);
  const isNew = (key: string): boolean => before.target !== undefined && !known.has(key);
  const isLiveChange = (key: string): boolean => isSameTarget && before.hasCaughtUp && isNew(key);

  const isSyncing = isDeployment(operation) && isRunning(operation);
  const jobs = isSyncing ? NONE : differing.filter(isJob).map(keyOf);
  const collected = jobs.filter((key) => sighting.isDeployed || before.collected.includes(key) || isLiveChange(key));
  const others = outOfSync.filter((key) => !collected.includes(key));
  const hasCaughtUp = before.hasCaughtUp || showsOperation(application, sighting, others.length === 0);
  const hasRecovered = previous?.health === 'Degraded' && health?.status !== 'Degraded';
  const isReshaped = rendered.length !== (before.target?.rendered ?? rendered.length) || outOfSync.some(isNew);
  const isSynced = sync.status === 'Synced' && rendered.length > 0 && hasCaughtUp;
  const isSyncedAtOperation = isSynced && areSameRevisions(revisions, operation?.revisions ?? []);
  const earlier = before.target?.spec === spec ? before.syncedAt : [];
  return {
    target: { spec, revisions, rendered: rendered.length },
    outOfSync,
    operation: before.operation,
    hasCaughtUp,
    hasDiffered: hasCaughtUp && !isSyncedAtOperation && (before.hasDiffered || others.length > 0),
    wasInSync: (isSameTarget && before.wasInSync) || (hasCaughtUp && others.length === 0),
    syncedAt: isSynced
      ? [...earlier.filter((each) => !areSameRevisions(each, revisions)), revisions].slice(-REVISIONS_KEPT)
      : [],
    wasHead: before.wasHead || (isDeployment(operation) && areSameRevisions(revisions, operation?.requested ?? [])),
    isEdited: others.length > 0 && (before.isEdited || others.some(isLiveChange)),
    isRetargeted: before.isRetargeted || (!isSameTarget && isReshaped),
    collected: collected.length > 0 ? collected : NONE,
    hasFailedJob: jobs.length > 0 && (before.hasFailedJob || (isSameTarget && hasRecovered && jobs.some(isNew))),
    jobs: watchJobs(application, operation, collected, before.jobs),
  };
}

/** A repair leaves Jobs alone, since to apply one that is gone would run it again. */
export function hasRepairable({ outOfSync }: Drift): boolean {
  return outOfSync.some((key) => !key.startsWith('batch/Job/'));
}

/** A sync voids all that was known of the live resources. A repair does so once it has succeeded, but not of the Jobs. */
function afterOperation(drift: Drift, operation: Operation | undefined): Drift {
  if (!operation || operation.dryRun || operation.mark === drift.operation) return drift;
  const { target, outOfSync } = drift;
  const jobs = operation.id?.purpose === 'prune' ? drift.jobs : NO_JOBS;
  if (isDeployment(operation)) return { ...UNKNOWN_DRIFT, target, outOfSync, jobs, operation: operation.mark };
  if (operation.phase !== 'Succeeded' || (operation.id?.purpose === 'probe' && operation.applied.count === 0))
    return drift;
  return { ...drift, operation: operation.mark, hasCaughtUp: false, wasInSync: false, syncedAt: [], isEdited: false };
}

/** Until then, Argo CD may be comparing with what was live before the operation. Both times are on its clock. */
function showsOperation({ status }: Application, { operation, revisions }: Sighting, isInSync: boolean): boolean {
  if (!operation || operation.dryRun) return true;
  if (isRunning(operation)) return false;
  if (isInSync && (!isDeployment(operation) || areSameRevisions(revisions, operation.revisions))) return true;
  return Date.parse(status?.reconciledAt ?? '') >= Date.parse(status?.operationState?.finishedAt ?? '') + CACHE_LAG;
}
