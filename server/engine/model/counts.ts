import { outcomesOf } from './outcome';
import { isSetAside, type FrozenRollout, type Progress } from './rollout';

export type Counts = Record<
  'waves' | 'members' | 'passed' | 'failed' | 'synced' | 'setAside' | 'behind' | 'leftOut',
  number
>;

/** Of the members that have a part in the rollout, but for `leftOut`. */
export function countsOf(rollout: Pick<FrozenRollout, 'plan' | 'progress' | 'wave'>): Counts {
  const { plan } = rollout;
  const progress = partakers(rollout);
  return {
    waves: plan.waves.length,
    members: progress.length,
    passed: progress.filter(({ state }) => state === 'passed').length,
    failed: progress.filter(({ state }) => state === 'failed').length,
    synced: progress.filter(({ synced }) => synced).length,
    setAside: progress.filter(isSetAside).length,
    behind: outcomesOf(rollout).reduce((sum, { behind }) => sum + behind, 0),
    leftOut: plan.members.filter(({ wave }) => wave === undefined).length,
  };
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
