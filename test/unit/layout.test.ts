import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = join(__dirname, '../..');
const sources = ['server', 'extension'].flatMap((top) =>
  readdirSync(join(ROOT, top), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => join(top, file)),
);

// ESLint holds the order of the main folders. This also covers the folders within them.
test('no folders import each other, directly or through others', () => {
  const imports = new Map<string, Set<string>>();
  for (const file of sources) {
    const paths = [...readFileSync(join(ROOT, file), 'utf8').matchAll(/from '(\.[^']*)'/g)].map(([, path]) => path);
    const folders = paths.map((path) => dirname(join(dirname(file), path))).filter((each) => each !== dirname(file));
    imports.set(dirname(file), new Set([...(imports.get(dirname(file)) ?? []), ...folders]));
  }
  const inCycles = [...imports].filter(([folder, direct]) => {
    const reached = new Set(direct);
    for (const each of reached) for (const next of imports.get(each) ?? []) reached.add(next);
    return reached.has(folder);
  });
  expect(imports.get('server/engine')).toContain('server/engine/run');
  expect(inCycles.map(([folder]) => folder)).toEqual([]);
});
