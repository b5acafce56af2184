import { PAIR, V1, V2, WEB_ALONE } from './dependencies';
import { faultScenario, scenario, simulatorScenario } from './scenario';
import {
  applyAll,
  at,
  DB,
  DB_THEN_WEB,
  expectOneByOne,
  expectOnly,
  installAll,
  untilAllRun,
  untilSays,
  WEB,
  withPolicy,
} from './sets';
import {
  actOnLatest,
  follow,
  linger,
  push,
  pushAndHoldAt,
  restartBackend,
  untilRuns,
  untilViewIs,
  versions,
} from './steps';

// Which change a dependant takes, and when, as commits race with Argo CD's noticing them.

export const dependencyChanges = [
  simulatorScenario(
    "an error in a dependency's annotations does not end the wait for what that depends on",
    async (world) => {
      const sets = {
        db: { waves: [['db']] },
        api: { waves: [['api']], policy: { dependsOn: ['db'] } },
        web: { waves: [['web']], policy: { dependsOn: ['api'] } },
      };
      await world.commit({ db: { version: 'v1' }, api: { version: 'v1' }, web: { version: 'v1' } });
      for (const [name, fleet] of Object.entries(sets)) await world.set(name).apply(fleet);
      await untilViewIs(world.set('web'), 'Succeeded');
      await world.set('db').apply({ ...sets.db, policy: { group: 'core' }, weights: [2] });
      await world.set('api').apply({ ...sets.api, policy: { group: 'core', dependsOn: ['db'] } });
      await untilViewIs(world.set('api'), 'Invalid');
      await push(world, { db: { version: 'v2' }, web: { version: 'v2' } });
      await linger(world);
      expect((await world.live('web')).version).toBe('v1');
    },
  ),

  ...DB_THEN_WEB.map((first) =>
    (first === 'web-dev' ? scenario : simulatorScenario)(
      `one commit to both goes in order, if ${first} notices it first`,
      async (world) => {
        const since = await installAll(world, PAIR, 'web');
        await world.commit(V2);
        await world.poll(first);
        await untilRuns(world, 'db-dev', { version: 'v2' });
        await world.poll('web-prod');
        await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v2' });
      },
    ),
  ),

  simulatorScenario(
    'a commit to the last wave of the dependency, which nothing has noticed, goes first',
    async (world) => {
      const since = await installAll(world, PAIR, 'web');
      await world.commit(at('v2', ['db-prod', ...WEB_ALONE]));
      await world.poll('web-dev');
      await untilAllRun(world, WEB_ALONE, { version: 'v2' });
      expect(since.synced()).toEqual(['db-dev', 'db-prod', ...WEB_ALONE]);
      expect(since.syncs()[2].running['db-prod']).toMatchObject({ version: 'v2', health: 'Healthy' });
    },
  ),

  simulatorScenario('a second commit to both, during the wait, reaches the dependency first too', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await pushAndHoldAt(world, 'db-prod', V2);
    await untilSays(world.set('web'), 'Waiting', 'db');
    await world.commit(at('v3', DB_THEN_WEB));
    await world.release('db-prod');
    await untilAllRun(world, DB_THEN_WEB, { version: 'v3' });
    expect(since.synced()).toEqual(['db-dev', 'db-prod', ...DB_THEN_WEB]);
  }),

  ...[0, 0.1, 0.2, 0.3, 0.4, 0.5].map((seconds) =>
    simulatorScenario(
      `a commit to both that is reverted after ${seconds} s never reaches the dependant alone`,
      async (world) => {
        const since = await installAll(world, PAIR, 'web');
        await world.commit(V2);
        await world.poll('web-dev');
        await world.wait(seconds);
        await world.commit(V1);
        await linger(world);
        const ahead = since
          .syncs()
          .filter(({ application, running }) => application === 'web-dev' && running['db-prod'].version === 'v1');
        expect(ahead.filter(({ running }) => running['web-dev'].version === 'v1')).toEqual([]);
        await world.poll();
        await linger(world);
        expect(await versions(world, [DB_THEN_WEB])).toEqual(['v1', 'v1', 'v1', 'v1']);
      },
    ),
  ),

  faultScenario('a template change to both goes in order, though the dependency is generated late', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    const proceed = world.faults.stallGenerators('db');
    await applyAll(world, { web: { ...PAIR.web, parameter: 'p2' }, db: { ...DB, parameter: 'p2' } });
    await expectOnly(world, since, []);
    proceed();
    await expectOneByOne(world, since, DB_THEN_WEB, { parameter: 'p2' });
  }),

  faultScenario('a pass over the dependency that began before its change does not speak for it', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await linger(world);
    world.faults.pace({ setPatch: 5000 });
    await world.commit(at('v2', WEB_ALONE));
    await world.poll('web-dev');
    await world.wait(3);
    world.faults.stallGenerators('db')();
    await world.wait(1);
    // That pass has begun. The next one comes only well after it.
    world.faults.pace({ setPass: 10_000 });
    await world.set('db').apply({ ...DB, parameter: 'p2' });
    await world.until('all are synced', () => since.synced().length === DB_THEN_WEB.length);
    expect(since.synced()).toEqual(DB_THEN_WEB);
  }),

  simulatorScenario('a commit to one of them syncs that one alone', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await push(world, at('v2', DB.waves.flat()));
    await expectOnly(world, since, DB.waves.flat());
    expect(await since.phases()).toEqual([]);
    await push(world, at('v2', WEB_ALONE));
    await expectOnly(world, since, DB_THEN_WEB);
  }),

  simulatorScenario('a revert that comes before the dependency is asked is what the dependant gets', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    const isAsked = async () => (await world.set('web').view()).reason.code === 'DependencyGenerating';
    await world.commit(V2);
    await world.poll('web-dev');
    await world.until('the dependency is asked', isAsked);
    const revert = await world.commit(at('v1', DB.waves.flat()));
    await world.until('web-prod is synced', () => since.synced().includes('web-prod'));
    expect(since.sent()).toEqual(WEB_ALONE.map((name) => [name, revert]));
  }),

  ...[2, 0.5, 0.05].map((seconds) =>
    simulatorScenario(`an unrelated commit every ${seconds} s does not starve the dependant`, async (world) => {
      const since = await installAll(world, PAIR, 'web');
      await push(world, V2);
      const limit = world.now() + 60_000;
      while (world.now() < limit && !since.synced().includes('web-prod')) {
        await world.commitUnrelated();
        // A poll takes longer than the shortest interval, in which the head moves between any two looks.
        if (seconds >= 0.5) await world.poll();
        await world.wait(seconds);
      }
      expect(since.synced()).toEqual(DB_THEN_WEB);
    }),
  ),

  simulatorScenario('a start at a revision waits for the other set, and keeps that revision', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await world.set('web').apply(withPolicy(PAIR.web, { mode: 'manual' }));
    const revision = await pushAndHoldAt(world, 'db-dev', V2);
    await push(world, at('v3', WEB_ALONE));
    await world.set('web').act({ action: 'start', exact: true, revision });
    await expectOnly(world, since, ['db-dev']);
    await restartBackend(world);
    await world.release('db-dev');
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v2' });
  }),

  simulatorScenario('a retry waits for a change that the other set has got since', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await push(world, { ...at('v2', WEB_ALONE), 'web-dev': { version: 'v2', hook: 'failsOnce' } });
    await since.ends('Failed');
    await world.commit(at('v2', DB.waves.flat()));
    const retried = await follow(world, 'web');
    await actOnLatest(world.set('web'), { action: 'retry' });
    await untilAllRun(world, DB_THEN_WEB, { version: 'v2' });
    expect(retried.synced()).toEqual(DB_THEN_WEB);
  }),

  simulatorScenario('a start without a revision takes what is current when the wait ends', async (world) => {
    const since = await installAll(world, PAIR, 'web');
    await world.set('web').apply(withPolicy(PAIR.web, { mode: 'manual' }));
    await pushAndHoldAt(world, 'db-dev', V2);
    await world.set('web').act({ action: 'start' });
    await expectOnly(world, since, ['db-dev']);
    await world.commit(at('v3', WEB_ALONE));
    await world.release('db-dev');
    await expectOnly(world, since, DB_THEN_WEB);
    expect(await versions(world, WEB.waves)).toEqual(['v3', 'v3']);
  }),
];
