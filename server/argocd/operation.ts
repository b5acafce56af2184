import { excerpt, summarise, type Resources } from './excerpt';
import { fingerprint, normalise } from './fingerprint';
import type { Application, OperationRequest, OperationState } from './objects';
import { readOperationId, type OperationId } from './operation-id';
import { isMultiSource, revisionsIn, sourcesFingerprint, sourcesIn, sourcesOfSpec } from './sources';

/** An Application's latest operation, whoever asked for it. */
export interface Operation {
  /** Tells this operation from the one before: see `isSameOperation`. */
  mark: string;
  /** Present if the operation is one of ours. */
  id?: OperationId;
  by: string;
  phase: 'Requested' | 'Running' | 'Terminating' | 'Succeeded' | 'Failed';
  message: string;
  /** What a running operation is waiting for, if only time or a person can end the wait. */
  heldBy?: 'window' | 'confirmation';
  dryRun: boolean;
  prune: boolean;
  /** It takes every resource from the sources and runs the hooks. */
  whole: boolean;
  requested: string[];
  /** What `requested` resolved to. Not to be relied on unless the operation succeeded. */
  revisions: string[];
  sources: string;
  /** The resources that it applied, and those that it found no longer rendered. */
  applied: Resources;
  leftovers: Resources;
}

export function isRunning(operation: Operation | undefined): boolean {
  return operation !== undefined && operation.phase !== 'Succeeded' && operation.phase !== 'Failed';
}

export function markOf(operation: Operation | undefined): string {
  return operation?.mark ?? '';
}

/** A mark is the request's digest and its start time, which a mark taken before the start still lacks. */
export function isSameOperation(earlierMark: string, operation: Operation | undefined): boolean {
  const mark = markOf(operation);
  return earlierMark.endsWith('@') ? mark.startsWith(earlierMark) : mark === earlierMark;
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
  const isLeftover = ({ status }: { status?: string }): boolean => status === 'PruneSkipped' || status === 'Pruned';
  return {
    mark: `${fingerprint(normalise(request))}@${state?.startedAt ?? ''}`,
    id: readOperationId(request),
    by: excerpt(request.initiatedBy?.username || (request.initiatedBy?.automated ? 'auto-sync' : 'someone'), 100),
    ...outcomeOf(state, application.operation),
    dryRun: sync.dryRun === true,
    prune: sync.prune === true,
    whole: !sync.resources?.length && !sync.manifests?.length && !sync.syncStrategy?.apply,
    requested: revisionsIn(sync, multiSource),
    revisions: revisionsIn(result, multiSource),
    sources: sourcesFingerprint(sourced ? sourcesIn(sourced) : sourcesOfSpec(spec)),
    applied: summarise(resources.filter((resource) => !isLeftover(resource))),
    leftovers: summarise(resources.filter(isLeftover)),
  };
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
