import type { Fleet, World } from '../support/world';
import { faultScenario, simulatorScenario } from './scenario';
import { at, DB, DB_THEN_WEB, expectOnly, inGroup, installAll, untilAllRun, untilSays, WEB, withPolicy } from './sets';
import { actOnLatest, follow, linger, push, untilRuns, versions } from './steps';

// Ways in which one set could stand in for another, or a change could slip past a set that is not at its best.

const PAIR = { name: 'shop', sets: 2 };
const V2 = at('v2', DB_THEN_WEB);
const only = (application: string, weight = 1): Fleet => ({ waves: [[application]], weights: [weight] });
const sideBySide = (policy = {}) =>
  inGroup(PAIR, { db: withPolicy({ ...DB, weights: [1, 2] }, policy), web: { ...WEB, weights: [1, 2] } });

async function expectRunning(world: World, expected: Record<string, string>) {
  await linger(world);
  expect(await versions(world, [Object.keys(expected)])).toEqual(Object.values(expected));
}

export const groupProof = [
  simulatorScenario("one set's pass proves nothing for another whose canary is held", async (world) => {
    await installAll(world, sideBySide(), 'shop.group');
    await world.set('web').act({ action: 'hold', application: 'web-dev' });
    await push(world, V2);
    await expectRunning(world, { 'db-dev': 'v2', 'web-prod': 'v1' });
    await untilSays(world.set('web'), 'Waiting', 'web-dev', 'held');
    await world.set('web').act({ action: 'release', application: 'web-dev' });
    await untilAllRun(world, DB_THEN_WEB, { version: 'v2' });
  }),

  simulatorScenario("nor for one whose canary has failed within the wave's budget", async (world) => {
    await installAll(world, sideBySide({ maxFailures: 1, timeout: '30s' }), 'shop.group');
    await push(world, { ...V2, 'web-dev': { version: 'v2', fate: 'degrades' } });
    await expectRunning(world, { 'db-dev': 'v2', 'web-prod': 'v1' });
    await untilSays(world.set('web'), 'Waiting', 'web-dev', 'failed');
  }),

  simulatorScenario('a set with no later wave needs no proof of its own', async (world) => {
    await installAll(world, inGroup(PAIR, { db: { ...DB, weights: [1, 2] }, web: only('web') }), 'shop.group');
    await world.set('web').act({ action: 'hold', application: 'web' });
    await push(world, at('v2', ['db-dev', 'db-prod', 'web']));
    await expectRunning(world, { 'db-prod': 'v2', web: 'v1' });
  }),

  simulatorScenario('a retry does not take a set that has joined back to the old pins', async (world) => {
    const since = await installAll(world, { ...inGroup('shop', { web: WEB }), db: DB }, 'shop.group');
    await push(world, { 'web-dev': { version: 'v2', hook: 'failsOnce' }, 'web-prod': { version: 'v2' } });
    await since.ends('Failed');
    await world.commit(at('v3', DB.waves.flat()));
    await world.poll(...DB.waves.flat());
    await untilAllRun(world, DB.waves.flat(), { version: 'v3' });
    await world.wait(5);
    await world.set('db').apply(withPolicy(DB, { group: 'shop' }));
    await world.wait(20);

    const joined = await follow(world, 'shop.group');
    await expect(actOnLatest(world.set('web'), { action: 'retry' })).rejects.toThrow('db has joined');
    await world.set('web').act({ action: 'start' });
    await untilRuns(world, 'web-prod', { version: 'v2' });
    await expectOnly(world, joined, WEB.waves.flat());
  }),

  simulatorScenario('with `sets`, a set that is deleted before it has passed is waited for', async (world) => {
    const sets = inGroup(PAIR, { dev: only('dev', 1), prod: only('prod', 2) });
    await installAll(world, sets, 'shop.group');
    await push(world, { dev: { version: 'v2', fate: 'hangs' }, prod: { version: 'v2' } });
    await untilRuns(world, 'dev', { version: 'v2' });
    await world.set('dev').deleteSet();
    await expectRunning(world, { prod: 'v1' });
    await untilSays(world.set('prod'), 'Waiting', 'shop', '2');
    await world.set('dev').apply(sets.dev);
    await expectRunning(world, { prod: 'v1' });
    await push(world, at('v3', ['dev', 'prod']));
    await untilAllRun(world, ['dev', 'prod'], { version: 'v3' });
  }),

  simulatorScenario('a group that its last set leaves does not say that the set was deleted', async (world) => {
    const since = await follow(world, 'shop.group');
    await world.commit(at('v1', DB.waves.flat()));
    await world.set('db').apply(withPolicy(DB, { group: PAIR }));
    await since.reaches('Waiting');
    await world.set('db').apply(DB);
    expect((await since.ends('Aborted')).message).toBe('The group has no set left.');
  }),

  simulatorScenario('a group says so while it waits for a set that is on its way', async (world) => {
    await installAll(world, { ...inGroup('shop', { web: WEB }), db: DB }, 'shop.group');
    await push(world, at('v2', DB.waves.flat()));
    await linger(world);
    await world.hold('db-prod');
    await actOnLatest(world.set('db'), { action: 'rollback' });
    await world.wait(10);
    await world.set('db').apply(withPolicy(DB, { group: 'shop' }));
    await untilSays(world.set('web'), 'Waiting', 'db', 'join');
  }),

  simulatorScenario("a set that joins to be observed does not end the group's rollback", async (world) => {
    const since = await installAll(world, inGroup('shop', { web: WEB }), 'shop.group');
    await push(world, { ...at('v2', WEB.waves.flat()), ...at('v1', DB.waves.flat()) });
    await since.ends('Succeeded');
    await world.hold('web-prod');
    await actOnLatest(world.set('web'), { action: 'rollback' });
    await world.wait(10);
    await world.set('db').apply(withPolicy(DB, { group: 'shop', mode: 'observe' }));
    await world.wait(10);
    await world.release('web-prod');
    await since.ends('RolledBack', 2);
    await expectOnly(world, since, ['web-dev', 'web-prod', 'web-prod', 'web-dev']);
    await untilSays(world.set('web'), 'Observing', 'db');
  }),

  simulatorScenario('a hold that was released elsewhere does not come back with its set', async (world) => {
    const sets = inGroup('shop', { db: DB, web: WEB });
    await installAll(world, sets, 'shop.group');
    await world.set('db').act({ action: 'hold', application: 'db-prod' });
    await world.set('db').apply(DB);
    await world.wait(20);
    await world.set('db').act({ action: 'release', application: 'db-prod' });
    await world.set('db').apply(sets.db);
    await push(world, V2);
    await untilAllRun(world, DB_THEN_WEB, { version: 'v2' });
  }),

  simulatorScenario('a typo in the middle of a chain does not cut it', async (world) => {
    const b = withPolicy(only('b'), { dependsOn: 'c' });
    await installAll(world, { c: only('c'), b, a: withPolicy(only('a'), { dependsOn: 'b' }) }, 'a');
    await world.set('b').apply({ ...b, annotations: { syncset: '- matchs: b', policy: 'dependsOn: c' } });
    await world.wait(5);
    await push(world, { c: { version: 'v2', fate: 'hangs' }, a: { version: 'v2' } });
    await expectRunning(world, { c: 'v2', a: 'v1' });
    await untilSays(world.set('a'), 'Waiting', 'b', 'mended');
  }),

  ...['infra', 'web'].map((first) =>
    simulatorScenario(
      `a dependency in a group includes the waves before it, if ${first} is noticed first`,
      async (world) => {
        const group = inGroup(PAIR, { infra: withPolicy(only('infra', 1), { timeout: '60s' }), db: only('db', 2) });
        await installAll(world, { ...group, web: withPolicy(only('web'), { dependsOn: 'db' }) }, 'web');
        await world.commit({ infra: { version: 'v2', fate: 'hangs' }, web: { version: 'v2' } });
        await world.poll(first);
        await world.wait(3);
        await world.poll('web');
        await expectRunning(world, { infra: 'v2', web: 'v1' });
        await push(world, at('v3', ['infra']));
        await untilRuns(world, 'web', { version: 'v2' });
      },
    ),
  ),

  faultScenario(
    "a commit that is replaced during a long wait for another set's generator is not deployed",
    async (world) => {
      await world.publishChart('1.0.0', { version: 'v1' });
      await world.commitValue('one');
      await world.set('db').apply({ ...only('db'), sources: 'chartRange' });
      const since = await installAll(world, { web: withPolicy(WEB, { dependsOn: 'db' }) }, 'web');
      world.faults.generatorError('the plugin is down', 'db');
      await push(world, at('v2', WEB.waves.flat()));
      await linger(world);
      const fix = await push(world, at('v3', WEB.waves.flat()));
      world.faults.generatorError(undefined, 'db');
      await untilAllRun(world, WEB.waves.flat(), { version: 'v3' });
      expect(since.sent()).toEqual(WEB.waves.flat().map((name) => [name, fix]));
    },
  ),

  simulatorScenario('a dependant says that Argo CD ignores an Application of the other set', async (world) => {
    const db = { waves: [['db-a', 'db-b']] };
    await installAll(world, { db, web: withPolicy(only('web'), { dependsOn: 'db' }) }, 'web');
    await world.set('db').apply({ ...db, skipReconcile: ['db-b'] });
    await world.wait(20);
    await world.commit(at('v2', ['web']));
    await world.poll('web');
    await untilSays(world.set('web'), 'Waiting', 'db', 'skip-reconcile');
  }),
];
