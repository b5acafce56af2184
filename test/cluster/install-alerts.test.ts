// In this tier because it needs promtool. It needs no cluster.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { shippedYaml } from '../support/install';
import { findProgram } from '../support/programs';

const { spec } = shippedYaml('components/monitoring/prometheus-rule.yaml');
const ALERTS: string[] = spec.groups.flatMap(({ rules }) => rules.map(({ alert }) => alert));

const replica = (metric, pod, labels = '') => `argocd_waves_${metric}{namespace="argocd",pod="${pod}",${labels}}`;
const requests = (to, code) => replica(`${to}_requests_total`, 'a', `method="GET",code="${code}"`);
const shop = (phase, reason, pod = 'a') =>
  replica('set_since_timestamp_seconds', pod, `set_namespace="team-a",set="shop",phase="${phase}",reason="${reason}"`);
const ofShop = (metric, pod = 'a', more = '') => replica(metric, pod, `set_namespace="team-a",set="shop",${more}`);
const ended = (outcome) => replica('rollouts_total', 'a', `set_namespace="team-a",set="shop",outcome="${outcome}"`);
const atQa = (metric, outcome) => replica(`${metric}_total`, 'a', `endpoint="qa",outcome="${outcome}"`);

/** Series are in promtool's notation, with a sample a minute from time 0: `5+2x10` starts at 5 and adds 2 ten times. */
const always = (value) => `${value}+0x1500`;
const perMinute = (count) => `0+${count}x1500`;
const ONCE_AT_TEN = '0+0x9 1+0x100';
const HEALTHY = {
  [replica('leader', 'a')]: always(1),
  [replica('leader', 'b')]: always(0),
  [replica('ready', 'a')]: always(1),
  [replica('ready', 'b')]: always(1),
  [replica('leader_terms_total', 'a')]: always(1),
  [requests('kubernetes', 200)]: perMinute(100),
  [requests('http', 200)]: perMinute(100),
};

const BACKEND = 'namespace="argocd"';
const SHOP = 'namespace="argocd",set_namespace="team-a",set="shop"';
const QA = 'namespace="argocd",endpoint="qa"';
const firing = (alert, labels) => [`{alertname="${alert}",${labels}}`];

/** What differs from a healthy backend, and every alert that fires at certain minutes. */
const CASES: [string, Record<string, string>, Record<number, string[]>][] = [
  ['a set that succeeded long ago', { [shop('Succeeded', 'Succeeded')]: always(0) }, { 1490: [] }],
  [
    'a change of leader',
    { [replica('leader', 'a')]: '1 0+0x30', [replica('leader', 'b')]: '0 0 1+0x30' },
    { 2: [], 20: [] },
  ],
  ['no leader', { [replica('leader', 'a')]: always(0) }, { 4: [], 6: firing('WavesNoLeader', BACKEND) }],
  [
    'no replica',
    { [replica('leader', 'a')]: '1 stale', [replica('leader', 'b')]: '0 stale' },
    { 4: [], 7: firing('WavesNoLeader', '') },
  ],
  [
    'a replica that is not ready',
    { [replica('ready', 'b')]: always(0) },
    { 9: [], 11: firing('WavesReplicaNotReady', `${BACKEND},pod="b"`) },
  ],
  [
    'replicas that take turns to lead',
    { [replica('leader_terms_total', 'a')]: perMinute(0.5), [replica('leader_terms_total', 'b')]: perMinute(0.5) },
    { 3: [], 7: firing('WavesLeaderFlapping', BACKEND) },
  ],
  ...['none', 403, 429, 503].map((code) => [
    `Kubernetes answering ${code}`,
    { [requests('kubernetes', code)]: perMinute(20) },
    { 14: [], 17: firing('WavesKubernetesErrors', BACKEND) },
  ]),
  [
    'ordinary refusals, and a few errors',
    {
      [requests('kubernetes', 404)]: perMinute(100),
      [requests('kubernetes', 409)]: perMinute(100),
      [requests('kubernetes', 500)]: perMinute(5),
      [requests('http', 403)]: perMinute(100),
      [requests('http', 500)]: perMinute(5),
    },
    { 30: [] },
  ],
  ['a failing API', { [requests('http', 503)]: perMinute(20) }, { 14: [], 17: firing('WavesApiErrors', BACKEND) }],
  [
    'a failed rollout, until the next one',
    {
      [ended('Failed')]: '0 1+0x30',
      [shop('Failed', 'SyncFailed')]: '0+0x9 stale',
      [shop('Running', 'Syncing')]: '_x10 600+0x10',
    },
    { 1: firing('WavesRolloutFailed', SHOP), 11: [] },
  ],
  [
    'a rollback',
    { [ended('RolledBack')]: ONCE_AT_TEN, [shop('Paused', 'Paused')]: '_x10 600+0x100' },
    { 9: [], 11: firing('WavesRolledBack', SHOP), 75: [] },
  ],
  [
    'a rollback that fails, and so pauses its set',
    { [ended('Failed')]: ONCE_AT_TEN, [shop('Paused', 'Paused')]: '_x10 600+0x100' },
    { 9: [], 11: firing('WavesRolloutFailed', SHOP) },
  ],
  ['a slow rollback', { [shop('RollingBack', 'Syncing')]: always(0) }, { 149: [], 152: firing('WavesWaveSlow', SHOP) }],
  [
    'a bake of five hours, and its last check',
    { [shop('Running', 'Baking')]: '0+0x299 stale', [shop('Running', 'Checking')]: '_x300 0+0x30' },
    { 299: [], 320: [] },
  ],
  [
    'checks without an answer',
    { [atQa('check_answers', 'error')]: perMinute(2), [atQa('check_answers', 'pass')]: always(0) },
    { 9: [], 12: firing('WavesCheckErrors', QA) },
  ],
  [
    'checks that mostly wait, and notifications that arrive',
    {
      [atQa('check_answers', 'error')]: perMinute(1),
      [atQa('check_answers', 'pending')]: perMinute(2),
      [atQa('notifications', 'delivered')]: perMinute(1),
    },
    { 30: [] },
  ],
  ...['failed', 'dropped'].map((outcome) => [
    `a ${outcome} notification`,
    { [atQa('notifications', outcome)]: ONCE_AT_TEN },
    { 9: [], 11: firing('WavesNotificationsLost', QA), 75: [] },
  ]),
  [
    'a slow wave whose reason and leader change',
    { [shop('Running', 'Syncing')]: '0+0x139 stale', [shop('Running', 'NotHealthy', 'b')]: '_x140 0+0x30' },
    { 149: [], 152: firing('WavesWaveSlow', SHOP) },
  ],
  [
    'a wave that is approved after five hours',
    { [shop('Waiting', 'AwaitingApproval')]: '0+0x299 stale', [shop('Running', 'Syncing')]: '_x300 0+0x30' },
    { 299: [], 320: [] },
  ],
  ...[shop('Waiting', 'AwaitingApproval'), shop('Paused', 'Paused')].map((series) => [
    `a day of ${series}`,
    { [series]: always(0) },
    { 1439: [], 1442: firing('WavesSetWaiting', SHOP) },
  ]),
  [
    'a set that is left paused after a rollback',
    { [shop('RolledBack', 'RolledBack')]: always(0), [ofShop('paused')]: always(1) },
    { 1439: [], 1442: firing('WavesSetWaiting', SHOP) },
  ],
  [
    'a set that is resumed after a rollback, beside a lane that has just been paused',
    {
      [shop('RolledBack', 'RolledBack')]: always(0),
      [ofShop('paused')]: '1+0x59 0+0x1440',
      [ofShop('paused', 'a', 'lane="web"')]: '0+0x1429 1+0x70',
      [ofShop('held_applications')]: '1+0x1400 0+0x100',
    },
    { 1460: [] },
  ],
  ...['held_applications', 'pinned_waves', 'paused_waves'].map((metric) => [
    `a day of ${metric}, with a change of leader`,
    { [ofShop(metric)]: '1+0x599 stale', [ofShop(metric, 'b')]: '_x602 2+0x900' },
    { 1439: [], 1442: firing('WavesSetPartlyStopped', SHOP) },
  ]),
  [
    'notifications that wait, until they have gone',
    { [ofShop('notifications_waiting', 'a', 'endpoint="qa"')]: '2+0x29 0+0x30' },
    { 14: [], 16: firing('WavesNotificationsWaiting', `${SHOP},endpoint="qa"`), 31: [] },
  ],
  [
    'a mistake in the endpoints file',
    { [replica('endpoints_file_valid', 'a')]: always(1), [replica('endpoints_file_valid', 'b')]: always(0) },
    { 4: [], 6: firing('WavesEndpointsFileInvalid', BACKEND) },
  ],
  [
    'an invalid set',
    { [shop('Invalid', 'InvalidConfiguration')]: always(0) },
    { 14: [], 16: firing('WavesSetInvalid', SHOP) },
  ],
  [
    'records that cannot be written',
    { [shop('Running', 'BackendError')]: always(0) },
    { 9: [], 11: firing('WavesSetBackendError', SHOP) },
  ],
];

let folder;

function promtool(...args) {
  const program = findProgram('promtool', { hint: 'It comes with Prometheus. Put it on PATH.' });
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: folder, encoding: 'utf8' });
  return status === 0 ? 'passed' : `failed: ${stdout}${stderr}`;
}

function evaluate(series, expected) {
  const test = {
    interval: '1m',
    input_series: Object.entries({ ...HEALTHY, ...series }).map(([name, values]) => ({ series: name, values })),
    promql_expr_test: Object.entries<string[]>(expected).map(([minute, alerts]) => ({
      expr: 'count without (alertstate, severity) (ALERTS{alertstate="firing"})',
      eval_time: `${minute}m`,
      exp_samples: alerts.map((labels) => ({ labels, value: 1 })),
    })),
  };
  writeFileSync(join(folder, 'test.yaml'), stringify({ rule_files: ['rules.yaml'], tests: [test] }));
  return promtool('test', 'rules', 'test.yaml');
}

beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), 'waves-alerts-'));
  writeFileSync(join(folder, 'rules.yaml'), stringify(spec));
});
afterAll(() => rmSync(folder, { recursive: true }));

test('promtool accepts the rules', () => {
  expect(promtool('check', 'rules', 'rules.yaml')).toBe('passed');
});

test.each(CASES)('what fires for %s', (_, series, expected) => {
  expect(evaluate(series, expected)).toBe('passed');
});

test('promtool notices an alert that a case does not expect', () => {
  expect(evaluate({ [replica('leader', 'a')]: always(0) }, { 6: [] })).toMatch(/^failed: .*WavesNoLeader/s);
});

test('every alert fires in some case, and is in the manual', () => {
  const namesIn = (text) => new Set(text.match(/(?<=["`])Waves[A-Z]\w+/g));
  expect(namesIn(JSON.stringify(CASES))).toEqual(new Set(ALERTS));
  expect(namesIn(readFileSync(join(__dirname, '../../docs/reference/manifests.md'), 'utf8'))).toEqual(new Set(ALERTS));
});
