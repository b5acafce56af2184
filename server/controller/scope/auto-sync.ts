import { isHeld } from '../../argocd/application-set/auto-sync';
import { isOutdated } from '../../kube/cluster';
import type { AutoSyncChange } from '../../plan/auto-sync';
import type { NamespaceCache } from '../cache/namespace-cache';

/** False if the set had changed meanwhile, in which case nothing was written. */
export async function changeAutoSync(
  { sets }: NamespaceCache,
  { set, action, patch }: AutoSyncChange,
): Promise<boolean> {
  try {
    const { autoSync } = await sets.patch(set.name, patch);
    // The error makes the loop back off, where it would otherwise write without end.
    if (action === 'hold' ? autoSync.enabled !== false : isHeld(autoSync) || autoSync.mark !== undefined) {
      throw new Error(
        `the API server did not keep our change to the auto-sync of ${set.name}. ` +
          'Look for an admission webhook or policy that undoes it.',
      );
    }
    return true;
  } catch (error) {
    if (!isOutdated(error)) throw error;
    const present = await sets.read(set.name);
    if (present?.metadata.resourceVersion === set.resourceVersion) throw error;
    return false;
  }
}
