import type { Content } from '../../server/demo/content';
import type { Announcement, World } from '../support/world';
import { scenario, scenarioSince, simulatorScenario } from './scenario';
import {
  approve,
  everywhere,
  expectInOrder,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilResolvedBy,
  untilRuns,
  versions,
  type Since,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const MANUAL = { mode: 'manual' };

/** Rolls out a commit that Argo CD has never compared anything with, since the head has moved on. */
async function startBehindHead(world: World, changes: Record<string, Content>): Promise<string> {
  const revision = await world.commit(changes);
  await pushUnrelated(world);
  await world.act({ action: 'start', revision, exact: true });
  return revision;
}

/** Gives what Argo CD's stock triggers have sent since the installation, sorted. */
async function subscribe(world: World, { r1 }: { r1: string }) {
  const announced = await world.subscribe();
  await world.until('the installation is announced', () => announced().length > 0);
  const key = ({ application, trigger }: Announcement) => `${application} ${trigger}`;
  return () =>
    announced()
      .filter(({ revision }) => revision !== r1)
      .sort((a, b) => key(a).localeCompare(key(b)));
}

function successOf(application: string, revision: string): Announcement[] {
  return (['on-deployed', 'on-sync-succeeded'] as const).map((trigger) => ({ trigger, application, revision }));
}

async function lastOperation(world: World, application: string) {
  return (await world.application(application)).status.operationState;
}

function expectNoDryRun(since: Since): void {
  expect(since.operations().filter(({ dryRun }) => dryRun)).toEqual([]);
}

async function untilConfirmationIsAsked(world: World, application: string): Promise<void> {
  await world.until(`${application} asks for a confirmation`, async () =>
    (await lastOperation(world, application))?.message?.match(/waiting for pruning confirmation/i),
  );
}

export const falseTraces = [
  scenario("Argo CD's triggers announce a member when it is synced, not while it waits for approval", async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: MANUAL, settings: [{}, { approval: true }] });
    const announced = await subscribe(world, since);
    const r2 = await startBehindHead(world, V2);
    await untilResolvedBy(world, 'approve');
    await world.until('dev is announced', () => announced().length >= 2);
    await linger(world);
    expect(announced()).toEqual(successOf('dev', r2));
    expect((await lastOperation(world, 'prod')).syncResult.revision).toBe(since.r1);

    await approve(world);
    await since.ends('Succeeded');
    await world.until('prod is announced', () => announced().length >= 4);
    expect(announced()).toEqual([...successOf('dev', r2), ...successOf('prod', r2)]);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  scenario('after a bake the last operation is a real one, and only what changed is announced', async (world) => {
    const waves = [['dev', 'test'], ['prod']];
    const since = await installThen(world, { waves, settings: [{ bake: '2s' }] });
    const announced = await subscribe(world, since);
    const r2 = await push(world, V2);
    await since.ends('Succeeded');
    await world.until('dev and prod are announced', () => announced().length >= 4);
    await linger(world);
    expect(announced()).toEqual([...successOf('dev', r2), ...successOf('prod', r2)]);
    expect((await lastOperation(world, 'dev')).operation.sync.dryRun).toBeFalsy();
    expectNoDryRun(since);
  }),

  scenario('a sync that is written with kubectl after a bake applies everything, and runs its hooks', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{ bake: '2s' }] });
    await push(world, V2);
    await since.ends('Succeeded');
    await world.stopBackend();
    const hotfix = await push(world, { dev: { version: 'v3', extra: true, preSync: 'passes', hook: 'passes' } });
    await world.syncWithKubectl('dev', hotfix);
    await untilOperationEnds(world, 'dev');
    expect(await world.live('dev')).toMatchObject({ version: 'v3', extra: true });
    expect(world.jobRuns().map(({ job }) => job)).toEqual(['preSync', 'hook']);
  }),

  scenario('a last wave that is Synced at a later commit is left alone', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true }] });
    const r2 = await pushAndHoldAt(world, 'dev', { dev: { version: 'v2' } });
    // The next backend has never seen prod at the pins.
    await world.stopBackend();
    await pushUnrelated(world);
    await world.startBackend();
    await world.release('dev');
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([['dev', r2]]);
    expect((await lastOperation(world, 'prod')).syncResult.revision).toBe(since.r1);
  }),

  simulatorScenario(
    'a member that was Synced at the pins is left alone, however soon the head moves on',
    async (world) => {
      const since = await installThen(world, { waves: THREE_WAVES, settings: [{}, { approval: true }] });
      const r2 = await world.commit({ dev: { version: 'v2' }, prod: { version: 'v2' } });
      await world.poll('stage');
      await world.poll('dev');
      await since.reaches('Running');
      await pushUnrelated(world);
      await since.ends('Succeeded');
      expect(since.sent()).toEqual([
        ['dev', r2],
        ['prod', r2],
      ]);
    },
  ),

  simulatorScenario(
    'a first wave that is Synced only because of a later revert gets the change first',
    async (world) => {
      const since = await installThen(world, { waves: TWO_WAVES, policy: MANUAL });
      const revision = await world.commit(V2);
      await push(world, { dev: { version: 'v1' } });
      await world.act({ action: 'start', revision, exact: true });
      await since.ends('Succeeded');
      expect(since.synced()).toEqual(['dev', 'prod']);
      expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
      expectNoDryRun(since);
    },
  ),

  scenario('behind the head, what the pinned commit removes is pruned, and its hooks run once', async (world) => {
    const contents = everywhere(TWO_WAVES, { version: 'v1', extra: true });
    const since = await installThen(world, { waves: TWO_WAVES, policy: { ...MANUAL, prune: true } }, contents);
    await startBehindHead(world, everywhere(TWO_WAVES, { version: 'v2', preSync: 'passes' }));
    await since.ends('Succeeded');
    for (const [name] of TWO_WAVES) expect(await world.live(name)).toMatchObject({ version: 'v2', extra: false });
    expect(world.jobRuns().map(({ application }) => application)).toEqual(['dev', 'prod']);
    expectNoDryRun(since);
  }),

  scenarioSince('3.5', 'behind the head, custom resources arrive with their CRD', async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, policy: MANUAL });
    await startBehindHead(world, everywhere(TWO_WAVES, { version: 'v1', custom: true }));
    await since.ends('Succeeded');
    for (const [name] of TWO_WAVES) expect((await world.live(name)).custom).toBe(true);
    expect(since.synced()).toEqual(['dev', 'prod']);
  }),

  scenario(
    'behind the head, a Prune=confirm leftover goes once its sync and its pruning are confirmed',
    async (world) => {
      const contents = { dev: { version: 'v1', guarded: true }, prod: { version: 'v1' } };
      const since = await installThen(world, { waves: TWO_WAVES, policy: { ...MANUAL, prune: true } }, contents);
      await startBehindHead(world, V2);
      await untilConfirmationIsAsked(world, 'dev');
      expectNoDryRun(since);
      await linger(world);
      expect((await world.live('dev')).guarded).toBe(true);
      expect((await world.live('prod')).version).toBe('v1');

      await world.confirmPruning('dev');
      await world.until('the pruning has begun', async () => (await lastOperation(world, 'dev'))?.operation.sync.prune);
      await world.wait(1);
      await world.confirmPruning('dev');
      await untilRuns(world, 'dev', { version: 'v2', guarded: false });
      await since.ends('Succeeded');
      expect((await world.live('prod')).version).toBe('v2');
    },
  ),

  simulatorScenario(
    'the wait for a confirmation of pruning is a wait for a person, and is not timed',
    async (world) => {
      const contents = { dev: { version: 'v1' }, prod: { version: 'v1', guarded: true } };
      const policy = { prune: true, timeout: '5m', onFailure: 'rollback' };
      const since = await installThen(world, { waves: TWO_WAVES, policy }, contents);
      await push(world, V2);
      await untilConfirmationIsAsked(world, 'prod');
      await world.wait(900);
      expect((await world.view()).reason.message).toContain('confirm');
      await world.confirmPruning('prod');
      await since.ends('Succeeded');
      expect(await world.live('prod')).toMatchObject({ version: 'v2', guarded: false });
    },
  ),
];
