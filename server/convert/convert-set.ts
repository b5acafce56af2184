import { parseConfig } from '../config/parse';
import { ANNOTATIONS, annotationsOf, completed, haveSameOrder, KEYS, observing } from './annotations';
import { traced, withoutObserving } from './annotations';
import { automatedPaths, autoSyncWarnings } from './auto-sync';
import type { Change } from './edit';
import { flagAt, textAt, valueAt, type Path } from './fields';
import type { Manifest } from './manifest';
import { translateStages } from './progressive-sync';
import { retryWarnings } from './retries';
import { hasSteps, STEPS, STRATEGY, translateSteps } from './rolling-sync';
import { SYNCSET, translateSyncset } from './syncset';
import { annotationTexts, refusal, warning } from './translation';
import type { AnnotationTexts, Finding, Translation } from './translation';

/** A Kubernetes object, and its place in a file. */
export interface Located {
  manifest: Manifest;
  path: Path;
  value: unknown;
}

/** What orders a set today. */
interface Source {
  kind: 'RollingSync' | 'syncset' | 'ProgressiveSync';
  /** The object that has it, which the translation's paths start from. */
  holder: Located;
  /** What goes in the second step. */
  path: Path;
  translation: Translation;
}

export interface Outcome {
  from?: Source['kind'];
  /** The set's annotations afterwards. */
  annotations: AnnotationTexts;
  findings: { about: Located; finding: Finding }[];
  changes: { manifest: Manifest; change: Change }[];
}

/** `prepare` asks for the first step of the change-over, which leaves the other tool in charge. */
export function convertSet(set: Located, syncs: readonly Located[], prepare: boolean): Outcome {
  const own = annotationsOf(set.value);
  const [source, rival] = sourcesOf(set, syncs);
  const outcome: Outcome = { from: source?.kind, annotations: own, findings: [], changes: [] };
  const tell = (about: Located, findings: readonly Finding[]): Outcome => {
    outcome.findings.push(...findings.map((finding) => ({ about, finding })));
    return outcome;
  };
  const change = ({ manifest, path: start }: Located, path: Path, fields?: Record<string, unknown>): void => {
    const whole = [...start, ...path];
    outcome.changes.push({ manifest, change: fields ? { put: whole, fields } : { remove: whole } });
  };
  const annotate = (texts: AnnotationTexts): void => {
    outcome.annotations = prepare ? texts : { ...texts, policy: withoutObserving(texts.policy) };
    const changed = (['syncset', 'policy'] as const).filter((field) => outcome.annotations[field] !== own[field]);
    const entries = changed.map((field) => [KEYS[field], outcome.annotations[field]] as const);
    if (changed.join() === 'policy' && outcome.annotations.policy === '') change(set, [...ANNOTATIONS, KEYS.policy]);
    else if (entries.length > 0) change(set, ANNOTATIONS, Object.fromEntries(entries));
  };

  if (!source) {
    annotate(own);
    return tell(set, idleStrategyWarnings(set.value));
  }
  if (rival) {
    const text = `Both ${source.kind} and ${rival.kind} order this set. Remove the one that is not in use.`;
    return tell(rival.holder, [refusal(rival.path, text)]);
  }
  const { kind, holder, path, translation } = source;
  const origins = translation.rules.map(({ from }) => [...holder.path, ...from]);
  const made = annotationTexts(translation, holder.manifest.commentsOf([...holder.path, ...path], origins));
  const [ours, theirs] = [parseConfig(made), parseConfig(own)];
  for (const error of ours.diagnostics) {
    const { path: origin, message } = traced(error, made.syncset, translation);
    tell(holder, [refusal(origin, message)]);
  }
  for (const { message } of theirs.diagnostics) tell(set, [refusal(ANNOTATIONS, message)]);
  if (!ours.config || outcome.findings.length > 0) return outcome;

  // Rules that are there already come from the first step, and the user may have refined them since.
  const keepsOwn = parseConfig({ syncset: own.syncset }).managed || own.syncset === made.syncset;
  const policy = completed(own.policy, translation.policy);
  // A RollingSync set is only observed anyway.
  annotate(keepsOwn ? own : { ...made, policy: prepare && kind !== 'RollingSync' ? observing(policy) : policy });
  const automated = automatedPaths(set.value);
  for (const each of automated) change(set, each, { enabled: false });
  if (!prepare) change(holder, path);

  const { config = ours.config } = parseConfig(outcome.annotations);
  const isSettled = ({ code }: Finding): boolean =>
    (code === 'prune-off' && (keepsOwn || config.policy.prune === true)) ||
    (code === 'self-heal' && config.policy.selfHeal !== undefined);
  tell(holder, [...translation.findings.filter((finding) => !isSettled(finding))]);
  tell(holder, changeOverWarnings(source, automated, prepare));
  if (!haveSameOrder(config, ours.config)) {
    const text = `The set's own annotations are kept, and they order it otherwise than ${kind} does. To have them written anew, remove them.`;
    tell(set, [warning('annotations-kept', ANNOTATIONS, text)]);
  }
  if (!prepare && config.policy.mode === 'observe') {
    const text = "The set's own policy has mode: observe, so nothing will sync it. Remove that line.";
    tell(set, [warning('only-observed', [...ANNOTATIONS, KEYS.policy], text)]);
  }
  return tell(set, [...autoSyncWarnings(set.value), ...retryWarnings(set.value, config)]);
}

function sourcesOf(set: Located, syncs: readonly Located[]): Source[] {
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

function idleStrategyWarnings(set: unknown): Finding[] {
  if (textAt(set, [...STRATEGY, 'type']) !== 'RollingSync' && valueAt(set, STEPS) === undefined) return [];
  const text =
    'Argo CD orders nothing here: that takes strategy.type: RollingSync and at least one step. ' +
    'The strategy is left as it is.';
  return [warning('idle-strategy', STRATEGY, text)];
}

function changeOverWarnings({ kind, holder, path }: Source, automated: readonly Path[], prepare: boolean): Finding[] {
  if (kind === 'ProgressiveSync' && !prepare) {
    const text = 'Delete the live ProgressiveSync before you apply the set, or both will sync its Applications.';
    return [warning('two-controllers', path, text)];
  }
  const [first] = automated;
  if (kind !== 'RollingSync' || !first) return [];
  if (!prepare) {
    const text =
      'This turns auto-sync off and removes the strategy in one edit. Only the strategy holds auto-sync back today, ' +
      'so apply the output of "convert --prepare" first, and check it.';
    return [warning('one-step', first, text)];
  }
  const pruning = automated.find((each) => flagAt(holder.value, [...each, 'prune']));
  const text =
    'RollingSync stops pruning once automated.enabled is false, and a step with something to prune then waits. ' +
    'Pruning resumes with the second step.';
  return pruning ? [warning('prune-paused', pruning, text)] : [];
}
