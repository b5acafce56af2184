import { RE2Set } from 're2js';
import type { Member } from '../argocd/member';
import type { Requirement, Rule } from '../config/config';

/** A set tries its patterns in one pass, but with many such as `.*-eu-.*` its automaton outgrows its memory. */
const PATTERNS_PER_SET = 10;

type Labels = Member['labels'];

/** A member, and the rules that match it, in their order. The first takes it. */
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

export function matchRules(rules: readonly Rule[], members: readonly Member[]): Match[] {
  const tested = rules.map((rule) => ({
    rule,
    tests: rule.requirements.map((requirement) => ({ key: requirement.key, test: testFor(requirement) })),
  }));
  const byName = tested.filter(({ rule }) => rule.matches !== undefined);
  const anyName = tested.filter(({ rule }) => rule.matches === undefined);
  const matchName = matcherFor(byName.map(({ rule }) => rule.matches ?? ''));
  return members.map((member) => ({
    member,
    rules: matchName(member.name)
      .flatMap((index) => byName[index] ?? [])
      .concat(anyName)
      .filter(({ tests }) => tests.every(({ key, test }) => test(labelOf(member.labels, key))))
      .map(({ rule }) => rule)
      .sort((a, b) => a.position - b.position),
  }));
}

/** `rule 2 (prod)` */
export function nameOfRule({ position, name }: Rule): string {
  return name === undefined ? `rule ${position}` : `rule ${position} (${name})`;
}
