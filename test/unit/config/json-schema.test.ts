import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { parse, parseAllDocuments } from 'yaml';
import { parseConfig } from '../../../server/config/parse/parse';
import { policySchema, ruleSchema } from '../../../server/config/parse/schema';
import { annotationSchemas } from '../../reference/json-schema';

const ROOT = join(__dirname, '../../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const filesIn = (folder, ending) =>
  readdirSync(join(ROOT, folder)).flatMap((file) => (file.endsWith(ending) ? `${folder}/${file}` : []));

const schemas = JSON.parse(JSON.stringify(annotationSchemas()));
const ajv = new Ajv({ strictTypes: false });
const accepts = (annotation, text) => ajv.validate(schemas[annotation], parse(text, { merge: true }));
const isValid = (annotation, text) => parseConfig({ [annotation]: text }).diagnostics.length === 0;

test.each(Object.keys(schemas))('docs/schemas/%s.json is what the zod schemas give', (annotation) => {
  const file = `docs/schemas/${annotation}.json`;
  const input = JSON.stringify(schemas[annotation]);
  if (process.env.WAVES_WRITE_SCHEMAS) {
    const prettier = join(ROOT, 'node_modules/.bin/prettier');
    writeFileSync(join(ROOT, file), execFileSync(prettier, ['--stdin-filepath', file], { input, cwd: ROOT }));
  }
  if (JSON.stringify(JSON.parse(read(file))) !== input) {
    throw new Error(`${file} is out of date. Run: npm run docs`);
  }
});

/** Each annotation in a YAML text, as [name, value]. A first line such as `# argocd-waves.io/policy` makes it one. */
function annotationsIn(text) {
  const [, whole] = /^# argocd-waves\.io\/(\w+)\n/.exec(text) ?? [];
  if (whole) return [[whole, text]];
  return parseAllDocuments(text).flatMap((document) =>
    Object.keys(schemas).flatMap((name) => {
      const value = document.getIn(['metadata', 'annotations', `argocd-waves.io/${name}`]);
      return value ? [[name, value]] : [];
    }),
  );
}

test('every annotation in the manual and the examples is accepted', () => {
  const blocks = ['README.md', ...filesIn('docs', '.md'), ...filesIn('docs/reference', '.md')].flatMap((page) =>
    [...read(page).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text),
  );
  const examples = [...blocks, ...filesIn('manifests/examples', '.yaml').map(read)].flatMap(annotationsIn);
  expect(examples.length).toBeGreaterThan(15);
  expect(examples.filter(([annotation, text]) => !accepts(annotation, text))).toEqual([]);
});

test.each([
  ['syncset', '', true],
  ['syncset', '[]', true],
  ['policy', '{}', true],
  ['policy', '[]', true],
  ['syncset', '{matches: a, weight: "2"}', true],
  ['syncset', 'selector: {matchLabels: {canary: true, ring: 5}}', true],
  [
    'syncset',
    'preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: []}}]',
    true,
  ],
  ['policy', 'after: {prometheus: main, query: up, min: 1}', true],
  ['syncset', 'shop', false],
  ['syncset', '[shop]', false],
  ['syncset', 'wieght: 1', false],
  ['syncset', 'mode: auto', false],
  ['syncset', 'spreadBy: region', false],
  ['syncset', 'selector: {env: prod}', false],
  ['syncset', 'matchExpressions: [{key: env, operator: Equals}]', false],
  ['syncset', 'matchExpressions: [{operator: Exists}]', false],
  ['syncset', 'clusters: {}', false],
  ['policy', '[{mode: auto}]', false],
  ['policy', 'mode: automatic', false],
  ['policy', 'after: {}', false],
  ['policy', 'after: {webhook: "https://example.com"}', false],
  ['policy', 'after: {webhook: a, prometheus: b, query: up, min: 1}', false],
  ['policy', 'after: {webhook: a, max: 1}', false],
  ['policy', 'after: [{prometheus: main, query: up}]', false],
  ['policy', 'after: [{prometheus: main, min: 1}]', false],
])('the schema and the parser agree on %s %j: %s', (annotation, text, verdict) => {
  expect([accepts(annotation, text), isValid(annotation, text)]).toEqual([verdict, verdict]);
});

describe('each field, with values of every form', () => {
  const VALUES = [
    ...['0', '1', '-1', '+3', '"2"', '" 2 "', '"007"', '1.5', '"1e3"', '0%', '25%', '100%', '101%', '2.5%', 'never'],
    ...['true', '"False"', 'yes', '90s', '1h30m', '1.5h', '2d', '10 min', 'healthy', 'a/b', '""', 'null', '[a]', '{}'],
  ];
  /** Only a program can judge these in full. */
  const LOOSE = ['matches', 'name', 'selector', 'preference', 'spreadBy', 'defer', 'group', 'dependsOn'];
  /** A validator is given these as numbers and booleans, and cannot see the text that the parser judges. */
  const [signed, bare] = [/^[+-]/, /^([\d.]+|true)$/];
  const UNSEEN = { notify: signed, webhook: signed, selector: bare, preference: bare };
  const cases = [
    ...Object.keys(ruleSchema.in.shape).map((field) => [
      'syncset',
      field,
      `{${field === 'spreadBy' ? 'maxTargets: 1, ' : ''}${field}: ?}`,
    ]),
    ...Object.keys(policySchema.shape).map((field) => ['policy', field, `{${field}: ?}`]),
    ...['interval', 'timeout', 'failureLimit'].map((field) => ['policy', field, `after: {webhook: a, ${field}: ?}`]),
    ...['min', 'max'].map((field) => ['policy', field, `after: {prometheus: a, query: up, ${field}: ?}`]),
    ['policy', 'sets', 'group: {name: a, sets: ?}'],
    ['policy', 'webhook', 'after: {webhook: ?}'],
  ];

  test.each(cases)('%s: %s', (annotation, field, form) => {
    const values = VALUES.filter((value) => !UNSEEN[field]?.test(value));
    const texts = values.map((value) => form.replace('?', value));
    const [valid, accepted] = [isValid, accepts].map((judge) => texts.filter((text) => judge(annotation, text)));
    expect(accepted).toEqual(LOOSE.includes(field) ? expect.arrayContaining(valid) : valid);
  });
});
