import fc from 'fast-check';
import { Patterns } from '../../../server/api/access/patterns';
import { distinct } from '../../../server/api/access/standing';
import { runs } from '../../support/full-run';
import { policyOf, rightsUnder } from '../../support/policies';

const LONG = 'ab'.repeat(20);
const textOf = (parts: string[], minLength = 0) =>
  fc.array(fc.constantFrom(...parts), { minLength, maxLength: 6 }).map((all) => all.join(''));

test.each([
  ['glob', ['*', '?', '{a,b}']],
  ['regex', ['.*', '.', '(a|b)']],
])('many patterns of the mode %s match as they do one by one, and those of other callers never', (mode, signs) => {
  const some = fc.uniqueArray(textOf(['a', 'b', 'c/', 'ab', LONG, ...signs], 3), { minLength: 13, maxLength: 20 });
  const texts = fc.array(textOf(['a', 'b', 'c/', LONG]), { minLength: 30, maxLength: 30 });
  fc.assert(
    fc.property(some, some, texts, (own, others, samples) => {
      const patterns = new Patterns(mode);
      const matchers = own.map((pattern) => patterns.compile(pattern));
      const matchesAny = patterns.anyOf(new Set(matchers));
      for (const pattern of others) patterns.compile(pattern);
      expect(samples.map(matchesAny)).toEqual(samples.map((text) => matchers.some((matches) => matches(text))));
    }),
    { numRuns: runs(300) },
  );
});

test('a verdict is remembered for one verb, name, project and namespace, also past the bound', () => {
  const lines = ['get, shop/*0', 'sync, shop/*1', 'override, bank/*', 'get, shop/team/*1'];
  const csv = lines.map((line) => `p, ann, applications, ${line}, allow`).join('\n');
  const rights = rightsUnder(policyOf({ 'policy.csv': csv }), 'ann');
  const verbsOn = (namespace: string, project: string, name: string) =>
    (['get', 'sync', 'override'] as const).filter((verb) => rights.may(verb, { namespace, project, name })).join();
  const answers = new Set<string>();
  for (let turn = 0; turn < 20_000; turn++) {
    const [even, odd] = [`${turn >> 1}0`, `${turn >> 1}1`];
    const asked = [verbsOn('argocd', 'shop', even), verbsOn('argocd', 'shop', odd), verbsOn('argocd', 'bank', odd)];
    answers.add([...asked, verbsOn('team', 'shop', odd)].join(' '));
  }
  expect([...answers]).toEqual(['get sync override get,sync']);
});

test('namesakes count once in each project, where the first stood', () => {
  const named = ['a shop one', 'b shop one', 'a bank one', 'a shop two'].map((text) => {
    const [name, project, set] = text.split(' ');
    return { name, project, set };
  });
  expect(distinct(named)).toEqual([named[3], named[1], named[2]]);
});
