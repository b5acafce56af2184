import { isDeepStrictEqual } from 'node:util';
import { isCollection, isMap, isPair, isScalar, stringify, type Pair, type YAMLMap, type YAMLSeq } from 'yaml';
import { isMapping, valueAt, type Path } from '../common/fields';
import { Manifest, pairOf, startOf } from './manifest';

type Fields = Record<string, unknown>;

/** `put` sets fields of the mapping at the path, and makes that mapping if it is missing. */
export type Change = { put: Path; fields: Fields } | { remove: Path };

interface Splice {
  from: number;
  to: number;
  text: string;
}

/**
 * Makes the changes and leaves every other character alone. The result is read again, and is undefined unless it
 * holds just what was asked for, which an anchor that is shared with another place can prevent.
 */
export function edited(manifest: Manifest, changes: readonly Change[]): string | undefined {
  const removed = changes.flatMap((change) => ('remove' in change ? [change.remove] : []));
  const splices = [
    ...changes.flatMap((change) => ('put' in change ? putting(manifest, change.put, change.fields) : [])),
    ...removing(manifest, removed),
  ];
  // Two aliases of one mapping ask for the same splice.
  const distinct = new Map(splices.map((splice) => [JSON.stringify(splice), splice]));
  let [text, done] = ['', 0];
  for (const { from, to, text: added } of [...distinct.values()].sort((a, b) => a.from - b.from || a.to - b.to)) {
    text += manifest.text.slice(done, from) + added;
    done = Math.max(done, to);
  }
  text += manifest.text.slice(done);
  const found = new Manifest(text).values()?.filter((value) => value !== null);
  return isDeepStrictEqual(found, expected(manifest, changes)) ? text : undefined;
}

function expected(manifest: Manifest, changes: readonly Change[]): unknown[] {
  const values = manifest.values() ?? [];
  const gone = new Set<unknown>([null]);
  const mappingAt = (path: Path): Fields => {
    const found = valueAt(values, path);
    return isMapping(found) ? found : (mappingAt(path.slice(0, -1))[path.at(-1) ?? ''] = {});
  };
  const lists = [values];
  for (const change of changes) {
    if ('put' in change) {
      Object.assign(mappingAt(change.put), change.fields);
      continue;
    }
    const parent = valueAt(values, change.remove.slice(0, -1));
    if (Array.isArray(parent)) {
      gone.add(valueAt(values, change.remove));
      lists.push(parent);
    } else if (isMapping(parent)) Reflect.deleteProperty(parent, change.remove.at(-1) ?? '');
  }
  for (const list of lists) list.splice(0, list.length, ...list.filter((item) => !gone.has(item)));
  return values;
}

function putting(manifest: Manifest, path: Path, fields: Fields): Splice[] {
  const map = manifest.nodeAt(path);
  if (!isMap(map) || (map.items.length === 0 && !map.anchor)) {
    return path.length > 1 ? putting(manifest, path.slice(0, -1), { [path.at(-1) ?? '']: fields }) : [];
  }
  // The new lines of the last old field come before any field that is added.
  const entries = Object.entries(fields).sort(([a], [b]) => Number(!pairOf(map, a)) - Number(!pairOf(map, b)));
  return entries.flatMap(([key, value], index) => {
    const pair = pairOf(map, key);
    if (map.flow) return putInFlow(manifest, map, pair, { key, value, isFirst: index === 0 });
    const indent = ' '.repeat(manifest.columnOf(startOf(map.items[0])));
    const lines = stringify({ [key]: value }, { blockQuote: 'literal', lineWidth: 0 }).replace(/^(?=.)/gm, indent);
    const next = manifest.endOfLines(pair ?? map.items.at(-1));
    if (!pair) return { from: next, to: next, text: lines };
    // A comment after the old value stays on the line of its key.
    const firstBreak = lines.indexOf('\n');
    const from = manifest.endOf(pair.key);
    const old = manifest.text.slice(from, Math.max(manifest.endOf(pair), from + 1)).trimEnd();
    return [
      { from, to: from + old.length, text: lines.slice(indent.length + key.length, firstBreak) },
      { from: next, to: next, text: lines.slice(firstBreak + 1) },
    ];
  });
}

/** JSON stays JSON. */
function putInFlow(
  manifest: Manifest,
  map: YAMLMap,
  pair: Pair | undefined,
  { key, value, isFirst }: { key: string; value: unknown; isFirst: boolean },
): Splice {
  const last = map.items.at(-1);
  const lead = last ? manifest.text.slice(manifest.startOfLine(startOf(last)), startOf(last)) : '{';
  const gap = lead.trim() === '' ? `\n${lead}` : ' ';
  const text = JSON.stringify(value, null, gap === ' ' ? 0 : 2).replaceAll('\n', gap);
  if (pair) return { from: manifest.endOf(pair.key), to: manifest.endOf(pair), text: `: ${text}` };
  const isPlain = !last || (isScalar(last.key) && last.key.type === 'PLAIN');
  const end = last ? manifest.endOf(last) : startOf(map) + 1;
  const entry = `${isPlain ? key : JSON.stringify(key)}: ${text}`;
  return { from: end, to: end, text: last || !isFirst ? `,${gap}${entry}` : entry };
}

function removing(manifest: Manifest, paths: readonly Path[]): Splice[] {
  const doomed = new Set<unknown>(paths.map((path) => manifest.entryAt(path)));
  const parents = new Set(paths.map((path) => path.length > 1 && manifest.nodeAt(path.slice(0, -1))));
  const documents = manifest.documents.flatMap(({ contents, range: [start] }) => {
    if (!doomed.has(contents)) return [];
    const marker = /^--- *\n/.exec(manifest.text.slice(start, startOf(contents)))?.[0] ?? '';
    const to =
      contents && isCollection(contents) && contents.flow ? manifest.endOf(contents) : manifest.endOfLines(contents);
    return [cut(start, start + marker.length), cut(startOf(contents), to)];
  });
  const entries = [...parents]
    .filter((parent) => isCollection(parent))
    .flatMap((parent) => (parent.flow ? removeInFlow : removeInBlock)(manifest, parent, doomed));
  return [...documents, ...entries];
}

function removeInBlock(manifest: Manifest, parent: YAMLMap | YAMLSeq, doomed: ReadonlySet<unknown>): Splice[] {
  const { text } = manifest;
  const leavesNothing = parent.items.every((item) => doomed.has(item));
  const empty = `${' '.repeat(manifest.columnOf(startOf(parent)) + 2)}${isMap(parent) ? '{}' : '[]'}\n`;
  return parent.items.flatMap((item, index) => {
    if (!doomed.has(item)) return [];
    const from = manifest.startOfLine(isPair(item) ? startOf(item) : text.lastIndexOf('-', startOf(item)));
    const to = manifest.endOfLines(item);
    const isBetweenBlanks = text[from - 2] === '\n' && (text[to] ?? '\n') === '\n';
    return { from: isBetweenBlanks ? from - 1 : from, to, text: leavesNothing && index === 0 ? empty : '' };
  });
}

/** An item goes with the comma after it. Those after the last one that stays go with the comma before them. */
function removeInFlow(manifest: Manifest, { items }: YAMLMap | YAMLSeq, doomed: ReadonlySet<unknown>): Splice[] {
  const lastKept = items.findLastIndex((item) => !doomed.has(item));
  return items.flatMap((item, index) => {
    if (!doomed.has(item)) return [];
    if (index < lastKept) return cut(startOf(item), startOf(items[index + 1]));
    return cut(index > 0 ? manifest.endOf(items[index - 1]) : startOf(item), manifest.endOf(item));
  });
}

function cut(from: number, to: number): Splice {
  return { from, to, text: '' };
}
