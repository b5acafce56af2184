import type { World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  accept,
  actOnLatest,
  everywhere,
  install,
  installThen,
  linger,
  push,
  restartBackend,
  shown,
  TWO_WAVES,
  untilReasonIs,
  untilRuns,
  untilShown,
  versions,
} from './steps';

const GROWN = [['dev'], ['prod', 'prod-new']];
const at = (version: string) => everywhere([...GROWN, ['dev-new']], { version });
const BROKEN = { ...at('v2'), dev: { version: 'v2', hook: 'fails' } } as const;

async function withFailedRollout(world: World) {
  const since = await install(world, { waves: TWO_WAVES }, at('v1'));
  await push(world, BROKEN);
  await since.ends('Failed');
  return since;
}

function untilRemark(world: World, application: string, code: string) {
  return world.until(`${application} gives the reason ${code}`, async () => {
    const { waves, newcomers } = await world.view();
    const all = [...waves.flatMap(({ applications }) => applications), ...newcomers];
    return all.find(({ name }) => name === application)?.reason?.code === code;
  });
}

async function untilCatchUpAsks(world: World) {
  let found;
  await world.until('a catch-up asks for its approval', async () => {
    found = (await world.view()).inFlight.find(({ catchesUp, resolution }) => catchesUp && resolution);
    return found;
  });
  return { ...found.resolution, rollout: found.name };
}

/** Of `b` and `c`, a cap has given v2 to one, and the other awaits its approval. */
async function untilCanaryIsAhead(world: World) {
  const fleet = { rules: [{ maxTargets: 1 }, {}], settings: [{}, { approval: true }] };
  const contents = (version: string) => everywhere([['a', 'b', 'c']], { version });
  const since = await installThen(world, { waves: [['b', 'c']], ...fleet }, contents('v1'));
  await world.act({ action: 'start' });
  await since.ends('Succeeded');
  await push(world, contents('v2'));
  await untilReasonIs(world, 'AwaitingApproval');
  return { since, fleet, contents };
}

export const catchUp = [
  ...[false, true].map((crashes) =>
    scenario(
      `a cluster that is added during a failed rollout comes up at the release${crashes ? ', though the leader dies' : ''}`,
      async (world) => {
        const since = await withFailedRollout(world);
        await world.hold('prod-new');
        await world.apply({ waves: GROWN });
        if (crashes) await restartBackend(world);
        await untilRuns(world, 'prod-new', { version: 'v1' });
        if (crashes) await restartBackend(world);
        await world.release('prod-new');
        expect((await since.ends('Succeeded', 2)).catchesUp).toBe(true);
        await linger(world);
        expect(since.sent().slice(1)).toEqual([['prod-new', since.r1]]);
        expect(await since.phases()).toEqual(['Failed', 'Succeeded']);
        expect((await world.view()).phase).toBe('Failed');

        await push(world, at('v3'));
        await since.ends('Succeeded', 3);
        expect(await versions(world, GROWN)).toEqual(['v3', 'v3', 'v3']);
      },
    ),
  ),

  scenario("it needs its wave's approval, and follows when the wave releases again", async (world) => {
    const settings = [{}, { approval: true }];
    const since = await installThen(world, { waves: TWO_WAVES, settings }, at('v1'));
    await push(world, at('v2'));
    await untilReasonIs(world, 'AwaitingApproval');
    const { resolution, rollout } = await world.view();
    await world.apply({ waves: GROWN, settings });
    const approval = await untilCatchUpAsks(world);
    await untilShown(world, 'prod-new', { state: 'waiting', rollout: approval.rollout });
    expect(since.synced()).toEqual(['dev']);
    await world.act(approval);
    await since.ends('Succeeded', 2);
    expect(await versions(world, GROWN)).toEqual(['v2', 'v1', 'v1']);

    await world.act({ ...resolution, rollout: rollout.name });
    await since.ends('Succeeded');
    await world.act(await untilCatchUpAsks(world));
    await untilRuns(world, 'prod-new', { version: 'v2' });
  }),

  scenario('one that does not render at the release says so, and comes with the next rollout', async (world) => {
    const fleet = { settings: [{ bake: '1h' }], syncPolicy: { retry: { limit: 5 } } };
    const since = await installThen(world, { waves: TWO_WAVES, ...fleet });
    await push(world, at('v2'));
    await untilReasonIs(world, 'Baking');
    await world.apply({ waves: GROWN, ...fleet });
    await since.ends('Incomplete', 2);
    await untilRemark(world, 'prod-new', 'NotAtRelease');
    await world.until('its sync has been ended', async () => !(await world.application('prod-new')).operation, 20);
    if (world.backend !== 'simulator') return;
    await world.wait(3 * 3600);
    expect(await versions(world, GROWN)).toEqual(['v2', 'v2', 'v2']);
  }),

  scenario('one whose template has a change that is not proved waits, and says so', async (world) => {
    const fleet = { parameter: 'p1', settings: [{ bake: '1h' }] };
    const since = await installThen(world, { waves: TWO_WAVES, ...fleet }, at('v1'));
    await world.apply({ waves: TWO_WAVES, ...fleet, parameter: 'p2' });
    await untilReasonIs(world, 'Baking');
    await world.apply({ waves: GROWN, ...fleet, parameter: 'p2' });
    await untilRemark(world, 'prod-new', 'UnprovedTemplate');
    await linger(world);
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('so does one whose wave has no release', async (world) => {
    await world.commit(at('v1'));
    const settings = [{ bake: '1h' }];
    await world.apply({ waves: TWO_WAVES, settings });
    await untilReasonIs(world, 'Baking');
    await world.apply({ waves: GROWN, settings });
    await untilRemark(world, 'prod-new', 'NoRelease');
  }),

  simulatorScenario('a later wave is not the first to run what may be a new service', async (world) => {
    const since = await withFailedRollout(world);
    await world.hold('dev-new');
    await world.apply({
      waves: [
        ['dev', 'dev-new'],
        ['prod', 'prod-new'],
      ],
    });
    await untilRuns(world, 'dev-new', { version: 'v1' });
    await linger(world);
    expect(since.synced()).toEqual(['dev', 'dev-new']);
    await world.release('dev-new');
    await untilRuns(world, 'prod-new', { version: 'v1' });
  }),

  simulatorScenario('one that is released from a hold catches up in the same way', async (world) => {
    const since = await install(world, { waves: GROWN }, at('v1'));
    await world.act({ action: 'hold', application: 'prod-new' });
    const r2 = await push(world, at('v2'));
    await since.ends('Succeeded');
    await push(world, { ...at('v3'), dev: { version: 'v3', hook: 'fails' } });
    await since.ends('Failed', 2);
    await world.act({ action: 'release', application: 'prod-new' });
    await since.ends('Succeeded', 3);
    await linger(world);
    expect(since.sent().slice(3)).toEqual([['prod-new', r2]]);
  }),

  simulatorScenario('it takes a slot of its wave like any other', async (world) => {
    const policy = { maxParallel: 1 };
    const since = await installThen(world, { waves: TWO_WAVES, policy }, at('v1'));
    await world.hold('prod');
    await push(world, at('v2'));
    await untilRuns(world, 'prod', { version: 'v2' });
    await world.apply({ waves: GROWN, policy });
    await untilRemark(world, 'prod-new', 'NoSlot');
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  simulatorScenario('a rollback says that it leaves one that came up with the change', async (world) => {
    const since = await install(world, { waves: TWO_WAVES }, at('v1'));
    await push(world, { ...at('v2'), prod: { version: 'v2', hook: 'fails' } });
    await since.ends('Failed');
    await world.apply({ waves: [['dev', 'dev-new'], ['prod']] });
    await since.ends('Succeeded', 2);
    await world.act({ action: 'rollback', rollout: (await world.view()).rollbackOf });
    expect((await since.ends('RolledBack', 3)).message).toContain('1 left with the change');
    expect((await shown(world, 'dev-new')).reason.code).toBe('NeverReleased');
  }),

  simulatorScenario('none gets a change that was aborted after its wave had passed', async (world) => {
    const settings = [{}, { approval: true }];
    const since = await installThen(world, { waves: TWO_WAVES, settings }, at('v1'));
    await push(world, at('v2'));
    await untilReasonIs(world, 'AwaitingApproval');
    await actOnLatest(world, { action: 'abort' });
    await world.act({ action: 'resume' });
    await world.apply({ waves: [['dev', 'dev-new'], ['prod']], settings });
    await untilReasonIs(world, 'TakenBack');
    expect(since.synced()).toEqual(['dev']);
  }),

  simulatorScenario('no cap takes it as a canary, before its catch-up or after a rejection of that', async (world) => {
    const { since, fleet } = await untilCanaryIsAhead(world);
    const { resolution, rollout } = await world.view();
    await world.apply({ waves: [['a', 'b', 'c']], ...fleet });
    const { wave, rollout: own } = await untilCatchUpAsks(world);
    expect(wave).toBe(2);
    expect([(await shown(world, 'a')).to, (await shown(world, 'c')).to]).toEqual([
      [since.r1],
      [rollout.pins[0].revision],
    ]);
    await world.act({ action: 'reject', rollout: own, comment: 'not yet' });
    await world.act({ ...resolution, rollout: rollout.name });
    await untilReasonIs(world, 'TakenBack');
    await linger(world);
    expect(since.synced()).toEqual(['b', 'c']);
  }),

  simulatorScenario('nor after a rollback has ended its catch-up', async (world) => {
    const { since, fleet, contents } = await untilCanaryIsAhead(world);
    await world.apply({ waves: [['a', 'b', 'c']], ...fleet });
    await untilCatchUpAsks(world);
    await world.act({ action: 'rollback', rollout: (await world.view()).rollbackOf });
    await since.ends('RolledBack', 4);
    await world.act({ action: 'resume' });
    await push(world, contents('v3'));
    await accept(world, 'TakenBack');
    await linger(world);
    expect(since.synced()).not.toContain('a');
  }),

  scenario('what was promoted to a capped wave is no release of the waves before it', async (world) => {
    const rules = [{ applications: ['dev', 'dev-new'] }, { maxTargets: 1 }, {}];
    const contents = (version: string) => everywhere([['dev', 'dev-new', 'a', 'b']], { version });
    const since = await installThen(world, { waves: [['dev', 'a', 'b']], rules }, contents('v1'));
    const r2 = await push(world, contents('v2'));
    await since.ends('Succeeded');
    await world.act({ action: 'promote', wave: 3, revision: since.r1, comment: 'incident' });
    await untilReasonIs(world, 'Promoted');
    await push(world, { ...contents('v3'), dev: { version: 'v3', hook: 'fails' } });
    await untilReasonIs(world, 'SyncFailed');
    await world.apply({ waves: [['dev', 'dev-new', 'a', 'b']], rules });
    await world.until('dev-new is synced', () => since.synced().includes('dev-new'));
    expect(since.sent().at(-1)).toEqual(['dev-new', r2]);
  }),

  simulatorScenario('none goes back to an older release, when those that had the newer are gone', async (world) => {
    const rules = [{ applications: ['dev', 'dev-new'] }, { maxTargets: 1 }, {}];
    const fleet = { rules, settings: [{}, { approval: true }] };
    const contents = (version: string) => everywhere([['dev', 'dev-new', 'a', 'b']], { version });
    const since = await installThen(world, { waves: [['dev', 'a', 'b']], ...fleet }, contents('v1'));
    await world.act({ action: 'start' });
    await since.ends('Succeeded');
    const r2 = await push(world, contents('v2'));
    await untilReasonIs(world, 'AwaitingApproval');
    await world.apply({ waves: [['dev', 'dev-new', 'a', 'b']], ...fleet });
    await since.ends('Succeeded', 3);
    await world.apply({ waves: [['dev-new', 'a', 'b']], ...fleet });
    await linger(world);
    expect(since.sentTo('dev-new')).toEqual([r2]);
  }),

  simulatorScenario('nor one that a rollout had yet to bring up when it was rolled back', async (world) => {
    const fleet = { rules: [{ maxTargets: 1 }, {}], settings: [{}, { approval: true }] };
    const contents = (version: string) => everywhere([['a', 'b', 'c']], { version });
    const since = await installThen(world, { waves: [['b', 'c']], ...fleet }, contents('v1'));
    await world.act({ action: 'pause' });
    await world.apply({ waves: [['a', 'b', 'c']], ...fleet });
    await world.commit(contents('v2'));
    await linger(world);
    await world.act({ action: 'resume' });
    await untilReasonIs(world, 'AwaitingApproval');
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 2);
    await world.act({ action: 'resume' });
    await push(world, contents('v3'));
    await accept(world, 'TakenBack');
    await linger(world);
    expect(since.synced()).not.toContain('a');
  }),
];
