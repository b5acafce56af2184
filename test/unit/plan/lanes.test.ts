import { trimForPlan } from '../../../server/argocd/application/member';
import { parseConfig } from '../../../server/config/parse/parse';
import { joinConfigs } from '../../../server/config/scope-config';
import { laneObjectName } from '../../../server/plan/lanes';
import { planScope } from '../../../server/plan/plan-waves';

function planOf(policy: string, services: (string | undefined)[]) {
  const members = services.map((service, index) =>
    trimForPlan({ metadata: { name: `app-${index}`, uid: String(index), labels: service ? { service } : {} } }),
  );
  return planScope(joinConfigs([{ name: 'shop', parsed: parseConfig({ syncset: '- name: all', policy }) }]), members);
}

test('a percentage counts within each lane, and Applications without the label share one', () => {
  const { lanes } = planOf('{lanes: {by: service}, maxParallel: 50%}', ['a', 'a', 'a', 'a', undefined, undefined]);
  expect([...lanes].map(([name, { waves }]) => [name, waves[0].placements.length, waves[0].maxParallel])).toEqual([
    ['a', 4, 2],
    ['', 2, 1],
  ]);
});

test('more than 1,000 lanes are an error', () => {
  const services = (count: number) => Array.from({ length: count }, (_, index) => `s${index}`);
  expect(planOf('lanes: {by: service}', services(1000)).diagnostics).toEqual([]);
  expect(planOf('lanes: {by: service}', services(1001)).diagnostics).toMatchObject([{ code: 'too-many-lanes' }]);
});

test.each([
  ['lanes: {by: cluster}', 'cluster'],
  ['lanes: {by: {label: cluster}}', { label: 'cluster' }],
  ['lanes: {by: app.kubernetes.io/name}', { label: 'app.kubernetes.io/name' }],
])('%s is read', (policy, by) => {
  expect(parseConfig({ policy }).config.policy.lanes).toEqual({ by });
});

test.each([
  ['lanes: service', 'a mapping such as {by: service}'],
  ['lanes: {maxParallel: 2}', 'is missing'],
  ['lanes: {by: service, maxParallel: 10%}', 'a count from 1'],
])('%s is refused', (policy, advice) => {
  expect(parseConfig({ policy }).diagnostics[0].message).toContain(advice);
});

test('each lane has a valid object name of its own, which is stored and must not change', () => {
  const lanes = ['web', 'Web', 'web_', 'a.b', '_', 'https://eu-1.example.com:6443', 'é'.repeat(300)];
  const names = lanes.map((lane) => laneObjectName('s'.repeat(253), lane));
  expect(new Set(names).size).toBe(lanes.length);
  for (const name of names) expect(name).toMatch(/^(?=.{1,200}$)([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)+lane$/);
  expect(['', 'web'].map((lane) => laneObjectName('shop', lane))).toEqual(['shop', 'shop.web.lane']);
});
