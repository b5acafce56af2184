import type { Clusters } from '../argocd/clusters';
import type { Member } from '../argocd/member';
import type { Amount, Rule } from '../config/config';
import { labelOf, type Match } from './matching';
import type { Prospect, Setting } from './plan';
import { countOf } from './settings';

const KNOWN_TO_CHANGE: readonly Prospect['is'][] = ['failed', 'unproved', 'changing'];
const FILLING_ORDER: readonly Prospect['is'][] = [...KNOWN_TO_CHANGE, 'doubtful', 'setAside'];
const CHANGING: Prospect = { is: 'changing' };

interface Candidate {
  member: Member;
  labels: Member['labels'];
  prospect: Prospect;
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
  const candidates: Candidate[] = [];
  const pools = new Map<Rule, Candidate[]>(rules.map((rule) => [rule, []]));
  for (const match of matches) {
    if (!isCapped(match.rules[0])) continue;
    const { member } = match;
    const candidate = { member, labels: spreadLabelsOf(member, clusters), prospect: prospectOf?.(member) ?? CHANGING };
    candidates.push(candidate);
    for (const rule of reachOf(match)) pools.get(rule)?.push(candidate);
  }

  const undecided = new Set<Candidate>();
  for (const [rule, pool] of pools) {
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

function shareOf(
  { weight, spreadBy }: Rule,
  cap: Amount,
  left: readonly Candidate[],
): { taken: Candidate[]; undecided?: Candidate[] } {
  const allowed = left.filter(({ prospect: { floor = weight } }) => floor <= weight);
  const classes = grouped(allowed, ({ prospect }) => prospect.is);
  const thatAre = (is: Prospect['is']): Candidate[] => classes.get(is) ?? [];
  const changing = KNOWN_TO_CHANGE.reduce((sum, is) => sum + thatAre(is).length, 0);
  const places = countOf(cap, changing, 1);
  const valueOf = ({ labels }: Candidate): string | undefined => spreadBy && labelOf(labels, spreadBy);

  let taken: Candidate[] = [];
  for (const is of FILLING_ORDER) {
    if (taken.length === places) break;
    taken = taken.concat(inTurn(thatAre(is), places - taken.length, taken, valueOf));
  }
  const isUndecided = changing === 0 && thatAre('doubtful').length > places;
  return { taken: taken.concat(thatAre('unchanged')), undecided: isUndecided ? thatAre('doubtful') : [] };
}

/** Gives each spare place to the value that has the fewest so far, and of those to the first. */
function inTurn(
  waiting: readonly Candidate[],
  spare: number,
  taken: readonly Candidate[],
  valueOf: (candidate: Candidate) => string | undefined,
): readonly Candidate[] {
  if (waiting.length <= spare) return waiting;
  const takenByValue = grouped(taken, valueOf);
  const queues = grouped(waiting, valueOf);
  const rounds: Candidate[][] = [];
  // Sorting puts undefined, which stands for those without the label, last.
  for (const value of [...queues.keys()].sort()) {
    const start = takenByValue.get(value)?.length ?? 0;
    queues
      .get(value)
      ?.slice(0, spare)
      .forEach((candidate, index) => (rounds[start + index] ??= []).push(candidate));
  }
  return rounds.flat().slice(0, spare);
}

function grouped<Key>(candidates: readonly Candidate[], keyOf: (candidate: Candidate) => Key): Map<Key, Candidate[]> {
  const groups = new Map<Key, Candidate[]>();
  for (const candidate of candidates) {
    const key = keyOf(candidate);
    const group = groups.get(key);
    if (group) group.push(candidate);
    else groups.set(key, [candidate]);
  }
  return groups;
}
