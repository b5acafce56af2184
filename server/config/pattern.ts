import { RE2JS, RE2JSException } from 're2js';
import { excerpt } from '../common/text';
import { quoted } from './diagnostics';

export const LONGEST_PATTERN = 1000;

/** Counted repetition multiplies: 1,000 characters can stand for a million, which take seconds to compile. */
const LONGEST_EXPANSION = 2000;

/** Why a `matches` value is refused, with the fix; undefined if it is sound. */
export function faultOfPattern(pattern: string): { code: string; text: string } | undefined {
  if (pattern.length > LONGEST_PATTERN) {
    const text = 'is longer than 1,000 characters. Split it over rules of equal weight, or use a selector.';
    return { code: 'pattern-too-long', text };
  }
  if (pattern === '') return { code: 'invalid-pattern', text: 'is empty. Leave it out to take every Application.' };
  if (expandedLength(pattern) > LONGEST_EXPANSION) {
    return { code: 'too-complex', text: 'repeats too much. Write + or * in place of large counts such as {1,1000}.' };
  }
  try {
    RE2JS.compile(pattern);
    return undefined;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const cause = excerpt(error.message.replace(/^error parsing regexp: /, ''), 200);
    return { code: 'invalid-pattern', text: `is not an RE2 pattern: ${cause}. ${fixFor(pattern)}` };
  }
}

/** The pattern with each escape and each class as one `#`, so that the signs that are left are operators. */
function skeletonOf(pattern: string): string {
  return pattern.replace(/\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|(?!\[:\w+:\])[^\]\\])*\]/g, '#');
}

/** Some text that every match of a sound pattern has, of letters, digits, "_" and "-". Empty if none is easily seen. */
export function literalIn(pattern: string): string {
  // Flags, named classes and the longer escapes change what the characters after them mean.
  if (/\(\?(?!:)|\[:|\\(?![bdsw])[a-z\d]/i.test(pattern)) return '';
  let outer = skeletonOf(pattern);
  for (let before = ''; before !== outer;) [before, outer] = [outer, outer.replace(/\([^()]*\)/g, '#')];
  if (outer.includes('|')) return '';
  const literals = outer.split(/.?(?:[*+?]|\{[\d,]*\})|[^\w-]/s);
  return literals.reduce((best, literal) => (literal.length > best.length ? literal : best));
}

/** About how long the pattern would be with its counted repetitions written out. */
export function expandedLength(pattern: string): number {
  const groupStarts: number[] = [];
  let length = 0;
  let last = 0;
  for (const [token, least, most] of skeletonOf(pattern.slice(0, LONGEST_PATTERN)).matchAll(/\{(\d+),?(\d*)\}|./gs)) {
    if (least !== undefined) {
      length += last * Math.max(0, Math.min(Number(most || least), 1000) - 1);
      continue;
    }
    if (token === '(') groupStarts.push(length);
    length++;
    last = token === ')' ? length - (groupStarts.pop() ?? 0) : 1;
  }
  return length;
}

function fixFor(pattern: string): string {
  if (/\(\?<?[=!]/.test(pattern)) return 'RE2 has no lookaround: take the exceptions with an earlier rule.';
  if (/\\[1-9]/.test(pattern)) return 'RE2 has no backreferences: spell the alternatives out.';
  if (/^[*?]|\*\*/.test(pattern)) return `It looks like a glob: write ${quoted(patternForGlob(pattern))}.`;
  return 'Close every bracket, and put a backslash before a special character that stands for itself.';
}

/** A valid pattern that was probably meant as a glob: `prod-*` takes "prod", "prod-" and "prod--" only. */
export function looksLikeGlob(pattern: string): boolean {
  const bare = skeletonOf(pattern);
  return /[\w-]\*/.test(bare) || /\{(?!\d+,\d*\})[\w-]*,[\w,-]*\}/.test(bare);
}

/** The pattern that does what a glob was meant to. */
export function patternForGlob(glob: string): string {
  return glob
    .replace(/(?<![.)\]*]|\\\w)\*+/g, '.*')
    .replace(/^\?/, '.')
    .replace(/\{(?!\d+,\d*\})([\w-]*,[\w,-]*)\}/g, (_whole, words: string) => `(${words.replaceAll(',', '|')})`);
}
