// Packs the built tab for argocd-extension-installer: node .ci/build-archive.mjs [FOLDER], by default dist.
// The tar is written here, without times or owners, because the flags for that differ from one tar program to another.
import { Buffer } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { argv } from 'node:process';
import { gzipSync } from 'node:zlib';

const ARCHIVE = 'extension.tar.gz';
const BLOCK = 512;

const octal = (number, digits) => number.toString(8).padStart(digits, '0');

/** A POSIX ustar entry. A path that ends in a slash is a folder. */
function entry(path, content = Buffer.alloc(0)) {
  const isFolder = path.endsWith('/');
  const fields = {
    name: [0, path],
    mode: [100, octal(isFolder ? 0o755 : 0o644, 7)],
    uid: [108, octal(0, 7)],
    gid: [116, octal(0, 7)],
    size: [124, octal(content.length, 11)],
    mtime: [136, octal(0, 11)],
    // The checksum is taken while its own field holds spaces.
    checksum: [148, ' '.repeat(8)],
    type: [156, isFolder ? '5' : '0'],
    magic: [257, 'ustar'],
    version: [263, '00'],
  };
  const header = Buffer.alloc(BLOCK);
  for (const [offset, text] of Object.values(fields)) header.write(text, offset);
  const sum = header.reduce((total, byte) => total + byte, 0);
  header.write(`${octal(sum, 6)}\0`, fields.checksum[0]);
  return Buffer.concat([header, content], BLOCK + Math.ceil(content.length / BLOCK) * BLOCK);
}

const folder = argv[2] ?? 'dist';
const bundle = readFileSync(join(folder, 'extension/extension-waves.js'));
const archive = gzipSync(
  Buffer.concat([
    entry('resources/'),
    entry('resources/extension-waves.js/'),
    entry('resources/extension-waves.js/extension-waves.js', bundle),
    Buffer.alloc(2 * BLOCK),
  ]),
);
writeFileSync(join(folder, ARCHIVE), archive);
// The installer takes every line that holds the archive's name, so this file lists nothing else.
const digest = createHash('sha256').update(archive).digest('hex');
writeFileSync(join(folder, 'extension_checksums.txt'), `${digest}  ${ARCHIVE}\n`);
