import { memoised } from '../../common/memo';
import type { FrozenMember, Basis, Progress } from './rollout';

export interface Entry {
  frozen: FrozenMember;
  progress: Progress;
}

const placesIn = memoised(
  (members: readonly FrozenMember[]) => new Map(members.map(({ name }, place) => [name, place])),
);

/** What a rollout has under a name. That may be about a namesake, which only the UID tells. */
export function entryIn(rollout: Basis, name: string): Entry | undefined {
  const { members } = rollout.plan;
  const place = placesIn(members).get(name);
  if (place === undefined) return undefined;
  const frozen = members[place];
  const progress = rollout.progress[place];
  return frozen && progress && { frozen, progress };
}

/** The newest of these rollouts whose row for the Application is its memory. */
export function ownerIn<Plan extends Basis>(rollouts: readonly Plan[], name: string): Plan | undefined {
  return rollouts.findLast((rollout) => {
    const entry = entryIn(rollout, name);
    return entry && !entry.frozen.queued;
  });
}
