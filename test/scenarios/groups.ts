import type { Fleet } from '../support/world';
import { faultScenario, scenario, simulatorScenario } from './scenario';
import { ALTERNATING, applicationsOf, applyAll, at, DB, expectOneByOne, expectOnly, inGroup, installAll } from './sets';
import { untilAllRun, untilSays, WEB, withParameter, withPolicy } from './sets';
import { actOnLatest, approve, follow, linger, push, pushAndHoldAt, pushUnrelated, restartBackend } from './steps';
import { untilRuns, untilViewIs, versions, wavesShown } from './steps';

const SCOPE = 'shop.group';
const SHOP = inGroup({ name: 'shop', sets: 2 }, { web: WEB, db: DB });
const UNCOUNTED = inGroup('shop', { web: WEB, db: DB });
const CACHE: Fleet = { waves: [['cache']], weights: [0] };
const [V1, V2] = [at('v1', ALTERNATING), at('v2', ALTERNATING)];

/** Ten sets of five. The Application `app-N` has the sync-wave N, and is in another set than its neighbours. */
export const FIFTY = Array.from({ length: 50 }, (_, index) => `app-${index + 1}`);
export const TEN_SETS = inGroup(
  { name: 'shop', sets: 10 },
  Object.fromEntries(
    [10, 9, 8, 7, 6, 5, 4, 3, 2, 1].map((first): [string, Fleet] => {
      const weights = [0, 10, 20, 30, 40].map((offset) => first + offset);
      return [`set-${first}`, { style: 'syncWave', weights, waves: weights.map((weight) => [`app-${weight}`]) }];
    }),
  ),
);

export const groups = [
  simulatorScenario('G1: ten sets make fifty waves of one, on first install and on every update', async (world) => {
    let since = await follow(world, SCOPE);
    await world.commit(at('v1', FIFTY));
    for (const [name, fleet] of Object.entries(TEN_SETS)) {
      await world.wait(30);
      await world.set(name).apply(fleet);
    }
    await since.ends('Succeeded');
    await expectOneByOne(world, since, FIFTY, { version: 'v1' });
    expect(await wavesShown(world.set('set-4'))).toEqual(FIFTY.map((name) => [name]));

    since = await follow(world, SCOPE);
    await world.commit(at('v2', FIFTY));
    await world.poll('app-50');
    await since.ends('Succeeded');
    await expectOneByOne(world, since, FIFTY, { version: 'v2' });

    since = await follow(world, SCOPE);
    await applyAll(world, withParameter(TEN_SETS, 'p2'));
    await expectOneByOne(world, since, FIFTY, { parameter: 'p2' });
  }),

  scenario('G2: sets that each have one sync-wave go in that order', async (world) => {
    const component = (name: string, weight: number): Fleet => ({
      style: 'syncWave',
      waves: [[`${name}-eu`, `${name}-us`]],
      weights: [weight],
    });
    const sets = { web: component('web', 10), db: component('db', 2), crds: component('crds', -1) };
    const since = await follow(world, SCOPE);
    await world.commit(at('v1', applicationsOf(sets)));
    await applyAll(world, inGroup({ name: 'shop', sets: 3 }, sets));
    await since.ends('Succeeded');
    expect(since.synced().map((name) => name.split('-')[0])).toEqual(['crds', 'crds', 'db', 'db', 'web', 'web']);
    const healthy = { health: 'Healthy' };
    expect(since.syncs()[2].running).toMatchObject({ 'crds-eu': healthy, 'crds-us': healthy });
    expect(since.syncs()[4].running).toMatchObject({ 'db-eu': healthy, 'db-us': healthy });
  }),

  simulatorScenario('equal weights form one wave, and the sets share one plan and one history', async (world) => {
    const since = await installAll(world, { ...SHOP, web: { ...SHOP.web, weights: DB.weights } }, SCOPE);
    await pushAndHoldAt(world, 'db-dev', V2);
    await expectOnly(world, since, ['db-dev', 'web-dev']);
    await world.release('db-dev');
    await since.ends('Succeeded');
    for (const name of ['db', 'web']) {
      expect(await wavesShown(world.set(name))).toEqual([
        ['db-dev', 'web-dev'],
        ['db-prod', 'web-prod'],
      ]);
      const { rollouts } = await world.set(name).history();
      expect(rollouts.map((rollout) => rollout.name)).toEqual(['shop.group-2', 'shop.group-1']);
      expect(await world.rollouts(name)).toEqual([]);
    }
  }),

  simulatorScenario('two groups, and a set that has the name of one, do not wait for each other', async (world) => {
    const sets = { ...SHOP, shop: { waves: [['alone']] }, ...inGroup('other', { cache: CACHE }) };
    const since = await installAll(world, sets, SCOPE);
    await pushAndHoldAt(world, 'db-dev', at('v2', applicationsOf(sets)));
    await linger(world);
    expect(since.synced().sort()).toEqual(['alone', 'cache', 'db-dev']);
  }),

  ...ALTERNATING.map((first) =>
    simulatorScenario(`one commit to both sets is one rollout, if ${first} alone notices it`, async (world) => {
      const since = await installAll(world, SHOP, SCOPE);
      await world.commit(V2);
      await world.poll(first);
      await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
      await linger(world);
      expect(await since.phases()).toEqual(['Succeeded']);
    }),
  ),

  faultScenario('a template change to both sets goes in order, though one is generated late', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    const proceed = world.faults.stallGenerators('db');
    await applyAll(world, withParameter(SHOP, 'p2'));
    await untilSays(world.set('web'), 'Preparing', 'db');
    await expectOnly(world, since, []);
    proceed();
    await expectOneByOne(world, since, ALTERNATING, { parameter: 'p2' });
  }),

  simulatorScenario('a failure in one set stops the other, whatever is committed after it', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await push(world, { ...V2, 'web-dev': { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    await pushUnrelated(world);
    await since.ends('Failed', 2);
    await untilSays(world.set('db'), 'Failed', 'web-dev');
    expect(await versions(world, [ALTERNATING])).toEqual(['v2', 'v2', 'v1', 'v1']);
  }),

  simulatorScenario('an action on either set is an action on the group', async (world) => {
    const [db, web] = [world.set('db'), world.set('web')];
    const since = await installAll(world, SHOP, SCOPE);
    await web.apply({ ...SHOP.web, settings: [{}, { approval: true }] });
    await db.act({ action: 'pause' });
    await push(world, V2);
    await expectOnly(world, since, []);
    expect((await web.view()).paused).toBe(true);

    await db.act({ action: 'hold', application: 'web-prod' });
    await web.act({ action: 'resume' });
    await expectOnly(world, since, ALTERNATING.slice(0, 3));
    await web.act({ action: 'release', application: 'web-prod' });
    await expectOnly(world, since, ALTERNATING.slice(0, 3));
    await approve(db);
    await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
  }),

  ...[SCOPE, 'db', 'web'].flatMap((paused) => [
    simulatorScenario(`spec.paused on the WaveScope ${paused} stops the whole group`, async (world) => {
      const since = await installAll(world, SHOP, SCOPE);
      await pushAndHoldAt(world, 'db-dev', V2);
      await world.pause(true, paused);
      await world.release('db-dev');
      await restartBackend(world);
      await expectOnly(world, since, ['db-dev']);
      for (const name of ['db', 'web']) {
        const reason = { message: expect.stringContaining(`WaveScope ${paused}`) };
        expect(await world.set(name).view()).toMatchObject({ paused: true, phase: 'Paused', reason });
      }
      await world.pause(false, paused);
      await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
    }),

    simulatorScenario(`a resume lifts a pause on the WaveScope ${paused}`, async (world) => {
      const since = await installAll(world, SHOP, SCOPE);
      await world.pause(true, paused);
      await push(world, V2);
      await expectOnly(world, since, []);
      await world.set('web').act({ action: 'resume' });
      await expectOneByOne(world, since, ALTERNATING, { version: 'v2' });
    }),
  ]),

  simulatorScenario('a rollback takes both sets back in reverse order, and pauses both', async (world) => {
    const since = await installAll(world, SHOP, SCOPE);
    await push(world, V2);
    await since.ends('Succeeded');
    const back = await follow(world, SCOPE);
    await actOnLatest(world.set('db'), { action: 'rollback' });
    await back.ends('RolledBack');
    await pushUnrelated(world);
    await expectOnly(world, back, ALTERNATING.toReversed());
    await expectOneByOne(world, back, ALTERNATING.toReversed(), { version: 'v1' });
    for (const name of ['db', 'web']) expect((await world.set(name).view()).paused).toBe(true);
  }),
];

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
];
