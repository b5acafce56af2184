import { clustersOf } from '../../../server/argocd/clusters';
import { codesOf, fleetOf, member, messageOf, namesIn, plan, wavesOf } from './fleet';

const REGIONS = fleetOf('region', { west: 'a b', central: 'c d', north: 'e f', south: 'g h' });

/** A rule for each [cluster selector, maxTargets, maxParallel, more fields]. */
const stages = (...list) =>
  JSON.stringify(
    list.map(([selector, maxTargets, maxParallel, more]) => ({
      clusters: { selector: selector === 'all' ? {} : selector },
      maxTargets,
      maxParallel,
      ...more,
    })),
  );
const byRegion = (second = {}) => stages(['region=west', 1, 1], ['region!=west', 3, 3, second], ['all', 4, 2]);
const parallelOf = ({ waves }) => waves.map(({ maxParallel }) => maxParallel);

/** `prospects` has the names of each class, and the rest are `otherwise`. */
function planned({ members, clusters }, syncset, { otherwise = 'changing', floors = {}, ...prospects } = {}, policy?) {
  const classOf = (name) => Object.keys(prospects).find((is) => prospects[is].split(' ').includes(name)) ?? otherwise;
  const prospectOf = ({ name }) => ({ is: classOf(name), floor: floors[name] });
  return plan(members, syncset, policy, { clusters, prospectOf });
}

describe('by cluster, with caps', () => {
  test('C1: dev together, preprod together, prod one at a time', () => {
    const fleet = fleetOf('env', { prod: 'p1 p2', dev: 'd1 d2', preprod: 'q1 q2' });
    const result = planned(fleet, stages(['env=dev', 2, 2], ['env=preprod', 2, 2], ['env=prod', 2, 1]));
    expect(wavesOf(result)).toEqual(['1: d1 d2', '2: q1 q2', '3: p1 p2']);
    expect(parallelOf(result)).toEqual([2, 2, 1]);
    expect(result.diagnostics).toEqual([]);
  });

  test.each([undefined, 'unmatched: 0', 'unmatched: 9'])(
    'C2: the last two are left out, with the policy %s',
    (policy) => {
      const fleet = fleetOf('area', { emea: 'a b c', other: 'd e f g h' });
      const result = planned(fleet, stages(['area=emea', 2, 2], ['all', 4, 2]), {}, policy);
      expect(wavesOf(result)).toEqual(['1: a b', '2: c d e f']);
      expect(result.leftOut).toMatchObject([
        { member: { name: 'g' }, placedBy: 'over maxTargets of rule 2' },
        { member: { name: 'h' }, placedBy: 'over maxTargets of rule 2' },
      ]);
      expect(result.diagnostics).toMatchObject([
        { severity: 'warning', code: 'left-by-cap', applications: ['g', 'h'] },
      ]);
    },
  );

  test('C3: what a cap leaves falls to a later rule', () => {
    const result = plan(REGIONS.members, byRegion(), undefined, { clusters: REGIONS.clusters });
    expect(wavesOf(result)).toEqual(['1: a', '2: c d e', '3: b f g h']);
    expect(parallelOf(result)).toEqual([1, 3, 2]);
    expect(result.waves[2].placements[0].placedBy).toBe('rule 3');
    expect(result.diagnostics).toEqual([]);
  });

  test('C4: spread by region', () => {
    expect(wavesOf(planned(REGIONS, byRegion({ spreadBy: 'region' })))).toEqual(['1: a', '2: c e g', '3: b d f h']);
  });

  test('C5: 50% of five is two', () => {
    const result = planned(fleetOf('env', { prod: 'a b c d e' }), stages(['all', '50%', '100%']));
    expect([wavesOf(result), parallelOf(result)]).toEqual([['1: a b'], [2]]);
  });

  test('C6: 10% of two is one, one at a time', () => {
    const result = planned(fleetOf('env', { prod: 'a b' }), stages(['all', '10%', '10%']));
    expect([wavesOf(result), parallelOf(result)]).toEqual([['1: a'], [1]]);
  });

  test('C7: an empty wave says so, and its rule is not called shadowed', () => {
    const fleet = fleetOf('env', { staging: 's', prod: 'p' });
    const result = planned(fleet, stages(['env=staging', 1, 1], ['env=staging', 5, 1], ['env=prod', 1, 1]));
    expect(wavesOf(result)).toEqual(['1: s', '2:', '3: p']);
    expect(result.diagnostics).toMatchObject([
      { severity: 'info', code: 'empty-wave', message: expect.stringMatching(/^wave 2 is empty and is passed/) },
    ]);
  });

  test('C8: only those that change count, so b is the canary', () => {
    const result = planned(REGIONS, byRegion(), { changing: 'b h', otherwise: 'unchanged' });
    expect(wavesOf(result)).toEqual(['1: a b', '2: c d e f g h', '3:']);
  });
});

describe('filling a cap', () => {
  const canaryOf = (cap, prospects) =>
    namesIn(planned(REGIONS, `[{${cap}}, {}]`, prospects).waves[0].placements).join(' ');
  const ONE_OF_EACH = { failed: 'h', unproved: 'g', changing: 'f', doubtful: 'e', otherwise: 'setAside' };

  test.each([
    [1, 'h'],
    [2, 'g h'],
    [3, 'f g h'],
    [4, 'e f g h'],
    [5, 'a e f g h'],
  ])('%d places go to %s: failed, unproved, changing, doubtful, set aside', (cap, names) => {
    expect(canaryOf(`maxTargets: ${cap}`, ONE_OF_EACH)).toBe(names);
  });

  test('a percentage is of those known to change', () => {
    expect(canaryOf('maxTargets: 100%', ONE_OF_EACH)).toBe('f g h');
    expect(canaryOf('maxTargets: 50%', { otherwise: 'doubtful' })).toBe('a');
  });

  test('a floor above the weight keeps a member from a cap, an unchanged one too, but not from a plain rule', () => {
    const floors = { a: Infinity, b: 2, c: 1, d: 2 };
    const result = planned(REGIONS, '[{maxTargets: 1}, {maxTargets: 1}, {}]', { unchanged: 'd', floors });
    expect(wavesOf(result)).toEqual(['1: c', '2: b d', '3: a e f g h']);
  });

  test('the spread counts across the classes', () => {
    // Central and west have one each already, so north and south come next.
    expect(canaryOf('maxTargets: 4, spreadBy: region', { failed: 'd', unproved: 'b' })).toBe('b d e g');
    expect(canaryOf('maxTargets: 2, spreadBy: region', { unproved: 'a b' })).toBe('a b');
  });

  test("the Application's label wins over its cluster's, and those with neither come last in each turn", () => {
    const members = [
      member('a'),
      member('b'),
      member('c', { labels: { region: 'zone' }, destination: { name: 'c' } }),
      member('d', { destination: { name: 'd' } }),
      member('e', { labels: { region: 'Zone' } }),
      member('f', { labels: { region: 'Zone' } }),
    ];
    const taken = (cap) => wavesOf(planned({ ...REGIONS, members }, `{maxTargets: ${cap}, spreadBy: region}`))[0];
    expect([1, 2, 3, 4, 5].map(taken)).toEqual(['1: e', '1: d e', '1: c d e', '1: a c d e', '1: a c d e f']);
  });

  test('candidates are those whose first rule has a cap', () => {
    const result = planned(REGIONS, '[{matches: a}, {matches: a|b|c, maxTargets: 1}, {}]');
    expect(result.candidates).toEqual(new Set(['uid-b', 'uid-c']));
  });

  test.each([
    ['none is known to change', { doubtful: 'b c d' }, 'b c d'],
    ['one is known to change', { doubtful: 'b c d', changing: 'h' }, ''],
    ['the cap holds them all', { doubtful: 'b c' }, ''],
  ])('doubtful candidates where %s', (_case, prospects, names) => {
    const { undecided } = planned(REGIONS, '[{maxTargets: 2}, {}]', { ...prospects, otherwise: 'unchanged' });
    expect(undecided.map(({ name }) => name).join(' ')).toBe(names);
  });
});

describe('what is said of caps', () => {
  test.each([1, 8, '100%'])('a fall to a lower weight is an error, even if %s leaves none today', (cap) => {
    const result = planned(REGIONS, `- {name: canary, maxTargets: ${cap}, weight: 2}\n- {matches: c|d, weight: 1}`);
    expect(result.diagnostics[0]).toMatchObject({
      severity: 'error',
      code: 'falls-ahead',
      line: 1,
      applications: ['c'],
    });
    expect(messageOf(result, 'falls-ahead')).toMatch(/rule 1 \(canary\).* to rule 2.*a weight of 2 or more/);
  });

  test.each([
    ['matches other members', '[{matches: a|b, maxTargets: 1, weight: 2}, {matches: c, weight: 1}]'],
    [
      'stands behind a rule that takes the rest',
      '[{matches: a|b, maxTargets: 1, weight: 2}, {matches: a|b, weight: 2}, {weight: 1}]',
    ],
  ])('a lower rule that %s is no error', (_case, syncset) => {
    expect(codesOf(planned(REGIONS, syncset))).not.toContain('falls-ahead');
  });

  test('a rule behind a cap is shadowed only by a rule without one', () => {
    const result = planned(REGIONS, '[{maxTargets: 1}, {matches: a|b}, {matches: b}, {}]');
    expect(codesOf(result)).toEqual(['rule-shadowed']);
    expect(messageOf(result, 'rule-shadowed')).toMatch(/rule 3 is shadowed: .* as rule 2 takes b/);
  });

  test.each([
    ['regoin', REGIONS.clusters, 'nor does the cluster of any. Did you mean region?'],
    ['region', undefined, 'and cluster Secrets are not read'],
    ['zone', clustersOf([]), "Set it in the template's labels."],
  ])('spreadBy: %s, which no candidate has, gets a warning', (key, clusters, words) => {
    const result = planned({ ...REGIONS, clusters }, `[{maxTargets: 2, spreadBy: ${key}}, {}]`);
    expect(result.diagnostics).toMatchObject([{ code: 'nothing-to-spread', message: expect.stringContaining(words) }]);
  });
});

test('20,000 members that fall through 100 spread caps', () => {
  const one = member('a');
  const members = Array.from({ length: 20_000 }, (_none, index) => ({
    ...one,
    name: `app${index}`,
    uid: `${index}`,
    destination: { name: `c${index % 2000}` },
  }));
  const clusters = clustersOf(
    Array.from({ length: 2000 }, (_none, index) => ({
      name: `c${index}`,
      server: `https://c${index}`,
      labels: { env: 'prod', zone: `z${index % 50}` },
    })),
  );
  let lookups = 0;
  const counting = (destination) => (lookups++, clusters(destination));
  const syncset = '- {clusters: {selector: env=prod}, maxTargets: 100, spreadBy: zone}\n'.repeat(100);
  const result = plan(members, syncset, undefined, { clusters: counting });
  const zonesIn = ({ placements }) => new Set(placements.map((each) => clusters(each.member.destination).labels.zone));
  expect(result.waves.map((wave) => [wave.placements.length, zonesIn(wave).size])).toEqual(Array(100).fill([100, 50]));
  expect(result.leftOut).toHaveLength(10_000);
  expect(lookups).toBeLessThan(5 * members.length);
  expect(JSON.stringify(result.diagnostics).length).toBeLessThan(1000);
});
