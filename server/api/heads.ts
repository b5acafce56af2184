import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { trimApplication, type Member } from '../argocd/member';
import { REFRESH } from '../argocd/objects';
import { isRunning } from '../argocd/operation';
import { ClusterError, isOutdated, type Cluster } from '../cluster/cluster';
import type { Heads } from '../steering/revision';

/** Less than the ten seconds that Kargo gives a request by default. */
const PATIENCE = 8000;
const LOOK_EVERY = 100;
const ASKED_AT_ONCE = 5;

type Access = Pick<Cluster, 'get' | 'patch'>;

/**
 * A pipeline asks for a start long before Argo CD would notice its commit. So one member of each stream is compared
 * afresh. A stream is missing from the result if that fails or takes too long.
 */
export async function findHeads(cluster: Access, members: readonly Member[], patience = PATIENCE): Promise<Heads> {
  const heads = new Map<string, string>();
  const signal = AbortSignal.timeout(patience);
  const asking = pLimit(ASKED_AT_ONCE).map(speakers(members), async (speaker) => {
    const { streams = [], comparison } = (await compared(cluster, speaker, signal)) ?? {};
    if (!comparison?.current || comparison.error) return;
    streams.forEach(({ key }, source) => {
      const revision = comparison.revisions[source];
      if (revision) heads.set(key, revision);
    });
  });
  await Promise.race([asking, new Promise((resolve) => signal.addEventListener('abort', resolve))]);
  return new Map(heads);
}

/** Few members that follow every stream between them, the likeliest to answer first. */
function speakers(members: readonly Member[]): Member[] {
  const doubt = ({ comparison, operation }: Member): number => (comparison.error ? 2 : Number(isRunning(operation)));
  const covered = new Set<string>();
  return members
    .filter(({ skipReconcile }) => !skipReconcile)
    .sort((a, b) => doubt(a) - doubt(b))
    .filter(({ streams }) => {
      const before = covered.size;
      for (const { key } of streams) covered.add(key);
      return covered.size > before;
    });
}

/** A barrier: a refresh that is already asked for may have read Git before the commit. */
async function compared(
  cluster: Access,
  { namespace, name }: Member,
  signal: AbortSignal,
): Promise<Member | undefined> {
  let isAsked = false;
  while (!signal.aborted) {
    try {
      const application = await cluster.get('Application', { namespace, name });
      const member = application && trimApplication(application);
      if (!member || (isAsked && member.refresh === undefined)) return member;
      if (member.refresh === undefined) {
        const metadata = { resourceVersion: member.resourceVersion, annotations: { [REFRESH]: 'normal' } };
        await cluster.patch('Application', { namespace, name }, { metadata });
        isAsked = true;
      }
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      if (!isOutdated(error)) return undefined;
    }
    await delay(LOOK_EVERY);
  }
  return undefined;
}
