import type { Application, ApplicationSpec, OperationRequest, ResourceName, Revised, Sourced } from './objects';
import { formatOperationId, INITIATOR, OPERATION_ID, type OperationId } from './operation-id';
import { isMultiSource, sourcesFingerprint, sourcesIn, sourcesOfSpec } from './sources';

const DEFAULT_RETRY = { limit: 5 };

/**
 * A dry run sets ApplyOutOfSyncOnly itself. It does without CreateNamespace, because Argo CD would list a managed
 * namespace among the results every time, and the member would never stop differing.
 */
const NOT_FOR_DRY_RUNS = /^(ApplyOutOfSyncOnly|CreateNamespace)=/;

type Status = NonNullable<Application['status']>;

export interface Order {
  id: OperationId;
  pins: string[];
  /** The fingerprint of a history entry's sources, to deploy in place of the spec's. */
  pastSources?: string;
  prune: boolean;
  /** For people who look at the operation in Argo CD. */
  description: string;
}

/**
 * The `.operation` for an order. Argo CD applies none of the Application's sync policy to an operation written this
 * way, so it is copied. `automated` makes it obey every sync window, also those that let people through.
 */
export function operationRequest(spec: ApplicationSpec, order: Order, status: Status = {}): OperationRequest {
  const { id, prune, description } = order;
  const target = targetOf(spec, order, status);
  const { syncOptions = [], retry = DEFAULT_RETRY } = spec.syncPolicy ?? {};
  const signature = {
    initiatedBy: { username: INITIATOR, automated: true },
    info: [
      { name: 'Reason', value: description },
      { name: OPERATION_ID, value: formatOperationId(id) },
    ],
  };
  // `refresh` would drop the pins at the first retry.
  if (id.purpose === 'sync')
    return { ...signature, sync: { ...target, prune, syncOptions }, retry: { ...retry, refresh: undefined } };
  // Naming the resources keeps the hooks from running, and the history as it is.
  if (id.purpose === 'heal') return { ...signature, sync: { ...target, resources: driftedIn(status), syncOptions } };

  const options = syncOptions.filter((option) => !NOT_FOR_DRY_RUNS.test(option));
  if (id.purpose === 'probe') options.push('ApplyOutOfSyncOnly=true');
  return { ...signature, sync: { ...target, dryRun: true, syncStrategy: { apply: {} }, syncOptions: options } };
}

/** The spec's sources are preferred where they are the same, because the history has lost the nulls in Helm values. */
function targetOf(spec: ApplicationSpec, { pins, pastSources }: Order, { history = [] }: Status): Sourced & Revised {
  const sources = sourcesOfSpec(spec);
  if (pastSources === undefined || pastSources === sourcesFingerprint(sources)) {
    return isMultiSource(spec) ? { revisions: pins, sources } : { revision: pins[0], source: sources[0] };
  }
  const entry = history.findLast((past) => sourcesFingerprint(sourcesIn(past)) === pastSources);
  if (!entry) throw new Error('its history no longer has the sources to go back to');
  return entry.sources?.length
    ? { revisions: pins, sources: entry.sources }
    : { revision: pins[0], source: entry.source };
}

function driftedIn({ resources = [] }: Status): ResourceName[] {
  return resources
    .filter(({ status, requiresPruning, hook }) => status === 'OutOfSync' && !requiresPruning && !hook)
    .map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }));
}
