import { byName } from '../argocd/identity';
import type { Member } from '../argocd/member';
import type { Config, Diagnostic } from '../config/config';
import { diagnoseCaps } from './cap-diagnostics';
import { fillCaps, isCapped } from './caps';
import { tooManyChecks, unknownEndpoints } from './check-errors';
import { clustersUnavailable, unknownClusters } from './cluster-diagnostics';
import { matchRules, nameOfRule } from './matching';
import { autoSyncWarnings, branchWarnings } from './order-warnings';
import type { Placement, Plan, Setting } from './plan';
import { ruleWarnings } from './rule-warnings';
import { conflictingSettings, overruledWaitFor, settingsOf } from './settings';
import { diagnoseUnmatched, fallbackFor, type Fallback } from './unmatched';

const MOST_MEMBERS = 20_000;
const SEVERITIES: Diagnostic['severity'][] = ['error', 'warning', 'info'];

/**
 * Puts each member in a wave or leaves it out. The order in which members are given does not matter, and no error
 * depends on `prospectOf`: a plan that is valid without it is valid in every rollout.
 */
export function planWaves(config: Config, members: readonly Member[], setting: Setting = {}): Plan {
  const { rules, policy } = config;
  const { clusters, endpoints } = setting;
  const errors = [...conflictingSettings(rules), ...(endpoints ? unknownEndpoints(config, endpoints) : [])];
  const obstacles = [...tooManyMembers(members), ...(clusters ? [] : clustersUnavailable(config))];
  if (obstacles.length > 0) return emptyPlan([...obstacles, ...errors]);

  const sorted = members.toSorted(byName);
  const matches = matchRules(rules, sorted, clusters);
  const { takers, undecided } = fillCaps(rules, matches, setting);
  const byWeight = new Map<number, Placement[]>(rules.map(({ weight }) => [weight, []]));
  const leftOut: Placement[] = [];
  const leftByCaps: Placement[] = [];
  const fallbacks: Fallback[] = [];
  const place = ({ member, placedBy, weight }: Placement & { weight?: number }): void => {
    const placements = weight === undefined ? leftOut : (byWeight.get(weight) ?? []);
    placements.push({ member, placedBy });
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
      const fallback = fallbackFor(member, policy);
      fallbacks.push(fallback);
      place(fallback);
    }
  }

  const waves = [...byWeight]
    .sort(([a], [b]) => a - b)
    .map(([weight, placements]) => ({ ...settingsOf(weight, placements.length, rules, policy), placements }));
  const capped = matches.filter((match) => isCapped(match.rules[0]));
  const diagnostics = [
    ...errors,
    ...tooManyChecks(waves),
    ...autoSyncWarnings(waves, leftOut),
    ...(clusters ? unknownClusters(config, sorted, clusters) : []),
    ...ruleWarnings(rules, matches, clusters),
    ...diagnoseCaps(capped, waves, leftByCaps, clusters),
    ...diagnoseUnmatched(config, fallbacks, waves),
    ...overruledWaitFor(waves, config),
    ...branchWarnings(waves),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return { waves, leftOut, candidates: new Set(capped.map(({ member }) => member.uid)), undecided, diagnostics };
}

/** A plan that places nothing. */
export function emptyPlan(diagnostics: Diagnostic[]): Plan {
  return { waves: [], leftOut: [], candidates: new Set(), undecided: [], diagnostics };
}

function tooManyMembers({ length }: readonly Member[]): Diagnostic[] {
  if (length <= MOST_MEMBERS) return [];
  const count = length.toLocaleString('en-US');
  const message = `There are ${count} Applications, and the limit is 20,000. Split the ApplicationSet.`;
  return [{ severity: 'error', code: 'too-many-applications', message }];
}
