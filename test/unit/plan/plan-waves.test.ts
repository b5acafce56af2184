import { codesOf, member, messageOf, namesIn, plan, wavesOf } from './fleet';

const BGD = ['cluster1-bgd', 'cluster2-bgd', 'cluster3-bgd'];
const BGD_RULES = '[{matches: cluster2-bgd, weight: 2}, {matches: cluster3-bgd, weight: 3}]';
const BGD_WAVES = ['0: cluster1-bgd', '2: cluster2-bgd', '3: cluster3-bgd'];

describe('by name', () => {
  test('N1: a lone rule matches the whole name', () => {
    const result = plan(['foobar', 'foobar-2', 'other'], 'matches: foobar\nweight: 2');
    expect(wavesOf(result)).toEqual(['0: foobar-2 other', '2: foobar']);
  });

  test('N2: a pattern may have an anchor of its own', () => {
    const names = ['cluster1-foobar', 'cluster2-foobar', 'cluster3-foobar', 'cluster4-bazz'];
    expect(wavesOf(plan(names, '[{matches: ^cluster.*-foobar, weight: 2}]'))).toEqual([
      '0: cluster4-bazz',
      '2: cluster1-foobar cluster2-foobar cluster3-foobar',
    ]);
  });

  test('N3: an Application that no rule matches has weight 0, and says so', () => {
    const result = plan(BGD, BGD_RULES);
    expect(wavesOf(result)).toEqual(BGD_WAVES);
    expect(result.waves.map(({ placements }) => placements[0].placedBy)).toEqual([
      'no match found',
      'rule 1',
      'rule 2',
    ]);
    expect(result.diagnostics).toContainEqual({
      severity: 'info',
      code: 'no-match',
      message: 'cluster1-bgd: no match found, so the weight is 0.',
      applications: ['cluster1-bgd'],
    });
  });

  test('N4: one rule puts one cluster after the other', () => {
    expect(wavesOf(plan(BGD.slice(0, 2), '{matches: cluster2-bgd, weight: 2}'))).toEqual(BGD_WAVES.slice(0, 2));
  });

  test('N5: a pattern must reach the end of the name', () => {
    const result = plan(['a-bgd', 'b-bgd', 'a-bgd-old'], '{matches: .*-bgd, weight: 2}');
    expect(wavesOf(result)).toEqual(['0: a-bgd-old', '2: a-bgd b-bgd']);
  });

  test('N6: a misspelt rule gets a warning with the name that was meant', () => {
    const result = plan(
      ['pricelist-config', 'pricelist-db', 'pricelist-frontend'],
      '- matches: pricelist-config\n- matches: pricelist-db\n- matches: pricelist-frondend',
    );
    expect(wavesOf(result)).toEqual(['0: pricelist-frontend', '1: pricelist-config', '2: pricelist-db', '3:']);
    expect(messageOf(result, 'rule-matches-nothing')).toBe(
      'argocd-waves.io/syncset, line 3, column 3: rule 3 matches nothing. No name matches "pricelist-frondend". Did you mean pricelist-frontend?',
    );
  });

  test('N8: sync-waves go in numeric order', () => {
    const members = Object.entries({ c: '10', b: '9', a: '-10' }).map(([name, syncWave]) => member(name, { syncWave }));
    const result = plan(members, undefined, 'mode: auto');
    expect(wavesOf(result)).toEqual(['-10: a', '9: b', '10: c']);
    expect(result.diagnostics).toEqual([]);
  });

  test('N10: unmatched: never wins over a sync-wave', () => {
    const result = plan([member('a', { syncWave: '1' }), 'b'], '{matches: b, weight: 2}', 'unmatched: never');
    expect(wavesOf(result)).toEqual(['2: b']);
    expect(namesIn(result.leftOut)).toEqual(['a']);
    expect(messageOf(result, 'no-match')).toContain('left out');
  });

  test('each side of an alternative must match the whole name', () => {
    expect(wavesOf(plan(['a', 'ab', 'b', 'xb'], 'matches: a|b'))).toEqual(['0: ab xb', '1: a b']);
  });

  test("one pattern's flags do not reach the next", () => {
    expect(wavesOf(plan(['a', 'b'], '[{matches: (?i)A}, {matches: B}]'))).toEqual(['0: b', '1: a', '2:']);
  });
});

describe('by label', () => {
  const takes = (syncset, labels, name = 'a') =>
    plan([member(name, { labels })], syncset, 'unmatched: never').leftOut.length === 0;

  test.each(['', 'preferredDuringSchedulingIgnoredDuringExecution:\n'])(
    'L1: a node-affinity term after %j',
    (wrapper) => {
      const term =
        '- weight: 7\n  preference:\n    matchExpressions:\n    - key: zone\n      operator: In\n      values:\n      - east';
      expect(wavesOf(plan([member('a', { labels: { zone: 'east' } }), 'b'], wrapper + term))).toEqual(['7: a']);
    },
  );

  test('L2: all expressions must hold', () => {
    const rule =
      'matchExpressions: [{key: app, operator: NotIn, values: [x]}, {key: cluster, operator: NotIn, values: [y]}]';
    expect(takes(rule, { app: 'x', cluster: 'z' })).toBe(false);
    expect(takes(rule, { app: 'w', cluster: 'z' })).toBe(true);
  });

  test.each([
    ['In, values: 5', false, true],
    ['NotIn, values: 5', true, false],
    ['Exists', false, true],
    ['DoesNotExist', true, false],
    ['Gt, values: -1', false, true],
    ['Lt, values: 10', false, true],
  ])('L3: %s, without the label and with it', (operator, without, withFive) => {
    // Every object inherits a property of this name.
    const rule = `matchExpressions: [{key: constructor, operator: ${operator}}]`;
    expect([takes(rule, {}), takes(rule, { constructor: '5' })]).toEqual([without, withFive]);
  });

  test('L4: a pattern and a selector must both hold', () => {
    const rule = '{matches: a, selector: {matchLabels: {env: dev}}}';
    expect([takes(rule, { env: 'dev' }), takes(rule, { env: 'prod' }), takes(rule, { env: 'dev' }, 'b')]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test('Gt and Lt compare integers exactly, and nothing else', () => {
    expect(['9', '10', '010', '9.5', 'x', ''].filter((ring) => takes('selector: ring>9', { ring }))).toEqual([
      '10',
      '010',
    ]);
    expect(takes('selector: ring<9', { ring: '9' })).toBe(false);
    expect(takes('selector: ring>9007199254740992', { ring: '9007199254740993' })).toBe(true);
  });
});

describe('waves', () => {
  test('the first rule wins, whatever its weight and its kind', () => {
    const rules = '[{selector: env, weight: 9}, {matches: a|b, weight: 1}, {weight: 5}]';
    expect(wavesOf(plan([member('a', { labels: { env: 'x' } }), 'b', 'c'], rules))).toEqual(['1: b', '5: c', '9: a']);
  });

  test('members stand in plain string order', () => {
    expect(wavesOf(plan(['a2', 'a10', 'a-3', 'a.1'], 'weight: 1'))).toEqual(['1: a-3 a.1 a10 a2']);
  });

  test('rules of equal weight share their settings, which fall back on the policy and then the defaults', () => {
    const rules = '[{matches: a, weight: 1, name: early}, {matches: b, weight: 1, waitFor: applied}]';
    const result = plan(['a', 'b', member('c', { syncWave: '1' }), 'd'], rules, '{waitFor: synced, timeout: 1m}');
    expect(wavesOf(result)).toEqual(['0: d', '1: a b c']);
    expect(result.waves).toMatchObject([
      { name: 'wave 0', maxParallel: 1, waitFor: 'synced', timeout: 60_000 },
      { name: 'early', maxParallel: 3, waitFor: 'applied', timeout: 60_000 },
    ]);
    expect(plan(['a'], 'weight: 1').waves).toMatchObject([{ waitFor: 'healthy', timeout: 1_800_000 }]);
  });

  test.each([
    ['name', 'x', 'y'],
    ['maxParallel', '1', '1%'],
    ['waitFor', 'synced', 'healthy'],
    ['timeout', '1m', '2m'],
  ])('two values of %s for one wave are an error', (setting, one, other) => {
    const rules = `- {matches: a, weight: 1, ${setting}: ${one}}\n- {matches: b, weight: 1, ${setting}: ${other}}`;
    expect(plan(['a', 'b'], rules).diagnostics).toMatchObject([
      { severity: 'error', code: 'conflicting-settings', line: 2, message: expect.stringContaining(setting) },
    ]);
  });

  test('one value in two spellings is no conflict', () => {
    const rules = '[{matches: a, weight: 1, timeout: 60m}, {matches: b, weight: 1, timeout: 1h}]';
    expect(plan(['a', 'b'], rules).diagnostics).toEqual([]);
  });

  test.each([
    ['50%', 5, 2],
    ['10%', 2, 1],
    ['29%', 100, 29],
    ['3', 10, 3],
  ])('maxParallel %s of %d members is %d', (amount, size, count) => {
    const names = Array.from({ length: size }, (_none, index) => `a${index}`);
    expect(plan(names, `maxParallel: ${amount}`).waves[0].maxParallel).toBe(count);
  });

  test.each([0, 9])('unmatched: %d wins over a sync-wave, and needs no warning', (weight) => {
    const result = plan([member('a', { syncWave: '1' }), 'b'], '{matches: b, weight: 2}', `unmatched: ${weight}`);
    expect(wavesOf(result)).toEqual([`${weight}: a`, '2: b'].sort());
    expect(codesOf(result)).toEqual(['no-match']);
  });

  test.each(['', 'last', '1.5', '{{wave}}', '0x10', '1e1'])(
    'the sync-wave %j is an error, not weight 0',
    (syncWave) => {
      const members = [member('dev', { syncWave: '1' }), member('prod', { syncWave })];
      const result = plan(members, undefined, 'mode: auto');
      expect(wavesOf(result)).toEqual(['1: dev']);
      expect(result.diagnostics).toMatchObject([
        { severity: 'error', code: 'invalid-sync-wave', applications: ['prod'] },
      ]);
      expect(plan(members, 'weight: 1').diagnostics).toEqual([]);
    },
  );
});

describe('at the limit', () => {
  const one = member('a', { syncPolicy: { automated: {} } });
  const fleet = (size, more = () => ({})) =>
    Array.from({ length: size }, (_none, index) => ({
      ...one,
      name: `app${index}-zone${index % 200}-prod`,
      ...more(index),
    }));

  test('20,000 members and 100 rules give a whole plan and short diagnostics', () => {
    const rules = Array.from({ length: 100 }, (_none, index) => `- matches: .*-zone${index}-.*`).join('\n');
    const result = plan(fleet(20_000), rules);
    expect(result.waves.map(({ placements }) => placements.length)).toEqual([10_000, ...Array(100).fill(100)]);
    expect(result.waves[58].placements.every((each) => each.member.name.includes('-zone57-'))).toBe(true);
    expect(messageOf(result, 'no-match')).toContain('and 9995 more');
    expect(JSON.stringify(result.diagnostics).length).toBeLessThan(2000);
  });

  test('every member may have a wave of its own', () => {
    const result = plan(
      fleet(20_000, (index) => ({ syncWave: `${index}` })),
      undefined,
      'mode: auto',
    );
    expect(result.waves).toHaveLength(20_000);
  });

  test('20,001 are refused', () => {
    expect(plan(fleet(20_001), 'weight: 1')).toMatchObject({
      waves: [],
      diagnostics: [{ severity: 'error', code: 'too-many-applications' }],
    });
  });
});
