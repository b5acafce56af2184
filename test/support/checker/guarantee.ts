import type { OperationId } from '../../../server/argocd/application/operation-id';
import type { Application, OperationRequest } from '../../../server/argocd/objects';
import type { Moment, TimedFact } from './facts';
import type { History, RolloutHistory } from './history';
import type { Layout } from './layout';
import type { MemberHistory } from './member-history';

/** One of our operations, at the moment that it is written to its Application. */
export interface Sent extends Moment {
  member: MemberHistory;
  /** The version that the write replaced. */
  replaced: Application;
  request: OperationRequest;
  id: OperationId;
  revisions: string[];
  /** Not to be relied on for a repair. */
  rollout: RolloutHistory;
}

/** Each method yields a sentence for every breach. `history` does not hold the thing being judged yet. */
export interface Guarantee {
  onSync?(sent: Sent, history: History): Iterable<string>;
  /** A rollback's sync. */
  onUndo?(sent: Sent, history: History): Iterable<string>;
  /** A promotion's sync. */
  onPromote?(sent: Sent, history: History): Iterable<string>;
  /** A repair of drift. */
  onHeal?(sent: Sent, history: History): Iterable<string>;
  /** The pruning after a sync, or the probe at the end of a bake. */
  onFollowUp?(sent: Sent, history: History): Iterable<string>;
  onRecord?(rollout: RolloutHistory, before: RolloutHistory | undefined, history: History): Iterable<string>;
  onFact?(fact: TimedFact, history: History): Iterable<string>;
}

/** Yields what is wrong under the newest fleet, unless the rollout may have been frozen with one that allows it. */
export function* underEveryFleet(
  { layouts }: RolloutHistory,
  breach: (layout: Layout) => string | undefined,
): Iterable<string> {
  const breaches = layouts.map(breach);
  if (breaches.length > 0 && breaches.every(Boolean)) yield breaches.at(-1);
}
