import { isList, kindOf } from '../../argocd/kind';
import { isMapping, spelt, valueAt, type Path } from '../../common/fields';
import { POLICY_ANNOTATION, SYNCSET_ANNOTATION } from '../../config/config';
import { nearest, quoted } from '../../config/diagnostics';
import { mustBe } from '../../config/parse/values';
import type { InputDocument } from './documents';
import { inputError } from './files';

const ARGO_KINDS = ['Application', 'ApplicationSet'] as const;
const DEEPEST_LIST = 8;

export interface KnownObject {
  kind: (typeof ARGO_KINDS)[number] | 'Secret';
  value: Record<string, unknown>;
  path: Path;
}

/** Unpacks lists and passes other kinds over. It throws on a slip that would make a command overlook something. */
export function* knownObjectsIn(
  document: InputDocument,
  value = document.value,
  path: Path = [],
): Generator<KnownObject> {
  const fail = (text: string, field: Path = []): Error => inputError(document.where([...path, ...field]), text);
  if (value === null) return;
  if (path.length > DEEPEST_LIST) throw fail('lists are nested too deeply.');
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* knownObjectsIn(document, item, [...path, index]);
  } else if (isList(value)) {
    yield* knownObjectsIn(document, value.items, [...path, 'items']);
  } else if (isMapping(value)) {
    const kind = knownKindOf(value, fail);
    const misplaced = kind === 'ApplicationSet' ? misplacedAnnotation(value) : undefined;
    if (misplaced) throw fail(adviceOn(misplaced), misplaced);
    if (kind) yield { kind, value, path };
  } else {
    // The text is not repeated: it may be a key or a token that has slipped out of its Secret.
    throw fail('a document or item must be a Kubernetes object, not plain text.');
  }
}

function knownKindOf(value: Record<string, unknown>, fail: (text: string) => Error): KnownObject['kind'] | undefined {
  const { apiVersion } = value;
  const kind = kindOf(value);
  if (typeof kind !== 'string' || kind === '') {
    // A Helm values file has no kind either, and is none of our business.
    if ('metadata' in value) throw fail(`kind ${mustBe('a kind such as Application', kind)}`);
    return undefined;
  }
  const meantOf = (kinds: readonly string[]): string | undefined => nearest(kind.normalize('NFKC'), kinds, 2);
  if ((apiVersion ?? 'v1') === 'v1' && meantOf(['Secret'])) return 'Secret';
  if (kind !== 'ProgressiveSync' && meantOf(['ProgressiveSync']))
    throw fail(`there is no kind ${quoted(kind)}. Did you mean ProgressiveSync?`);
  if (typeof apiVersion === 'string' && !nearest(apiVersion.split('/')[0] ?? '', ['argoproj.io'], 2)) return undefined;
  const known = ARGO_KINDS.find((each) => each === kind);
  const meant = meantOf(ARGO_KINDS);
  if (!known && (meant || !/^[A-Z][A-Za-z\d]*$/.test(kind)))
    throw fail(`Argo CD has no kind ${quoted(kind)}. Did you mean ${meant ?? 'Application'}?`);
  return known;
}

/** Where one of our annotations stands near `metadata.annotations`, and not in it. */
function misplacedAnnotation(set: Record<string, unknown>): Path | undefined {
  const inside = (path: Path): Path[] => {
    const value = valueAt(set, path);
    return isMapping(value) ? Object.keys(value).map((key) => [...path, key]) : [];
  };
  const places = [[], ...inside([]), ...inside(['metadata']), ...inside(['spec'])];
  return places
    .filter((place) => spelt(place) !== 'metadata.annotations')
    .flatMap(inside)
    .find((path) => path.at(-1) === SYNCSET_ANNOTATION || path.at(-1) === POLICY_ANNOTATION);
}

function adviceOn(path: Path): string {
  const place = spelt(path.slice(0, -1));
  const fault = `${path.at(-1) ?? ''} has no effect ${place ? `under ${quoted(place)}` : 'at the top level'}.`;
  if (place === 'annotations')
    return `${fault} Indent "annotations:", and what is under it, so that it is in metadata.`;
  if (nearest(place, ['metadata.annotations'], 2)) return `${fault} Did you mean metadata.annotations?`;
  return `${fault} Put it under "annotations:" in metadata, indented further than that word.`;
}
