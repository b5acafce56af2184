import { RE2Set } from 're2js';
import type { Member } from '../../argocd/application/member';
import type { Clusters } from '../../argocd/clusters';
import type { Requirement, Rule, Selection } from '../../config/config';
import { labelOf, testFor } from '../../config/labels';
import { literalIn } from '../../config/pattern';

/** A set tries its patterns in one pass, but with many such as `.*-eu-.*` its automaton outgrows its memory. */
const PATTERNS_PER_SET = 10;

type Labels = Member['labels'];

/** A member, and the rules that match it, in their order. The first takes it, unless its cap leaves it. */
export interface Match {
  member: Member;
  rules: Rule[];
}

function testForAll(requirements: readonly Requirement[]): (labels: Labels) => boolean {
  const tests = requirements.map((requirement) => ({ key: requirement.key, test: testFor(requirement) }));
  return (labels) => tests.every(({ key, test }) => test(labelOf(labels, key)));
}

/** A cluster that is not known has no labels to judge, so it meets no selector: not even NotIn, or an empty one. */
function testForSelection(selection: Selection): (labels: Labels, clusterLabels: Labels | undefined) => boolean {
  const fits = testForAll(selection.requirements);
  if (!selection.clusters) return fits;
  const clusterFits = testForAll(selection.clusters);
  return (labels, clusterLabels) => clusterLabels !== undefined && fits(labels) && clusterFits(clusterLabels);
}

/** Without `clusters` no cluster is known. `planScope` gives an error for a configuration that needs them. */
export function selects(selection: Selection, clusters: Clusters | undefined): (member: Member) => boolean {
  const test = testForSelection(selection);
  return ({ labels, destination }) => test(labels, clusters?.(destination)?.labels);
}

/** Gives the indexes of the patterns that match a whole name. */
export function matcherFor(patterns: readonly string[]): (name: string) => number[] {
  // A short literal is in most names, so those share as few batches as they can.
  const sorted = patterns
    .map((pattern, index) => ({ pattern, index, literal: literalIn(pattern) }))
    .sort((a, b) => a.literal.length - b.literal.length);
  const batches: { own: typeof sorted; set: RE2Set; literals: RegExp }[] = [];
  for (let first = 0; first < sorted.length; first += PATTERNS_PER_SET) {
    const own = sorted.slice(first, first + PATTERNS_PER_SET);
    const set = new RE2Set(RE2Set.ANCHOR_BOTH);
    for (const { pattern } of own) set.add(pattern);
    // A native search for plain text cannot backtrack far, and spares most names the slower automaton.
    batches.push({ own, set, literals: new RegExp(own.map(({ literal }) => literal).join('|')) });
  }
  return (name) => {
    const found: number[] = [];
    for (const { own, set, literals } of batches) {
      if (literals.test(name)) for (const place of set.match(name)) found.push(own[place]?.index ?? -1);
    }
    return found.sort((a, b) => a - b);
  };
}

interface Tested {
  rule: Rule;
  test: ReturnType<typeof testForSelection>;
}

/** Gives the rules that labels could meet. A rule with an `In` is looked up by that label's value. */
function shortlistFor(rules: readonly Tested[]): (labels: Labels) => Tested[] {
  const always: Tested[] = [];
  const byKey = new Map<string, Map<string | undefined, Tested[]>>();
  for (const tested of rules) {
    const needed = tested.rule.requirements.find(({ operator }) => operator === 'In');
    if (needed) {
      const byValue = byKey.get(needed.key) ?? new Map<string | undefined, Tested[]>();
      byKey.set(needed.key, byValue);
      for (const value of new Set(needed.values)) byValue.set(value, [...(byValue.get(value) ?? []), tested]);
    } else {
      always.push(tested);
    }
  }
  return (labels) => {
    const shortlist = [...always];
    byKey.forEach((byValue, key) => shortlist.push(...(byValue.get(labelOf(labels, key)) ?? [])));
    return shortlist;
  };
}

export function matchRules(rules: readonly Rule[], members: readonly Member[], clusters?: Clusters): Match[] {
  const tested = rules.map((rule) => ({ rule, test: testForSelection(rule) }));
  const byName = tested.filter(({ rule }) => rule.matches !== undefined);
  const matchName = matcherFor(byName.map(({ rule }) => rule.matches ?? ''));
  const shortlist = shortlistFor(tested.filter(({ rule }) => rule.matches === undefined));
  return members.map((member) => {
    const { name, labels, destination } = member;
    const clusterLabels = clusters?.(destination)?.labels;
    const matching: Rule[] = [];
    const consider = (candidate: Tested | undefined): void => {
      if (candidate?.test(labels, clusterLabels)) matching.push(candidate.rule);
    };
    for (const index of matchName(name)) consider(byName[index]);
    shortlist(labels).forEach(consider);
    return { member, rules: matching.sort((a, b) => a.position - b.position) };
  });
}

/** `rule 2 (prod)` */
export function nameOfRule({ position, name }: Rule): string {
  return name === undefined ? `rule ${position}` : `rule ${position} (${name})`;
}
