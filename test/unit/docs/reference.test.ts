import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMAND_ADDERS } from '../../reference/commands';
import { explained } from '../../reference/markdown';
import { PAGES } from '../../reference/pages';

const ROOT = join(__dirname, '../../..');
const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

/** Without the padding that Prettier gives to tables, and its escapes. */
const unformatted = (text: string) => text.replaceAll('\\', '').replace(/-{3,}/g, '---').replace(/ +/g, ' ');

test.each(Object.entries(PAGES))('%s is up to date, or else run "npm run docs"', (file, generate) => {
  const input = generate();
  if (process.env.WAVES_WRITE_REFERENCE) {
    const prettier = join(ROOT, 'node_modules/.bin/prettier');
    writeFileSync(join(ROOT, file), execFileSync(prettier, ['--stdin-filepath', file], { input, cwd: ROOT }));
  }
  expect(unformatted(read(file))).toBe(unformatted(input));
});

test('the page of commands is made from all that the program has', () => {
  expect(read('server/main.ts').match(/\badd\w+(?=\(program\))/g)).toEqual(Object.keys(COMMAND_ADDERS));
});

test('a name without a text stops the generator, and so does a text without a name', () => {
  expect(() => explained(['Old', 'New'], { Old: '' }, 'texts.ts')).toThrow('Explain New in test/reference/texts.ts.');
  expect(() => explained([], { Old: '' }, 'texts.ts')).toThrow('Remove Old from test/reference/texts.ts.');
});
