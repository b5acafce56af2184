import type { Fleet } from '../support/world';
import { CACHE, SCOPE, SHOP } from './groups';
import { faultScenario, scenario, simulatorScenario } from './scenario';
import {
  ALTERNATING,
  applicationsOf,
  applyAll,
  at,
  DB,
  expectOneByOne,
  expectOnly,
  inGroup,
  installAll,
  untilAllRun,
  untilSays,
  WEB,
  withPolicy,
} from './sets';
import { follow, linger, push, pushAndHoldAt, restartBackend, untilRuns, untilViewIs, versions } from './steps';

const UNCOUNTED = inGroup('shop', { web: WEB, db: DB });
const [V1, V2] = [at('v1', ALTERNATING), at('v2', ALTERNATING)];

export const completeGroups = [
  simulatorScenario('with sets: 2 the first waits for the second however long, and no longer', async (world) => {
    const since = await follow(world, SCOPE);
    await world.commit(V1);
    await world.set('web').apply(SHOP.web);
    await world.wait(7200);
    await restartBackend(world);
    await expectOnly(world, since, []);
    expect((await world.set('web').view()).reason.message).toMatch(/\b2\b/);

    await world.set('db').apply(UNCOUNTED.db);
    await world.until('the first sync', () => since.synced().length > 0, 3);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v1' });
  }),

  ...[false, true].map((restarts) =>
    simulatorScenario(
      `without sets, each set that comes adds ten seconds${restarts ? ', across restarts' : ''}`,
      async (world) => {
        const since = await follow(world, SCOPE);
        const sets = inGroup('shop', { web: WEB, db: DB, cache: CACHE });
        await world.commit(at('v1', applicationsOf(sets)));
        for (const [name, fleet] of Object.entries(sets)) {
          await world.set(name).apply(fleet);
          await world.wait(1);
          if (restarts) await restartBackend(world);
          await world.wait(8);
          expect(since.synced()).toEqual([]);
        }
        await world.until('the first sync', () => since.synced().length > 0, 5);
        await expectOneByOne(world, since, ['cache', ...ALTERNATING], { version: 'v1' });
      },
    ),
  ),

  simulatorScenario('starts that keep coming do not prolong the ten seconds', async (world) => {
    const since = await follow(world, SCOPE);
    await world.commit(V1);
    await applyAll(world, UNCOUNTED);
    for (let times = 0; times < 4; times++) {
      await world.wait(2);
      await world.set('web').act({ action: 'start' });
    }
    expect(since.synced()).toEqual([]);
    await world.until('the first sync', () => since.synced().length > 0, 7);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v1' });
  }),

  simulatorScenario('a later rollout of the same sets has no quiet time', async (world) => {
    const since = await installAll(world, UNCOUNTED, SCOPE);
    await restartBackend(world);
    await push(world, V2);
    await world.until('the first sync', () => since.synced().length > 0, 3);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
  }),

  simulatorScenario('two more sets that come nine seconds apart go in order', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    const more = inGroup('shop', { late: { waves: [['late']], weights: [9] }, cache: CACHE });
    await world.commit(at('v1', ['late', 'cache']));
    await world.set('late').apply(more.late);
    await world.wait(9);
    await world.set('cache').apply(more.cache);
    await expectOneByOne(world, since, ['cache', 'late'], { version: 'v1' });
  }),

  simulatorScenario('sets: 2 does not hold up a group that has since lost one', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await world.set('db').deleteSet();
    await push(world, V2);
    await world.wait(8);
    expect(since.synced()).toEqual([]);
    await expectOneByOne(world, since, ['web-dev', 'web-prod'], { version: 'v2' });
  }),

  faultScenario('a set whose generators have not run is not done', async (world) => {
    const since = await follow(world, SCOPE);
    const proceed = world.faults.stallGenerators('db');
    await world.commit(V1);
    await applyAll(world, SHOP);
    await expectOnly(world, since, []);
    await untilSays(world.set('web'), 'Preparing', 'db');
    proceed();
    await expectOneByOne(world, since, ALTERNATING, { version: 'v1' });
  }),

  faultScenario("one set's failing generator holds the group, with its cause", async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    world.faults.generatorError('unreachable', 'db');
    await push(world, V2);
    await expectOnly(world, since, []);
    await untilSays(world.set('web'), 'Preparing', 'db', 'unreachable');
    world.faults.generatorError(undefined);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
  }),

  scenario('G6: a set whose generator found nothing is done, for its group and for a dependant', async (world) => {
    const previews: Fleet = { waves: [], generator: 'directories', directories: 'preview-*' };
    const sets = {
      ...inGroup({ name: 'shop', sets: 2 }, { previews, db: DB }),
      web: withPolicy(WEB, { dependsOn: 'previews' }),
    };
    const since = await follow(world, SCOPE);
    await world.commit(V1);
    await applyAll(world, sets);
    await since.ends('Succeeded');
    await untilAllRun(world, ALTERNATING, { version: 'v1' });
    expect(since.synced().sort()).toEqual(ALTERNATING.toSorted());
  }),

  simulatorScenario("a set that joins does not interrupt the group's rollout, and the next takes it", async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await pushAndHoldAt(world, 'db-dev', at('v2', [...ALTERNATING, 'cache']));
    await world.set('cache').apply(withPolicy(CACHE, { group: 'shop' }));
    await expectOnly(world, since, ['db-dev']);
    await untilViewIs(world.set('cache'), 'Running');
    await world.release('db-dev');
    await untilRuns(world, 'cache', { version: 'v2' });
    await expectOnly(world, since, [...ALTERNATING, 'cache']);
    expect(await since.phases()).toEqual(['Succeeded', 'Succeeded']);
  }),

  simulatorScenario('a group that is deleted and created again waits for its sets anew', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    for (const name of ['db', 'web']) await world.set(name).deleteSet();
    await world.commit(V2);
    await world.wait(60);
    await world.set('web').apply(SHOP.web);
    await expectOnly(world, since, []);
    await world.set('db').apply(SHOP.db);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
  }),

  simulatorScenario('a set that is deleted and created again within ten seconds keeps its place', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await pushAndHoldAt(world, 'db-dev', V2);
    await world.set('db').deleteSet();
    await world.wait(5);
    await world.set('db').apply(SHOP.db);
    await linger(world);
    expect(await versions(world, [ALTERNATING])).toEqual(['v2', 'v1', 'v1', 'v1']);
    await world.release('db-dev');
    await untilAllRun(world, ALTERNATING, { version: 'v2' });
    expect(since.synced().slice(-3)).toEqual(ALTERNATING.slice(1));
  }),

  simulatorScenario('lowering sets lets a first install go on with fewer', async (world) => {
    const since = await follow(world, SCOPE);
    await world.commit(V1);
    await applyAll(world, inGroup({ name: 'shop', sets: 3 }, { web: WEB, db: DB }));
    await expectOnly(world, since, []);
    await applyAll(world, SHOP);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v1' });
  }),
];
