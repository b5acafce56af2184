import type { ApplicationSpec, OperationRequest } from './objects';
import { formatOperationId, OPERATION_ID, type OperationId } from './operation-id';
import { isMultiSource, sourcesOfSpec } from './sources';

const DEFAULT_RETRY = { limit: 5 };

/**
 * A dry run sets ApplyOutOfSyncOnly itself. It does without CreateNamespace, because Argo CD would list a managed
 * namespace among the results every time, and the member would never stop differing.
 */
const NOT_FOR_DRY_RUNS = /^(ApplyOutOfSyncOnly|CreateNamespace)=/;

export interface Order {
  id: OperationId;
  pins: string[];
  prune: boolean;
  description: string;
}

/**
 * The `.operation` for an order. Argo CD applies none of the Application's sync policy to an operation written this
 * way, so it is copied. `automated` makes it obey every sync window, also those that let people through.
 */
export function operationRequest(spec: ApplicationSpec, { id, pins, prune, description }: Order): OperationRequest {
  const sources = sourcesOfSpec(spec);
  const target = isMultiSource(spec) ? { revisions: pins, sources } : { revision: pins[0], source: sources[0] };
  const { syncOptions = [], retry = DEFAULT_RETRY } = spec.syncPolicy ?? {};
  const signature = {
    initiatedBy: { username: 'argocd-waves', automated: true },
    info: [
      { name: 'Reason', value: description },
      { name: OPERATION_ID, value: formatOperationId(id) },
    ],
  };
  // `refresh` would drop the pins at the first retry.
  if (id.purpose === 'sync')
    return { ...signature, sync: { ...target, prune, syncOptions }, retry: { ...retry, refresh: undefined } };

  const options = syncOptions.filter((option) => !NOT_FOR_DRY_RUNS.test(option));
  if (id.purpose === 'probe') options.push('ApplyOutOfSyncOnly=true');
  return { ...signature, sync: { ...target, dryRun: true, syncStrategy: { apply: {} }, syncOptions: options } };
}
