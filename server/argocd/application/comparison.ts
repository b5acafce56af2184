import { excerpt } from '../../common/text';
import { areAlike } from '../fingerprint';
import type { Application, ResourceName, ResourceStatus, SyncStatus } from '../objects';
import { isOutage } from '../outage';
import { keyOf, summarise, type Resources } from '../resources';
import { isMultiSource, revisionsIn, sourcesIn, sourcesOfSpec } from '../sources';
import { keptIn } from './operation-id';

/** Argo CD's last comparison of the live resources with the head of each stream. */
export interface Comparison {
  /** It was made with the present spec. */
  current: boolean;
  /** As Argo CD shows it. */
  reported: SyncStatus;
  /** Synced also where nothing is OutOfSync but what is `kept` or `collected`. */
  status: SyncStatus;
  /** Empty if Argo CD has resolved none. */
  revisions: string[];
  error?: ComparisonError;
  differing: Resources;
  /** Live, but no longer rendered. */
  leftovers: Resources;
  /** Leftovers that a pruning sync has spared, because of `Prune=false`. */
  kept: Resources;
  /** Jobs that have run and are gone, as `ttlSecondsAfterFinished` makes them. */
  collected: Resources;
  /** Nothing but hooks, at least. */
  rendersNothing: boolean;
  isProbeable: boolean;
}

export interface ComparisonError {
  message: string;
  invalidSpec: boolean;
  isOutage: boolean;
  /** Its cluster is not, or no longer, registered with Argo CD. */
  isUnregistered: boolean;
}

const UNREGISTERED = /cluster .* not found|has not been configured|there are no clusters with this name/;

export function isJob({ group, kind }: ResourceName): boolean {
  return group === 'batch' && kind === 'Job';
}

/** A probe must not run a Job again, nor stop at a leftover that asks for a confirmation. */
export function isProbeable(resource: ResourceStatus): boolean {
  return !resource.hook && !isJob(resource) && !(resource.requiresPruning && resource.requiresDeletionConfirmation);
}

/** While rendering fails, Argo CD marks every resource as one to prune, so then none counts. */
export function resourcesIn({ status }: Partial<Application>): ResourceStatus[] {
  return status?.sync?.status === 'Unknown' ? [] : (status?.resources ?? []).filter(({ hook }) => !hook);
}

export function isCurrent({ spec = {}, status }: Partial<Application>): boolean {
  const { comparedTo = {} } = status?.sync ?? {};
  const compared = [sourcesIn(comparedTo), comparedTo.destination, comparedTo.ignoreDifferences];
  return areAlike(compared, [sourcesOfSpec(spec), spec.destination, spec.ignoreDifferences]);
}

/** `collectedJobs` has the keys of the Jobs that are known to be gone. */
export function comparisonOf(
  application: Partial<Application>,
  current: boolean,
  collectedJobs: readonly string[],
): Comparison {
  const { spec = {}, status = {} } = application;
  const { sync = {} } = status;
  const resources = resourcesIn(application);
  const rendered = resources.filter(({ requiresPruning }) => !requiresPruning);
  const outOfSync = rendered.filter((resource) => resource.status === 'OutOfSync');
  const extra = resources.filter(({ requiresPruning }) => requiresPruning);
  const [collected, differing] = split(outOfSync, collectedJobs);
  const [kept, leftovers] = split(extra, extra.length > 0 ? keptIn(application) : []);
  const reported = sync.status || 'Unknown';
  const isExplained = differing.count + leftovers.count === 0 && collected.count + kept.count > 0;
  return {
    current,
    reported,
    status: isExplained ? 'Synced' : reported,
    revisions: revisionsIn(sync, isMultiSource(spec)),
    error: errorIn(status),
    differing,
    leftovers,
    kept,
    collected,
    rendersNothing: rendered.length === 0,
    isProbeable: status.resources?.some(isProbeable) ?? false,
  };
}

function split(resources: readonly ResourceName[], keys: readonly string[]): [among: Resources, others: Resources] {
  const isAmong = (resource: ResourceName): boolean => keys.length > 0 && keys.includes(keyOf(resource));
  return [summarise(resources.filter(isAmong)), summarise(resources.filter((resource) => !isAmong(resource)))];
}

function errorIn({ conditions = [] }: NonNullable<Application['status']>): ComparisonError | undefined {
  const failure =
    conditions.find(({ type }) => type === 'InvalidSpecError') ??
    conditions.find(({ type }) => type === 'ComparisonError' || type === 'UnknownError');
  if (!failure) return undefined;
  const { type, message = '' } = failure;
  const invalidSpec = type !== 'ComparisonError';
  return {
    message: excerpt(message),
    invalidSpec,
    isOutage: !invalidSpec && isOutage(message),
    isUnregistered: invalidSpec && UNREGISTERED.test(message),
  };
}
