import { RE2Set } from 're2js';
import type { Clusters } from '../argocd/clusters';
import type { Member } from '../argocd/member';
import type { Requirement, Rule, Selection } from '../config/config';

/** A set tries its patterns in one pass, but with many such as `.*-eu-.*` its automaton outgrows its memory. */
const PATTERNS_PER_SET = 10;

type Labels = Member['labels'];

/** A member, and the rules that match it, in their order. The first takes it, unless its cap leaves it. */
export interface Match {
  member: Member;
  rules: Rule[];
}

export function labelOf(labels: Labels, key: string): string | undefined {
  return Object.hasOwn(labels, key) ? labels[key] : undefined;
}

/** Whether a label's value, or its absence, meets a requirement. */
export function testFor({ operator, values }: Requirement): (value: string | undefined) => boolean {
  const listed = new Set<string | undefined>(values);
  switch (operator) {
    case 'In':
      return (value) => listed.has(value);
    case 'NotIn':
      return (value) => !listed.has(value);
    case 'Exists':
      return (value) => value !== undefined;
    case 'DoesNotExist':
      return (value) => value === undefined;
    case 'Gt':
    case 'Lt': {
      const bound = BigInt(values.join());
      return (value = '') =>
        /^-?\d+$/.test(value) && (operator === 'Gt' ? BigInt(value) > bound : BigInt(value) < bound);
    }
  }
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

/** Without `clusters` no cluster is known. `planWaves` gives an error for a configuration that needs them. */
export function selects(selection: Selection, clusters: Clusters | undefined): (member: Member) => boolean {
  const test = testForSelection(selection);
  return ({ labels, destination }) => test(labels, clusters?.(destination)?.labels);
}

/** Gives the indexes of the patterns that match a whole name. */
export function matcherFor(patterns: readonly string[]): (name: string) => number[] {
  const sets: RE2Set[] = [];
  for (let first = 0; first < patterns.length; first += PATTERNS_PER_SET) {
    const set = new RE2Set(RE2Set.ANCHOR_BOTH);
    for (const pattern of patterns.slice(first, first + PATTERNS_PER_SET)) set.add(pattern);
    sets.push(set);
  }
  return (name) => {
    const found: number[] = [];
    sets.forEach((set, number) => {
      for (const index of set.match(name)) found.push(number * PATTERNS_PER_SET + index);
    });
    return found;
  };
}

export function matchRules(rules: readonly Rule[], members: readonly Member[], clusters?: Clusters): Match[] {
  const tested = rules.map((rule) => ({ rule, test: testForSelection(rule) }));
  const byName = tested.filter(({ rule }) => rule.matches !== undefined);
  const anyName = tested.filter(({ rule }) => rule.matches === undefined);
  const matchName = matcherFor(byName.map(({ rule }) => rule.matches ?? ''));
  return members.map((member) => {
    const clusterLabels = clusters?.(member.destination)?.labels;
    const matching = matchName(member.name)
      .flatMap((index) => byName[index] ?? [])
      .concat(anyName)
      .filter(({ test }) => test(member.labels, clusterLabels));
    return { member, rules: matching.map(({ rule }) => rule).sort((a, b) => a.position - b.position) };
  });
}

/** `rule 2 (prod)` */
export function nameOfRule({ position, name }: Rule): string {
  return name === undefined ? `rule ${position}` : `rule ${position} (${name})`;
}
