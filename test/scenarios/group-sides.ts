import { ALL, APART, SHOP, WEB, WEB_V2 } from './group-moves';
import { scenario, simulatorScenario } from './scenario';
import {
  applyAll,
  at,
  DB,
  expectOneByOne,
  expectOnly,
  inGroup,
  installAll,
  untilAllRun,
  untilRolloutsEnd,
  withPolicy,
} from './sets';
import {
  actOnLatest,
  follow,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  untilRuns,
  untilViewIs,
  versions,
} from './steps';

// What becomes of the set that moves, and of those that it leaves or joins.

export const groupSides = [
  scenario('a set that leaves a paused group is paused, and each side is then resumed alone', async (world) => {
    const since = await installAll(world, inGroup({ name: 'shop', sets: 2 }, APART), 'web');
    const web = world.set('web');
    await world.set('db').act({ action: 'pause' });
    await web.apply(WEB);
    await push(world, at('v2', ALL));
    await expectOnly(world, since, []);
    await web.act({ action: 'resume' });
    await since.ends('Succeeded');
    await linger(world);
    expect(since.synced().sort()).toEqual(WEB.waves.flat());
    expect((await world.set('db').view()).paused).toBe(true);
  }),

  simulatorScenario('a group stays paused when the set whose WaveScope paused it leaves', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await world.set('web').pause(true);
    await world.set('web').apply(WEB);
    await push(world, at('v2', ALL));
    await expectOnly(world, since, []);
    await world.set('db').act({ action: 'resume' });
    await expectOnly(world, since, DB.waves.flat());
  }),

  ...(['pause', 'abort', 'rollback'] as const).map((action) =>
    simulatorScenario(`the pause of the action ${action} outlasts one on a set's own WaveScope`, async (world) => {
      await installAll(world, SHOP, 'shop.group');
      const [db, web] = [world.set('db'), world.set('web')];
      await world.hold('db-dev');
      await push(world, at('v2', ALL));
      await untilRuns(world, 'db-dev', { version: 'v2' });
      await web.pause(true);
      await world.release('db-dev');
      await linger(world);
      await actOnLatest(db, { action });
      await linger(world);
      await web.pause(false);
      await pushUnrelated(world);
      await linger(world);
      expect((await db.view()).paused).toBe(true);
      expect(await world.live('db-prod')).toMatchObject({ version: 'v1' });
    }),
  ),

  simulatorScenario("a set that leaves takes along another set's pause that no watch has told of", async (world) => {
    await installAll(world, SHOP, 'shop.group');
    const release = world.faults.holdWatch('WaveScope');
    await world.set('db').pause(true);
    await world.wait(1);
    await world.set('web').apply(WEB);
    await world.wait(5);
    release();
    await linger(world);
    expect((await world.set('web').view()).paused).toBe(true);
  }),

  simulatorScenario('a paused set pauses the group that it joins', async (world) => {
    const since = await installAll(world, { db: SHOP.db, web: WEB }, 'shop.group');
    await world.set('web').pause(true);
    await world.set('web').apply(SHOP.web);
    await push(world, at('v2', ALL));
    await expectOnly(world, since, []);
    await world.set('db').act({ action: 'resume' });
    await expectOnly(world, since, ['db-dev', 'web-dev', 'db-prod', 'web-prod', 'web-spare']);
  }),

  simulatorScenario('a hold that was released in the group does not come back when the set leaves', async (world) => {
    const web = world.set('web');
    await installAll(world, { db: SHOP.db, web: WEB }, 'web');
    await web.act({ action: 'hold', application: 'web-spare' });
    await web.apply(SHOP.web);
    await linger(world);
    await web.act({ action: 'release', application: 'web-spare' });
    await linger(world);
    await web.apply(WEB);
    await push(world, WEB_V2);
    await untilAllRun(world, WEB.waves.flat(), { version: 'v2' });
  }),

  simulatorScenario('a set that comes back to a group brings the marks that it got outside', async (world) => {
    const web = world.set('web');
    await installAll(world, SHOP, 'web');
    await web.apply(WEB);
    world.answer('qa', { status: 400 });
    await push(world, WEB_V2);
    await untilViewIs(web, 'Failed');
    await web.apply(SHOP.web);
    await pushUnrelated(world);
    await linger(world);
    await untilViewIs(world.set('db'), 'Failed');
    expect(await versions(world, WEB.waves)).toEqual(['v2', 'v1', 'v1']);
  }),

  simulatorScenario('a set that has left no longer waits for the others', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await pushAndHoldAt(world, 'db-dev', at('v2', ALL));
    await world.set('web').apply(WEB);
    await expectOnly(world, since, ['db-dev', ...WEB.waves.flat()]);
    expect(await since.phases()).toEqual(['Superseded', 'Running']);
  }),

  simulatorScenario('a set that drops its annotations gets no more syncs, and the group goes on', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await pushAndHoldAt(world, 'db-dev', at('v2', ALL));
    await world.set('web').apply({ ...WEB, managed: false });
    await linger(world);
    await world.release('db-dev');
    await expectOnly(world, since, DB.waves.flat());
    await untilViewIs(world.set('web'), 'Unmanaged');
  }),

  simulatorScenario('a rollback runs to its end before a set leaves, and pauses both sides', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await push(world, at('v2', ALL));
    await since.ends('Succeeded');
    await world.hold('db-prod');
    await actOnLatest(world.set('web'), { action: 'rollback' });
    await untilRuns(world, 'db-prod', { version: 'v1' });
    await world.set('web').apply(WEB);
    await linger(world);
    await world.release('db-prod');
    await since.ends('RolledBack', 2);
    await pushUnrelated(world);
    await linger(world);
    expect(await versions(world, [ALL])).toEqual(ALL.map(() => 'v1'));
    for (const name of ['db', 'web']) expect((await world.set(name).view()).paused).toBe(true);
  }),

  simulatorScenario(
    'a rollout from before a move is not rolled back, and the next goes back to its release',
    async (world) => {
      const web = world.set('web');
      const since = await installAll(world, SHOP, 'web');
      await push(world, WEB_V2);
      await untilAllRun(world, WEB.waves.flat(), { version: 'v2' });
      await untilRolloutsEnd(world, ['web']);
      await web.apply(WEB);
      await linger(world);
      for (const action of ['rollback', 'retry'] as const) {
        await expect(web.act({ action, rollout: 'shop.group-2' })).rejects.toHaveProperty('code');
      }
      expect((await world.set('db').history()).rollouts.map(({ name }) => name)).toContain('shop.group-2');

      await push(world, { 'web-prod': { version: 'v3' } });
      await since.ends('Succeeded');
      const back = await follow(web);
      await actOnLatest(web, { action: 'rollback' });
      await expectOneByOne(world, back, ['web-prod'], { version: 'v2' });
    },
  ),

  simulatorScenario("the group's rollback does not reach a set that has left", async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await push(world, at('v2', ALL));
    await since.ends('Succeeded');
    await world.set('web').apply(WEB);
    await linger(world);
    await actOnLatest(world.set('db'), { action: 'rollback' });
    await since.ends('RolledBack', 2);
    expect(await versions(world, [ALL])).toEqual(['v1', 'v1', 'v2', 'v2', 'v2']);
    expect((await world.set('web').view()).paused).toBe(false);
  }),

  ...['db', 'web'].map((first) =>
    simulatorScenario(`a group keeps its order while it is renamed, ${first} five seconds ahead`, async (world) => {
      const since = await installAll(world, SHOP, 'shop.group');
      const store = inGroup('store', APART);
      await pushAndHoldAt(world, 'db-dev', at('v2', ALL));
      await world.set(first).apply(store[first]);
      await world.wait(5);
      await applyAll(world, store);
      await expectOnly(world, since, ['db-dev']);
      await world.release('db-dev');
      await expectOnly(world, since, ['db-dev', 'web-dev', 'db-prod', 'web-prod', 'web-spare']);
    }),
  ),

  simulatorScenario('in manual mode, what a move has cut short takes a new start', async (world) => {
    const web = world.set('web');
    const since = await installAll(world, SHOP, 'web');
    const manual = withPolicy(WEB, { mode: 'manual' });
    await web.apply(withPolicy(manual, SHOP.web.policy));
    await push(world, WEB_V2);
    await world.hold('web-dev');
    await web.act({ action: 'start' });
    await untilRuns(world, 'web-dev', { version: 'v2' });
    await web.apply(manual);
    await world.release('web-dev');
    await expectOnly(world, since, ['web-dev']);
    await web.act({ action: 'start' });
    await expectOnly(world, since, WEB.waves.flat());
  }),
];
