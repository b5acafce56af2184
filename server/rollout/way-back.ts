import { destinationOf, type Member, type PastSync } from '../argocd/member';
import { areSameRevisions } from '../argocd/sources';
import type { LeftCause, Released } from './record';

/** The history entry that takes a member back to a release, or why nothing does. */
export function wayBack(member: Member, released: Released | undefined): PastSync | LeftCause {
  const entry = released?.entry;
  if (!entry) return 'NeverReleased';
  if (released.destination !== undefined && released.destination !== destinationOf(member)) return 'DestinationChanged';
  if (member.autoSync) return 'AutoSynced';
  const isEntry = ({ revisions, sources }: PastSync): boolean =>
    sources === entry.sources && areSameRevisions(revisions, entry.revisions);
  return member.history.findLast(isEntry) ?? 'NotInHistory';
}
