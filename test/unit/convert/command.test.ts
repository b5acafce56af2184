import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { rewrite } from '../../../server/cli/convert/write';
import { applicationSet, convert, progressiveSync, rolling, yaml } from './sets';

const root = mkdtempSync(join(tmpdir(), 'waves-convert-'));
const program = join(root, 'argocd-waves.cjs');
let folder: string;

beforeAll(() => {
  const entry = join(__dirname, '../../../server/main.ts');
  buildSync({ entryPoints: [entry], outfile: program, bundle: true, platform: 'node', logLevel: 'error' });
});
beforeEach(() => {
  folder = mkdtempSync(join(root, 'case-'));
});
afterAll(() => rmSync(root, { recursive: true }));

const SHOP = yaml(rolling(undefined, { syncPolicy: { automated: { selfHeal: true } } }));
const save = (name, content) => writeFileSync(join(folder, name), content);
const read = (name) => readFileSync(join(folder, name));
const run = (args, input = '') =>
  spawnSync(process.execPath, [program, 'convert', ...args], { cwd: folder, input, encoding: 'utf8' });

test('it prints the files one after another, and its warnings apart', () => {
  save('shop.yaml', SHOP);
  const { status, stdout, stderr } = run(['-', 'shop.yaml'], 'kind: Namespace');
  expect({ status, stdout }).toEqual({ status: 0, stdout: `kind: Namespace\n---\n${convert(SHOP).text}` });
  expect(stderr).toMatch(/^shop\.yaml:27: warning: shop: Self-heal comes on: .*\n$/);
  expect(read('shop.yaml').toString()).toBe(SHOP);
});

test('-o json has the files, the annotations and the warnings', () => {
  const { text, syncset, policy } = convert(SHOP);
  const { stdout, stderr } = run(['-', '-o', 'json'], SHOP);
  const file = 'standard input';
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual({
    files: [{ name: file, text, changed: true }],
    sets: [{ name: 'shop', file, from: 'RollingSync', annotations: { syncset, policy } }],
    diagnostics: [{ severity: 'warning', code: 'self-heal', message: expect.any(String), file, line: 27, set: 'shop' }],
  });
});

test('--write makes each step in place, through a link, and keeps the mode', () => {
  save('shop.yaml', SHOP);
  chmodSync(join(folder, 'shop.yaml'), 0o660);
  symlinkSync('shop.yaml', join(folder, 'link.yaml'));
  expect(run(['--prepare', '--write', 'link.yaml'])).toMatchObject({ status: 0, stdout: '' });
  expect(read('shop.yaml').toString()).toBe(convert(SHOP, true).text);
  expect(run(['--write', 'link.yaml']).stderr).toMatch(/Self-heal comes on: .*\nChanged link\.yaml\.\n$/);
  expect(read('shop.yaml').toString()).toBe(convert(SHOP).text);
  expect(lstatSync(join(folder, 'link.yaml')).isSymbolicLink()).toBe(true);
  expect(statSync(join(folder, 'shop.yaml')).mode & 0o777).toBe(0o660);
});

test.each([
  ['CRLF and a BOM', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
  ['UTF-16 from PowerShell', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('a file with %s is written back in that form', (_, saved) => {
  save('shop.yaml', saved(SHOP));
  expect(run(['--write', 'shop.yaml']).status).toBe(0);
  expect(read('shop.yaml')).toEqual(saved(convert(SHOP).text));
});

test('an error in one file leaves every file alone', () => {
  save('shop.yaml', SHOP);
  save('other.yaml', yaml(applicationSet({ metadata: { name: 'a\u001b[2J' }, syncset: { weight: 'first' } })));
  const { status, stdout, stderr } = run(['--write', 'shop.yaml', 'other.yaml']);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toMatch(/^other\.yaml:6: error: .*weight/m);
  expect(stderr).not.toContain('\u001b');
  expect(read('shop.yaml').toString()).toBe(SHOP);
});

test('so does a file that cannot be written', async () => {
  save('shop.yaml', SHOP);
  const files = ['shop.yaml', 'gone.yaml'].map((name) => ({ name: join(folder, name), text: 'new' }));
  await expect(rewrite(files)).rejects.toThrow('gone.yaml: cannot be written');
  expect([readdirSync(folder), read('shop.yaml').toString()]).toEqual([['shop.yaml'], SHOP]);
});

test.each([
  [['-'], 'a: 1\n b: [', 1, /standard input:\d: this is not valid YAML/],
  [['-'], 'kind: Namespace', 1, /no ApplicationSet was found/],
  [['-'], yaml(progressiveSync()), 1, /Add the file that holds it/],
  [['--write', '-'], SHOP, 2, /--write needs files/],
])('%j with %j is refused', (args, input, status, cause) => {
  expect(run(args, input)).toMatchObject({ status, stdout: '', stderr: expect.stringMatching(cause) });
});
