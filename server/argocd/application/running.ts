import type { Member } from './member';
import { isDeployment } from './operation';

export interface Running {
  /** Per source. Empty if it was never synced. */
  revisions: string[];
  /** The sync that brought them is under way, or has failed. */
  isPartial: boolean;
}

/** Argo CD's history has only the syncs that succeeded, and one that failed in a hook has applied its resources too. */
export function runningOn({ operation, deployed }: Member): Running {
  const hasApplied = operation && isDeployment(operation) && operation.applied.count > 0;
  const isPartial = hasApplied && (operation.phase !== 'Succeeded' || !operation.whole);
  return isPartial && operation.revisions.some(Boolean)
    ? { revisions: operation.revisions, isPartial }
    : { revisions: deployed?.revisions ?? [], isPartial: false };
}
