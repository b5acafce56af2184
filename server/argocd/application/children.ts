import type { Application, ResourceName } from '../objects';

/** An ApplicationSet among the resources of an Application, its parent. */
export interface Child {
  name: string;
  outOfSync: boolean;
  /** The parent's latest operation has applied it. */
  applied: boolean;
}

/** Undefined for an Application that is no parent, as most are. */
export function childrenOf({ metadata, status }: Application): Child[] | undefined {
  const isSet = ({ kind, namespace }: ResourceName): boolean =>
    kind === 'ApplicationSet' && namespace === metadata.namespace;
  const sets = status?.resources?.filter((resource) => isSet(resource) && !resource.requiresPruning) ?? [];
  if (sets.length === 0) return undefined;
  const results = status?.operationState?.syncResult?.resources?.filter(isSet) ?? [];
  const applied = new Set(results.filter((result) => result.status !== 'SyncFailed').map(({ name }) => name));
  return sets.map(({ name = '', status: own }) => ({
    name,
    outOfSync: own === 'OutOfSync',
    applied: applied.has(name),
  }));
}
