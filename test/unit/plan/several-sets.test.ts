import { plansAsJson, plansAsText, planTexts } from './files';
import { codesOf, messageOf, wavesOf } from './fleet';

/** A set with one Application for each of `syncWaves`, called `NAME-0`, `NAME-1` and so on. */
function set(name, policy, { syncWaves = [0], syncset, namespace, prefix = name } = {}) {
  const annotations = { 'argocd-waves.io/policy': policy, 'argocd-waves.io/syncset': syncset };
  const elements = syncWaves.map((wave, index) => ({ index: String(index), wave: String(wave) }));
  const metadata = { name: `${prefix}-{{index}}`, annotations: { 'argocd.argoproj.io/sync-wave': '{{wave}}' } };
  const spec = { generators: [{ list: { elements } }], template: { metadata } };
  return { kind: 'ApplicationSet', metadata: { name, namespace, annotations }, spec };
}
const planOf = (...objects) => planTexts(JSON.stringify(objects));
const entriesOf = (...objects) => JSON.parse(plansAsJson(planOf(...objects))).sets;
const upTo = (count) => Array.from({ length: count }, (_none, index) => index);

describe('a group', () => {
  const tenSets = upTo(10).map((n) =>
    set(`s${n}`, 'group: {name: platform, sets: 10}', { syncWaves: upTo(5).map((index) => index * 10 + n + 1) }),
  );

  test.each([
    ['in order', tenSets],
    ['in reverse', tenSets.toReversed()],
  ])('G1: ten sets with interleaved sync-waves, given %s, are one entry with 50 waves of one', (_order, sets) => {
    expect(entriesOf(...sets)).toEqual([
      {
        name: 'platform',
        sets: upTo(10).map((n) => `s${n}`),
        managed: true,
        waves: upTo(50).map((index) => ({
          weight: index + 1,
          name: `wave ${index + 1}`,
          applications: [`s${index % 10}-${Math.floor(index / 10)}`],
        })),
        leftOut: [],
        diagnostics: [],
      },
    ]);
  });

  test('says when some of its sets are missing', () => {
    const [plan] = planOf(...tenSets.slice(1));
    expect(codesOf(plan)).toEqual(['group-incomplete']);
    expect(messageOf(plan, 'group-incomplete')).toContain('is to have 10 sets, but the input has 9');
  });

  test('G2: sets with a constant sync-wave go in that order, and a set outside the group has its own entry', () => {
    const plans = planOf(
      set('web', 'group: shop', { syncWaves: [10, 10] }),
      set('other', 'mode: auto'),
      set('api', 'group: shop', { syncWaves: [9, 9] }),
      set('db', 'group: shop', { syncWaves: [-1, -1] }),
    );
    expect(plans.map((plan) => [plan.name, plan.sets, wavesOf(plan)])).toEqual([
      ['shop', ['api', 'db', 'web'], ['-1: db-0 db-1', '9: api-0 api-1', '10: web-0 web-1']],
      ['other', undefined, ['0: other-0']],
    ]);
  });

  test("each set's rules place only its own Applications, and the table says whose they are", () => {
    const owned = (name, owner) => ({
      kind: 'Application',
      metadata: { name, ownerReferences: [{ kind: 'ApplicationSet', name: owner }] },
    });
    const plans = planOf(
      set('a', 'group: g', { syncset: '{matches: .*-0, weight: 2}' }),
      set('b', 'group: g', { syncset: '{maxTargets: 1, weight: 1}' }),
      owned('a-0', 'a'),
      owned('b-0', 'b'),
    );
    expect(plansAsText(plans)).toContain(
      [
        'WAVE    APPLICATION  SET  PLACED BY',
        'wave 1  b-0          b    rule 1: maxTargets 1',
        'wave 2  a-0          a    rule 1: matches .*-0',
      ].join('\n  '),
    );
  });

  test.each([
    ['of the group', 'onFailure: stop', 'onFailure: rollback'],
    ['of a shared wave', 'maxParallel: 1', 'maxParallel: 2'],
  ])('conflicting settings %s are an error that names both sets', (_kind, one, other) => {
    const plans = planOf(set('east', `{group: g, ${one}}`), set('west', `{group: g, ${other}}`));
    expect(plans.map((plan) => [plan.waves, codesOf(plan)])).toEqual([[[], ['conflicting-settings']]]);
    expect(messageOf(plans[0], 'conflicting-settings')).toMatch(/east.*west/);
  });

  test('a slip in one set makes the group invalid, and the set is named', () => {
    const plans = planOf(set('east', 'group: g'), set('west', '{group: g, prun: true}'));
    expect(plans.map((plan) => [plan.name, plan.waves, codesOf(plan)])).toEqual([['g', [], ['unknown-field']]]);
    expect(messageOf(plans[0], 'unknown-field')).toMatch(/^In west: /);
  });

  test('two of its sets cannot have the same Application', () => {
    const [plan] = planOf(set('east', 'group: g', { prefix: 'x' }), set('west', 'group: g', { prefix: 'x' }));
    expect(messageOf(plan, 'shared-application')).toMatch(/^The Application x-0 comes from east, west/);
  });

  test('a set whose Applications are not known is named, and the plan does not pass for whole', () => {
    const plans = planOf(set('east', 'group: g'), { ...set('west', 'group: g'), spec: { generators: [{ git: {} }] } });
    expect(messageOf(plans[0], 'no-applications')).toMatch(/^Only the annotations of west/);
    expect(plansAsText(plans)).toMatch(/^g: 1 wave, some Applications not known\n/);
  });

  test('lies within one namespace', () => {
    const member = (name, namespace) => set(name, 'group: g', { namespace });
    const namesOf = (...sets) => entriesOf(...sets).map(({ name, sets }) => [name, ...sets]);
    expect(namesOf(member('a', 'east'), member('b', 'west'), member('c', 'east'))).toEqual([
      ['east/g', 'a', 'c'],
      ['west/g', 'b'],
    ]);
    expect(namesOf(member('a', 'east'), member('b'))).toEqual([['g', 'a', 'b']]);
    expect(() => planOf(member('a', 'east'), member('b', 'west'), member('c'))).toThrow(/"c" .* Give it a namespace/);
  });

  test('is kept apart from a set of its name', () => {
    const entries = entriesOf(set('shop', 'mode: auto'), set('a', 'group: shop'));
    expect(entries.map(({ name }) => name)).toEqual(['shop', 'shop.group']);
  });
});

describe('dependsOn', () => {
  test('G5: both sets of a cycle refuse, and spell it out', () => {
    const plans = planOf(set('x', 'dependsOn: y'), set('y', 'dependsOn: x'));
    expect(plans.map((plan) => [plan.waves, messageOf(plan, 'dependency-cycle')])).toEqual([
      [[], expect.stringContaining('x → y → x')],
      [[], expect.stringContaining('y → x → y')],
    ]);
  });

  test('may name a set that is not managed, and is shown', () => {
    const plans = planOf(set('x'), set('y', 'dependsOn: x'));
    expect(plans.map((plan) => [plan.managed, codesOf(plan)])).toEqual([
      [false, []],
      [true, []],
    ]);
    expect(plansAsText(plans)).toContain('\n  depends on: x\n');
  });

  test('a set that is not in the input, or in another namespace, is pointed out and is no error', () => {
    const sets = [set('database', '', { namespace: 'a' }), set('ingress', '', { namespace: 'b' })];
    const [plan] = planOf(set('y', 'dependsOn: [databse, ingress]', { namespace: 'a' }), ...sets);
    expect(wavesOf(plan)).toEqual(['0: y-0']);
    expect(plan.diagnostics.map(({ severity, message }) => `${severity} ${message}`)).toEqual([
      expect.stringMatching(/^info dependsOn names databse, .* Did you mean database\?$/),
      expect.stringMatching(/^info dependsOn names ingress, .* exists\.$/),
    ]);
  });
});
