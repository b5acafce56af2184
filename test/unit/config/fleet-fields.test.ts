import { parseConfig } from '../../../server/config/parse/parse';
import { QUERY_VARIABLES } from '../../../server/config/query';

function configOf(annotations) {
  const { config, diagnostics } = parseConfig(annotations);
  expect(diagnostics).toEqual([]);
  return config;
}

function errorOf(annotations) {
  const parsed = parseConfig(annotations);
  expect(parsed).toEqual({ managed: true, diagnostics: [expect.objectContaining({ severity: 'error' })] });
  return parsed.diagnostics[0];
}

const ruleOf = (syncset) => configOf({ syncset }).rules[0];
const querying = (query) => ({ syncset: JSON.stringify({ after: { prometheus: 'main', query, max: 1 } }) });
const PROD = { key: 'env', operator: 'In', values: ['prod'] };

describe('what is read', () => {
  test.each([
    ['clusters: {selector: env=prod}', { clusters: [PROD], requirements: [] }],
    ['clusters: {selector: {matchLabels: {env: prod}}}', { clusters: [PROD] }],
    ['clusters: {selector: {}}', { clusters: [] }],
    ['maxTargets: "2"', { maxTargets: { count: 2 } }],
    ['{maxTargets: 10%, spreadBy: example.com/zone}', { maxTargets: { percent: 10 }, spreadBy: 'example.com/zone' }],
    ['maxFailures: 0', { maxFailures: { count: 0 } }],
    ['maxFailures: 0%', { maxFailures: { percent: 0 } }],
    ['bake: 0s', { bake: 0 }],
    ['bake: 0', { bake: 0 }],
    ['bake: -0s', { bake: 0 }],
    ['bake: 2d', { bake: 172_800_000 }],
    ['before: []', { before: [] }],
  ])('%s', (syncset, rule) => {
    expect(ruleOf(syncset)).toMatchObject(rule);
  });

  test('a check has the defaults of its kind, and may stand without its list', () => {
    const { before, after } = ruleOf(
      'before: {webhook: qa}\nafter:\n- prometheus: main\n  max: 0\n  query: |\n    up\n',
    );
    expect(before).toStrictEqual([
      { kind: 'webhook', endpoint: 'qa', interval: 10_000, timeout: 1_800_000, failureLimit: 0 },
    ]);
    expect(after).toStrictEqual([
      {
        kind: 'prometheus',
        endpoint: 'main',
        query: 'up',
        max: 0,
        interval: 30_000,
        timeout: 300_000,
        failureLimit: 0,
      },
    ]);
  });

  test('every field of a check', () => {
    const check = '{prometheus: 1.10, query: up, min: "-.5", max: 1e3, interval: 1s, timeout: 1h, failureLimit: "2"}';
    expect(ruleOf(`after: ${check}`).after).toEqual([
      {
        kind: 'prometheus',
        endpoint: '1.10',
        query: 'up',
        min: -0.5,
        max: 1000,
        interval: 1000,
        timeout: 3_600_000,
        failureLimit: 2,
      },
    ]);
  });

  test.each([
    ['selfHeal: "false"', { selfHeal: false }],
    ['onFailure: rollback', { onFailure: 'rollback' }],
    ['defer: {selector: env=prod}', { defer: { requirements: [PROD] } }],
    ['defer: {clusters: {selector: env=prod}}', { defer: { requirements: [], clusters: [PROD] } }],
    [
      'defer: {selector: env=prod, clusters: {selector: env=prod}}',
      { defer: { requirements: [PROD], clusters: [PROD] } },
    ],
    ['notify: chat', { notify: ['chat'] }],
    ['notify: [chat, Pager_1, chat]', { notify: ['chat', 'Pager_1'] }],
  ])('the policy %s', (policy, fields) => {
    expect(configOf({ policy }).policy).toEqual({ mode: 'auto', onFailure: 'stop', onNewChange: 'finish', ...fields });
  });
});

describe('what is refused', () => {
  test.each([
    ['clusters: prod', 'invalid-value', 11, 'such as {selector: env=prod}'],
    ['clusters: [a, b]', 'invalid-value', 11, 'not a list'],
    ['clusters: {}', 'invalid-value', 11, 'clusters.selector is missing'],
    ['clusters: {selector: a=b=c}', 'invalid-selector', 22, 'cannot be read'],
    ['maxTargets: 0', 'invalid-value', 13, 'a count from 1'],
    ['maxTargets: 12.5%', 'invalid-value', 13, 'a whole percentage'],
    ['spreadBy: zone', 'invalid-value', 11, 'spreadBy has no effect without maxTargets'],
    ['{maxTargets: 1, spreadBy: a b}', 'invalid-value', 27, 'a label key'],
    ['{maxTargets: 1, spreadBy: [a, b]}', 'invalid-value', 27, 'not a list'],
    ['maxFailures: -1', 'invalid-value', 14, 'a count from 0'],
    ['maxFailures: 101%', 'invalid-value', 14, 'from 0% to 100%'],
    ['maxFailures: none', 'invalid-value', 14, 'not "none"'],
    ['bake: 10', 'invalid-value', 7, 'such as 0s, 10m'],
    ['bake: -1s', 'invalid-value', 7, 'such as 0s, 10m'],
    ['after: ', 'invalid-value', 8, '[] for none'],
    ['after: qa', 'invalid-value', 8, '{webhook: NAME}'],
    ['after: [{webhook: a}, qa]', 'invalid-value', 23, 'after[1] must be a check'],
    ['after: {}', 'invalid-check', 8, 'names no endpoint'],
    ['after: [{interval: 1s}]', 'invalid-check', 9, 'after[0] names no endpoint'],
    ['after: {webhook: a, prometheus: b}', 'invalid-check', 8, 'has both'],
    ['after: {webhook: a, max: 1}', 'invalid-check', 26, 'after.max is for a prometheus check'],
    ['after: {webhook: ""}', 'invalid-value', 18, 'up to 63 letters'],
    ['after: {webhook: -a}', 'invalid-value', 18, 'not "-a"'],
    [`after: {webhook: ${'a'.repeat(64)}}`, 'invalid-value', 18, 'up to 63 letters'],
    ['after: {prometheus: a, max: 1}', 'invalid-check', 8, 'after.query is missing'],
    ['after: {prometheus: a, query: up}', 'invalid-check', 8, 'Give it min, max or both'],
    ['after: {prometheus: a, query: up, min: 2, max: 1}', 'invalid-check', 40, 'no value could pass'],
    ['after: {prometheus: a, query: up, max: 1%}', 'invalid-value', 40, 'a number such as 0.01'],
    ['after: {prometheus: a, query: up, max: "0,5"}', 'invalid-value', 40, 'not "0,5"'],
    ['after: {prometheus: a, query: up, max: .nan}', 'invalid-value', 40, 'a number'],
    ['after: {prometheus: a, query: up, max: 1e999}', 'invalid-value', 40, 'a number'],
    ['after: {prometheus: a, query: up, max: ""}', 'invalid-value', 40, 'a number'],
    ['after: {prometheus: a, query: {job="a"}, max: 1}', 'invalid-value', 31, 'in single quotes'],
    ['after: {webhook: a, interval: 999ms}', 'invalid-value', 31, 'at least 1s'],
    ['after: {webhook: a, timeout: 0s}', 'invalid-value', 30, 'above zero'],
    ['after: {webhook: a, failureLimit: -1}', 'invalid-value', 35, 'a count from 0'],
    ['after: {webhook: a, intervall: 1s}', 'unknown-field', 21, 'Did you mean "interval"?'],
    ['after: {webhook: a, bake: 1m}', 'unknown-field', 21, 'directly in a rule or in the policy'],
    ['after: {webhok: a}', 'unknown-field', 9, 'Did you mean "webhook"?'],
    ['after: [{prometheus: a, query: up, maks: 1}]', 'unknown-field', 36, 'Did you mean "max"?'],
    ['maxTarget: 1\nspreadBy: zone', 'unknown-field', 1, 'Did you mean "maxTargets"?'],
    ['webhook: qa', 'unknown-field', 1, 'in a check under "before" or "after"'],
    ['onFailure: rollback', 'unknown-field', 1, 'in the annotation argocd-waves.io/policy'],
    ['defer: {selector: a}', 'unknown-field', 1, 'in the annotation argocd-waves.io/policy'],
  ])('%j', (syncset, code, column, words) => {
    expect(errorOf({ syncset })).toMatchObject({ code, line: 1, column, message: expect.stringContaining(words) });
  });

  test('a selector without its key is told where it belongs', () => {
    const { diagnostics } = parseConfig({ syncset: 'clusters: {matchLabels: {env: prod}}' });
    expect(diagnostics.at(-1).message).toContain('"matchLabels". It belongs under "selector".');
  });

  test.each([
    ['selfHeal: yes', 'true or false'],
    ['onFailure: Rollback', 'Did you mean rollback?'],
    ['defer: drained=true', 'such as {selector: drained=true}'],
    ['defer: {}', 'every Application'],
    ['defer: {selector: {}}', 'every Application'],
    ['defer: {selector: {matchLabels: {}}, clusters: {selector: {matchExpressions: []}}}', 'every Application'],
    ['defer: {matches: a}', 'directly in a rule'],
    ['notify: "#releases"', 'not "#releases"'],
    ['notify: a, b', 'not "a, b"'],
    ['notify: {webhook: chat}', 'or a list of names, not a mapping'],
    ['maxTargets: 1', 'directly in a rule'],
    ['clusters: {selector: a}', 'or under "defer"'],
  ])('the policy %j', (policy, words) => {
    expect(errorOf({ policy }).message).toContain(words);
  });

  test.each([
    ['before', (index) => `{webhook: a${index}}`],
    ['after', (index) => `{webhook: a${index}}`],
    ['notify', (index) => `a${index}`],
  ])('more than ten in %s', (field, item) => {
    const policy = (length) => `${field}: [${Array.from({ length }, (_none, index) => item(index))}]`;
    expect(configOf({ policy: policy(10) }).policy[field]).toHaveLength(10);
    expect(errorOf({ policy: policy(11) }).message).toContain('the limit is 10');
  });

  test.each([
    'after: {webhook: "https://qa.example.com/run?key=s3cret"}',
    'after: {prometheus: "s3cret@prometheus:9090", query: up, min: 1}',
    'after: https://qa.example.com/s3cret',
    'after: [https://qa.example.com/s3cret]',
    'after: {webhook: qa, url: "https://qa.example.com/s3cret"}',
    'after: {webhook: {url: "https://qa.example.com/s3cret"}}',
    'notify: hooks.example.com/services/s3cret',
    'notify: [chat, "https://hooks.example.com/s3cret"]',
  ])('a URL is not repeated: %s', (policy) => {
    const { message } = errorOf({ policy });
    expect(message).toContain('operator');
    expect(message).not.toMatch(/s3cret|example\.com/);
  });
});

describe('queries', () => {
  test.each([
    ...QUERY_VARIABLES.map((name) => `up{a=~"\${${name}}"}`),
    'up{a!~"x-${applications}-.*", b="${set}/${wave}", c!="${wave}"}',
    'up{a=\'"\', b=`"\\`, c="\\"#", d=~"\\\\${clusters}"}',
    '# it\'s the "rate\nup{a=~"${clusters}"}',
    'label_replace(up, "a", "$1", "b", "(.*)$")',
    'x'.repeat(2000),
  ])('%j is kept as it is', (query) => {
    expect(configOf(querying(query)).rules[0].after[0].query).toBe(query);
  });

  test.each([
    [' ', 'is empty'],
    ['x'.repeat(2001), 'longer than 2,000'],
    ['up{a=~"${cluster}"}', 'unknown variable "${cluster}". Did you mean ${clusters}?'],
    ['up{a=~"${revision}"}', 'You can write ${clusters}, ${applications}, ${namespaces}, ${set} or ${wave}.'],
    ['up{a=~"${}"}', 'unknown variable'],
    ['label_replace(up, "a", "${1}", "b", "(.*)")', 'as in $1'],
    ['up{a=~"${clusters"}', 'with no "}"'],
    ['up{a=~"$clusters"}', 'write ${clusters}'],
    ['${set}_total', 'outside a double-quoted string'],
    ["up{a=~'${clusters}'}", 'outside a double-quoted string'],
    ['up{a=~\'"${clusters}"\'}', 'outside a double-quoted string'],
    ['up{a=~`"${clusters}"`}', 'outside a double-quoted string'],
    ['up # "${wave}"', 'outside a double-quoted string'],
    ['up{a="\\\\"${wave}""}', 'outside a double-quoted string'],
    ['up{a="\\${wave}"}', 'a backslash before ${wave}'],
    ['up{a="${wave}}', 'does not end'],
    ['up{a="${clusters}"}', 'Use =~ or !~'],
    ['up{a != # all\n "${namespaces}"}', 'Use =~ or !~'],
  ])('%j is refused', (query, words) => {
    expect(errorOf(querying(query))).toMatchObject({ code: 'invalid-query', message: expect.stringContaining(words) });
  });
});
