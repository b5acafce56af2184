import type { EndpointName } from '../support/world';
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
  type Since,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });

const events = (since: Since, endpoint: EndpointName = 'chat') => since.told(endpoint).map(({ event }) => event);

export const notifications = [
  simulatorScenario(
    'a rollout tells of its start, its wait, its approval and its success, once each',
    async (world) => {
      const policy = { notify: ['chat'] };
      const since = await installThen(world, { waves: TWO_WAVES, policy, settings: [{}, { approval: true }] });
      await push(world, V2);
      await world.until('chat is told twice', () => events(since).length >= 2);
      await pushUnrelated(world);
      // A crash repeats what was told in its last second.
      await linger(world);
      await restartBackend(world);
      await linger(world);
      await approve(world);
      await since.ends('Succeeded');
      await world.until('chat is told of the success', () => events(since).includes('succeeded'));
      await linger(world);
      await restartBackend(world);
      await linger(world);
      const rollout = (await world.rollouts()).at(-1).metadata.name;
      const common = { set: 'fleet', rollout, text: expect.stringContaining('fleet') };
      expect(since.told('chat')).toMatchObject(
        ['started', 'waitingForApproval', 'approved', 'succeeded'].map((event) => ({ event, ...common })),
      );
    },
  ),

  simulatorScenario('a failure and its rollback are told, with the member at fault', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { notify: ['chat'], onFailure: 'rollback' } });
    await push(world, { ...V2, prod: { version: 'v2', hook: 'fails' } });
    await since.ends('RolledBack', 2);
    await linger(world);
    expect(events(since).filter((event) => event !== 'started')).toEqual(['failed', 'rolledBack']);
    expect(since.told('chat').find(({ event }) => event === 'failed').text).toContain('prod');
  }),

  scenario('what an endpoint has yet to get outlasts a crash', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: { notify: ['chat'] } });
    world.answer('chat', { status: 503 });
    await push(world, V2);
    await since.ends('Succeeded');
    await world.stopBackend();
    world.answer('chat', {});
    await world.startBackend();
    await world.until('chat is told of the success', () => events(since).includes('succeeded'));
    const arrived = world.calls('chat').filter(({ reply }) => reply.status === 200);
    expect(arrived.map(({ notification }) => notification.event)).toEqual(['started', 'succeeded']);
  }),

  scenario(
    'a misspelt name in notify is reported, and stops neither the rollout nor another endpoint',
    async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, policy: { notify: ['chta', 'chat'] } });
      await push(world, V2);
      await since.ends('Succeeded');
      await world.until('chat is told of the success', () => events(since).includes('succeeded'));
      expect((await world.view()).diagnostics).toMatchObject([
        { severity: 'warning', code: 'unknown-endpoint', message: expect.stringContaining('"chat"') },
      ]);
    },
  ),

  scenario(
    'endpoints that are dead or never answer hold up neither the rollout nor another endpoint',
    async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, policy: { notify: ['board', 'qa', 'chat'] } });
      world.answer('board', { status: 0 });
      world.answer('qa', { delay: 7200 });
      await push(world, V2);
      await since.ends('Succeeded');
      await world.until('chat is told twice', () => events(since).length >= 2);
      expect(events(since)).toEqual(['started', 'succeeded']);
      for (const endpoint of ['board', 'qa'] as const) expect(events(since, endpoint)).toContain('started');
    },
  ),
];
