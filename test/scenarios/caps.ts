import type { Fleet, FleetRule, Labels } from '../support/world';
import { scenario, scenarioSince, simulatorScenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  follow,
  installThen,
  linger,
  onClusters,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  untilGenerated,
  untilRuns,
  untilViewIs,
  versions,
  wavesShown,
} from './steps';

type Stage = [FleetRule['clusters'], FleetRule['maxTargets'], maxParallel: number | string, spreadBy?: string];

/** One Application on each cluster. */
function staged(labels: Record<string, Labels>, ...stages: Stage[]): Fleet {
  return {
    waves: [Object.keys(labels)],
    clusters: onClusters(labels),
    rules: stages.map(([clusters, maxTargets, , spreadBy]) => ({ clusters, maxTargets, spreadBy })),
    settings: stages.map(([, , maxParallel]) => ({ maxParallel })),
  };
}

/** The value of one label, by cluster. */
function labelled(key: string, clustersByValue: Record<string, string[]>): Record<string, Labels> {
  return Object.fromEntries(
    Object.entries(clustersByValue).flatMap(([value, names]) => names.map((name) => [name, { [key]: value }])),
  );
}

const ALL = undefined;
const REGIONS = labelled('region', { west: ['a', 'b'], central: ['c', 'd'], north: ['e', 'f'], south: ['g', 'h'] });
const regional = (spreadBy?: string) =>
  staged(REGIONS, [{ region: 'west' }, 1, 1], [{ region: { not: 'west' } }, 3, 3, spreadBy], [ALL, 4, 2]);

const words = (...waves: string[]) => waves.map((names) => names.split(' ').filter(Boolean));

/** A change to every Application goes through exactly these waves, and leaves the others alone. */
function goesThrough(title: string, fleet: Fleet, waves: string[][]) {
  return simulatorScenario(title, async (world) => {
    const since = await installThen(world, fleet);
    await pushAndHoldAt(world, waves[0][0], everywhere(fleet.waves, { version: 'v2' }));
    expect(await wavesShown(world)).toEqual(waves);
    const saidEmpty = (await world.view()).diagnostics.filter(({ code }) => code === 'empty-wave');
    expect(saidEmpty).toHaveLength(waves.filter((names) => names.length === 0).length);
    await world.release(waves[0][0]);
    await since.ends('Succeeded');
    await linger(world);
    expect(since.synced().toSorted()).toEqual(waves.flat().toSorted());
    expectInOrder(since.syncs(), waves, { version: 'v2' });
    expect(await since.phases()).toEqual(['Succeeded']);
  });
}

export const caps = [
  simulatorScenario('C1: dev goes together, then preprod, then prod one at a time', async (world) => {
    const [dev, preprod, prod] = words('dev-1 dev-2', 'preprod-1 preprod-2', 'prod-1 prod-2');
    const labels = labelled('env', { prod, preprod, dev });
    const fleet = staged(labels, [{ env: 'dev' }, 2, 2], [{ env: 'preprod' }, 2, 2], [{ env: 'prod' }, 2, 1]);
    const since = await installThen(world, fleet);
    for (const name of Object.keys(labels)) await world.hold(name);
    await push(world, everywhere(fleet.waves, { version: 'v2' }));
    for (const together of [dev, preprod, ['prod-1'], ['prod-2']]) {
      const before = since.synced().length;
      await linger(world);
      expect(since.synced().slice(before).toSorted()).toEqual(together);
      for (const name of together) await world.release(name);
    }
    await since.ends('Succeeded');

    await push(world, { ...everywhere(fleet.waves, { version: 'v3' }), 'preprod-2': { version: 'v3', hook: 'fails' } });
    await since.ends('Failed', 2);
    await linger(world);
    expect(await versions(world, [dev, preprod, prod])).toEqual(['v3', 'v3', 'v3', 'v3', 'v2', 'v2']);
  }),

  simulatorScenario(
    'C2: those that the caps leave out are reported, and get no rollout of their own',
    async (world) => {
      const labels = labelled('area', { other: ['a', 'b', 'c', 'd', 'e'], emea: ['x', 'y', 'z'] });
      const fleet = staged(labels, [{ area: 'emea' }, 2, 2], [ALL, 4, 2]);
      const since = await installThen(world, fleet);
      await pushAndHoldAt(world, 'x', everywhere(fleet.waves, { version: 'v2' }));
      expect((await world.view()).leftOut.map(({ name }) => name)).toEqual(['e', 'z']);
      await world.release('x');
      expect((await since.ends('Succeeded')).message).toContain('2 left out');
      await world.poll();
      await restartBackend(world);
      await linger(world);
      expect(since.synced().toSorted()).toEqual(['a', 'b', 'c', 'd', 'x', 'y']);
      expectInOrder(since.syncs(), words('x y', 'a b c d'), { version: 'v2' });
      expect(await versions(world, words('e z'))).toEqual(['v1', 'v1']);
      expect(await since.phases()).toEqual(['Succeeded']);
    },
  ),

  goesThrough('C3: what a cap does not take falls to later rules', regional(), words('a', 'c d e', 'b f g h')),
  goesThrough('C4: spreadBy takes from each region in turn', regional('region'), words('a', 'c e g', 'b d f h')),
  goesThrough(
    "C4: spreadBy reads the Application's label before its cluster's",
    { ...regional('region'), labels: { d: { region: 'island' } } },
    words('a', 'c d e', 'b f g h'),
  ),
  goesThrough(
    'C5: half of five is two',
    staged(labelled('env', { prod: ['a', 'b', 'c', 'd', 'e'] }), [ALL, '50%', '100%']),
    words('a b'),
  ),
  goesThrough(
    'C6: a tenth of two is one',
    staged(labelled('env', { prod: ['a', 'b'] }), [ALL, '10%', '10%']),
    words('a'),
  ),
  goesThrough(
    'C7: a wave that is left with nothing says so, and is passed',
    staged(
      labelled('env', { prod: ['prod'], staging: ['staging'] }),
      [{ env: 'staging' }, 1, 1],
      [{ env: 'staging' }, 5, 1],
      [{ env: 'prod' }, 1, 1],
    ),
    words('staging', '', 'prod'),
  ),

  scenario('C8: the canary is a member that changes, and no other is synced', async (world) => {
    const since = await installThen(world, regional());
    await pushAndHoldAt(world, 'b', { b: { version: 'v2' }, h: { version: 'v2' } });
    expect(await wavesShown(world)).toEqual(words('a b', 'c d e f g h', ''));
    await world.release('b');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['b', 'h']);
    expectInOrder(since.syncs(), words('b', 'h'), { version: 'v2' });
  }),

  simulatorScenario('C8: a canary whose change a later revert hides still goes first', async (world) => {
    const since = await installThen(world, regional());
    const r2 = await world.commit({ b: { version: 'v2' }, h: { version: 'v2' } });
    await world.poll('h');
    await world.until('the pins are taken', async () => (await world.view()).reason.code === 'Comparing');
    await world.commit({ b: { version: 'v1' } });
    await since.ends('Succeeded');
    expect(since.sent().filter(([, revision]) => revision === r2)).toEqual(['b', 'h'].map((name) => [name, r2]));
  }),

  simulatorScenario('C8: the pins are taken anew if the head moves on before a canary is found', async (world) => {
    const fleet = regional();
    const since = await installThen(world, fleet);
    await world.commit({ h: { version: 'v2' } });
    await world.act({ action: 'start' });
    await world.until('the pins are taken', async () => (await world.view()).reason.code === 'Comparing');
    // Now all differ from the head, and nothing tells which of them the pins change.
    const r3 = await world.commit(everywhere(fleet.waves, { version: 'v3' }));
    await since.ends('Succeeded');
    expect(new Set(since.sent().map(([, revision]) => revision))).toEqual(new Set([r3]));
  }),

  scenarioSince('3.3', 'C9: a cluster is found by name and by server, and in-cluster has no labels', async (world) => {
    const order = words('slash', 'server', 'name', 'local');
    const since = await installThen(world, {
      waves: [order.flat()],
      clusters: {
        name: { labels: { ring: 'third' } },
        server: { labels: { ring: 'second' }, by: 'server' },
        slash: { labels: { ring: 'first' }, by: 'serverWithSlash' },
      },
      rules: ['first', 'second', 'third', { not: 'first' }].map((ring) => ({ clusters: { ring } })),
    });
    await push(world, everywhere(order, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(order.flat());
    expectInOrder(since.syncs(), order, { version: 'v2' });
    expect(await wavesShown(world)).toEqual(order);
  }),

  simulatorScenario('a cluster that is labelled anew moves before the next wave begins', async (world) => {
    const since = await installThen(world, {
      waves: words('a b c'),
      clusters: onClusters(labelled('env', { dev: ['a'], prod: ['b', 'c'] })),
      rules: [{ clusters: { env: 'dev' } }, {}],
    });
    await pushAndHoldAt(world, 'a', everywhere(words('a b c'), { version: 'v2' }));
    await world.labelCluster('a', { env: 'prod' });
    await world.labelCluster('c', { env: 'dev' });
    await linger(world);
    expect(since.synced()).toEqual(['a']);
    await world.release('a');
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['a', 'c', 'b']);

    const next = await follow(world);
    await push(world, everywhere(words('a b c'), { version: 'v3' }));
    await next.ends('Succeeded');
    expectInOrder(next.syncs(), words('c', 'a b'), { version: 'v3' });
  }),

  scenario('case 34: the canary that failed is the canary each time, and no other is broken', async (world) => {
    const waves = words('a b c');
    const since = await installThen(world, { waves, rules: [{ maxTargets: 1 }, {}] });
    await push(world, everywhere(words('b c'), { version: 'v2', hook: 'fails' }));
    await since.ends('Failed');
    await pushUnrelated(world);
    await since.ends('Failed', 2);
    // By its name, this one would be taken first.
    await push(world, { a: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed', 3);
    expect(since.synced()).toEqual(['b', 'b', 'b']);
    expect(await versions(world, waves)).toEqual(['v1', 'v2', 'v1']);
  }),

  simulatorScenario('a new Application that the cap leaves out opens one rollout, and no more', async (world) => {
    const rules = [{ maxTargets: 1 }];
    await world.commit(everywhere([['a', 'b', 'c', 'z']], { version: 'v1' }));
    await world.apply({ waves: [['a', 'b', 'c']], rules });
    await untilViewIs(world, 'Succeeded');
    const since = await follow(world);
    await world.apply({ waves: [['a', 'b', 'c', 'z']], rules });
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded']);
  }),
];

/** For a backend that may not read them. */
export const withoutClusterSecrets = [
  simulatorScenario('a rule on clusters is an error that names the way out, and starts nothing', async (world) => {
    const fleet = staged(labelled('env', { dev: ['a'], prod: ['b'] }), [{ env: 'dev' }, 1, 1], [ALL, 1, 1]);
    await world.commit(everywhere(fleet.waves, { version: 'v1' }));
    await world.apply(fleet);
    await untilGenerated(world, fleet.waves);
    await untilViewIs(world, 'Invalid');
    await linger(world);
    const errors = (await world.view()).diagnostics.filter(({ severity }) => severity === 'error');
    expect(errors).toMatchObject([{ message: expect.stringContaining('cluster-secrets') }]);
    expect(world.operations()).toEqual([]);

    await world.apply({ ...fleet, rules: [{ applications: ['a'] }, {}] });
    await untilRuns(world, 'b', { version: 'v1' });
  }),
];
