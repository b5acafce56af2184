import { faultScenario, scenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  follow,
  install,
  installWithShortTimeout,
  linger,
  push,
  pushAndHoldAt,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
  untilRuns,
  versions,
} from './steps';

/** The ApplicationSet controller writes specs in name order, so here the last wave's comes first. */
export const AGAINST_NAME_ORDER = [['west'], ['north'], ['east']];

const POLL_ORDERS = [
  ['dev', 'stage', 'prod'],
  ['dev', 'prod', 'stage'],
  ['stage', 'dev', 'prod'],
  ['stage', 'prod', 'dev'],
  ['prod', 'dev', 'stage'],
  ['prod', 'stage', 'dev'],
];

export const staleStatus = [
  ...[0, -3_600_000, 3_600_000].map((clockOffset) =>
    faultScenario(
      `a refresh whose status was not written proves nothing, with Argo CD's clock off by ${clockOffset} ms`,
      async (world) => {
        world.faults.pace({ clockOffset, writesStatusApart: true });
        const since = await install(world, { waves: TWO_WAVES });
        await linger(world);
        // Its status goes on saying Synced and Healthy, at the old commit.
        for (const name of TWO_WAVES.flat()) world.faults.loseStatus(name);
        const r2 = await world.commit(everywhere(TWO_WAVES, { version: 'v2' }));
        const writes = await world.writes();
        await world.act({ action: 'start' });
        await world.wait(60);
        expect(await since.phases()).toEqual(['Preparing']);
        expect((await world.writes()) - writes).toBeLessThan(40);

        for (const name of TWO_WAVES.flat()) world.faults.loseStatus(name, false);
        await since.ends('Succeeded');
        expect(since.sent()).toEqual([
          ['dev', r2],
          ['prod', r2],
        ]);
      },
    ),
  ),

  ...Object.entries({ 'is under way': 0, 'has just ended': 500 }).map(([when, lead]) =>
    faultScenario(`a lost status is not mistaken for that of a comparison which ${when}`, async (world) => {
      world.faults.pace({ writesStatusApart: true, compare: 400 });
      const since = await install(world, { waves: TWO_WAVES });
      await linger(world);
      for (const name of TWO_WAVES.flat()) world.faults.loseStatus(name);
      for (const name of TWO_WAVES.flat()) world.faults.beginPoll(name);
      await world.wait((50 + lead) / 1000);
      const r2 = await world.commit(everywhere(TWO_WAVES, { version: 'v2' }));
      await world.act({ action: 'start' });
      await world.wait(60);
      expect(await since.phases()).toEqual(['Preparing']);

      for (const name of TWO_WAVES.flat()) world.faults.loseStatus(name, false);
      await since.ends('Succeeded');
      expect(since.sent()).toEqual([
        ['dev', r2],
        ['prod', r2],
      ]);
    }),
  ),

  scenario('case 1: when only the last wave has seen a commit, the first still gets it first', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const r2 = await world.commit(everywhere(TWO_WAVES, { version: 'v2' }));
    await world.poll('prod');
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['prod', r2],
    ]);
    expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
  }),

  scenario('case 1: a middle wave that has not seen the commit is not taken as unchanged', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    await world.commit({ stage: { version: 'v2' }, prod: { version: 'v2' } });
    await world.poll('prod');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'stage', 'prod']);
    expect(since.syncs()[2].running.stage).toMatchObject({ version: 'v2', health: 'Healthy' });
  }),

  scenario('case 2: the order of syncs is the same whichever Application turns OutOfSync first', async (world) => {
    await install(world, { waves: THREE_WAVES });
    for (const [index, order] of POLL_ORDERS.entries()) {
      const since = await follow(world);
      const version = `v${index + 2}`;
      const commit = await world.commit(everywhere(THREE_WAVES, { version }));
      for (const application of order) await world.poll(application);
      await since.ends('Succeeded');
      expect(since.sent()).toEqual(THREE_WAVES.map(([application]) => [application, commit]));
      expectInOrder(since.syncs(), THREE_WAVES, { version });
    }
  }),

  scenario(
    'case 3: a template edit with no commit goes out in wave order, not as the specs are written',
    async (world) => {
      const waves = AGAINST_NAME_ORDER;
      const since = await install(world, { waves, parameter: 'p1' });
      await world.apply({ waves, parameter: 'p2' });
      await since.ends('Succeeded');
      expect(since.sent()).toEqual(waves.map(([application]) => [application, since.r1]));
      expectInOrder(since.syncs(), waves, { parameter: 'p2' });
      expect(await world.live('east')).toMatchObject({ parameter: 'p2', health: 'Healthy' });
      await linger(world);
      expect(await since.phases()).toEqual(['Succeeded']);
    },
  ),

  ...(
    [
      ['degrades', 'Degraded'],
      ['hangs', 'Progressing'],
    ] as const
  ).map(([fate, health]) =>
    scenario(`case 4: the old Healthy does not pass a member that ends up ${health}`, async (world) => {
      const since = await installWithShortTimeout(world, { waves: TWO_WAVES });
      await push(world, { dev: { version: 'v2', fate }, prod: { version: 'v2' } });
      const { message } = await since.ends('Failed');
      expect(message).toContain('dev');
      expect(message).toContain(health);
      expect((await world.application('dev')).status.operationState.phase).toBe('Succeeded');
      await linger(world);
      expect(since.synced()).toEqual(['dev']);
      expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
    }),
  ),

  scenario('case 5: a slot stays taken across a restart', async (world) => {
    const waves = [['east', 'north', 'west']];
    const since = await install(world, { waves, policy: { maxParallel: 1 } });
    await pushAndHoldAt(world, 'east', everywhere(waves, { version: 'v2' }));
    await restartBackend(world);
    await linger(world);
    expect(since.synced()).toEqual(['east']);

    await world.release('east');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(waves[0]);
    expectInOrder(since.syncs(), [['east'], ['north'], ['west']], { version: 'v2' });
    await untilRuns(world, 'west', { version: 'v2', health: 'Healthy' });
  }),
];
