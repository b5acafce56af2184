import { outcomesOf } from './outcome';
import { isSetAside, type FrozenRollout, type Progress } from './rollout';

export type Counts = Record<
  'waves' | 'members' | 'passed' | 'failed' | 'synced' | 'setAside' | 'behind' | 'leftOut',
  number
>;

/** Of the members that have a part in the rollout, but for `leftOut`. */
export function countsOf(rollout: Pick<FrozenRollout, 'plan' | 'progress' | 'wave'>): Counts {
  const { plan, progress } = rollout;
  const behind = outcomesOf(rollout).reduce((sum, outcome) => sum + outcome.behind, 0);
  const counts = {
    waves: plan.waves.length,
    members: 0,
    passed: 0,
    failed: 0,
    synced: 0,
    setAside: 0,
    behind,
    leftOut: 0,
  };
  plan.members.forEach(({ wave }, index) => {
    const own = progress[index];
    if (wave === undefined) counts.leftOut += 1;
    if (wave === undefined || !own || own.state === 'unaffected') return;
    counts.members += 1;
    if (own.state === 'passed') counts.passed += 1;
    if (own.state === 'failed') counts.failed += 1;
    if (own.synced) counts.synced += 1;
    if (isSetAside(own)) counts.setAside += 1;
  });
  return counts;
}

export function partakers({ plan, progress }: Pick<FrozenRollout, 'plan' | 'progress'>): Progress[] {
  return progress.filter(({ state }, index) => state !== 'unaffected' && plan.members[index]?.wave !== undefined);
}

const MOST_LISTED_SETS = 100;

/** The history reads no plan, and must know whose Applications a group's rollout may tell of. Names can be long. */
export function listedSets({ sets }: FrozenRollout['plan']): string[] | undefined {
  return sets && sets.length <= MOST_LISTED_SETS ? sets : undefined;
}

export const MOST_WAVE_ENDS = 200;
