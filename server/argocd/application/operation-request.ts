import type { Application, ApplicationSpec, OperationRequest, ResourceName, Revised, Sourced } from '../objects';
import { keyOf, resourceOf } from '../resources';
import { isMultiSource, sourcesFingerprint, sourcesIn, sourcesOfSpec } from '../sources';
import { isJob, isProbeable } from './comparison';
import {
  formatOperationId,
  HOOKS,
  hooksIn,
  INITIATOR,
  KEPT,
  keptIn,
  leftToPrune,
  OPERATION_ID,
  PRUNING,
} from './operation-id';
import type { OperationId } from './operation-id';

const DEFAULT_RETRY = { limit: 5 };

type Status = NonNullable<Application['status']>;

export interface Order {
  id: OperationId;
  pins: string[];
  /** The fingerprint of a history entry's sources, to deploy in place of the spec's. */
  pastSources?: string;
  /** `later`: it prunes nothing, but its result is to list all that is rendered and all that is left over. */
  prune: boolean | 'later';
  /** It is for the hooks, or a repair of what may not be edited, so it leaves alone what does not differ. */
  onlyOutOfSync?: boolean;
  /** A person asked for it, so a sync window with `manualSync` lets it through. */
  isManual?: boolean;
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
  const optionsBut = (unwanted: RegExp): string[] => syncOptions.filter((option) => !unwanted.test(option));
  const applyingAll = optionsBut(/^ApplyOutOfSyncOnly=/);
  const own = order.onlyOutOfSync ? [...applyingAll, 'ApplyOutOfSyncOnly=true'] : syncOptions;
  const { resources = [] } = status;
  const spared = keptIn({ status });
  const kept = resources
    .filter(({ requiresPruning }) => requiresPruning)
    .map(keyOf)
    .filter((key) => spared.includes(key));
  const hooks = id.purpose === 'sync' ? [] : hooksIn({ status });
  const signature = {
    initiatedBy: { username: INITIATOR, automated: !order.isManual },
    info: [
      { name: 'Reason', value: description },
      { name: OPERATION_ID, value: formatOperationId(id) },
      ...(kept.length > 0 ? [{ name: KEPT, value: kept.join('\n') }] : []),
      ...(hooks.length > 0 ? [{ name: HOOKS, value: hooks.join('\n') }] : []),
    ],
  };
  // `refresh` would drop the pins at the first retry.
  const retrying = { ...signature, retry: { ...retry, refresh: undefined } };

  switch (id.purpose) {
    case 'sync': {
      const options = prune === 'later' ? applyingAll : own;
      return { ...retrying, sync: { ...target, prune: prune === true, syncOptions: options } };
    }
    case 'prune': {
      const leftovers = leftToPrune({ status });
      const info = [...signature.info, { name: PRUNING, value: leftovers.join('\n') }];
      const selected = selection(leftovers.map(resourceOf));
      return { ...retrying, info, sync: { ...target, prune: true, resources: selected, syncOptions } };
    }
    case 'heal': {
      const drifted = resources.filter(
        (each) => each.status === 'OutOfSync' && !each.requiresPruning && !each.hook && !isJob(each),
      );
      return { ...signature, sync: { ...target, resources: selection(drifted), syncOptions: own } };
    }
    case 'probe': {
      // With CreateNamespace, Argo CD would apply a managed namespace every time, as if it had been edited.
      const options = [...optionsBut(/^(ApplyOutOfSyncOnly|CreateNamespace)=/), 'ApplyOutOfSyncOnly=true'];
      const selected = selection(resources.filter(isProbeable));
      return { ...signature, sync: { ...target, resources: selected, syncOptions: options } };
    }
  }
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

/** Naming the resources keeps the hooks from running, and the history as it is. To name none would mean all. */
function selection(resources: readonly ResourceName[]): ResourceName[] {
  if (resources.length === 0) throw new Error('it has no resource to sync');
  return resources.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }));
}
