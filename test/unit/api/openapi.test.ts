import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { command } from '../../../server/contract/commands';
import { REFUSAL_STATUS } from '../../../server/contract/refusal';
import { openApiDocument } from '../../reference/openapi';
import { ask, MEMBER, serveApi } from './served-api';

const ROOT = join(__dirname, '../../..');
const FILE = join(ROOT, 'docs/openapi.json');
const text = JSON.stringify(openApiDocument());
const document = JSON.parse(text);
const manual = () => readFileSync(join(ROOT, 'docs/reference/api.md'), 'utf8');

serveApi();

test('docs/openapi.json is what the schemas give', () => {
  if (process.env.WAVES_WRITE_OPENAPI) {
    const prettier = join(ROOT, 'node_modules/.bin/prettier');
    writeFileSync(FILE, execFileSync(prettier, ['--stdin-filepath', FILE], { input: text }));
  }
  if (JSON.stringify(JSON.parse(readFileSync(FILE, 'utf8'))) !== text) {
    throw new Error('docs/openapi.json is out of date. Run: npm run docs');
  }
});

test('every reference in it leads somewhere', () => {
  const pointers = [...text.matchAll(/"\$ref":"([^"]*)"/g)].map(([, pointer]) => pointer);
  expect(pointers).toContain('#/components/schemas/ApplicationView');
  for (const pointer of pointers) expect({ '#': document }).toHaveProperty(pointer.split('/'));
});

test('each of its operations is served, with a status that it lists', async () => {
  for (const [template, item] of Object.entries(document.paths)) {
    const method = item.get ? 'get' : 'post';
    const path = template.replace('{namespace}', 'argocd').replace('{name}', 'shop');
    const { status } = await ask(path, MEMBER, method.toUpperCase());
    expect(status).toBe(item.get ? 200 : 415);
    expect(item[method].responses).toHaveProperty(String(status));
  }
});

test('docs/reference/api.md gives every refusal with its status', () => {
  const rows = [...manual().matchAll(/^\| (\d{3}) +\| `([a-z-]+)`/gm)];
  expect(Object.fromEntries(rows.map(([, status, code]) => [code, Number(status)]))).toEqual(REFUSAL_STATUS);
});

test('the commands in docs/reference/api.md are valid', () => {
  const examples = manual().match(/\{ ?"action".*\}/g);
  expect(examples.length).toBeGreaterThan(2);
  for (const example of examples) command.parse(JSON.parse(example));
});
