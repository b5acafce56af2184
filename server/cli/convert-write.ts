import { constants } from 'node:fs';
import { access, chmod, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import type { TextFile } from '../convert/convert-files';
import { inputError } from './input/files';

/** Every new file is written beside the old one before any takes its place, so a full disk costs nothing. */
export async function rewrite(files: readonly TextFile[]): Promise<void> {
  const drafts = new Map<string, { name: string; draft: string }>();
  let current = '';
  try {
    for (const { name, text } of files) {
      current = name;
      const target = await realpath(name);
      if (drafts.has(target)) continue;
      await access(target, constants.W_OK);
      const draft = `${target}.${process.pid}.tmp`;
      const { mode } = await stat(target);
      drafts.set(target, { name, draft });
      await writeFile(draft, savedLike(await readFile(target), text), { mode });
      await chmod(draft, mode);
    }
    for (const [target, { name, draft }] of drafts) {
      current = name;
      await rename(draft, target);
    }
  } catch (error) {
    await Promise.all([...drafts.values()].map(({ draft }) => rm(draft, { force: true })));
    throw inputError(current, `cannot be written: ${(error as Error).message}.`);
  }
}

/** With the encoding, byte order mark and line ends of the old file, so that Git shows only what has changed. */
function savedLike(old: Buffer, text: string): Buffer {
  const start = old.subarray(0, 3).toString('hex');
  const isBigEndian = /^(feff|00)/.test(start);
  const isWide = isBigEndian || /^(fffe|..00)/.test(start);
  const mark = /^(efbbbf|fffe|feff)/.test(start) ? '\ufeff' : '';
  const lines = old.includes(isWide ? '\r\0\n' : '\r\n') ? text.replaceAll('\n', '\r\n') : text;
  const bytes = Buffer.from(mark + lines, isWide ? 'utf16le' : 'utf8');
  return isBigEndian ? bytes.swap16() : bytes;
}
