import { fingerprint } from '../argocd/fingerprint';
import type { Member } from '../argocd/member';
import type { Obstacle } from './record';
import type { Situation } from './situation';

const MOST_COMPARISONS = 10;

/** A digest of who the members are, and of all that places them or bears on their syncs. */
export function readingOf(members: ReadonlyMap<string, Member>): string {
  const readings = [...members.values()].map(
    ({ uid, spec, labels, syncWave }) => [uid, spec, labels, syncWave] as const,
  );
  return fingerprint(readings.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** An error's text is left out: it often holds a port or a temporary path, and would differ at every poll. */
export function outcomeOf({ comparison, refresh, skipReconcile }: Member): string {
  const answer = skipReconcile || refresh !== undefined ? 'unanswered' : 'compared';
  return fingerprint([comparison.error ? 'failed' : answer, comparison.revisions]);
}

export function obstacleOf(asked: readonly Member[], members: ReadonlyMap<string, Member>): Obstacle {
  const comparisons = asked
    .slice(0, MOST_COMPARISONS)
    .map((member) => ({ uid: member.uid, outcome: outcomeOf(member) }));
  return { specs: readingOf(members), comparisons };
}

export function stillStands({ specs, comparisons }: Obstacle, { members, held }: Situation): boolean {
  const isUnchanged = ({ uid, outcome }: Obstacle['comparisons'][number]): boolean => {
    const member = members.get(uid);
    return member !== undefined && !held.has(member.name) && outcomeOf(member) === outcome;
  };
  return comparisons.every(isUnchanged) && readingOf(members) === specs;
}
