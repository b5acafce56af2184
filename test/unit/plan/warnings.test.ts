import { codesOf, member, messageOf, plan } from './fleet';

const SHOP = [
  member('shop-dev-eu', { labels: { env: 'dev', region: 'eu' } }),
  member('shop-staging-us', { labels: { env: 'staging', region: 'us' } }),
];

describe('a rule that matches nothing', () => {
  test.each([
    ['matches: staging', 'only a part of shop-staging-us'],
    ['matches: SHOP-DEV-EU', 'Did you mean shop-dev-eu?'],
    ['matches: .*-stagign-us', 'Did you mean shop-staging-us?'],
    ['matches: ^shop-stagign-.*$', 'Did you mean shop-staging-us?'],
    ['matches: .*stagng.*', 'Did you mean shop-staging-us?'],
    ['matches: payments', 'One of the names is shop-dev-eu.'],
    ['matches: \\Qpayments', 'One of the names is shop-dev-eu.'],
    ['selector: regoin=eu', 'No Application has the label regoin. Did you mean region?'],
    ['selector: env=stagin', 'Did you mean "staging"?'],
    ['selector: env=prod', 'The label has "dev", "staging".'],
    ['selector: env=dev,region=us', 'meets all of its selector at once'],
    ['{matches: .*-eu, selector: env=staging}', 'No Application with a matching name meets "env In staging"'],
  ])('%s', (rule, words) => {
    expect(messageOf(plan(SHOP, rule), 'rule-matches-nothing')).toContain(words);
  });

  test('is no news while the set has no members', () => {
    expect(plan([], 'matches: a').diagnostics).toEqual([]);
  });

  test('is described ten times at most', () => {
    const { diagnostics } = plan(SHOP, '- matches: none\n'.repeat(500), 'unmatched: 1');
    expect(diagnostics).toHaveLength(11);
    expect(diagnostics[9].message).toContain('490 more');
  });
});

describe('a shadowed rule', () => {
  test('names the rule that takes its members', () => {
    const result = plan(SHOP, '- {matches: shop-.*, name: all}\n- selector: env=dev');
    expect(codesOf(result)).toEqual(['rule-shadowed']);
    expect(messageOf(result, 'rule-shadowed')).toMatch(/line 2.*rule 2 is shadowed.*rule 1 \(all\) takes shop-dev-eu/);
  });

  test('is known without members if it follows a rule that takes everything', () => {
    expect(codesOf(plan([], '[{name: rest}, {matches: a}]'))).toEqual(['rule-shadowed']);
  });

  test('is neither a rule that still takes something, nor a last rule for the rest', () => {
    expect(plan(SHOP, '[{selector: env=dev}, {matches: shop-.*}, {name: rest}]').diagnostics).toEqual([]);
  });
});

describe('a glob in place of a regular expression', () => {
  const warningFor = (matches) => messageOf(plan([], JSON.stringify({ matches })), 'glob-pattern');

  test.each([
    ['prod-*', 'prod-.*'],
    ['prod*', 'prod.*'],
    ['shop-*-eu.*', 'shop-.*-eu.*'],
    ['shop-{dev,qa}', 'shop-(dev|qa)'],
  ])('%s', (glob, meant) => {
    expect(warningFor(glob)).toContain(`Did you mean "${meant}"?`);
  });

  test.each(['prod-.*', 'a[0-9]*', 'a\\d*', '(ab)*', 'a[b*]', 'a{1,2}', 'a{1,}', '[[:alpha:]]*', '\\p{L}*'])(
    'not %s',
    (pattern) => {
      expect(warningFor(pattern)).toBeUndefined();
    },
  );
});

describe('unmatched Applications', () => {
  test.each([
    ['ahead of every rule', ['dev', 'prod'], 'matches: dev'],
    ['when no rule matches', ['prod'], 'matches: dev'],
    ['beside the first rule', ['dev', 'qa', 'prod'], '[{matches: dev, weight: 0}, {matches: qa, weight: 1}]'],
    ['by a sync-wave', ['dev', member('prod', { syncWave: '-1' })], 'matches: dev'],
    ['for want of a sync-wave', [member('dev', { syncWave: '1' }), 'prod'], undefined],
  ])('get a warning if they go first %s', (_how, members, rules) => {
    expect(messageOf(plan(members, rules, 'mode: auto'), 'unmatched-first')).toMatch(/^prod will go first/);
  });

  test('get none if they go later', () => {
    expect(codesOf(plan(['dev', 'prod'], '{matches: dev, weight: -1}'))).toEqual(['no-match']);
  });
});

describe('branches', () => {
  const source = (targetRevision, repoURL = 'https://example.com/shop') => ({ repoURL, targetRevision });
  const warningFor = (dev, prod) =>
    messageOf(
      plan([member('dev', { sources: dev }), member('prod', { sources: prod })], '[{matches: dev}, {matches: prod}]'),
      'different-branches',
    );

  test('waves on different branches of one repository get a warning, however its URL is spelt', () => {
    expect(warningFor([source('main')], [source('release', 'https://example.com/Shop.git')])).toContain(
      'dev (wave 1) tracks "main" and prod (wave 2) tracks "release"',
    );
  });

  test('different repositories, or the same two branches in each wave, get none', () => {
    expect(warningFor([source('main')], [source('release', 'https://example.com/other')])).toBeUndefined();
    expect(warningFor([source('main'), source('values')], [source('main'), source('values')])).toBeUndefined();
  });
});
