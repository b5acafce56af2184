import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { plansAsText, planTexts } from './files';
import { codesOf, messageOf, wavesOf } from './fleet';

const setWith = (spec, syncset = '[{matches: .*-dev}, {selector: env=prod}]') => `
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
  annotations: {argocd-waves.io/syncset: '${syncset}'}
spec: {${spec}}
`;
const LIST = 'list: {elements: [{name: eu, env: prod}, {name: dev, env: dev}]}';
const GO = 'goTemplate: true, ';
const template = (name, rest = '') => `template: {metadata: {name: "shop-${name}"${rest}}}`;
const PLAIN = template('{{name}}', ', labels: {env: "{{ env }}"}');
const ONE = (element) => `generators: [{list: {elements: [${element}]}}]`;

test.each([
  ['{{key}}', `generators: [{${LIST}}], ${PLAIN}`],
  ['{{.key}}', `${GO}generators: [{${LIST}}], ${template('{{.name}}', ', labels: {env: "{{ .env }}"}')}`],
  [
    'values',
    `${ONE('{name: eu, values: {env: prod}}, {name: dev, values: {env: dev}}')}, ${PLAIN.replace(' env ', 'values.env')}`,
  ],
  [
    'nested fields',
    `${GO}${ONE('{a: {b: eu}, env: prod, unused: [1.10]}, {a: {b: dev}, env: dev}')}, ${template('{{.a.b}}', ', labels: {env: "{{.env}}"}')}`,
  ],
  [
    'a key in the template',
    `${ONE('{name: eu, key: env}, {name: dev, key: x}')}, ${template('{{name}}', ', labels: {"{{key}}": prod}')}`,
  ],
  [
    'two generators',
    `generators: [{list: {elements: [{name: eu, env: prod}]}}, {list: {elements: [{name: dev, env: dev}]}}], ${PLAIN}`,
  ],
  [
    "the empty template that Argo CD's clients store",
    `generators: [{${LIST.replace('{', '{template: {metadata: {}, spec: {destination: {}, project: ""}}, ')}}], ${PLAIN}`,
  ],
])('a list generator is expanded, with %s', (_form, spec) => {
  const [plan] = planTexts(setWith(spec));
  expect([wavesOf(plan), codesOf(plan)]).toEqual([['1: shop-dev', '2: shop-eu'], []]);
  expect(plansAsText([plan])).toContain('expanded from a list generator: shop');
});

test.each([
  [GO, '{v: 10}', '{{.v}}', '10'],
  [GO, '{v: true}', '{{.v}}', 'true'],
  [GO, '{v: "1.10"}', '{{.v}}', '1.10'],
  [GO, '{v: 1.2.3}', '{{.v}}', '1.2.3'],
  ['', '{v: "no"}', '{{v}}', 'no'],
  ['', '{v: !!str 7}', '{{v}}', '7'],
  ['', '{<<: {v: "007"}}', '{{v}}', '007'],
])('%s%s fills %s with %s', (go, element, tag, text) => {
  const [plan] = planTexts(setWith(`${go}${ONE(element)}, ${template(tag)}`, 'name: all'));
  expect(wavesOf(plan)).toEqual([`1: shop-${text}`]);
});

test.each([
  ['"1.10"', ['1: shop-1.10']],
  ['1.10', ['1:']],
])('in JSON too, quotes decide what %s is', (written, waves) => {
  const annotations = { 'argocd-waves.io/syncset': 'name: all' };
  const spec = { generators: [{ list: { elements: [{ v: '?' }] } }], template: { metadata: { name: 'shop-{{v}}' } } };
  const set = { kind: 'ApplicationSet', metadata: { name: 'shop', annotations }, spec };
  expect(wavesOf(planTexts(JSON.stringify({ items: [set] }).replace('"?"', written))[0])).toEqual(waves);
});

test.each(
  [
    ['', 'it has no generators'],
    [`generators: [{${LIST}}, {git: {}}], ${PLAIN}`, 'it has a "git" generator'],
    [`generators: [{matrix: {generators: [{${LIST}}]}}], ${PLAIN}`, 'it has a "matrix" generator'],
    [`generators: [null], ${PLAIN}`, 'one of its generators is empty'],
    [`generators: [{${LIST}, selector: {matchLabels: {env: ""}}}], ${PLAIN}`, 'has a selector'],
    [`generators: [{list: {elements: [], elementsYaml: "- a: b"}}], ${PLAIN}`, 'has elementsYaml'],
    [`generators: [{list: {elements: {a: b}}}], ${PLAIN}`, 'has no list of elements'],
    [
      `generators: [{list: {elements: [], template: {spec: {syncPolicy: {automated: {}}}}}}], ${PLAIN}`,
      'has a template of its own',
    ],
    [`generators: [{${LIST}}], ${PLAIN}, templatePatch: "metadata: {}"`, 'it has a templatePatch'],
    [`generators: [{${LIST}}]`, 'it has no template'],
    [`${ONE('eu')}, ${PLAIN}`, 'element 1 is not a mapping'],
    [`${ONE('{name: eu}')}, ${PLAIN}`, 'element 1 has no value for "{{ env }}"'],
    [`generators: [{${LIST}}], ${template('{{.name}}')}`, '"{{.name}}", which needs goTemplate: true'],
    [`${ONE('{name: eu, env: a, replicas: 2}')}, ${PLAIN}`, '"replicas" of element 1 must be text in quotes'],
    [`${ONE('{name: no, env: a}')}, ${PLAIN}`, '"name" of element 1 must be text in quotes'],
    [`${ONE('{name: eu, env: a, values: b}')}, ${PLAIN}`, '"values" of element 1 must be a mapping'],
    [`${ONE('{values.a: b, values: {a: c}}')}, ${PLAIN}`, 'has "values.a" twice'],
    [`${GO}generators: [{${LIST}}], ${PLAIN}`, '"{{name}}", which is no plain {{.key}}'],
    ...['{{.name | upper}}', '{{- .name}}', '{{if .env}}a{{end}}', '{{.my-name}}', '{{.}}'].map((tag) => [
      `${GO}generators: [{${LIST}}], ${template(tag)}`,
      'which is no plain {{.key}}',
    ]),
    [`${GO}generators: [{${LIST}}], ${template('{{.constructor}}')}`, 'element 1 has no text for "{{.constructor}}"'],
    [`${GO}${ONE('{v: [a]}')}, ${template('{{.v}}')}`, 'element 1 has no text for "{{.v}}"'],
    ...['1.10', '010', '1000000', '1e3', '0x1f', '1_000', 'yes', 'True'].map((value) => [
      `${GO}${ONE(`{v: ${value}}`)}, ${template('{{.v}}')}`,
      `element 1 has ${value} without quotes`,
    ]),
    [`generators: [{${LIST}}], ${template('{{name')}`, 'a "{{" that is not closed'],
    [`generators: [{${LIST}}], ${template('all')}`, 'the name "shop-all" twice'],
    [`${ONE('{name: EU, env: a}')}, ${PLAIN}`, 'the name "shop-EU", which Kubernetes refuses'],
    [`${ONE('{k: a}')}, ${template('a', ', labels: {a: x, "{{k}}": y}')}`, 'two keys of its template come out as "a"'],
    [`${ONE('{name: eu, env: "prod "}')}, ${PLAIN}`, 'in its template, metadata.labels.env must be up to 63 letters'],
    [`generators: [{${LIST}}], template: {metadata: {}}`, 'in its template, metadata.name is missing'],
    [`generators: [{${LIST}}], template: &t {a: *t}`, 'nested too deeply'],
  ].map(([spec, cause]) => [cause, spec]),
)('nothing is guessed, and the way on is named: %s (%#)', (cause, spec) => {
  const [plan] = planTexts(setWith(spec));
  expect([wavesOf(plan), codesOf(plan)]).toEqual([['1:', '2:'], ['no-applications']]);
  expect(messageOf(plan, 'no-applications')).toContain(cause);
  expect(messageOf(plan, 'no-applications')).toContain('argocd appset generate FILE -o yaml');
});

test('the annotations of a set that is not expanded are checked, and its cluster rules need no Secrets', () => {
  const spec = 'generators: [{clusters: {}}]';
  expect(codesOf(planTexts(setWith(spec, 'wieght: 1'))[0])).toEqual(['unknown-field']);
  const plans = planTexts(setWith(spec, 'clusters: {selector: env=prod}'));
  expect(codesOf(plans[0])).toEqual(['no-applications']);
  expect(plansAsText(plans)).toMatch(/^shop: 1 wave, Applications not known\n/);
});

test('G6: an empty list gives no Applications, and that is no fault', () => {
  const [plan] = planTexts(setWith(`${ONE('')}, ${PLAIN}`));
  expect([wavesOf(plan), codesOf(plan)]).toEqual([['1:', '2:'], []]);
});

test('N3, N9: what the template says reaches the plan', () => {
  const elements = ONE('{c: cluster1}, {c: cluster2}, {c: cluster3}');
  const rules = '[{matches: cluster2-bgd, weight: 2}, {matches: cluster3-bgd, weight: 3}]';
  const planWith = (automated) =>
    planTexts(
      setWith(
        `${elements}, template: {metadata: {name: "{{c}}-bgd"}, spec: {syncPolicy: {automated: ${automated}}}}`,
        rules,
      ),
    )[0];
  expect(wavesOf(planWith('{prune: true}'))).toEqual(['0: cluster1-bgd', '2: cluster2-bgd', '3: cluster3-bgd']);
  expect(codesOf(planWith('{prune: true}'))).toEqual(['unmatched-first', 'no-match']);
  expect(codesOf(planWith('{enabled: true}'))).toEqual(['auto-sync', 'unmatched-first', 'no-match']);
  expect(codesOf(planWith('{enabled: false}'))).toEqual(['unmatched-first', 'no-match']);
});

test('Applications that are given go before the list, and those that it would add are named', () => {
  const given = '{kind: Application, metadata: {name: shop-dev}}';
  const [plan] = planTexts(setWith(`generators: [{${LIST}}], ${PLAIN}`), given);
  expect(wavesOf(plan)).toEqual(['1: shop-dev', '2:']);
  expect(messageOf(plan, 'not-given')).toMatch(/^shop-eu: in the list generator, but not among/);
});

test('a shipped example is planned from its file alone', () => {
  const [plan] = planTexts(
    readFileSync(join(__dirname, '../../../manifests/examples/database-before-frontend.yaml'), 'utf8'),
  );
  expect([wavesOf(plan), codesOf(plan)]).toEqual([
    ['10: pricelist-database', '20: pricelist-api pricelist-worker', '30: pricelist-frontend'],
    [],
  ]);
});
