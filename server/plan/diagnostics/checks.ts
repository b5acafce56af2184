import { listed } from '../../common/text';
import { POLICY_ANNOTATION, type Config, type Diagnostic, type Place, type WaveOptions } from '../../config/config';
import { describeSome, diagnosticAt, nearest, quoted } from '../../config/diagnostics';
import { nameOfRule } from '../placement/matching';
import type { Wave } from '../placement/plan';

/** A rollout stores each wave with its checks, so those of the policy are stored once for every wave. */
const MOST_CHECKS = 1000;
const MOST_QUERY_TEXT = 200_000;

interface Use {
  endpoint: string;
  by: string;
  /** None for the policy. */
  place?: Place;
}

/** A check that cannot be asked must not be passed over. A notification that cannot be sent stops nothing. */
export function unknownEndpoints({ rules, policy }: Config, known: ReadonlySet<string>): Diagnostic[] {
  const checks: Use[] = [
    ...rules.flatMap((rule) =>
      usesIn(rule).map((use) => ({ ...use, by: `${use.by} of ${nameOfRule(rule)}`, place: rule.place })),
    ),
    ...usesIn(policy),
  ];
  const describe = (uses: Use[], severity: Diagnostic['severity'], effect: string): Diagnostic[] =>
    describeSome(
      uses.filter(({ endpoint }) => !known.has(endpoint)),
      ({ endpoint, by, place }) => {
        const text = `${by} names the unknown endpoint ${quoted(endpoint)}. ${fixFor(endpoint, known)}${effect}`;
        if (place) return diagnosticAt(place, severity, 'unknown-endpoint', text);
        const message = `${POLICY_ANNOTATION}: ${text}`;
        return { severity, code: 'unknown-endpoint', message, annotation: POLICY_ANNOTATION };
      },
    );
  const notified = (policy.notify ?? []).map((endpoint) => ({ endpoint, by: 'notify' }));
  return [...describe(checks, 'error', ''), ...describe(notified, 'warning', ' Rollouts go on without telling it.')];
}

function usesIn(options: WaveOptions): Use[] {
  return (['before', 'after'] as const).flatMap((by) => (options[by] ?? []).map(({ endpoint }) => ({ endpoint, by })));
}

function fixFor(endpoint: string, known: ReadonlySet<string>): string {
  const names = [...known].sort();
  const meant = nearest(endpoint, names);
  if (meant !== undefined) return `Did you mean ${quoted(meant)}?`;
  const fix = "Ask the operator to add it to the backend's configuration (--config)";
  const guess = nearest(endpoint, names, Infinity);
  if (guess === undefined) return `${fix}, which names none.`;
  return `The nearest known one is ${quoted(guess)}. ${fix}, which names ${listed(names, 5)}.`;
}

export function tooManyChecks(waves: readonly Wave[]): Diagnostic[] {
  const checks = waves.flatMap(({ before, after }) => [...before, ...after]);
  const text = checks.reduce((sum, check) => sum + (check.kind === 'prometheus' ? check.query.length : 0), 0);
  if (checks.length <= MOST_CHECKS && text <= MOST_QUERY_TEXT) return [];
  const message =
    `The waves have ${checks.length.toLocaleString('en-US')} checks in all, with ${text.toLocaleString('en-US')} ` +
    'characters of queries, and the limits are 1,000 and 200,000. A check in the policy counts once for every wave: ' +
    'move it to the rules that need it, or use fewer waves.';
  return [{ severity: 'error', code: 'too-many-checks', message }];
}
