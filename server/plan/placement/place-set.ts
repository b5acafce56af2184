import type { Member } from '../../argocd/application/member';
import { byName } from '../../common/text';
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

/** Argo CD can sync such an Application, so a name that was forgotten must not send it to a rule for other clusters. */
function unreadIn({ rules, policy }: Config, { clusters }: Setting): (member: Member) => boolean {
  if (!clusters?.isPartial || (!policy.defer?.clusters && !rules.some((rule) => rule.clusters))) return () => false;
  return ({ destination }) => !clusters(destination);
}

/** `members` are by name. */
export function placeSet(config: Config, members: readonly Member[], setting: Setting): Placing {
  const { rules } = config;
  const fallbackFor = fallbacksOf(config);
  const isUnread = unreadIn(config, setting);
  const matches = matchRules(
    rules,
    members.filter((member) => !isUnread(member)),
    setting.clusters,
  );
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
  for (const member of members.filter(isUnread)) place({ member, placedBy: "its cluster's Secret is not read" });
  leftOut.sort((a, b) => byName(a.member, b.member));
  const capped = matches.filter((match) => isCapped(match.rules[0]));
  return { byWeight, leftOut, leftByCaps, fallbacks, matches, capped, undecided };
}
