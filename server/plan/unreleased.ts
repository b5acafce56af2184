import type { Member } from '../argocd/application/member';

/** The Applications of one set that Argo CD's auto-sync may deploy something to, if it came on now. */
export function wouldBeSynced(members: readonly Member[]): Member[] {
  const heads = new Map<string, Set<string | undefined>>();
  for (const { streams, comparison } of members) {
    for (const [index, { key }] of streams.entries()) {
      heads.set(key, (heads.get(key) ?? new Set<string | undefined>()).add(comparison.revisions[index]));
    }
  }
  const differs = ({ comparison, prune }: Member): boolean => {
    const { current, status, differing, leftovers } = comparison;
    const isOnlyLeftOver = status === 'OutOfSync' && differing.count === 0 && leftovers.count > 0;
    return !current || (status !== 'Synced' && (prune || !isOnlyLeftOver));
  };
  const differing = members.filter(differs);
  if (differing.length > 0) return differing;
  // Argo CD polls each Application by itself, so one that looks Synced may not have seen the commit that another has.
  return members.filter(({ streams }) => streams.some(({ key }) => (heads.get(key)?.size ?? 0) > 1));
}
