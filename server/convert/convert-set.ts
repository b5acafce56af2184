import type { AnnotationTexts } from '../argocd/application-set/set';
import type { Path } from '../common/fields';
import type { Config } from '../config/config';
import { parseConfig, parseDraft } from '../config/parse/parse';
import { ANNOTATIONS, annotationsOf, completed, KEYS, observing, traced, withoutObserving } from './annotations';
import { enabledPaths } from './auto-sync';
import { changeOverFindings } from './change-over';
import type { Change } from './edit';
import type { Manifest } from './manifest';
import { idleStrategyWarnings } from './rolling-sync';
import { about, sourcesOf, type Located, type LocatedFinding, type Source } from './source';
import { annotationTexts, refusal } from './translation';

export interface Outcome {
  from?: Source['kind'];
  /** The set's annotations afterwards. */
  annotations: AnnotationTexts;
  findings: LocatedFinding[];
  changes: { manifest: Manifest; change: Change }[];
}

/** `prepare` asks for the first step of the change-over, which leaves the other tool in charge. */
export function convertSet(set: Located, syncs: readonly Located[], prepare: boolean): Outcome {
  const own = annotationsOf(set.value);
  const inThisStep = (texts: AnnotationTexts): AnnotationTexts =>
    prepare ? texts : { ...texts, policy: withoutObserving(texts.policy) };
  const [source, rival] = sourcesOf(set, syncs);
  if (!source) {
    const annotations = inThisStep(own);
    return {
      annotations,
      findings: about(set, idleStrategyWarnings(set.value)),
      changes: annotating(set, annotations),
    };
  }

  const { kind, holder, path, translation } = source;
  const origins = translation.rules.map(({ from }) => [...holder.path, ...from]);
  const made = annotationTexts(translation, holder.manifest.commentsOf([...holder.path, ...path], origins));
  const verdict = judge(set, source, rival, made);
  if ('errors' in verdict) return { from: kind, annotations: own, findings: verdict.errors, changes: [] };

  // Rules that are there already come from the first step, and the user may have refined them since.
  const keepsOwn = own.syncset === made.syncset || parseConfig({ syncset: own.syncset }).managed;
  const policy = completed(own.policy, translation.policy);
  // A RollingSync set is only observed anyway.
  const annotations = inThisStep(
    keepsOwn ? own : { ...made, policy: kind === 'RollingSync' ? policy : observing(policy) },
  );
  const { config = verdict.config } = parseDraft(annotations);
  return {
    from: kind,
    annotations,
    findings: changeOverFindings(set, source, { prepare, keepsOwn, translated: verdict.config, config }),
    changes: [...annotating(set, annotations), ...(prepare ? [] : [...turningOff(set), removing(holder, path)])],
  };
}

/** The configuration that the source stands for, or why the set cannot be converted. */
function judge(
  set: Located,
  { kind, holder, translation }: Source,
  rival: Source | undefined,
  made: AnnotationTexts,
): { config: Config } | { errors: LocatedFinding[] } {
  if (rival) {
    const text = `Both ${kind} and ${rival.kind} order this set. Remove the one that is not in use.`;
    return { errors: about(rival.holder, [refusal(rival.path, text)]) };
  }
  const { config, diagnostics } = parseDraft(made);
  const malformed = translation.findings.filter(({ severity }) => severity === 'error');
  const invalid = diagnostics.map((error) => traced(error, made.syncset, translation));
  const ofOwn = parseDraft(annotationsOf(set.value)).diagnostics.map(({ message }) => refusal(ANNOTATIONS, message));
  const errors = [...about(holder, malformed.length > 0 ? malformed : invalid), ...about(set, ofOwn)];
  return config && errors.length === 0 ? { config } : { errors };
}

function annotating(set: Located, texts: AnnotationTexts): Outcome['changes'] {
  const own = annotationsOf(set.value);
  const changed = (['syncset', 'policy'] as const).filter((field) => texts[field] !== own[field]);
  if (changed.join() === 'policy' && texts.policy === '') return [removing(set, [...ANNOTATIONS, KEYS.policy])];
  const fields = Object.fromEntries(changed.map((field) => [KEYS[field], texts[field]]));
  return changed.length > 0 ? [putting(set, ANNOTATIONS, fields)] : [];
}

/** Not in the first step, because RollingSync prunes only while auto-sync is enabled. */
function turningOff(set: Located): Outcome['changes'] {
  return enabledPaths(set.value).map((automated) => putting(set, automated, { enabled: false }));
}

function putting(
  { manifest, path: start }: Located,
  path: Path,
  fields: Record<string, unknown>,
): Outcome['changes'][number] {
  return { manifest, change: { put: [...start, ...path], fields } };
}

function removing({ manifest, path: start }: Located, path: Path): Outcome['changes'][number] {
  return { manifest, change: { remove: [...start, ...path] } };
}
