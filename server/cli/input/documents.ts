import { getHeapStatistics } from 'node:v8';
import {
  Composer,
  isNode,
  LineCounter,
  parseDocument,
  Parser,
  visit,
  type Document,
  type ErrorCode,
  type YAMLError,
} from 'yaml';
import { explainSyntax } from '../../config/syntax';
import { jsonSeries, type JsonValue } from '../../convert/json-series';
import { inputError, type InputFile } from './files';

/** The YAML parser needs up to a hundred times a document's size in memory, and running out cannot be caught. */
const LARGEST_YAML = getHeapStatistics().heap_size_limit / 100;
/** Finding a line in JSON means parsing it again as YAML, which is slow. */
const LARGEST_LOCATED_JSON = 4 * 1024 * 1024;
const MOST_ALIASES = 25_000;

/** Every scalar but null stays the text that was written, so that the label value `1.10` is not 1.1. */
const AS_TEXT = { schema: 'failsafe', customTags: ['null' as const], merge: true, logLevel: 'error' as const };

/** The parser's message for any other code may repeat the input, which can be a Secret's. */
const FIXED_MESSAGES = new Set<ErrorCode>([
  'BAD_INDENT',
  'BLOCK_AS_IMPLICIT_KEY',
  'BLOCK_IN_FLOW',
  'DUPLICATE_KEY',
  'MISSING_CHAR',
  'MULTILINE_IMPLICIT_KEY',
  'TAB_AS_INDENT',
]);

/** `argocd appset generate --appset-namespace` prints this before its result. */
const GENERATE_NOTICE = /^ApplicationSet YAML file does not have namespace; using .*/gm;
/** How the tables of `kubectl get` and `argocd` begin. */
const TABLE_HEADING = /^NAME(?:SPACE)? {2,}[A-Z]/;

export interface InputDocument {
  /** The name of its file. */
  file: string;
  value: unknown;
  /** `file:line` of the value at a path. It may be slow, so it is for errors only. */
  where: (path: readonly PropertyKey[]) => string;
  /** Whether the scalar at a path has no quotes, so that Kubernetes may take it for a number or a boolean. */
  isBare: (path: readonly PropertyKey[]) => boolean;
}

/** The documents of a YAML or JSON file, one at a time. */
export function documentsIn({ name, text }: InputFile): Iterable<InputDocument> {
  const file = { name, text: text.replace(GENERATE_NOTICE, '') };
  if (TABLE_HEADING.test(file.text.trimStart())) {
    throw inputError(name, 'this is a table. Add "-o yaml" to the command that printed it.');
  }
  // JSON is YAML too, but far slower to read as that. Of broken JSON, the YAML parser tells the line.
  return jsonSeries(file.text)?.map((json) => jsonDocument(file, json)) ?? yamlDocuments(file);
}

function jsonDocument({ name, text }: InputFile, { value, start, end }: JsonValue): InputDocument {
  const source = text.slice(start, end);
  const where = (path: readonly PropertyKey[]): string => {
    if (source.length > LARGEST_LOCATED_JSON) return name;
    const offset = start + offsetOf(parseDocument(source, AS_TEXT), path);
    return `${name}:${text.slice(0, offset).split('\n').length}`;
  };
  return { file: name, value, where, isBare: bareIn(() => jsonSeries(source, () => null)?.[0]?.value) };
}

/** `read` gives the document with null for each scalar that has no quotes. It is seldom needed, and called once. */
function bareIn(read: () => unknown): InputDocument['isBare'] {
  let root: unknown;
  return (path) => {
    root ??= read();
    const step = (outer: unknown, key: PropertyKey): unknown => (outer as Record<PropertyKey, unknown> | null)?.[key];
    return typeof path.reduce(step, root) !== 'string';
  };
}

function withoutBareScalars(document: Document): unknown {
  visit(document, {
    Scalar(role, node) {
      if (role !== 'key' && node.type === 'PLAIN' && node.tag !== 'tag:yaml.org,2002:str') node.value = null;
    },
  });
  return document.toJS({ maxAliasCount: MOST_ALIASES });
}

function* yamlDocuments({ name, text }: InputFile): Generator<InputDocument> {
  if (text.split(/^---/m).some((document) => document.length > LARGEST_YAML)) {
    const cause = 'it is not valid JSON, and has a document that is too large to read as YAML.';
    throw inputError(name, `${cause} Export it with "kubectl get -o json".`);
  }
  const lines = new LineCounter();
  const at = (offset: number): string => `${name}:${lines.linePos(offset).line}`;
  for (const document of new Composer(AS_TEXT).compose(new Parser(lines.addNewLine).parse(text), true)) {
    const [error] = document.errors;
    if (error) {
      const { line, col } = lines.linePos(error.pos[0]);
      const cause = explainSyntax(
        withoutInput(error, col),
        text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]),
      );
      throw inputError(`${name}:${line}`, `this is not valid YAML or JSON: ${cause}`);
    }
    let value: unknown;
    try {
      value = document.toJS({ maxAliasCount: MOST_ALIASES });
    } catch (cause) {
      const isUnresolved = (cause as Error).message.startsWith('Unresolved alias');
      const fault = isUnresolved
        ? 'one has no anchor before it. Put text that starts with "*" in quotes'
        : 'they expand too far, or "<<" merges what is no mapping';
      throw inputError(at(document.range[0]), `the aliases of the document that starts here cannot be used: ${fault}.`);
    }
    const isBare = bareIn(() => withoutBareScalars(document));
    yield { file: name, value, where: (path) => at(offsetOf(document, path)), isBare };
  }
}

function withoutInput({ code, message }: YAMLError, column: number): Pick<YAMLError, 'code' | 'message'> {
  return { code, message: FIXED_MESSAGES.has(code) ? message : `Unexpected text at column ${column}` };
}

/** Where the value at a path starts, or the last one on the way that exists. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  const node: unknown = document.getIn(path, true);
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}
