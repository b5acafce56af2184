import type { Path } from '../common/fields';
import type { Manifest } from './manifest';
import { translateStages } from './progressive-sync';
import { hasSteps, STRATEGY, translateSteps } from './rolling-sync';
import { SYNCSET, translateSyncset } from './syncset';
import type { Finding, Translation } from './translation';

/** A Kubernetes object, and its place in a file. */
export interface Located {
  manifest: Manifest;
  path: Path;
  value: unknown;
}

export interface LocatedFinding {
  object: Located;
  finding: Finding;
}

/** What orders a set today. */
export interface Source {
  kind: 'RollingSync' | 'syncset' | 'ProgressiveSync';
  /** The object that has it, which the translation's paths start from. */
  holder: Located;
  /** What goes in the second step. */
  path: Path;
  translation: Translation;
}

export function about(object: Located, findings: readonly Finding[]): LocatedFinding[] {
  return findings.map((finding) => ({ object, finding }));
}

export function sourcesOf(set: Located, syncs: readonly Located[]): Source[] {
  const sources: Source[] = [];
  if (hasSteps(set.value)) {
    sources.push({ kind: 'RollingSync', holder: set, path: STRATEGY, translation: translateSteps(set.value) });
  }
  const translation = translateSyncset(set.value);
  if (translation.rules.length > 0) sources.push({ kind: 'syncset', holder: set, path: SYNCSET, translation });
  for (const holder of syncs) {
    sources.push({ kind: 'ProgressiveSync', holder, path: [], translation: translateStages(holder.value) });
  }
  return sources;
}
