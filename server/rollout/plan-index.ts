import type { FrozenMember, FrozenPlan } from './record';

const known = new WeakMap<readonly FrozenMember[], ReadonlyMap<string, number>>();

/** Each member's place in a plan, by name. A plan never changes, so its index is made once for all steps and views. */
export function placesIn({ members }: FrozenPlan): ReadonlyMap<string, number> {
  let places = known.get(members);
  if (!places) known.set(members, (places = new Map(members.map(({ name }, index) => [name, index]))));
  return places;
}
