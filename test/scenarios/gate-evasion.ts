import type { Fleet, World } from '../support/world';
import { untilBaking } from './bake';
import { drain, drainable } from './deferral';
import { scenario, simulatorScenario } from './scenario';
import {
  approve,
  everywhere,
  follow,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  SHORT_TIMEOUT,
  TWO_WAVES,
  untilReasonIs,
  untilResolvedBy,
  untilRuns,
  versions,
  wavesShown,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const FLEET = [['dev'], ['a', 'b', 'c']];
const CANARY: Fleet = {
  waves: FLEET,
  rules: [{ applications: ['dev'] }, { maxTargets: 1 }, {}],
  settings: [{}, { approval: true }, {}],
};

async function bakeV2(world: World) {
  const bake = world.backend === 'simulator' ? '10m' : '8s';
  const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake, timeout: SHORT_TIMEOUT }] });
  await push(world, V2);
  await untilBaking(world);
  return since;
}

/** Ways in which a change could get past a gate that never judged it. */
export const gateEvasion = [
  scenario('a canary that is put back by hand does not pass its bake', async (world) => {
    const since = await bakeV2(world);
    await world.drift('dev', 'v1');
    expect((await since.ends('Failed')).message).toContain('dev was synced, but still differs');
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('nor does it once the head has moved on', async (world) => {
    const since = await bakeV2(world);
    await pushUnrelated(world);
    await world.drift('dev', 'v1');
    expect((await since.ends('Failed')).message).toContain('dev was synced, but still differs');
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('a newer commit to a member that bakes is not taken for such an edit', async (world) => {
    const since = await bakeV2(world);
    await push(world, { dev: { version: 'v3' } });
    await since.ends('Succeeded');
    expect(since.synced().slice(0, 2)).toEqual(['dev', 'prod']);
  }),

  simulatorScenario('an after check does not count for a member that was put back by hand', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ after: [{ webhook: 'qa' }] }] });
    world.answer('qa', { status: 202 });
    await push(world, V2);
    await untilReasonIs(world, 'Checking');
    await world.drift('dev', 'v1');
    await world.poll('dev');
    world.answer('qa', { status: 200 });
    expect((await since.ends('Failed')).reason).toBe('TimedOut');
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario(
    'a member whose auto-sync cannot be turned off proves nothing for the later waves',
    async (world) => {
      const fleet = { waves: TWO_WAVES, applicationsSync: 'create-only' } as const;
      await world.commit(everywhere(TWO_WAVES, { version: 'v1' }));
      const onlyDev = { ...fleet, waves: [['dev']], syncPolicy: { automated: { enabled: true } } };
      for (const next of [onlyDev, fleet, { ...fleet, settings: [{ bake: '1h' }] }]) {
        await world.apply(next);
        await linger(world);
      }
      const since = await follow(world);
      await push(world, V2);
      await untilRuns(world, 'dev', { version: 'v2' });
      await world.wait(7200);
      expect((await world.view()).reason.code).toBe('AutoSync');
      expect(since.synced()).toEqual([]);
    },
  ),

  simulatorScenario('deleting the only member that bakes does not lift the bake and its check', async (world) => {
    const since = await installThen(world, {
      waves: TWO_WAVES,
      settings: [{ bake: '2h', after: [{ webhook: 'qa' }] }],
    });
    world.answer('qa', { status: 202 });
    await push(world, V2);
    await untilBaking(world);
    await world.deleteApplication('dev');
    expect((await since.ends('Superseded')).reason).toBe('ProofDeleted');
    await linger(world);
    expect((await world.view()).reason.code).toBe('Baking');
    expect(since.synced()).not.toContain('prod');
  }),

  simulatorScenario('a canary that is deleted hands its approval on to another', async (world) => {
    const since = await installThen(world, CANARY);
    await push(world, everywhere(FLEET, { version: 'v2' }));
    await untilResolvedBy(world, 'approve');
    await world.apply({ ...CANARY, waves: [['dev'], ['b', 'c']] });
    await linger(world);
    expect(await wavesShown(world)).toEqual([['dev'], ['b'], ['c']]);
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('so does a canary that a newer commit no longer changes', async (world) => {
    const since = await installThen(world, CANARY);
    await push(world, everywhere(FLEET, { version: 'v2' }));
    await untilResolvedBy(world, 'approve');
    await push(world, { dev: { version: 'v3' }, a: { version: 'v1' } });
    await linger(world);
    expect(await wavesShown(world)).toEqual([['dev'], ['a', 'b'], ['c']]);
    expect(since.synced()).toEqual(['dev', 'dev']);
  }),

  simulatorScenario('an unproved member before the cap does not keep it from finding a canary', async (world) => {
    const waves = [['dev', 'test'], FLEET[1]];
    const rules = CANARY.rules.with(0, { applications: waves[0] });
    const since = await installThen(world, { ...CANARY, ...drainable(waves), rules });
    await pushAndHoldAt(world, 'test', everywhere(waves, { version: 'v2' }));
    await drain(world, 'test');
    await approve(world);
    await since.ends('Succeeded');
    await push(world, everywhere([['dev', 'b', 'c']], { version: 'v3' }));
    await untilResolvedBy(world, 'approve');
    expect(await versions(world, FLEET)).toEqual(['v3', 'v2', 'v2', 'v2']);
  }),

  simulatorScenario(
    "the candidates' closed window does not keep a change from dev in a busy repository",
    async (world) => {
      await installThen(world, CANARY);
      await world.setWindows([{ kind: 'deny', schedule: '* * * * *', duration: '1h', applications: FLEET[1] }]);
      await world.commit(everywhere(FLEET, { version: 'v2' }));
      await world.poll('dev');
      for (let count = 0; count < 20; count++) await world.wait(0.05).then(() => world.commitUnrelated());
      await linger(world);
      expect(await versions(world, FLEET)).toEqual(['v2', 'v1', 'v1', 'v1']);
    },
  ),

  simulatorScenario('a before check is asked about a member that returns after it has passed', async (world) => {
    const waves = [['east', 'west']];
    const since = await installThen(world, drainable(waves, { before: [{ webhook: 'board' }], bake: '2h' }));
    await drain(world, 'west');
    await push(world, everywhere(waves, { version: 'v2' }));
    await untilBaking(world);
    world.answer('board', { status: 403 });
    await world.labelCluster('west', { drained: null });
    expect((await since.ends('Failed', 2)).reason).toBe('CheckFailed');
    expect(world.calls('board').map(({ applications }) => applications)).toEqual([['east'], ['west']]);
    expect(since.synced()).toEqual(['east']);
  }),

  simulatorScenario('a fix gets past a failed sync that hangs in the only slot', async (world) => {
    const waves = [['east', 'west']];
    const since = await installThen(world, { waves, policy: { maxParallel: 1, maxFailures: 1 } });
    await push(world, { east: { version: 'v2', hook: 'hangs' }, west: { version: 'v2' } });
    await untilReasonIs(world, 'SlotTaken');
    await push(world, { east: { version: 'v3' } });
    await since.ends('Succeeded', 2);
    expect(await versions(world, waves)).toEqual(['v3', 'v2']);
  }),
];
