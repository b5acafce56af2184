import fc from 'fast-check';
import * as z from 'zod';
import { parseConfig } from '../../../server/config/parse/parse';
import { policySchema, ruleSchema } from '../../../server/config/parse/schema';
import { runs } from '../../support/full-run';

function rulesOf(syncset) {
  const { config, diagnostics } = parseConfig({ syncset });
  expect(diagnostics).toEqual([]);
  return config.rules;
}

function errorOf(annotations) {
  const parsed = parseConfig(annotations);
  expect(parsed).toEqual({ managed: true, diagnostics: [expect.objectContaining({ severity: 'error' })] });
  return parsed.diagnostics[0];
}

const times = (count, make) => Array.from({ length: count }, (_none, index) => make(index));

describe('which sets are managed', () => {
  test.each([undefined, '', ' \n\t', '{}', '[]', 'null', '# later', '\ufeff', '---\n'])(
    'N7: %j is not managed',
    (text) => {
      expect(parseConfig({ syncset: text, policy: text })).toEqual({ managed: false, diagnostics: [] });
    },
  );

  test('an empty node-affinity list has no rule', () => {
    expect(parseConfig({ syncset: 'preferredDuringSchedulingIgnoredDuringExecution: []' }).managed).toBe(false);
  });

  test.each([{ policy: 'mode: auto' }, { syncset: '[{}]' }])(
    '%j is managed, with the default policy',
    (annotations) => {
      const { managed, config } = parseConfig(annotations);
      expect(managed).toBe(true);
      expect(config.policy).toEqual({ mode: 'auto', onFailure: 'stop', onNewChange: 'finish' });
    },
  );

  test('a fault in one annotation leaves no configuration from the other', () => {
    expect(errorOf({ syncset: 'matches: a', policy: '[' }).annotation).toBe('argocd-waves.io/policy');
  });
});

describe('what people type', () => {
  test.each([
    ['a list', '- matches: a\n  weight: 2'],
    ['a lone rule', 'matches: a\nweight: 2'],
    ['JSON with tabs', '[\n\t{"matches": "a",\n\t"weight": 2}\n]'],
    ['a quoted number', '{matches: a, weight: "2"}'],
    ['a sign and zeros', '{matches: a, weight: +02}'],
    ['CRLF and a BOM', '\ufeff- matches: a\r\n  weight: 2\r\n'],
    ['CR alone', '- matches: a\r  weight: 2\r'],
    ['comments and a document mark', '---\n# first\n- matches: a # one\n  weight: 2'],
    ['a block scalar', 'weight: 2\nmatches: |\n  a\n'],
  ])('%s', (_form, syncset) => {
    expect(rulesOf(syncset)).toMatchObject([{ matches: 'a', weight: 2 }]);
  });

  test.each([
    ['weight: -3', { weight: -3 }],
    ['weight: 010', { weight: 10 }],
    ['weight: -0', { weight: 0 }],
    ['maxParallel: 25%', { maxParallel: { percent: 25 } }],
    ['maxParallel: "25%"', { maxParallel: { percent: 25 } }],
    ['maxParallel: "3"', { maxParallel: { count: 3 } }],
    ['timeout: 1h30m', { timeout: 5_400_000 }],
    ['timeout: 2d', { timeout: 172_800_000 }],
    ['waitFor: applied', { waitFor: 'applied' }],
    ['name: 1.10', { name: '1.10' }],
    ['matches: 007', { matches: '007' }],
  ])('%s', (syncset, rule) => {
    expect(rulesOf(syncset)).toMatchObject([rule]);
  });

  test.each(['010', '1.10', 'yes', 'True', 'true', '5', '1e3', '0x1F', '12345678901234567890', '2026-01-02'])(
    'the label value %s keeps its text',
    (value) => {
      const [rule] = rulesOf(
        `selector: {matchLabels: {a: ${value}}}\nmatchExpressions: {key: a, operator: In, values: ${value}}`,
      );
      expect(rule.requirements).toEqual(times(2, () => ({ key: 'a', operator: 'In', values: [value] })));
    },
  );

  test('without weights, a rule weighs its position', () => {
    expect(rulesOf('[{matches: a}, {matches: b}]').map(({ weight }) => weight)).toEqual([1, 2]);
  });

  test('anchors and merges, in which own fields win', () => {
    const rules = rulesOf('- &slow {matches: a, timeout: &long 1h}\n- {matches: b, <<: *slow}\n- {timeout: *long}');
    expect(rules.map(({ matches, timeout }) => [matches, timeout])).toEqual([
      ['a', 3_600_000],
      ['b', 3_600_000],
      [undefined, 3_600_000],
    ]);
  });

  test('the fields of a policy', () => {
    const policy =
      'mode: observe\nunmatched: "9"\nprune: "False"\nonNewChange: restart\nmaxParallel: 2\nwaitFor: synced\ntimeout: 1s';
    expect(parseConfig({ policy }).config.policy).toEqual({
      mode: 'observe',
      unmatched: 9,
      prune: false,
      onFailure: 'stop',
      onNewChange: 'restart',
      maxParallel: { count: 2 },
      waitFor: 'synced',
      timeout: 1000,
    });
  });

  test('the selector of kubectl -l', () => {
    const [rule] = rulesOf(`selector: "a=1, b == 2,c!=3,d in (x, y),e notin(z),example.com/f,!g,h>1,i<2,j="`);
    expect(rule.requirements.map(({ key, operator, values }) => [key, operator, ...values])).toEqual([
      ['a', 'In', '1'],
      ['b', 'In', '2'],
      ['c', 'NotIn', '3'],
      ['d', 'In', 'x', 'y'],
      ['e', 'NotIn', 'z'],
      ['example.com/f', 'Exists'],
      ['g', 'DoesNotExist'],
      ['h', 'Gt', '1'],
      ['i', 'Lt', '2'],
      ['j', 'In', ''],
    ]);
  });
});

describe('what is refused', () => {
  test('an error gives the annotation, line, column, cause and fix', () => {
    expect(errorOf({ syncset: '\ufeff- matches: a\r\n- matches: b\r\n  maxParalel: 2' })).toEqual({
      severity: 'error',
      code: 'unknown-field',
      annotation: 'argocd-waves.io/syncset',
      line: 3,
      column: 3,
      message: 'argocd-waves.io/syncset, line 3, column 3: unknown field "maxParalel". Did you mean "maxParallel"?',
    });
  });

  test.each([
    ['matches: *-dev', 'invalid-yaml', 10, 'For a pattern, write ".*-dev"'],
    ['matches: [a-z]+', 'invalid-yaml', 15, 'Put the pattern in single quotes'],
    ['matches: "a\\d"', 'invalid-yaml', 12, 'use single quotes'],
    ['selector: !canary', 'invalid-yaml', 18, 'reads "!canary" as a tag'],
    ['{weight: 1, weight: 2}', 'invalid-yaml', 13, '"weight" is given twice'],
    ['weight: {{wave}}', 'invalid-yaml', 10, 'are not rendered'],
    ['&a [*a]', 'invalid-yaml', 5, 'as an alias'],
    ['{<<: text}', 'invalid-yaml', 2, 'merges mappings only'],
    ['matches: "*-dev"', 'invalid-pattern', 10, 'It looks like a glob: write ".*-dev"'],
    ['matches: (?!prod).*', 'invalid-pattern', 10, 'no lookaround'],
    ['matches: (a)\\1', 'invalid-pattern', 10, 'no backreferences'],
    ['matches: (a', 'invalid-pattern', 10, 'missing closing )'],
    ['matches: ""', 'invalid-pattern', 10, 'is empty'],
    ['matches: [a, b]', 'invalid-value', 10, 'a|b'],
    ['matches: ', 'invalid-value', 10, 'matches has no value'],
    ['selector: ', 'invalid-value', 11, 'selector has no value'],
    ['selector: ""', 'invalid-selector', 11, 'selector has no value'],
    ['weight: 1.5', 'invalid-value', 9, 'must be an integer such as 2 or -1, not "1.5"'],
    ['weight: 1e3', 'invalid-value', 9, 'must be an integer'],
    ['weight: ""', 'invalid-value', 9, 'must be an integer'],
    ['weight: 9007199254740993', 'invalid-value', 9, 'must be an integer'],
    ['weight:\u00a02', 'invalid-value', 1, '"weight:\\u00a02"'],
    ['maxParallel: 0', 'invalid-value', 14, 'a count from 1'],
    ['maxParallel: 0%', 'invalid-value', 14, 'from 1% to 100%'],
    ['maxParallel: 101%', 'invalid-value', 14, 'from 1% to 100%'],
    ['timeout: 30', 'invalid-value', 10, 'such as 90s'],
    ['timeout: 0s', 'invalid-value', 10, 'above zero'],
    ['timeout: -1m', 'invalid-value', 10, 'above zero'],
    ['waitFor: Healthy', 'invalid-value', 10, 'Did you mean healthy?'],
    ['name: "a\\e[2J"', 'invalid-value', 7, 'one line of 1 to 63 characters'],
    ['- dev', 'invalid-value', 3, 'rule 1 must be a mapping'],
    ['[null]', 'invalid-value', 2, 'rule 1 has no value'],
    ['[{weight: 1}, {matches: a}]', 'missing-weight', 15, 'rule 2 has no weight, but rule 1 has'],
    ['selector: {matchLabels: {env: [a, b]}}', 'invalid-value', 31, 'selector.matchLabels.env must be one label value'],
    ['selector: {matchLabels: {env: prod-*}}', 'invalid-value', 31, 'not "prod-*"'],
    ['selector: {matchLabels: {a b: c}}', 'invalid-selector', 31, 'is not a label key'],
    ['matchExpressions: {key: a, operator: in, values: b}', 'invalid-value', 38, 'Did you mean In?'],
    ['matchExpressions: [{operator: Exists}]', 'invalid-value', 20, 'matchExpressions[0].key is missing'],
    ['matchExpressions: [{key: a, operator: NotIn}]', 'invalid-selector', 20, 'at least one value'],
    ['matchExpressions: [{key: a, operator: In, values: "b, c"}]', 'invalid-selector', 51, 'as [a, b]'],
    ['matchExpressions: [{key: a, operator: Exists, values: b}]', 'invalid-selector', 55, 'must be left out'],
    ['matchExpressions: [{key: a, operator: Gt, values: [1, 2]}]', 'invalid-selector', 51, 'one integer'],
    ['matchLabels: {env: dev}', 'unknown-field', 1, 'It belongs under "selector"'],
    ['unmatched: never', 'unknown-field', 1, 'in the annotation argocd-waves.io/policy'],
    ['selector: {env: dev}', 'unknown-field', 12, 'you can write matchLabels or matchExpressions'],
    ['preference: {matchFields: []}', 'unknown-field', 14, 'unknown field "matchFields"'],
    ['{preferredDuringSchedulingIgnoredDuringExecution: [], weight: 1}', 'unknown-field', 55, 'directly in a rule'],
    ['__proto__: {weight: 1}', 'unknown-field', 1, 'unknown field "__proto__"'],
    ['selector: {matchLabels: {__proto__: a}}', 'unknown-field', 26, 'unknown field "__proto__"'],
    ['constructor: a', 'unknown-field', 1, 'unknown field "constructor"'],
  ])('%j', (syncset, code, column, words) => {
    expect(errorOf({ syncset })).toMatchObject({ code, line: 1, column, message: expect.stringContaining(words) });
  });

  test.each(['a=b=c', 'a=b,', 'a b', 'a in (b', 'a in b', '!a=b', 'a>b', 'a=b*', '=b', 'a)'])(
    'the selector %j',
    (text) => {
      expect(errorOf({ syncset: JSON.stringify({ selector: text }) }).code).toBe('invalid-selector');
    },
  );

  test.each([
    ['mode: by hand', 'mode must be auto, manual or observe, not "by hand"'],
    ['unmatched: last', 'an integer weight or never'],
    ['prune: yes', 'true or false'],
    ['onNewChange: restrat', 'Did you mean restart?'],
    ['name: prod', 'directly in a rule'],
    ['- mode: auto', 'the policy must be a mapping'],
    ['mode: auto\n---\nprune: true', 'a second YAML document'],
  ])('the policy %j', (policy, words) => {
    expect(errorOf({ policy }).message).toContain(words);
  });

  test('any text gives a configuration or an error with a place, and never an exception', () => {
    const words =
      'matches selector matchLabels matchExpressions key operator values weight In a 1 << constructor ' +
      'clusters maxTargets spreadBy bake after webhook prometheus query max ${set}';
    const token = fc.constantFrom(...words.split(' '), ': ', '- ', '\n', '  ', '&a ', '*a', ...'[]{},"\'!?|#%');
    const property = fc.property(fc.array(token, { maxLength: 25 }), (tokens) => {
      const { managed, config, diagnostics } = parseConfig({ syncset: tokens.join('') });
      expect(diagnostics.length > 0).toBe(managed && !config);
      for (const { line, column } of diagnostics) expect(Math.min(line, column)).toBeGreaterThan(0);
    });
    fc.assert(property, { numRuns: runs(2000), seed: 1 });
  });
});

describe('limits', () => {
  test('64 KiB, counted in bytes', () => {
    expect(rulesOf('matches: a #'.padEnd(65_536, 'x'))).toHaveLength(1);
    expect(errorOf({ syncset: 'matches: a #'.padEnd(65_536, 'x').replace('x', 'é') }).code).toBe(
      'annotation-too-large',
    );
  });

  test('500 rules, which may all use one anchor', () => {
    const rules = (count) => `- &rule {selector: env=prod}\n${'- *rule\n'.repeat(count - 1)}`;
    expect(rulesOf(rules(500))).toHaveLength(500);
    expect(errorOf({ syncset: rules(501) }).code).toBe('too-many-rules');
  });

  test('1,000 characters in a pattern', () => {
    expect(rulesOf(`matches: ${'a'.repeat(1000)}`)).toHaveLength(1);
    expect(errorOf({ syncset: `matches: ${'a'.repeat(1001)}` }).code).toBe('pattern-too-long');
  });

  test.each([
    ['an alias bomb', `- &a0 [x, x]\n${times(60, (n) => `- &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`],
    ['a long text under many aliases', `- &a {selector: "${times(5000, (n) => `k${n}`)}"}\n${'- *a\n'.repeat(400)}`],
    ['deep nesting', '['.repeat(30) + ']'.repeat(30)],
    ['nesting that would overflow the stack', '['.repeat(20_000)],
    ['a pattern that multiplies', `matches: (${'a'.repeat(900)}){1000}`],
    ['many patterns that multiply', '- matches: .{1,1000}\n'.repeat(200)],
  ])('%s is refused', (_kind, syncset) => {
    expect(errorOf({ syncset }).code).toBe('too-complex');
  });

  test('a flood of errors is cut short and counted', () => {
    const { diagnostics } = parseConfig({ syncset: times(1000, (n) => `field${n}: 1`).join('\n') });
    expect(diagnostics).toHaveLength(10);
    expect(diagnostics[9].message).toContain('990 more are not shown');
  });
});

test('the schemas convert to JSON Schema, closed and with nothing required', () => {
  for (const schema of [ruleSchema, policySchema]) {
    const converted = z.toJSONSchema(schema, { io: 'input' });
    expect(converted).toMatchObject({
      additionalProperties: false,
      properties: { waitFor: { enum: ['applied', 'synced', 'healthy'] } },
    });
    expect(converted.required).toBeUndefined();
  }
});
