import type { Content } from '../../server/demo/content';
import type { Fleet, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  approve,
  everywhere,
  follow,
  inLane,
  linger,
  push,
  pushAndHoldAt,
  restartBackend,
  untilReasonIs,
  untilRuns,
  untilViewIs,
  versions,
  wavesShown,
} from './steps';
import { byService } from '../support/fleet-sets';

export const SERVICES = [
  ['api-dev', 'web-dev'],
  ['api-prod', 'web-prod'],
];
export const API = [['api-dev'], ['api-prod']];
export const WEB = [['web-dev'], ['web-prod']];

/** Rolls every lane out at `v1`, without the fleet's gates, and follows what happens next in api and web. */
export async function installLanes(world: World, fleet: Fleet) {
  await world.commit(everywhere(fleet.waves, { version: 'v1' }));
  await world.apply({ ...fleet, settings: undefined });
  await world.until('every lane has succeeded', async () => {
    const { phase, waves = [] } = (await world.view()) ?? {};
    const areCopied = (await world.rollouts()).every(({ status }) => status.endedAt);
    return (
      areCopied &&
      phase === 'Succeeded' &&
      waves.flatMap(({ applications }) => applications).length === fleet.waves.flat().length
    );
  });
  const before = JSON.stringify((await world.view()).annotations);
  await world.apply(fleet);
  if (fleet.settings)
    await world.until(
      'the backend has the gates',
      async () => JSON.stringify((await world.view())?.annotations ?? before) !== before,
    );
  const [api, web] = ['api', 'web'].map((lane) => inLane(world, lane));
  return { api, web, ofApi: await follow(api), ofWeb: await follow(web) };
}

export const at = (version: string, waves = SERVICES, more?: Partial<Content>) =>
  everywhere(waves, { version, ...more });
export const BROKEN = { preSync: 'fails' } as const;
export const GATED = { settings: [{}, { approval: true }] };

export const lanes = [
  scenario("one lane's failure leaves the others moving, across a restart too", async (world) => {
    const { ofApi, ofWeb } = await installLanes(world, byService(SERVICES));
    await pushAndHoldAt(world, 'web-dev', { ...at('v2', API, BROKEN), ...at('v2', WEB) });
    await ofApi.ends('Failed');
    await restartBackend(world);
    await world.release('web-dev');
    await ofWeb.ends('Succeeded');
    expect(await versions(world, SERVICES)).toEqual(['v1', 'v2', 'v1', 'v2']);
    expect(ofWeb.synced().sort()).toEqual(['api-dev', 'web-dev', 'web-prod']);
    const { phase, reason, lanes: shown } = await world.view();
    expect([phase, reason.message]).toEqual(['Failed', 'The set has 2 lanes; 1 failed; 1 succeeded.']);
    expect(shown.map(({ name, waves }) => [name, ...waves.map(({ state }) => state)])).toEqual([
      ['api', 'failed', 'pending'],
      ['web', 'passed', 'passed'],
    ]);
  }),

  scenario('each lane has its own revision and approval', async (world) => {
    const { api, web, ofApi, ofWeb } = await installLanes(world, byService(SERVICES, GATED));
    const first = await push(world, at('v2', API));
    await untilReasonIs(api, 'AwaitingApproval');
    const second = await push(world, at('v2', WEB));
    await approve(web);
    await ofWeb.ends('Succeeded');
    expect(await ofApi.phases()).toEqual(['Waiting']);
    await approve(api);
    await ofApi.ends('Succeeded');
    expect(ofApi.sent()).toEqual([
      ['api-dev', first],
      ['web-dev', second],
      ['web-prod', second],
      ['api-prod', first],
    ]);
  }),

  scenario('a rollback takes back and pauses its own lane alone', async (world) => {
    const { api, web, ofApi, ofWeb } = await installLanes(world, byService(SERVICES));
    await push(world, at('v2'));
    await ofApi.ends('Succeeded');
    await ofWeb.ends('Succeeded');
    await actOnLatest(api, { action: 'rollback' });
    await ofApi.ends('RolledBack', 2);
    await push(world, at('v3'));
    await ofWeb.ends('Succeeded', 2);
    await linger(world);
    expect(await versions(world, SERVICES)).toEqual(['v1', 'v3', 'v1', 'v3']);
    expect([(await api.view()).paused, (await web.view()).paused]).toEqual([true, false]);
    await api.act({ action: 'resume' });
    await accept(api, 'TakenBack');
    await ofApi.ends('Succeeded', 3);
  }),

  scenario('a pause without a lane is for all, and any other action needs to know its lane', async (world) => {
    const { api, ofApi, ofWeb } = await installLanes(world, byService(SERVICES));
    await expect(world.act({ action: 'start' })).rejects.toMatchObject({ code: 'lane-needed' });
    await world.act({ action: 'pause' });
    await push(world, at('v2'));
    await expect(api.act({ action: 'resume' })).rejects.toThrow('All lanes are paused');
    await world.act({ action: 'hold', application: 'web-prod' });
    await linger(world);
    expect(ofApi.synced()).toEqual([]);
    await world.act({ action: 'resume' });
    await ofApi.ends('Succeeded');
    await ofWeb.ends('Incomplete');
    expect(await versions(world, SERVICES)).toEqual(['v2', 'v2', 'v2', 'v1']);
  }),

  scenario('lanes.maxParallel caps the syncs of all lanes together, across a restart too', async (world) => {
    const waves = [['api-dev', 'web-dev']];
    const { web, ofWeb } = await installLanes(
      world,
      byService(waves, { policy: { lanes: { by: 'service', maxParallel: 1 } } }),
    );
    await pushAndHoldAt(world, 'api-dev', { 'api-dev': { version: 'v2' } });
    await push(world, { 'web-dev': { version: 'v2' } });
    await untilReasonIs(web, 'NoSlotInLanes');
    await restartBackend(world);
    await linger(world);
    expect(ofWeb.synced()).toEqual(['api-dev']);
    await world.release('api-dev');
    await ofWeb.ends('Succeeded');
    expect(ofWeb.synced()).toEqual(['api-dev', 'web-dev']);
  }),

  scenario('lanes by cluster go side by side, whether a destination names its cluster or its server', async (world) => {
    const waves = [
      ['db-east', 'db-west'],
      ['app-east', 'app-west'],
    ];
    const on = (name: string, by: 'name' | 'server') => ({ labels: {}, name, by });
    const clusters = {
      'db-east': on('east', 'name'),
      'app-east': on('east', 'server'),
      'db-west': on('west', 'name'),
      'app-west': on('west', 'name'),
    };
    await installLanes(world, { waves, clusters, policy: { lanes: { by: 'cluster' } } });
    expect((await world.view()).lanes).toHaveLength(2);
    await pushAndHoldAt(world, 'db-east', at('v2', waves));
    await untilRuns(world, 'app-west', { version: 'v2' });
    expect((await world.live('app-east')).version).toBe('v1');
    await world.release('db-east');
    await untilRuns(world, 'app-east', { version: 'v2' });
  }),

  simulatorScenario('a cap counts within each lane', async (world) => {
    const waves = [['api-1', 'api-2', 'web-1', 'web-2']];
    await installLanes(world, byService(waves, { rules: [{ maxTargets: 1 }, {}] }));
    expect(await wavesShown(world)).toEqual([
      ['api-1', 'web-1'],
      ['api-2', 'web-2'],
    ]);
  }),

  simulatorScenario('a change to one lane writes no record of another, and syncs nothing there', async (world) => {
    const { web, ofApi } = await installLanes(world, byService(SERVICES));
    const before = await web.rollouts();
    await push(world, at('v2', API));
    await ofApi.ends('Succeeded');
    await linger(world);
    expect(await web.rollouts()).toEqual(before);
    expect(ofApi.operations().map(({ application }) => application)).toEqual(API.flat());
  }),

  scenario('a new lane starts from the head, and one that lacks an earlier wave asks first', async (world) => {
    await installLanes(world, byService(SERVICES));
    const waves = [
      [...SERVICES[0], 'pay-dev'],
      [...SERVICES[1], 'pay-prod', 'pya-prod'],
    ];
    await world.commit(at('v2', [['pay-dev', 'pay-prod', 'pya-prod']]));
    await world.apply(byService(waves));
    await untilViewIs(inLane(world, 'pay'), 'Succeeded');
    expect(await versions(world, [['pay-prod', 'pya-prod']])).toEqual(['v2', undefined]);
    await accept(inLane(world, 'pya'), 'WaveEmpty');
    await untilRuns(world, 'pya-prod', { version: 'v2' });
  }),

  simulatorScenario('a set that depends on one with lanes waits for each of them', async (world) => {
    await installLanes(world, byService(SERVICES));
    await world.commit({ shop: { version: 'v1' } });
    await world.set('shop').apply({ waves: [['shop']], policy: { dependsOn: ['fleet'] } });
    await untilViewIs(world.set('shop'), 'Succeeded');
    await pushAndHoldAt(world, 'web-prod', { ...at('v2'), shop: { version: 'v2' } });
    await untilReasonIs(world.set('shop'), 'DependencyRollingOut');
    await linger(world);
    expect((await world.set('shop').view()).dependencies).toMatchObject([{ name: 'fleet', state: 'waiting' }]);
    expect((await world.live('shop')).version).toBe('v1');
    await world.release('web-prod');
    await untilRuns(world, 'shop', { version: 'v2' });
  }),
];
