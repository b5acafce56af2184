import fc from 'fast-check';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { convertFiles } from '../../../server/convert/convert-files';
import { runs } from '../../support/full-run';
import { applicationSet, convert, progressiveSync, rolling, SYNCSET, yaml } from './sets';

const HEAD = 'kind: ApplicationSet\nmetadata:\n  name: shop\n';
const ONE_STEP = '  strategy: {type: RollingSync, rollingSync: {steps: [{}]}}\n';
const ADDED = `    argocd-waves.io/syncset: |
      - weight: 1
    argocd-waves.io/policy: |
      unmatched: never
`;

test('R4: Go-template text, comments, quoting and key order stay as they are', () => {
  const { text } = convert(`# The shop.
---
kind:   ApplicationSet
metadata:
  name: "shop"   # do not rename
  labels: {team: 'web', version: 1.10}

spec:
  goTemplate: true

  # How it rolls out.
  strategy:
    type: RollingSync
    rollingSync:
      steps:
      # Developers first.
      - matchExpressions:
        - {key: env, operator: In, values: [dev, 1.10, "true"]}
        #maxUpdate: 100%
      - matchExpressions:
        - key: env
          operator: NotIn
          values:
          - dev
        maxUpdate: 10%  # slowly

  template:
    spec:
      syncPolicy:
        automated:   # on since March
          prune: yes
          # selfHeal: true
        syncOptions: [CreateNamespace=true]
      project: '{{ index .metadata.labels "project" | default "a very long default, which a printer would fold at its width" }}'
    metadata:
      name: shop-{{.env}}
  templatePatch: |
    {{- if .big }}   # not a comment
    metadata: {labels: {big: "true"}}
    {{- end }}
---
# Something else.
kind: ConfigMap
data: {octal: 010}
`);
  expect(text).toBe(`# The shop.
---
kind:   ApplicationSet
metadata:
  name: "shop"   # do not rename
  labels: {team: 'web', version: 1.10}
  annotations:
    argocd-waves.io/syncset: |
      # Developers first.
      #maxUpdate: 100%
      - weight: 1
        matchExpressions:
          - key: env
            operator: In
            values: [dev, "1.10", "true"]
      # slowly
      - weight: 2
        matchExpressions:
          - key: env
            operator: NotIn
            values: [dev]
        maxParallel: 10%
    argocd-waves.io/policy: |
      unmatched: never

spec:
  goTemplate: true

  # How it rolls out.

  template:
    spec:
      syncPolicy:
        automated:   # on since March
          prune: yes
          # selfHeal: true
        syncOptions: [CreateNamespace=true]
      project: '{{ index .metadata.labels "project" | default "a very long default, which a printer would fold at its width" }}'
    metadata:
      name: shop-{{.env}}
  templatePatch: |
    {{- if .big }}   # not a comment
    metadata: {labels: {big: "true"}}
    {{- end }}
---
# Something else.
kind: ConfigMap
data: {octal: 010}
`);
});

test.each([
  ['automated: {}  # on', 'automated: {}  # on'],
  ['automated: {enabled: true, prune: true}', 'automated: {enabled: false, prune: true}'],
  ['automated:\n          enabled: true # on', 'automated:\n          enabled: false # on'],
  ['automated:\n          "enabled": True', 'automated:\n          "enabled": false'],
  ['automated:\n          enabled: off', 'automated:\n          enabled: off'],
  ['automated:', 'automated:'],
  ['automated: null', 'automated: null'],
])('%j becomes %j', (before, after) => {
  const template = (text) => `  template:\n    spec:\n      syncPolicy:\n        ${text}\n`;
  expect(convert(`${HEAD}spec:\n${ONE_STEP}${template(before)}`).text).toBe(
    `${HEAD}  annotations:\n${ADDED}spec:\n${template(after)}`,
  );
});

test.each([
  ['  annotations:\n', '  annotations:\n'],
  ['  annotations: {}\n', '  annotations:\n'],
  ['  annotations: {}  # none\n', '  annotations:  # none\n'],
  ['  annotations: ~ # none\n', '  annotations: # none\n'],
  ['  annotations:\n    note: |+\n      kept\n\n', '  annotations:\n    note: |+\n      kept\n\n'],
  ['  annotations:\n    note: a\n          # deep\n', '  annotations:\n    note: a\n          # deep\n'],
  ['  annotations:\n    argocd-waves.io/syncset: "[]"\n', '  annotations:\n'],
])('the annotations are added to %j', (before, after) => {
  expect(convert(`${HEAD}${before}spec:\n  template: {}\n${ONE_STEP.trimEnd()}`).text).toBe(
    `${HEAD}${after}${ADDED}spec:\n  template: {}\n`,
  );
});

describe('JSON stays JSON', () => {
  const set = rolling(undefined, { syncPolicy: { automated: {} } });
  const run = (text) => convertFiles([{ name: 'shop.json', text }], false).files[0].text;

  test.each([0, 2, 4, '\t'])('with the indentation %j', (indent) => {
    expect(JSON.parse(run(JSON.stringify(set, null, indent)))).toEqual(convert(set).set);
  });

  test('and keeps its layout', () => {
    expect(run(JSON.stringify(set, null, 2))).toBe(`${JSON.stringify(convert(set).set, null, 2)}\n`);
  });

  test('in a series of objects, as jq prints them', () => {
    const lines = [progressiveSync(), applicationSet(), { ...set, metadata: { name: 'other' } }].map((each) =>
      JSON.stringify(each),
    );
    const objects = run(lines.join('\n')).trim().split('\n');
    expect(objects.map((line) => Object.keys(JSON.parse(line).metadata.annotations).length)).toEqual([2, 2]);
  });
});

test('a ProgressiveSync leaves its file, and the comments on its stages go to the rules', () => {
  const sync = yaml(progressiveSync()).replace('    - name: canary', '    # Europe wakes first.\n$&');
  const set = yaml(applicationSet());
  for (const input of [`${sync}---\n${set}`, `${set}---\n${sync}`, `---\n${set}---\n${sync}---\n`]) {
    const { objects, syncset, text } = convert(input);
    expect(objects.filter(Boolean).map(({ kind }) => kind)).toEqual(['ApplicationSet']);
    expect(syncset).toMatch(/^# Europe wakes first\.\n- name: canary\n/);
    expect(text).not.toContain('---\n---');
  }
});

describe('anchors', () => {
  const generator = (text) => `  generators:\n  - list:\n      template: {spec: {syncPolicy: ${text}}}\n`;

  test.each(['*policy', '{<<: *policy}', '{<<: [*policy]}'])('%s is edited where it is written, once', (alias) => {
    const template = `  template:\n    spec:\n      syncPolicy: ${alias}\n`;
    const { text } = convert(
      `${HEAD}spec:\n${generator('&policy {automated: {prune: true, enabled: true}}')}${template}${ONE_STEP}`,
    );
    expect(text).toContain(`${generator('&policy {automated: {prune: true, enabled: false}}')}${template}`);
  });

  test.each([
    [
      'annotations that the template shares',
      '  annotations: &a {x: y}\n',
      '  template: {metadata: {annotations: *a}}\n',
    ],
    ['an anchor in the strategy', '', '  template: {metadata: {labels: {kind: *kind}}}\n'],
  ])('%s: it is refused, and nothing is printed', (_, annotations, template) => {
    const other = (name) => yaml(rolling(undefined, { metadata: { name } }));
    const entangled = `${HEAD}${annotations}spec:\n${ONE_STEP.replace('RollingSync', '&kind $&')}${template}`;
    const { text, diagnostics } = convert([other('a'), other('b'), entangled, other('c')].join('---\n'));
    expect(text).toBeUndefined();
    expect(diagnostics).toMatchObject([{ severity: 'error', set: 'shop', message: expect.stringContaining('anchor') }]);
  });

  test('an alias inside its own anchor is refused', () => {
    expect(convert(`${HEAD}spec: &a\n  generators: [{matrix: *a}]\n${ONE_STEP}`).codes).toEqual(['not-convertible']);
  });
});

test('however a List is laid out, the result holds the same', () => {
  const named = (name, set) => ({ ...set, metadata: { name } });
  const items = [
    progressiveSync(),
    applicationSet({ syncPolicy: { automated: { enabled: true } } }),
    named('b', rolling(undefined, { syncPolicy: { automated: { prune: true } } })),
    named('c', applicationSet({ syncset: { matches: 'a', weight: 2 } })),
    { kind: 'ConfigMap', data: { strategy: 'text\n' } },
  ];
  const byName = (objects) => Object.fromEntries(objects.map((each) => [each.metadata?.name ?? each.kind, each]));
  const wanted = byName(convert(yaml(...items)).objects);
  expect(Object.keys(wanted)).toEqual(['shop', 'b', 'c', 'ConfigMap']);
  expect(parse(wanted.c.metadata.annotations[SYNCSET])).toEqual([{ matches: 'a', weight: 2 }]);

  const layout = fc.record({
    collectionStyle: fc.constantFrom('block' as const, 'flow' as const),
    defaultKeyType: fc.constantFrom('PLAIN' as const, 'QUOTE_SINGLE' as const),
    defaultStringType: fc.constantFrom('PLAIN' as const, 'QUOTE_DOUBLE' as const, 'BLOCK_LITERAL' as const),
    indent: fc.integer({ min: 2, max: 6 }),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(0, 40, 200),
    sortMapEntries: fc.boolean(),
  });
  const order = fc.shuffledSubarray(items, { minLength: items.length });
  fc.assert(
    fc.property(order, layout, fc.boolean(), (shuffled, options, inTwoSteps) => {
      const input = stringify({ kind: 'List', items: shuffled }, { ...options, aliasDuplicateObjects: false });
      const { text } = convert(inTwoSteps ? convert(input, true).text : input);
      const found = byName(parseAllDocuments(text)[0].toJS().items);
      expect(normal(found)).toEqual(normal(wanted));
    }),
    { numRuns: runs(40) },
  );
});

/** With the annotations read, since their fields keep the order of the input. */
function normal(objects) {
  return JSON.parse(JSON.stringify(objects), (key, value) =>
    key.startsWith('argocd-waves.io/') ? parse(value) : value,
  );
}
