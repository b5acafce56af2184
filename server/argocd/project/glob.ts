import { RE2JS } from 're2js';

/** An escape, a class of one range, a class of listed characters, or any one character. */
const TOKEN = /\\(.?)|\[(?=(!?))\2(?:(.)-(.)\]|(?!.-)((?:\\.|[^\]\\])+)\])|(.)/gsu;

/**
 * A glob as Argo CD reads it (gobwas/glob with no separators): `*` and `?` also match "/", and there are
 * `[abc]`, `[a-c]`, `[!a]`, `{a,b}` and backslash escapes. A glob that is not valid matches nothing.
 * Argo CD is erratic with an empty alternative (`{a,}`) or an open brace; here they mean what they say.
 */
export function compileGlob(glob: string): (text: string) => boolean {
  if (!/[*?[{\\]/.test(glob)) return (text) => text === glob;
  // Argo CD's matcher lets the text on both sides of a lone star overlap: `shop-*-prod` matches `shop-prod`.
  const [, prefix, suffix = ''] = /^([^*?[{\\]*)\*+([^*?[{\\]*)$/.exec(glob) ?? [];
  if (prefix !== undefined) return (text) => text.startsWith(prefix) && text.endsWith(suffix);
  const pattern = translate(glob);
  if (pattern === undefined) return () => false;
  const compiled = RE2JS.compile(pattern, RE2JS.DOTALL);
  // It also lets a lone `?` or `[!a]` match the empty text, such as a namespace that is not set.
  const matchesEmpty = /^(\?|\[![^\]]+\])$/.test(glob);
  return (text) => (matchesEmpty && text === '') || compiled.testExact(text);
}

/** Pieces of text that every match has. */
export function literalsOfGlob(glob: string): string[] {
  const literals: string[] = [];
  let [run, depth] = ['', 0];
  for (const { 6: plain } of glob.matchAll(TOKEN)) {
    if (plain === '{') depth++;
    if (plain !== undefined && depth === 0 && !'*?['.includes(plain)) {
      run += plain;
    } else {
      literals.push(run);
      run = '';
    }
    if (plain === '}' && depth > 0) depth--;
  }
  return [...literals, run];
}

function translate(glob: string): string | undefined {
  let pattern = '';
  let depth = 0;
  for (const [, escaped, not, low, high, listed, plain] of glob.matchAll(TOKEN)) {
    const open = not ? '[^' : '[';
    if (low !== undefined && high !== undefined) {
      if (codeOf(high) < codeOf(low)) return undefined;
      pattern += `${open}${literal(low)}-${literal(high)}]`;
    } else if (listed !== undefined) pattern += `${open}${literal(listed.replace(/\\(.)/gsu, '$1'))}]`;
    else if (plain === '[') return undefined;
    else if (plain === '*') pattern += '.*';
    else if (plain === '?') pattern += '.';
    else if (plain === ',' && depth > 0) pattern += '|';
    else if (plain === '{') {
      pattern += '(?:';
      depth++;
    } else if (plain === '}' && depth > 0) {
      pattern += ')';
      depth--;
    } else pattern += literal(escaped ?? plain ?? '');
  }
  // Braces that are left open end with the glob.
  return pattern + ')'.repeat(depth);
}

function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}

function literal(text: string): string {
  return text.replace(/\W/gu, (character) => `\\x{${codeOf(character).toString(16)}}`);
}
