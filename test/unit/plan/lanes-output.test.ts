import { stringify } from 'yaml';
import { plansAsJson, plansAsText, planTexts } from './files';

const apiVersion = 'argoproj.io/v1alpha1';
const RULES = '- {name: dev, matches: .*-dev}\n- {name: prod, matches: .*-prod.*, maxParallel: 50%}';
const EU = { server: 'https://eu.example.com/' };

const application = (name: string, service?: string, destination: object = { name: 'us' }) => ({
  apiVersion,
  kind: 'Application',
  metadata: { name, labels: { service } },
  spec: { destination },
});
const APPLICATIONS = [
  application('web-prod', 'web', EU),
  application('api-dev', 'api'),
  application('api-prod-eu', 'api', EU),
  application('api-prod-us', 'api'),
  application('odd'),
];

function plan(lanes: string | undefined, ...more: object[]) {
  const policy = `unmatched: never\n${lanes ? `lanes: ${lanes}` : ''}`;
  const annotations = { 'argocd-waves.io/syncset': RULES, 'argocd-waves.io/policy': policy };
  const set = { apiVersion, kind: 'ApplicationSet', metadata: { name: 'shop', annotations } };
  return planTexts([set, ...APPLICATIONS, ...more].map((object) => stringify(object)).join('---\n'));
}
const reportOf = (plans) => JSON.parse(plansAsJson(plans)).sets[0];
const laneNames = (plans) => reportOf(plans).lanes.map(({ name }) => name);

test('the text has each lane, and the limits within one', () => {
  expect(plansAsText(plan('{by: service, maxParallel: 5}')))
    .toContain(`shop: 4 Applications in 2 waves and 3 lanes, 1 left out
  lanes: by the label service, 5 at once in all lanes together

  WAVE  WEIGHT  SIZE  AT ONCE     UNTIL    TIMEOUT
  dev   1       1     all         healthy  30m
  prod  2       3     1 per lane  healthy  30m

  LANE          dev  prod  (left out)
  (unlabelled)  -    -     1
  api           1    2
  web           -    1

  WAVE        APPLICATION  LANE          PLACED BY
  dev         api-dev      api           rule 1: matches .*-dev
`);
});

test('the JSON gains lanes, and is otherwise that of the whole set', () => {
  const { lanes, ...whole } = reportOf(plan('{by: service}'));
  expect(whole).toEqual(reportOf(plan(undefined)));
  expect(lanes).toMatchObject([
    { name: '', leftOut: ['odd'] },
    { name: 'api', waves: [{ applications: ['api-dev'] }, { applications: ['api-prod-eu', 'api-prod-us'] }] },
    { name: 'web', waves: [{ applications: [] }, { weight: 2, name: 'prod', applications: ['web-prod'] }] },
  ]);
});

test('a label that no Application has is pointed out', () => {
  const plans = plan('{by: servce}');
  expect(plansAsText(plans)).toContain('label servce (did you mean service?), so all share one lane');
  expect(laneNames(plans)).toEqual(['']);
});

test('a cluster is named by its Secret, or else by its address', () => {
  const bare = plan('{by: cluster}');
  expect(laneNames(bare)).toEqual(['https://eu.example.com', 'us']);
  expect(plansAsText(bare)).toContain('the input has no cluster Secrets');

  const metadata = { name: 'eu', labels: { 'argocd.argoproj.io/secret-type': 'cluster' } };
  const named = plan('{by: cluster}', {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata,
    stringData: { name: 'eu', ...EU },
  });
  expect(laneNames(named)).toEqual(['eu', 'us']);
  expect(plansAsText(named)).not.toContain('the input has no cluster Secrets');
});
