import { isAlias, isMap, isScalar, LineCounter, parseDocument } from 'yaml';
import type { Document, ParsedNode, YAMLError, YAMLMap } from 'yaml';
import { isMapping } from '../../common/fields';
import type { Diagnostic, Place } from '../config';
import { diagnosticAt, quoted } from '../diagnostics';
import { patternForGlob } from '../pattern';
import { explainSyntax } from '../syntax';
import { findSlips } from './slips';

const MOST_BYTES = 64 * 1024;
const MOST_EXPANDED = 8 * MOST_BYTES;
/** Counted for each value beside its text, so that empty ones cannot be multiplied for free. */
const VALUE_SIZE = 8;
const MOST_DEPTH = 20;
const PLAIN_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;

/** A YAML value and where it stands. Every scalar but null is the text that was written, so `1.10` is not 1.1. */
export interface Written {
  value: unknown;
  place: Place;
  /** Where its key stands, if it is a field. */
  keyPlace?: Place;
  children: ReadonlyMap<PropertyKey, Written>;
  /** About how many characters it has once aliases are expanded. */
  size: number;
}

class Refusal extends Error {
  readonly diagnostic: Diagnostic;

  constructor(place: Place, code: string, text: string) {
    super(text);
    this.diagnostic = diagnosticAt(place, 'error', code, text);
  }
}

/** `slips` are the likely causes of whatever is wrong with it, here or in its schema. */
type Annotation = ({ written: Written } | { error: Diagnostic }) & { slips: () => Diagnostic[] };

/** Reads one annotation as YAML, of which JSON is a part. A blank one has the value null. */
export function readAnnotation(annotation: string, text: string): Annotation {
  const reader = new Reader(annotation, text);
  const slips = (): Diagnostic[] => reader.slips();
  try {
    return { written: reader.read(), slips };
  } catch (error) {
    if (error instanceof Refusal) return { error: error.diagnostic, slips };
    throw error;
  }
}

/** The value at a path, or the last one on the way that exists. */
export function descend(root: Written, path: readonly PropertyKey[]): Written {
  const [step, ...rest] = path;
  const child = step === undefined ? undefined : root.children.get(step);
  return child ? descend(child, rest) : root;
}

class Reader {
  private readonly lines = new LineCounter();
  private readonly anchors = new Map<string, Written>();
  private readonly text: string;
  private document?: Document.Parsed;

  constructor(
    private readonly annotation: string,
    text: string,
  ) {
    this.text = text.replace(/^\ufeff/, '');
  }

  read(): Written {
    const start = { annotation: this.annotation, line: 1, column: 1 };
    if (this.text.length > MOST_BYTES || new TextEncoder().encode(this.text).length > MOST_BYTES) {
      const text =
        'the annotation is larger than 64 KiB. Use fewer rules: one pattern or selector can take many names.';
      throw new Refusal(start, 'annotation-too-large', text);
    }
    if (this.text.trim() === '') return this.convert(null, start, 0);
    // The library's own check for repeated keys takes quadratic time.
    const options = { lineCounter: this.lines, prettyErrors: false, uniqueKeys: false };
    this.document = parseDocument(this.text.replace(/\r(?!\n)/g, '\n'), options);
    const { contents, errors } = this.document;
    if (errors[0]) throw this.syntaxError(errors[0]);
    return this.convert(contents, start, 0);
  }

  slips(): Diagnostic[] {
    const slips = this.document ? findSlips(this.document, this.text, this.lines) : [];
    return slips.map(({ offset, text }) => diagnosticAt(this.placeOf(offset), 'error', 'invalid-yaml', text));
  }

  private placeOf(offset: number): Place {
    const { line, col } = this.lines.linePos(offset);
    return { annotation: this.annotation, line, column: col };
  }

  private syntaxError(error: YAMLError): Refusal {
    const place = this.placeOf(error.pos[0]);
    if (error.code === 'RESOURCE_EXHAUSTION') return tooDeep(place);
    if (error.code === 'MULTIPLE_DOCS') {
      return new Refusal(place, 'invalid-yaml', 'a second YAML document starts here. Remove the "---".');
    }
    const line = this.text.slice(this.lines.lineStarts[place.line - 1], this.lines.lineStarts[place.line]);
    return new Refusal(place, 'invalid-yaml', `this is not valid YAML: ${explainSyntax(error, line)}`);
  }

  private convert(node: ParsedNode | null, near: Place, depth: number): Written {
    if (!node) return { value: null, place: near, children: new Map(), size: VALUE_SIZE };
    const place = this.placeOf(node.range[0]);
    if (depth > MOST_DEPTH) throw tooDeep(place);
    if (isAlias(node)) return this.resolve(node.source, place);
    if (node.tag && !PLAIN_TAG.test(node.tag)) {
      const text = `YAML reads ${quoted(node.tag)} as a tag. Put text that starts with "!" in single quotes.`;
      throw new Refusal(place, 'invalid-yaml', text);
    }

    let value: unknown;
    let children = new Map<PropertyKey, Written>();
    if (isScalar(node)) {
      value = node.value === null ? null : node.source;
    } else if (isMap(node)) {
      children = this.fieldsOf(node, place, depth);
      value = Object.fromEntries([...children].map(([key, child]) => [key, child.value]));
    } else {
      const items = node.items.map((item) => this.convert(item, place, depth + 1));
      children = new Map(items.entries());
      value = items.map((item) => item.value);
    }
    let size = VALUE_SIZE + (typeof value === 'string' ? value.length : 0);
    for (const [key, child] of children) size += child.size + (typeof key === 'string' ? key.length : 0);
    if (size > MOST_EXPANDED) throw tooLarge(place);
    const written = { value, place, children, size };
    if (node.anchor) this.anchors.set(node.anchor, written);
    return written;
  }

  /** An anchor is known only once its value is complete, so nothing can contain itself. */
  private resolve(anchor: string, place: Place): Written {
    const written = this.anchors.get(anchor);
    if (written) return written;
    const alias = `*${anchor}`;
    const cause = `YAML reads ${quoted(alias)} as an alias, but no value before it has that anchor.`;
    throw new Refusal(place, 'invalid-yaml', `${cause} For a pattern, write ${quoted(patternForGlob(alias))}.`);
  }

  private fieldsOf(map: YAMLMap.Parsed, place: Place, depth: number): Map<PropertyKey, Written> {
    const fields = new Map<PropertyKey, Written>();
    for (const pair of map.items) {
      const { value: key, place: keyPlace } = this.convert(pair.key, place, depth + 1);
      if (typeof key !== 'string') {
        const text = 'a field needs a plain name. If this is a {{template}}, note that the annotations of an';
        throw new Refusal(keyPlace, 'invalid-yaml', `${text} ApplicationSet are not rendered: write the value itself.`);
      }
      // Neither a field nor a label has this name, and validation would skip it without a word.
      if (key === '__proto__') throw new Refusal(keyPlace, 'unknown-field', 'unknown field "__proto__". Remove it.');
      if (fields.has(key)) {
        const text = `${quoted(key)} is given twice. Remove one, or start a new rule with "- ".`;
        throw new Refusal(keyPlace, 'invalid-yaml', text);
      }
      fields.set(key, { ...this.convert(pair.value, keyPlace, depth + 1), keyPlace });
    }
    return withMerged(fields);
  }
}

/** Applies YAML's `<<` key: a mapping's own fields win, then those of the earlier source. */
function withMerged(fields: Map<PropertyKey, Written>): Map<PropertyKey, Written> {
  const merged = fields.get('<<');
  if (!merged) return fields;
  fields.delete('<<');
  for (const source of Array.isArray(merged.value) ? merged.children.values() : [merged]) {
    if (!isMapping(source.value)) {
      const text = '"<<" merges mappings only. Give it the alias of a mapping, as in "<<: *defaults".';
      throw new Refusal(merged.keyPlace ?? merged.place, 'invalid-yaml', text);
    }
    for (const [key, field] of source.children) if (!fields.has(key)) fields.set(key, field);
  }
  return fields;
}

function tooDeep(place: Place): Refusal {
  return new Refusal(place, 'too-complex', `this is nested more than ${MOST_DEPTH} levels deep. Check the brackets.`);
}

function tooLarge(place: Place): Refusal {
  return new Refusal(place, 'too-complex', 'aliases expand this to more than 512 KiB. Use fewer of them.');
}
