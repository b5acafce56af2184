import {
  isMap,
  isPair,
  isScalar,
  visit,
  type Document,
  type LineCounter,
  type Pair,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { quoted } from '../diagnostics';
import { isField } from './values';

/** A slip of the hand that YAML reads as something else, so that neither its errors nor the schema's name the cause. */
export interface Slip {
  offset: number;
  text: string;
}

/** Their values may hold a colon, or start with a dash. */
const FREE_TEXT: readonly unknown[] = ['query', 'matches', 'name', 'groups'];
const DEEPEST = 50;

/** Only for a document that is wrong anyway: some of what this finds is valid where it stands. */
export function findSlips(document: Document.Parsed, source: string, lines: LineCounter): Slip[] {
  const slips: Slip[] = [];
  visit(document, {
    Collection(_, node, path) {
      if (path.length > DEEPEST) return visit.SKIP;
      if (isMap(node) && node.flow) slips.push(...cutValues(node, source));
      return undefined;
    },
    Scalar(role, node, path) {
      const owner = path.slice(0, role === 'key' ? -1 : undefined).findLast(isPair);
      if (!isPlain(node) || FREE_TEXT.includes(nameOf(owner))) return;
      const [offset = 0, end] = node.range ?? [];
      const startsLine = /^[ -]*$/.test(source.slice(offset + 1 - lines.linePos(offset).col, offset));
      const text = (role === 'key' || startsLine) && lackOfSpace(source.slice(offset, end));
      if (text) slips.push({ offset, text });
    },
  });
  return slips.sort((a, b) => a.offset - b.offset);
}

function lackOfSpace(written: string): string | undefined {
  const [, item] = /^-([A-Za-z{][\w.-]*)/.exec(written) ?? [];
  if (item !== undefined) {
    const indent = isField(item) ? ` Keep any further field in line with ${quoted(item)}.` : '';
    return `an item of a list starts with "- ". Add a space after the dash: ${quoted(`- ${item}`)}.${indent}`;
  }
  // What follows the colon is not repeated, since it may be a URL with a token.
  const [, key] = /^(\w[\w./-]*):(?!\/\/)\S/.exec(written) ?? [];
  return key && `${quoted(`${key}:`)} runs into its value. Add a space after the colon.`;
}

/** Between braces a comma ends a value, and the rest of it is read as fields that have none. */
function cutValues({ items }: YAMLMap, source: string): Slip[] {
  const cut = new Map<Pair, number>();
  let whole: Pair | undefined;
  for (const pair of items) {
    const end = restEnd(pair);
    if (end === undefined) whole = pair;
    else if (whole) cut.set(whole, end);
  }
  return [...cut].flatMap(([pair, end]) => {
    const field = nameOf(pair);
    const offset = isPlain(pair.value) ? pair.value.range?.[0] : undefined;
    if (
      field === undefined ||
      offset === undefined ||
      !['selector', 'preference', 'query', 'matches', 'name'].includes(field)
    )
      return [];
    const value = source.slice(offset, end).trim().replaceAll("'", "''");
    const what = field === 'selector' ? 'the selector' : `the value of ${quoted(field)}`;
    return {
      offset,
      text: `between braces, a comma ends a value. Put ${what} in quotes: ${quoted(`${field}: '${value}'`)}.`,
    };
  });
}

/** Where it ends, if it is no field at all. YAML takes `!canary` for a tag without text. */
function restEnd(pair: Pair): number | undefined {
  if (pair.value !== null || !isScalar(pair.key)) return undefined;
  const name = nameOf(pair) ?? '';
  return isField(name) || lackOfSpace(name) ? undefined : pair.key.range?.[1];
}

function nameOf(pair: Pair | undefined): string | undefined {
  return isScalar(pair?.key) ? pair.key.source : undefined;
}

function isPlain(node: unknown): node is Scalar {
  return isScalar(node) && node.type === 'PLAIN';
}
