import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkSchema } from '../../../server/config/parse/check';
import { parseConfig } from '../../../server/config/parse/parse';
import { policySchema, ruleSchema } from '../../../server/config/parse/schema';
import { QUERY_VARIABLES } from '../../../server/config/query';
import { plansAsJson, plansAsText, planTexts } from './files';

const ROOT = join(__dirname, '../../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const blocksIn = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);

const configuration = read('docs/reference/annotations.md');
const cli = read('docs/reference/cli.md');

const examples = ['quickstart', 'waves', 'checks', 'groups', 'reference/annotations', 'reference/matching'].flatMap(
  (page) =>
    blocksIn(read(`docs/${page}.md`), 'yaml')
      .filter((text) => !text.startsWith('endpoints:'))
      .map((text, index) => [index + 1, page, text]),
);

test.each(examples)('example %i of docs/%s.md is valid', (_number, _page, text) => {
  const [, annotation] = /^# argocd-waves\.io\/(\w+)\n/.exec(text) ?? [];
  const { managed, diagnostics } = annotation ? parseConfig({ [annotation]: text }) : planTexts(text)[0];
  // An example may leave out its generators, and the sets that it depends on.
  expect(diagnostics.filter(({ code }) => !['no-applications', 'unknown-dependency'].includes(code))).toEqual([]);
  expect(managed).toBe(true);
});

test('the first guide shows what its set gives', () => {
  const guide = read('docs/quickstart.md');
  expect(plansAsText(planTexts(blocksIn(guide, 'yaml')[0]))).toBe(blocksIn(guide, 'text')[0]);
});

test('the example of the command gives the output that is shown', () => {
  const plans = planTexts(blocksIn(cli, 'yaml')[0]);
  expect(plansAsText(plans)).toBe(blocksIn(cli, 'text')[0]);
  expect(JSON.parse(plansAsJson(plans))).toEqual(JSON.parse(blocksIn(cli, 'json')[0]));
});

test.each([
  ['a group', 'docs/groups.md'],
  ['cluster Secrets', 'docs/waves.md'],
])('the example with %s gives the output that is shown', (_subject, page) => {
  const guide = read(page);
  expect(plansAsText(planTexts(blocksIn(guide, 'yaml').at(-1)))).toBe(blocksIn(guide, 'text')[0]);
});

test('every field has a heading, and no heading names another', () => {
  const fields = Object.keys({ ...ruleSchema.in.shape, ...policySchema.shape });
  const headings = configuration.match(/^### `.*/gm).flatMap((heading) => heading.match(/\w+/g));
  expect(headings.sort()).toEqual(fields.sort());
});

test('every field of a check has a row, and every variable is named', () => {
  expect(Object.keys(checkSchema.in.shape).filter((field) => !configuration.includes(`| \`${field}\``))).toEqual([]);
  expect(QUERY_VARIABLES.filter((name) => !configuration.includes(`\`\${${name}}\``))).toEqual([]);
});

test('the table of diagnostics has the codes of the source, and no others', () => {
  const files = ['config', 'plan'].flatMap((area) =>
    readdirSync(join(ROOT, 'server', area), { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => `server/${area}/${file}`),
  );
  const source = [...files, 'server/cli/plan/remarks.ts', 'server/cli/plan/members.ts'].map(read).join('\n');
  const codes = source.matchAll(
    /(?:code: |'(?:error|warning|info)',\s+|(?:Refusal|warning)\(\s*[\w.]+,\s+)'([a-z]+(?:-[a-z]+)+)'/g,
  );
  const documented = [
    ...read('docs/reference/diagnostics.md').matchAll(/^\| `([a-z-]+)` +\| (?:error|warning|info) /gm),
  ].map(([, code]) => code);
  const raised = new Set([...codes].map(([, code]) => code));
  expect(raised.size).toBeGreaterThan(20);
  expect(documented).toEqual(expect.arrayContaining([...raised, 'invalid-check', 'invalid-query', 'endpoint-url']));
  const withPreview = source + read('server/api/access/preview.ts');
  expect(documented.filter((code) => !withPreview.includes(`'${code}'`))).toEqual([]);
});
