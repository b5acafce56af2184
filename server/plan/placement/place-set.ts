import type { Member } from '../../argocd/application/member';
import type { Config } from '../../config/config';
import { fillCaps, isCapped } from './caps';
import { matchRules, nameOfRule, type Match } from './matching';
import type { Placement, Setting } from './plan';
import { fallbacksOf, type Fallback } from './unmatched';

/** Where one set's rules put its Applications. */
export interface Placing {
  /** With every weight that it has a rule for. */
  byWeight: Map<number, Placement[]>;
  leftOut: Placement[];
  leftByCaps: Placement[];
  fallbacks: Fallback[];
  matches: Match[];
  /** The matches whose first rule has a cap. */
  capped: Match[];
  undecided: Member[];
}

/** `members` are by name. */
export function placeSet(config: Config, members: readonly Member[], setting: Setting): Placing {
  const { rules } = config;
  const fallbackFor = fallbacksOf(config);
  const matches = matchRules(rules, members, setting.clusters);
  const { takers, undecided } = fillCaps(rules, matches, setting);
  const byWeight = new Map<number, Placement[]>(rules.map(({ weight }) => [weight, []]));
  const leftOut: Placement[] = [];
  const leftByCaps: Placement[] = [];
  const fallbacks: Fallback[] = [];
  const place = ({ member, placedBy, isDefault, weight }: Placement & { weight?: number }): void => {
    const placements = weight === undefined ? leftOut : (byWeight.get(weight) ?? []);
    placements.push({ member, placedBy, ...(isDefault && { isDefault }) });
    if (weight !== undefined) byWeight.set(weight, placements);
  };
  for (const { member, rules: matching } of matches) {
    const taker = takers.has(member) ? takers.get(member) : matching[0];
    const last = matching.at(-1);
    if (taker) {
      place({ member, placedBy: nameOfRule(taker), weight: taker.weight });
    } else if (last) {
      const left = { member, placedBy: `over maxTargets of ${nameOfRule(last)}` };
      leftByCaps.push(left);
      place(left);
    } else {
      const fallback = fallbackFor(member);
      fallbacks.push(fallback);
      place(fallback);
    }
  }
  const capped = matches.filter((match) => isCapped(match.rules[0]));
  return { byWeight, leftOut, leftByCaps, fallbacks, matches, capped, undecided };
}
