import { scenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  follow,
  install,
  installWithShortTimeout,
  linger,
  push,
  pushAndHoldAt,
  THREE_WAVES,
  TWO_WAVES,
  untilRuns,
  untilShown,
  untilViewIs,
  versions,
} from './steps';

export const ordering = [
  ...(['list', 'directories'] as const).map((generator) =>
    scenario(
      `a set from a ${generator} generator installs and updates in order, and stops at a bad commit`,
      async (world) => {
        const waves = [['dev'], ['stage-eu', 'stage-us'], ['prod']];
        const onceEach = (commit: string) =>
          waves
            .flat()
            .sort()
            .map((application) => [application, commit]);

        const installation = await follow(world);
        const r1 = await world.commit(everywhere(waves, { version: 'v1' }));
        await world.apply({ waves, generator });
        await installation.ends('Succeeded');
        expect(installation.sent().sort()).toEqual(onceEach(r1));
        expectInOrder(installation.syncs(), waves, { version: 'v1' });

        const update = await follow(world);
        const r2 = await push(world, everywhere(waves, { version: 'v2' }));
        await update.ends('Succeeded');
        expect(update.sent().sort()).toEqual(onceEach(r2));
        expectInOrder(update.syncs(), waves, { version: 'v2' });
        await untilViewIs(world, 'Succeeded');
        const view = await world.view();
        expect(view.waves.map(({ state, applications }) => [state, applications.map(({ name }) => name)])).toEqual(
          waves.map((members) => ['passed', members]),
        );
        expect(view.rollout.pins.map(({ revision }) => revision)).toEqual([r2]);

        const bad = await follow(world);
        await push(world, { ...everywhere(waves, { version: 'v3' }), 'stage-us': { version: 'v3', hook: 'fails' } });
        expect((await bad.ends('Failed')).message).toContain('stage-us');
        await linger(world);
        expectInOrder(bad.syncs(), waves, { version: 'v3' });
        expect(bad.synced()).not.toContain('prod');
        expect(await world.live('prod')).toMatchObject({ version: 'v2', health: 'Healthy' });
        expect(await installation.phases()).toEqual(['Succeeded', 'Succeeded', 'Failed']);
      },
    ),
  ),

  scenario('with newHooks: ignore, a commit that changes one Application syncs only that one', async (world) => {
    const since = await install(world, { waves: THREE_WAVES, policy: { newHooks: 'ignore' } });
    const r2 = await push(world, { stage: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([['stage', r2]]);
    expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v2', 'v1']);
  }),

  scenario('an unchanged member is not synced, but must be healthy before the next wave', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy: { degradedTimeout: '10m', newHooks: 'ignore' } });
    await world.setHealth('dev', 'Degraded');
    await untilShown(world, 'dev', { health: 'Degraded' });
    await push(world, { prod: { version: 'v2' } });
    await since.reaches('Running');
    await linger(world);
    expect(since.synced()).toEqual([]);
    expect((await world.view()).reason.message).toContain('dev');

    await world.setHealth('dev', 'Healthy');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['prod']);
  }),

  scenario('a member that passed and then degrades holds the later waves', async (world) => {
    const since = await install(world, { waves: THREE_WAVES, policy: { degradedTimeout: '10m' } });
    await pushAndHoldAt(world, 'stage', everywhere(THREE_WAVES, { version: 'v2' }));
    await world.setHealth('dev', 'Degraded');
    await untilShown(world, 'dev', { health: 'Degraded' });
    await world.release('stage');
    await untilShown(world, 'stage', { health: 'Healthy' });
    await linger(world);
    expect(since.synced()).toEqual(['dev', 'stage']);
    expect((await world.view()).reason.message).toContain('dev');

    await world.setHealth('dev', 'Healthy');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'stage', 'prod']);
  }),

  ...[2, '50%'].map((maxParallel) =>
    scenario(`maxParallel ${maxParallel} of four is a sliding window`, async (world) => {
      const waves = [['east', 'north', 'south', 'west']];
      const since = await install(world, { waves, policy: { maxParallel } });
      for (const application of waves[0]) await world.hold(application);
      await push(world, everywhere(waves, { version: 'v2' }));
      await untilRuns(world, 'east', { version: 'v2' });
      await untilRuns(world, 'north', { version: 'v2' });
      await linger(world);
      expect(since.synced().sort()).toEqual(['east', 'north']);

      await world.release('north');
      await untilRuns(world, 'south', { version: 'v2' });
      await linger(world);
      expect(since.synced().sort()).toEqual(['east', 'north', 'south']);

      for (const application of waves[0]) await world.release(application);
      await since.ends('Succeeded');
      expect(since.synced().sort()).toEqual(waves[0]);
    }),
  ),

  scenario('waitFor applied asks for neither health nor a match', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy: { waitFor: 'applied' } });
    await push(world, { dev: { version: 'v2', fate: 'hangs', flaw: 'mutated' }, prod: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    await untilRuns(world, 'dev', { version: 'v2', health: 'Progressing' });
  }),

  scenario('waitFor applied still stops at a failed operation', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy: { waitFor: 'applied' } });
    await push(world, { dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
    await since.ends('Failed');
    expect(since.synced()).toEqual(['dev']);
  }),

  scenario('waitFor synced does not ask for health', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy: { waitFor: 'synced' } });
    await push(world, { dev: { version: 'v2', fate: 'hangs' }, prod: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expect(since.syncs()[1].running.dev).toMatchObject({ version: 'v2', health: 'Progressing' });
  }),

  scenario('waitFor synced stops at a resource that still differs', async (world) => {
    const since = await installWithShortTimeout(world, { waves: TWO_WAVES, policy: { waitFor: 'synced' } });
    await push(world, { dev: { version: 'v2', flaw: 'mutated' }, prod: { version: 'v2' } });
    expect((await since.ends('Failed')).message).toContain('dev-mutated');
    expect(since.synced()).toEqual(['dev']);
  }),
];
