import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { finalizerPatch, hasFinalizer } from '../../argocd/application-set/deletion';
import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import { isOutdated } from '../../kube/cluster';
import { placeOf, type NamespaceCache } from '../cache/namespace-cache';
import { patchSet } from '../cache/patch-set';

const REQUESTS_AT_ONCE = 10;
/** Argo CD writes to an Application's status now and then. */
const TRIES = 3;

/** False if the set had changed meanwhile, in which case nothing was written. */
export function writeFinalizer(caches: NamespaceCache, set: AppSet, isWanted: boolean): Promise<boolean> {
  return patchSet(caches, set, {
    patch: finalizerPatch(set, isWanted),
    subject: 'finalizers',
    isKept: (written) => hasFinalizer(written) === isWanted,
  });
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
