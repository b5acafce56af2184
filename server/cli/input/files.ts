import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { CommandError, EXIT } from '../command-error';
import { printable } from '../printable';

export interface InputFile {
  name: string;
  text: string;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory. Name the files in it, as in DIRECTORY/*.yaml',
  EACCES: 'permission to read it is denied',
  ERR_STRING_TOO_LONG: 'it is too large. Split it into several files',
};

/** `where` is a file, with its line if that is known. */
export function inputError(where: string, text: string): CommandError {
  return new CommandError(printable(`${where}: ${text}`), EXIT.failed);
}

/** Reads a file, or standard input for `-`, as text with plain line feeds. */
export async function readInput(path: string): Promise<InputFile> {
  const name = path === '-' ? 'standard input' : path;
  try {
    const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path));
    // Files that were joined with `cat` bring a byte order mark each.
    return {
      name,
      text: decode(name, bytes)
        .replace(/\r\n?/g, '\n')
        .replace(/^\ufeff/gm, ''),
    };
  } catch (error) {
    if (error instanceof CommandError) throw error;
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw inputError(name, `cannot be read: ${CAUSES[code] ?? message}.`);
  }
}

function decode(name: string, bytes: Buffer): string {
  // UTF-16 is what `>` writes in Windows PowerShell.
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  const unreadable = isUtf8(bytes) && !text.includes('\0') ? -1 : text.replaceAll('\0', '\ufffd').indexOf('\ufffd');
  if (unreadable < 0) return text;
  const line = text.slice(0, unreadable).split('\n').length;
  throw inputError(`${name}:${line}`, 'this is not UTF-8, nor UTF-16 with a byte order mark. Save the file as UTF-8.');
}
