import { Composer, isAlias, isMap, isNode, isPair, isScalar, isSeq, Lexer, Parser, CST } from 'yaml';
import type { Document, Node, Pair, ScalarTag, YAMLMap } from 'yaml';
import { isList } from '../argocd/kind';
import { listAt, type Path } from '../common/fields';
import { jsonSeries } from './json-series';

/** A scalar stays its text unless it would be written again the same: the label value `1.10` is not 1.1. */
const EXACT: ScalarTag[] = [
  { tag: 'tag:yaml.org,2002:int', default: true, test: /^(?:0|-?[1-9]\d{0,14})$/, resolve: Number },
  { tag: 'tag:yaml.org,2002:bool', default: true, test: /^(?:true|false)$/, resolve: (text) => text === 'true' },
];
const OPTIONS = {
  schema: 'failsafe',
  customTags: ['null' as const, ...EXACT],
  merge: true,
  logLevel: 'error' as const,
};
const MOST_ALIASES = 25_000;

/** The text of a YAML or JSON file, and where each value stands in it. A path starts with the index of a document. */
export class Manifest {
  readonly documents: Document.Parsed[];
  private comments?: { offset: number; text: string }[];

  constructor(readonly text: string) {
    const starts = jsonSeries(text)?.map(({ start }) => start) ?? [0];
    this.documents = starts.flatMap((start, index) => {
      const parser = Object.assign(new Parser(), { offset: start });
      return [...new Composer(OPTIONS).compose(parser.parse(text.slice(start, starts[index + 1])))];
    });
  }

  /** One for each document, with aliases spelt out. Undefined if the text cannot be read. */
  values(): unknown[] | undefined {
    if (this.documents.some(({ errors }) => errors.length > 0)) return undefined;
    try {
      const values = this.documents.map((document): unknown => document.toJS({ maxAliasCount: MOST_ALIASES }));
      return JSON.parse(JSON.stringify(values)) as unknown[];
    } catch {
      // An alias has no anchor, or stands inside it.
      return undefined;
    }
  }

  /** It follows aliases and `<<` to where the value is written. */
  nodeAt([index, ...keys]: Path): Node | undefined {
    const document = this.documents[Number(index)];
    const resolved = (node: unknown): Node | undefined => {
      if (isAlias(node)) return document && node.resolve(document);
      return isNode(node) ? node : undefined;
    };
    const child = (parent: Node | undefined, key: string | number): Node | undefined => {
      if (isSeq(parent)) return resolved(parent.items[Number(key)]);
      if (!isMap(parent)) return undefined;
      const own = pairOf(parent, key);
      if (own) return resolved(own.value);
      const merged = resolved(pairOf(parent, '<<')?.value);
      const sources = isSeq(merged) ? merged.items.map(resolved) : [merged];
      return sources.map((source) => child(source, key)).find(Boolean);
    };
    return keys.reduce(child, resolved(document?.contents));
  }

  /** The key with its value, or the item of a list, or the content of a document. */
  entryAt(path: Path): Pair | Node | undefined {
    const parent = path.length > 1 ? this.nodeAt(path.slice(0, -1)) : undefined;
    const key = path.at(-1) ?? '';
    if (isMap(parent)) return pairOf(parent, key);
    return isSeq(parent) ? (parent.items[Number(key)] as Node | undefined) : this.nodeAt(path);
  }

  /** The line of the entry, or of the last one on the way that exists. */
  lineOf(path: Path): number {
    const entry = this.entryAt(path);
    if (!entry) return path.length > 1 ? this.lineOf(path.slice(0, -1)) : 1;
    return this.text.slice(0, startOf(entry)).split('\n').length;
  }

  /** Shares out the comments inside `whole`: each goes to the first of the parts that ends after it, or to the last. */
  commentsOf(whole: Path, parts: readonly Path[]): string[][] {
    const entry = this.entryAt(whole);
    const shares = parts.map((part) => ({ end: this.endOfLines(this.entryAt(part)), lines: [] as string[] }));
    const [from, to] = [startOf(entry), this.endOfLines(entry)];
    for (const { offset, text } of (this.comments ??= commentsIn(this.text))) {
      if (offset >= from && offset < to) (shares.find(({ end }) => offset < end) ?? shares.at(-1))?.lines.push(text);
    }
    return shares.map(({ lines }) => lines);
  }

  startOfLine(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  columnOf(offset: number): number {
    return offset - this.startOfLine(offset);
  }

  /** Just after the entry's last character. A collection's own range would take in the comments that follow it. */
  endOf(entry: unknown): number {
    if (isPair(entry)) return Math.max(this.endOf(entry.key), this.endOf(entry.value));
    if ((isMap(entry) || isSeq(entry)) && !entry.flow) return this.endOf(entry.items.at(-1));
    const [start, end] = (isNode(entry) && entry.range) || [0, 0];
    const source = this.text.slice(start, end);
    const keepsBlankLines = /^[|>]\d?\+/.test(source);
    return keepsBlankLines ? end - 1 : start + source.trimEnd().length;
  }

  /** Where the line after an entry starts, past the comments that are indented under it. */
  endOfLines(entry: unknown): number {
    const start = startOf(entry);
    const lead = this.text.slice(this.startOfLine(start), start);
    const column = isPair(entry) ? lead.length : lead.replace(/- *$/, '').length;
    const rest = new RegExp(`[^\\n]*\\n?(?:(?:[ \\t]*\\n)* {${column + 1},}#[^\\n]*\\n?)*`, 'y');
    rest.lastIndex = this.endOf(entry);
    rest.test(this.text);
    return rest.lastIndex;
  }
}

export function startOf(entry: unknown): number {
  if (isPair(entry)) return startOf(entry.key);
  return (isNode(entry) && entry.range?.[0]) || 0;
}

export function pairOf(map: YAMLMap, key: string | number): Pair | undefined {
  return map.items.find((pair) => isScalar(pair.key) && pair.key.source === key);
}

function commentsIn(text: string): { offset: number; text: string }[] {
  const comments = [];
  let offset = 0;
  let isInScalar = false;
  for (const token of new Lexer().lex(text)) {
    if (!isInScalar && token.startsWith('#')) comments.push({ offset, text: token.trimEnd() });
    isInScalar = token === CST.SCALAR;
    if (!isInScalar && token !== CST.DOCUMENT && token !== CST.FLOW_END) offset += token.length;
  }
  return comments;
}

/** The Kubernetes objects in a document or a list of them, however lists are nested. */
export function objectsIn(value: unknown, path: Path = []): { value: unknown; path: Path }[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => objectsIn(item, [...path, index]));
  return isList(value) ? objectsIn(listAt(value, ['items']), [...path, 'items']) : [{ value, path }];
}
