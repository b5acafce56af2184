import type { Application, KubeEvent } from '../objects';
import { keyOf } from '../resources';
import { isJob, resourcesIn } from './comparison';
import { isDeployment, isRunning, type Operation } from './operation';

/**
 * Once its TTL has removed a Job, Argo CD reports the same for a failure as for a success. So a Job has succeeded only if
 * Argo CD said so while it was there, or if the Job controller's Events do.
 */

/** The keys of the Jobs that the last sync ran. */
export interface JobWatch {
  readonly succeeded: readonly string[];
  /** Not seen to succeed, and gone, or no longer as they were applied. */
  readonly unwatched: readonly string[];
}

export const NO_JOBS: JobWatch = { succeeded: [], unwatched: [] };

export type JobOutcome = 'succeeded' | 'failed' | 'unknown';

const FAILURES = [
  'BackoffLimitExceeded',
  'DeadlineExceeded',
  'PodFailurePolicy',
  'FailedIndexes',
  'MaxFailedIndexesExceeded',
];

/** `collected` has the keys of the Jobs that are known to be gone. */
export function watchJobs(
  application: Application,
  operation: Operation | undefined,
  collected: readonly string[],
  before: JobWatch,
): JobWatch {
  const { operationState, health } = application.status ?? {};
  const results = isDeployment(operation) ? (operationState?.syncResult?.resources ?? []) : [];
  const applied = results.filter((result) => isJob(result) && !result.hookType && result.status === 'Synced');
  const ran = new Set([...before.succeeded, ...before.unwatched, ...applied.map(keyOf), ...collected]);
  if (ran.size === 0) return NO_JOBS;

  const present = resourcesIn(application)
    .filter((resource) => isJob(resource) && (resource.status === 'Synced' || resource.requiresPruning))
    .map(keyOf);
  const succeeded = new Set([
    ...before.succeeded.filter((key) => !present.includes(key)),
    // A sync with hooks or sync-waves waits for each resource's health.
    ...applied.filter(({ hookPhase }) => hookPhase === 'Succeeded').map(keyOf),
    ...(health?.status === 'Healthy' && !isRunning(operation) ? present : []),
  ]);
  return {
    succeeded: [...succeeded],
    unwatched: [...ran].filter((key) => !succeeded.has(key) && !present.includes(key)),
  };
}

export function namespaceOfJob(key: string): string {
  return key.split('/')[2] ?? '';
}

/** What the Events say of the runs of `jobs` in the Application's last sync. Both times are of one cluster. */
export function outcomeOfJobs(
  { status }: Application,
  jobs: readonly string[],
  events: readonly KubeEvent[],
): JobOutcome {
  const since = Date.parse(status?.history?.at(-1)?.deployStartedAt ?? '');
  const recent = events.filter(({ lastTimestamp }) => Date.parse(lastTimestamp) >= since);
  const reasons = jobs.map((key) =>
    recent
      .filter(({ involvedObject }) => keyOf({ ...involvedObject, group: 'batch' }) === key)
      .map(({ reason }) => reason),
  );
  if (reasons.flat().some((reason) => FAILURES.includes(reason))) return 'failed';
  return reasons.every((own) => own.includes('Completed')) ? 'succeeded' : 'unknown';
}
