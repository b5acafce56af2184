import type { AppSet } from '../../argocd/application-set/set';
import type { Member } from '../../argocd/application/member';
import { fingerprint } from '../../argocd/fingerprint';
import type { Reason } from '../../contract/reasons';
import type { Obstacle } from '../model/rollout';
import { deferralOf, type Snapshot } from '../model/snapshot';

const MOST_COMPARISONS = 10;

/** Why a rollout cannot be frozen yet. `held` waits for a person, a sync window or the end of an outage. */
export type HoldUp =
  { is: 'waiting' | 'held'; reason: Reason } | { is: 'failed'; reason: Reason; culprits: [Member, ...Member[]] };

/** A digest of who the members are, and of all that places them or bears on their syncs. */
export function readingOf(members: ReadonlyMap<string, Member>): string {
  const readings = [...members.values()].map(
    ({ uid, spec, labels, syncWave }) => [uid, spec, labels, syncWave] as const,
  );
  return fingerprint(readings.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** An error's text is left out: it often holds a port or a temporary path, and would differ at every poll. */
export function outcomeOf({ comparison, hydration, refresh, skipReconcile }: Member): string {
  if (hydration?.error) return 'not hydrated';
  if (hydration?.isPending) return 'hydrating';
  const answer = skipReconcile || refresh !== undefined ? 'unanswered' : 'compared';
  return fingerprint([comparison.error ? 'failed' : answer, comparison.revisions]);
}

export function obstacleOf(asked: readonly Member[], members: ReadonlyMap<string, Member>): Obstacle {
  const comparisons = asked
    .slice(0, MOST_COMPARISONS)
    .map((member) => ({ uid: member.uid, outcome: outcomeOf(member) }));
  return { specs: readingOf(members), comparisons };
}

const NOT_GENERATED = 'not generated';

export function generatorObstacle({ uid }: AppSet, members: ReadonlyMap<string, Member>): Obstacle {
  return { specs: readingOf(members), comparisons: [{ uid, outcome: NOT_GENERATED }] };
}

export function stillStands({ specs, comparisons }: Obstacle, snapshot: Snapshot): boolean {
  const { sets, members, held } = snapshot;
  const isDeferred = deferralOf(snapshot);
  const isUnchanged = ({ uid, outcome }: Obstacle['comparisons'][number]): boolean => {
    if (outcome === NOT_GENERATED) return sets.some((set) => set.uid === uid && set.error !== undefined);
    const member = members.get(uid);
    return member !== undefined && !held.has(member.name) && !isDeferred(member) && outcomeOf(member) === outcome;
  };
  return comparisons.every(isUnchanged) && readingOf(members) === specs;
}
