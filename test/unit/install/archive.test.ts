import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram } from '../../support/programs';

const SCRIPT = join(__dirname, '../../../.ci/build-archive.mjs');
const PACKED = 'resources/extension-waves.js/extension-waves.js';

let scratch;
beforeAll(() => (scratch = mkdtempSync(join(tmpdir(), 'waves-archive-'))));
afterAll(() => rmSync(scratch, { recursive: true }));

function pack(bundle: Buffer, { mode = 0o644, time = new Date() } = {}) {
  const folder = mkdtempSync(join(scratch, 'dist-'));
  const file = join(folder, 'extension/extension-waves.js');
  mkdirSync(join(folder, 'extension'));
  writeFileSync(file, bundle, { mode });
  utimesSync(file, time, time);
  execFileSync(process.execPath, [SCRIPT, folder]);
  return { folder, archive: readFileSync(join(folder, 'extension.tar.gz')) };
}

const tar = (folder, flags) =>
  execFileSync(findProgram('tar'), [flags, 'extension.tar.gz'], { cwd: folder, encoding: 'utf8' });

test.each([1, 511, 512, 513, 300_000])('tar unpacks a bundle of %i bytes where the installer looks', (size) => {
  const bundle = randomBytes(size);
  const { folder } = pack(bundle);
  expect(tar(folder, '-tzf')).toBe(`resources/\nresources/extension-waves.js/\n${PACKED}\n`);
  tar(folder, '-xzf');
  expect(readFileSync(join(folder, PACKED)).equals(bundle)).toBe(true);
});

test('argocd-server, which is another user than the installer, may read what is unpacked', () => {
  const { folder } = pack(Buffer.from('tab'), { mode: 0o600 });
  expect(tar(folder, '-tvzf').match(/^\S+/gm)).toEqual(['drwxr-xr-x', 'drwxr-xr-x', '-rw-r--r--']);
});

test('the checksum file has one line, which names the archive', () => {
  const { folder, archive } = pack(Buffer.from('tab'));
  const digest = createHash('sha256').update(archive).digest('hex');
  expect(readFileSync(join(folder, 'extension_checksums.txt'), 'utf8')).toBe(`${digest}  extension.tar.gz\n`);
});

test('the same bundle gives the same archive, which records no time', () => {
  const { folder, archive } = pack(Buffer.from('tab'));
  expect(pack(Buffer.from('tab'), { mode: 0o600, time: new Date(1e12) }).archive).toEqual(archive);
  expect(tar(folder, '-tvzf').match(/\b(1969|1970)\b/g)).toHaveLength(3);
});
