import { append } from '../../common/lists';
import { memoised } from '../../common/memo';
import type { FrozenMember, FrozenPlan, Basis, Progress } from './rollout';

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

/** Indexes into a plan's members. */
interface Rows {
  all: readonly number[];
  /** Those that an older rollout has yet to hand over, and the others. */
  queued: readonly number[];
  own: readonly number[];
}

const NO_ROWS: Rows = { all: [], queued: [], own: [] };

const rowsByWave = memoised((members: readonly FrozenMember[]) => {
  const waves = new Map<number | undefined, number[]>();
  members.forEach(({ wave }, row) => append(waves, wave, row));
  const rowsOf = (all: number[]): Rows => ({
    all,
    queued: all.filter((row) => members[row]?.queued),
    own: all.filter((row) => !members[row]?.queued),
  });
  return new Map([...waves].map(([wave, all]) => [wave, rowsOf(all)]));
});

/** Every open rollout asks this of every other, in each step. */
export function rowsIn({ members }: FrozenPlan, wave: number): Rows {
  return rowsByWave(members).get(wave) ?? NO_ROWS;
}
