import type { Fleet } from '../support/world';
import { faultScenario, scenario, simulatorScenario } from './scenario';
import {
  applicationsOf,
  applyAll,
  at,
  DB,
  DB_THEN_WEB,
  expectOneByOne,
  expectOnly,
  inGroup,
  installAll,
  untilAllRun,
  untilSays,
  WEB,
  withPolicy,
} from './sets';
import { actOnLatest, expectInOrder, follow, linger, push, pushAndHoldAt, restartBackend, versions } from './steps';

const after = (dependsOn: string | string[], fleet: Fleet) => withPolicy(fleet, { dependsOn });
const one = (name: string): Fleet => ({ waves: [[name]] });

export const PAIR = { web: after('db', WEB), db: DB };
export const V1 = at('v1', DB_THEN_WEB);
export const V2 = at('v2', DB_THEN_WEB);
export const WEB_ALONE = WEB.waves.flat();

export const dependencies = [
  faultScenario('G3: a dependant waits for a set that has generated nothing yet, and names it', async (world) => {
    const since = await follow(world, 'web');
    const proceed = world.faults.stallGenerators('db');
    await world.commit(V1);
    await applyAll(world, PAIR);
    await expectOnly(world, since, []);
    await untilSays(world.set('web'), 'Waiting', 'db');
    proceed();
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v1' });
  }),

  simulatorScenario('a start at a revision that is sent again and again gets past the dependency', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    const revision = await world.commit(at('v2', WEB_ALONE));
    for (let times = 0; times < 300 && since.synced().length === 0; times++) {
      await world.set('web').act({ action: 'start', exact: true, revision });
      await world.wait(0.1);
    }
    expect(since.synced()).toEqual(['web-dev']);
    await expectOneByOne(world, since, WEB_ALONE, { version: 'v2' });
  }),

  scenario('G4: on a new cluster the dependency goes first, and no other cluster is synced', async (world) => {
    const db: Fleet = { waves: [['db-eu', 'db-us']], generator: 'directories', directories: 'db-*' };
    const web = after('db', { waves: [['web-eu']] });
    await world.commit(at('v1', ['db-eu', 'web-eu']));
    await applyAll(world, { db, web });
    await untilAllRun(world, ['db-eu', 'web-eu'], { version: 'v1' });
    const since = await follow(world, 'web');

    // Only the dependant's generator hears of the cluster.
    await world.commit(at('v1', ['db-us', 'web-us']));
    await world.set('web').apply({ ...web, waves: [['web-eu', 'web-us']] });
    await expectOneByOne(world, since, ['db-us', 'web-us'], { version: 'v1' });
  }),

  simulatorScenario('G5: two sets that depend on each other both refuse, and spell out the cycle', async (world) => {
    const since = await follow(world, 'web');
    await world.commit(V1);
    await applyAll(world, { ...PAIR, db: after('web', DB) });
    await expectOnly(world, since, []);
    for (const name of ['db', 'web']) {
      const reason = { message: expect.stringMatching(/\bdb\b.*\bweb\b.*\bdb\b|\bweb\b.*\bdb\b.*\bweb\b/) };
      expect(await world.set(name).view()).toMatchObject({ phase: 'Invalid', reason });
    }
    await world.set('db').apply(DB);
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v1' });
  }),

  simulatorScenario('a cycle through a group makes each set on it invalid, and one beside it waits', async (world) => {
    const sets = {
      ...inGroup({ name: 'shop', sets: 2 }, { a: after('c', one('app-a')), b: one('app-b') }),
      c: after('b', one('app-c')),
      d: after('c', one('app-d')),
    };
    const since = await follow(world);
    await world.commit(at('v1', applicationsOf(sets)));
    await applyAll(world, sets);
    await expectOnly(world, since, []);
    for (const name of ['a', 'b', 'c']) await untilSays(world.set(name), 'Invalid', 'c');
    await untilSays(world.set('d'), 'Waiting');
  }),

  ...Object.entries({ itself: 'web', 'a set of its own group': 'db' }).map(([what, name]) =>
    simulatorScenario(`a set cannot depend on ${what}`, async (world) => {
      const since = await follow(world);
      await world.commit(V1);
      await applyAll(world, inGroup('shop', { db: DB, web: after(name, WEB) }));
      await expectOnly(world, since, []);
      await untilSays(world.set('web'), 'Invalid', name);
    }),
  ),

  simulatorScenario('G6: a dependency that found nothing is done', async (world) => {
    const since = await follow(world, 'web');
    await world.commit(V1);
    await applyAll(world, { ...PAIR, db: { waves: [], policy: { mode: 'auto' } } });
    await expectOneByOne(world, since, WEB_ALONE, { version: 'v1' });
  }),

  simulatorScenario('a missing set is waited for by name, with no timeout', async (world) => {
    const since = await follow(world, 'web');
    await world.commit(V1);
    await world.set('web').apply(PAIR.web);
    await world.wait(7200);
    await restartBackend(world);
    await untilSays(world.set('web'), 'Waiting', 'db');
    expect(await since.phases()).toEqual(['Waiting']);
    await world.set('db').apply(DB);
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v1' });
  }),

  simulatorScenario('taking dependsOn away ends the wait', async (world) => {
    const since = await follow(world, 'web');
    await world.commit(V1);
    await world.set('web').apply(PAIR.web);
    await expectOnly(world, since, []);
    await world.set('web').apply(WEB);
    await expectOneByOne(world, since, WEB_ALONE, { version: 'v1' });
  }),

  simulatorScenario('a chain goes in order, and is kept where its middle does not change', async (world) => {
    const sets = { c: after('b', one('app-c')), b: after('a', one('app-b')), a: one('app-a') };
    let since = await installAll(world, sets, 'c');
    await world.commit(at('v2', applicationsOf(sets)));
    await world.poll('app-c');
    await expectOneByOne(world, since, ['app-a', 'app-b', 'app-c'], { version: 'v2' });

    await linger(world);
    since = await follow(world, 'c');
    await world.commit(at('v3', ['app-a', 'app-c']));
    await world.poll('app-c');
    await expectOneByOne(world, since, ['app-a', 'app-c'], { version: 'v3' });
  }),

  simulatorScenario('each of several dependencies is waited for', async (world) => {
    const sets = { ...PAIR, web: after(['db', 'cache'], WEB), cache: one('cache-all') };
    const since = await installAll(world, sets, 'web');
    await pushAndHoldAt(world, 'cache-all', at('v2', applicationsOf(sets)));
    await linger(world);
    await untilSays(world.set('web'), 'Waiting', 'cache');
    expect(since.synced().sort()).toEqual(['cache-all', 'db-dev', 'db-prod']);
    await world.release('cache-all');
    await untilAllRun(world, WEB_ALONE, { version: 'v2' });
  }),

  simulatorScenario('a whole group waits for what one of its sets depends on', async (world) => {
    const sets = { ...inGroup('shop', { web: PAIR.web, cache: one('cache-all') }), db: DB };
    const since = await installAll(world, sets, 'shop.group');
    await world.commit(at('v2', applicationsOf(sets)));
    await world.poll('cache-all');
    await expectOneByOne(world, since, ['db-dev', 'db-prod', 'cache-all', ...WEB_ALONE], { version: 'v2' });
  }),

  simulatorScenario('a dependency in a group goes with its group, before the dependant', async (world) => {
    const sets = { web: PAIR.web, ...inGroup('shop', { db: DB, cache: { ...one('cache-all'), weights: [2] } }) };
    const since = await installAll(world, sets, 'web');
    await world.commit(at('v2', applicationsOf(sets)));
    await world.poll('web-dev');
    await expectOneByOne(world, since, ['db-dev', 'cache-all', 'db-prod', ...WEB_ALONE], { version: 'v2' });
  }),

  simulatorScenario('a rollout under way goes on when the dependency fails, and so does a rollback', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await pushAndHoldAt(world, 'web-dev', at('v2', WEB_ALONE));
    await push(world, { 'db-dev': { version: 'v2', hook: 'fails' } });
    await untilSays(world.set('db'), 'Failed');
    await restartBackend(world);
    await world.release('web-dev');
    await since.ends('Succeeded');
    expect(await versions(world, WEB.waves)).toEqual(['v2', 'v2']);

    await actOnLatest(world.set('web'), { action: 'rollback' });
    await since.ends('RolledBack', 2);
    expect(await versions(world, WEB.waves)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario('two dependants of one set, and one of both, go in order', async (world) => {
    const sets = {
      d: after(['b', 'c'], one('app-d')),
      c: after('a', one('app-c')),
      b: after('a', one('app-b')),
      a: one('app-a'),
    };
    const since = await installAll(world, sets, 'd');
    await world.commit(at('v2', applicationsOf(sets)));
    await world.poll('app-d', 'app-c', 'app-b');
    await untilAllRun(world, applicationsOf(sets), { version: 'v2' });
    expectInOrder(since.syncs(), [['app-a'], ['app-b', 'app-c'], ['app-d']], { version: 'v2' });
  }),

  simulatorScenario('a rollout that waits can be aborted, and then stays so when the other is done', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await pushAndHoldAt(world, 'db-dev', V2);
    await since.reaches('Waiting');
    await actOnLatest(world.set('web'), { action: 'abort' });
    await since.ends('Aborted');
    await world.release('db-dev');
    await expectOnly(world, since, DB.waves.flat());
  }),

  simulatorScenario('a dependency that joins a group in mid-rollout is still waited for', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await pushAndHoldAt(world, 'db-dev', V2);
    await world.set('db').apply(withPolicy(DB, { group: 'shop' }));
    await world.release('db-dev');
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v2' });
  }),

  simulatorScenario('a dependant that waits does not get ahead by joining a group', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await pushAndHoldAt(world, 'db-dev', V2);
    await since.reaches('Waiting');
    await world.set('web').apply(withPolicy(PAIR.web, { group: 'shop' }));
    await expectOnly(world, since, ['db-dev']);
    await world.release('db-dev');
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v2' });
  }),

  faultScenario("a watch that lags does not hide the other set's failure", async (world) => {
    const since = await installAll(world, PAIR, 'web');
    world.faults.network({ watchLag: { Application: 3000, ApplicationSet: 1000, WaveLane: 8000, WaveRollout: 8000 } });
    await world.commit({ ...V2, 'db-prod': { version: 'v2', hook: 'fails' } });
    await world.poll('web-dev');
    await expectOnly(world, since, DB.waves.flat());
  }),
];
