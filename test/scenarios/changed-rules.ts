import type { Fleet, World } from '../support/world';
import { untilBaking } from './bake';
import { drain, drainable } from './deferral';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  approve,
  everywhere,
  follow,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  THREE_WAVES,
  TWO_WAVES,
  untilGenerated,
  untilReasonIs,
  untilResolvedBy,
  untilRuns,
  untilViewIs,
  versions,
} from './steps';

const at = (version: string, waves = THREE_WAVES) => everywhere(waves, { version });
const CANDIDATES = [['a', 'b', 'c']];
const CANARY: Fleet = { waves: CANDIDATES, rules: [{ maxTargets: 1 }, {}], settings: [{}, { approval: true }] };

function byLabel(labels: Record<string, string> = {}, settings?: Fleet['settings']): Fleet {
  const names = THREE_WAVES.flat();
  return {
    waves: THREE_WAVES,
    labels: Object.fromEntries(names.map((name) => [name, { env: labels[name] ?? name }])),
    rules: names.map((env) => ({ labels: { env } })),
    settings,
  };
}

const BAKING = [{}, { bake: '1h' }];
const BRIEFLY = [{}, { bake: '10s' }];
const ABSENCES: Record<string, (world: World) => Promise<() => Promise<unknown>>> = {
  async 'a hold'(world) {
    await world.act({ action: 'hold', application: 'c' });
    await push(world, at('v2', CANDIDATES));
    return () => world.act({ action: 'release', application: 'c' });
  },
  async 'a drain'(world) {
    await drain(world, 'c');
    await push(world, at('v2', CANDIDATES));
    return () => world.labelCluster('c', { drained: null });
  },
  async 'a skip'(world) {
    await push(world, at('v2', CANDIDATES));
    await untilResolvedBy(world, 'approve');
    await actOnLatest(world, { action: 'skip', application: 'c' });
    return () => world.act({ action: 'start' });
  },
};

/** Ways round a gate by a change of who is in which wave, or of what a wave asks. */
export const changedRules = [
  ...Object.entries(ABSENCES).map(([what, leave]) =>
    scenario(`an Application that is back from ${what} does not become the canary`, async (world) => {
      const since = await installThen(world, { ...drainable(CANDIDATES), ...CANARY });
      const bringBack = await leave(world);
      await approve(world);
      await since.ends('Succeeded');
      await bringBack();
      await since.reaches('Waiting', 2);
      expect(await versions(world, CANDIDATES)).toEqual(['v2', 'v2', 'v1']);
      await approve(world);
      await untilRuns(world, 'c', { version: 'v2' });
    }),
  ),

  simulatorScenario('its catch-up does not wait for the canary to bake again', async (world) => {
    const since = await installThen(world, { ...CANARY, settings: [{ bake: '30m' }] });
    const bringBack = await ABSENCES['a hold'](world);
    await since.ends('Succeeded');
    await world.apply({ ...CANARY, settings: [{ bake: '30m' }, { approval: true }] });
    await linger(world);
    await bringBack();
    await linger(world);
    expect((await world.view()).reason.code).toBe('AwaitingApproval');
  }),

  simulatorScenario('a new Application does not become the canary either', async (world) => {
    const waves = [['a', 'b', 'c', 'd']];
    const since = await installThen(world, CANARY, at('v1', waves));
    await world.apply({ ...CANARY, waves });
    await accept(world, 'AwaitingApproval');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['d']);
  }),

  scenario('an Application with a mistyped label is left out, and does not go first', async (world) => {
    const since = await installThen(world, byLabel({ prod: 'production' }, [{}, {}, { approval: true }]));
    await push(world, everywhere(THREE_WAVES, { version: 'v2', hook: 'fails' }));
    await world.until('dev has failed', async () => (await since.phases()).includes('Failed'));
    const { leftOut, diagnostics } = await world.view();
    expect(since.synced()).toEqual(['dev']);
    expect(leftOut).toMatchObject([{ name: 'prod' }]);
    expect(diagnostics.map(({ code }) => code)).toContain('unmatched-left-out');
  }),

  simulatorScenario('one whose label is mended in mid-rollout gets its turn before the later waves', async (world) => {
    const withLabel = (env: string): Fleet => ({
      ...byLabel({}, [{ bake: '1h' }]),
      waves: [['dev'], ['stage', 'late'], ['prod']],
      labels: { ...byLabel().labels, late: { env } },
    });
    const names = withLabel('staging').waves;
    await world.commit(at('v1', names));
    await world.apply(withLabel('staging'));
    await untilGenerated(world, names);
    await untilBaking(world);
    await world.apply(withLabel('stage'));
    const since = await follow(world);
    await world.wait(3600);
    await untilRuns(world, 'prod', { version: 'v1' });
    expect(since.synced().filter((name) => name !== 'stage')).toEqual(['late', 'prod']);
  }),

  simulatorScenario('a rollout that so misses the last wave has not succeeded', async (world) => {
    const since = await installThen(world, byLabel({ prod: 'production' }));
    await push(world, at('v2'));
    expect((await since.ends('Incomplete')).message).toContain('wave 3');
  }),

  ...Object.entries<Fleet>({
    'is removed': { ...byLabel({}, BRIEFLY), waves: TWO_WAVES },
    'has its label mistyped': byLabel({ stage: 'staging' }, BRIEFLY),
  }).map(([what, edited]) =>
    scenario(`a wave whose only Application ${what} in its bake holds the later ones`, async (world) => {
      await installThen(world, byLabel({}, BRIEFLY));
      await push(world, at('v2'));
      await untilBaking(world);
      await world.apply(edited);
      await untilReasonIs(world, 'WaveEmpty');
      expect((await world.view()).waves[1].state).toBe('empty');
      await accept(world, 'WaveEmpty');
      await untilRuns(world, 'prod', { version: 'v2' });
    }),
  ),

  simulatorScenario('an empty wave without gates asks once, and an optional one never', async (world) => {
    const since = await install(world, byLabel());
    await world.apply({ ...byLabel(), waves: TWO_WAVES });
    await push(world, { dev: { version: 'v2' } });
    await since.ends('Succeeded');
    await push(world, at('v3'));
    await accept(world, 'WaveEmpty');
    await since.ends('Succeeded', 2);
    await push(world, at('v4'));
    await since.ends('Succeeded', 3);

    await world.apply({ ...byLabel({}, BAKING), waves: TWO_WAVES });
    await push(world, at('v5'));
    await untilReasonIs(world, 'WaveEmpty');
    await world.apply({ ...byLabel({}, [{}, { bake: '1h', optional: true }]), waves: TWO_WAVES });
    await untilRuns(world, 'prod', { version: 'v5' });
  }),

  simulatorScenario('an Application that returns to its empty wave proves the change first', async (world) => {
    const since = await installThen(world, byLabel({ stage: 'staging' }, BAKING));
    await push(world, at('v2'));
    await untilReasonIs(world, 'WaveEmpty');
    await world.apply(byLabel({}, BAKING));
    await untilBaking(world);
    expect(since.synced()).toEqual(['dev', 'stage']);
  }),

  simulatorScenario('a wave that only a sync-wave made is missed too', async (world) => {
    await install(world, { waves: THREE_WAVES, style: 'syncWave' });
    await world.apply({ waves: [['dev'], [], ['prod']], style: 'syncWave' });
    await push(world, at('v2'));
    await accept(world, 'WaveEmpty');
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  scenario('blank rules beside a policy start nothing', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.apply({ waves: TWO_WAVES, annotations: { syncset: '\n', policy: 'timeout: 5m' } });
    await untilViewIs(world, 'Invalid');
    await push(world, at('v2'));
    await linger(world);
    expect(since.synced()).toEqual([]);
  }),

  simulatorScenario('nor do rules that are gone, until unmatched says where everything goes', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.apply({ waves: TWO_WAVES, annotations: { policy: 'timeout: 5m' } });
    await push(world, at('v2'));
    await untilReasonIs(world, 'Unmatched');
    await linger(world);
    expect(since.synced()).toEqual([]);
    await world.apply({ waves: [['dev', 'prod']], annotations: { policy: 'unmatched: 0' } });
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  scenario('an approval that is added in mid-rollout is asked for', async (world) => {
    await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', at('v2'));
    await world.apply({ waves: TWO_WAVES, settings: [{}, { approval: true }] });
    await world.until('the backend has it', async () => (await world.view()).annotations.syncset.includes('approval'));
    await world.release('dev');
    await accept(world, 'AwaitingApproval');
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  simulatorScenario('a wave that is put in before a later one goes first', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, weights: [1, 3] });
    await pushAndHoldAt(world, 'dev', at('v2'));
    await world.apply({ waves: THREE_WAVES });
    await untilGenerated(world, THREE_WAVES);
    await world.release('dev');
    await untilRuns(world, 'prod', { version: 'v2' });
    expect(since.synced()).toEqual(['dev', 'stage', 'prod']);
  }),

  simulatorScenario('an Application that is moved to a later wave before its turn waits there', async (world) => {
    const settings = [{ maxParallel: 1 }, { approval: true }];
    await installThen(world, { waves: [['dev', 'eu'], ['prod']], settings });
    await pushAndHoldAt(world, 'dev', at('v2', [['dev', 'eu', 'prod']]));
    await world.apply({ waves: [['dev'], ['eu', 'prod']], settings });
    await linger(world);
    await world.release('dev');
    await untilResolvedBy(world, 'approve');
    expect((await world.live('eu')).version).toBe('v1');
  }),

  simulatorScenario(
    'a bake that is added to a wave which is ahead is made before the next rollout goes on',
    async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true }] });
      await push(world, at('v2'));
      await untilResolvedBy(world, 'approve');
      await world.apply({ waves: TWO_WAVES, settings: [{ bake: '1h' }, { approval: true }] });
      await linger(world);
      await world.act({ action: 'start', all: false, revision: await world.commitUnrelated(), exact: true });
      await untilBaking(world);
      expect(since.synced()).toEqual(['dev', 'dev']);
    },
  ),

  simulatorScenario('one that is added once the change is everywhere costs nothing', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '2h' }] });
    await push(world, { prod: { version: 'v2' } });
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded']);
  }),
];
