import { stringify } from 'yaml';
import { IS_FULL_RUN } from '../../support/full-run';
import { plansAsJson, plansAsText, planTexts } from './files';
import { codesOf, messageOf, wavesOf } from './fleet';

const TOKEN = 'QZJXKWVQZJXKWV';
const apiVersion = 'argoproj.io/v1alpha1';
const base64 = (text) => Buffer.from(text).toString('base64');
const yaml = (...objects) =>
  objects.map((object) => (typeof object === 'string' ? object : stringify(object))).join('---\n');

const set = (syncset, policy?) => ({
  apiVersion,
  kind: 'ApplicationSet',
  metadata: { name: 'shop', annotations: { 'argocd-waves.io/syncset': syncset, 'argocd-waves.io/policy': policy } },
});
const application = (name, destination) => ({
  apiVersion,
  kind: 'Application',
  metadata: { name },
  spec: { destination },
});
const secret = (name, labels, fields, type = 'cluster') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, labels: { 'argocd.argoproj.io/secret-type': type, ...labels } },
  ...fields,
});

const SET = set('- clusters: {selector: env=dev}\n- clusters: {selector: env=prod}\n');
const APPLICATIONS = [application('a', { name: 'east' }), application('b', { server: 'https://west/' })];
const EAST = secret('one', { env: 'prod' }, { stringData: { name: 'east', server: 'https://east', config: TOKEN } });
const WEST = secret('two', { env: 'dev' }, { data: { server: base64('https://west'), config: base64(TOKEN) } });

test.each([
  ['YAML', yaml(SET, ...APPLICATIONS, EAST, WEST)],
  ['a JSON List', JSON.stringify({ kind: 'List', items: [WEST, EAST, ...APPLICATIONS, SET] })],
  [
    'wrapped base64',
    yaml(SET, ...APPLICATIONS, EAST, { ...WEST, data: { server: `${WEST.data.server.replace(/.{8}/, '$&\n')}\n` } }),
  ],
])('C9: clusters come from data and stringData, in %s', (_form, text) => {
  const plans = planTexts(text);
  expect(wavesOf(plans[0])).toEqual(['1: b', '2: a']);
  expect(plans[0].diagnostics).toEqual([]);
  expect(JSON.stringify(plans)).not.toMatch(new RegExp(`${TOKEN}|${base64(TOKEN)}`));
});

test.each([
  ['none', []],
  ['one of a repository', [secret('git', { env: 'dev' }, { data: TOKEN }, 'repository')]],
  ['one with no labels', [{ ...EAST, metadata: { name: 'one' } }]],
  ['one of another API group', [{ ...EAST, apiVersion: 'example.com/v1' }]],
])('with %s for a Secret, a clusters rule is an error', (_case, secrets) => {
  const [result] = planTexts(yaml(SET, ...APPLICATIONS, ...secrets));
  expect([codesOf(result), result.waves]).toEqual([['clusters-unavailable'], []]);
});

test('a Secret that was left out of the input shows as an unknown cluster', () => {
  const [result] = planTexts(yaml(SET, ...APPLICATIONS, EAST));
  expect(messageOf(result, 'unknown-cluster')).toMatch(/^b: /);
});

test.each([
  [{ ...WEST, data: { server: `https://${TOKEN}` } }, /^input:9: Secret "two": data.server is not base64/],
  [{ ...WEST, data: TOKEN }, /^input:8: Secret "two": data must be a mapping/],
  [{ ...WEST, data: { name: base64('west') } }, /data.server is missing/],
  [{ ...EAST, stringData: { server: { [TOKEN]: TOKEN } } }, /stringData.server must be text/],
  [secret(`one ${TOKEN}`, { env: [TOKEN] }, {}), /Secret: metadata.labels.env must be text/],
  [secret('one', { env: `prod ${TOKEN}` }, {}), /metadata.labels.env must be up to 63 letters/],
  [secret('one', { [`env ${TOKEN}`]: 'prod' }, {}), /metadata.labels has a key that Kubernetes refuses/],
  [{ ...EAST, kind: 'secret' }, /^input:2: Secret "one": kind is misspelt/],
  [yaml(EAST, EAST), /the Secret "one" is given a second time/],
  [`${TOKEN}\n`, /not plain text/],
  [`config: *${TOKEN}\n`, /one has no anchor before it/],
  [`config: |${TOKEN}\n`, /^input:1: .*Unexpected text at column 10/],
  [`config: "\\U${TOKEN}"\n`, /Double the backslash/],
])('refused, and no value is repeated (%#)', (object, message) => {
  expect(() => planTexts(yaml(object, SET))).toThrow(message);
  expect(() => planTexts(yaml(object, SET))).not.toThrow(TOKEN.slice(0, 4));
});

test('no slip of the hand in a Secret shows its credentials', () => {
  const written = stringify(EAST).replace(
    `config: ${TOKEN}`,
    `config: |\n    {"bearerToken": "${TOKEN}"}\n  key: ${TOKEN}`,
  );
  const rest = yaml(SET, ...APPLICATIONS, WEST);
  const outcomes = new Set();
  for (let at = written.indexOf('stringData'); at < written.length; at += IS_FULL_RUN ? 1 : 11) {
    for (const slip of ['', ...' \t\n"\'\\*&!|>%@`{}[]:,#', '\n---\n', '\n%', '!a!']) {
      let shown;
      try {
        const plans = planTexts(yaml(`${written.slice(0, at)}${slip}${written.slice(slip ? at : at + 1)}\n`, rest));
        shown = plansAsText(plans) + plansAsJson(plans);
        outcomes.add('planned');
      } catch (error) {
        expect(error.exitCode).toBe(1);
        shown = error.message;
        outcomes.add('refused');
      }
      expect(shown).not.toMatch(/QZJ|XKW|WVQ/);
    }
  }
  expect(outcomes.size).toBe(2);
});

test('the table shows caps, gates and the policy', () => {
  const syncset = `
    - name: canary
      maxTargets: 50%
      spreadBy: env
      approval: true
      maxFailures: 1
      bake: 10m
      before: {webhook: board, failureLimit: 2}
      after: {prometheus: main, query: "sum(\\n  up)", min: 0, max: 0.5}`;
  const policy =
    '{onFailure: rollback, selfHeal: false, notify: [chat, pager], defer: {clusters: {selector: env=dev}}}';
  expect(plansAsText(planTexts(yaml(set(syncset, policy), ...APPLICATIONS, EAST, WEST))).split('\n')).toEqual([
    'shop: 1 Application in 1 wave, 1 left out',
    '  on failure: roll back',
    '  self-heal: off',
    '  notify: chat, pager',
    '',
    '  WAVE    WEIGHT  SIZE  AT ONCE  UNTIL    TIMEOUT  TERMS',
    '  canary  1       1     all      healthy  30m      approval',
    ...[
      'before: webhook board, every 10s, timeout 30m, 2 answers may fail',
      '1 may fail',
      'bake 10m',
      'after: prometheus main, every 30s, timeout 5m, min 0, max 0.5: sum( up)',
    ].map((term) => ' '.repeat(51) + term),
    '',
    '  WAVE        APPLICATION  PLACED BY',
    '  canary      b            rule 1: maxTargets 50%, spreadBy env',
    '  (left out)  a            over maxTargets of rule 1 (canary)',
    '',
    expect.stringMatching(/^ {2}warning \[left-by-cap\] a: left out/),
    '  info [deferred] b: set aside for as long as defer matches.',
    '',
  ]);
});
