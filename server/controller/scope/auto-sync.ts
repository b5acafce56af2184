import { isHeld } from '../../argocd/application-set/auto-sync';
import type { AutoSyncChange } from '../../plan/auto-sync';
import type { NamespaceCache } from '../cache/namespace-cache';
import { patchSet } from '../cache/patch-set';

/** False if the set had changed meanwhile, in which case nothing was written. */
export function changeAutoSync(caches: NamespaceCache, { set, action, patch }: AutoSyncChange): Promise<boolean> {
  return patchSet(caches, set, {
    patch,
    subject: 'auto-sync',
    isKept: ({ autoSync }) =>
      action === 'hold' ? autoSync.enabled === false : !isHeld(autoSync) && autoSync.mark === undefined,
  });
}
