import { RE2JS } from 're2js';

/** An escape, a class of one range, a class of listed characters, or any one character. */
const TOKEN = /\\(.?)|\[(?=(!?))\2(?:(.)-(.)\]|(?!.-)((?:\\.|[^\]\\])+)\])|(.)/gsu;

/**
 * A glob as Argo CD reads it (gobwas/glob with no separators): `*` and `?` also match "/", and there are
 * `[abc]`, `[a-c]`, `[!a]`, `{a,b}` and backslash escapes. A glob that is not valid matches nothing.
 */
export function compileGlob(glob: string): (text: string) => boolean {
  if (glob === '*') return () => true;
  if (!/[*?[{\\]/.test(glob)) return (text) => text === glob;
  const pattern = translate(glob);
  if (pattern === undefined) return () => false;
  const compiled = RE2JS.compile(pattern, RE2JS.DOTALL);
  return (text) => compiled.testExact(text);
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
