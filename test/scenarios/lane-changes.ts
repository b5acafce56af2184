import type { Fleet } from '../support/world';
import { API, at, BROKEN, GATED, installLanes, SERVICES, WEB } from './lanes';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  approve,
  follow,
  inLane,
  install,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  shown,
  untilOperationEnds,
  untilReasonIs,
  untilRuns,
  untilViewIs,
  versions,
} from './steps';
import { byService } from '../support/fleet-sets';

const unsplit = (fleet: Fleet): Fleet => ({ ...fleet, policy: undefined });
const mislabelled = (more: Partial<Fleet> = {}) =>
  byService(SERVICES, { ...more, labels: { 'api-prod': { service: 'apl' } } });

export const laneChanges = [
  scenario('a mistyped label does not take prod past its failed dev', async (world) => {
    const { ofApi } = await installLanes(world, byService(SERVICES));
    await push(world, { ...at('v2', API), 'api-dev': { version: 'v2', ...BROKEN } });
    await ofApi.ends('Failed');
    await world.apply(mislabelled());
    await pushUnrelated(world);
    await untilReasonIs(inLane(world, 'apl'), 'WaveEmpty');
    await linger(world);
    expect((await world.live('api-prod')).version).toBe('v1');

    await world.apply(byService(SERVICES));
    await push(world, at('v3', API));
    await untilRuns(world, 'api-prod', { version: 'v3' });
    expect(ofApi.synced().filter((name) => name === 'api-prod')).toHaveLength(1);
  }),

  ...(['SyncedByOthers', 'NothingProved'] as const).map((code) =>
    simulatorScenario(`${code} advises a retry only until an Application comes into the lane`, async (world) => {
      const waves = [SERVICES[0], [...SERVICES[1], 'web-edge']];
      const settings = [{ maxFailures: 1 }];
      const { api, ofApi } = await installLanes(world, byService(waves, { settings }));
      if (code === 'NothingProved') await push(world, { ...at('v2', API), 'api-dev': { version: 'v2', ...BROKEN } });
      else {
        const [r1] = (await shown(api, 'api-dev')).runs;
        await pushAndHoldAt(world, 'api-dev', at('v2', API));
        await untilOperationEnds(world, 'api-dev');
        await world.syncByHand('api-dev', r1);
        await untilRuns(world, 'api-dev', { version: 'v1' });
        await world.release('api-dev');
      }
      await untilReasonIs(api, code);
      const before = await api.view();
      expect([before.offers.includes('retry'), before.reason.message]).toEqual([
        true,
        expect.stringMatching(/Or retry/),
      ]);

      await world.apply(byService(waves, { settings, labels: { 'web-edge': { service: 'api' } } }));
      await linger(world);
      const { offers, reason, resolution } = await api.view();
      expect(offers).not.toContain('retry');
      expect(reason).toMatchObject({ code, message: expect.stringMatching(/\. Or start a new rollout\.$/) });
      expect(reason.message).not.toMatch(/retry/i);
      expect(resolution.action).toBe(code === 'NothingProved' ? 'start' : 'skip');
      await api.act({ action: 'start' });
      if (code === 'SyncedByOthers') await accept(api, 'WouldOverwrite');
      await world.until(
        'api-dev is synced again',
        () => ofApi.synced().filter((name) => name === 'api-dev').length > 1,
      );
    }),
  ),

  simulatorScenario('a rollback does not wait for the slot of a sync that it is yet to end', async (world) => {
    const fleet = byService(SERVICES, { settings: [{}, { maxParallel: 1, bake: '1h' }] });
    const since = await install(world, { ...unsplit(fleet), settings: [{}, { maxParallel: 1 }] });
    await world.apply({ ...unsplit(fleet), policy: { onNewChange: 'restart' } });
    await push(world, at('v2', SERVICES));
    await untilReasonIs(world, 'Baking');
    await push(world, { 'web-dev': { version: 'v3', hook: 'hangs' } });
    await untilRuns(world, 'web-dev', { version: 'v3' });
    await world.hold('api-prod');
    await actOnLatest(world, { action: 'rollback' });
    await untilRuns(world, 'api-prod', { version: 'v1' });
    await world.apply({ ...fleet, policy: { lanes: { by: 'service', maxParallel: 1 } } });
    await linger(world);
    await world.release('api-prod');
    await since.ends('RolledBack', 3);
    expect(await versions(world, SERVICES)).toEqual(['v1', 'v1', 'v1', 'v1']);
  }),

  scenario('what was rolled back before there were lanes stays taken back in its lane alone', async (world) => {
    const since = await install(world, unsplit(byService(SERVICES)));
    await push(world, at('v2', API));
    await since.ends('Succeeded');
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 2);
    await world.apply(byService(SERVICES));
    await world.until('there are lanes', async () => (await world.view())?.lanes);
    await restartBackend(world);
    await world.act({ action: 'resume' });
    await push(world, at('v2', WEB));
    await untilRuns(world, 'web-prod', { version: 'v2' });
    await accept(inLane(world, 'api'), 'TakenBack');
    await untilRuns(world, 'api-prod', { version: 'v2' });
  }),

  simulatorScenario('lanes that are turned on in mid-rollout carry it on, and sync nothing twice', async (world) => {
    const since = await install(world, unsplit(byService(SERVICES)));
    await pushAndHoldAt(world, 'api-dev', at('v2'));
    await world.apply(byService(SERVICES));
    await untilRuns(world, 'web-prod', { version: 'v2' });
    expect((await world.live('api-prod')).version).toBe('v1');
    await world.release('api-dev');
    await untilViewIs(world, 'Succeeded');
    expect(since.synced().sort()).toEqual(SERVICES.flat().sort());
  }),

  simulatorScenario("to turn lanes off lifts no lane's pause, and forgets no failure", async (world) => {
    const { api, ofApi } = await installLanes(world, byService(SERVICES));
    await push(world, at('v2', API, BROKEN));
    await ofApi.ends('Failed');
    await api.act({ action: 'pause' });
    await world.apply(unsplit(byService(SERVICES)));
    await push(world, at('v2', WEB));
    await untilReasonIs(world, 'LeftStoppedLane');
    await linger(world);
    expect(ofApi.synced()).toEqual(['api-dev']);
    const joined = await follow(inLane(world, ''));
    await world.act({ action: 'resume' });
    await joined.ends('Failed');
    expect(await versions(world, SERVICES)).toEqual(['v1', 'v1', 'v1', 'v1']);
  }),

  simulatorScenario('a lane keeps its plan for an Application that has left it for a paused one', async (world) => {
    const waves = [
      ['api-dev', 'web-dev'],
      ['api-prod', 'api-edge', 'web-prod'],
    ];
    const policy = { newHooks: 'ignore' };
    const { api, web, ofApi } = await installLanes(world, byService(waves, { policy }));
    await push(world, { 'api-edge': { version: 'v2' } });
    await ofApi.ends('Succeeded');
    await actOnLatest(api, { action: 'rollback' });
    await ofApi.ends('RolledBack', 2);
    await web.act({ action: 'pause' });
    await world.apply(byService(waves, { policy, labels: { 'api-edge': { service: 'web' } } }));
    await linger(world);
    await api.act({ action: 'resume' });
    await push(world, at('v3', API));
    await untilRuns(world, 'api-prod', { version: 'v3' });
    await restartBackend(world);
    await web.act({ action: 'resume' });
    await untilReasonIs(web, 'TakenBack');
    expect((await world.live('api-edge')).version).toBe('v1');
  }),

  simulatorScenario('a rollback keeps its Applications until it has ended', async (world) => {
    const since = await install(world, unsplit(byService(SERVICES)));
    await push(world, at('v2'));
    await since.ends('Succeeded');
    await world.hold('api-prod');
    await actOnLatest(world, { action: 'rollback' });
    await untilRuns(world, 'api-prod', { version: 'v1' });
    await world.apply(byService(SERVICES));
    await untilReasonIs(inLane(world, 'api'), 'ChangingLane');
    await world.release('api-prod');
    await since.ends('RolledBack', 2);
    await linger(world);
    expect(await versions(world, SERVICES)).toEqual(['v1', 'v1', 'v1', 'v1']);
    expect((await world.view('api')).paused).toBe(true);
  }),

  simulatorScenario('an error in the annotations does not join the lanes', async (world) => {
    const { api, ofApi } = await installLanes(world, byService(SERVICES, GATED));
    await push(world, at('v2', API));
    await untilReasonIs(api, 'AwaitingApproval');
    await world.apply(byService(SERVICES, { ...GATED, policy: { mode: 'atuo' } }));
    await untilViewIs(world, 'Invalid');
    await approve(api);
    await ofApi.ends('Succeeded');
    expect(ofApi.synced()).toEqual(API.flat());
  }),

  simulatorScenario(
    "the loss of a lane's records is not hidden by those from before there were lanes",
    async (world) => {
      await install(world, unsplit(byService(SERVICES)));
      await world.apply(byService(SERVICES));
      const api = inLane(world, 'api');
      const ofApi = await follow(api);
      await push(world, at('v2', API));
      await ofApi.ends('Succeeded');
      await actOnLatest(api, { action: 'rollback' });
      await ofApi.ends('RolledBack', 2);
      await world.deleteRecords('WaveLane', 'api');
      await api.act({ action: 'resume' });
      await pushUnrelated(world);
      await untilReasonIs(api, 'RecordsLost');
      expect(await versions(world, API)).toEqual(['v1', 'v1']);
    },
  ),

  simulatorScenario('a set that takes its lanes into a group stays paused, and is met anew', async (world) => {
    const { api, ofApi } = await installLanes(world, byService(SERVICES));
    await push(world, at('v2', API));
    await ofApi.ends('Succeeded');
    await actOnLatest(api, { action: 'rollback' });
    await ofApi.ends('RolledBack', 2);
    await world.apply(byService(SERVICES, { policy: { group: 'shop' } }));
    await linger(world);
    expect(await world.view()).toMatchObject({ group: { name: 'shop' }, paused: true });
    await world.act({ action: 'resume' });
    await untilReasonIs(api, 'RecordsLost');
    expect(await versions(world, API)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario('the records of a lane go a day after its Applications', async (world) => {
    const { web } = await installLanes(world, byService(SERVICES));
    await world.apply(byService(API));
    await world.wait(3600);
    expect(await web.rollouts()).toHaveLength(1);
    await world.wait(24 * 3600);
    expect(await web.rollouts()).toEqual([]);
    expect((await world.view()).lanes.map(({ name }) => name)).toEqual(['api']);
  }),
];
