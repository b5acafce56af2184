import type { Clusters } from '../../argocd/clusters';
import type { Diagnostic, Rule } from '../../config/config';
import { describeSome, diagnosticAt, quoted } from '../../config/diagnostics';
import { looksLikeGlob, patternForGlob } from '../../config/pattern';
import { isCapped, reachOf } from '../placement/caps';
import { nameOfRule, type Match } from '../placement/matching';
import { nearMiss } from './near-miss';

/** Warns of rules that probably do not do what their author meant. */
export function ruleWarnings(rules: readonly Rule[], matches: readonly Match[], clusters?: Clusters): Diagnostic[] {
  const reached = new Set<Rule>();
  const examples = new Map<Rule, Match>();
  for (const match of matches) {
    for (const rule of reachOf(match)) reached.add(rule);
    for (const rule of match.rules) if (!examples.has(rule)) examples.set(rule, match);
  }
  const idle = rules.filter((rule) => !reached.has(rule));
  const shadowed = idle.flatMap((rule) => {
    const cause = shadowOn(rule, rules, examples.get(rule));
    return cause === undefined ? [] : [{ rule, cause }];
  });
  const members = matches.map(({ member }) => member);
  const unmatching = members.length > 0 ? idle.filter((rule) => !examples.has(rule)) : [];

  return [
    ...describeSome(
      rules.filter(({ matches: pattern = '' }) => looksLikeGlob(pattern)),
      (rule) => {
        const { matches: glob = '' } = rule;
        const text = `has ${quoted(glob)}, which looks like a glob but is read as a regular expression.`;
        return warning(rule, 'glob-pattern', `${text} Did you mean ${quoted(patternForGlob(glob))}?`);
      },
    ),
    ...describeSome(unmatching, (rule) =>
      warning(rule, 'rule-matches-nothing', `matches nothing. ${nearMiss(rule, members, clusters)}`),
    ),
    ...describeSome(shadowed, ({ rule, cause }) =>
      warning(
        rule,
        'rule-shadowed',
        `is shadowed: ${cause}. The first rule that matches wins, so move it up or remove it.`,
      ),
    ),
  ];
}

function shadowOn(rule: Rule, rules: readonly Rule[], example: Match | undefined): string | undefined {
  const catchAll = rules.find(takesAll);
  if (catchAll && catchAll.position < rule.position) return `${nameOfRule(catchAll)} takes everything before it`;
  // A last rule for whatever is left is a precaution, and it is no fault if nothing is.
  const winner = example && reachOf(example).at(-1);
  if (!example || !winner || takesAll(rule)) return undefined;
  return `earlier rules take all that it matches, as ${nameOfRule(winner)} takes ${example.member.name}`;
}

function takesAll(rule: Rule): boolean {
  const { matches = '.*', requirements, clusters } = rule;
  return /^\^?\.[*+]\$?$/.test(matches) && requirements.length === 0 && !clusters && !isCapped(rule);
}

function warning(rule: Rule, code: string, text: string): Diagnostic {
  return diagnosticAt(rule.place, 'warning', code, `${nameOfRule(rule)} ${text}`);
}
