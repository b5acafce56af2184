export const code = (text: string): string => `\`${text}\``;

export function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

/** A help text as Markdown, in which a flag stays whole and `<` opens no tag. */
export function prose(help: string): string {
  return help.replace(/(?<![\w-])--[a-z][a-z-]*|\b[A-Z]+(?:_[A-Z]+)+\b/g, code).replaceAll('<', '\\<');
}

export function page(title: string, source: string, blocks: (string | undefined)[]): string {
  const notice = `<!-- Generated from ${source}. Edit there, and run \`npm run docs\`. -->`;
  return `${[`# ${title}`, notice, ...blocks].filter(Boolean).join('\n\n')}\n`;
}

/** Pairs each name that the program has with its text, in the order of the texts. */
export function explained<Text>(names: readonly string[], texts: Record<string, Text>, file: string): [string, Text][] {
  const missing = names.filter((name) => !Object.hasOwn(texts, name));
  if (missing.length > 0) throw new Error(`Explain ${missing.join(', ')} in test/reference/${file}.`);
  const stale = Object.keys(texts).filter((name) => !names.includes(name));
  if (stale.length > 0) throw new Error(`Remove ${stale.join(', ')} from test/reference/${file}.`);
  return Object.entries(texts);
}
