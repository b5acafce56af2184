import { scenario, simulatorScenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  follow,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  shown,
  THREE_WAVES,
  TWO_WAVES,
  untilReasonIs,
  untilResolvedBy,
  untilShown,
} from './steps';

const at = (version: string, waves = TWO_WAVES) => everywhere(waves, { version });
const GATED = { waves: TWO_WAVES, settings: [{}, { approval: true }] };

/** What a rollout may say while nothing is wrong. */
const CALM = [
  'Succeeded',
  'Settling',
  'Pinning',
  'Comparing',
  'Syncing',
  'NotHealthy',
  'Probing',
  'Baking',
  'EarlierWave',
  'Starting',
  'Throttled',
];

export const whatIsShown = [
  scenario('a healthy rollout gives no alarming reason in passing', async (world) => {
    const since = await installThen(world, { waves: THREE_WAVES, settings: [{}, { bake: '2s' }, {}] });
    await world.commit(at('v2', THREE_WAVES));
    await world.poll('dev');
    const codes = new Set<string>();
    await world.until('the rollout has succeeded', async () => {
      const { reason, rollout, waves } = await world.view();
      const ofApplications = waves.flatMap(({ applications }) => applications.flatMap((each) => each.reason ?? []));
      if (!rollout.endedAt) for (const { code } of [reason, ...ofApplications]) codes.add(code);
      return (await since.phases()).includes('Succeeded');
    });
    expect([...codes]).toContain('Baking');
    expect([...codes].filter((code) => !CALM.includes(code))).toEqual([]);
  }),

  scenario('each Application says what it runs: after an abort, a failed hook and a rollback', async (world) => {
    const since = await installThen(world, GATED);
    const r2 = await push(world, at('v2'));
    await untilResolvedBy(world, 'approve');
    await actOnLatest(world, { action: 'abort', comment: 'Wrong branch.' });
    expect(await shown(world, 'dev')).toMatchObject({ runs: [r2], undo: 'yes', undoTo: [since.r1] });
    expect(await shown(world, 'prod')).toMatchObject({ runs: [since.r1], reason: { code: 'NotReached' } });
    expect((await world.view()).pausedBy).toMatchObject({ action: 'abort', by: 'admin', comment: 'Wrong branch.' });

    const r3 = await push(world, { dev: { version: 'v3', hook: 'fails' }, prod: { version: 'v1' } });
    await world.act({ action: 'resume' });
    await untilReasonIs(world, 'SyncFailed');
    expect(await shown(world, 'dev')).toMatchObject({ runs: [r3], runsInPart: true, undoTo: [since.r1] });
    await actOnLatest(world, { action: 'rollback' });
    await untilReasonIs(world, 'RolledBack');
    const { runs, runsInPart } = await shown(world, 'dev');
    expect([runs, runsInPart]).toEqual([[since.r1], undefined]);
  }),

  scenario('a rollback is still offered when an aborted change opens again', async (world) => {
    const since = await installThen(world, GATED);
    await push(world, at('v2'));
    await untilResolvedBy(world, 'approve');
    await actOnLatest(world, { action: 'abort' });
    await world.act({ action: 'resume' });
    await pushUnrelated(world);
    await world.until('it asks about the change again', async () => {
      const { offers, reason } = await world.view();
      expect(offers).toContain('rollback');
      return reason.code === 'TakenBack';
    });
    expect(await shown(world, 'dev')).toMatchObject({ undo: 'yes', undoTo: [since.r1] });
  }),

  scenario(
    'a pause and a hold say who and why, across a restart, and a commit meanwhile is shown as waiting',
    async (world) => {
      await install(world, { waves: TWO_WAVES });
      await world.act({ action: 'hold', application: 'prod', comment: 'Disk is full.' });
      await world.act({ action: 'pause', comment: 'Incident.' });
      await world.act({ action: 'pause', wave: 1, comment: 'Demo day.' });
      await pushUnrelated(world);
      expect((await world.view()).newerChange).toBe(false);
      const r2 = await push(world, at('v2'));
      await restartBackend(world);
      await world.until('the change is shown', async () => (await world.view())?.newerChange);
      expect(await world.view()).toMatchObject({
        newerRevisions: [r2],
        reason: { message: 'The set is paused. Nothing starts until it is resumed.' },
        pausedBy: { action: 'pause', by: 'admin', comment: 'Incident.' },
        waves: [{ pausedBy: { comment: 'Demo day.' } }, { applications: [{ heldBy: { comment: 'Disk is full.' } }] }],
      });
    },
  ),

  simulatorScenario('a pause made with kubectl is not put down to whoever paused before', async (world) => {
    await install(world, { waves: TWO_WAVES });
    await world.act({ action: 'pause', comment: 'Incident.' });
    await world.act({ action: 'resume' });
    await world.pause(true);
    await untilReasonIs(world, 'Paused');
    expect((await world.view()).pausedBy).toBeUndefined();
  }),

  scenario(
    'a pause that was lifted and made again with kubectl is not put down to whoever made it first',
    async (world) => {
      await install(world, { waves: TWO_WAVES });
      await world.act({ action: 'hold', application: 'prod', comment: 'Disk is full.' });
      await world.act({ action: 'pause', comment: 'Incident.' });
      await world.pause(false);
      await linger(world);
      await restartBackend(world);
      await world.pause(true);
      await untilReasonIs(world, 'Paused');
      expect((await world.view()).pausedBy).toBeUndefined();
      expect((await shown(world, 'prod')).heldBy).toMatchObject({ comment: 'Disk is full.' });
    },
  ),

  scenario('a commit during a paused bake is named beside the rollout', async (world) => {
    await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '5m' }, {}] });
    const r2 = await push(world, at('v2'));
    await untilReasonIs(world, 'Baking');
    await world.act({ action: 'pause' });
    const r3 = await push(world, at('v3'));
    await world.until('the change is shown', async () => (await world.view()).newerRevisions);
    expect(await world.view()).toMatchObject({ newerRevisions: [r3], inFlight: [{ pins: [{ revision: r2 }] }] });
  }),

  scenario('the advice to revert ends with the revert', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, at('v2'));
    await since.ends('Succeeded');
    await actOnLatest(world, { action: 'rollback', comment: 'Checkout is down.' });
    await since.ends('RolledBack', 2);
    await world.poll();
    expect(await world.view()).toMatchObject({
      takenBack: { isReverted: false },
      newerChange: false,
      reason: { message: expect.stringContaining('Revert the change') },
      pausedBy: { action: 'rollback', comment: 'Checkout is down.' },
    });
    await push(world, at('v1'));
    await world.until('the revert is seen', async () => (await world.view()).takenBack.isReverted);
    expect((await world.view()).reason.message).toMatch(/taken back\. Git no longer holds the change of \S+\.$/);
  }),

  simulatorScenario('after a revert, it is said that a held Application may still take an approval', async (world) => {
    const waves = [['dev'], ['eu', 'us']];
    const since = await installThen(world, { waves, settings: [{}, { approval: true }] });
    await world.act({ action: 'hold', application: 'us' });
    await push(world, at('v2', waves));
    await untilResolvedBy(world, 'approve');
    await actOnLatest(world, { action: 'abort' });
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 2);
    await push(world, { ...at('v1', waves), us: { version: 'v2' } });
    await world.until('the revert is seen', async () => (await world.view()).takenBack.isReverted);
    expect((await world.view()).reason.message).toMatch(
      /but may for one that is set aside, so a later rollout may ask/,
    );
    await world.act({ action: 'resume' });
    await push(world, { dev: { version: 'v3' } });
    await untilReasonIs(world, 'TakenBack');
  }),

  scenario('a held Application is not listed as one that a rollback takes back', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, at('v2'));
    await since.ends('Succeeded');
    await world.act({ action: 'hold', application: 'prod' });
    const { undo, undoTo } = await shown(world, 'prod');
    expect([undo, undoTo]).toEqual(['cannot', undefined]);
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 2);
    expect(since.synced()).toEqual(['dev', 'prod', 'dev']);
  }),

  scenario('those that are behind are counted until they have caught up', async (world) => {
    const waves = [['dev'], ['eu', 'us', 'ap']];
    const since = await install(world, { waves });
    await world.act({ action: 'hold', application: 'us' });
    const r2 = await pushAndHoldAt(world, 'dev', at('v2', waves));
    await actOnLatest(world, { action: 'skip', application: 'ap' });
    await world.release('dev');
    expect((await since.ends('Succeeded')).message).toMatch(
      /^The change is in every wave, but not in every Application/,
    );
    expect((await world.view()).behind).toBe(2);
    await world.act({ action: 'release', application: 'us' });
    await untilShown(world, 'us', { state: 'passed', behind: undefined });
    await world.until(
      'one is left',
      async () => (await world.view()).behind === 1 && (await world.view()).rollout.endedAt,
    );
    const next = await follow(world);
    await world.act({ action: 'start' });
    await next.ends('Succeeded');
    expect(await shown(world, 'ap')).toMatchObject({ runs: [r2] });
    expect((await world.view()).behind).toBeUndefined();
  }),

  scenario(
    'after a failed metric the way on is a rollback, and after a refused check before a wave a retry',
    async (world) => {
      const metric = { prometheus: 'metrics', query: 'errors', max: 1 };
      const since = await installThen(world, {
        waves: TWO_WAVES,
        settings: [{ after: [metric] }, { before: [{ webhook: 'board' }] }],
      });
      world.answer('metrics', { value: 5 });
      await push(world, at('v2'));
      await since.ends('Failed');
      expect(await world.view()).toMatchObject({
        resolution: { action: 'rollback' },
        offers: expect.arrayContaining(['retry']),
      });
      world.answer('metrics', { value: 0 });
      world.answer('board', { status: 403 });
      await push(world, at('v3'));
      await since.ends('Failed', 2);
      expect((await world.view()).resolution).toEqual({ action: 'retry' });
    },
  ),
];
