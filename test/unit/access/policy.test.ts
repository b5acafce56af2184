import fc from 'fast-check';
import { RE2JS } from 're2js';
import { identify } from '../../../server/api/access/caller';
import { fieldsOf, trimSpace } from '../../../server/api/access/csv';
import { Patterns } from '../../../server/api/access/patterns';
import { readSettings } from '../../../server/api/access/policy';
import { compileGlob } from '../../../server/argocd/project/glob';
import { runs } from '../../support/full-run';

describe('a line', () => {
  test.each([
    ['a, b,c', ['a', 'b', 'c']],
    ['a ,\t b ', ['a ', 'b ']],
    ['a, "b, c", "say ""hi"""', ['a', 'b, c', 'say "hi"']],
    ['a, , ""', ['a', '', '']],
    ['a,', ['a', '']],
    ['a"b', undefined],
    ['"a" , b', undefined],
    ['a, "b', undefined],
  ])('%j has the fields %j', (line, fields) => {
    expect(fieldsOf(line)).toEqual(fields);
  });

  test('as long as an object can be is read in linear time', () => {
    const spaces = ' '.repeat(500_000);
    expect(fieldsOf(trimSpace(`${spaces}a${spaces}b,${spaces}"c${spaces}`))).toBeUndefined();
    expect(fieldsOf(`"${spaces}${spaces}"`)).toEqual([spaces + spaces]);
  });
});

describe('the ConfigMap', () => {
  test.each([
    [{ 'policy.csv': '# fine\n\np, secret, applications, get, allow' }, /^Line 3 of policy.csv .* 6 fields, not 5/],
    [{ 'policy.team.csv': 'g, secret' }, /^Line 1 of policy.team.csv .* 3 fields, not 2/],
    [{ 'policy.csv': 'g, "secret, b' }, /quotation mark/],
    [{ 'policy.csv': '\ufeffg, secret, b' }, /must start with p, g or #/],
    [{ scopes: 'groups, iss' }, /not a YAML list/],
    [{ scopes: '[iss' }, /not a YAML list/],
    [{ scopes: '[iss, [groups]]' }, /not a YAML list/],
  ])('%j is unreadable, in words that quote none of it', (data, cause) => {
    expect(readSettings(data)).toEqual({ unreadable: expect.stringMatching(cause) });
    expect(JSON.stringify(readSettings(data))).not.toContain('secret');
  });

  test.each([
    [undefined, false],
    ['[groups, email]', false],
    ['[issuer]', false],
    ['[groups] # iss', false],
    ['[groups, iss]', true],
    ['- groups\n- "iss"', true],
  ])('with the scopes %j, groups are believed: %s', (scopes, believesGroups) => {
    expect(readSettings({ scopes })).toMatchObject({ believesGroups });
  });
});

describe('the search for a literal changes no verdict', () => {
  const textOf = (parts: string[]) => fc.array(fc.constantFrom(...parts), { maxLength: 6 }).map((all) => all.join(''));
  const texts = fc.array(textOf(['a', 'b', 'A', '/', '-', '1']), { minLength: 20, maxLength: 20 });
  const agree = (mode: string, parts: string[], plain: (pattern: string) => ((text: string) => boolean) | undefined) =>
    fc.assert(
      fc.property(textOf(['a', 'b', 'ab', '/', '*', '?', '[ab]', ...parts]), texts, (pattern, samples) => {
        const [ours, theirs] = [new Patterns(mode).compile(pattern), plain(pattern)];
        expect(ours && samples.map((text) => ours(text))).toEqual(theirs && samples.map((text) => theirs(text)));
      }),
      { numRuns: runs(5000) },
    );

  test('of a glob', () => agree('glob', ['{a,b}', '{', '}', ',', '\\', '[!a]'], compileGlob));

  test('of a regular expression', () =>
    agree('regex', ['.', '+', '|', '^', '$', '(', ')', '(?i)', '{0}', '{0,1}', '\\d', '\\Q', '\\E'], (pattern) => {
      try {
        const compiled = RE2JS.compile(pattern);
        return (text) => compiled.test(text);
      } catch {
        return undefined;
      }
    }));
});

describe('the identity headers', () => {
  const read = (headers: Record<string, string[]>, believesGroups = false) =>
    identify((name) => headers[name.replace('Argocd-', '')] ?? [], { believesGroups });

  test('give the groups only if Argo CD always overwrites them', () => {
    const headers = { 'User-Id': ['42'], Username: ['ann@example.com'], 'User-Groups': ['a,b'] };
    expect(read(headers)).toEqual({ id: '42', name: 'ann@example.com' });
    expect(read(headers, true)).toEqual({ id: '42', name: 'ann@example.com', groups: 'a,b' });
  });

  test('give a name of bounded length, which is the id if there is no other', () => {
    const id = 'x'.repeat(5000);
    expect(read({ 'User-Id': [id] })).toEqual({ id, name: expect.stringMatching(/^x{63}…x{63}$/) });
  });

  test.each([
    [{ Username: ['admin'] }, false, /User-Id header is missing/],
    [{ 'User-Id': [''] }, false, /User-Id header is missing/],
    [{ 'User-Id': ['a', 'a'] }, false, /User-Id header is repeated/],
    [{ 'User-Id': ['a'], Username: ['a', 'b'] }, false, /Username header is repeated/],
    [{ 'User-Id': ['a'], 'User-Groups': ['a', 'b'] }, true, /User-Groups header is repeated/],
    [{ 'User-Id': ['a'] }, true, /User-Groups header is missing/],
  ])('%j are refused', (headers, believesGroups, cause) => {
    expect(read(headers, believesGroups)).toEqual({ refused: expect.stringMatching(cause) });
  });
});
