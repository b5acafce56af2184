import { readOperationId } from '../../server/argocd/application/operation-id';
import type { SeenOperation } from '../support/world';
import { scenario } from './scenario';
import { AGAINST_NAME_ORDER } from './stale-status';
import {
  everywhere,
  expectInOrder,
  install,
  installWithShortTimeout,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilRuns,
  untilShown,
  versions,
} from './steps';

/** Within each rollout every sync carried the same Helm parameter, and went out in order. */
export function expectNoMixedPlan(syncs: SeenOperation[], waves: string[][]): void {
  const rolloutOf = ({ request }: SeenOperation) => readOperationId(request).rollout;
  const parameterOf = ({ request }: SeenOperation) => /"(p\d)"/.exec(JSON.stringify(request.sync.source))[1];
  for (const rollout of new Set(syncs.map(rolloutOf))) {
    const own = syncs.filter((sync) => rolloutOf(sync) === rollout);
    expect(new Set(own.map(parameterOf)).size).toBe(1);
    expectInOrder(own, waves, { parameter: parameterOf(own[0]) });
  }
}

export const betweenRollouts = [
  scenario('case 33: after a failed hook, an unrelated commit makes the member prove itself again', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const r2 = await push(world, { dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
    await since.ends('Failed');
    await restartBackend(world);
    const r3 = await pushUnrelated(world);
    await since.ends('Failed', 2);
    await linger(world);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);

    // Mending only the hook makes nothing OutOfSync.
    const r4 = await push(world, { dev: { version: 'v2', hook: 'passes' } });
    await since.ends('Succeeded', 3);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['dev', r3],
      ['dev', r4],
      ['prod', r4],
    ]);
  }),

  scenario('case 33: after a failure of health, an unrelated commit carries the change no further', async (world) => {
    const since = await installWithShortTimeout(world, { waves: TWO_WAVES });
    await push(world, { dev: { version: 'v2', fate: 'degrades' }, prod: { version: 'v2' } });
    await since.ends('Failed');
    await pushUnrelated(world);
    expect((await since.ends('Failed', 2)).message).toContain('dev');
    expect(since.synced()).not.toContain('prod');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
  }),

  scenario(
    'case 34: the member of a wide wave that failed is tried first each time, and breaks no other',
    async (world) => {
      const waves = [['east', 'north', 'south', 'west'], ['prod']];
      const since = await install(world, { waves, policy: { maxParallel: 1 } });
      await push(world, { ...everywhere(waves, { version: 'v2', hook: 'fails' }), east: { version: 'v2' } });
      await since.ends('Failed');
      await pushUnrelated(world);
      await since.ends('Failed', 2);
      // With room for all, the others must still wait for its verdict.
      await world.apply({ waves });
      await pushUnrelated(world);
      await since.ends('Failed', 3);
      expect(since.synced()).toEqual(['east', 'north', 'north', 'north']);
      expect(await versions(world, waves)).toEqual(['v2', 'v2', 'v1', 'v1', 'v1']);
    },
  ),

  ...['finish', 'restart'].map((onNewChange) =>
    scenario(
      `case 35: a rollout ends in order under an unrelated commit every two seconds (${onNewChange})`,
      async (world) => {
        const waves = [['dev-eu', 'dev-us'], ['stage'], ['prod']];
        const changing = [['dev-eu'], ['prod']];
        const since = await install(world, { waves, policy: { onNewChange } });
        await world.hold('dev-eu');
        await world.hold('prod');
        await push(world, everywhere(changing, { version: 'v2' }));

        // Each changing member is let go only after a commit has landed on top of its sync.
        let commits = 0;
        do {
          const synced = since.synced();
          await pushUnrelated(world);
          for (const application of synced) await world.release(application);
          await world.wait(2);
        } while (++commits < 30 && ['Preparing', 'Running'].includes((await since.phases())[0]));
        expect((await since.phases())[0]).toBe('Succeeded');
        await linger(world);
        expect(commits).toBeGreaterThanOrEqual(2);
        const pin = since.syncs()[0].revisions[0];
        expect(since.sent()).toEqual([
          ['dev-eu', pin],
          ['prod', pin],
        ]);
        expectInOrder(since.syncs(), changing, { version: 'v2' });
        expect(await versions(world, waves)).toEqual(['v2', 'v1', 'v1', 'v2']);
        expect(await since.phases()).toEqual(['Succeeded']);
      },
    ),
  ),

  scenario('case 38: resetting the branch brings the failed member back, and touches no other', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    const r2 = await push(world, { dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
    await since.ends('Failed');
    await world.reset(since.r1);
    await world.poll();
    await since.ends('Succeeded', 2);
    expect(since.sent()).toEqual([
      ['dev', r2],
      ['dev', since.r1],
    ]);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
    await untilShown(world, 'dev', { unproved: false });
  }),

  scenario('case 38: a reset brings a Degraded member back without waiting for its timeout', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { dev: { version: 'v2', fate: 'degrades' }, prod: { version: 'v2' } });
    await untilShown(world, 'dev', { health: 'Degraded' });
    await world.reset(since.r1);
    await world.poll();
    await since.ends('Succeeded', 2);
    expect(since.synced()).toEqual(['dev', 'dev']);
    expect(await world.live('dev')).toMatchObject({ version: 'v1', health: 'Healthy' });
  }),

  scenario('case 39: template edits in quick succession are never mixed in one plan', async (world) => {
    const waves = AGAINST_NAME_ORDER;
    const since = await install(world, { waves, parameter: 'p1' });
    for (const parameter of ['p2', 'p3', 'p4']) {
      await world.apply({ waves, parameter });
      await world.until(`east has ${parameter} in its spec`, async () =>
        JSON.stringify((await world.application('east')).spec).includes(`"${parameter}"`),
      );
    }
    await untilRuns(world, 'east', { parameter: 'p4', health: 'Healthy' });
    expectNoMixedPlan(since.syncs(), waves);
    await world.until('the last rollout succeeds', async () => (await since.phases()).at(-1) === 'Succeeded');
  }),

  scenario('case 40: a sync by hand that erases our id while we are down causes no second sync', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2', hook: 'passes' }));
    await world.stopBackend();
    await world.release('dev');
    await untilOperationEnds(world, 'dev');
    await world.syncByHand('dev');
    await untilOperationEnds(world, 'dev');
    await world.startBackend();
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario('a restart in every wave repeats no sync and loses none', async (world) => {
    const since = await install(world, { waves: THREE_WAVES });
    for (const [application] of THREE_WAVES) await world.hold(application);
    const r2 = await push(world, everywhere(THREE_WAVES, { version: 'v2' }));
    for (const [application] of THREE_WAVES) {
      await world.until(`${application} is sent a sync`, () => since.synced().includes(application));
      await world.stopBackend();
      await world.commitUnrelated();
      await world.release(application);
      await world.startBackend();
    }
    await since.ends('Succeeded');
    expect(since.sent()).toEqual(THREE_WAVES.map(([application]) => [application, r2]));
    expectInOrder(since.syncs(), THREE_WAVES, { version: 'v2' });
  }),

  scenario(
    'case 33: a failed hook is not forgotten when the head moves on again while the member waits',
    async (world) => {
      const since = await install(world, { waves: THREE_WAVES });
      await push(world, { stage: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
      await since.ends('Failed');
      await pushAndHoldAt(world, 'dev', { dev: { version: 'v2' } });
      await pushUnrelated(world);
      await linger(world);
      await restartBackend(world);
      await world.release('dev');
      expect((await since.ends('Failed', 2)).message).toContain('stage-hook');
      await linger(world);
      expect(since.synced().slice(0, 4)).toEqual(['dev', 'stage', 'dev', 'stage']);
      expect(await versions(world, THREE_WAVES)).toEqual(['v2', 'v2', 'v1']);
    },
  ),

  scenario('case 33: a failed hook is not forgotten when its rollout is followed by a template edit', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, parameter: 'p1' });
    await push(world, { dev: { version: 'v2', hook: 'fails' }, prod: { version: 'v2' } });
    await since.ends('Failed');
    await world.apply({ waves: TWO_WAVES, parameter: 'p1', syncPolicy: { syncOptions: ['PruneLast=true'] } });
    await pushUnrelated(world);
    await since.ends('Failed', 2);
    await linger(world);
    expect(since.synced()).not.toContain('prod');
  }),

  scenario('a member that failed and is generated again takes over its debt, and goes first', async (world) => {
    const waves = [['east', 'west'], ['prod']];
    const since = await install(world, { waves });
    await push(world, { ...everywhere(waves, { version: 'v2' }), east: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    await world.deleteApplication('east');
    await since.ends('Failed', 2);
    expect(since.synced().filter((name) => name === 'east')).toHaveLength(2);
    expect(since.synced()).not.toContain('prod');
  }),
];
