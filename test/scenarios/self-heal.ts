import type { World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  approve,
  everywhere,
  install,
  installThen,
  linger,
  push,
  pushUnrelated,
  TWO_WAVES,
  untilOperationEnds,
  untilResolvedBy,
  untilRuns,
  untilShown,
  versions,
} from './steps';

const policy = { selfHeal: true };
const V2 = everywhere(TWO_WAVES, { version: 'v2' });

/** Each keeps a member from being repaired, and then lets it be. */
const OBSTACLES: Record<string, (world: World, isOn: boolean) => Promise<unknown>> = {
  paused: (world, isOn) => world.act({ action: isOn ? 'pause' : 'resume' }),
  'behind a sync window': (world, isOn) =>
    world.setWindows(isOn ? [{ kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'] }] : []),
  deferred: (world, isOn) => world.labelCluster('prod', { drained: isOn ? 'true' : null }),
};

export const selfHeal = [
  scenario('case 26: selfHeal repairs drift with no rollout, hook or history entry', async (world) => {
    const contents = everywhere(TWO_WAVES, { version: 'v1', hook: 'passes', extra: true });
    const since = await install(world, { waves: TWO_WAVES, policy }, contents);
    await world.drift('prod', 'edited');
    await world.until('prod is sent a sync', () => since.synced().length > 0);
    await untilRuns(world, 'prod', { version: 'v1', health: 'Healthy' });
    await untilOperationEnds(world, 'prod');
    await untilShown(world, 'prod', { sync: 'Synced', unproved: false });
    await linger(world);
    expect(since.sent()).toEqual([['prod', since.r1]]);
    expect(await since.phases()).toEqual([]);
    expect((await world.application('prod')).status).toMatchObject({
      history: [{ revision: since.r1 }],
      operationState: { phase: 'Succeeded', syncResult: { resources: [{ kind: 'Deployment' }] } },
    });
  }),

  ...(
    [
      ["the Application's own selfHeal counts", undefined, 'v1'],
      ["the policy wins over the Application's selfHeal", { selfHeal: false }, 'edited'],
    ] as const
  ).map(([title, policy, version]) =>
    simulatorScenario(title, async (world) => {
      await install(world, { waves: TWO_WAVES, policy, syncPolicy: { automated: { enabled: false, selfHeal: true } } });
      await world.drift('prod', 'edited');
      await linger(world);
      expect((await world.live('prod')).version).toBe(version);
    }),
  ),

  ...Object.entries(OBSTACLES).map(([what, turn]) =>
    simulatorScenario(`drift is not repaired while a member is ${what}, and is afterwards`, async (world) => {
      const defer = { clusters: { selector: { matchLabels: { drained: 'true' } } } };
      const clusters = { prod: { labels: {} } };
      const since = await install(world, { waves: TWO_WAVES, clusters, policy: { ...policy, defer } });
      await turn(world, true);
      await world.drift('prod', 'edited');
      await linger(world);
      expect(since.operations()).toEqual([]);
      await turn(world, false);
      await untilRuns(world, 'prod', { version: 'v1' });
      expect(since.sent()).toEqual([['prod', since.r1]]);
    }),
  ),

  scenario('a held member is repaired to what it runs, and not to the change that it is held from', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy });
    await world.act({ action: 'hold', application: 'prod' });
    await push(world, V2);
    await since.ends('Incomplete');
    await world.hold('prod');
    await world.drift('prod', 'edited');
    await untilRuns(world, 'prod', { version: 'edited' });
    await untilRuns(world, 'prod', { version: 'v1' });
  }),

  simulatorScenario('drift that keeps coming back is repaired less and less often', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy });
    const waits: number[] = [];
    while (waits.length < 12) {
      const driftedAt = world.now();
      await world.drift('prod', 'edited');
      await untilRuns(world, 'prod', { version: 'v1', health: 'Healthy' });
      waits.push(Math.round((world.now() - driftedAt) / 1000));
    }
    expect(waits[0]).toBeLessThan(10);
    expect(waits[4]).toBeGreaterThan(waits[1]);
    expect(waits.at(-1)).toBeGreaterThan(290);
    expect(Math.max(...waits)).toBeLessThan(310);
    expect(await since.phases()).toEqual([]);
  }),

  scenario('selfHeal never moves a member to a revision that its wave was not given', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy, settings: [{}, { approval: true }] });
    const r2 = await push(world, V2);
    await untilResolvedBy(world, 'approve');
    await world.drift('prod', 'edited');
    await world.drift('dev', 'edited');
    await untilRuns(world, 'dev', { version: 'v2', health: 'Healthy' });
    await linger(world);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['dev', r2],
    ]);
    expect((await world.live('prod')).version).toBe('edited');
    await approve(world);
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  simulatorScenario('selfHeal does not deploy a commit that waits for a start', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { ...policy, mode: 'manual' } });
    await push(world, V2);
    await world.drift('dev', 'edited');
    await linger(world);
    expect(since.operations()).toEqual([]);
  }),

  simulatorScenario('a commit that Argo CD has yet to see does not get in with a repair', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { ...policy, mode: 'manual' } });
    await world.commit(V2);
    await world.drift('prod', 'edited');
    await untilRuns(world, 'prod', { version: 'v1' });
    await linger(world);
    expect(since.sent()).toEqual([['prod', since.r1]]);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario('selfHeal takes a failed change neither further nor for proved', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy });
    await push(world, { ...V2, dev: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    for (const [name] of TWO_WAVES) await world.drift(name, 'edited');
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    await pushUnrelated(world);
    await since.ends('Failed', 2);
    expect(since.synced()).not.toContain('prod');
  }),
];
