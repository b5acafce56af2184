import type { EndpointName, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  approve,
  everywhere,
  installThen,
  linger,
  push,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
  untilCalled,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });

const told = (world: World, endpoint: EndpointName = 'chat') =>
  world.calls(endpoint).map(({ notification }) => notification);
const events = (world: World, endpoint?: EndpointName) => told(world, endpoint).map(({ event }) => event);

export const notifications = [
  simulatorScenario('a rollout tells of its start, its wait for approval and its success, once each', async (world) => {
    const policy = { notify: ['chat'] };
    const since = await installThen(world, { waves: TWO_WAVES, policy, settings: [{}, { approval: true }] });
    await push(world, V2);
    await untilCalled(world, 'chat', 2);
    await pushUnrelated(world);
    await restartBackend(world);
    await linger(world);
    await approve(world);
    await since.ends('Succeeded');
    await restartBackend(world);
    await linger(world);
    const rollout = (await world.rollouts()).at(-1).metadata.name;
    const common = { set: 'fleet', rollout, text: expect.stringContaining('fleet') };
    expect(told(world)).toMatchObject(
      ['started', 'waitingForApproval', 'succeeded'].map((event) => ({ event, ...common })),
    );
  }),

  simulatorScenario('a failure and its rollback are told, with the member at fault', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { notify: ['chat'], onFailure: 'rollback' } });
    await push(world, { ...V2, prod: { version: 'v2', hook: 'fails' } });
    await since.ends('RolledBack', 2);
    await linger(world);
    expect(events(world).filter((event) => event !== 'started')).toEqual(['failed', 'rolledBack']);
    expect(told(world).find(({ event }) => event === 'failed').text).toContain('prod');
  }),

  scenario(
    'endpoints that are dead or never answer hold up neither the rollout nor another endpoint',
    async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, policy: { notify: ['board', 'qa', 'chat'] } });
      world.answer('board', { status: 0 });
      world.answer('qa', { delay: 7200 });
      await push(world, V2);
      await since.ends('Succeeded');
      await untilCalled(world, 'chat', 2);
      expect(events(world)).toEqual(['started', 'succeeded']);
      for (const endpoint of ['board', 'qa'] as const) expect(events(world, endpoint)).toContain('started');
    },
  ),
];
