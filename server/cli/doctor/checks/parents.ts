import { SETTINGS_CONFIG_MAP } from '../../../argocd/project/global-projects';
import { listed } from '../../../common/text';
import { fault, type Check, type Remark } from './check';
import { configMapData, known, type Facts } from './facts';
import { setInArgocd } from './fixes';
import shipped from './shipped.json';

const ignoreDifferences: Record<string, string> = shipped.ignoreDifferences;

export const PARENTS: Check = {
  name: 'parents',
  rules: [seeNoDrift],
  passed: () => 'No parent Application takes what a refresh adds to a set for drift.',
};

function* seeNoDrift(facts: Facts): Iterable<Remark> {
  const data = configMapData(facts, SETTINGS_CONFIG_MAP) ?? {};
  // Whoever has written expressions of their own for the generators has met this already.
  if (Object.keys(ignoreDifferences).every((key) => data[key]?.includes('generators'))) return;
  const sets = known(facts.appliedServerSide);
  if (sets.length === 0) return;
  yield fault(
    `A parent Application applies ${listed(sets)} server-side, and will be OutOfSync after each rollout.`,
    `Keep any expressions that you have there. ${setInArgocd(facts, 'argocd-cm', ignoreDifferences, { extraConfig: ignoreDifferences })}`,
  );
}
