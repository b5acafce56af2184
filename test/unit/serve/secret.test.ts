import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { followSecretFile } from '../../../server/cli/serve/secret';

let folder;
let file;
let now;
let log;

const follow = () => followSecretFile(file, { now: () => now }, log);

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'argocd-waves-secret-'));
  file = join(folder, 'secret');
  now = 1_000_000;
  log = { info: jest.fn(), error: jest.fn() };
});
afterEach(() => rmSync(folder, { recursive: true }));

test.each(['hu$h', 'hu$h\n', 'hu$h\r\n', '\uFEFFhu$h\r\n', ' hu$h \n\n'])('%j is the secret hu$h', (content) => {
  writeFileSync(file, content);
  expect(follow()()).toBe('hu$h');
});

test.each([
  ['nothing', '', 'is empty'],
  ['only a BOM and a newline', '\uFEFF\n', 'is empty'],
  ["a reference to a key of Argo CD's secret", '\uFEFF$hush.key\n', 'starts with "$"'],
  ['two lines', 'hush\nhush\n', 'one line of printable ASCII'],
  ['UTF-16', Buffer.from('\uFEFFhush', 'utf16le'), 'one line of printable ASCII'],
])('a file with %s is refused, and not quoted', (_what, content, message) => {
  writeFileSync(file, content);
  expect(follow).toThrow(message);
  expect(follow).not.toThrow('hush');
});

test('a missing file is named', () => {
  expect(follow).toThrow(`${file} cannot be read`);
});

test.each([1000, -60_000])('a link that is pointed at a new secret is followed, %i ms later', (step) => {
  writeFileSync(join(folder, 'old'), 'one');
  writeFileSync(join(folder, 'new'), 'two');
  symlinkSync('old', file);
  const secret = follow();
  rmSync(file);
  symlinkSync('new', file);
  now += step;
  expect(secret()).toBe('two');
});

test.each([
  ['emptied', () => writeFileSync(file, '')],
  ['removed', () => rmSync(file)],
  ['given a reference', () => writeFileSync(file, '$key')],
])('a file that is %s revokes the secret, with one line in the log, until it is mended', (_what, spoil) => {
  writeFileSync(file, 'one');
  const secret = follow();
  spoil();
  for (let look = 0; look < 2; look++) {
    now += 1000;
    expect(secret()).toBe('');
  }
  expect(log.error).toHaveBeenCalledTimes(1);
  writeFileSync(file, 'two');
  now += 1000;
  expect(secret()).toBe('two');
});
