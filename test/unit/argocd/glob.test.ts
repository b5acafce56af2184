import { compileGlob } from '../../../server/argocd/project/glob';

// Each answer is the one that Argo CD 3.5.1 gives.
test.each([
  ['*', '', true],
  ['shop', 'shop-dev', false],
  ['https://*', 'https://a.example.com/b', true],
  ['*-eu-*', 'shop-eu-1', true],
  ['*-eu-*', 'shop-us-1', false],
  ['a.?', 'axb', false],
  ['a?c', 'a/c', true],
  ['eu-?', 'eu-10', false],
  ['eu-[0-9]', 'eu-7', true],
  ['eu-[!0-9]', 'eu-7', false],
  ['[abc]x', 'bx', true],
  ['[^a]', 'b', false],
  ['{shop,pay}-*', 'pay-dev', true],
  ['{a,{b,c}x}', 'cx', true],
  ['a,b}*', 'a,b}', true],
  ['a\\*', 'a*', true],
  ['a\\*', 'ab', false],
  ['!shop', 'pay', false],
  ['shop-*-prod', 'shop-prod', true],
  ['[!a]', '', true],
  ['[a-z0-9]*', 'a', false],
  ['[z-a]', 'b', false],
  ['[a', '[a', false],
  ['[]', '[]', false],
  ['[!]', '!', false],
])('%s on %j is %s', (glob, text, expected) => {
  expect(compileGlob(glob)(text)).toBe(expected);
});
