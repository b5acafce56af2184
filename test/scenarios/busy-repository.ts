import { REFRESH } from '../../server/argocd/objects';
import type { Fleet, World } from '../support/world';
import { scenario, simulatorScenario } from './scenario';
import {
  everywhere,
  install,
  installThen,
  linger,
  purposeOf,
  push,
  pushAndHoldAt,
  pushUnrelated,
  TWO_WAVES,
  untilReasonIs,
  untilResolvedBy,
  untilRuns,
  untilShown,
  versions,
} from './steps';

const GATED: Fleet = { waves: TWO_WAVES, settings: [{}, { approval: true }] };
const HEALING: Fleet = { ...GATED, policy: { selfHeal: true, notify: ['chat'] } };

/** The backend finds the edit and the commit together, and cannot tell which of them makes prod differ. */
async function editUnseen(world: World, commit: () => Promise<unknown>): Promise<void> {
  await world.stopBackend();
  await world.drift('prod', 'edited');
  await commit();
  await world.startBackend();
}

const EDITS: Record<string, (world: World) => Promise<void>> = {
  async after(world) {
    await pushUnrelated(world);
    await world.wait(0.5);
    await world.drift('prod', 'edited');
  },
  async 'just before'(world) {
    await world.drift('prod', 'edited');
    await world.until(
      'Argo CD sees the edit',
      async () => (await world.application('prod')).status.sync.status === 'OutOfSync',
    );
    await pushUnrelated(world);
  },
};

export const busyRepository = [
  scenario('an edit that makes dev Healthy proves nothing, though a newer commit hides it', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
    await untilShown(world, 'dev', { sync: 'Synced' });
    await push(world, everywhere(TWO_WAVES, { version: 'v3' }));
    await untilShown(world, 'dev', { sync: 'OutOfSync' });
    await world.drift('dev', 'v1');
    await world.release('dev');
    expect((await since.ends('Failed')).reason).toBe('EditedInBake');
    await untilRuns(world, 'prod', { version: 'v3' });
    expect(since.synced()).toEqual(['dev', 'dev', 'prod']);
  }),

  ...Object.entries({
    'that bakes': { bake: '1h' },
    'with a check': { after: [{ webhook: 'qa' }] },
    'with no gate': {},
  }).map(([which, policy]) =>
    scenario(`nor does one in a last wave ${which}`, async (world) => {
      const since = await installThen(world, { waves: [['dev']], policy: { timeout: '9m', ...policy } });
      await pushAndHoldAt(world, 'dev', { dev: { version: 'v2' } });
      await untilShown(world, 'dev', { sync: 'Synced' });
      await push(world, { dev: { version: 'v3' } });
      await untilShown(world, 'dev', { sync: 'OutOfSync' });
      await world.drift('dev', 'v1');
      await world.release('dev');
      expect((await since.ends('Failed')).reason).toBe('EditedInBake');
    }),
  ),

  ...['the revert', 'the edit'].flatMap((first) =>
    Object.entries({ 'before it is Healthy': {}, 'in its bake': { bake: '20s' } }).map(([when, policy]) =>
      scenario(`a release that is reverted and undone by hand ${when} stays undone, ${first} first`, async (world) => {
        const since = await installThen(world, { waves: TWO_WAVES, policy: { timeout: '9m', ...policy } });
        await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
        await untilShown(world, 'dev', { sync: 'Synced' });
        if ('bake' in policy) await world.release('dev').then(() => untilReasonIs(world, 'Baking'));
        const steps = [() => push(world, everywhere(TWO_WAVES, { version: 'v1' })), () => world.drift('dev', 'v1')];
        if (first === 'the edit') steps.reverse();
        await steps[0]();
        await untilShown(world, 'dev', { sync: 'OutOfSync' });
        await steps[1]();
        await world.release('dev');
        expect((await since.ends('Superseded')).reason).toBe('EditedToHead');
        expect(since.operations().map(purposeOf)).toEqual(['sync']);
        expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
      }),
    ),
  ),

  ...[true, false].map((isSeen) =>
    simulatorScenario(`nor does one ${isSeen ? 'before' : 'after'} a commit that does not render`, async (world) => {
      const since = await install(world, { waves: TWO_WAVES });
      const untilSync = (sync) => untilShown(world, 'dev', { sync });
      const breakHead = async () => {
        await push(world, { dev: { version: 'v3', flaw: 'unrenderable' } });
        await untilSync('Unknown');
      };
      await pushAndHoldAt(world, 'dev', everywhere(TWO_WAVES, { version: 'v2' }));
      await untilSync('Synced');
      if (!isSeen) await breakHead();
      await world.drift('dev', 'v1');
      await world.release('dev');
      if (isSeen) await untilSync('OutOfSync').then(breakHead);
      await linger(world);
      expect(since.synced()).toEqual(['dev']);
    }),
  ),

  ...Object.entries(EDITS).map(([when, edit]) =>
    scenario(`selfHeal repairs an edit that comes ${when} an unrelated commit, and asks nobody`, async (world) => {
      const since = await installThen(world, HEALING, everywhere(TWO_WAVES, { version: 'v1', hook: 'passes' }));
      const jobs = world.jobRuns();
      await edit(world);
      await untilRuns(world, 'prod', { version: 'v1', health: 'Healthy' });
      await linger(world);
      expect(since.told('chat').map(({ event }) => event)).not.toContain('waitingForApproval');
      expect((await world.view()).phase).toBe('Succeeded');
      expect(world.jobRuns()).toEqual(jobs);
    }),
  ),

  simulatorScenario('selfHeal goes on through one unrelated commit after another', async (world) => {
    const since = await installThen(world, HEALING);
    for (let round = 0; round < 4; round++) {
      await EDITS.after(world);
      await untilRuns(world, 'prod', { version: 'v1', health: 'Healthy' });
      await linger(world);
    }
    expect(await since.phases()).toEqual([]);
  }),

  simulatorScenario('a change that hides behind an edit does not get past its approval as a repair', async (world) => {
    await installThen(world, HEALING);
    await editUnseen(world, () => push(world, { prod: { version: 'v2' } }));
    await untilResolvedBy(world, 'approve');
    await linger(world);
    expect((await world.live('prod')).version).not.toBe('v2');
  }),

  scenario('without selfHeal, an edit after an unrelated commit stays, and asks nobody', async (world) => {
    const since = await installThen(world, GATED);
    await EDITS.after(world);
    await world.poll();
    await linger(world);
    expect(await since.phases()).toEqual([]);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'edited']);
  }),

  simulatorScenario('without selfHeal, the next commit undoes an edit, as under auto-sync', async (world) => {
    const since = await install(world, { waves: TWO_WAVES });
    await world.drift('prod', 'edited');
    await linger(world);
    const readme = await pushUnrelated(world);
    await since.ends('Succeeded');
    expect(since.sent()).toEqual([
      ['dev', readme],
      ['prod', readme],
    ]);
    expect(await versions(world, TWO_WAVES)).toEqual(['v1', 'v1']);
  }),

  simulatorScenario(
    'a commit that a dependency has never run is not pinned, however long that goes on',
    async (world) => {
      await install(world.set('base'), { waves: [['database']] });
      const since = await install(world, { waves: [['shop']], policy: { dependsOn: ['base'] } });
      const isBeingAsked = async () => Boolean((await world.application('shop')).metadata.annotations?.[REFRESH]);
      const hasSynced = () => since.syncs().length > 0;
      await world.commit({ shop: { version: 'v2' } });
      await world.poll('shop');

      // Each commit that shop is asked at needs a new database, and is reverted before the database is looked at.
      const reverts: string[] = [];
      for (const end = world.now() + 120_000; world.now() < end && !hasSynced();) {
        await world.until('shop is asked for the head', async () => hasSynced() || (await isBeingAsked()));
        await world.commit({ database: { version: 'new' }, shop: { version: 'needs-new' } });
        await world.until('shop has answered', async () => !(await isBeingAsked()));
        reverts.push(await world.commit({ database: { version: 'v1' }, shop: { version: 'v2' } }));
      }
      await untilRuns(world, 'shop', { version: 'v2', health: 'Healthy' });
      expect(since.sent()).toEqual([['shop', expect.stringMatching(reverts.join('|'))]]);
    },
  ),

  simulatorScenario(
    'a dependant says that it waits while its dependency is never seen at one commit',
    async (world) => {
      const databases = Array.from({ length: 30 }, (_, index) => `database-${index}`);
      await install(world.set('base'), { waves: [databases] });
      const since = await install(world, { waves: [['shop']], policy: { dependsOn: ['base'] } });
      await world.commit({ shop: { version: 'v2' } });
      await world.poll('shop');
      for (const end = world.now() + 45_000; world.now() < end; await world.wait(0.05)) await world.commitUnrelated();
      expect(since.synced()).toEqual([]);
      expect(await world.view()).toMatchObject({ phase: 'Waiting', reason: { code: 'BranchMoving' } });
      await untilRuns(world, 'shop', { version: 'v2', health: 'Healthy' });
    },
  ),
];
