import type { Fleet, World } from '../support/world';
import { faultScenario, scenario, simulatorScenario } from './scenario';
import { applyAll, at, DB, DB_THEN_WEB, expectOneByOne, expectOnly, installAll } from './sets';
import { untilAllRun, untilSays, WEB, withPolicy } from './sets';
import {
  actOnLatest,
  approve,
  follow,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  untilReasonIs,
} from './steps';
import { type Since, untilGenerated, untilViewIs, versions } from './steps';

// What a dependant makes of each state that the other set can be in.

const DEPENDANT = withPolicy(WEB, { dependsOn: 'db' });
const V2 = at('v2', DB_THEN_WEB);
const WEB_V2 = at('v2', WEB.waves.flat());

/** `db-eu` and `db-us` share its last wave. */
const WIDE: Fleet = { waves: [['db-dev'], ['db-eu', 'db-us']] };
const WIDE_V2 = { ...WEB_V2, ...at('v2', WIDE.waves.flat()) };

const installBoth = (world: World, db = DB) => installAll(world, { db, web: DEPENDANT }, 'web');

async function expectWaiting(world: World) {
  await linger(world);
  await untilSays(world.set('web'), 'Waiting', 'db');
  expect(await versions(world, WEB.waves)).toEqual(['v1', 'v1']);
}

const untilDependantRuns = (world: World) => untilAllRun(world, WEB.waves.flat(), { version: 'v2' });

function expectNoOperationOnDb(since: Since) {
  expect(since.operations().filter(({ ours, application }) => ours && application.startsWith('db'))).toEqual([]);
}

const NOT_OURS: Record<string, Fleet> = {
  'has no annotations': { ...DB, managed: false },
  'is observed': withPolicy(DB, { mode: 'observe' }),
  'has RollingSync': { ...DB, rollingSync: true },
};

export const dependencyStates = [
  ...Object.entries(NOT_OURS).map(([what, db]) =>
    simulatorScenario(
      `one that ${what} is refreshed, never synced, and done once Synced and Healthy`,
      async (world) => {
        const since = await follow(world, 'db');
        await world.commit(at('v1', DB_THEN_WEB));
        await applyAll(world, { db, web: DEPENDANT });
        await untilGenerated(world, DB.waves);
        await expectOnly(world, since, []);
        for (const [name] of DB.waves) await world.syncByHand(name);
        await untilAllRun(world, DB_THEN_WEB, { version: 'v1' });
        await linger(world);

        await world.commit(V2);
        await world.poll('web-dev');
        await expectWaiting(world);
        await world.hold('db-prod');
        for (const [name] of DB.waves) await world.syncByHand(name);
        await expectWaiting(world);
        await world.release('db-prod');
        await untilDependantRuns(world);
        expectNoOperationOnDb(since);
        expect(await since.phases()).toEqual([]);
      },
    ),
  ),

  simulatorScenario('one that auto-syncs, with no annotations, has the commit first', async (world) => {
    const since = await installBoth(world, { ...DB, managed: false, syncPolicy: { automated: {} } });
    await world.commit(V2);
    await world.poll('web-dev');
    await untilDependantRuns(world);
    const proved = { version: 'v2', health: 'Healthy' };
    expect(since.syncs()[0].running).toMatchObject({ 'db-dev': proved, 'db-prod': proved });
    expectNoOperationOnDb(since);
  }),

  simulatorScenario('one with no annotations whose last sync failed is not done, though Synced', async (world) => {
    await installBoth(world);
    await world.set('db').apply({ ...DB, managed: false });
    await push(world, { ...WEB_V2, 'db-prod': { version: 'v2', hook: 'failsOnce' } });
    await world.syncByHand('db-prod');
    await expectWaiting(world);
    expect((await world.application('db-prod')).status.sync.status).toBe('Synced');
    await world.syncByHand('db-prod');
    await untilDependantRuns(world);
  }),

  simulatorScenario('a long wait makes no stream of writes', async (world) => {
    await installBoth(world);
    await world.set('db').apply({ ...DB, managed: false });
    await push(world, V2);
    await expectWaiting(world);
    const writes = await world.writes();
    await world.wait(3600);
    expect(await world.writes()).toBe(writes);
  }),

  simulatorScenario(
    'one that has failed holds the dependant, also against a start, until it is mended',
    async (world) => {
      await installBoth(world);
      await push(world, { ...V2, 'db-prod': { version: 'v2', hook: 'fails' } });
      await expectWaiting(world);
      await pushUnrelated(world);
      await restartBackend(world);
      await world.set('web').act({ action: 'start' });
      await expectWaiting(world);
      await push(world, { 'db-prod': { version: 'v3' } });
      await untilDependantRuns(world);
    },
  ),

  simulatorScenario('one that is Synced and Healthy, but failed its last check, is unproved', async (world) => {
    await installBoth(world, { ...DB, settings: [{}, { after: [{ webhook: 'qa' }] }] });
    world.answer('qa', { status: 400 });
    await push(world, V2);
    await expectWaiting(world);
    await restartBackend(world);
    await expectWaiting(world);
    world.answer('qa', { status: 200 });
    await actOnLatest(world.set('db'), { action: 'retry' });
    await untilDependantRuns(world);
  }),

  simulatorScenario('one that waits for an approval, and then bakes, is not done', async (world) => {
    await installBoth(world);
    await world.set('db').apply({ ...DB, settings: [{}, { approval: true, bake: '10m' }] });
    await push(world, V2);
    await expectWaiting(world);
    await approve(world.set('db'));
    await expectWaiting(world);
    await untilDependantRuns(world);
  }),

  simulatorScenario('one that was rolled back holds the dependant', async (world) => {
    await installBoth(world, withPolicy(DB, { onFailure: 'rollback' }));
    await push(world, { ...V2, 'db-prod': { version: 'v2', hook: 'fails' } });
    await untilAllRun(world, ['db-dev'], { version: 'v2' });
    await untilAllRun(world, DB.waves.flat(), { version: 'v1' });
    await expectWaiting(world);
    await world.set('db').act({ action: 'resume' });
    await expectWaiting(world);
  }),

  simulatorScenario('one that was aborted and resumed holds the dependant', async (world) => {
    await installBoth(world);
    await pushAndHoldAt(world, 'db-dev', V2);
    await actOnLatest(world.set('db'), { action: 'abort' });
    await world.release('db-dev');
    await expectWaiting(world);
    await world.set('db').act({ action: 'resume' });
    await expectWaiting(world);
  }),

  simulatorScenario('a manual one is waited for only while it has a change', async (world) => {
    const since = await installBoth(world);
    await world.set('db').apply(withPolicy(DB, { mode: 'manual' }));
    await world.commit(V2);
    await world.poll('web-dev');
    await expectWaiting(world);
    await world.set('db').act({ action: 'start' });
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v2' });
    await push(world, at('v3', WEB.waves.flat()));
    await untilAllRun(world, WEB.waves.flat(), { version: 'v3' });
  }),

  simulatorScenario('a paused one is waited for only while it has a change', async (world) => {
    await installBoth(world);
    await world.set('db').pause(true);
    await push(world, WEB_V2);
    await untilDependantRuns(world);
    await linger(world);
    const since = await follow(world, 'web');
    await push(world, at('v3', DB_THEN_WEB));
    await expectOnly(world, since, []);
    await world.set('db').pause(false);
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v3' });
  }),

  simulatorScenario('one with a typo holds the dependant while it has a change', async (world) => {
    const since = await installBoth(world);
    await world.set('db').apply({ ...DB, annotations: { syncset: '- matchs: db-dev' } });
    await push(world, V2);
    await expectWaiting(world);
    await world.set('db').apply(DB);
    await expectOneByOne(world, since, DB_THEN_WEB, { version: 'v2' });
  }),

  simulatorScenario('one that is Degraded with no change holds the dependant', async (world) => {
    await installBoth(world);
    await world.setHealth('db-prod', 'Degraded');
    await push(world, WEB_V2);
    await expectWaiting(world);
    await world.setHealth('db-prod', 'Healthy');
    await untilDependantRuns(world);
  }),

  faultScenario('one whose generator fails holds the dependant', async (world) => {
    await installBoth(world);
    world.faults.generatorError('unreachable', 'db');
    await push(world, WEB_V2);
    await expectWaiting(world);
    world.faults.generatorError(undefined);
    await untilDependantRuns(world);
  }),

  simulatorScenario('one that is deleted during the wait is still waited for', async (world) => {
    await installBoth(world);
    await pushAndHoldAt(world, 'db-dev', V2);
    await world.set('db').deleteSet();
    await expectWaiting(world);
  }),

  simulatorScenario('an Application that is left out is nothing to wait for', async (world) => {
    const since = await installBoth(world);
    await world.set('db').apply({ ...withPolicy(DB, { unmatched: 'never' }), rules: [{ applications: ['db-dev'] }] });
    await world.setHealth('db-prod', 'Degraded');
    await push(world, V2);
    await expectOneByOne(world, since, ['db-dev', 'web-dev', 'web-prod'], { version: 'v2' });
  }),

  simulatorScenario('an Application that was skipped is nothing to wait for', async (world) => {
    await installBoth(world, WIDE);
    await pushAndHoldAt(world, 'db-us', WIDE_V2);
    await expectWaiting(world);
    await actOnLatest(world.set('db'), { action: 'skip', application: 'db-us' });
    await untilDependantRuns(world);
  }),

  ...Object.entries({
    held: (db: World) => db.act({ action: 'hold', application: 'db-us' }),
    deferred: (db: World) =>
      db.apply({
        ...withPolicy(WIDE, { defer: { selector: { matchLabels: { drained: 'yes' } } } }),
        labels: { 'db-us': { drained: 'yes' } },
      }),
  }).flatMap(([state, setAside]) => [
    simulatorScenario(`a ${state} Application with no change is nothing to wait for, even Degraded`, async (world) => {
      const since = await installBoth(world, WIDE);
      await setAside(world.set('db'));
      await world.setHealth('db-us', 'Degraded');
      await push(world, WEB_V2);
      await expectOneByOne(world, since, WEB.waves.flat(), { version: 'v2' });
    }),

    simulatorScenario(
      `a ${state} Application with a change is waited for until its set succeeds without it`,
      async (world) => {
        await installBoth(world, WIDE);
        await setAside(world.set('db'));
        await push(world, { ...WEB_V2, ...at('v2', ['db-us']) });
        await expectWaiting(world);
        await push(world, WIDE_V2);
        await untilDependantRuns(world);
        expect(await versions(world, WIDE.waves)).toEqual(['v2', 'v2', 'v1']);
        await push(world, at('v3', ['db-us', ...WEB.waves.flat()]));
        if (state === 'held') {
          await untilSays(world.set('web'), 'Waiting', 'db', 'held');
          await world.set('db').act({ action: 'start' });
        }
        await untilAllRun(world, WEB.waves.flat(), { version: 'v3' });
      },
    ),
  ]),

  scenario('a held Application is not excused from a change that came after the rollout without it', async (world) => {
    const db = world.set('db');
    await installBoth(world, WIDE);
    await db.act({ action: 'hold', application: 'db-us' });
    const since = await follow(world, 'db');
    await push(world, at('v2', ['db-dev']));
    await since.ends('Succeeded');
    await world.commit({ ...WEB_V2, ...at('v2', ['db-us']) });
    await world.poll('web-dev');
    await untilReasonIs(world.set('web'), 'DependencyPending');
    await expectWaiting(world);
    await db.act({ action: 'release', application: 'db-us' });
    await untilDependantRuns(world);
  }),

  simulatorScenario('nor is a whole wave that is held', async (world) => {
    await installBoth(world);
    await world.set('db').act({ action: 'hold', application: 'db-prod' });
    await push(world, V2);
    await untilViewIs(world.set('db'), 'Incomplete');
    await expectWaiting(world);
  }),

  simulatorScenario('an Application that failed within maxFailures is unproved, until it is held', async (world) => {
    const db = world.set('db');
    await installBoth(world, { ...WIDE, settings: [{}, { maxFailures: 1 }] });
    await push(world, { ...WIDE_V2, 'db-us': { version: 'v2', hook: 'fails' } });
    await expectWaiting(world);
    await untilViewIs(db, 'Succeeded');
    await db.act({ action: 'hold', application: 'db-us' });
    await db.act({ action: 'start' });
    await untilDependantRuns(world);
  }),

  simulatorScenario('drift from the released revisions is no pending change', async (world) => {
    const since = await installAll(world, { db: DB, web: { ...DEPENDANT, sources: 'valuesRef' } }, 'web');
    await world.drift('db-prod', 'edited');
    await world.commitValue('new');
    await world.poll();
    await expectOneByOne(world, since, WEB.waves.flat(), { value: 'new' });
    expect((await world.live('db-prod')).version).toBe('edited');
  }),

  simulatorScenario('leftovers that nothing is to prune are no pending change', async (world) => {
    await installBoth(world);
    await push(world, { 'db-prod': { version: 'v1', extra: true } });
    await untilAllRun(world, ['db-prod'], { extra: true });
    await linger(world);
    const since = await follow(world, 'web');
    await push(world, { ...WEB_V2, 'db-prod': { version: 'v1' } });
    await expectOneByOne(world, since, WEB.waves.flat(), { version: 'v2' });
    expect((await world.application('db-prod')).status.sync.status).toBe('OutOfSync');
  }),
];
