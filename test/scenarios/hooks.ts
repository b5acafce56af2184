import type { Content } from '../../server/demo/content';
import { scenario, simulatorScenario } from './scenario';
import {
  everywhere,
  follow,
  install,
  installThen,
  linger,
  onClusters,
  push,
  THREE_WAVES,
  TWO_WAVES,
  untilResolvedBy,
} from './steps';

const hooked = (version: string, preSync: Content['preSync'] = 'passes'): Content => ({ version, preSync });

const SERVICES = [
  ['api-dev', 'web-dev'],
  ['api-prod', 'web-prod'],
];

export const hooks = [
  ...Object.entries({ 'that dev has never run': hooked('v1'), 'that is new to both': { version: 'v1' } }).map(
    ([which, first]) =>
      scenario(`prod does not run a broken hook ${which}`, async (world) => {
        const since = await install(world, { waves: TWO_WAVES }, everywhere(TWO_WAVES, first));
        await push(world, everywhere(TWO_WAVES, hooked('v1', 'fails')));
        await linger(world);
        expect(await since.phases()).toEqual([]);
        await push(world, { prod: hooked('v2', 'fails') });
        await since.ends('Failed');
        expect(since.synced()).toEqual(['dev']);
      }),
  ),

  ...Object.entries({
    'numbers alone tell the services apart': ['svc-1-dev', 'svc-2-dev', 'svc-2-prod'],
    'its region is that of another service': ['api-eu-west-dev', 'web-us-east-dev', 'web-eu-west-prod'],
    'the name of another service begins with its own': ['web-admin-dev', 'web-dev', 'web-prod'],
  }).map(([where, [other, dev, prod]]) =>
    scenario(`nor does it where ${where}`, async (world) => {
      const waves = [[other, dev], [prod]];
      const since = await install(world, { waves });
      await push(world, { [dev]: hooked('v1', 'fails'), [prod]: hooked('v2', 'fails') });
      await since.ends('Failed');
      expect(since.synced()).toContain(dev);
      expect(since.synced()).not.toContain(prod);
    }),
  ),

  ...Object.entries({
    'is left alone': {},
    'changes too': everywhere([['api-dev', 'api-prod']], { version: 'v2' }),
  }).map(([how, others]) =>
    scenario(`nor while its own dev is held, and another service ${how}`, async (world) => {
      const since = await install(world, { waves: SERVICES });
      await world.act({ action: 'hold', application: 'web-dev' });
      await push(world, { ...others, 'web-dev': hooked('v1', 'fails'), 'web-prod': hooked('v2', 'fails') });
      expect(await untilResolvedBy(world, 'release')).toEqual({ action: 'release', application: 'web-dev' });
      await linger(world);
      await world.act({ action: 'release', application: 'web-dev' });
      await since.ends('Failed');
      expect(since.synced()).toContain('web-dev');
      expect(since.synced()).not.toContain('web-prod');
    }),
  ),

  scenario('a held dev holds up no change to another service', async (world) => {
    const since = await install(world, { waves: SERVICES });
    await world.act({ action: 'hold', application: 'web-dev' });
    await push(world, { 'api-prod': { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['api-dev', 'api-prod']);
  }),

  simulatorScenario('nor does a held cluster, once another has proved the change', async (world) => {
    const waves = [
      ['dev-eu', 'dev-us'],
      ['prod-eu', 'prod-us'],
    ];
    const since = await install(world, { waves, clusters: onClusters({ 'dev-eu': {}, 'dev-us': {} }) });
    await world.act({ action: 'hold', application: 'dev-eu' });
    await push(world, everywhere(waves, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev-us', 'prod-eu', 'prod-us']);
  }),

  scenario('the sync that finds no hook applies nothing, and starts no bake', async (world) => {
    await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '1h' }] });
    const since = await follow(world);
    await push(world, { prod: { version: 'v2' } });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expect(since.syncs()[0].request.sync.syncOptions).toEqual(['ApplyOutOfSyncOnly=true']);
  }),

  simulatorScenario('one Application of the first wave runs it, and only if a hook is about to run', async (world) => {
    const waves = [['web-dev-1', 'web-dev-2', 'api-dev'], ['web-stage'], ['web-prod', 'api-prod', 'plain-prod']];
    const since = await install(
      world,
      { waves, policy: { newHooks: 'ignore' } },
      { ...everywhere(waves, hooked('v1')), 'plain-prod': { version: 'v1' } },
    );
    await push(world, { 'plain-prod': { version: 'v2' } });
    await since.ends('Succeeded');
    await push(world, { 'web-prod': hooked('v2') });
    await since.ends('Succeeded', 2);
    await push(world, { 'web-dev-2': hooked('v2'), 'web-prod': hooked('v3') });
    await since.ends('Succeeded', 3);
    expect(since.synced()).toEqual(['plain-prod', 'web-dev-1', 'web-prod', 'web-dev-2', 'web-prod']);
  }),

  simulatorScenario('it runs there too if prod comes back from a hold in mid-rollout', async (world) => {
    const fleet = { waves: THREE_WAVES, policy: { newHooks: 'ignore' }, settings: [{}, { bake: '10m' }] };
    const contents = { dev: hooked('v1'), stage: { version: 'v1' }, prod: hooked('v1') };
    const since = await installThen(world, fleet, contents);
    await world.act({ action: 'hold', application: 'prod' });
    await push(world, { dev: hooked('v1', 'fails'), stage: { version: 'v2' }, prod: hooked('v2', 'fails') });
    await linger(world);
    await world.act({ action: 'release', application: 'prod' });
    await since.ends('Failed', 2);
    expect(since.synced()).toEqual(['stage', 'dev']);
  }),

  scenario('prod runs no new hook while dev is Degraded within maxFailures, and has not run it', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { maxFailures: 1, degradedTimeout: '2s' } });
    await world.setHealth('dev', 'Degraded');
    await push(world, { dev: hooked('v1', 'fails'), prod: hooked('v2', 'fails') });
    expect(await since.reaches('Waiting')).toMatchObject({ reason: 'NothingProved' });
    expect(since.synced()).toEqual([]);
    await push(world, everywhere(TWO_WAVES, hooked('v3')));
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),
];
