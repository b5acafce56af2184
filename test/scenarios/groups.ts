import type { Fleet } from '../support/world';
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
  untilSays,
  WEB,
  withParameter,
} from './sets';
import {
  actOnLatest,
  approve,
  follow,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  versions,
  wavesShown,
} from './steps';

export const SCOPE = 'shop.group';
export const SHOP = inGroup({ name: 'shop', sets: 2 }, { web: WEB, db: DB });
export const CACHE: Fleet = { waves: [['cache']], weights: [0] };
const V2 = at('v2', ALTERNATING);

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
        const reason = {
          message: expect.stringContaining(paused === 'shop.group' ? 'is paused.' : `by the WaveScope ${paused}`),
        };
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
