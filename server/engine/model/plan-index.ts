import type { FrozenMember, Basis, Progress } from './rollout';

export interface Entry {
  frozen: FrozenMember;
  progress: Progress;
}

/** A plan never changes, so its index is made once for all steps and views. */
const indexes = new WeakMap<readonly FrozenMember[], ReadonlyMap<string, number>>();

/** What a rollout has under a name. That may be about a namesake, which only the UID tells. */
export function entryIn(rollout: Basis, name: string): Entry | undefined {
  const { members } = rollout.plan;
  let places = indexes.get(members);
  if (!places) indexes.set(members, (places = new Map(members.map((member, place) => [member.name, place]))));
  const place = places.get(name);
  if (place === undefined) return undefined;
  const frozen = members[place];
  const progress = rollout.progress[place];
  return frozen && progress && { frozen, progress };
}
