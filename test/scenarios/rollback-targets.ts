import { untilBaking } from './bake';
import { drain, drainable } from './deferral';
import { installAndUpgrade, rollBack } from './rollback';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  everywhere,
  follow,
  install,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  shown,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilResolvedBy,
  untilShown,
  versions,
} from './steps';

const at = (version: string) => everywhere(TWO_WAVES, { version });

/** Which rollout a rollback takes back, whom it takes, and where to. */
export const rollbackTargets = [
  scenario('a rollback keeps a hotfix that was applied by hand and then committed', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.drift('prod', 'v2');
    await untilShown(world, 'prod', { sync: 'OutOfSync' });
    await push(world, at('v2'));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev']);
    await push(world, at('v3'));
    await since.ends('Succeeded', 2);
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  simulatorScenario('members that were released at different commits each show their own', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const first = await push(world, at('v2'));
    await since.ends('Succeeded');
    await world.act({ action: 'hold', application: 'prod' });
    const second = await push(world, at('v3'));
    await since.ends('Incomplete', 2);
    await world.act({ action: 'pause' });
    await world.act({ action: 'release', application: 'prod' });
    await push(world, at('v4'));
    await linger(world);
    await world.act({ action: 'resume' });
    await world.until('both run v4', async () => (await versions(world, TWO_WAVES)).join() === 'v4,v4');
    await linger(world);
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v2']);
    expect([(await shown(world, 'dev')).to, (await shown(world, 'prod')).to]).toEqual([[second], [first]]);
  }),

  simulatorScenario('it never goes to a failed change that was reverted by hand and then in Git', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ after: [{ webhook: 'qa' }] }] });
    world.answer('qa', { status: 422 });
    await push(world, at('v2'));
    await since.ends('Failed');
    world.answer('qa', { status: 200 });
    await world.drift('dev', 'v1');
    await push(world, at('v1'));
    await since.ends('Succeeded', 2);
    await push(world, at('v3'));
    await since.ends('Succeeded', 3);
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario('it goes to the last release, also if that sync ended after the next freeze', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2', hook: 'passes' }));
    await actOnLatest(world, { action: 'abort' });
    await world.act({ action: 'resume' });
    await actOnLatest(world, { action: 'retry' });
    await since.reaches('Running', 2);
    await world.release('dev');
    await accept(world, 'TakenBack');
    await since.ends('Succeeded', 2);
    await push(world, at('v3'));
    await since.ends('Succeeded', 3);
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  simulatorScenario('the good release before a rollout that synced nothing goes only by name', async (world) => {
    const since = await installAndUpgrade(world, { waves: TWO_WAVES });
    await push(world, { dev: { version: 'v3', flaw: 'unrenderable' } });
    await since.ends('Failed', 2);
    await expect(actOnLatest(world, { action: 'rollback' })).rejects.toThrow('fleet-3 has synced nothing');
    expect((await world.view()).rollbackOf).toBe('fleet-2');
    const command = { action: 'rollback', rollout: 'fleet-2' } as const;
    expect(await world.act(command)).toMatchObject({ changed: true });
    await since.ends('RolledBack', 3);
    expect(await world.act(command)).toMatchObject({ changed: false });
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario('a member that a person synced to the pins is left, and reported', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true }] });
    await push(world, at('v2'));
    await untilResolvedBy(world, 'approve');
    await world.syncByHand('prod');
    await since.ends('Succeeded');
    expect((await (await rollBack(world)).ends('RolledBack')).message).toContain('1 taken back; 1 left');
    expect(await shown(world, 'prod')).toMatchObject({ state: 'left', reason: { code: 'TakenOver' } });
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v2']);
  }),

  simulatorScenario('a member that was deleted after our sync is counted', async (world) => {
    await install(world, { waves: THREE_WAVES });
    await pushAndHoldAt(world, 'prod', everywhere(THREE_WAVES, { version: 'v2' }));
    await world.deleteApplication('stage');
    await linger(world);
    const undoing = await rollBack(world);
    await world.release('prod');
    expect((await undoing.ends('RolledBack')).message).toContain('2 taken back; 1 deleted');
  }),

  scenario("a sync of ours that ends after the rollback froze is not taken for someone else's", async (world) => {
    const waves = [['dev'], ['east', 'west']];
    const since = await install(world, drainable(waves));
    await pushAndHoldAt(world, 'west', everywhere(waves, { version: 'v2', hook: 'passes' }));
    await drain(world, 'west');
    await since.ends('Succeeded');
    await (await rollBack(world)).ends('RolledBack');
    await world.release('west');
    await untilOperationEnds(world, 'west');
    await world.labelCluster('west', { drained: null });
    await untilShown(world, 'west', { state: 'pending', undo: 'yes' });
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, waves)).toEqual(['v1', 'v1', 'v1']);
  }),

  simulatorScenario(
    'a resource that a rollback does not prune must be proved before it goes further',
    async (world) => {
      const fleet = { waves: TWO_WAVES, policy: { onFailure: 'rollback' }, settings: [{ after: [{ webhook: 'qa' }] }] };
      const since = await installThen(world, fleet);
      world.answer('qa', { status: 422 });
      await push(world, everywhere(TWO_WAVES, { version: 'v1', extra: true }));
      await since.ends('RolledBack', 2);
      expect(await world.live('dev')).toMatchObject({ extra: true });
      await world.act({ action: 'resume' });
      await pushUnrelated(world);
      await accept(world, 'TakenBack');
      expect((await since.ends('Failed', 3)).reason).toBe('CheckFailed');
      expect(await world.live('prod')).toMatchObject({ extra: false });
    },
  ),

  simulatorScenario('onFailure does not wait for a hanging sync that it is going to take back', async (world) => {
    const since = await installThen(world, { waves: [['east', 'west']], policy: { onFailure: 'rollback' } });
    await push(world, { east: { version: 'v2', hook: 'fails' }, west: { version: 'v2', hook: 'hangs' } });
    await world.until('it is rolled back', async () => (await since.phases()).includes('RolledBack'), 60);
    expect(await since.phases()).toEqual(['Failed', 'RolledBack']);
  }),

  simulatorScenario('a retry of a rollback does not take a first install back to itself', async (world) => {
    const since = await install(world, { waves: TWO_WAVES }, everywhere(TWO_WAVES, { version: 'v1', hook: 'passes' }));
    await world.syncByHand('prod');
    await world.until(
      'the sync runs',
      async () => (await world.application('prod')).status.operationState?.phase === 'Running',
    );
    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    await untilOperationEnds(world, 'prod');
    await expect(actOnLatest(world, { action: 'retry' })).rejects.toThrow('has taken back all that it can');
    expect(since.synced()).toEqual([]);
  }),

  simulatorScenario('onFailure does not pause a first install, which has nothing to go back to', async (world) => {
    await world.commit(everywhere(TWO_WAVES, { version: 'v1', hook: 'fails' }));
    const since = await follow(world);
    await world.apply({ waves: TWO_WAVES, policy: { onFailure: 'rollback' } });
    await since.ends('Failed');
    await push(world, at('v2'));
    await since.ends('Succeeded', 2);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  simulatorScenario('onFailure rolls back although the annotations have become invalid', async (world) => {
    const fleet = { waves: TWO_WAVES, policy: { onFailure: 'rollback' }, settings: [{ bake: '1h' }] };
    const since = await installThen(world, fleet);
    await push(world, at('v2'));
    await untilBaking(world);
    await world.apply({ ...fleet, policy: { ...fleet.policy, before: { webhook: 'typo' } } });
    await linger(world);
    await world.setHealth('dev', 'Degraded');
    await since.ends('RolledBack', 2);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),
];
