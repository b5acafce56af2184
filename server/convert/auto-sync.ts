import { flagAt, listAt, textAt, valueAt, type Path } from './fields';
import { syncPolicyPaths, TEMPLATE, TEMPLATE_PATCH } from './templates';
import { warning, type Finding } from './translation';

const ENABLED = '/spec/syncPolicy/automated/enabled';
const RISK = 'An Application that keeps auto-sync takes every change at once, whatever its wave.';

/**
 * Each `automated` that needs `enabled: false`. A `templatePatch` is merged into the template, so what is set there
 * also holds for an `automated` that the patch brings, and the patch's text can stay as it is.
 */
export function automatedPaths(set: unknown): Path[] {
  return syncPolicyPaths(set)
    .map((path) => [...path, 'automated'])
    .filter((path, index) => valueAt(set, path) !== undefined || (index === 0 && mayPatchAutoSync(set)))
    .filter((path) => flagAt(set, [...path, 'enabled']) !== false);
}

function mayPatchAutoSync(set: unknown): boolean {
  return /\b(automated|syncPolicy|toYaml|to(Raw|Pretty)?Json)\b/.test(textAt(set, TEMPLATE_PATCH) ?? '');
}

/** Where `enabled: false` in the templates may not reach the live Applications. */
export function autoSyncWarnings(set: unknown): Finding[] {
  const findings: Finding[] = [];
  const warn = (path: Path, text: string): void => {
    findings.push(warning('auto-sync', path, `${text} ${RISK}`));
  };
  if (valueAt(set, TEMPLATE) === undefined) {
    warn(['spec'], 'spec.template is not in this file. Where it has automated, set enabled: false by hand.');
  }
  if (mayPatchAutoSync(set)) {
    const overrides = /\bautomated\b[^]*\benabled"?:(?!\s*false\b)|\$patch/.test(textAt(set, TEMPLATE_PATCH) ?? '');
    warn(
      TEMPLATE_PATCH,
      overrides
        ? 'templatePatch seems to set automated.enabled. Make it false there by hand.'
        : 'templatePatch may turn auto-sync on. automated.enabled: false in the template holds unless the patch overrides it: check with "argocd appset generate".',
    );
  }
  const ignored = ['spec', 'ignoreApplicationDifferences'];
  for (const [index, entry] of listAt(set, ignored).entries()) {
    if (!ignoresAutoSync(entry)) continue;
    const text = 'ignoreApplicationDifferences keeps automated.enabled: false from the live Applications.';
    warn([...ignored, index], `${text} Remove this entry, or turn auto-sync off on each of them.`);
  }
  const updates = ['spec', 'syncPolicy', 'applicationsSync'];
  if (/^create-(only|delete)$/.test(textAt(set, updates) ?? '')) {
    warn(updates, 'With this applicationsSync, the live Applications are not updated. Turn auto-sync off on each.');
  }
  return findings;
}

function ignoresAutoSync(entry: unknown): boolean {
  const texts = (field: string): string[] => listAt(entry, [field]).map(String);
  return (
    texts('jsonPointers').some((pointer) => `${ENABLED}/`.startsWith(`${pointer}/`)) ||
    texts('jqPathExpressions').some((path) =>
      /(^\s*\.spec|syncPolicy|automated|automated\.enabled)(?![\w.])/.test(path),
    )
  );
}
