import { destinationOf, isSameDeployment, type Member, type PastSync } from '../../argocd/application/member';
import type { Stream } from '../../argocd/sources';
import type { LeftCause, Released } from '../model/rollout';

/**
 * The sync that takes a member back to a release, or why none does. It goes to what the member was seen to run. That
 * is not always its last history entry, since a member can pass without a sync.
 */
export function wayBack(member: Member, released: Released | undefined): PastSync | LeftCause {
  if (!released) return 'NeverReleased';
  const { revisions, sources, destination, entry } = released;
  if (destination !== undefined && destination !== destinationOf(member)) return 'DestinationChanged';
  if (member.autoSync) return 'AutoSynced';
  const streams = streamsIn(member, sources);
  if (streams?.length === revisions.length) return { revisions, sources, streams };
  return member.history.findLast((past) => isSameDeployment(past, entry)) ?? 'NotInHistory';
}

/** We store only the fingerprint of sources. Their text is in the spec or the history, or it is lost. */
function streamsIn(member: Member, sources: string): Stream[] | undefined {
  return (member.sources === sources ? member : member.history.find((past) => past.sources === sources))?.streams;
}

/** Why a rollback that is under way can no longer take the member to `sources`. */
export function blockedBy(member: Member, released: Released | undefined, sources: string): LeftCause | undefined {
  const way = wayBack(member, released);
  if (typeof way === 'string') return way;
  return streamsIn(member, sources) ? undefined : 'NotInHistory';
}
