import { parseConfig, parseDraft } from '../../../server/config/parse/parse';
import { planTexts } from '../plan/files';

const told = (annotations) =>
  parseConfig(annotations).diagnostics.map(({ message }) => message.replace(/^.*?, line /, ''));
const COMMA = 'between braces, a comma ends a value. Put';
const DASH = 'an item of a list starts with "- ". Add a space after the dash:';
const colon = (key) => `"${key}:" runs into its value. Add a space after the colon.`;

/** Each with what the advice makes of it. */
const SLIPS = [
  [
    'syncset',
    '- name: eu\n  clusters: {selector: tier=1,zone=a}',
    `2, column 24: ${COMMA} the selector in quotes: "selector: 'tier=1,zone=a'".`,
    ['tier=1,zone=a', "'$&'"],
  ],
  [
    'syncset',
    '- {selector: a=1, canary, b=2, weight: 1}',
    `1, column 14: ${COMMA} the selector in quotes: "selector: 'a=1, canary, b=2'".`,
    ['a=1, canary, b=2', "'$&'"],
  ],
  [
    'syncset',
    '- {selector: env in (dev,qa)}',
    `1, column 14: ${COMMA} the selector in quotes: "selector: 'env in (dev,qa)'".`,
    ['env in (dev,qa)', "'$&'"],
  ],
  [
    'syncset',
    '- {selector: env=dev, !legacy }',
    `1, column 14: ${COMMA} the selector in quotes: "selector: 'env=dev, !legacy'".`,
    ['env=dev, !legacy', "'$&'"],
  ],
  [
    'syncset',
    '- {selector: env=dev,!legacy}',
    `1, column 14: ${COMMA} the selector in quotes: "selector: 'env=dev,!legacy'".`,
    ['env=dev,!legacy', "'$&'"],
  ],
  [
    'syncset',
    '- {name: eu, us}',
    `1, column 10: ${COMMA} the value of "name" in quotes: "name: 'eu, us'".`,
    ['eu, us', "'$&'"],
  ],
  [
    'policy',
    'defer: {selector: a=1,b=2}',
    `1, column 19: ${COMMA} the selector in quotes: "selector: 'a=1,b=2'".`,
    ['a=1,b=2', "'$&'"],
  ],
  ['syncset', '- matches: a\n  weight:7\n', `2, column 3: ${colon('weight')}`, [':7', ': 7']],
  ['syncset', '- matches: a\r\n  weight:7\r\n', `2, column 3: ${colon('weight')}`, [':7', ': 7']],
  ['syncset', '- weight:7\n  matches: a', `1, column 3: ${colon('weight')}`, [':7', ': 7']],
  ['syncset', '- name:qa', `1, column 3: ${colon('name')}`, [':q', ': q']],
  ['syncset', '- {matches: a, weight:7}', `1, column 16: ${colon('weight')}`, [':7', ': 7']],
  [
    'syncset',
    '- selector:\n    matchLabels:\n      example.com/env:qa',
    `3, column 7: ${colon('example.com/env')}`,
    [':q', ': q'],
  ],
  ['policy', 'mode:manual', `1, column 1: ${colon('mode')}`, [':m', ': m']],
  ['policy', 'prune: true\nmode:manual\nbake: 1m', `2, column 1: ${colon('mode')}`, [':m', ': m']],
  [
    'syncset',
    '-name: qa\n matches: a',
    `1, column 1: ${DASH} "- name". Keep any further field in line with "name".`,
    ['-name: qa\n', '- name: qa\n '],
  ],
  ['syncset', '-name: qa', `1, column 1: ${DASH} "- name". Keep any further field in line with "name".`, ['-n', '- n']],
  [
    'syncset',
    '- name: qa\n-matches: a',
    '2, column 1: this is not valid YAML: Unexpected scalar at node end. Add a space after the dash.',
    ['-m', '- m'],
  ],
  ['policy', 'dependsOn:\n  -database', `2, column 3: ${DASH} "- database".`, ['-d', '- d']],
] as const;

test.each(SLIPS)('the %s %j gets one error, whose advice mends it', (field, text, message, [slip, mended]) => {
  expect(told({ [field]: text })).toEqual([message]);
  expect(told({ [field]: text.replace(slip, mended) })).toEqual([]);
});

test.each([
  ['a group with a colon', '- approval:\n    groups:\n      - org:sre\n  wieght: 1', 'Did you mean "weight"?'],
  [
    'a recorded metric',
    '- after:\n    prometheus: main\n    query:\n      job:errors:rate5m\n    max: x',
    'max must be',
  ],
  ['a negative weight', '- weight:\n    -1\n  nmae: a', 'Did you mean "name"?'],
  ['a field without a value', '- {name: prod, approval}', 'approval has no value'],
  ['a misspelt field without a value', '- {name: prod, aproval}', 'Did you mean "approval"?'],
])('%s is no slip, and the real error is told', (_, syncset, error) => {
  expect(told({ syncset })).toEqual([expect.stringContaining(error)]);
});

test('a slip does not take the set out of its group', () => {
  expect(parseConfig({ policy: 'group: shop\ndefer: {selector: a=1,b=2}' }).grouping?.name).toBe('shop');
});

test('a draft whose rules are only white space has none, as its copy has none', () => {
  expect(parseDraft({ syncset: ' \n', policy: 'mode: observe' })).toMatchObject({ managed: true, diagnostics: [] });
});

test.each([
  ['kind: ApplicationSet\napiVersion:argoproj.io/v1alpha1\n', 'Add a space after the colon.'],
  ['items:\n  - name: a\n  -name: b\n', 'Add a space after the dash.'],
])('the manifest %j gets the same advice', (text, advice) => {
  expect(() => planTexts(text)).toThrow(advice);
});
