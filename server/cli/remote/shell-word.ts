/** The text as one word of a POSIX shell, so that a hint can be pasted whatever a lane or a wave is called. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
