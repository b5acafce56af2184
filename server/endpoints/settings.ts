import { isAlias, isMap, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Document, ErrorCode, Node } from 'yaml';
import * as z from 'zod';
import { alternatives, nearest } from '../config/diagnostics';
import { parseDuration } from '../config/duration';
import { ENDPOINT_NAME } from '../config/parse/check';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const OUR_HEADERS =
  /^(accept-encoding|connection|content-(length|type)|expect|idempotency-key|keep-alive|transfer-encoding|upgrade)$/i;
const DEFAULT_TIMEOUT = 10_000;
const LONGEST_TIMEOUT = 300_000;

/** The parser's own messages quote the text. */
const SYNTAX_FIXES: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: 'This field is given twice. Remove one.',
  MULTIPLE_DOCS: 'A second YAML document starts here. Remove the "---".',
  TAB_AS_INDENT: 'This is not valid YAML. Indent with spaces.',
};
const ANY_SYNTAX_FIX =
  'This is not valid YAML. Check the indentation and the brackets, and put text that has special characters in single quotes.';

/** A value, or the file that holds it. `line` is where either stands in the endpoints file. */
export type Source = ({ text: string } | { file: string }) & { line: number };

export interface EndpointSettings {
  name: string;
  url: Source;
  headers: Record<string, Source>;
  ca?: Source;
  /** Milliseconds for one request. */
  timeout: number;
  /** Globs. Only sets whose Applications are all in these projects may use it. */
  projects: string[];
  /** It is a Git host, which is asked for the subjects of commits and for nothing else. */
  git?: true;
}

/** Any text in the file may be a secret that has slipped out of its place, so a cause quotes none. */
export interface Flaw {
  line: number;
  cause: string;
}

function fields<Shape extends z.ZodRawShape>(shape: Shape, fix: string): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys') return fix;
      const meant = nearest(issue.keys[0] ?? '', known);
      return `Unknown field. ${meant ? `Did you mean "${meant}"?` : `Here you can write ${alternatives(known)}.`}`;
    },
  });
}

function named<Value extends z.ZodType>(key: z.ZodString, value: Value, fix: string): z.ZodRecord<z.ZodString, Value> {
  return z.record(key, value, { error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : fix) });
}

const FILE_FIX = 'Give {file: PATH}, with the path of a file.';
const file = fields({ file: z.string(FILE_FIX).min(1, FILE_FIX) }, FILE_FIX);
const textOrFile = (fix: string): z.ZodType<string | { file: string }> => z.union([z.string(), file], fix);

const PROJECTS_FIX =
  "Give the Argo CD projects whose sets may use it as a list, as in [shop, 'team-*']. For all, write ['*'].";
const projects = z.array(z.string(PROJECTS_FIX).regex(/^[a-z0-9.*-]+$/, PROJECTS_FIX), PROJECTS_FIX).optional();
const NO_PROJECTS =
  'This endpoint does not say whose sets may use it. Give it "projects: [NAME]". ' +
  `For every set and endpoint, put "projects: ['*']" at the top of the file.`;

const TIMEOUT_FIX = 'The timeout is not a duration of at most 5m. Write it as in 10s.';
const endpoint = fields(
  {
    url: textOrFile('An endpoint needs a url: the URL itself, or {file: PATH}.'),
    headers: named(
      z
        .string()
        .regex(HEADER_NAME, 'This is not the name of a header. Write "Name: value".')
        .refine((name) => !OUR_HEADERS.test(name), 'The backend decides this header itself. Remove it.'),
      textOrFile('Give a header its value, or {file: PATH}.'),
      'Give the headers as a mapping of "Name: value".',
    ).nullish(),
    ca: file.optional(),
    timeout: z
      .string(TIMEOUT_FIX)
      .transform((text) => parseDuration(text) ?? 0)
      .refine((timeout) => timeout >= 1 && timeout <= LONGEST_TIMEOUT, TIMEOUT_FIX)
      .default(DEFAULT_TIMEOUT),
    git: z.enum(['true', 'false'], 'Write "git: true", or leave it out.').optional(),
    projects,
  },
  'An endpoint is a mapping, as in {url: "https://example.com/check"}.',
);

const schema = fields(
  {
    endpoints: named(
      z
        .string()
        .regex(
          ENDPOINT_NAME,
          'The name of an endpoint has at most 63 letters, digits, ".", "_" and "-", and starts with a letter or digit.',
        ),
      endpoint,
      'Give "endpoints" a mapping from each name to its endpoint.',
    ).nullable(),
    projects,
  },
  'The file needs the field "endpoints". For none, write "endpoints: {}".',
);

/** Reads the text of the endpoints file. It has endpoints only if it has no flaws. */
export function parseSettings(text: string): { endpoints: EndpointSettings[]; flaws: Flaw[] } {
  const lines = new LineCounter();
  // With these types alone, `007` stays as it was written.
  const options = { schema: 'failsafe', customTags: ['null' as const], merge: true, logLevel: 'error' as const };
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { ...options, lineCounter: lines });
  const syntax = syntaxFlaw(document);
  if (syntax) return { endpoints: [], flaws: [{ line: lines.linePos(syntax.offset).line, cause: syntax.cause }] };

  const lineOf = (...path: PropertyKey[]): number => lines.linePos(offsetOf(document, path)).line || 1;
  const parsed = schema.safeParse(document.toJS({ maxAliasCount: 10_000 }));
  if (!parsed.success) {
    const flaws = parsed.error.issues.map((issue) => ({
      line: lineOf(...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])),
      cause: issue.message,
    }));
    return { endpoints: [], flaws };
  }
  const { projects: byDefault } = parsed.data;
  const entries = Object.entries(parsed.data.endpoints ?? {});
  const flaws = entries.flatMap(([name, own]) =>
    (own.projects ?? byDefault) ? [] : { line: lineOf('endpoints', name), cause: NO_PROJECTS },
  );
  if (flaws.length > 0) return { endpoints: [], flaws };
  const endpoints = entries.map(([name, { url, headers, ca, timeout, git, projects: own = byDefault ?? [] }]) => {
    const source = (value: string | { file: string }, ...path: string[]): Source => ({
      ...(typeof value === 'string' ? { text: value } : value),
      line: lineOf('endpoints', name, ...path),
    });
    const sources = Object.entries(headers ?? {}).map(([key, value]) => [key, source(value, 'headers', key)] as const);
    return {
      name,
      url: source(url, 'url'),
      headers: Object.fromEntries(sources),
      ca: ca && source(ca, 'ca'),
      timeout,
      projects: own,
      ...(git === 'true' && { git: true as const }),
    };
  });
  return { endpoints, flaws: [] };
}

/** A warning counts too: `!secret x` would be read as `x`. */
function syntaxFlaw(document: Document.Parsed): { offset: number; cause: string } | undefined {
  const [error] = [...document.errors, ...document.warnings];
  if (error) return { offset: error.pos[0], cause: SYNTAX_FIXES[error.code] ?? ANY_SYNTAX_FIX };
  let flaw: { offset: number; cause: string } | undefined;
  const note = ({ range }: Node, cause = ANY_SYNTAX_FIX): void => {
    flaw ??= { offset: range?.[0] ?? 0, cause };
  };
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) note(alias);
    },
    Pair(_, { key, value }) {
      if (!isScalar(key)) return;
      // Validation would skip it without a word.
      if (key.value === '__proto__') note(key, 'Nothing can have this name. Give it another.');
      const merged = key.source !== '<<' ? [] : isSeq(value) ? value.items : [value];
      if (!merged.every((node) => isMap(isAlias(node) ? node.resolve(document) : node))) note(key);
    },
  });
  return flaw;
}

/** Where the key at a path stands, or the last one on the way that exists. */
function offsetOf(document: Document.Parsed, path: PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    if (!pair || !isScalar(pair.key)) break;
    offset = pair.key.range?.[0] ?? offset;
    node = pair.value;
  }
  return offset;
}
