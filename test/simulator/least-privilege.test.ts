import { startBackend } from '../../server/api/backend';
import { takesFrom, trimProject } from '../../server/argocd/project/project';
import { followAccess } from '../../server/controller/scope/endpoint-access';
import { ProjectCache } from '../../server/controller/cache/projects';
import { clusterSecretRef } from '../../server/demo/cluster-secret';
import { MemoryCluster } from '../../server/demo/memory/cluster';
import { HttpEndpoints } from '../../server/endpoints/http-endpoints';
import { parseSettings } from '../../server/endpoints/settings';
import { systemClock } from '../../server/runtime/clock';
import { createLogger } from '../../server/runtime/logger';
import {
  everywhere,
  install,
  linger,
  onClusters,
  push,
  TWO_WAVES,
  untilCalled,
  untilRuns,
  versions,
} from '../scenarios/steps';
import { createSimulatedWorld, type SimulatedWorld } from '../support/simulated/world';

const log = createLogger('error');
const read = (text: string) => parseSettings(text).endpoints;
const fileOf = (projects: Record<string, string>) =>
  read(
    `endpoints: {${Object.entries(projects).map(([name, list]) => `${name}: {url: "http://a.invalid", projects: ${list}}`)}}`,
  );

let world: SimulatedWorld;

describe('endpoints', () => {
  /** The simulated endpoints answer, and a real file says whose they are. The sets are in the project `default`. */
  async function open(projects: Record<string, string>) {
    const file = new HttpEndpoints({ endpoints: fileOf(projects), folder: '.' }, { log });
    const hosts: boolean[] = [];
    world = await createSimulatedWorld({
      start: ({ endpoints, ...options }) =>
        startBackend({
          ...options,
          endpoints: {
            ...endpoints,
            get names() {
              return file.names;
            },
            onNames: (listener) => file.onNames(listener),
            isFor: (endpoint, project) => file.isFor(endpoint, project),
            subjectOf: async (_url, _commit, mayUse) => void hosts.push(mayUse('board')),
          },
        }),
    });
    return { hosts, edit: (next: Record<string, string>) => file.update(fileOf(next)) };
  }
  const codes = async () => (await world.view()).diagnostics.map(({ severity, code }) => `${severity} ${code}`);
  // The checker takes every endpoint for everyone's, so it is not asked.
  afterEach(() => world.stopBackend());

  test("a check of another project's endpoint is an error, and is not asked until the operator allows it", async () => {
    const { edit } = await open({ qa: '[shop]' });
    await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
    await world.apply({ waves: TWO_WAVES, policy: { before: [{ webhook: 'qa' }] } });
    await linger(world);
    expect((await world.view()).reason.message).toMatch(/"qa", which is not meant for the project default/);
    expect([await codes(), world.calls('qa'), world.operations()]).toEqual([['error endpoint-not-allowed'], [], []]);
    edit({ qa: "[shop, 'def*']" });
    await untilRuns(world, 'prod', { version: 'v1' });
    expect(world.calls('qa')).toHaveLength(2);
  });

  test('a frozen rollout asks no endpoint that was taken from its project', async () => {
    const { edit } = await open({ qa: '[default]' });
    await install(world, { waves: TWO_WAVES, settings: [{}, { before: [{ webhook: 'qa' }] }] });
    await world.hold('dev');
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await untilRuns(world, 'dev', { version: 'v2' });
    const calls = world.calls('qa').length;
    edit({ qa: '[shop]' });
    await world.release('dev');
    await linger(world);
    expect([world.calls('qa').length, await versions(world, TWO_WAVES)]).toEqual([calls, ['v2', 'v1']]);
  });

  test("another project's endpoint is told nothing, its Git host is not asked, and the rollout goes on", async () => {
    const { hosts, edit } = await open({ chat: '[shop]', qa: "['*']", board: '[shop]' });
    await install(world, { waves: TWO_WAVES, policy: { notify: ['chat', 'qa'] } });
    await untilCalled(world, 'qa', 2);
    expect([await codes(), world.calls('chat'), new Set(hosts)]).toEqual([
      ['warning endpoint-not-allowed'],
      [],
      new Set([false]),
    ]);
    edit({ chat: '[default]', qa: "['*']", board: '[default]' });
    await untilCalled(world, 'chat', 2);
    expect(hosts.at(-1)).toBe(true);
  });
});

test("an endpoint's own projects go before those of the file", () => {
  const text = "projects: [a]\nendpoints: {x: {url: 'http://a.invalid'}, y: {url: 'http://a.invalid', projects: []}}";
  expect(read(text).map(({ projects }) => projects)).toEqual([['a'], []]);
});

test("outside Argo CD's namespace, a project counts only if it takes Applications from there", async () => {
  const cluster = new MemoryCluster(systemClock);
  await cluster.create('AppProject', {
    metadata: { namespace: 'argocd', name: 'shop' },
    spec: { sourceNamespaces: ['team-a'] },
  });
  const projects = new ProjectCache(cluster, 'argocd', () => undefined);
  const access = followAccess(
    new HttpEndpoints({ endpoints: fileOf({ qa: '[shop]', chat: "['*']" }), folder: '.' }, { log }),
    projects,
  );
  const before = access();
  await projects.informers[0].list();
  expect(access()).not.toBe(before);
  expect(['argocd', 'team-a', 'team-b'].map((namespace) => access()('qa', namespace, 'shop'))).toEqual([
    true,
    true,
    false,
  ]);
  expect([access()('chat', 'team-b', 'shop'), access()('qa', 'argocd', undefined)]).toEqual([true, false]);
});

test.each([
  ['team-*', true],
  ['/^team-[ab]$/', true],
  ['/eam/', true],
  ['team', false],
  ['/(?=team)/', false],
])('sourceNamespaces [%s] takes team-a: %s', (entry, wanted) => {
  const project = trimProject({ metadata: { name: 'shop' }, spec: { sourceNamespaces: [entry] } });
  expect(takesFrom(project, 'team-a')).toBe(wanted);
});

test('an Application whose cluster Secret is not named is left out, and falls to no other rule', async () => {
  const clusterSecretNames = ['dev', 'eu'].map((name) => clusterSecretRef('argocd', name).name);
  world = await createSimulatedWorld({ start: (options) => startBackend({ ...options, clusterSecretNames }) });
  const waves = [['dev', 'eu', 'us']];
  await world.commit(everywhere(waves, { version: 'v1' }));
  await world.apply({
    waves,
    clusters: onClusters({ dev: { env: 'dev' }, eu: { env: 'prod' }, us: { env: 'prod' } }),
    rules: [{ clusters: { env: 'prod' } }, {}],
    weights: [2, 1],
  });
  await untilRuns(world, 'eu', { version: 'v1' });
  await linger(world);
  const { leftOut, diagnostics } = await world.view();
  expect(world.operations().map(({ application }) => application)).toEqual(['dev', 'eu']);
  expect(leftOut.map(({ name }) => name)).toEqual(['us']);
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ code: 'unknown-cluster', message: expect.stringContaining('--cluster-secret-names') }),
  );
  await world.stopBackend();
});
