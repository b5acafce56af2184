import type { Member } from '../../argocd/application/member';
import { listed } from '../../common/text';
import { POLICY_ANNOTATION, type Config, type Diagnostic, type Place, type WaveOptions } from '../../config/config';
import { describeSome, diagnosticAt, nearest, quoted } from '../../config/diagnostics';
import { nameOfRule } from '../placement/matching';
import type { Setting, Wave } from '../placement/plan';

/** A rollout stores each wave with its checks, so those of the policy are stored once for every wave. */
const MOST_CHECKS = 1000;
const MOST_QUERY_TEXT = 200_000;

interface Use {
  endpoint: string;
  by: string;
  /** None for the policy. */
  place?: Place;
}

export function unknownEndpoints(config: Config, known: ReadonlySet<string>): Diagnostic[] {
  return aboutUses(config, { code: 'unknown-endpoint' }, ({ endpoint }) =>
    known.has(endpoint)
      ? undefined
      : () => `names the unknown endpoint ${quoted(endpoint)}. ${fixFor(endpoint, known)}`,
  );
}

export function forbiddenEndpoints(
  config: Config,
  members: readonly Member[],
  { endpoints, mayUse }: Setting,
): Diagnostic[] {
  if (!mayUse) return [];
  const projects = new Map(members.map(({ project, namespace }) => [project, namespace]));
  return aboutUses(config, { code: 'endpoint-not-allowed' }, ({ endpoint }) => {
    const others = [...projects].flatMap(([project, namespace]) =>
      mayUse(endpoint, namespace, project) ? [] : project,
    );
    if (others.length === 0 || !endpoints?.has(endpoint)) return undefined;
    return () =>
      `names the endpoint ${quoted(endpoint)}, which is not meant for the project ${listed(others.sort())}. ` +
      "Ask the operator to add that to the endpoint's projects. Outside Argo CD's namespace, the project's sourceNamespaces must also have this one.";
  });
}

/** A check that cannot be asked must not be passed over. A notification that cannot be sent stops nothing. */
function aboutUses(
  { rules, policy }: Config,
  { code }: Pick<Diagnostic, 'code'>,
  faultOf: (use: Use) => (() => string) | undefined,
): Diagnostic[] {
  const checks: Use[] = [
    ...rules.flatMap((rule) =>
      usesIn(rule).map((use) => ({ ...use, by: `${use.by} of ${nameOfRule(rule)}`, place: rule.place })),
    ),
    ...usesIn(policy),
  ];
  const describe = (uses: Use[], severity: Diagnostic['severity'], effect: string): Diagnostic[] =>
    describeSome(
      uses.flatMap((use) => {
        const fault = faultOf(use);
        return fault ? { ...use, fault } : [];
      }),
      ({ by, place, fault }) => {
        const text = `${by} ${fault()}${effect}`;
        if (place) return diagnosticAt(place, severity, code, text);
        return { severity, code, message: `${POLICY_ANNOTATION}: ${text}`, annotation: POLICY_ANNOTATION };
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
