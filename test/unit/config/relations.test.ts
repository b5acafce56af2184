import fc from 'fast-check';
import { linksFrom } from '../../../server/config/dependencies';
import { parseConfig } from '../../../server/config/parse/parse';
import { Scopes } from '../../../server/config/scopes';

const policyOf = (policy) => parseConfig({ policy }).config.policy;

/** From each set's name to its policy. */
const scopesOf = (policies) =>
  new Scopes(
    Object.entries(policies).map(([name, policy]) => {
      const parsed = parseConfig({ policy });
      return { name, parsed, group: parsed.grouping?.name };
    }),
  );
const messagesOf = (policies, scope) =>
  scopesOf(policies)
    .configOf(scope)
    .diagnostics.map(({ code, message }) => `${code}: ${message}`);

describe('what is read', () => {
  test.each([
    ['group: platform', { name: 'platform' }],
    ['group: 2024', { name: '2024' }],
    ['group: {name: platform}', { name: 'platform' }],
    ['group: {name: platform, sets: "10"}', { name: 'platform', sets: 10 }],
    ['{"group": {"name": "platform", "sets": 1}}', { name: 'platform', sets: 1 }],
  ])('%s', (policy, group) => expect(policyOf(policy).group).toEqual(group));

  test.each([
    ['dependsOn: db', [{ set: 'db' }]],
    ['dependsOn: [db, cert.manager, {set: db}]', [{ set: 'db' }, { set: 'cert.manager' }]],
    ['dependsOn: {set: db, per: cluster}', [{ set: 'db', per: 'cluster' }]],
    ['dependsOn: [{set: db, per: {label: env}}]', [{ set: 'db', per: { label: 'env' } }]],
    ['dependsOn: []', []],
  ])('%s', (policy, names) => expect(policyOf(policy).dependsOn).toEqual(names));

  test.each([
    ['group: Platform', 'lower-case'],
    ['group: a.b', 'lower-case'],
    [`group: ${'a'.repeat(64)}`, 'up to 63'],
    ['group:', 'has no value'],
    ['group: [a, b]', 'not a list'],
    ['group: {sets: 2}', 'group.name is missing'],
    ['group: {name: a, sets: 0}', 'a count from 1'],
    ['group: {name: a, set: 2}', 'Did you mean "sets"'],
    ['group: a\nsets: 2', 'It belongs under "group"'],
    ['dependsOn: db, cache', 'write a list'],
    ['dependsOn: [argocd/db]', 'leave the namespace out'],
    ['dependsOn: [{set: db, per: clusters}]', 'Did you mean cluster?'],
    ['dependsOn: [{set: db, per: {label: a b}}]', 'a label key'],
    ['dependsOn: [{per: cluster}]', 'set is missing'],
    ['dependsOn: db\nper: cluster', 'It belongs in an item of "dependsOn"'],
    ['dependson: db', 'Did you mean "dependsOn"'],
    [`dependsOn: [${Array.from({ length: 101 }, (_, index) => `s${index}`)}]`, 'the limit is 100'],
  ])('%j is refused', (policy, words) => {
    const { config, diagnostics } = parseConfig({ policy });
    expect(config).toBeUndefined();
    expect(diagnostics).toEqual([expect.objectContaining({ line: expect.any(Number), severity: 'error' })]);
    expect(diagnostics[0].message).toContain(words);
  });

  test.each([
    { policy: 'group: g\nmode: manuel' },
    { policy: 'group: {name: g, sets: many}' },
    { policy: 'group: g', syncset: '- weight: [' },
  ])('a set with another fault is still of its group: %j', (annotations) => {
    expect(parseConfig(annotations)).toMatchObject({ managed: true, grouping: { name: 'g' } });
  });
});

describe("a group's policy", () => {
  test('is what any of its sets gives', () => {
    const { config, diagnostics } = scopesOf({
      a: 'group: g\nnotify: chat\ndependsOn: x',
      b: 'group: {name: g, sets: 3}\nmode: manual\nnotify: [pager, chat]',
      c: 'group: g\nonFailure: rollback\nmode: manual\ndependsOn: y',
    }).configOf('g.group');
    expect(diagnostics).toEqual([]);
    expect(config.policy).toEqual({
      mode: 'manual',
      onFailure: 'rollback',
      onNewChange: 'finish',
      group: { name: 'g', sets: 3 },
      notify: ['chat', 'pager'],
      dependsOn: [{ set: 'x' }, { set: 'y' }],
    });
  });

  test.each([
    ['group: g\nmode: auto', 'group: g\nmode: manual', 'mode to auto and manual'],
    ['group: g\nonFailure: rollback', 'group: g\nonFailure: stop', 'onFailure to rollback and stop'],
    ['group: g\nonNewChange: finish', 'group: g\nonNewChange: restart', 'onNewChange to finish and restart'],
    ['group: {name: g, sets: 2}', 'group: {name: g, sets: 3}', 'group.sets to 2 and 3'],
    ['group: g\ndefer: {selector: a}', 'group: g\ndefer: {selector: b}', 'defer to different values'],
  ])('%j against %j names both sets', (a, c, words) => {
    expect(messagesOf({ a, b: 'group: g', c }, 'g.group')).toEqual([
      expect.stringContaining(`conflicting-settings: a and c are both in the group g, but set ${words}.`),
    ]);
  });

  test("an error names its set, and leaves the group without a configuration, though another set's observe holds", () => {
    const joined = scopesOf({ a: 'group: g\nmode: observe', b: 'group: g\nbake: soon' }).configOf('g.group');
    expect(joined).toMatchObject({ managed: true, observed: ['a'], diagnostics: [{ set: 'b', line: 2 }] });
    expect(joined.config).toBeUndefined();
    expect(joined.diagnostics[0].message).toMatch(/^In b: /);
  });

  test("a set may have the group's name, but not its scope's", () => {
    expect(scopesOf({ a: 'group: g', g: 'mode: auto' }).names()).toEqual(['g.group', 'g']);
    expect(messagesOf({ a: 'group: g', 'g.group': 'mode: auto' }, 'g.group')).toEqual([
      expect.stringContaining('group-name-taken'),
    ]);
  });
});

describe('dependencies', () => {
  test('G5: both sets of a cycle spell it out, and one that only depends on it is valid', () => {
    const sets = { x: 'dependsOn: y', y: 'dependsOn: [other, x]', z: 'dependsOn: x' };
    expect(messagesOf(sets, 'x')).toEqual([expect.stringMatching(/^dependency-cycle: .*: x → y → x\./)]);
    expect(messagesOf(sets, 'y')).toEqual([expect.stringMatching(/^dependency-cycle: .*: y → x → y\./)]);
    expect(messagesOf(sets, 'z')).toEqual([]);
  });

  test('a cycle can pass through a group', () => {
    const sets = { a: 'group: g', b: 'group: g\ndependsOn: x', x: 'dependsOn: a' };
    expect(messagesOf(sets, 'x')).toEqual([expect.stringContaining('x → a, which is in one group with b → x.')]);
    expect(messagesOf(sets, 'g.group')).toEqual([expect.stringContaining('b → x → a, which is in one group with b.')]);
  });

  test('a set cannot wait for itself or for its group', () => {
    expect(messagesOf({ a: 'dependsOn: a' }, 'a')).toEqual([expect.stringContaining('a depends on itself')]);
    expect(messagesOf({ a: 'group: g\ndependsOn: b', b: 'group: g' }, 'g.group')).toEqual([
      expect.stringContaining('a depends on b, which is in its own group'),
    ]);
  });

  test('reach through other sets and their groups, nearest first', () => {
    const sets = { z: 'dependsOn: [y, gone]', y: 'group: g', y2: 'group: g\ndependsOn: x', x: undefined };
    expect(linksFrom('z', scopesOf(sets)).map(({ from, to }) => `${from}>${to}`)).toEqual(['z>y', 'z>gone', 'y2>x']);
  });

  test('a scope is refused for a cycle exactly if it can reach itself', () => {
    const names = [...'abcdef'];
    const set = fc.record({ group: fc.constantFrom('', '', 'g', 'h'), on: fc.subarray(names, { maxLength: 2 }) });
    const seen = new Set();
    fc.assert(
      fc.property(fc.tuple(...names.map(() => set)), (drawn) => {
        const texts = drawn.map(({ group, on }) => JSON.stringify({ group: group || undefined, dependsOn: on }));
        const scopes = scopesOf(Object.fromEntries(names.map((name, index) => [name, texts[index]])));
        const edges = drawn
          .flatMap(({ on }, index) => on.map((to) => [scopes.scopeOf(names[index]), scopes.scopeOf(to)]))
          .filter(([from, to]) => from !== to);
        for (const scope of scopes.names()) {
          const reached = new Set(edges.filter(([from]) => from === scope).map(([, to]) => to));
          for (const each of reached) for (const [from, to] of edges) if (from === each) reached.add(to);
          const isRefused = scopes.configOf(scope).diagnostics.some(({ code }) => code === 'dependency-cycle');
          expect(isRefused).toBe(reached.has(scope));
          seen.add(isRefused);
        }
      }),
    );
    expect(seen.size).toBe(2);
  });
});
