import { expectNoMixedPlan } from './between-rollouts';
import { drain, drainable } from './deferral';
import { faultScenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  follow,
  install,
  installThen,
  installWithShortTimeout,
  linger,
  push,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilRuns,
  versions,
} from './steps';

const syncOf = (application: string) => (write) => write.purpose === 'sync' && write.name === application;

async function parametersInSpecs(world): Promise<string[]> {
  const applications = await Promise.all(THREE_WAVES.map(([name]) => world.application(name)));
  return applications.map(({ spec }) => /"(p\d)"/.exec(JSON.stringify(spec))[1]);
}

export const faults = [
  faultScenario('case 3: nothing starts while a slow controller is still writing the specs', async (world) => {
    const since = await install(world, { waves: THREE_WAVES, parameter: 'p1' });
    world.faults.pace({ setPatch: 20_000, compare: 3000 });
    world.faults.patchOrder(['prod', 'stage', 'dev']);
    await world.apply({ waves: THREE_WAVES, parameter: 'p2' });
    await world.until('every spec is written', async () => !(await parametersInSpecs(world)).includes('p1'), 120);
    expect(since.synced()).toEqual([]);
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'stage', 'prod']);
    expectInOrder(since.syncs(), THREE_WAVES, { parameter: 'p2' });
  }),

  faultScenario('case 3: a failing generator is waited for, and named', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    world.faults.generatorError('the inventory is down');
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await linger(world);
    expect(since.synced()).toEqual([]);
    expect((await world.view()).reason.message).toContain('the inventory is down');

    world.faults.generatorError(undefined);
    await world.poll();
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  ...[{ cacheLag: 3000 }, { compare: 3000 }].map((pace) =>
    faultScenario(
      `case 4: health that lags behind the operation passes nothing (${Object.keys(pace)})`,
      async (world) => {
        const since = await install(world, { waves: TWO_WAVES, policy: { timeout: '40s' } });
        world.faults.pace(pace);
        await push(world, { dev: { version: 'v2', fate: 'degrades' }, prod: { version: 'v2' } });
        expect((await since.ends('Failed')).message).toContain('Degraded');
        expect(since.synced()).toEqual(['dev']);
      },
    ),
  ),

  faultScenario('a Synced from before the last sync does not pass for the next rollout', async (world) => {
    const waves = [['dev']];
    const since = await installThen(world, { waves, policy: { mode: 'manual', waitFor: 'applied' } });
    await push(world, { dev: { version: 'v2' } });
    await world.act({ action: 'start' });
    await since.ends('Succeeded');
    await linger(world);
    world.faults.pace({ cacheLag: 4000 });
    await world.act({ action: 'start', exact: true, revision: since.r1 });
    await since.ends('Succeeded', 2);
    await world.act({ action: 'start' });
    await since.ends('Succeeded', 3);
    expect((await world.live('dev')).version).toBe('v2');
  }),

  faultScenario('a difference that is seen just after the sync of a drained member does not last', async (world) => {
    const fleet = drainable(TWO_WAVES, { timeout: '5m', onNewChange: 'finish' });
    const since = await install(world, fleet);
    world.faults.pace({ cacheLag: 4000, queue: 1000 });
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await world.until('dev is sent a sync', () => since.syncs().length > 0);
    await drain(world, 'dev');
    await untilRuns(world, 'dev', { version: 'v2' });
    await world.wait(2);
    await push(world, { dev: { version: 'v3' } });
    await world.wait(5);
    await world.labelCluster('dev', { drained: null });
    await since.ends('Succeeded');
  }),

  faultScenario('the health of a cache that lags by a minute lets no later wave sync', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { mode: 'manual' } });
    const revision = await world.commit({ dev: { version: 'v2', fate: 'degrades' }, prod: { version: 'v2' } });
    await push(world, everywhere(TWO_WAVES, { version: 'v1' }));
    world.faults.pace({ cacheLag: 60_000 });
    await world.act({ action: 'start', exact: true, revision });
    await since.ends('Failed');
    expect(since.synced()).toEqual(['dev']);
  }),

  faultScenario('nor does it make the last wave a success', async (world) => {
    const since = await installThen(world, { waves: [['prod']], policy: { mode: 'manual' } });
    const revision = await world.commit({ prod: { version: 'v2', fate: 'degrades' } });
    await push(world, { prod: { version: 'v1' } });
    world.faults.pace({ cacheLag: 60_000 });
    await world.act({ action: 'start', exact: true, revision });
    await since.ends('Failed');
  }),

  faultScenario('case 5: a sync that Argo CD has not started holds its slot, across a restart too', async (world) => {
    const waves = [['east', 'west']];
    const since = await install(world, { waves, policy: { maxParallel: 1 } });
    world.faults.pace({ queue: 20_000 });
    world.faults.network({ watchLag: { Application: 2000 } });
    await push(world, everywhere(waves, { version: 'v2' }));
    await world.until('east is sent a sync', () => since.syncs().length > 0);
    await restartBackend(world);
    await world.wait(15);
    expect(since.synced()).toEqual(['east']);
    await since.ends('Succeeded');
    expectInOrder(since.syncs(), [['east'], ['west']], { version: 'v2' });
    expect(since.synced()).toEqual(['east', 'west']);
  }),

  faultScenario('case 11: an operation of which the watch shows no step is recognised by its id', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    world.faults.network({ watchLag: { Application: 2000 } });
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await world.until('dev is sent a sync', () => since.syncs().length > 0);
    const release = world.faults.holdWatch('Application');
    await untilOperationEnds(world, 'dev');
    await untilRuns(world, 'dev', { version: 'v2', health: 'Healthy' });
    release({ relist: true });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  faultScenario('case 11: a sync whose reply is lost is not sent again', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    world.faults.loseReplies(2, (write) => write.purpose === 'sync');
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  faultScenario('a sync that never reaches the API server is sent again', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    world.faults.failRequests(2, syncOf('dev'));
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  faultScenario('case 15: a request that Argo CD overlooks does not stall the rollout', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.commit(everywhere(TWO_WAVES, { version: 'v2' }));
    world.faults.overlook('dev');
    await world.poll('prod');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  ...[60_000, -60_000].map((clockOffset) =>
    faultScenario(
      `case 30: no verdict changes when the clock of Argo CD is ${clockOffset / 1000} s off`,
      async (world) => {
        world.faults.pace({ clockOffset });
        const since = await installWithShortTimeout(world, { waves: TWO_WAVES });
        await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
        await since.ends('Succeeded');
        expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });

        await push(world, { dev: { version: 'v3', fate: 'degrades' }, prod: { version: 'v3' } });
        const { message, startedAt, endedAt } = await since.ends('Failed', 2);
        expect(message).toContain('Degraded');
        const seconds = (Date.parse(endedAt) - Date.parse(startedAt)) / 1000;
        expect(seconds).toBeGreaterThanOrEqual(6);
        expect(seconds).toBeLessThan(15);
        expect(since.synced()).toEqual(['dev', 'prod', 'dev']);
      },
    ),
  ),

  ...[
    ['prod', 'stage', 'dev'],
    ['dev', 'stage', 'prod'],
  ].map((order) =>
    faultScenario(
      `case 39: a second edit, half written from ${order[0]} on, is not mixed with the first`,
      async (world) => {
        const since = await install(world, { waves: THREE_WAVES, parameter: 'p1' });
        world.faults.pace({ setPatch: 5000 });
        world.faults.patchOrder(order);
        await world.apply({ waves: THREE_WAVES, parameter: 'p2' });
        await world.until('the first edit is half written', async () =>
          (await parametersInSpecs(world)).includes('p2'),
        );
        await world.apply({ waves: THREE_WAVES, parameter: 'p3' });
        await untilRuns(world, 'prod', { parameter: 'p3', health: 'Healthy' });
        expectNoMixedPlan(since.syncs(), THREE_WAVES);
        await world.until('the last rollout succeeds', async () => (await since.phases()).at(-1) === 'Succeeded');
      },
    ),
  ),

  ...[
    { where: 'at the pin', phase: 'Succeeded', after: ['v2', 'v2'], synced: ['dev', 'prod'] },
    { where: 'at the old commit', phase: 'Waiting', after: ['v1', 'v1'], synced: ['dev'] },
  ].map(({ where, phase, after, synced }) =>
    faultScenario(
      `case 40: a crash right after our sync, then one by hand ${where}, sends no second`,
      async (world) => {
        const since = await install(world, { waves: TWO_WAVES });
        world.faults.crashAfter(syncOf('dev'));
        await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
        await world.until('the backend has crashed', () => !world.faults.isBackendUp());
        await untilOperationEnds(world, 'dev');
        await world.syncByHand('dev', phase === 'Waiting' ? since.r1 : undefined);
        await untilOperationEnds(world, 'dev');
        await world.startBackend();
        await since.reaches(phase);
        await linger(world);
        expect(since.synced()).toEqual(synced);
        expect(await versions(world, TWO_WAVES)).toEqual(after);
      },
    ),
  ),

  faultScenario('a crash after any one write repeats no sync and loses none', async (world) => {
    await install(world, { waves: TWO_WAVES });
    for (let round = 1, crashed = true; crashed; round++) {
      const since = await follow(world);
      const version = `v${round + 1}`;
      let writes = 0;
      world.faults.crashAfter(() => ++writes === round);
      await push(world, everywhere(TWO_WAVES, { version }));
      await world.until(
        'a crash or the end',
        async () => !world.faults.isBackendUp() || (await since.phases())[0] === 'Succeeded',
      );
      crashed = !world.faults.isBackendUp();
      if (crashed) await world.startBackend();
      else expect(round).toBeGreaterThan(5);
      await since.ends('Succeeded');
      expect(since.synced()).toEqual(['dev', 'prod']);
      expectInOrder(since.syncs(), TWO_WAVES, { version });
    }
  }),

  faultScenario('a commit that comes while a rollout finds nothing new is not dismissed with it', async (world) => {
    const waves = [['a', 'b', 'c']];
    const since = await installThen(world, { waves, rules: [{ maxTargets: 1 }, {}] });
    world.faults.pace({ queue: 1000, setPass: 2000 });
    await push(world, everywhere(waves, { version: 'v2' }));
    await since.reaches('Preparing');
    await world.reset(since.r1);
    await world.until('the pins are taken', async () => (await world.view()).reason.code === 'Comparing');
    await push(world, everywhere(waves, { version: 'v3' }));
    expect((await since.ends('Superseded')).reason).toBe('NothingNew');
    await untilRuns(world, 'c', { version: 'v3' });
  }),
];
