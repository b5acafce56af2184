import type { SyncWindow } from '../../server/argocd/objects';
import type { World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  everywhere,
  install,
  installThen,
  linger,
  push,
  pushUnrelated,
  restartBackend,
  shown,
  THREE_WAVES,
  TWO_WAVES,
  untilReasonIs,
  untilRuns,
  versions,
} from './steps';

const at = (version: string, waves = TWO_WAVES) => everywhere(waves, { version });
const promote = (world: World, wave: number, revision: string) =>
  world.act({ action: 'promote', wave, revision, comment: 'incident' });
const FREEZE: SyncWindow = { kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'] };

export const hotfixes = [
  scenario('under a pause prod goes back two releases, stays there and still heals', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { selfHeal: true } });
    for (const nth of [1, 2]) {
      await push(world, at(`v${nth + 1}`));
      await since.ends('Succeeded', nth);
    }
    await world.act({ action: 'pause' });
    await push(world, at('v4'));
    await promote(world, 2, since.r1);
    await restartBackend(world);
    await since.ends('Promoted', 3);
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v1']);
    expect(await world.view()).toMatchObject({ paused: true, waves: [{}, { pinned: { revision: since.r1 } }] });

    await world.hold('prod');
    await world.drift('prod', 'edited');
    await untilRuns(world, 'prod', { version: 'edited' });
    await untilRuns(world, 'prod', { version: 'v1' });
    await world.release('prod');

    await world.act({ action: 'resume' });
    await since.ends('Incomplete', 4);
    expect(await versions(world, TWO_WAVES)).toEqual(['v4', 'v1']);
    expect((await shown(world, 'prod')).reason.code).toBe('Pinned');
    await world.act({ action: 'release', wave: 2 });
    await since.ends('Succeeded', 5);
    expect(await versions(world, TWO_WAVES)).toEqual(['v4', 'v4']);
  }),

  scenario('a promotion takes a rollout past a bake and an approval, and the waves between follow', async (world) => {
    const since = await installThen(world, { waves: THREE_WAVES, settings: [{ bake: '1h' }, {}, { approval: true }] });
    const revision = await push(world, at('v2', THREE_WAVES));
    await untilReasonIs(world, 'Baking');
    const command = {
      action: 'promote',
      wave: 3,
      comment: 'incident',
      rollout: (await world.view()).rollout.name,
    } as const;
    const { rollout } = await world.act(command);
    await since.ends('Promoted', 2);
    expect(since.sent()).toEqual([
      ['dev', revision],
      ['prod', revision],
    ]);
    expect((await world.history()).deeds[0]).toMatchObject({ action: 'promote', wave: 3, comment: 'incident' });
    expect((await world.history()).rollouts.find(({ name }) => name === rollout)).toMatchObject({ promotes: 3 });
    await since.reaches('Running', 3);
    await untilReasonIs(world, 'Baking');
    expect((await world.live('stage')).version).toBe('v1');
  }),

  scenario('a paused wave gets nothing, while the waves before it keep moving', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.act({ action: 'pause', wave: 2 });
    for (const version of ['v2', 'v3']) {
      await push(world, at(version));
      await untilRuns(world, 'dev', { version, health: 'Healthy' });
      await untilReasonIs(world, 'WavePaused');
    }
    await restartBackend(world);
    await linger(world);
    expect(await world.view()).toMatchObject({ paused: false, resolution: { action: 'resume', wave: 2 } });
    expect(since.synced()).toEqual(['dev', 'dev']);
    await world.act({ action: 'resume', wave: 2 });
    await untilRuns(world, 'prod', { version: 'v3' });
  }),

  ...(['promote', 'rollback'] as const).map((action) =>
    scenario(`a person's ${action} passes a window that allows manual syncs, and no other`, async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await push(world, { prod: { version: 'v2' } });
      await since.ends('Succeeded');
      await world.setWindows([FREEZE]);
      await linger(world);
      await (action === 'promote' ? promote(world, 2, since.r1) : actOnLatest(world, { action }));
      await untilReasonIs(world, 'SyncWindow');
      await world.setWindows([{ ...FREEZE, manualSync: true }]);
      await since.ends(action === 'promote' ? 'Promoted' : 'RolledBack', 2);
      expect((await world.live('prod')).version).toBe('v1');
    }),
  ),

  simulatorScenario('an edit that leaves a pinned wave Healthy is undone within three minutes', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { selfHeal: true } });
    await push(world, at('v2'));
    await since.ends('Succeeded');
    await promote(world, 2, since.r1);
    await since.ends('Promoted', 2);
    await linger(world);
    await world.stopBackend();
    await world.drift('prod', 'edited');
    await linger(world);
    await world.startBackend();
    await world.wait(190);
    expect((await world.live('prod')).version).toBe('v1');
    // With Replace=true, a repair that applied all that differs from the head would restart the pods each time.
    expect(since.operations().at(-1).request.sync.syncOptions).toEqual(['ApplyOutOfSyncOnly=true']);
  }),

  simulatorScenario('a pinned wave proves nothing, so the next one waits', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    await promote(world, 2, since.r1);
    await since.ends('Promoted');
    await push(world, at('v2', THREE_WAVES));
    await untilReasonIs(world, 'NothingProved');
    expect((await world.view()).resolution).toEqual({ action: 'release', wave: 2 });
    await linger(world);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v1', 'v1']);
    await world.act({ action: 'release', wave: 2 });
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  simulatorScenario('what a promotion gave a wave goes no further without its bake', async (world) => {
    const fleet = { waves: THREE_WAVES, settings: [{}, { approval: true, bake: '1h' }] };
    const since = await installThen(world, fleet);
    await push(world, at('v2', THREE_WAVES));
    await untilReasonIs(world, 'AwaitingApproval');
    await actOnLatest(world, { action: 'promote', wave: 2, comment: 'incident' });
    await since.ends('Promoted', 2);
    await untilReasonIs(world, 'Baking');
    await linger(world);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v1']);
  }),

  simulatorScenario('a wave that is pinned at the change has not baked it, so the next one waits', async (world) => {
    const since = await installThen(world, { waves: THREE_WAVES, settings: [{}, { approval: true, bake: '1h' }] });
    const r2 = await push(world, at('v2', THREE_WAVES));
    await untilReasonIs(world, 'AwaitingApproval');
    await promote(world, 2, r2);
    await since.ends('Promoted', 2);
    await untilReasonIs(world, 'NothingProved');
    await world.act({ action: 'release', wave: 2 });
    await untilReasonIs(world, 'Baking');
    await linger(world);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v1']);
  }),

  simulatorScenario('a hold is no way around the bake that a promotion has left out', async (world) => {
    const since = await installThen(world, { waves: THREE_WAVES, settings: [{}, { approval: true, bake: '1h' }] });
    await push(world, at('v2', THREE_WAVES));
    await untilReasonIs(world, 'AwaitingApproval');
    await world.act({ action: 'pause' });
    await actOnLatest(world, { action: 'promote', wave: 2, comment: 'incident' });
    await since.ends('Promoted', 2);
    await world.act({ action: 'hold', application: 'stage' });
    await world.act({ action: 'resume' });
    await untilReasonIs(world, 'NothingProved');
    await linger(world);
    expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v1']);
    await actOnLatest(world, { action: 'skip', application: 'stage' });
    await untilRuns(world, 'prod', { version: 'v2' });
  }),

  simulatorScenario('a pinned wave cannot run a new hook, so the next one does not run it first', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await promote(world, 1, since.r1);
    await since.ends('Promoted');
    await push(world, { dev: { version: 'v1', hook: 'passes' }, prod: { version: 'v2', hook: 'passes' } });
    await untilReasonIs(world, 'NothingProved');
    await linger(world);
    expect(since.synced()).toEqual([]);
    await world.act({ action: 'release', wave: 1 });
    await untilRuns(world, 'prod', { version: 'v2' });
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  simulatorScenario('a wave that is pinned at what all run holds up no commit that changes nothing', async (world) => {
    const since = await installThen(world, { waves: THREE_WAVES, settings: [{}, { bake: '1h' }] });
    await promote(world, 2, since.r1);
    await since.ends('Promoted');
    await world.act({ action: 'start' });
    await since.ends('Succeeded', 2);
  }),

  simulatorScenario('a promotion does not let a change that was taken back return', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const fix = await world.commit({ prod: { version: 'fix' } });
    await push(world, at('v2'));
    await since.ends('Succeeded');
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 2);
    await promote(world, 2, fix);
    await since.ends('Promoted', 3);
    await world.act({ action: 'release', wave: 2 });
    await world.act({ action: 'resume' });
    await pushUnrelated(world);
    await untilReasonIs(world, 'TakenBack');
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'fix']);
  }),

  simulatorScenario('a source that a promotion does not name stays at its release', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, sources: 'valuesRef' });
    await world.act({ action: 'pause' });
    const fix = await push(world, at('fix'));
    await world.commitValue('untested');
    await world.poll();
    await promote(world, 2, fix);
    await since.ends('Promoted');
    expect(await world.live('prod')).toMatchObject({ version: 'fix', value: 'v0' });
  }),

  simulatorScenario(
    'a promotion that fails can be retried under its pause, and asking twice makes one',
    async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await world.act({ action: 'pause' });
      const fix = await push(world, { prod: { version: 'fix', hook: 'failsOnce' } });
      const { rollout } = await promote(world, 2, fix);
      expect(await promote(world, 2, fix)).toEqual({ changed: false, rollout });
      await since.ends('Failed');
      expect((await world.view()).resolution).toEqual({ action: 'retry' });
      await actOnLatest(world, { action: 'retry' });
      await since.ends('Promoted', 2);
      expect(since.synced()).toEqual(['prod', 'prod']);
      await expect(actOnLatest(world, { action: 'rollback' })).rejects.toThrow('pinned');
    },
  ),

  simulatorScenario("a promotion overwrites a person's sync only after an approval that names it", async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const theirs = await world.commit({ prod: { version: 'theirs' } });
    await world.reset(since.r1);
    await world.syncByHand('prod', theirs);
    await untilReasonIs(world, 'SyncedByHand');
    await promote(world, 2, since.r1);
    await accept(world, 'WouldOverwrite');
    await since.ends('Promoted');
    expect((await world.live('prod')).version).toBe('v1');
  }),

  simulatorScenario('no cap takes an Application out of a paused wave', async (world) => {
    const waves = [['east', 'north', 'west']];
    const since = await install(world, { waves, rules: [{ maxTargets: 1 }, {}] });
    await world.act({ action: 'pause', wave: 2 });
    await push(world, at('v2', waves));
    await untilReasonIs(world, 'WavePaused');
    await world.act({ action: 'start', all: true });
    await push(world, { north: { version: 'v3' } });
    await linger(world);
    expect(new Set(since.synced())).toEqual(new Set(['east']));
  }),

  simulatorScenario('an approval does not lift the pause of its wave', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true }] });
    await push(world, at('v2'));
    await untilReasonIs(world, 'AwaitingApproval');
    await world.act({ action: 'pause', wave: 2 });
    await actOnLatest(world, { action: 'approve', wave: 2 });
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
    await world.act({ action: 'resume', wave: 2 });
    await since.ends('Succeeded');
  }),

  scenario('a promotion undoes an edit that a head which does not render hides', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { timeout: '9m' } });
    await push(world, everywhere(TWO_WAVES, { version: 'v2', flaw: 'unrenderable' }));
    await since.ends('Failed');
    await world.drift('prod', 'edited');
    await promote(world, 2, since.r1);
    await since.ends('Promoted', 2);
    expect((await world.live('prod')).version).toBe('v1');
  }),

  simulatorScenario('no cap brings another canary into a wave that is pinned', async (world) => {
    const waves = [['a', 'b', 'c']];
    const since = await installThen(world, { waves, rules: [{ maxTargets: 1 }, {}] });
    const r2 = await push(world, at('v2', waves));
    await since.ends('Succeeded');
    await promote(world, 1, r2);
    await since.ends('Promoted', 2);
    await push(world, at('v3', waves));
    await linger(world);
    expect(await versions(world, waves)).toEqual(['v2', 'v2', 'v2']);
    await world.act({ action: 'release', wave: 1 });
    await untilRuns(world, 'c', { version: 'v3' });
  }),

  scenario('a canary that its cap no longer has room for gets no sync in the pinned wave', async (world) => {
    const waves = [['a', 'b', 'c', 'd']];
    const since = await installThen(world, { waves, rules: [{ maxTargets: '50%' }, {}] });
    const r2 = await push(world, at('v2', waves));
    await since.ends('Succeeded');
    await promote(world, 2, r2);
    await since.ends('Promoted', 2);
    await push(world, at('v3', waves));
    await since.ends('Incomplete', 3);
    expect(await versions(world, waves)).toEqual(['v3', 'v2', 'v2', 'v2']);
    await world.act({ action: 'release', wave: 2 });
    for (const name of waves[0]) await untilRuns(world, name, { version: 'v3' });
  }),

  simulatorScenario('a capped wave stays pinned though its promotion was aborted before it began', async (world) => {
    const waves = [['a', 'b', 'c']];
    const fleet = { waves, rules: [{ maxTargets: 1 }, {}] };
    const since = await installThen(world, fleet);
    await promote(world, 1, since.r1);
    await world.apply({ ...fleet, managed: false });
    await since.ends('Aborted');
    await world.apply(fleet);
    await push(world, at('v2', waves));
    await linger(world);
    expect(await versions(world, waves)).toEqual(['v1', 'v1', 'v1']);
    await world.act({ action: 'release', wave: 1 });
    await untilRuns(world, 'c', { version: 'v2' });
  }),
];
