import type { Command } from '../../server/contract/commands';
import type { Fleet, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  actOnLatest,
  everywhere,
  installThen,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  THREE_WAVES,
  TWO_WAVES,
  untilOperationEnds,
  untilReasonIs,
  untilRuns,
  untilViewIs,
  versions,
} from './steps';

const GATED: Fleet = { waves: TWO_WAVES, settings: [{}, { approval: true }] };
const PIPELINE: Fleet = { waves: THREE_WAVES, settings: [{}, { bake: '1m' }, { approval: true }] };

const all = (version: string, { waves }: Fleet = GATED) => everywhere(waves, { version });

/** Waits until the open rollout of this commit gives this reason, and returns it. */
async function untilInFlight(world: World, revision: string, code = 'AwaitingApproval') {
  let found;
  await world.until(
    `the rollout of ${revision} gives the reason ${code}`,
    async () => {
      const inFlight = (await world.view())?.inFlight ?? [];
      found = inFlight.find(({ pins, reason }) => pins[0]?.revision === revision && reason.code === code);
      return found;
    },
    200,
  );
  return found;
}

async function actOn(world: World, revision: string, command: object, code?: string) {
  const { name } = await untilInFlight(world, revision, code);
  return world.act({ ...command, rollout: name } as Command);
}

async function approveAt(world: World, revision: string, code?: string) {
  const { name, resolution } = await untilInFlight(world, revision, code);
  return world.act({ ...resolution, rollout: name });
}

/** Pushes these versions one after another, each once the last waits before prod. */
async function candidates(world: World, ...names: string[]): Promise<string[]> {
  const commits = [];
  for (const version of names) {
    commits.push(await push(world, all(version)));
    await untilInFlight(world, commits.at(-1));
  }
  return commits;
}

export const inFlight = [
  scenario('the approval of a candidate supersedes the older ones, and leaves the newer', async (world) => {
    const since = await installThen(world, GATED);
    const [, r3, r4] = await candidates(world, 'v2', 'v3', 'v4');
    await approveAt(world, r3);
    await since.ends('Succeeded', 2);
    expect(await since.ends('Superseded')).toMatchObject({ reason: 'NewerRollout' });
    await linger(world);
    expect(await versions(world, TWO_WAVES)).toEqual(['v4', 'v3']);
    expect((await world.view()).waves.map(({ released }) => released)).toEqual([[r4], [r3]]);
    await approveAt(world, r4);
    await since.ends('Succeeded', 3);
    expect(since.sentTo('prod')).toEqual([r3, r4]);
  }),

  ...[false, true].map((crashes) => ({
    ...scenario(
      `with a commit every 15 seconds, dev gets each, and prod the one that is approved${crashes ? ', whenever the leader dies' : ''}`,
      async (world) => {
        const since = await installThen(world, PIPELINE);
        const commits = [];
        const commitAndWait = async () => {
          const [version, start] = [`v${commits.length + 2}`, world.now()];
          commits.push(await push(world, all(version, PIPELINE)));
          if (crashes && commits.length % 2 === 0) await restartBackend(world);
          await untilRuns(world, 'dev', { version });
          expect(world.now() - start).toBeLessThan(crashes ? 30_000 : 10_000);
          if (crashes && commits.length % 2 === 1) await restartBackend(world);
          await world.wait(Math.max(0, 15 - (world.now() - start) / 1000));
        };
        for (let count = 0; count < 10; count++) await commitAndWait();
        const waiting = (await world.view()).inFlight.filter(({ wave }) => wave === 3);
        expect(waiting.length).toBeGreaterThan(1);
        await commitAndWait();
        await approveAt(world, commits[0]);
        if (crashes) await restartBackend(world);
        await commitAndWait();
        await since.ends('Succeeded');

        expect(since.sentTo('dev')).toEqual(commits);
        expect(since.sentTo('stage').length).toBeLessThan(5);
        expect(since.sentTo('prod')).toEqual([commits[0]]);
        expect(await world.live('prod')).toMatchObject({ version: 'v2', health: 'Healthy' });
      },
    ),
    limit: 500_000,
  })),

  scenario('a newer rollout that is approved waits until the older has left the wave', async (world) => {
    const since = await installThen(world, GATED);
    const [r2, r3] = await candidates(world, 'v2', 'v3');
    await world.hold('prod');
    await approveAt(world, r2);
    await untilRuns(world, 'prod', { version: 'v2' });
    await approveAt(world, r3);
    await untilInFlight(world, r3, 'Queued');
    expect(since.sentTo('prod')).toEqual([r2]);
    await world.release('prod');
    await since.ends('Succeeded', 2);
    expect(await since.phases()).toEqual(['Succeeded', 'Succeeded']);
  }),

  simulatorScenario('of those that wait for a wave without an approval, the newest enters', async (world) => {
    const fleet = { waves: THREE_WAVES, settings: [{}, { bake: '10m' }] };
    const since = await installThen(world, fleet);
    const r2 = await push(world, all('v2', fleet));
    await untilInFlight(world, r2, 'Baking');
    await untilInFlight(world, await push(world, all('v3', fleet)), 'Queued');
    const r4 = await push(world, all('v4', fleet));
    await world.wait(1500);
    expect(await since.phases()).toEqual(['Succeeded', 'Superseded', 'Succeeded']);
    expect([since.sentTo('stage'), since.sentTo('prod')]).toEqual([
      [r2, r4],
      [r2, r4],
    ]);
  }),

  simulatorScenario('twenty stay candidates', async (world) => {
    const since = await installThen(world, GATED);
    const commits = await candidates(world, ...Array.from({ length: 22 }, (_, index) => `v${index + 2}`));
    await linger(world);
    expect((await world.view()).inFlight.map(({ pins }) => pins[0].revision)).toEqual(commits.slice(2));
    await approveAt(world, commits[2]);
    await untilRuns(world, 'prod', { version: 'v4' });
    expect(since.sentTo('prod')).toEqual([commits[2]]);
  }),

  scenario('a commit that changes no manifest opens nothing beside a rollout', async (world) => {
    const since = await installThen(world, GATED);
    await candidates(world, 'v2');
    await pushUnrelated(world);
    await linger(world);
    expect(await since.phases()).toEqual(['Waiting']);
  }),

  scenario('a change of the template supersedes all that are in flight', async (world) => {
    const fleet = { ...GATED, parameter: 'p1' };
    const since = await installThen(world, fleet);
    await candidates(world, 'v2', 'v3');
    await world.apply({ ...fleet, parameter: 'p2' });
    await since.ends('Superseded', 1);
    await since.ends('Superseded', 2);
    await untilRuns(world, 'dev', { version: 'v3', parameter: 'p2' });
    expect(await world.live('prod')).toMatchObject({ version: 'v1', parameter: 'p1' });
  }),

  scenario('a failure in dev stops that rollout alone, and the approver is told of it', async (world) => {
    const since = await installThen(world, GATED);
    const [r2] = await candidates(world, 'v2');
    await push(world, { ...all('v3'), dev: { version: 'v3', hook: 'fails' } });
    await since.ends('Failed', 2);
    await world.until('the view tells of it', async () => (await untilInFlight(world, r2)).newerFailure);
    await approveAt(world, r2);
    await since.ends('Succeeded');
    await linger(world);
    expect(await since.phases()).toEqual(['Succeeded', 'Failed']);
    expect(since.sentTo('prod')).toEqual([r2]);
    expect((await world.view()).phase).toBe('Failed');
  }),

  scenario('the rollback of a newer rollout goes back to the older, which stays approvable', async (world) => {
    const since = await installThen(world, { ...GATED, policy: { onFailure: 'rollback' } });
    const [r2] = await candidates(world, 'v2');
    await push(world, { ...all('v3'), dev: { version: 'v3', hook: 'fails' } });
    await since.ends('RolledBack', 3);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v1']);
    expect((await world.view()).waves.map(({ weight }) => weight)).toEqual([1, 2]);
    await world.act({ action: 'resume' });
    await approveAt(world, r2);
    await since.ends('Succeeded');
    await pushUnrelated(world);
    await untilReasonIs(world, 'TakenBack');
    await linger(world);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  scenario('the rollback of an older rollout leaves the waves that a newer one has taken over', async (world) => {
    const since = await installThen(world, { ...GATED, policy: { onFailure: 'rollback' } });
    const r2 = await push(world, { ...all('v2'), prod: { version: 'v2', hook: 'fails' } });
    await untilInFlight(world, r2);
    await untilInFlight(world, await push(world, { dev: { version: 'v3' } }));
    await approveAt(world, r2);
    await since.ends('Failed');
    expect((await since.ends('RolledBack', 3)).message).toContain('newer');
    expect(await since.phases()).toEqual(['Failed', 'Superseded', 'RolledBack']);
    expect(await versions(world, TWO_WAVES)).toEqual(['v3', 'v1']);
    await world.act({ action: 'resume' });
    await world.until(
      'the newer change is back, and asks',
      async () => (await world.view()).reason.code === 'TakenBack',
    );
  }),

  simulatorScenario('a rollback restores the last release, though candidates lay between', async (world) => {
    const since = await installThen(world, GATED);
    const [, r3] = await candidates(world, 'v2', 'v3');
    await approveAt(world, r3);
    await since.ends('Succeeded', 2);
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 3);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario('and no more than that, though the release was in flight beside it', async (world) => {
    const since = await installThen(world, GATED);
    const [r2] = await candidates(world, 'v2', 'v3');
    await approveAt(world, r2);
    await since.ends('Succeeded');
    await actOnLatest(world, { action: 'rollback' });
    await since.ends('RolledBack', 3);
    expect(await versions(world, TWO_WAVES)).toEqual(['v2', 'v2']);
  }),

  scenario('a rejection pauses nothing, and newer candidates need an approval that names it', async (world) => {
    const since = await installThen(world, GATED);
    const [r2, r3, r4] = await candidates(world, 'v2', 'v3', 'v4');
    await actOn(world, r3, { action: 'reject', comment: 'It drops a column.' });
    expect(await since.ends('Aborted', 2)).toMatchObject({ reason: 'RejectedBy' });
    await untilInFlight(world, r4, 'TakenBack');
    const r5 = await push(world, all('v5'));
    await untilInFlight(world, r5, 'TakenBack');
    await approveAt(world, r2);
    await since.ends('Succeeded');
    expect(await versions(world, TWO_WAVES)).toEqual(['v5', 'v2']);
    await approveAt(world, r4, 'TakenBack');
    await since.ends('Succeeded', 3);
    await approveAt(world, r5);
    await since.ends('Succeeded', 4);
    expect(since.sentTo('prod')).toEqual([r2, r4, r5]);
  }),

  simulatorScenario('a rollout that is not before an approval cannot be rejected', async (world) => {
    await installThen(world, GATED);
    await pushAndHoldAt(world, 'dev', all('v2'));
    await expect(actOnLatest(world, { action: 'reject', comment: 'no' })).rejects.toThrow('Abort it instead');
  }),

  simulatorScenario('the change of an older rollout that is aborted does not come with a newer', async (world) => {
    const since = await installThen(world, GATED);
    const [r2, r3] = await candidates(world, 'v2', 'v3');
    await actOn(world, r2, { action: 'abort' });
    await untilViewIs(world, 'Paused');
    await world.act({ action: 'resume' });
    await untilInFlight(world, r3, 'TakenBack');
    expect(since.sentTo('prod')).toEqual([]);
  }),

  ...[0, 2].map((chosen) =>
    scenario(
      `${chosen ? 'a newer' : 'the oldest'} candidate does not take back a person's sync to a later head`,
      async (world) => {
        const since = await installThen(world, GATED);
        const [, , , hotfix] = await candidates(world, 'v2', 'v3', 'v4', 'v5');
        await world.syncByHand('prod');
        await untilOperationEnds(world, 'prod');
        await world.act({ action: 'approve', wave: 2, rollout: (await world.view()).inFlight[chosen].name });
        await since.ends('Succeeded', 4);
        expect(since.sentTo('prod')).toEqual([]);
        expect(await since.phases()).toEqual(['Superseded', 'Superseded', 'Superseded', 'Succeeded']);
        expect((await world.view()).waves[1].released).toEqual([hotfix]);
      },
    ),
  ),

  simulatorScenario('a promotion supersedes all that are in flight', async (world) => {
    const since = await installThen(world, GATED);
    const [, r3] = await candidates(world, 'v2', 'v3');
    await actOnLatest(world, { action: 'promote', wave: 2, comment: 'incident' });
    await since.ends('Promoted', 3);
    expect((await since.phases()).slice(0, 2)).toEqual(['Superseded', 'Superseded']);
    expect(since.sentTo('prod')).toEqual([r3]);
  }),

  simulatorScenario("a pipeline's start goes on beside a candidate", async (world) => {
    const since = await installThen(world, GATED);
    const [r2] = await candidates(world, 'v2');
    const revision = await world.commit(all('v3'));
    await world.act({ action: 'start', all: true });
    await untilInFlight(world, revision);
    await approveAt(world, r2);
    await since.ends('Succeeded');
  }),

  simulatorScenario('under restart, a newer change takes the place of one that waits', async (world) => {
    const since = await installThen(world, { ...GATED, policy: { onNewChange: 'restart' } });
    await candidates(world, 'v2', 'v3');
    await linger(world);
    expect(await since.phases()).toEqual(['Superseded', 'Waiting']);
  }),

  simulatorScenario(
    'a rollback behind a head that does not render ends the candidate that it undoes',
    async (world) => {
      const since = await installThen(world, GATED);
      await candidates(world, 'v2');
      await push(world, { dev: { version: 'v3', flaw: 'unrenderable' } });
      await since.ends('Failed', 2);
      await actOnLatest(world, { action: 'rollback' });
      await since.ends('RolledBack', 3);
      expect(await since.phases()).toEqual(['Superseded', 'Failed', 'RolledBack']);
      expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
    },
  ),

  simulatorScenario('a canary that only the older rollout changes does not stand in for the newer', async (world) => {
    const fleet = {
      waves: [['dev', 'a', 'b', 'c']],
      rules: [{ applications: ['dev'] }, { maxTargets: 1 }, {}],
      settings: [{}, { bake: '10m' }, {}],
    };
    const since = await installThen(world, fleet);
    await untilInFlight(world, await push(world, all('v2', fleet)), 'Baking');
    await push(world, { dev: { version: 'v3' }, b: { version: 'v3' }, c: { version: 'v3' } });
    await world.wait(3600);
    const [first, second] = since.syncs().slice(-2);
    expect(await versions(world, fleet.waves)).toEqual(['v3', 'v2', 'v3', 'v3']);
    expect(second.at - first.at).toBeGreaterThan(600_000);
    expect((await since.ends('Superseded', 2)).reason).toBe('CanaryUnchanged');
  }),

  scenario(
    'one that an older rollout is syncing does not become the canary, and so pass its approval',
    async (world) => {
      const fleet = {
        waves: [['dev', 'a', 'b']],
        rules: [{ applications: ['dev'] }, { maxTargets: 1 }, {}],
        settings: [{}, {}, { approval: true }],
      };
      const since = await installThen(world, fleet);
      const r2 = await push(world, all('v2', fleet));
      await world.hold('b');
      await approveAt(world, r2);
      await untilRuns(world, 'b', { version: 'v2' });
      const r3 = await push(world, all('v3', fleet));
      await untilRuns(world, 'dev', { version: 'v3' });
      await world.release('b');
      await untilInFlight(world, r3);
      expect(await versions(world, fleet.waves)).toEqual(['v3', 'v3', 'v2']);
      expect(since.sentTo('b')).toEqual([r2]);
    },
  ),

  simulatorScenario("a candidate does not ask to overwrite a person's sync to its own revision", async (world) => {
    const since = await installThen(world, { waves: TWO_WAVES, settings: [{}, { approval: true, bake: '1m' }] });
    const [, r3] = await candidates(world, 'v2', 'v3', 'v4');
    await world.syncByHand('prod', r3);
    await untilOperationEnds(world, 'prod');
    await world.act({ action: 'approve', wave: 2, rollout: (await world.view()).inFlight.at(-2).name });
    await since.ends('Succeeded', 2);
    expect(await versions(world, TWO_WAVES)).toEqual(['v4', 'v3']);
  }),
];
