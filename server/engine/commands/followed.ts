import type { Member } from '../../argocd/application/member';
import type { Stream } from '../../argocd/sources';

/** One source of a member, as people name its revisions: for a hydrated Application, by the dry source. */
export interface Followed {
  stream: Stream;
  /** The key of the stream that is pinned for it, which for a dry source is the hydrated branch. */
  pinKey: string;
  /** What the member was last compared with. */
  compared?: string;
}

export function followedBy({ streams, comparison, hydration }: Member): Followed[] {
  return streams.map((stream, source) => {
    const compared = comparison.revisions[source];
    if (!hydration) return { stream, pinKey: stream.key, compared };
    const { drySource, seen, commits, isBusy, error } = hydration;
    // Argo CD looks at a dry commit before it hydrates it, and hydrates none that it finds to change nothing.
    const isCaughtUp = !isBusy && !error && commits !== undefined && commits.hydrated === compared;
    return { stream: drySource, pinKey: stream.key, compared: isCaughtUp ? seen : undefined };
  });
}
