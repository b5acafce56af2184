import { isSameProgress, type FrozenRollout, type Progress } from '../rollout/record';
import { countsOf, type Counts } from '../rollout/tally';
import { bytesFor, compress, writeProgress } from './progress';

/** The fields of a stored rollout that tell of every member. */
export interface Packed {
  members: string;
  counts: Counts;
}

/** Packs one version of a rollout after another, and works only on the members in which they differ. */
export class Packer {
  private last?: Pick<FrozenRollout, 'plan' | 'progress'> & { bytes: Buffer; packed: Packed };

  pack(rollout: FrozenRollout): Packed {
    const { plan, progress } = rollout;
    const { last } = this;
    if (last?.plan !== plan) {
      const bytes = bytesFor(progress.length);
      progress.forEach((member, index) => writeProgress(bytes, index, member));
      this.last = { plan, progress, bytes, packed: { members: compress(bytes), counts: countsOf(rollout) } };
      return this.last.packed;
    }

    const changed = changedIn(progress, last.progress);
    if (changed.length > 0) {
      const countsIn = (all: readonly Progress[]): Counts =>
        countsOf({
          plan: { ...plan, members: changed.flatMap(([index]) => plan.members[index] ?? []) },
          progress: changed.flatMap(([index]) => all[index] ?? []),
        });
      const [counts, were, are] = [{ ...last.packed.counts }, countsIn(last.progress), countsIn(progress)];
      for (const name of Object.keys(counts) as (keyof Counts)[]) counts[name] += are[name] - were[name];
      for (const [index, member] of changed) writeProgress(last.bytes, index, member);
      last.packed = { members: compress(last.bytes), counts };
    }
    last.progress = progress;
    return last.packed;
  }
}

function changedIn(progress: readonly Progress[], before: readonly Progress[]): [number, Progress][] {
  const changed: [number, Progress][] = [];
  for (let index = 0; index < progress.length; index++) {
    const member = progress[index];
    if (member !== before[index] && member && !isSameProgress(member, before[index])) changed.push([index, member]);
  }
  return changed;
}
