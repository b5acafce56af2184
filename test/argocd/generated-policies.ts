import fc from 'fast-check';
import type { Target } from '../../server/api/access/rights';
import type { Verb } from '../../server/api/access/subject';
import type { ProjectRole } from '../support/policies';

/** Few names, so that the lines of a policy meet each other and the questions. */

export const PROJECTS = ['shop', 'bank'];
export const PROJECT_ROLES = ['ci', 'ops'];

/** The claims of each local account's token. */
export const USERS: Record<string, { groups?: string[]; email?: string }> = {
  admin: {},
  ann: {},
  bob: { groups: ['devs'], email: 'bob@example.com' },
  cyd: { groups: ['devs', 'sre', 'CN=Öps,DC=example'] },
};
export const TOKENS = ['proj:shop:ci', 'proj:bank:ops'];

const GROUPS = ['devs', 'sre', 'CN=Öps,DC=example', 'bob@example.com', 'argocd'];
const ROLES = ['role:a', 'role:b', 'role:c', 'role:readonly', 'role:admin', 'proj:shop:ci', 'proj:bank:ops'];
const MEMBERS = [...Object.keys(USERS), ...GROUPS, ...ROLES];

const PATTERNS = {
  glob: {
    resource: ['*', 'app*', 'applicationsets', 'application', '{applications,logs}', 'applications '],
    action: ['*', '{get,sync}', '*e*', 's?nc', 'action/*', 'Get', '[gs'],
    broad: ['*', '*/*', 'shop/*', 'bank/*', '{shop,bank}/*'],
    object: [
      ...['shop/web-dev', 'shop/team/web-dev', 'shop/team/*', '*/*/*', '*/argocd/*', '*/web-*', '*-prod', 'shop'],
      ...['*/*-{dev,prod}', 's?op/*', '[a-c]ank/*', '[!s]*', 'shop/web-*-dev', 'shop/\\web-dev', 'shop/[', '**/db', ''],
    ],
  },
  regex: {
    resource: ['.*', 'app', '^applications$', 'applicationsets', 'applications|logs', '*'],
    action: ['.*', 'get|sync', 'e', '^s.nc$', '(?i)GET', 'action/*', '*'],
    broad: ['.*', '/', 'shop/.*', 'bank/*', '^(shop|bank)/', ''],
    object: [
      ...['^shop/web-dev$', 'web-dev', 'team', '^[^/]+/[^/]+$', '-prod$', 'shops?/web', 'x{0}db', '\\bdb\\b'],
      ...['(?i)SHOP/', '[[:alpha:]]+/db', '\\Qweb-dev', '*/*', '(?!shop)', 'shop/(', '(?P<p>bank)/'],
    ],
  },
};

export interface Question {
  who: string;
  verb: Verb;
  application: Target;
}

export interface Case {
  data: Record<string, string>;
  projects: Record<string, ProjectRole[]>;
  questions: Question[];
}

const pick = <T>(values: readonly T[]) => fc.constantFrom(...values);
const mostly = <T>(usual: fc.Arbitrary<T>, rare: fc.Arbitrary<T>, weight = 3) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: rare, weight: 1 });
const some = <T>(item: fc.Arbitrary<T>, minLength: number, maxLength: number) =>
  fc.array(item, { minLength, maxLength, size: 'max' });

const verb = pick<Verb>(['get', 'sync', 'override']);

function line(...fields: fc.Arbitrary<string>[]) {
  return fc
    .tuple(fc.tuple(...fields), pick([', ', ',', ',\t ']), mostly(pick([false]), pick([true])), pick(['', ' ', '\r']))
    .map(([values, comma, quotesAll, margin]) => {
      const spelt = values.map((value) => (quotesAll || value.includes(',') ? `"${value}"` : value));
      return margin + spelt.join(comma) + margin;
    });
}

function statement(mode: keyof typeof PATTERNS, subject: fc.Arbitrary<string>) {
  const { resource, action, broad, object } = PATTERNS[mode];
  return line(
    pick(['p']),
    subject,
    mostly(pick(['applications']), pick(resource)),
    mostly<string>(verb, pick(action), 2),
    mostly(pick(broad), pick(object), 1),
    mostly(pick(['allow', 'allow', 'deny']), pick(['Allow', 'DENY', '']), 12),
  );
}

function projectRoles(mode: keyof typeof PATTERNS, project: string) {
  const role = (name: string) =>
    fc.record({
      name: pick([name]),
      policies: some(
        mostly(
          statement(mode, mostly(pick([`proj:${project}:${name}`]), pick(MEMBERS))),
          pick(['# a note', 'p, too, short']),
          20,
        ),
        0,
        4,
      ),
      groups: some(mostly(pick(['devs', 'sre', 'ann', '"CN=Öps,DC=example"']), pick(['CN=Öps,DC=example']), 20), 0, 2),
    });
  return fc.tuple(...PROJECT_ROLES.map(role));
}

function caseIn(mode: keyof typeof PATTERNS): fc.Arbitrary<Case> {
  const text = some(
    fc.oneof(
      { arbitrary: statement(mode, mostly(pick(MEMBERS), pick(['']), 30)), weight: 6 },
      { arbitrary: line(pick(['g']), pick(MEMBERS), pick(ROLES)), weight: 3 },
      { arbitrary: pick(['', '# p, ann, applications, *, *, allow']), weight: 1 },
    ),
    0,
    16,
  ).map((lines) => lines.join('\n'));
  const question = fc.record({
    who: pick([...Object.keys(USERS), ...TOKENS]),
    verb,
    application: fc.record({
      project: mostly(pick(PROJECTS), pick(['gone']), 6),
      namespace: mostly(pick(['argocd']), pick(['team'])),
      name: pick(['web-dev', 'web-prod', 'db']),
    }),
  });
  return fc.record({
    data: fc.record({
      'policy.csv': text,
      'policy.team.csv': text,
      'policies.csv': text,
      'policy.default': mostly(pick(['']), pick(ROLES), 2),
      'policy.matchMode': pick(mode === 'regex' ? ['regex'] : ['glob', '', 'Regex']),
      scopes: pick(['[groups, iss]', '[iss, email, groups]', '[iss]']),
    }),
    projects: fc.record(Object.fromEntries(PROJECTS.map((project) => [project, projectRoles(mode, project)]))),
    questions: some(question, 40, 40),
  });
}

export function generateCases(count: number, seed: number): Case[] {
  return fc.sample(mostly(caseIn('glob'), caseIn('regex'), 2), { numRuns: count, seed, unbiased: true });
}
