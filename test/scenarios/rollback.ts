import type { Fleet, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  everywhere,
  expectInOrder,
  follow,
  install,
  installThen,
  linger,
  onClusters,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
  untilResolvedBy,
  untilShown,
  untilViewIs,
  versions,
  type Since,
} from './steps';

const V2 = everywhere(THREE_WAVES, { version: 'v2' });

/** Asks for a rollback, and follows it. */
export async function rollBack(world: World): Promise<Since> {
  const undoing = await follow(world);
  await actOnLatest(world, { action: 'rollback' });
  return undoing;
}

/** Installs `v1`, and rolls `v2` out to the end. */
export async function installAndUpgrade(world: World, fleet: Fleet) {
  const since = await install(world, fleet);
  await push(world, everywhere(fleet.waves, { version: 'v2' }));
  await since.ends('Succeeded');
  return since;
}

export const rollback = [
  scenario('case 28: a rollback goes in reverse order, and an unrelated commit does not undo it', async (world) => {
    const { r1 } = await installAndUpgrade(world, { waves: THREE_WAVES, policy: { selfHeal: true } });
    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    expectInOrder(undoing.syncs(), THREE_WAVES.toReversed(), { version: 'v1' });

    await pushUnrelated(world);
    await restartBackend(world);
    await linger(world);
    await linger(world);
    expect(undoing.sent()).toEqual(['prod', 'stage', 'dev'].map((name) => [name, r1]));
    expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
    expect(await undoing.phases()).toEqual(['RolledBack']);
    expect(await world.view()).toMatchObject({ paused: true });
  }),

  scenario('a resume does not bring back what was rolled back, and a fix goes through the waves', async (world) => {
    await installAndUpgrade(world, { waves: TWO_WAVES, policy: { selfHeal: true } });
    await (await rollBack(world)).ends('RolledBack');
    const since = await follow(world);
    await world.act({ action: 'resume' });
    await world.poll();
    await linger(world);
    await linger(world);
    expect(since.operations()).toEqual([]);
    expect(await since.phases()).toEqual([]);

    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await accept(world, 'TakenBack');
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expectInOrder(since.syncs(), TWO_WAVES, { version: 'v3' });
  }),

  simulatorScenario('a rollback of a waiting rollout takes back what it synced, through no gate', async (world) => {
    const gated = { before: [{ webhook: 'board' }], after: [{ webhook: 'qa' }], bake: '5m' };
    const since = await installThen(world, { waves: THREE_WAVES, settings: [gated, gated, { approval: true }] });
    await push(world, V2);
    await untilResolvedBy(world, 'approve');
    const [askedAt, asked] = [world.now(), world.calls('board').length + world.calls('qa').length];
    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    expect(undoing.sent()).toEqual(['stage', 'dev'].map((name) => [name, since.r1]));
    expect(world.now() - askedAt).toBeLessThan(60_000);
    expect(world.calls('board').length + world.calls('qa').length).toBe(asked);
    expect(await versions(world, THREE_WAVES)).toEqual(['v1', 'v1', 'v1']);
  }),

  simulatorScenario('a pause from before the request does not stop a rollback', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    await pushAndHoldAt(world, 'stage', V2);
    await world.act({ action: 'pause' });
    await since.reaches('Paused');
    await world.release('stage');
    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    expect(undoing.synced()).toEqual(['stage', 'dev']);
    expect(await world.view()).toMatchObject({ paused: true });
  }),

  simulatorScenario(
    'a rollback keeps to maxParallel, and leaves alone what the rollout did not sync',
    async (world) => {
      const waves = [['east', 'north', 'west']];
      const since = await install(world, { waves, policy: { maxParallel: 1 } });
      await push(world, { east: { version: 'v2' }, west: { version: 'v2' } });
      await since.ends('Succeeded');
      const undoing = await rollBack(world);
      await undoing.ends('RolledBack');
      expect(undoing.synced().toSorted()).toEqual(['east', 'west']);
      expectInOrder(
        undoing.syncs(),
        undoing.synced().map((name) => [name]),
        { version: 'v1' },
      );
    },
  ),

  simulatorScenario('a rollback goes to what was released, past a failed change in between', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, policy: { timeout: '1m' } });
    for (const [index, version] of ['v2', 'v3'].entries()) {
      await push(world, everywhere(TWO_WAVES, { version, fate: 'degrades' }));
      await since.ends('Failed', index + 1);
    }
    await pushUnrelated(world);
    await since.ends('Failed', 3);
    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    expect(undoing.sent()).toEqual([['dev', since.r1]]);
    await untilShown(world, 'dev', { health: 'Healthy', unproved: false });
  }),

  scenario('a rollback brings back the sources too, and edits no spec', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, parameter: 'p1' });
    await world.commit(everywhere(TWO_WAVES, { version: 'v2' }));
    await world.apply({ waves: TWO_WAVES, parameter: 'p2' });
    await since.ends('Succeeded');
    expect(await world.live('prod')).toMatchObject({ version: 'v2', parameter: 'p2' });

    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    expect(undoing.synced()).toEqual(['prod', 'dev']);
    expectInOrder(undoing.syncs(), TWO_WAVES.toReversed(), { version: 'v1', parameter: 'p1' });
    expect(await world.live('dev')).toMatchObject({ version: 'v1', parameter: 'p1', health: 'Healthy' });
    const withParameter = (value: string) => ({ source: { helm: { parameters: [{ value }] } } });
    expect(await world.application('dev')).toMatchObject({
      spec: withParameter('p2'),
      status: {
        sync: { status: 'OutOfSync', comparedTo: withParameter('p2') },
        history: [{}, withParameter('p2'), { ...withParameter('p1'), revision: since.r1 }],
      },
    });
  }),

  scenario('a rollback takes each of several sources back to its own revision', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, sources: 'valuesRef' });
    const released = world.operations().findLast(({ dryRun }) => !dryRun).revisions;
    await world.commitValue('new');
    await push(world, everywhere(TWO_WAVES, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(await world.live('prod')).toMatchObject({ version: 'v2', value: 'new' });

    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    expect(undoing.sent()).toEqual(['prod', 'dev'].map((name) => [name, ...released]));
    for (const [name] of TWO_WAVES) expect(await world.live(name)).toMatchObject({ version: 'v1', value: 'v0' });
  }),

  simulatorScenario('a rollback goes back from several sources to one', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.apply({ waves: TWO_WAVES, sources: 'valuesRef' });
    await since.ends('Succeeded');
    expect((await world.live('dev')).value).toBe('v0');
    const undoing = await rollBack(world);
    await undoing.ends('RolledBack');
    expect(undoing.synced()).toEqual(['prod', 'dev']);
    expect((await world.live('dev')).value).toBeUndefined();
  }),

  scenario('a first install and a changed destination are left, and reported', async (world) => {
    const clusters = onClusters({ moved: {} });
    const since = await install(world, { waves: [['kept', 'moved']], clusters });
    const waves = [['kept', 'moved', 'new']];
    await world.commit(everywhere(waves, { version: 'v2' }));
    await world.apply({ waves, clusters: { moved: { labels: {}, name: 'elsewhere' } } });
    await since.ends('Succeeded');
    for (const name of ['moved', 'new']) await untilShown(world, name, { undo: 'cannot' });

    const undoing = await rollBack(world);
    expect((await undoing.ends('RolledBack')).message).toContain('2 left');
    expect(undoing.synced()).toEqual(['kept']);
    expect(await versions(world, waves)).toEqual(['v1', 'v2', 'v2']);
    for (const name of ['moved', 'new']) await untilShown(world, name, { state: 'left' });
  }),

  simulatorScenario('a member that someone has synced to another revision is left', async (world) => {
    await installAndUpgrade(world, { waves: TWO_WAVES });
    await world.pause(true);
    await untilViewIs(world, 'Paused');
    await push(world, { prod: { version: 'v3' } });
    await world.syncByHand('prod');
    await linger(world);
    await (await rollBack(world)).ends('RolledBack');
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v3']);
    await untilShown(world, 'prod', { state: 'left' });
  }),
];
