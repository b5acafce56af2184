import { parseConfig } from '../../../server/config/parse/parse';
import { joinConfigs } from '../../../server/config/scope-config';
import { planScope } from '../../../server/plan/plan-waves';
import { codesOf, member, messageOf, namesIn, wavesOf } from './fleet';

/** From each set's name to its annotations and `members`, which are names or made by `member`. */
function planGroup(sets) {
  const entries = Object.entries(sets);
  const parsed = entries.map(([name, { syncset, policy = '' }]) => ({
    name,
    parsed: parseConfig({ syncset, policy: `group: g\n${policy}` }),
  }));
  const members = entries.flatMap(([set, { members: own = [] }]) =>
    own.map((each) => ({ ...(typeof each === 'string' ? member(each) : each), set })),
  );
  return planScope(joinConfigs(parsed, 'g'), members.reverse());
}

test("each set's rules place its own Applications, and equal weights form one wave, by name", () => {
  const plan = planGroup({
    api: { syncset: '- {matches: .*-dev, weight: 1}\n- {weight: 3}', members: ['z-dev', 'z-prod'] },
    web: { syncset: '- {matches: a-dev, weight: 1}', policy: 'unmatched: never', members: ['a-dev', 'b-dev'] },
    db: { members: [member('db', { syncWave: '2' })] },
  });
  expect(wavesOf(plan)).toEqual(['1: a-dev z-dev', '2: db', '3: z-prod']);
  expect(namesIn(plan.leftOut)).toEqual(['b-dev']);
  expect(plan.diagnostics).toEqual([expect.objectContaining({ code: 'no-match', set: 'web' })]);
});

test('a cap counts within its set, and a share of the wave counts the whole wave', () => {
  const syncset = '- {maxTargets: 1, weight: 1}\n- {weight: 2, maxParallel: 50%}';
  const plan = planGroup({
    a: { syncset, members: ['a1', 'a2', 'a3', 'a4'] },
    b: { syncset, members: ['b1', 'b2', 'b3', 'b4'] },
  });
  expect(wavesOf(plan)).toEqual(['1: a1 b1', '2: a2 a3 a4 b2 b3 b4']);
  expect(plan.waves[1].maxParallel).toBe(3);
  expect(plan.candidates.size).toBe(8);
});

test("a set's policy holds for the waves that it has a part in", () => {
  const at = (name, syncWave) => member(name, { syncWave });
  const plan = planGroup({
    dev: { policy: 'maxParallel: 10', members: [at('d', '1')] },
    idle: { members: [at('i', '2'), at('j', '3')] },
    prod: { policy: 'maxParallel: 1\napproval: true', members: [at('p', '2')] },
  });
  expect(plan.diagnostics).toEqual([]);
  expect(plan.waves.map(({ maxParallel, approval }) => [maxParallel, approval])).toEqual([
    [10, false],
    [1, true],
    [1, false],
  ]);
});

test.each([
  [
    { syncset: '{weight: 1, approval: true}' },
    { syncset: '{weight: 1, approval: false}' },
    'approval to true and false',
  ],
  [{ syncset: '{weight: 1, bake: 1m}' }, { policy: 'unmatched: 1\nbake: 2m' }, 'bake to 1m and 2m'],
  [{ syncset: '{weight: 1, name: x}' }, { syncset: '{weight: 1, name: y}' }, 'name to "x" and "y"'],
  [{ syncset: '{after: {webhook: x}}' }, { syncset: '{after: {webhook: y}}' }, 'after to different checks'],
])('%j against %j is an error that names both sets', (a, b, words) => {
  const plan = planGroup({ a: { ...a, members: ['a1'] }, b: { ...b, members: ['b1'] } });
  expect(messageOf(plan, 'conflicting-settings')).toContain(`a and b share the wave of weight 1, but set ${words}.`);
});

test('one value in two spellings is no conflict, nor is a policy that its own rule overrules', () => {
  const plan = planGroup({
    a: { syncset: '{weight: 1, timeout: 60s}', policy: 'timeout: 5m', members: ['a1'] },
    b: { syncset: '{weight: 1, timeout: 1m}', members: ['b1'] },
  });
  expect(plan.diagnostics).toEqual([]);
  expect(plan.waves[0].timeout).toBe(60_000);
});

test("warnings about order are about the group's waves, not each set's", () => {
  const source = (targetRevision) => ({ repoURL: 'https://git.example.com/apps', targetRevision });
  const plan = planGroup({
    dev: { members: [member('d', { syncWave: '1', source: source('main') })] },
    forgotten: { members: ['f'] },
    prod: { members: [member('p', { syncWave: '2', source: source('prod') })] },
  });
  expect(codesOf(plan)).toEqual(['unmatched-first', 'different-branches', 'no-match']);
});
