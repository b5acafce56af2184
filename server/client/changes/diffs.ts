/** The diffs between two sets of manifests. */
import { structuredPatch } from 'diff';
import type { Diff, Hunk, ImageChange } from './changes';
import { imageChanges } from './images';
import type { Manifest, Manifests } from './manifests';
import { yamlLines, type YamlLine } from './yaml-lines';

/** The search for a shortest diff is quadratic in this. Beyond it a resource is shown as replaced. */
const MOST_EDITS = 1000;
const CONTEXT = 3;

export interface Difference {
  diff: Diff;
  /** Equal for two that change the same fields in the same way, whatever the fields around them are. */
  essence: string;
  images: ImageChange[];
}

type Side = Pick<Manifest, 'kind' | 'name' | 'namespace' | 'body' | 'isSecret'>;

/** By the resources' keys. */
export function differences(before: Manifests, after: Manifests, against: Diff['against']): Map<string, Difference> {
  const found = new Map<string, Difference>();
  for (const key of new Set([...after.keys(), ...before.keys()])) {
    const difference = differenceOf(before.get(key), after.get(key), against);
    if (difference) found.set(key, difference);
  }
  return found;
}

export function differenceOf(
  before: Side | undefined,
  after: Side | undefined,
  against: Diff['against'],
): Difference | undefined {
  const either = after ?? before;
  if (!either || JSON.stringify(before?.body) === JSON.stringify(after?.body)) return undefined;
  const [old, next] = [yamlLines(before?.body ?? {}), yamlLines(after?.body ?? {})];
  const marked = markedHunks(old, next);
  if (marked.length === 0) return undefined;
  const { kind, name, namespace, isSecret } = either;
  const change = before && after ? 'changed' : after ? 'added' : 'removed';
  return {
    diff: { kind, name, namespace, change, against, hunks: marked.map(hunkOf) },
    essence: JSON.stringify([kind, name, namespace, change, against, marked.map(essenceOf)]),
    images: isSecret ? [] : imageChanges(old, next),
  };
}

/** Each line's text then begins with its sign. */
function markedHunks(old: YamlLine[], next: YamlLine[]): YamlLine[][] {
  const textOf = (lines: YamlLine[]): string => lines.map(({ text }) => `${text}\n`).join('');
  const signed = (sign: string, lines: YamlLine[]): YamlLine[] =>
    lines.map(({ path, text }) => ({ path, text: sign + text }));
  const options = { context: CONTEXT, maxEditLength: MOST_EDITS };
  const patch =
    old.length > 0 && next.length > 0 && structuredPatch('', '', textOf(old), textOf(next), '', '', options);
  if (!patch) return [[...signed('-', old), ...signed('+', next)]];
  return patch.hunks.map(({ oldStart, newStart, lines }) => {
    let [inOld, inNext] = [oldStart - 1, newStart - 1];
    return lines.map((text) => {
      const line = text.startsWith('-') ? old[inOld] : next[inNext];
      if (!text.startsWith('+')) inOld++;
      if (!text.startsWith('-')) inNext++;
      return { path: line?.path ?? '', text };
    });
  });
}

const isChanged = ({ text }: YamlLine): boolean => !text.startsWith(' ');

function hunkOf(lines: YamlLine[]): Hunk {
  const isWhole = lines.every(isChanged);
  return { path: isWhole ? '' : (lines.find(isChanged)?.path ?? ''), lines: lines.map(({ text }) => text) };
}

/** Within a text of several lines, which all have one path, only the lines around a change tell where it is. */
function essenceOf(lines: YamlLine[]): YamlLine[] {
  const paths = new Set(lines.filter(isChanged).map(({ path }) => path));
  return lines.filter(({ path }) => paths.has(path));
}
