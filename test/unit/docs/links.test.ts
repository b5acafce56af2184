import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const ROOT = join(__dirname, '../../..');
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (folder: string, name: RegExp) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => name.test(file))
    .map((file) => join(folder, file));

const MANUAL = filesIn('docs', /\.md$/);
const withoutBlocks = (page: string) => read(page).replace(/^ *```.*?^ *```/gms, '');

/** As GitHub makes them: a repeated heading gets a number. */
function anchorsOf(page: string): string[] {
  const slugs = [...withoutBlocks(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function linksOf(page: string): { link: string; file: string; anchor?: string }[] {
  return [...withoutBlocks(page).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map(([, link]) => {
    const [path, anchor] = link.split('#');
    return { link, file: path ? join(dirname(page), path) : page, anchor };
  });
}

test.each(['README.md', 'CHANGELOG.md', ...MANUAL])('every link in %s leads to a file, and to its heading', (page) => {
  const broken = linksOf(page).filter(
    ({ file, anchor }) => !existsSync(join(ROOT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor)),
  );
  expect(broken.map(({ link }) => link)).toEqual([]);
});

test('the README or the index of the reference links to every page', () => {
  const linked = ['README.md', 'docs/reference/README.md'].flatMap(linksOf).map(({ file }) => file);
  expect(MANUAL.filter((page) => !linked.includes(page))).toEqual([]);
});

test('every page that the source or a manifest names exists', () => {
  const files = ['server', 'extension', 'manifests'].flatMap((folder) => filesIn(folder, /\.(tsx?|yaml)$/));
  const named = files.flatMap((file) => read(file).match(/\bdocs\/[\w/-]+\.(?:md|json)/g) ?? []);
  expect(named).toContain('docs/install.md');
  expect(named.filter((page) => !existsSync(join(ROOT, page)))).toEqual([]);
});
