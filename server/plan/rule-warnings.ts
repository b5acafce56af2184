import type { Diagnostic, Rule } from '../config/config';
import { describeSome, diagnosticAt, quoted } from '../config/diagnostics';
import { looksLikeGlob, patternForGlob } from '../config/pattern';
import { nameOfRule, type Match } from './matching';
import { nearMiss } from './near-miss';

/** Warns of rules that probably do not do what their author meant. */
export function ruleWarnings(rules: readonly Rule[], matches: readonly Match[]): Diagnostic[] {
  const taking = new Set<Rule | undefined>();
  const examples = new Map<Rule, Match>();
  for (const match of matches) {
    taking.add(match.rules[0]);
    for (const rule of match.rules) if (!examples.has(rule)) examples.set(rule, match);
  }
  const idle = rules.filter((rule) => !taking.has(rule));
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
      warning(rule, 'rule-matches-nothing', `matches nothing. ${nearMiss(rule, members)}`),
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
  const [winner] = example?.rules ?? [];
  if (!example || !winner || takesAll(rule)) return undefined;
  return `earlier rules take all that it matches, as ${nameOfRule(winner)} takes ${example.member.name}`;
}

function takesAll({ matches = '.*', requirements }: Rule): boolean {
  return /^\^?\.[*+]\$?$/.test(matches) && requirements.length === 0;
}

function warning(rule: Rule, code: string, text: string): Diagnostic {
  return diagnosticAt(rule.place, 'warning', code, `${nameOfRule(rule)} ${text}`);
}
