import fc from 'fast-check';
import { RE2JS } from 're2js';
import { OPERATORS } from '../../../server/config/config';
import { faultOfPattern, literalIn } from '../../../server/config/pattern';
import { matcherFor, matchRules, selects } from '../../../server/plan/placement/matching';
import { runs } from '../../support/full-run';
import { member } from './fleet';

test.each([
  ['.*-team7-(eu|us)-\\d+', '-team7-'],
  ['shops?', 'shop'],
  ['(?:canary-)*web[abcdef]{2}', 'web'],
  ['webx{0,2}', 'web'],
  ['web|shop', ''],
  ['(?i)shop', ''],
  ['\\x41', ''],
  ['\\Qa\\E*', ''],
  ['[[:^alpha:]shop]', ''],
  ['[]shop]', ''],
  ['\\(a|b\\)shop', ''],
])('every match of %s has %j', (pattern, literal) => expect(literalIn(pattern)).toBe(literal));

test('the search for a literal changes no match', () => {
  const textOf = (parts: string[], maxLength: number) =>
    fc.array(fc.constantFrom(...parts), { maxLength }).map((all) => all.join(''));
  const signs =
    '. .* * + ? | ^ $ ( ) (?: (?i) (a|b) (ab) [ ] [^ [ab] {0} {0,1} {1,} { } \\ \\d \\b \\x61 \\Q \\E'.split(' ');
  const patterns = textOf(['a', 'b', 'a', 'b', 'ab', '-', '1', ...signs], 6).filter((text) => !faultOfPattern(text));
  const names = fc.array(textOf(['a', 'b', 'A', '-', '1'], 3), { minLength: 40, maxLength: 40 });
  fc.assert(
    fc.property(patterns, names, (pattern, samples) => {
      const [ours, theirs] = [matcherFor([pattern]), RE2JS.compile(pattern)];
      expect(samples.filter((name) => ours(name).length > 0)).toEqual(samples.filter((name) => theirs.testExact(name)));
    }),
    { numRuns: runs(5000) },
  );
});

test('rules that are looked up match as they do one by one', () => {
  const [key, value] = [fc.constantFrom('env', 'ring', 'constructor'), fc.constantFrom('', '1', '2')];
  const requirement = fc.record({
    key,
    operator: fc.constantFrom(...OPERATORS.filter((operator) => !['Gt', 'Lt'].includes(operator))),
    values: fc.array(value, { minLength: 1, maxLength: 3 }),
  });
  const rule = fc.record({
    matches: fc.constantFrom(undefined, 'web.*', '.*shop', 'cart'),
    requirements: fc.array(requirement, { maxLength: 2 }),
  });
  const name = fc.constantFrom('web', 'webshop', 'cart');
  fc.assert(
    fc.property(
      fc.array(rule, { maxLength: 30, size: 'max' }),
      name,
      fc.dictionary(key, value),
      (drawn, name, labels) => {
        const rules = drawn.map((each, position) => ({ ...each, position }));
        const one = member(name, { labels });
        const fits = (each) => RE2JS.matches(each.matches ?? '.*', name) && selects(each, undefined)(one);
        expect(matchRules(rules, [one])[0].rules).toEqual(rules.filter(fits));
      },
    ),
    { numRuns: runs(500) },
  );
});
