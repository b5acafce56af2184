import type { Clusters } from '../../argocd/clusters';
import type { Diagnostic, Rule } from '../../config/config';
import { describeSome, diagnosticAt, nearest } from '../../config/diagnostics';
import { labelOf } from '../../config/labels';
import { reachOf, spreadLabelsOf } from '../placement/caps';
import { nameOfRule, type Match } from '../placement/matching';
import { about } from '../placement/naming';
import type { Placement, Wave } from '../placement/plan';

/** `capped` are the matches whose first rule has a cap, and `leftOut` those of them that no rule took. */
export function diagnoseCaps(
  capped: readonly Match[],
  waves: readonly Wave[],
  leftOut: readonly Placement[],
  clusters: Clusters | undefined,
): Diagnostic[] {
  const reaches = capped.map((match) => ({ member: match.member, rules: reachOf(match) }));
  return [
    ...fallsAhead(reaches),
    ...about(
      leftOut,
      'warning',
      'left-by-cap',
      (names) =>
        `${names}: left out, because maxTargets leaves no place and no later rule matches. ` +
        'For a rollout that reaches them all, add a rule without maxTargets.',
    ),
    ...missingSpreadLabels(reaches, clusters),
    ...emptyWaves(reaches, waves),
  ];
}

/** Whom a cap leaves differs from one rollout to the next, so it is enough that a member could fall. */
function fallsAhead(reaches: readonly Match[]): Diagnostic[] {
  const falls = new Map<Rule, { to: Rule; name: string }>();
  for (const { member, rules } of reaches) {
    rules.forEach((from, index) => {
      const to = rules[index + 1];
      if (to && to.weight < from.weight && !falls.has(from)) falls.set(from, { to, name: member.name });
    });
  }
  return describeSome([...falls], ([from, { to, name }]) => {
    const text =
      `what ${nameOfRule(from)} leaves over maxTargets falls to ${nameOfRule(to)}, whose weight is lower ` +
      `(${to.weight} < ${from.weight}), so ${name} could go ahead of its own canary. ` +
      `Give rule ${to.position} a weight of ${from.weight} or more, or keep the two from matching the same Applications.`;
    return { ...diagnosticAt(from.place, 'error', 'falls-ahead', text), applications: [name] };
  });
}

function missingSpreadLabels(reaches: readonly Match[], clusters: Clusters | undefined): Diagnostic[] {
  const isLabelled = new Map<Rule, boolean>();
  for (const { member, rules } of reaches) {
    const labels = spreadLabelsOf(member, clusters);
    for (const rule of rules) {
      if (rule.spreadBy === undefined || isLabelled.get(rule)) continue;
      isLabelled.set(rule, labelOf(labels, rule.spreadBy) !== undefined);
    }
  }
  const unspread = [...isLabelled].flatMap(([rule, labelled]) => (labelled ? [] : [rule]));
  return describeSome(unspread, (rule) => {
    const { spreadBy: key = '' } = rule;
    const keys = reaches
      .filter(({ rules }) => rules.includes(rule))
      .flatMap(({ member }) => Object.keys(spreadLabelsOf(member, clusters)));
    const meant = nearest(key, new Set(keys));
    const cause = clusters ? 'nor does the cluster of any' : 'and cluster Secrets are not read';
    const fix = meant === undefined ? "Set it in the template's labels." : `Did you mean ${meant}?`;
    const text = `${nameOfRule(rule)} spreads nothing: no candidate has the label ${key}, ${cause}. ${fix}`;
    return diagnosticAt(rule.place, 'warning', 'nothing-to-spread', text);
  });
}

/** A wave that is empty because its rules are shadowed or match nothing has a warning that says so. */
function emptyWaves(reaches: readonly Match[], waves: readonly Wave[]): Diagnostic[] {
  const reached = new Set<number>();
  for (const { rules } of reaches) for (const { weight } of rules) reached.add(weight);
  return describeSome(
    waves.filter(({ weight, placements }) => placements.length === 0 && reached.has(weight)),
    ({ name }) => ({
      severity: 'info',
      code: 'empty-wave',
      message: `${name} is empty and is passed: once maxTargets is applied, no Application is left for it.`,
    }),
  );
}
