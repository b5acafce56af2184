import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { documentsIn } from '../../../server/cli/plan-documents';
import { objectsIn } from '../../../server/cli/plan-objects';
import { plansAsJson, plansAsText } from '../../../server/cli/plan-output';
import { planSets } from '../../../server/cli/plan-sets';
import { parseConfig } from '../../../server/config/parse';
import { policySchema, ruleSchema } from '../../../server/config/schema';

const ROOT = join(__dirname, '../../..');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const blocksIn = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);
const planOf = (text) => planSets([...documentsIn({ name: 'example', text })].flatMap((each) => [...objectsIn(each)]));

const configuration = read('docs/configuration.md');
const cli = read('docs/cli.md');

test.each(blocksIn(configuration, 'yaml'))('example %# of the configuration page is valid', (text) => {
  const [, annotation] = /^# argocd-waves\.io\/(\w+)\n/.exec(text) ?? [];
  const { managed, diagnostics } = annotation ? parseConfig({ [annotation]: text }) : planOf(text)[0];
  expect(diagnostics.filter(({ code }) => code !== 'no-applications')).toEqual([]);
  expect(managed).toBe(true);
});

test('the example of the command gives the output that is shown', () => {
  const plans = planOf(blocksIn(cli, 'yaml')[0]);
  expect(plansAsText(plans)).toBe(blocksIn(cli, 'text')[0]);
  expect(JSON.parse(plansAsJson(plans))).toEqual(JSON.parse(blocksIn(cli, 'json')[0]));
});

test('every field has a row', () => {
  const fields = Object.keys({ ...ruleSchema.in.shape, ...policySchema.shape });
  expect(fields).toContain('onNewChange');
  expect(fields.filter((field) => !configuration.includes(`| \`${field}\``))).toEqual([]);
});

test('the table of diagnostics has the codes of the source, and no others', () => {
  const files = ['config', 'plan'].flatMap((area) =>
    readdirSync(join(ROOT, 'server', area)).map((file) => `server/${area}/${file}`),
  );
  const source = [...files, 'server/cli/plan-sets.ts'].map(read).join('\n');
  const codes = source.matchAll(
    /(?:code: |'(?:error|warning|info)',\s+|(?:Refusal|warning)\(\s*[\w.]+,\s+)'([a-z]+(?:-[a-z]+)+)'/g,
  );
  const documented = [...`${configuration}${cli}`.matchAll(/^\| `([a-z-]+)` +\| (?:error|warning|info) /gm)].map(
    ([, code]) => code,
  );
  const raised = new Set([...codes].map(([, code]) => code));
  expect(raised.size).toBeGreaterThan(20);
  expect(documented).toEqual(expect.arrayContaining([...raised]));
  expect(documented.filter((code) => !source.includes(`'${code}'`))).toEqual([]);
});
