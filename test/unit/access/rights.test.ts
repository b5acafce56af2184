import type { Rights } from '../../../server/api/access/rights';
import { policyOf, rightsUnder, type ProjectRole } from '../../support/policies';

const VERBS = ['get', 'sync', 'override'] as const;
const WEB = { project: 'shop', namespace: 'argocd', name: 'web' };

const allow = (subject: string, action = 'get', object = '*') =>
  `p, ${subject}, applications, ${action}, ${object}, allow`;
const deny = (...fields: Parameters<typeof allow>) => allow(...fields).replace(/allow$/, 'deny');

interface Setting {
  id?: string;
  groups?: string[];
  data?: Record<string, string>;
  projects?: Record<string, ProjectRole[]>;
  application?: Partial<typeof WEB>;
}

/** The verbs that the caller has on one Application. */
function verbs(lines: string[], { id = 'ann', groups = [], data, projects, application }: Setting = {}): string {
  const policy = policyOf({ 'policy.csv': lines.join('\n'), scopes: '[groups, iss]', ...data }, projects);
  const rights = rightsUnder(policy, id, [...groups, 'argocd']);
  return VERBS.filter((verb) => rights.may(verb, { ...WEB, ...application })).join(' ');
}

const chain = (length: number) =>
  Array.from({ length }, (_, step) => `g, ${step === 0 ? 'ann' : `r${step}`}, r${step + 1}`);

const regex = { data: { 'policy.matchMode': 'regex' } };
const shopRole = { name: 'ci', policies: [allow('proj:shop:ci', 'sync')], groups: ['devs'] };
const roles = { shop: [shopRole], bank: [] };

test.each<[string, string[], Setting, string]>([
  ['nobody has anything by default', [], {}, ''],
  ['admin is built in', [], { id: 'admin' }, 'get sync override'],
  ['so is role:readonly', ['g, ann, role:readonly'], {}, 'get'],
  ['a deny beats a role of the same subject', [deny('admin', 'sync')], { id: 'admin' }, 'get override'],
  ['no deny beats policy.default', [deny('ann')], { data: { 'policy.default': 'role:readonly' } }, 'get'],
  ['the empty subject is everyone', [allow(''), deny('ann')], {}, 'get'],
  ['other policy.*.csv keys count', [], { data: { 'policy.a.csv': allow('ann'), 'a.csv': deny('ann') } }, 'get'],
  ['an unknown effect has none', [allow('ann'), 'p, ann, applications, *, *, Deny'], {}, 'get'],
  ['another resource does not count', ['p, ann, applicationsets, *, *, allow'], {}, ''],
  ['a role ten lines away counts', [...chain(10), allow('r10')], {}, 'get'],
  ['one eleven lines away does not', [...chain(11), allow('r11')], {}, ''],
  ['roles may form a ring', ['g, ann, a', 'g, a, ann', allow('a')], {}, 'get'],

  ['a group needs a g line', [allow('devs')], { groups: ['devs'] }, ''],
  ['any g line will do', [allow('devs'), 'g, devs, x'], { groups: ['devs'] }, 'get'],
  ["a user's deny does not bind a group", [deny('ann'), 'g, devs, role:readonly'], { groups: ['devs'] }, 'get'],
  ['part of a name is no group', ['g, dev, role:admin'], { groups: ['devs'] }, ''],
  ['a name may hold commas', ['g, "CN=a,DC=b", role:readonly'], { groups: ['x', 'CN=a,DC=b'] }, 'get'],
  ['groups are ignored without iss', ['g, devs, role:admin'], { groups: ['devs'], data: { scopes: '[groups]' } }, ''],

  ['a star crosses a slash', [allow('ann', 'get', 'shop/*')], { application: { namespace: 'team' } }, 'get'],
  [
    'another namespace is in the name',
    [allow('ann', 'get', 'shop/team/web'), allow('ann', 'sync', 'shop/web')],
    { application: { namespace: 'team' } },
    'get',
  ],
  ["Argo CD's own is not", [allow('ann', 'get', 'shop/argocd/web')], {}, ''],
  ['a bad glob matches nothing', [allow('ann'), deny('ann', 'get', '[')], {}, 'get'],
  ['a regular expression is not anchored', [allow('ann', 'e', 'hop/w')], regex, 'get override'],
  [
    'a bad one denies its subject the verb',
    [allow('ann', '.*', '.*'), allow('ann', 'sync', '(')],
    regex,
    'get override',
  ],
  ['which voids the built-in roles', [allow('admin', '.*', '.*')], { ...regex, id: 'admin' }, ''],

  ["a project's role counts for its groups", [], { groups: ['devs'], projects: roles }, 'sync'],
  ['but in no other project', [], { groups: ['devs'], projects: roles, application: { project: 'bank' } }, ''],
  ['a global deny binds it', [deny('proj:shop:ci', 'sync')], { groups: ['devs'], projects: roles }, ''],
  [
    'one bad line voids it alone',
    [allow('ann')],
    { groups: ['devs'], projects: { shop: [shopRole, { name: 'x', policies: ['p'] }] } },
    'get',
  ],
  ['a token has its role, and no groups', ['g, argocd, role:admin'], { id: 'proj:shop:ci', projects: roles }, 'sync'],
  ['and nothing in another project', [allow('proj:bank:ci')], { id: 'proj:bank:ci', projects: roles }, ''],
])('%s', (_what, lines, setting, expected) => {
  expect(verbs(lines, setting)).toBe(expected);
});

test('a caller is compiled once per policy, and never mistaken for another', () => {
  const data = { scopes: '[iss]' };
  const policy = policyOf(data);
  const first = rightsUnder(policy, 'ann', ['a']);
  expect(rightsUnder(policy, 'ann', ['a'])).toBe(first);
  expect(rightsUnder(policy, 'ann', ['b'])).not.toBe(first);
  expect(rightsUnder(policyOf(data), 'ann', ['a'])).not.toBe(first);
  for (let other = 0; other < 100; other++) rightsUnder(policy, `user${other}`, ['a']);
  expect(rightsUnder(policy, 'ann', ['a'])).not.toBe(first);
});

test.each([
  ['glob', (index: number) => `"*/app-${index}-{a,b,c}"`],
  ['regex', (index: number) => `^shop/app-${index}-[abc]$`],
])("5,000 Applications against 1,000 %s lines, all the caller's, take little time", (mode, pattern) => {
  const lines = Array.from({ length: 1000 }, (_, index) => allow('ann', 'get', pattern(index)));
  const fleet = Array.from({ length: 5000 }, (_, index) => ({
    ...WEB,
    name: `app-${index % 1000}-${'abcde'[Math.floor(index / 1000)]}`,
  }));
  // Processor time, which a busy machine does not stretch.
  const millisecondsFor = (rights: () => Rights) => {
    const before = process.cpuUsage();
    const own = rights();
    expect(fleet.filter((application) => own.may('get', application))).toHaveLength(3000);
    return process.cpuUsage(before).user / 1000;
  };
  const policy = policyOf({ 'policy.csv': lines.join('\n'), 'policy.matchMode': mode });
  expect(millisecondsFor(() => rightsUnder(policy, 'ann'))).toBeLessThan(3000);
  expect(millisecondsFor(() => rightsUnder(policy, 'ann'))).toBeLessThan(200);
});
