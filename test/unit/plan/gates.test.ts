import { parseConfig } from '../../../server/config/parse/parse';
import { codesOf, member, messageOf, plan } from './fleet';

const names = (count) => Array.from({ length: count }, (_none, index) => `a${index}`);
const endpointsOf = (checks) => checks.map(({ endpoint }) => endpoint);

test.each([
  ['0', 10, 0],
  ['0%', 10, 0],
  ['10%', 9, 0],
  ['25%', 10, 2],
  ['100%', 10, 10],
  ['3', 10, 3],
])('maxFailures %s of %d members is %d', (amount, size, count) => {
  expect(plan(names(size), `maxFailures: ${amount}`).waves[0].maxFailures).toBe(count);
});

test("a rule overrides the policy's gates, with zero and [] too", () => {
  const policy = '{unmatched: 0, bake: 5m, maxFailures: 1, before: {webhook: board}, after: {webhook: qa}}';
  const syncset = '[{matches: a0, bake: 0s, maxFailures: 0, before: [], after: {webhook: own}}, {matches: a1}]';
  const { waves } = plan(names(3), syncset, policy);
  const fromPolicy = [300_000, 1, ['board'], ['qa']];
  expect(waves.map((wave) => [wave.bake, wave.maxFailures, endpointsOf(wave.before), endpointsOf(wave.after)])).toEqual(
    [fromPolicy, [0, 0, [], ['own']], fromPolicy],
  );
});

test.each([
  ['{bake: 1m, waitFor: applied}', undefined, 'healthy', ['bake-needs-health']],
  ['bake: 1m', 'waitFor: synced', 'healthy', ['bake-needs-health']],
  ['waitFor: synced', 'bake: 1m', 'healthy', ['bake-needs-health']],
  ['{bake: 1m, waitFor: healthy}', 'waitFor: synced', 'healthy', []],
  ['{bake: 0s, waitFor: applied}', 'bake: 1m', 'applied', []],
])('%s with the policy %s waits until %s', (syncset, policy, waitFor, codes) => {
  const result = plan(['a'], syncset, policy);
  expect([result.waves[0].waitFor, codesOf(result)]).toEqual([waitFor, codes]);
});

describe('two rules of one wave', () => {
  const both = (setting, one, other) =>
    plan(['a', 'b'], `- {matches: a, weight: 1, ${setting}: ${one}}\n- {matches: b, weight: 1, ${setting}: ${other}}`);

  test.each([
    ['maxFailures', '0', '1', 'to 0 and 1'],
    ['bake', '0s', '90m', 'to 0s and 90m'],
    ['before', '[]', '{webhook: qa}', 'to different checks'],
    ['after', '{prometheus: p, query: up, min: 1}', '{prometheus: p, query: up, max: 1}', 'to different checks'],
  ])('may not give %s two values', (setting, one, other, words) => {
    expect(messageOf(both(setting, one, other), 'conflicting-settings')).toContain(`set ${setting} ${words}.`);
  });

  test.each([
    ['bake', '60s', '1m'],
    ['after', '{webhook: qa}', '[{interval: 10s, webhook: qa}]'],
    ['maxTargets', '1', '2'],
  ])('may give %s as %s and %s', (setting, one, other) => {
    expect(both(setting, one, other).diagnostics).toEqual([]);
  });
});

describe('endpoints', () => {
  const endpoints = new Set(['smoke-tests', 'main']);

  test.each([
    [
      'before: {webhook: smoke-test}',
      undefined,
      'line 1, column 1: before of rule 1 names the unknown endpoint "smoke-test". Did you mean "smoke-tests"?',
    ],
    [
      'weight: 1',
      'after: {prometheus: Main, query: up, min: 1}',
      'policy: after names the unknown endpoint "Main". Did you mean "main"?',
    ],
  ])('an unknown one in %j or %j is an error, where the names are known', (syncset, policy, words) => {
    expect(plan(['a'], syncset, policy, { endpoints }).diagnostics).toMatchObject([
      { severity: 'error', code: 'unknown-endpoint', message: expect.stringContaining(words) },
    ]);
    expect(plan(['a'], syncset, policy).diagnostics).toEqual([]);
  });

  test('an unknown one in notify is only a warning', () => {
    const words = 'notify names the unknown endpoint "chain-store". The nearest known one is "main".';
    expect(plan(['a'], 'weight: 1', 'notify: [main, chain-store]', { endpoints }).diagnostics).toMatchObject([
      { severity: 'warning', code: 'unknown-endpoint', message: expect.stringContaining(words) },
    ]);
  });

  test('a backend that names none says so', () => {
    const result = plan(['a'], undefined, 'notify: chat', { endpoints: new Set() });
    expect(messageOf(result, 'unknown-endpoint')).toContain('(--config), which names none.');
  });
});

test.each([
  [1000, '{webhook: qa}'],
  [100, `{prometheus: main, min: 1, query: ${'x'.repeat(2000)}}`],
])('a check in the policy is stored for every wave, so %d waves may have one such', (most, check) => {
  const codesFor = (count) =>
    codesOf(
      plan(
        names(count).map((name, index) => member(name, { syncWave: `${index}` })),
        undefined,
        `after: ${check}`,
      ),
    );
  expect(codesFor(most)).toEqual([]);
  expect(codesFor(most + 1)).toEqual(['too-many-checks']);
});

test.each([
  ['{matches: a}', undefined, []],
  ['{matches: a, maxParallel: 1}', 'timeout: 1m', []],
  ['{matches: a, approval: false}', 'bake: 0s', []],
  ['{selector: "!frozen", matches: a}', undefined, ['b']],
  ['{matches: a, approval: true}', undefined, ['b']],
  ['{matches: a, maxTargets: 1}', undefined, ['b']],
  ['{matches: a}', 'after: {webhook: qa}', ['b']],
  ['{matches: a, approval: true}', 'unmatched: 0', []],
])('beside %s and the policy %s, those left out for want of a rule are %j', (syncset, policy, leftOut) => {
  expect(plan(['a', 'b'], syncset, policy).leftOut.map(({ member }) => member.name)).toEqual(leftOut);
});

test.each(['', ' \r\n', '# none yet', 'null', '[]', '{}'])('the rules %j beside a policy are an error', (syncset) => {
  expect(parseConfig({ syncset, policy: 'timeout: 1m' })).toMatchObject({ diagnostics: [{ code: 'blank-rules' }] });
  expect(parseConfig({ syncset }).managed).toBe(false);
});
