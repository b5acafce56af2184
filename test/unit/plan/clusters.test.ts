import { clustersOf, trimClusterSecret } from '../../../server/argocd/clusters';
import { parseConfig } from '../../../server/config/parse/parse';
import { selects } from '../../../server/plan/placement/matching';
import { codesOf, fleetOf, member, messageOf, plan, wavesOf } from './fleet';

const LOCAL = 'https://kubernetes.default.svc';
const cluster = (name, server, labels = {}) => ({ name, server, labels });
const EAST = cluster('east', 'https://east', { env: 'prod' });
const base64 = (text) => Buffer.from(text).toString('base64');

test('of a Secret, only its identity, name, server and labels are kept', () => {
  const secret = {
    metadata: {
      name: 'secret',
      labels: { 'argocd.argoproj.io/secret-type': 'cluster', env: 'prod' },
      annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'token' },
    },
    data: { name: base64('old'), server: base64('https://east//'), config: base64('token') },
    stringData: { name: 'east' },
  };
  expect(trimClusterSecret(secret)).toEqual({
    name: 'secret',
    namespace: '',
    uid: '',
    resourceVersion: '',
    cluster: EAST,
  });
});

describe("a destination's cluster", () => {
  const LOCAL_SECRET = cluster('hub', LOCAL, { env: 'ops' });
  const BUILT_IN = cluster('in-cluster', LOCAL);
  const NAMESAKE = cluster('in-cluster', 'https://west');

  test.each([
    ['C9: by name', [EAST], { name: 'east' }, EAST],
    ['C9: by server with a trailing slash', [EAST], { server: 'https://east/' }, EAST],
    ['C9: in-cluster by server, with no Secret', [EAST], { server: LOCAL }, BUILT_IN],
    ['in-cluster by name', [EAST], { name: 'in-cluster' }, BUILT_IN],
    ['in-cluster, replaced by a Secret', [LOCAL_SECRET], { name: 'in-cluster' }, LOCAL_SECRET],
    ['a Secret named in-cluster for another server', [NAMESAKE], { name: 'in-cluster' }, NAMESAKE],
    ['a server in another case', [EAST], { server: 'https://EAST' }, undefined],
    ['a server with its port spelt out', [EAST], { server: 'https://east:443' }, undefined],
    ['both name and server', [EAST], { name: 'east', server: 'https://east' }, undefined],
    ['neither, beside a Secret with neither', [cluster('', '')], {}, undefined],
    ['a name that two Secrets share', [EAST, cluster('east', 'https://west')], { name: 'east' }, undefined],
    ['a name that two Secrets for one server share', [EAST, EAST], { name: 'east' }, undefined],
    ['in-cluster, if two Secrets share that name', [NAMESAKE, NAMESAKE], { name: 'in-cluster' }, undefined],
    [
      'the server of a Secret whose name is shared',
      [EAST, cluster('east', 'https://west')],
      { server: 'https://east' },
      EAST,
    ],
    [
      'a name leads to a server, which two Secrets share',
      [EAST, cluster('other', 'https://east')],
      { name: 'other' },
      EAST,
    ],
    [
      'a server and a name that two Secrets share',
      [EAST, { ...EAST, labels: { env: 'qa' } }],
      { server: 'https://east' },
      EAST,
    ],
  ])('%s', (_case, known, destination, found) => {
    expect(clustersOf(known)(destination)).toEqual(found);
    expect(clustersOf(known.toReversed())(destination)).toEqual(found);
  });
});

describe('rules that select clusters', () => {
  const clusters = clustersOf([EAST]);
  const members = [
    member('named', { destination: { name: 'east' }, labels: { tier: 'web' } }),
    member('slash', { destination: { server: 'https://east/' } }),
    member('local', { destination: { server: LOCAL }, labels: { env: 'prod' } }),
  ];
  const lost = member('lost', { destination: { name: 'gone' } });
  const planned = (fleet, syncset, policy?) => plan(fleet, syncset, policy, { clusters });

  test('C9: two find their labels, and in-cluster has none', () => {
    const result = planned(members, '- clusters: {selector: env=prod}\n- clusters: {selector: "!env"}');
    expect(wavesOf(result)).toEqual(['1: named slash', '2: local']);
    expect(result.diagnostics).toEqual([]);
  });

  test('all the matchers of a rule must hold', () => {
    const result = planned(members, '[{selector: tier=web, clusters: {selector: env=prod}}, {}]');
    expect(wavesOf(result)).toEqual(['1: named', '2: local slash']);
  });

  test.each(['env!=dev', '"!drained"', '{}'])(
    'an unknown destination does not match %s, and is warned of',
    (selector) => {
      const result = planned([...members, lost], `clusters: {selector: ${selector}}`);
      expect(wavesOf(result)).toEqual(['1: local named slash']);
      expect(codesOf(result)).toEqual(['unknown-cluster', 'unmatched-left-out']);
      expect(result.diagnostics[0].applications).toEqual(['lost']);
    },
  );

  test('an unknown destination matters only where clusters are selected', () => {
    expect(codesOf(planned([lost], 'weight: 1'))).toEqual([]);
    expect(codesOf(planned([lost], 'weight: 1', 'defer: {clusters: {selector: drained}}'))).toEqual([
      'unknown-cluster',
    ]);
  });

  test.each([
    ['- {}\n- clusters: {selector: env!=dev}', undefined, /line 2, column 3: rule 2 selects clusters/],
    ['weight: 1', 'defer: {clusters: {selector: drained}}', /policy: defer selects clusters/],
  ])('without cluster Secrets, %j with %j is an error and places nothing', (syncset, policy, place) => {
    const result = plan(members, syncset, policy);
    expect(result).toMatchObject({ waves: [], diagnostics: [{ severity: 'error', code: 'clusters-unavailable' }] });
    expect(messageOf(result, 'clusters-unavailable')).toMatch(place);
    expect(messageOf(result, 'clusters-unavailable')).toMatch(/--cluster-secrets.*component.*pass the Secrets/);
  });

  test.each([
    ['clusters: {selector: region=wset}', 'No cluster of an Application meets "region In wset". Did you mean "west"?'],
    ['clusters: {selector: regoin=west}', 'No cluster of an Application has the label regoin. Did you mean region?'],
    ['clusters: {selector: tier}', "Set it on the cluster's Secret."],
    [
      'clusters: {selector: "region=west,region=east"}',
      'No cluster of an Application meets all of its selector at once.',
    ],
    ['{matches: a, clusters: {selector: region=east}}', 'No cluster of an otherwise matching Application meets'],
    ['{selector: tier, clusters: {selector: region=east}}', 'No Application has the label tier'],
    ['{matches: lost, clusters: {selector: {}}}', 'is a cluster that Argo CD knows'],
  ])('the near miss of %s', (syncset, words) => {
    const fleet = fleetOf('region', { west: 'a', east: 'b' });
    const result = plan([...fleet.members, lost], syncset, undefined, fleet);
    expect(messageOf(result, 'rule-matches-nothing')).toContain(words);
  });

  test.each([
    ['{selector: env=prod}', clusters, ['local']],
    ['{selector: env=prod}', undefined, ['local']],
    ['{clusters: {selector: env=prod}}', clusters, ['named', 'slash']],
    ['{clusters: {selector: env!=prod}}', clusters, ['local']],
    ['{clusters: {selector: env!=prod}}', undefined, []],
    ['{selector: tier, clusters: {selector: env=prod}}', clusters, ['named']],
  ])('defer: %s (case %#)', (defer, known, names) => {
    const isDeferred = selects(parseConfig({ policy: `defer: ${defer}` }).config.policy.defer, known);
    expect([...members, lost].filter(isDeferred).map(({ name }) => name)).toEqual(names);
  });
});
