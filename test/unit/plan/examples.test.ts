import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { trimApplicationSet } from '../../../server/argocd/application-set/set';
import { trimApplication } from '../../../server/argocd/application/member';
import { clustersOf } from '../../../server/argocd/clusters';
import { parseConfig } from '../../../server/config/parse/parse';
import { selects } from '../../../server/plan/placement/matching';
import { codesOf, namesIn, planSet, wavesOf } from './fleet';

const FOLDER = join(__dirname, '../../../manifests/examples');
const MINUTE = 60_000;
const NO_GATES = { approval: false, before: [], after: [], bake: 0, maxFailures: 0, waitFor: 'healthy' };

const read = (file) => readFileSync(join(FOLDER, file), 'utf8');

/** The set with the Applications that it generates, and the clusters and endpoints that its opening comment names. */
function load(file) {
  const text = read(file);
  const set = parse(text);
  const known = [...text.matchAll(/^# {3}(\S+) +(\S+=\S+)$/gm)].map(([, name, labels]) => ({
    name,
    server: `https://${name}.example.com`,
    labels: Object.fromEntries(labels.split(',').map((label) => label.split('='))),
  }));
  const [{ list, clusters }] = set.spec.generators;
  const isSelected = ({ labels }) =>
    Object.entries(clusters.selector.matchLabels).every(([key, value]) => labels[key] === value);
  const elements =
    list?.elements ?? known.filter(isSelected).map(({ name, server }) => ({ nameNormalized: name, server }));
  const members = elements.map((element) => {
    const rendered = JSON.stringify(set.spec.template).replace(/\{\{\.(\w+)\}\}/g, (_whole, key) => {
      expect(element).toHaveProperty(key);
      return element[key];
    });
    return trimApplication(JSON.parse(rendered));
  });
  const [, ...endpoints] = /endpoints? (?:named )?([\w-]+)(?: and ([\w-]+))?/.exec(text);
  const setting = {
    clusters: known.length > 0 ? clustersOf(known) : undefined,
    endpoints: new Set(endpoints.filter(Boolean)),
  };
  const { config, diagnostics } = parseConfig(trimApplicationSet(set));
  expect(diagnostics).toEqual([]);
  return { config, members, known, setting, plan: planSet(config, members, setting) };
}

test('every ApplicationSet among the examples has a test here', () => {
  expect(readdirSync(FOLDER).filter((file) => parse(read(file)).kind === 'ApplicationSet')).toEqual([
    'database-before-frontend.yaml',
    'environment-promotion.yaml',
    'regional-canary.yaml',
  ]);
});

test('environment promotion: QA ends preprod, and prod is approved and goes one at a time', () => {
  const { config, plan } = load('environment-promotion.yaml');
  expect(plan.diagnostics).toEqual([]);
  expect(wavesOf(plan)).toEqual([
    '1: checkout-dev-eu checkout-dev-us',
    '2: checkout-preprod-eu checkout-preprod-us',
    '3: checkout-prod-eu checkout-prod-us',
  ]);
  const qa = { kind: 'webhook', endpoint: 'qa-suite', interval: 30_000, timeout: 45 * MINUTE };
  expect(plan.waves).toMatchObject([
    { ...NO_GATES, name: 'dev', maxParallel: 2, timeout: 15 * MINUTE },
    { ...NO_GATES, name: 'preprod', maxParallel: 2, after: [qa] },
    { ...NO_GATES, name: 'prod', maxParallel: 1, approval: true },
  ]);
  expect(config.policy).toMatchObject({ unmatched: 'never', onFailure: 'rollback', notify: ['release-channel'] });
});

describe('regional canary', () => {
  test('one cluster per region bakes against its metrics, then emea, then the rest', () => {
    const { plan } = load('regional-canary.yaml');
    expect(plan.diagnostics).toEqual([]);
    expect(wavesOf(plan)).toEqual([
      '1: storefront-amer-1 storefront-apac-1 storefront-emea-1',
      '2: storefront-emea-2 storefront-emea-3',
      '3: storefront-amer-2 storefront-amer-3 storefront-apac-2',
    ]);
    const after = [{ kind: 'prometheus', endpoint: 'metrics', min: 0.99, interval: MINUTE, failureLimit: 2 }];
    expect(plan.waves).toMatchObject([
      { ...NO_GATES, maxParallel: 3, bake: 30 * MINUTE, after },
      { ...NO_GATES, maxParallel: 1, bake: 10 * MINUTE, after },
      { ...NO_GATES, maxParallel: 1, maxFailures: 1 },
    ]);
  });

  test('a drained cluster is deferred, and its neighbour is the canary', () => {
    const { config, members, known } = load('regional-canary.yaml');
    known.find(({ name }) => name === 'apac-1').labels.drained = 'true';
    const clusters = clustersOf(known);
    const isDeferred = selects(config.policy.defer, clusters);
    expect(members.filter(isDeferred).map(({ name }) => name)).toEqual(['storefront-apac-1']);
    const prospectOf = (member) => ({ is: isDeferred(member) ? 'setAside' : 'changing' });
    const [canary] = planSet(config, members, { clusters, prospectOf }).waves;
    expect(namesIn(canary.placements)).toEqual(['storefront-amer-1', 'storefront-apac-2', 'storefront-emea-1']);
  });
});

describe('database before frontend', () => {
  test('a backup comes before the database, and smoke tests before the frontend', () => {
    const { config, plan } = load('database-before-frontend.yaml');
    expect(plan.diagnostics).toEqual([]);
    expect(wavesOf(plan)).toEqual([
      '10: pricelist-database',
      '20: pricelist-api pricelist-worker',
      '30: pricelist-frontend',
    ]);
    expect(plan.waves).toMatchObject([
      { ...NO_GATES, timeout: 120 * MINUTE, before: [{ endpoint: 'database-backup', timeout: 60 * MINUTE }] },
      { ...NO_GATES, timeout: 10 * MINUTE, bake: 2 * MINUTE, after: [{ endpoint: 'api-smoke-tests' }] },
      { ...NO_GATES, timeout: 10 * MINUTE },
    ]);
    expect(config.policy.onFailure).toBe('stop');
  });

  test('a new part goes with the services', () => {
    const { config, members, setting } = load('database-before-frontend.yaml');
    const plan = planSet(config, [...members, { ...members[0], name: 'pricelist-search' }], setting);
    expect(wavesOf(plan)[1]).toBe('20: pricelist-api pricelist-search pricelist-worker');
    expect(codesOf(plan)).toEqual(['no-match']);
  });
});
