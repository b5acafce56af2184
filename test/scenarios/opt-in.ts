import type { World } from '../support/world';
import { scenario } from './scenario';
import {
  everywhere,
  expectInOrder,
  follow,
  install,
  linger,
  push,
  pushAndHoldAt,
  TWO_WAVES,
  untilGenerated,
  untilViewIs,
  versions,
} from './steps';

/** The first Application matches no rule, so it has weight 0. */
const BGD = {
  waves: [['cluster1-bgd'], ['cluster2-bgd'], ['cluster3-bgd']],
  annotations: { syncset: '- {matches: .*cluster2-bgd, weight: 2}\n- {matches: .*cluster3-bgd, weight: 3}\n' },
};

const MISSPELT = { syncset: '- {matchs: .*dev}\n' };

async function shownWaves(world: World): Promise<string[][]> {
  return (await world.view()).waves.map(({ applications }) => applications.map(({ name }) => name));
}

async function autoSyncWarnings(world: World) {
  return (await world.view()).diagnostics.filter(({ message }) => /auto-?sync/i.test(message));
}

export const optIn = [
  scenario('N7: a set whose annotations are absent, blank, {} or [] gets no write', async (world) => {
    await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
    await world.apply({ waves: TWO_WAVES, managed: false });
    await untilGenerated(world, TWO_WAVES);
    for (const text of [undefined, '', ' \n', '{}', '[]']) {
      await world.apply({ waves: TWO_WAVES, annotations: text === undefined ? {} : { syncset: text, policy: text } });
      await push(world, everywhere(TWO_WAVES, { version: `v${text?.length ?? 9}` }));
      await linger(world);
      expect(await world.view()).toMatchObject({ managed: false, phase: 'Unmanaged' });
    }
    expect(await world.writes()).toBe(0);
    expect(world.operations()).toEqual([]);
    expect(await world.rollouts()).toEqual([]);
  }),

  scenario('observe mode shows the plan and writes nothing, until the mode is auto', async (world) => {
    const since = await follow(world);
    await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
    await world.apply({ waves: TWO_WAVES, policy: { mode: 'observe' } });
    await untilGenerated(world, TWO_WAVES);
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await untilViewIs(world, 'Observing');
    await linger(world);
    expect(await shownWaves(world)).toEqual(TWO_WAVES);
    expect(await world.writes()).toBe(0);

    await world.apply({ waves: TWO_WAVES, policy: { mode: 'auto' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario('invalid configuration starts nothing, and says what is wrong', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.apply({ waves: TWO_WAVES, annotations: MISSPELT });
    await untilViewIs(world, 'Invalid');
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await linger(world);
    expect(await since.phases()).toEqual([]);
    expect((await world.view()).diagnostics).toContainEqual(
      expect.objectContaining({ severity: 'error', message: expect.stringContaining('matchs') }),
    );

    await world.apply({ waves: TWO_WAVES });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario('a running rollout keeps its plan when the configuration turns invalid', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    await world.apply({ waves: TWO_WAVES, annotations: MISSPELT });
    await world.until('the error is shown', async () =>
      (await world.view()).diagnostics.some(({ severity }) => severity === 'error'),
    );
    await world.release('dev');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario(
    'N9: members whose auto-sync stays on get no operation from us, and an error gives the cause',
    async (world) => {
      const since = await follow(world);
      await world.commit(everywhere(BGD.waves, { version: 'v1' }));
      await world.apply({ ...BGD, syncPolicy: { automated: { enabled: true, prune: true, selfHeal: true } } });
      await world.until('the view says why it waits', async () => (await world.view())?.reason.code === 'AutoSync');
      await linger(world);
      expect(since.operations().filter(({ ours }) => ours)).toEqual([]);
      expect(await shownWaves(world)).toEqual(BGD.waves);
      expect(await autoSyncWarnings(world)).toContainEqual(
        expect.objectContaining({ severity: 'error', message: expect.stringContaining('enabled: true') }),
      );
    },
  ),

  scenario('N9: with enabled false there is no warning, and the syncs are ordered and prune', async (world) => {
    const automated = { enabled: false, prune: true, selfHeal: true };
    const contents = everywhere(BGD.waves, { version: 'v1', extra: true });
    const since = await install(world, { ...BGD, syncPolicy: { automated } }, contents);
    await push(world, everywhere(BGD.waves, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(BGD.waves.flat());
    expectInOrder(since.syncs(), BGD.waves, { version: 'v2' });
    expect(await versions(world, BGD.waves)).toEqual(['v2', 'v2', 'v2']);
    for (const [application] of BGD.waves) expect((await world.live(application)).extra).toBe(false);
    expect(await autoSyncWarnings(world)).toEqual([]);
  }),
];
