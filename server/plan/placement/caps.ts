import type { Member } from '../../argocd/application/member';
import type { Clusters } from '../../argocd/clusters';
import { append } from '../../common/lists';
import { byName } from '../../common/text';
import type { Amount, Rule } from '../../config/config';
import { labelOf } from '../../config/labels';
import type { Match } from './matching';
import type { Prospect, Setting } from './plan';
import { countOf } from './settings';

const KNOWN_TO_CHANGE: readonly Prospect['is'][] = ['failed', 'unproved', 'changing'];
const FILLING_ORDER: readonly Prospect['is'][] = [...KNOWN_TO_CHANGE, 'doubtful', 'setAside'];
const CHANGING: Prospect = { is: 'changing' };

interface Candidate {
  member: Member;
  labels: Member['labels'];
  prospect: Prospect;
  reach: Rule[];
  takenBy?: Rule;
}

export interface Filling {
  /** The rule that takes each member whose first rule has a cap. None if the caps leave it out. */
  takers: Map<Member, Rule | undefined>;
  undecided: Member[];
}

export function isCapped(rule: Rule | undefined): boolean {
  return rule?.maxTargets !== undefined;
}

/** The rules that could take a member: those that match it, up to the first without a cap. */
export function reachOf({ rules }: Match): Rule[] {
  const last = rules.findIndex((rule) => !isCapped(rule));
  return last < 0 ? rules : rules.slice(0, last + 1);
}

/** What `spreadBy` goes by: the Application's labels, over those of its cluster. */
export function spreadLabelsOf({ labels, destination }: Member, clusters: Clusters | undefined): Member['labels'] {
  return { ...clusters?.(destination)?.labels, ...labels };
}

/** Goes through the rules in order, and lets each take its share of what is left. `matches` are by name. */
export function fillCaps(rules: readonly Rule[], matches: readonly Match[], setting: Setting): Filling {
  const { clusters, prospectOf } = setting;
  const candidates = matches
    .filter((match) => isCapped(match.rules[0]))
    .map((match): Candidate => {
      const { member } = match;
      const prospect = prospectOf?.(member) ?? CHANGING;
      return { member, labels: spreadLabelsOf(member, clusters), prospect, reach: reachOf(match) };
    });

  const undecided = new Set<Candidate>();
  for (const [rule, pool] of poolsOf(rules, candidates)) {
    const left = pool.filter(({ takenBy }) => !takenBy);
    const share = rule.maxTargets ? shareOf(rule, rule.maxTargets, left) : { taken: left };
    for (const candidate of share.taken) candidate.takenBy = rule;
    for (const candidate of share.undecided ?? []) undecided.add(candidate);
  }
  return {
    takers: new Map(candidates.map(({ member, takenBy }) => [member, takenBy])),
    undecided: candidates.filter((candidate) => undecided.has(candidate)).map(({ member }) => member),
  };
}

/** The candidates that could come to each rule, by the value that it spreads by and then by name. */
function poolsOf(rules: readonly Rule[], candidates: readonly Candidate[]): Map<Rule, Candidate[]> {
  const pools = new Map<Rule, Candidate[]>(rules.map((rule) => [rule, []]));
  // One sort serves all the rules that spread by one label.
  for (const key of new Set(rules.map(({ spreadBy }) => spreadBy))) {
    // No label value starts with "~", so those without the label come last.
    const sortable = candidates.map((candidate) => ({ candidate, name: valueOf(candidate, key) ?? '~' }));
    for (const { candidate } of sortable.sort(byName)) {
      for (const rule of candidate.reach) if (rule.spreadBy === key) pools.get(rule)?.push(candidate);
    }
  }
  return pools;
}

function valueOf({ labels }: Candidate, spreadBy: string | undefined): string | undefined {
  return spreadBy && labelOf(labels, spreadBy);
}

function shareOf(rule: Rule, cap: Amount, left: readonly Candidate[]): { taken: Candidate[]; undecided?: Candidate[] } {
  const { weight, spreadBy } = rule;
  const allowed = left.filter(
    ({ prospect: { floor = weight }, reach }) => floor <= weight || (floor < Infinity && reach.at(-1) === rule),
  );
  const classes = grouped(allowed, ({ prospect }) => prospect.is);
  const thatAre = (is: Prospect['is']): Candidate[] => classes.get(is) ?? [];
  const changing = KNOWN_TO_CHANGE.reduce((sum, is) => sum + thatAre(is).length, 0);
  const places = countOf(cap, changing, 1);

  let taken: Candidate[] = [];
  for (const is of FILLING_ORDER) {
    if (taken.length === places) break;
    taken = taken.concat(inTurn(thatAre(is), places - taken.length, taken, spreadBy));
  }
  const isUndecided = changing === 0 && thatAre('doubtful').length > places;
  return { taken: taken.concat(thatAre('unchanged')), undecided: isUndecided ? thatAre('doubtful') : [] };
}

/** Gives each spare place to the value that has the fewest so far, and of those to the first. `waiting` is by value. */
function inTurn(
  waiting: readonly Candidate[],
  spare: number,
  taken: readonly Candidate[],
  spreadBy: string | undefined,
): readonly Candidate[] {
  if (waiting.length <= spare) return waiting;
  const takenByValue = grouped(taken, (candidate) => valueOf(candidate, spreadBy));
  const rounds: Candidate[][] = [];
  let run: { value?: string; round: number } | undefined;
  for (const candidate of waiting) {
    const value = valueOf(candidate, spreadBy);
    if (!run || run.value !== value) run = { value, round: takenByValue.get(value)?.length ?? 0 };
    if (run.round < taken.length + spare) (rounds[run.round++] ??= []).push(candidate);
  }
  return rounds.flat().slice(0, spare);
}

function grouped<Key>(candidates: readonly Candidate[], keyOf: (candidate: Candidate) => Key): Map<Key, Candidate[]> {
  const groups = new Map<Key, Candidate[]>();
  for (const candidate of candidates) append(groups, keyOf(candidate), candidate);
  return groups;
}
