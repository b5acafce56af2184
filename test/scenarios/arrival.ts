import type { World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import { everywhere, install, push, untilReasonIs, type Since } from './steps';

const WIDE = [['dev'], ['eu', 'us']];
const V2 = everywhere(WIDE, { version: 'v2' });
const FLEET = { waves: WIDE, policy: { notify: ['chat'] } };

async function untilTold(world: World, since: Since, event: string) {
  const told = () => since.told('chat').find((notification) => notification.event === event);
  await world.until(`chat is told ${event}`, told);
  return told().text;
}

export const arrival = [
  scenario('a rollout that gives a wave nothing has not succeeded, until it has caught up', async (world) => {
    const since = await install(world, FLEET);
    for (const application of WIDE[1]) await world.act({ action: 'hold', application });
    await push(world, V2);
    expect(await since.ends('Incomplete')).toMatchObject({
      waves: [{ name: 'wave 1' }, { outcome: 'missed', behind: 2 }],
    });
    expect(await world.view()).toMatchObject({
      phase: 'Incomplete',
      waves: [{ state: 'passed' }, { state: 'missed', behind: 2 }],
    });
    expect(await untilTold(world, since, 'incomplete')).toContain(
      'did not arrive in wave 2: 1 passed, 1 synced; 2 behind',
    );
    await world.act({ action: 'release', application: 'eu' });
    expect((await since.ends('Succeeded', 2)).message).toContain('1 behind');
  }),

  simulatorScenario('an Application that is held and has nothing to get is not behind', async (world) => {
    const since = await install(world, FLEET);
    for (const application of WIDE[1]) await world.act({ action: 'hold', application });
    await world.commit({ dev: { version: 'v2' } });
    await world.poll('dev');
    expect((await since.ends('Succeeded')).counts.behind).toBe(0);
  }),

  simulatorScenario('nor is it in a rollout that has nothing to sync', async (world) => {
    const since = await install(world, FLEET);
    await world.act({ action: 'hold', application: 'us' });
    await world.act({ action: 'start' });
    expect((await since.ends('Succeeded')).counts.behind).toBe(0);
  }),

  simulatorScenario('one that stays behind does not spoil a change that is for another wave', async (world) => {
    const since = await install(world, FLEET);
    await world.act({ action: 'hold', application: 'us' });
    await push(world, V2);
    await since.ends('Succeeded');
    await push(world, { dev: { version: 'v3' } });
    expect((await since.ends('Succeeded', 2)).counts.behind).toBe(1);
  }),

  simulatorScenario('a last wave whose only change fails within maxFailures has not got it', async (world) => {
    const since = await install(world, { ...FLEET, settings: [{}, { maxFailures: 1 }] });
    await push(world, { us: { version: 'v2', hook: 'fails' } });
    await since.ends('Incomplete');
  }),

  scenario('a wave that proves nothing, through a failure within maxFailures, says so', async (world) => {
    const since = await install(world, { ...FLEET, settings: [{ maxFailures: 1 }] });
    await push(world, { ...V2, dev: { version: 'v2', hook: 'fails' } });
    await untilReasonIs(world, 'NothingProved');
    expect(await untilTold(world, since, 'waiting')).toContain('dev has failed');
  }),
];
