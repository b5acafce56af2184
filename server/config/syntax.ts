import type { YAMLError } from 'yaml';
import { excerpt } from '../common/text';

/** What a line that the parser stumbles over usually suffers from. Its own message seldom says. */
const FIXES: [sign: RegExp, fix: string][] = [
  [/^\s*```/, 'Remove the Markdown fence.'],
  [/^\s*\/[/*]/, 'JSON has no comments, and those of YAML start with "#".'],
  [/(?! )[\p{Zs}\p{Cf}]/u, 'The line has a no-break space or another invisible character: type it again.'],
  [/^ *\t/, 'Indent with spaces.'],
  [/^ *-[A-Za-z]/, 'Add a space after the dash.'],
  [/^[ -]*\w[\w./-]*:(?!\/\/|.*: )\S/, 'Add a space after the colon.'],
  [/matches: +[[{*]/, 'Put the pattern in single quotes, and write .* for "anything".'],
  [/: +\{\{/, 'Put text that starts with "{{" in quotes.'],
];

/** The cause of a syntax error and its likely fix, given the line that it is on. */
export function explainSyntax({ code, message }: Pick<YAMLError, 'code' | 'message'>, line: string): string {
  const fix =
    code === 'BAD_DQ_ESCAPE'
      ? 'Double the backslash, or use single quotes.'
      : (FIXES.find(([sign]) => sign.test(line))?.[1] ??
        'Check the indentation and the brackets, and put text that has special characters in single quotes.');
  return `${excerpt(message, 200)}. ${fix}`;
}
