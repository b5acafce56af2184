import { distance } from 'fastest-levenshtein';
import { excerpt } from '../common/text';
import type { Diagnostic, Place } from './config';

const MOST_OF_A_KIND = 10;
const LONGEST_QUOTE = 120;

export function diagnosticAt(place: Place, severity: Diagnostic['severity'], code: string, text: string): Diagnostic {
  const message = `${place.annotation}, line ${place.line}, column ${place.column}: ${text}`;
  return { severity, code, message, ...place };
}

/** In a group, a diagnostic must say whose annotations it is about. */
export function inSet(set: string, diagnostic: Diagnostic): Diagnostic {
  return { ...diagnostic, set, message: `In ${set}: ${diagnostic.message}` };
}

/** Describes the first few findings and counts the rest, so that neither the list nor the work to make it can grow. */
export function describeSome<Finding>(
  findings: readonly Finding[],
  describe: (finding: Finding) => Diagnostic,
): Diagnostic[] {
  const described = findings.slice(0, MOST_OF_A_KIND).map(describe);
  const last = described.at(-1);
  const rest = findings.length - described.length;
  if (last && rest > 0) last.message += ` (${rest} more ${rest === 1 ? 'is' : 'are'} not shown.)`;
  return described;
}

/** The escape that JSON and YAML have for a character. */
export function escaped(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A user's text as it stands in a message: short, with backslashes as typed and invisible characters spelt out. */
export function quoted(text: string): string {
  return `"${excerpt(text, LONGEST_QUOTE).replace(/(?! )[\p{Cc}\p{Cf}\p{Z}]/gu, escaped)}"`;
}

/** "a, b or c" */
export function alternatives(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1) ?? ''}` : words.join('');
}

/** The first candidate with the fewest edits, if it has no more than `most`. */
export function closest(
  candidates: Iterable<string>,
  editsTo: (candidate: string) => number,
  most: number,
): string | undefined {
  let best: string | undefined;
  let fewest = most + 1;
  for (const candidate of candidates) {
    const edits = editsTo(candidate);
    if (edits < fewest) [best, fewest] = [candidate, edits];
  }
  return best;
}

/** How many edits still look like a slip of the hand in a word of this length. */
export function slipsIn(length: number): number {
  return Math.min(3, Math.round(length / 2.5));
}

/** The known word that was probably meant. */
export function nearest(word: string, known: Iterable<string>, most = slipsIn(word.length)): string | undefined {
  const lower = word.toLowerCase();
  return closest(known, (candidate) => distance(lower, candidate.toLowerCase()), most);
}
