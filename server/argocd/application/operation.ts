import { excerpt } from '../../common/text';
import { normalFingerprint } from '../fingerprint';
import type { Application, OperationRequest, OperationState, ResourceResult } from '../objects';
import { isOutage } from '../outage';
import { keyOf, summarise, type Resources } from '../resources';
import { areSameRevisions, isMultiSource, revisionsIn, sourcesFingerprint, sourcesIn, sourcesOfSpec } from '../sources';
import { INITIATOR, keptIn, readOperationId, type OperationId } from './operation-id';

/** An Application's latest operation, whoever asked for it. */
export interface Operation {
  /** Tells this operation from the one before: see `isSameOperation`. */
  mark: string;
  /** Present if the operation is one of ours. */
  id?: OperationId;
  by: string;
  phase: 'Requested' | 'Running' | 'Terminating' | 'Succeeded' | 'Failed';
  message: string;
  /** What a running operation is waiting for, if that may never come. */
  heldBy?: 'window' | 'confirmation' | 'health';
  /** It has failed at least once, and Argo CD tries it again. */
  isRetrying: boolean;
  runsHook: boolean;
  /** While it is held by health: a resource that it has applied is OutOfSync all the same. */
  isOutdated: boolean;
  /** Its last attempt could not read the sources. */
  isOutage: boolean;
  /** It read them, and they did not render. */
  isUnrenderable: boolean;
  dryRun: boolean;
  prune: boolean;
  /** It takes every resource from the sources and runs the hooks. */
  whole: boolean;
  /** Its record names resources, which Argo CD would merge into an operation that is written without clearing it. */
  isSelective: boolean;
  requested: string[];
  /** What `requested` resolved to. Not to be relied on unless the operation succeeded. */
  revisions: string[];
  sources: string;
  /** The resources that it applied, and those that it left unpruned though it might prune them. */
  applied: Resources;
  leftovers: Resources;
}

export function isRunning(operation: Operation | undefined): boolean {
  return operation !== undefined && operation.phase !== 'Succeeded' && operation.phase !== 'Failed';
}

/** Whether it can change which revision is deployed. Dry runs cannot, nor can our repairs and probes. */
export function isDeployment(operation: Operation | undefined): boolean {
  const purpose = operation?.id?.purpose;
  return operation !== undefined && !operation.dryRun && purpose !== 'heal' && purpose !== 'probe';
}

/** It may run for ever, and ending it interrupts nothing that has not failed before. */
export function isStuck(operation: Operation | undefined): boolean {
  return isRunning(operation) && (operation?.isRetrying === true || operation?.heldBy === 'health');
}

export function markOf(operation: Operation | undefined): string {
  return operation?.mark ?? '';
}

/** A mark is the request's digest and its start time, which a mark taken before the start still lacks. */
export function isSameOperation(earlierMark: string, operation: Operation | undefined): boolean {
  const mark = markOf(operation);
  return earlierMark.endsWith('@') ? mark.startsWith(earlierMark) : mark === earlierMark;
}

/** While it tries again, Argo CD drops what it had said of the last attempt, and with it the resource that failed. */
export function withLastFailure(
  operation: Operation | undefined,
  before: Operation | undefined,
): Operation | undefined {
  const isSilent = operation?.phase === 'Running' && operation.message.startsWith('Retrying operation');
  return isSilent && before?.mark === operation.mark ? { ...operation, message: before.message } : operation;
}

export function latestOperation(application: Application): Operation | undefined {
  const stored = application.status?.operationState;
  const started = stored?.phase === 'Running' || stored?.phase === 'Terminating';
  // Some writers leave the last result beside their new request.
  const state = application.operation && !started ? undefined : stored;
  const request = state ? (state.operation ?? {}) : application.operation;
  if (!request) return undefined;

  const spec = application.spec ?? {};
  const sync = request.sync ?? {};
  const result = state?.syncResult ?? {};
  const sourced = [result, sync].find((candidate) => sourcesIn(candidate).length > 0);
  const multiSource = sourced ? Boolean(sourced.sources?.length) : isMultiSource(spec);
  const resources = (result.resources ?? []).filter(({ hookType }) => !hookType);
  const requested = revisionsIn(sync, multiSource);
  const revisions = revisionsIn(result, multiSource);
  const outcome = outcomeOf(state, application.operation);
  const named = readOperationId(request);
  const isPartial = named !== undefined && named.purpose !== 'sync';
  // A writer that does not clear the last result inherits its id, and its sync must not pass for a repair.
  const isInherited =
    request.initiatedBy?.username !== INITIATOR ||
    (outcome.phase === 'Succeeded' && !areSameRevisions(revisions, requested));
  const id = isPartial && isInherited ? undefined : named;
  const skipped = resources.filter(({ status }) => status === 'PruneSkipped');
  const kept = skipped.length > 0 ? keptIn(application) : [];
  const isPruning = ({ status }: ResourceResult): boolean => status === 'PruneSkipped' || status === 'Pruned';
  const isSelective = Boolean(sync.resources?.length);
  return {
    mark: `${normalFingerprint(isTidied(id) ? [request.info, requested] : request)}@${state?.startedAt ?? ''}`,
    id,
    by: excerpt(request.initiatedBy?.username || (request.initiatedBy?.automated ? 'auto-sync' : 'someone'), 100),
    phase: outcome.phase,
    message: outcome.message,
    heldBy: outcome.heldBy,
    isRetrying: (state?.retryCount ?? 0) > 0,
    runsHook: Boolean(state?.message?.startsWith('waiting for completion of hook')),
    isOutdated: outcome.heldBy === 'health' && differsIn(application, resources),
    isOutage: outcome.phase !== 'Succeeded' && isOutage(state?.message ?? ''),
    isUnrenderable: /ComparisonError/.test(state?.message ?? '') && !isOutage(state?.message ?? ''),
    dryRun: sync.dryRun === true,
    prune: sync.prune === true,
    // Our pruning completes the whole sync before it.
    whole:
      id && isPartial ? id.purpose === 'prune' : !isSelective && !sync.manifests?.length && !sync.syncStrategy?.apply,
    isSelective,
    requested,
    revisions,
    sources: sourcesFingerprint(sourced ? sourcesIn(sourced) : sourcesOfSpec(spec)),
    applied: summarise(resources.filter((resource) => !isPruning(resource))),
    leftovers: summarise(skipped.filter((resource) => !kept.includes(keyOf(resource)))),
  };
}

/** We take the list of resources off the record of these once they have ended. That must not change their mark. */
export function isTidied(id: OperationId | undefined): boolean {
  return id?.purpose === 'probe' || id?.purpose === 'prune';
}

function differsIn({ status }: Application, applied: readonly ResourceResult[]): boolean {
  const keys = new Set(applied.map(keyOf));
  return status?.resources?.some((resource) => resource.status === 'OutOfSync' && keys.has(keyOf(resource))) ?? false;
}

function outcomeOf(
  state: OperationState | undefined,
  request: OperationRequest | undefined,
): Pick<Operation, 'phase' | 'message' | 'heldBy'> {
  if (!state) return { phase: 'Requested', message: '' };
  const message = excerpt(withFailedResource(state));
  if (state.phase === 'Succeeded') return { phase: 'Succeeded', message };
  if (state.phase !== 'Running' && state.phase !== 'Terminating') return { phase: 'Failed', message };
  if (!request) return { phase: 'Failed', message: 'the operation was removed before it ended' };
  if (message.startsWith('Sync operation blocked by sync window'))
    return { phase: state.phase, message, heldBy: 'window' };
  if (/^waiting for pruning confirmation/i.test(message))
    return { phase: state.phase, message, heldBy: 'confirmation' };
  if (message.startsWith('waiting for healthy state')) return { phase: state.phase, message, heldBy: 'health' };
  return { phase: state.phase, message };
}

/** Argo CD's summary often says only that "one or more tasks" failed. */
function withFailedResource({ message = '', syncResult }: OperationState): string {
  const failed = syncResult?.resources?.find(
    ({ status, hookPhase }) => status === 'SyncFailed' || hookPhase === 'Failed' || hookPhase === 'Error',
  );
  if (!failed) return message;
  const detail = failed.message && !message.includes(failed.message) ? `: ${failed.message}` : '';
  return `${message} (${summarise([failed]).names}${detail})`;
}
