import { trimApplicationSet, type AppSet, type Conversion } from '../argocd/application-set/set';
import type { ApplicationSet } from '../argocd/objects';
import { flagAt, listAt, textAt, valueAt, type Path } from '../common/fields';
import type { Requirement } from '../config/config';
import { quoted } from '../config/diagnostics';
import { labelKey, matchExpressions } from '../config/parse/selector';
import { DEFAULT_TIMEOUT } from '../plan/placement/settings';
import { autoSyncWarnings } from './auto-sync';
import { retryWarnings } from './retries';
import { shapeErrors, stepsShape } from './shape';
import { syncPolicyPaths, TEMPLATE_PATCH } from './templates';
import { annotationTexts, warning, type Finding, type Translation } from './translation';

export const STRATEGY = ['spec', 'strategy'];
const STEPS = [...STRATEGY, 'rollingSync', 'steps'];

type Expression = Omit<Requirement, 'values'> & Partial<Requirement>;
type Warn = (code: string, path: Path, message: string) => void;

/** Without a step, Argo CD treats a RollingSync set as any other. */
export function hasSteps(set: unknown): boolean {
  return textAt(set, [...STRATEGY, 'type']) === 'RollingSync' && listAt(set, STEPS).length > 0;
}

export function idleStrategyWarnings(set: unknown): Finding[] {
  if (textAt(set, [...STRATEGY, 'type']) !== 'RollingSync' && valueAt(set, STEPS) === undefined) return [];
  const text =
    'Argo CD orders nothing here: that takes strategy.type: RollingSync and a list of at least one step. ' +
    'The strategy is left as it is.';
  return [warning('idle-strategy', STRATEGY, text)];
}

/** Never throws, whatever the set holds. */
export function convertSteps(set: unknown): Conversion | undefined {
  if (!hasSteps(set)) return undefined;
  const translation = translateSteps(set);
  const findings = [...translation.findings, ...autoSyncWarnings(set), ...retryWarnings(set, DEFAULT_TIMEOUT)];
  const diagnostics = findings.map(({ severity, code, message }) => ({ severity, code, message }));
  return { ...annotationTexts(translation), diagnostics };
}

/** The rules select what Argo CD really selects, which is not always what a step seems to say. */
export function translateSteps(set: unknown): Translation {
  const findings = shapeErrors(stepsShape, set, STEPS);
  const rules = listAt(set, STEPS).flatMap((step, index) => {
    const from = [...STEPS, index];
    const warn: Warn = (code, path, message) => {
      findings.push(warning(code, [...from, ...path], `Step ${index + 1} ${message}`));
    };
    const expressions = listAt(step, ['matchExpressions']).map((expression, position) =>
      translateExpression(expression, ['matchExpressions', position], warn),
    );
    if (expressions.includes(false)) {
      warn('step-dropped', [], 'can select no Application, so it gets no rule.');
      return [];
    }
    const kept = expressions.filter((each) => each !== true);
    const selection = kept.length > 0 ? { matchExpressions: kept } : {};
    return [{ from, fields: { weight: index + 1, ...selection, ...translateMaxUpdate(step, warn) } }];
  });
  const dormantPrune = dormantPruneWarnings(set);
  const deletion = deletionWarnings(set);
  return {
    rules,
    policy: {
      unmatched: 'never',
      ...(dormantPrune.length > 0 && { prune: false }),
      ...(deletion.length > 0 && { deletion: 'reverse' }),
    },
    findings: [...findings, ...dormantPrune, ...selfHealWarnings(set), ...deletion],
  };
}

/** A boolean stands for an expression that holds for every Application, or for none. */
function translateExpression(expression: unknown, path: Path, warn: Warn): Expression | boolean {
  const key = textAt(expression, ['key']) ?? '';
  const operator = textAt(expression, ['operator']) ?? '';
  if (!labelKey.safeParse(key).success) {
    warn('impossible-label', path, `tests the key ${quoted(key)}, which no label can have, so it counts as absent.`);
    return operator !== 'In';
  }
  if (operator !== 'In' && operator !== 'NotIn') {
    if (operator !== 'DoesNotExist') {
      const effect = `RollingSync knows only In and NotIn, and takes it to mean that ${key} is absent`;
      const text = `has the operator ${quoted(operator)}. ${effect}. The rule says DoesNotExist: is that meant?`;
      warn('unknown-operator', path, text);
    }
    return { key, operator: 'DoesNotExist' };
  }
  const values = listAt(expression, ['values']).flatMap((_, index) => {
    const value = textAt(expression, ['values', index]) ?? '';
    if (matchExpressions.safeParse({ key, operator, values: [value] }).success) return [value];
    warn('impossible-label', path, `lists the value ${quoted(value)}, which no label can have, so it is left out.`);
    return [];
  });
  return values.length > 0 ? { key, operator, values } : operator === 'NotIn';
}

function translateMaxUpdate(step: unknown, warn: Warn): { maxParallel?: number | string; approval?: true } {
  const path = ['maxUpdate'];
  const written = valueAt(step, path);
  if (written === undefined) return {};
  if (written === '0%' || (typeof written === 'number' && written <= 0)) {
    const before = 'so people sync its Applications by hand, each when they choose';
    const after = 'Its rule has approval: true, and one approval syncs them all. Add maxParallel to pace them.';
    warn('manual-step', path, `has maxUpdate: ${written}, ${before}. ${after}`);
    return { approval: true };
  }
  if (typeof written === 'number') return { maxParallel: written };
  const text = textAt(step, path) ?? '';
  const percent = /^\+?\d+%$/.test(text) ? parseInt(text, 10) : 0;
  if (percent > 0) return { maxParallel: `${Math.min(percent, 100)}%` };
  const cause = 'which RollingSync reads as 1: a count takes no quotes, and a percentage is whole';
  warn('odd-max-update', path, `has maxUpdate: ${quoted(text)}, ${cause}. Its rule has maxParallel: 1.`);
  return { maxParallel: 1 };
}

/** RollingSync prunes only where the template has auto-sync on. We read `automated.prune` either way. */
function dormantPruneWarnings(set: unknown): Finding[] {
  const disabled = syncPolicyPaths(set).find((path) => flagAt(set, [...path, 'automated', 'enabled']) === false);
  if (!disabled || !askedAt(set, 'prune')) return [];
  const text =
    'RollingSync does not prune while automated.enabled is false, so the policy has prune: false. ' +
    'Remove that line to have automated.prune apply.';
  return [warning('prune-off', [...disabled, 'automated', 'enabled'], text)];
}

function selfHealWarnings(set: unknown): Finding[] {
  const path = askedAt(set, 'selfHeal');
  const text =
    'Self-heal comes on: RollingSync had it off, but waves follow automated.selfHeal and repair drift. ' +
    'To keep it off, add selfHeal: false to the policy.';
  return path ? [warning('self-heal', path, text)] : [];
}

/** The first place that turns a field of `automated` on, or may do so. */
function askedAt(set: unknown, field: 'prune' | 'selfHeal'): Path | undefined {
  const paths = syncPolicyPaths(set).map((path) => [...path, 'automated', field]);
  const isPatched = new RegExp(`\\b${field}"?:(?!\\s*false\\b)`).test(textAt(set, TEMPLATE_PATCH) ?? '');
  return paths.find((path) => flagAt(set, path)) ?? (isPatched ? TEMPLATE_PATCH : undefined);
}

function deletionWarnings(set: unknown): Finding[] {
  const path = [...STRATEGY, 'deletionOrder'];
  const text =
    'deletionOrder: Reverse becomes "deletion: reverse" in the policy. The backend can delete Applications only with ' +
    'the component reverse-deletion, so have that installed.';
  return textAt(set, path)?.toLowerCase() === 'reverse' ? [warning('deletion-order', path, text)] : [];
}

export function trimWithConversion(set: ApplicationSet): AppSet {
  return { ...trimApplicationSet(set), conversion: convertSteps(set) };
}
