import type { AppSet } from '../../argocd/application-set/set';
import { isOutdated, type Patch } from '../../kube/cluster';
import type { NamespaceCache } from './namespace-cache';

interface SetChange {
  /** It names the version of the set that it was made for. */
  patch: Patch;
  /** The part of the set that it changes, for people. */
  subject: string;
  isKept: (written: AppSet) => boolean;
}

/** False if the set had changed meanwhile, in which case nothing was written. */
export async function patchSet(
  { sets }: NamespaceCache,
  set: AppSet,
  { patch, subject, isKept }: SetChange,
): Promise<boolean> {
  try {
    const answer = await sets.patch(set.name, patch);
    // The answer to the write that lets a set go is the set as it was before.
    if (set.deleting) await sets.read(set.name);
    const written = set.deleting ? sets.cache.get(set.name) : answer;
    // The error makes the loop back off, where it would otherwise write without end.
    if (written?.uid === set.uid && !isKept(written)) {
      throw new Error(
        `the API server did not keep our change to the ${subject} of ${set.name}. ` +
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
