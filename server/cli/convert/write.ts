import { constants } from 'node:fs';
import { access, chmod, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import type { TextFile } from '../../convert/convert-files';
import { inputError } from '../input/files';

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
  const marked = getBOMEncoding(old);
  const hasCrlf = new TextDecoder(marked ?? 'utf-8').decode(old).includes('\r\n');
  const saved = (marked ? '\ufeff' : '') + (hasCrlf ? text.replaceAll('\n', '\r\n') : text);
  return marked === 'utf-16be' ? Buffer.from(saved, 'utf-16le').swap16() : Buffer.from(saved, marked ?? 'utf-8');
}
