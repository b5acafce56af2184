import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { convert } from './sets';

const ROOT = join(__dirname, '../../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const page = read('docs/migration.md');

test('the example becomes what is shown', () => {
  const [before, after] = [...page.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);
  expect(convert(before).text).toBe(after);
});

test('the table of diagnostics has the codes of the source, and no others', () => {
  const source = readdirSync(join(ROOT, 'server/convert')).map((file) => read(`server/convert/${file}`));
  const raised = source.join().matchAll(/(?:code: |warn(?:ing)?\(\s*)'([a-z-]+)'/g);
  const [, table] = read('docs/reference/diagnostics.md').split('## From `convert`');
  const documented = table.matchAll(/^\| `([a-z]+(?:-[a-z]+)+)` /gm);
  const codes = (matches) => new Set([...matches].map(([, code]) => code));
  expect(codes(documented)).toEqual(codes(raised));
});
