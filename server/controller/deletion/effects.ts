import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { finalizerPatch, hasFinalizer } from '../../argocd/application-set/deletion';
import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import { isOutdated } from '../../kube/cluster';
import { placeOf, type NamespaceCache } from '../cache/namespace-cache';

const REQUESTS_AT_ONCE = 10;
/** Argo CD writes to an Application's status now and then. */
const TRIES = 3;

/** False if the set had changed meanwhile, in which case nothing was written. */
export async function writeFinalizer({ sets }: NamespaceCache, set: AppSet, isWanted: boolean): Promise<boolean> {
  try {
    const written = await sets.patch(set.name, finalizerPatch(set, isWanted));
    // The answer to the write that lets a set go is the set as it was before.
    if (set.deleting) await sets.read(set.name);
    // The error makes the loop back off, where it would otherwise write without end.
    const present = set.deleting ? sets.cache.get(set.name) : written;
    if (present?.uid === set.uid && hasFinalizer(present) !== isWanted) {
      throw new Error(
        `the API server did not keep our change to the finalizers of ${set.name}. ` +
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

/** One that cannot be deleted does not keep the others. `stillWanted` is asked just before each request. */
export async function deleteApplications(
  caches: NamespaceCache,
  members: readonly Member[],
  stillWanted: () => boolean,
): Promise<void> {
  const limit = pLimit(REQUESTS_AT_ONCE);
  const results = await Promise.allSettled(members.map((member) => limit(deleteOne, caches, member, stillWanted)));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}

/** The request lands only on a version that is still the set's, and still in the wave for which it was decided. */
async function deleteOne(
  { applications, cluster }: NamespaceCache,
  member: Member,
  stillWanted: () => boolean,
): Promise<void> {
  for (let tries = 0; tries < TRIES; tries++) {
    const present = applications.cache.get(member.name);
    if (!present || !isDeepStrictEqual(placeOf(present), placeOf(member)) || !stillWanted()) return;
    const { uid, resourceVersion } = present;
    await cluster.delete('Application', present, { uid, resourceVersion }).catch((error: unknown) => {
      if (!isOutdated(error)) throw error;
    });
    await applications.read(member.name);
  }
}
