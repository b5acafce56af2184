import type { Content } from '../../server/demo/content';
import type { Fleet, World } from '../support/world';
import { scenario, scenarioSince, simulatorScenario } from './scenario';
import {
  accept,
  everywhere,
  expectInOrder,
  follow,
  install,
  installThen,
  linger,
  onClusters,
  push,
  pushUnrelated,
  restartBackend,
  TWO_WAVES,
  untilResolvedBy,
  untilRuns,
  versions,
} from './steps';

const V2 = everywhere(TWO_WAVES, { version: 'v2' });
const WITH_LATER = [['dev', 'later'], ['prod']];

const migration = (version: string, preSync: Content['preSync'] = 'passes'): Content => ({
  version,
  preSync,
  withoutDeployment: true,
});

const withJob = (version: string, ttl: number): Content => ({ version, job: { outcome: 'passes', ttl } });

const withLater = (unregistered: boolean): Fleet => ({
  waves: WITH_LATER,
  clusters: { later: { labels: {}, unregistered } },
});

/** Pushes a README commit, which must lead to nothing at all. */
async function expectUnrelatedCommitIgnored(world: World): Promise<void> {
  const since = await follow(world);
  const jobs = world.jobRuns();
  await pushUnrelated(world);
  await linger(world);
  expect(await since.phases()).toEqual([]);
  expect(since.operations()).toEqual([]);
  expect(world.jobRuns()).toEqual(jobs);
  expect((await world.view()).phase).toBe('Succeeded');
}

function untilJobIsCollected(world: World, application: string): Promise<void> {
  return world.until(
    `the Job of ${application} has run and is gone`,
    async () => world.jobRuns().some((run) => run.application === application) && !(await world.live(application)).job,
  );
}

/** Has dev get v2, with a Job that ends and is removed while no backend runs. */
async function collectUnwatched(world: World, outcome: 'passes' | 'fails', others = {}): Promise<void> {
  const since = await follow(world);
  await world.hold('dev');
  await push(world, { ...V2, ...others, dev: { version: 'v2', job: { outcome, ttl: 3 } } });
  await world.until('dev is sent a sync', () => since.synced().includes('dev'));
  await world.stopBackend();
  await untilJobIsCollected(world, 'dev');
  await world.release('dev');
  await untilRuns(world, 'dev', { version: 'v2', health: 'Healthy' });
  await world.startBackend();
}

export const ordinaryManifests = [
  scenario('an Application for an unregistered cluster is named, and holds up no other', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.apply(withLater(true));
    await push(world, everywhere(WITH_LATER, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['dev', 'prod']);
    expectInOrder(since.syncs(), TWO_WAVES, { version: 'v2' });
    await world.until('the view names it', async () => {
      const { reason, diagnostics } = await world.view();
      return [reason, ...diagnostics].some(({ message }) => message.includes('later'));
    });
  }),

  simulatorScenario('a set starts without its unregistered cluster, which follows once it is known', async (world) => {
    const since = await install(world, withLater(true));
    expect(await versions(world, WITH_LATER)).toEqual(['v1', undefined, 'v1']);
    await world.apply(withLater(false));
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['later']);
  }),

  scenario('an Application whose cluster was removed holds up no other', async (world) => {
    const since = await install(world, { waves: WITH_LATER, clusters: onClusters({ later: {} }) });
    await world.removeCluster('later');
    await push(world, everywhere(WITH_LATER, { version: 'v2' }));
    await since.ends('Succeeded');
    expect(await versions(world, WITH_LATER)).toEqual(['v2', 'v1', 'v2']);
  }),

  scenario('an Application of nothing but a hook runs before each sync of a later wave', async (world) => {
    await install(world, { waves: TWO_WAVES }, { dev: migration('v1'), prod: { version: 'v1' } });
    expect(world.jobRuns()).toHaveLength(1);
    const since = await follow(world);
    await push(world, { dev: migration('v2'), prod: { version: 'v2' } });
    await since.ends('Succeeded');

    const syncs = world.operations().filter(({ application }) => application === 'prod');
    expect(syncs).toHaveLength(2);
    expect(world.jobRuns()).toMatchObject(syncs.map(() => ({ application: 'dev', job: 'preSync', passed: true })));
    for (const [index, { at }] of world.jobRuns().entries()) expect(at).toBeLessThanOrEqual(syncs[index].at);
    await expectUnrelatedCommitIgnored(world);
  }),

  simulatorScenario('an Application of nothing but a hook that fails stops the later waves', async (world) => {
    const since = await install(world, { waves: TWO_WAVES }, { dev: migration('v1'), prod: { version: 'v1' } });
    await push(world, { dev: migration('v2', 'fails'), prod: { version: 'v2' } });
    expect((await since.ends('Failed')).message).toContain('dev-presync');
    expect((await world.live('prod')).version).toBe('v1');
  }),

  scenarioSince('3.4', 'a Job that is collected as soon as it succeeds is no difference', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { ...V2, dev: withJob('v2', 0) });
    await since.ends('Succeeded');
    await untilJobIsCollected(world, 'dev');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
    await world.poll();
    await linger(world);
    expect(world.jobRuns()).toHaveLength(1);
    expect(await since.phases()).toEqual(['Succeeded']);
  }),

  scenarioSince('3.4', 'a Job that is collected during the bake gets nothing rolled back', async (world) => {
    const policy = { timeout: '20s', onFailure: 'rollback' };
    const since = await installThen(world, { waves: TWO_WAVES, policy, settings: [{ bake: '6s' }] });
    await push(world, { ...V2, dev: withJob('v2', 3) });
    await since.ends('Succeeded');
    expect(await world.live('dev')).toMatchObject({ version: 'v2', job: false });
    expect((await world.live('prod')).version).toBe('v2');
    expect(world.jobRuns()).toHaveLength(1);
  }),

  simulatorScenario('a commit that only adds a Job runs it in every wave', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, everywhere(TWO_WAVES, withJob('v1', 0)));
    await since.ends('Succeeded');
    await linger(world);
    expect(world.jobRuns().map(({ application }) => application)).toEqual(['dev', 'prod']);
  }),

  simulatorScenario('a collected Job is not run again by selfHeal, or after a restart', async (world) => {
    const contents = everywhere(TWO_WAVES, withJob('v1', 60));
    const since = await install(world, { waves: TWO_WAVES, policy: { selfHeal: true } }, contents);
    await untilJobIsCollected(world, 'prod');
    await restartBackend(world);
    await linger(world);
    expect(since.operations()).toEqual([]);
  }),

  simulatorScenario('a Job that failed does not pass by being collected', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { ...V2, dev: { version: 'v2', job: { outcome: 'fails', ttl: 30 } } });
    expect((await since.ends('Failed')).message).toContain('dev');
    expect((await world.live('prod')).version).toBe('v1');
  }),

  scenario('a Job that fails and is collected at once lets no later wave go', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await push(world, { ...V2, dev: { version: 'v2', job: { outcome: 'fails', ttl: 0 } } });
    expect(await since.ends('Failed')).toMatchObject({ reason: 'JobFailed', message: expect.stringContaining('Job/') });
    expect((await world.live('prod')).version).toBe('v1');
  }),

  scenarioSince(
    '3.4',
    'a Job that fails and is collected while no backend runs lets no later wave go',
    async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      await collectUnwatched(world, 'fails');
      expect((await since.ends('Failed')).reason).toBe('JobFailed');
      expect((await world.live('prod')).version).toBe('v1');
    },
  ),

  scenarioSince('3.4', 'a person vouches for a Job that is collected unwatched in another cluster', async (world) => {
    const since = await install(world, { waves: TWO_WAVES, clusters: { dev: { labels: {} } } });
    await collectUnwatched(world, 'passes');
    await accept(world, 'JobUnwatched');
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
    expect(world.jobRuns()).toHaveLength(1);
  }),

  simulatorScenario('that does not cover a Job of the same wave whose Events say that it failed', async (world) => {
    const waves = [['dev', 'test'], ['prod']];
    const since = await install(world, { waves, clusters: { dev: { labels: {} } }, settings: [{ maxParallel: 1 }] });
    await collectUnwatched(world, 'passes', { test: { version: 'v2', job: { outcome: 'fails', ttl: 0 } } });
    await accept(world, 'JobUnwatched');
    expect(await since.ends('Failed')).toMatchObject({ reason: 'JobFailed', message: expect.stringContaining('test') });
    expect((await world.live('prod')).version).toBe('v1');
  }),

  scenarioSince('3.4', 'a Job that is seen to succeed in another cluster needs nobody', async (world) => {
    const since = await install(world, {
      waves: TWO_WAVES,
      clusters: { dev: { labels: {} } },
      settings: [{ bake: '8s' }],
    });
    await push(world, { ...V2, dev: withJob('v2', 5) });
    await since.ends('Succeeded');
    expect(await world.live('dev')).toMatchObject({ version: 'v2', job: false });
  }),

  scenario('a commit that changes only a collected Job runs it, in order', async (world) => {
    const since = await install(world, { waves: TWO_WAVES }, everywhere(TWO_WAVES, withJob('v1', 1)));
    await untilJobIsCollected(world, 'prod');
    await world.poll();
    await linger(world);
    const revision = await push(world, everywhere(TWO_WAVES, withJob('v1', 2)));
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([
      ['dev', revision],
      ['prod', revision],
    ]);
    expect(world.jobRuns().map(({ application }) => application)).toEqual(['dev', 'prod', 'dev', 'prod']);
  }),

  simulatorScenario('a Job that is only run again does not take the place of a canary', async (world) => {
    const waves = [['a', 'b']];
    const since = await install(world, { waves, rules: [{ maxTargets: 1 }, {}] }, everywhere(waves, withJob('v1', 1)));
    await linger(world);
    await push(world, { b: withJob('v2', 1) });
    await since.ends('Succeeded');
    expect(since.synced()).toEqual(['b', 'a']);
  }),

  simulatorScenario(
    'an unrelated commit leaves the approval of a wave with a collected Job where it is',
    async (world) => {
      const fleet = { waves: TWO_WAVES, settings: [{}, { approval: true }] };
      const since = await installThen(world, fleet, everywhere(TWO_WAVES, withJob('v1', 1)));
      await linger(world);
      await push(world, everywhere(TWO_WAVES, withJob('v1', 2)));
      const approval = { ...(await untilResolvedBy(world, 'approve')), rollout: (await world.view()).rollout.name };
      await pushUnrelated(world);
      await linger(world);
      await world.act(approval);
      await since.ends('Succeeded');
    },
  ),

  scenario('a Prune=false leftover makes no rollout of an unrelated commit', async (world) => {
    const fleet = { waves: TWO_WAVES, policy: { prune: true } };
    const prod: Content = { version: 'v1', hook: 'passes' };
    const since = await install(world, fleet, { dev: { version: 'v1' }, prod: { ...prod, kept: true } });
    await push(world, { prod });
    await since.ends('Succeeded');
    expect((await world.live('prod')).kept).toBe(true);
    await world.apply({ ...fleet, settings: [{}, { approval: true }] });
    await expectUnrelatedCommitIgnored(world);
  }),

  simulatorScenario('beside a Prune=false leftover, changes still arrive and other leftovers go', async (world) => {
    const contents = everywhere(TWO_WAVES, { version: 'v1', kept: true, extra: true });
    const since = await install(world, { waves: TWO_WAVES, policy: { prune: true } }, contents);
    await push(world, everywhere(TWO_WAVES, { version: 'v1', extra: true }));
    await since.ends('Succeeded');
    await push(world, everywhere(TWO_WAVES, { version: 'v1' }));
    await untilRuns(world, 'prod', { extra: false, kept: true });
    await push(world, V2);
    await untilRuns(world, 'prod', { version: 'v2', health: 'Healthy' });
    await linger(world);
    await restartBackend(world);
    await expectUnrelatedCommitIgnored(world);
  }),
];
