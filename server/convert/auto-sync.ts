import { autoSyncOf, BLOCKERS } from '../argocd/application-set/auto-sync';
import { flagAt, valueAt, type Path } from '../common/fields';
import { syncPolicyPaths, TEMPLATE, TEMPLATE_PATCH } from './templates';
import { warning, type Finding } from './translation';

const RISK = 'An Application that keeps auto-sync takes every change at once, whatever its wave.';

/** Where the blockers are that `convert` cannot remove. */
const PATHS: Partial<Record<keyof typeof BLOCKERS, Path>> = {
  templatePatch: TEMPLATE_PATCH,
  ignoreApplicationDifferences: ['spec', 'ignoreApplicationDifferences'],
  applicationsSync: ['spec', 'syncPolicy', 'applicationsSync'],
};

/** Each `automated` that says `enabled: true`, which the backend does not overrule. */
export function enabledPaths(set: unknown): Path[] {
  return syncPolicyPaths(set)
    .map((path) => [...path, 'automated'])
    .filter((path) => flagAt(set, [...path, 'enabled']));
}

/** What would keep the backend from taking over auto-sync. */
export function autoSyncWarnings(set: unknown): Finding[] {
  const findings = autoSyncOf(set).blockers.flatMap((blocker) => {
    const path = PATHS[blocker];
    return path ? [warning('auto-sync', path, `${BLOCKERS[blocker]} ${RISK}`)] : [];
  });
  if (valueAt(set, TEMPLATE) !== undefined) return findings;
  const text = 'spec.template is not in this file. If it has automated.enabled: true, remove that line.';
  return [warning('auto-sync', ['spec'], `${text} ${RISK}`), ...findings];
}
