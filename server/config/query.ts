import { alternatives, nearest, quoted } from './diagnostics';

/** Each of these becomes a regular expression that takes any of the wave's values. */
const LIST_VARIABLES = ['clusters', 'applications', 'namespaces'] as const;

/** What a query may hold as `${name}`. The first three are for `=~` and `!~`, and the last two are plain text. */
export const QUERY_VARIABLES = [...LIST_VARIABLES, 'set', 'wave'] as const;

export const LONGEST_QUERY = 2000;

/** One of PromQL's three kinds of string, a comment, the text between them, or a quote that is never closed. */
const PIECE = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|#.*|[^"'`#]+|["'`]/g;
/** The backslashes before a `$`, and what follows it with braces or without. */
const REFERENCE = /(?<!\\)(\\*)\$(?:\{([^}"]*)(\}?)|(\w+))/g;

const written = (name: string): string => `\${${name}}`;
const isAmong = (names: readonly string[], name: string): boolean => names.includes(name);

/**
 * Why a query is refused, with the fix; undefined if it is sound. A value can be escaped only if we know what it
 * stands in, so a variable may stand only in a double-quoted string. The rest of PromQL is for Prometheus to judge.
 */
export function faultOfQuery(query: string): string | undefined {
  if (query === '') return 'is empty. Give it a PromQL expression.';
  if (query.length > LONGEST_QUERY) return 'is longer than 2,000 characters. Move a part of it into a recording rule.';
  let code = '';
  for (const [piece] of query.matchAll(PIECE)) {
    if (/^["'`]$/.test(piece)) return `has a string that starts with ${piece} and does not end. Close it.`;
    for (const reference of piece.matchAll(REFERENCE)) {
      const fault = faultOfReference(reference, piece, code);
      if (fault) return fault;
    }
    if (!piece.startsWith('#')) code += piece;
  }
  return undefined;
}

function faultOfReference(reference: RegExpExecArray, piece: string, codeBefore: string): string | undefined {
  const [, backslashes = '', name, brace, bare = ''] = reference;
  if (name === undefined) {
    return isAmong(QUERY_VARIABLES, bare) ? `has $${bare}, which needs braces: write ${written(bare)}.` : undefined;
  }
  if (!brace) return 'has a "${" with no "}". Close the variable.';
  if (!isAmong(QUERY_VARIABLES, name)) return `has the unknown variable ${quoted(written(name))}. ${fixFor(name)}`;
  const example = `as in {label${isAmong(LIST_VARIABLES, name) ? '=~' : '='}"${written(name)}"}.`;
  if (!piece.startsWith('"')) return `has ${written(name)} outside a double-quoted string. Put it in one, ${example}`;
  if (backslashes.length % 2 === 1) return `has a backslash before ${written(name)}. Remove it.`;
  if (isAmong(LIST_VARIABLES, name) && codeBefore.trimEnd().endsWith('=')) {
    return `compares ${written(name)} as plain text, but it is a regular expression. Use =~ or !~, ${example}`;
  }
  return undefined;
}

function fixFor(name: string): string {
  if (/^\d+$/.test(name)) return 'For a group of label_replace, leave the braces out, as in $1.';
  const meant = nearest(name, QUERY_VARIABLES);
  return meant ? `Did you mean ${written(meant)}?` : `You can write ${alternatives(QUERY_VARIABLES.map(written))}.`;
}
