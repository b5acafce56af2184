import { flagAt, isMapping, listAt, textAt, valueAt } from '../../common/fields';
import { objectIn } from '../../contract/json';

// The admission policies in manifests/ read a set in the same way, and test/cluster/admission.test.ts compares the two.

/** Says whose `automated.enabled: false` the template has. */
export const AUTO_SYNC_ANNOTATION = 'argocd-waves.io/auto-sync';

/**
 * `held`: we added `enabled: false` to the template's `automated`. `held-whole`: we added `automated` too.
 * `restored`: a person has taken auto-sync back, and we leave it on.
 */
const MARKS = ['held', 'held-whole', 'restored'] as const;
export type Mark = (typeof MARKS)[number];

/** What can keep `enabled: false` in the template from the Applications, each with its fix. */
export const BLOCKERS = {
  template: 'The template has automated.enabled: true. Remove that line.',
  generator: "A generator's template has automated.enabled: true. Remove that line.",
  templatePatch: 'templatePatch overrides automated.enabled. Take that out of the patch, or make it false.',
  ignoreApplicationDifferences:
    'ignoreApplicationDifferences keeps automated.enabled from Applications that exist. ' +
    'Remove that entry, or turn auto-sync off on each of them.',
  applicationsSync:
    'With this syncPolicy.applicationsSync, Applications that exist are not updated. ' +
    'Allow updates, or turn auto-sync off on each of them.',
};
type Blocker = keyof typeof BLOCKERS;

/** What an ApplicationSet says about auto-sync. */
export interface SetAutoSync {
  mark?: Mark;
  /** The template's `automated.enabled`. */
  enabled?: boolean;
  /** The template has `automated`. */
  isInTemplate: boolean;
  /** The template, a generator's template or the `templatePatch` has an `automated` without `enabled: false`. */
  isAsked: boolean;
  /** A `templatePatch` can make up `automated` in ways that only the Applications show. */
  hasPatch: boolean;
  /** It has an annotation that is meant for us, even a blank or a misspelt one. */
  isAnnotated: boolean;
  blockers: Blocker[];
  /** While it is held: the outermost field that is there only because of us. None if the user has since set the value. */
  added?: 'syncPolicy' | 'automated' | 'enabled';
}

const SYNC_POLICY = ['spec', 'template', 'spec', 'syncPolicy'];
const AUTOMATED = [...SYNC_POLICY, 'automated'];
const ENABLED = [...AUTOMATED, 'enabled'];
const ENABLED_POINTER = '/spec/syncPolicy/automated/enabled/';
const LAST_APPLIED = ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'];
const MARK = ['metadata', 'annotations', AUTO_SYNC_ANNOTATION];

const MEANT_FOR_US = /argocd.?waves|syncset/i;
const AUTOMATED_KEY = /\bautomated["']?:/g;
/** Between `automated` and its `enabled` there can only be its other three fields. */
const ENABLED_VALUE =
  /\bautomated["']?:[\s{]*(?:["']?(?:prune|selfHeal|allowEmpty)["']?:[^\n,]{0,200}[\n,]\s*){0,3}["']?enabled["']?:\s*(\w*)/g;
/** The whole patch, its `spec` or its `syncPolicy` comes from a parameter. */
const FROM_PARAMETER = /(^|\b(spec|syncPolicy)["']?:)\s*(\{\{[^{}]*\}\}\s*)*\{\{[^{}]*\bto(Yaml|(Raw|Pretty)?Json)\b/;

/** Never throws, whatever the set holds. */
export function autoSyncOf(set: unknown): SetAutoSync {
  const mark = MARKS.find((each) => each === textAt(set, MARK));
  const enabled = flagAt(set, ENABLED);
  const patch = textAt(set, ['spec', 'templatePatch']) ?? '';
  const patched = [...patch.matchAll(ENABLED_VALUE)].map(([, value]) => value);
  const ofGenerators = generatorsAutomated(set);
  const annotations = valueAt(set, ['metadata', 'annotations']);
  const blockers: Record<Blocker, boolean> = {
    template: enabled === true,
    generator: ofGenerators.some((automated) => flagAt(automated, ['enabled'])),
    templatePatch: patched.some((value) => value !== 'false') || /\$patch["']?:\s*["']?replace/.test(patch),
    ignoreApplicationDifferences: listAt(set, ['spec', 'ignoreApplicationDifferences']).some(ignoresAutoSync),
    applicationsSync: /^create-(only|delete)$/.test(textAt(set, ['spec', 'syncPolicy', 'applicationsSync']) ?? ''),
  };
  return {
    mark,
    enabled,
    isInTemplate: valueAt(set, AUTOMATED) !== undefined,
    isAsked:
      [valueAt(set, AUTOMATED), ...ofGenerators].some((each) => each && flagAt(each, ['enabled']) !== false) ||
      (patch.match(AUTOMATED_KEY)?.length ?? 0) > patched.filter((value) => value === 'false').length ||
      FROM_PARAMETER.test(patch),
    hasPatch: patch !== '',
    isAnnotated:
      isMapping(annotations) &&
      Object.keys(annotations).some((key) => key !== AUTO_SYNC_ANNOTATION && MEANT_FOR_US.test(key)),
    blockers: (Object.keys(blockers) as Blocker[]).filter((each) => blockers[each]),
    added: isMarkedHeld(mark) && enabled === false ? addedTo(set, mark) : undefined,
  };
}

export function isMarkedHeld(mark: Mark | undefined): boolean {
  return mark === 'held' || mark === 'held-whole';
}

/** Whether the template's `enabled: false` is ours. */
export function isHeld({ added }: SetAutoSync): boolean {
  return added !== undefined;
}

/** Argo CD reads no template of a generator inside a matrix or a merge. */
function generatorsAutomated(set: unknown): unknown[] {
  return listAt(set, ['spec', 'generators'])
    .flatMap((generator) => (isMapping(generator) ? Object.values(generator) : []))
    .map((settings) => valueAt(settings, AUTOMATED.slice(1)));
}

function ignoresAutoSync(entry: unknown): boolean {
  const texts = (field: string): string[] => listAt(entry, [field]).map(String);
  return (
    texts('jsonPointers').some((pointer) => ENABLED_POINTER.startsWith(`${pointer}/`)) ||
    texts('jqPathExpressions').some((path) =>
      /(^\s*\.spec|syncPolicy|automated|automated\.enabled)(?![\w.])/.test(path),
    )
  );
}

/**
 * The mark tells what the set had when we took over. Since then its owner may have applied `enabled: false` too, or
 * dropped `automated`. An empty `automated` means auto-sync, so one must not be left behind by mistake.
 */
function addedTo(set: unknown, mark: Mark | undefined): SetAutoSync['added'] {
  const declares = declarationsOf(set);
  // A manifest that has the mark is a copy of the live set.
  const applied = declares?.(MARK) ? undefined : declares;
  if (applied?.(ENABLED)) return undefined;
  if (fieldCount(set, AUTOMATED) > 1 || (applied?.(AUTOMATED) ?? mark === 'held')) return 'enabled';
  return fieldCount(set, SYNC_POLICY) > 1 || applied?.(SYNC_POLICY) ? 'automated' : 'syncPolicy';
}

function fieldCount(set: unknown, path: string[]): number {
  return Object.keys(valueAt(set, path) ?? {}).length;
}

/** Tells whether the manifest that was last applied has a field. Only an apply, on either side, leaves a record. */
function declarationsOf(set: unknown): ((path: string[]) => boolean) | undefined {
  const owns = (entry: unknown, path: string[]): boolean =>
    valueAt(entry, ['fieldsV1', ...path.map((key) => `f:${key}`)]) !== undefined;
  const appliers = listAt(set, ['metadata', 'managedFields']).filter(
    (entry) => textAt(entry, ['operation']) === 'Apply' && owns(entry, ['spec', 'template']),
  );
  if (appliers.length > 0) return (path) => appliers.some((entry) => owns(entry, path));
  const manifest = objectIn(textAt(set, LAST_APPLIED) ?? '');
  return manifest && ((path) => valueAt(manifest, path) !== undefined);
}

/** A merge patch for an ApplicationSet. It lands on the version that it was made for, or not at all. */
export type SetPatch = Record<string, unknown> & { metadata: object };

interface Versioned {
  resourceVersion: string;
  autoSync: SetAutoSync;
}

/** Argo CD merges the template into a generator's, and the `templatePatch` into that, so this one field covers both. */
export function holdPatch(set: Versioned): SetPatch {
  return patchOf(set, set.autoSync.isInTemplate ? 'held' : 'held-whole', { automated: { enabled: false } });
}

/** Takes out what we added, and replaces the mark. */
export function restorePatch(set: Versioned, mark: 'restored' | null): SetPatch {
  const { added } = set.autoSync;
  const without = { syncPolicy: null, automated: { automated: null }, enabled: { automated: { enabled: null } } };
  return patchOf(set, mark, added && without[added]);
}

function patchOf({ resourceVersion }: Versioned, mark: Mark | null, syncPolicy: object | null | undefined): SetPatch {
  return {
    metadata: { resourceVersion, annotations: { [AUTO_SYNC_ANNOTATION]: mark } },
    ...(syncPolicy !== undefined && { spec: { template: { spec: { syncPolicy } } } }),
  };
}
