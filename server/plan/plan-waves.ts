import type { Member } from '../argocd/application/member';
import { memoised } from '../common/memo';
import { byName } from '../common/text';
import type { Config, Diagnostic } from '../config/config';
import { inSet } from '../config/diagnostics';
import type { ScopeConfig } from '../config/scope-config';
import { diagnoseCaps } from './diagnostics/caps';
import { forbiddenEndpoints, tooManyChecks, unknownEndpoints } from './diagnostics/checks';
import { clustersUnavailable, unknownClusters } from './diagnostics/clusters';
import { branchWarnings } from './diagnostics/order';
import { ruleWarnings } from './diagnostics/rules';
import { DEFAULT_LANE, MOST_LANES, splitIntoLanes } from './lanes';
import { placeSet } from './placement/place-set';
import type { Placement, Plan, Setting } from './placement/plan';
import { conflictingSets, conflictingSettings, overruledWaitFor, settingsOf, wishOf } from './placement/settings';
import type { Wish } from './placement/settings';
import { diagnoseUnmatched } from './placement/unmatched';

const MOST_MEMBERS = 20_000;
const SEVERITIES: Diagnostic['severity'][] = ['error', 'warning', 'info'];

/** One set's share of a plan. It has a name if it is one of a group. */
interface Part {
  set?: string;
  config: Config;
  members: readonly Member[];
}

/** The plan of a set or a group, if all their annotations can be read. In a group, a member's `set` says whose rules place it. */
export function planScope(
  { config, group }: ScopeConfig,
  members: readonly Member[],
  setting: Setting = {},
): Plan | undefined {
  if (!config) return undefined;
  const planOf = (some: readonly Member[]): Plan => {
    const parts = [...config.sets].map(([set, own]): Part => {
      if (group === undefined) return { config: own, members: some };
      return { set, config: own, members: some.filter((member) => member.set === set) };
    });
    return planParts(parts, setting);
  };
  const whole = planOf(members);
  const { lanes } = config.policy;
  if (!lanes || whole.waves.length === 0) return whole;
  const split = splitIntoLanes(members, lanes.by, setting.clusters);
  if (split.size > MOST_LANES) return emptyPlan([tooManyLanes(split.size), ...whole.diagnostics]);
  return joinLanes(whole, new Map([...split].map(([lane, own]) => [lane, planOf(own)])));
}

/** Caps and percentages count within a lane. The diagnostics are the whole's, since a rule need not match in each. */
function joinLanes(whole: Plan, plans: ReadonlyMap<string, Plan>): Plan {
  const all = [...plans.values()];
  const waves = whole.waves.map((wave) => {
    const own = all.flatMap((plan) => plan.waves.filter(({ weight }) => weight === wave.weight));
    const most = (field: 'maxParallel' | 'maxFailures'): number =>
      own.length > 0 ? Math.max(...own.map((each) => each[field])) : wave[field];
    const placements = together(own.map((each) => each.placements));
    return { ...wave, maxParallel: most('maxParallel'), maxFailures: most('maxFailures'), placements };
  });
  const { diagnostics } = whole;
  const filledInScope = new Set(waves.filter(({ placements }) => placements.length > 0).map(({ weight }) => weight));
  return {
    ...whole,
    waves,
    leftOut: together(all.map(({ leftOut }) => leftOut)),
    lanes: new Map([...plans].map(([lane, plan]) => [lane, { ...plan, diagnostics, filledInScope }])),
  };
}

function tooManyLanes(count: number): Diagnostic {
  const message = `There are ${count.toLocaleString('en-US')} lanes, and the limit is 1,000. Choose a label with fewer values.`;
  return { severity: 'error', code: 'too-many-lanes', message };
}

/**
 * Puts each member in a wave or leaves it out. The order in which members are given does not matter, and no error
 * depends on `prospectOf`: a plan that is valid without it is valid in every rollout.
 */
function planParts(parts: readonly Part[], setting: Setting): Plan {
  const { clusters, endpoints } = setting;
  // A group's checks and notifications tell of all its sets.
  const everyone = setting.mayUse ? parts.flatMap(({ members }) => members) : [];
  const errors = inEach(parts, ({ config }) => [
    ...conflictingSettings(config.rules),
    ...(endpoints ? unknownEndpoints(config, endpoints) : []),
    ...forbiddenEndpoints(config, everyone, setting),
  ]);
  const obstacles = [
    ...tooManyMembers(parts),
    ...(clusters ? [] : inEach(parts, ({ config }) => clustersUnavailable(config))),
  ];
  if (obstacles.length > 0) return emptyPlan([...obstacles, ...errors]);

  const placed = parts.map((part) => {
    const members = part.members.toSorted(byName);
    return { ...part, members, ...placeSet(part.config, members, setting) };
  });
  const weights = new Set(placed.flatMap(({ byWeight }) => [...byWeight.keys()]));
  const wishesAt = (weight: number): Wish[] =>
    placed.flatMap(({ set, config, byWeight }) => (byWeight.has(weight) ? [{ ...wishOf(weight, config), set }] : []));
  const waves = [...weights]
    .sort((a, b) => a - b)
    .map((weight) => {
      const placements = together(placed.map(({ byWeight }) => byWeight.get(weight) ?? []));
      return { ...settingsOf(weight, placements.length, wishesAt(weight)), placements };
    });
  const leftOut = together(placed.map((part) => part.leftOut));

  const diagnostics = [
    ...errors,
    ...(parts.length > 1 ? conflictingSets(waves, wishesAt) : []),
    ...tooManyChecks(waves),
    ...inEach(placed, ({ config, members, matches, capped, leftByCaps, fallbacks }) => [
      ...(clusters ? unknownClusters(config, members, clusters) : []),
      ...ruleWarnings(config.rules, matches, clusters),
      ...diagnoseCaps(capped, waves, leftByCaps, clusters),
      ...diagnoseUnmatched(config, fallbacks, waves),
    ]),
    ...overruledWaitFor(waves, wishesAt),
    ...branchWarnings(waves),
  ].sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  const candidates = new Set(placed.flatMap(({ capped }) => capped.map(({ member }) => member.uid)));
  return { waves, leftOut, candidates, undecided: placed.flatMap(({ undecided }) => undecided), diagnostics };
}

function inEach<Own extends Part>(parts: readonly Own[], diagnose: (part: Own) => Diagnostic[]): Diagnostic[] {
  return parts.flatMap((part) => {
    const { set } = part;
    return set === undefined ? diagnose(part) : diagnose(part).map((diagnostic) => inSet(set, diagnostic));
  });
}

function together(lists: readonly Placement[][]): Placement[] {
  return lists.length > 1 ? lists.flat().sort((a, b) => byName(a.member, b.member)) : (lists[0] ?? []);
}

/** A plan that places nothing. */
export function emptyPlan(diagnostics: Diagnostic[]): Plan {
  return { waves: [], leftOut: [], candidates: new Set(), undecided: [], diagnostics };
}

function tooManyMembers(parts: readonly Part[]): Diagnostic[] {
  const count = parts.reduce((sum, { members }) => sum + members.length, 0);
  if (count <= MOST_MEMBERS) return [];
  const whole = parts.length > 1 ? 'group' : 'ApplicationSet';
  const message = `There are ${count.toLocaleString('en-US')} Applications, and the limit is 20,000. Split the ${whole}.`;
  return [{ severity: 'error', code: 'too-many-applications', message }];
}

export function planOfLane(plan: Plan, lane: string): Plan {
  if (!plan.lanes && lane === DEFAULT_LANE) return plan;
  return plan.lanes?.get(lane) ?? withoutMembers(plan);
}

const withoutMembers = memoised((plan: Plan): Plan => ({
  ...emptyPlan(plan.diagnostics),
  waves: plan.waves.map((wave) => ({ ...wave, placements: [] })),
}));
