import { badSetting } from './fault';

/** What a shell takes for one word, and the quoted or escaped parts of one. */
const WORD = /(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\])+/gs;
const QUOTED = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs;

/**
 * The flags in ARGOCD_OPTS, each with its values. As in the argocd CLI, any word after a flag is its value, so
 * `--insecure false` is off. A flag without one has `true`.
 */
export function readArgocdOpts(text = ''): Map<string, (string | true)[]> {
  const flags = new Map<string, (string | true)[]>();
  const words = wordsOf(text).map((word) => (word === '-H' ? '--header' : word));
  for (const [place, word] of words.entries()) {
    const [, name, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const next = words[place + 1];
    const value = attached ?? (next === undefined || next.startsWith('--') ? true : next);
    if (name) flags.set(name, [...(flags.get(name) ?? []), value]);
  }
  return flags;
}

function wordsOf(text: string): string[] {
  const joined = text.replace(/\\(.)/gs, (escape, character) => (character === '\n' ? '' : escape));
  if (joined.replace(WORD, '').trim())
    throw badSetting('ARGOCD_OPTS has a quotation mark or a backslash that is left open.');
  return (joined.match(WORD) ?? []).map((word) =>
    word.replace(
      QUOTED,
      (_part, single?: string, double?: string, escaped?: string) =>
        single ?? double?.replace(/\\(["$`\\])/g, '$1') ?? escaped ?? '',
    ),
  );
}
