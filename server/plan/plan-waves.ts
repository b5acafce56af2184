import { byName } from '../argocd/identity';
import type { Member } from '../argocd/member';
import type { Config, Diagnostic } from '../config/config';
import { matchRules, nameOfRule } from './matching';
import { autoSyncWarnings, branchWarnings } from './order-warnings';
import type { Placement, Plan } from './plan';
import { ruleWarnings } from './rule-warnings';
import { conflictingSettings, settingsOf } from './settings';
import { diagnoseUnmatched, fallbackFor, type Fallback } from './unmatched';

const MOST_MEMBERS = 20_000;
const SEVERITIES: Diagnostic['severity'][] = ['error', 'warning', 'info'];

/** Puts each member in a wave or leaves it out. The order in which members are given does not matter. */
export function planWaves({ rules, policy }: Config, members: readonly Member[]): Plan {
  if (members.length > MOST_MEMBERS) {
    const count = members.length.toLocaleString('en-US');
    const message = `There are ${count} Applications, and the limit is 20,000. Split the ApplicationSet.`;
    return { waves: [], leftOut: [], diagnostics: [{ severity: 'error', code: 'too-many-applications', message }] };
  }

  const matches = matchRules(rules, members.toSorted(byName));
  const byWeight = new Map<number, Placement[]>(rules.map(({ weight }) => [weight, []]));
  const leftOut: Placement[] = [];
  const fallbacks: Fallback[] = [];
  const place = ({ member, placedBy, weight }: Placement & { weight?: number }): void => {
    const placements = weight === undefined ? leftOut : (byWeight.get(weight) ?? []);
    placements.push({ member, placedBy });
    if (weight !== undefined) byWeight.set(weight, placements);
  };
  for (const { member, rules: matching } of matches) {
    const [rule] = matching;
    if (rule) {
      place({ member, placedBy: nameOfRule(rule), weight: rule.weight });
    } else {
      const fallback = fallbackFor(member, policy);
      fallbacks.push(fallback);
      place(fallback);
    }
  }

  const waves = [...byWeight]
    .sort(([a], [b]) => a - b)
    .map(([weight, placements]) => ({ ...settingsOf(weight, placements.length, rules, policy), placements }));
  const diagnostics = [
    ...conflictingSettings(rules),
    ...autoSyncWarnings(waves, leftOut),
    ...ruleWarnings(rules, matches),
    ...diagnoseUnmatched({ rules, policy }, fallbacks, waves),
    ...branchWarnings(waves),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return { waves, leftOut, diagnostics };
}
