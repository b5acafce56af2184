import type { SimulatedWorld } from '../support/simulated/world';
import type { Fleet, World } from '../support/world';
import { faultScenario, scenario, simulatorScenario } from './scenario';
import { applicationsOf, applyAll, at, DB, expectOneByOne, expectOnly, inGroup, installAll } from './sets';
import { type Sets, untilAllRun, untilRolloutsEnd } from './sets';
import {
  actOnLatest,
  expectInOrder,
  follow,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
} from './steps';
import { approve, untilResolvedBy, untilRuns, untilShown, untilViewIs, versions } from './steps';

/** A failed check leaves `web-dev` Synced and Healthy, so nothing but its unproved mark keeps `web-prod` safe. */
const WEB: Fleet = {
  waves: [['web-dev'], ['web-prod', 'web-spare']],
  weights: [2, 4],
  settings: [{ after: [{ webhook: 'qa' }] }],
};
const APART = { db: DB, web: WEB };
const SHOP = inGroup('shop', APART);
const ALL = applicationsOf(APART);
const WEB_V2 = at('v2', WEB.waves.flat());

interface Move {
  title: string;
  from: Sets;
  /** Without it, `web` is deleted and created again. */
  to?: Sets;
}

const MOVES: Move[] = [
  { title: 'joins a group', from: { db: SHOP.db, web: WEB }, to: { web: SHOP.web } },
  { title: 'founds a group', from: APART, to: SHOP },
  { title: 'leaves its group', from: SHOP, to: { web: WEB } },
  { title: 'is the last to leave its group', from: SHOP, to: APART },
  { title: 'changes its group', from: SHOP, to: inGroup('store', { web: WEB }) },
  { title: 'has its group renamed', from: SHOP, to: inGroup('store', APART) },
  { title: 'is deleted from its group and created again', from: SHOP },
];

async function make(world: World, { from, to }: Move) {
  if (to) return applyAll(world, to);
  await world.set('web').deleteSet();
  await world.wait(3600);
  await world.set('web').apply(from.web);
}

/** The backend dies once that many of its writes have landed, if it makes as many. */
async function makeAndCrash(world: SimulatedWorld, move: Move, writes: number) {
  let left = writes;
  world.faults.crashAfter(() => --left <= 0);
  await make(world, move);
  await world.wait(30);
  world.faults.disarm();
  await world.startBackend();
}

const CIRCUMSTANCES: Record<string, (world: SimulatedWorld, move: Move) => Promise<void>> = {
  '': make,
  ', while the backend is down': async (world, move) => {
    await world.stopBackend();
    await make(world, move);
    await world.startBackend();
  },
  ...Object.fromEntries(
    [1, 2, 3, 4].map((writes) => [
      `, with a crash after write ${writes}`,
      (world, move) => makeAndCrash(world, move, writes),
    ]),
  ),
};

/** Each test has its own world, and `web` is the set that moves. */
function underEachMove(claim: string, run: (world: World, move: Move, perform: () => Promise<void>) => Promise<void>) {
  return MOVES.flatMap((move) =>
    Object.entries(CIRCUMSTANCES).map(([circumstance, perform]) =>
      faultScenario(`a set that ${move.title} ${claim}${circumstance}`, (world) =>
        run(world.set('web'), move, () => perform(world, move)),
      ),
    ),
  );
}

export const groupMoves = [
  ...underEachMove('keeps its pause, hold and unproved mark', async (web, { from }, move) => {
    await installAll(web, from, 'web');
    await web.act({ action: 'hold', application: 'web-spare' });
    web.answer('qa', { status: 400 });
    await push(web, WEB_V2);
    await untilViewIs(web, 'Failed');
    await web.act({ action: 'pause' });

    await move();
    await linger(web);
    const asked = web.calls('qa').length;
    await pushUnrelated(web);
    await linger(web);
    expect((await web.view()).paused).toBe(true);
    expect(web.calls('qa')).toHaveLength(asked);
    await untilShown(web, 'web-spare', { held: true });
    await untilShown(web, 'web-dev', { unproved: true });

    await web.act({ action: 'resume' });
    await linger(web);
    await untilViewIs(web, 'Failed');
    expect(await versions(web, WEB.waves)).toEqual(['v2', 'v1', 'v1']);

    web.answer('qa', { status: 200 });
    await pushUnrelated(web);
    await untilRuns(web, 'web-prod', { version: 'v2' });
    expect((await web.live('web-spare')).version).toBe('v1');
    await web.act({ action: 'release', application: 'web-spare' });
    await untilRuns(web, 'web-spare', { version: 'v2' });
  }),

  ...underEachMove('in mid-rollout gets what it is owed, in order', async (web, { from, to }, move) => {
    const since = await installAll(web, from, 'web');
    await pushAndHoldAt(web, 'web-dev', at('v2', ALL));
    await move();
    await linger(web);
    expect((await web.live('web-prod')).version).toBe('v1');

    const asked = web.calls('qa').length;
    await web.release('web-dev');
    await untilRuns(web, 'web-prod', { version: 'v2' });
    expect(web.calls('qa').length).toBeGreaterThan(asked);
    await untilAllRun(web, ALL, { version: 'v2' });
    // A new Application takes over the unproved mark of its namesake, but not its sync.
    expect(since.synced().sort()).toEqual([...ALL, ...(to ? [] : ['web-dev'])].sort());
    expectInOrder(
      since.syncs().filter(({ application }) => application.startsWith('web')),
      WEB.waves,
      { version: 'v2' },
    );
  }),

  ...MOVES.filter(({ to }) => to).map((move) =>
    simulatorScenario(`a set that ${move.title} opens no rollout by that, and forgets no offer`, async (world) => {
      await installAll(world, move.from, 'web');
      await push(world, { 'web-prod': { version: 'v2', hook: 'fails' } });
      await untilViewIs(world.set('web'), 'Failed');
      await world.drift('web-dev', 'edited');
      const scopes = await Promise.all(['db', 'web', 'shop.group', 'store.group'].map((name) => follow(world, name)));
      await make(world, move);
      await linger(world);
      await restartBackend(world);
      await linger(world);
      for (const since of scopes) expect(await since.phases()).toEqual([]);
      expect(scopes[0].operations()).toEqual([]);
    }),
  ),

  scenario('a set that leaves a paused group is paused, and each side is then resumed alone', async (world) => {
    const since = await installAll(world, inGroup({ name: 'shop', sets: 2 }, APART), 'web');
    const web = world.set('web');
    await world.set('db').act({ action: 'pause' });
    await web.apply(WEB);
    await push(world, at('v2', ALL));
    await expectOnly(world, since, []);
    await web.act({ action: 'resume' });
    await since.ends('Succeeded');
    await linger(world);
    expect(since.synced().sort()).toEqual(WEB.waves.flat());
    expect((await world.set('db').view()).paused).toBe(true);
  }),

  simulatorScenario('a group stays paused when the set whose WaveScope paused it leaves', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await world.set('web').pause(true);
    await world.set('web').apply(WEB);
    await push(world, at('v2', ALL));
    await expectOnly(world, since, []);
    await world.set('db').act({ action: 'resume' });
    await expectOnly(world, since, DB.waves.flat());
  }),

  simulatorScenario('a paused set pauses the group that it joins', async (world) => {
    const since = await installAll(world, { db: SHOP.db, web: WEB }, 'shop.group');
    await world.set('web').pause(true);
    await world.set('web').apply(SHOP.web);
    await push(world, at('v2', ALL));
    await expectOnly(world, since, []);
    await world.set('db').act({ action: 'resume' });
    await expectOnly(world, since, ['db-dev', 'web-dev', 'db-prod', 'web-prod', 'web-spare']);
  }),

  simulatorScenario('a hold that was released in the group does not come back when the set leaves', async (world) => {
    const web = world.set('web');
    await installAll(world, { db: SHOP.db, web: WEB }, 'web');
    await web.act({ action: 'hold', application: 'web-spare' });
    await web.apply(SHOP.web);
    await linger(world);
    await web.act({ action: 'release', application: 'web-spare' });
    await linger(world);
    await web.apply(WEB);
    await push(world, WEB_V2);
    await untilAllRun(world, WEB.waves.flat(), { version: 'v2' });
  }),

  simulatorScenario('a set that comes back to a group brings the marks that it got outside', async (world) => {
    const web = world.set('web');
    await installAll(world, SHOP, 'web');
    await web.apply(WEB);
    world.answer('qa', { status: 400 });
    await push(world, WEB_V2);
    await untilViewIs(web, 'Failed');
    await web.apply(SHOP.web);
    await pushUnrelated(world);
    await linger(world);
    await untilViewIs(world.set('db'), 'Failed');
    expect(await versions(world, WEB.waves)).toEqual(['v2', 'v1', 'v1']);
  }),

  simulatorScenario('a set that has left no longer waits for the others', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await pushAndHoldAt(world, 'db-dev', at('v2', ALL));
    await world.set('web').apply(WEB);
    await expectOnly(world, since, ['db-dev', ...WEB.waves.flat()]);
    expect(await since.phases()).toEqual(['Superseded', 'Running']);
  }),

  simulatorScenario('a set that drops its annotations gets no more syncs, and the group goes on', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await pushAndHoldAt(world, 'db-dev', at('v2', ALL));
    await world.set('web').apply({ ...WEB, managed: false });
    await linger(world);
    await world.release('db-dev');
    await expectOnly(world, since, DB.waves.flat());
    await untilViewIs(world.set('web'), 'Unmanaged');
  }),

  simulatorScenario('a rollback runs to its end before a set leaves, and pauses both sides', async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await push(world, at('v2', ALL));
    await since.ends('Succeeded');
    await world.hold('db-prod');
    await actOnLatest(world.set('web'), { action: 'rollback' });
    await untilRuns(world, 'db-prod', { version: 'v1' });
    await world.set('web').apply(WEB);
    await linger(world);
    await world.release('db-prod');
    await since.ends('RolledBack', 2);
    await pushUnrelated(world);
    await linger(world);
    expect(await versions(world, [ALL])).toEqual(ALL.map(() => 'v1'));
    for (const name of ['db', 'web']) expect((await world.set(name).view()).paused).toBe(true);
  }),

  simulatorScenario(
    'a rollout from before a move is not rolled back, and the next goes back to its release',
    async (world) => {
      const web = world.set('web');
      const since = await installAll(world, SHOP, 'web');
      await push(world, WEB_V2);
      await untilAllRun(world, WEB.waves.flat(), { version: 'v2' });
      await untilRolloutsEnd(world, ['web']);
      await web.apply(WEB);
      await linger(world);
      for (const action of ['rollback', 'retry'] as const) {
        await expect(web.act({ action, rollout: 'shop.group-2' })).rejects.toHaveProperty('code');
      }
      expect((await world.set('db').history()).rollouts.map(({ name }) => name)).toContain('shop.group-2');

      await push(world, { 'web-prod': { version: 'v3' } });
      await since.ends('Succeeded');
      const back = await follow(web);
      await actOnLatest(web, { action: 'rollback' });
      await expectOneByOne(world, back, ['web-prod'], { version: 'v2' });
    },
  ),

  simulatorScenario("the group's rollback does not reach a set that has left", async (world) => {
    const since = await installAll(world, SHOP, 'shop.group');
    await push(world, at('v2', ALL));
    await since.ends('Succeeded');
    await world.set('web').apply(WEB);
    await linger(world);
    await actOnLatest(world.set('db'), { action: 'rollback' });
    await since.ends('RolledBack', 2);
    expect(await versions(world, [ALL])).toEqual(['v1', 'v1', 'v2', 'v2', 'v2']);
    expect((await world.set('web').view()).paused).toBe(false);
  }),

  ...['db', 'web'].map((first) =>
    simulatorScenario(`a group keeps its order while it is renamed, ${first} five seconds ahead`, async (world) => {
      const since = await installAll(world, SHOP, 'shop.group');
      const store = inGroup('store', APART);
      await pushAndHoldAt(world, 'db-dev', at('v2', ALL));
      await world.set(first).apply(store[first]);
      await world.wait(5);
      await applyAll(world, store);
      await expectOnly(world, since, ['db-dev']);
      await world.release('db-dev');
      await expectOnly(world, since, ['db-dev', 'web-dev', 'db-prod', 'web-prod', 'web-spare']);
    }),
  ),

  ...MOVES.map((move) =>
    simulatorScenario(`a set that ${move.title} does not get round an approval`, async (world) => {
      const web = world.set('web');
      const gated = (sets?: Sets) =>
        sets && { ...sets, web: { ...sets.web, settings: [...WEB.settings, { approval: true }] } };
      await installAll(world, move.from, 'web');
      await applyAll(world, gated(move.from));
      await push(world, WEB_V2);
      await untilResolvedBy(web, 'approve');
      await make(world, { ...move, from: gated(move.from), to: gated(move.to) });
      await linger(world);
      expect(await versions(world, WEB.waves)).toEqual(['v2', 'v1', 'v1']);
      await approve(web);
      await untilAllRun(world, WEB.waves.flat(), { version: 'v2' });
    }),
  ),

  ...MOVES.map((move) =>
    simulatorScenario(`a set that ${move.title} does not bring back what was rolled back`, async (world) => {
      const web = world.set('web');
      await installAll(world, move.from, 'web');
      await pushAndHoldAt(world, 'web-dev', WEB_V2);
      await actOnLatest(web, { action: 'rollback' });
      await untilRuns(world, 'web-dev', { version: 'v1' });
      await world.release('web-dev');
      await untilRolloutsEnd(world, ['web']);
      const since = await follow(world);
      await make(world, move);
      await pushUnrelated(world);
      await expectOnly(world, since, []);
    }),
  ),

  ...Object.entries({
    'more rollouts of its old group than are kept': async (world: World) => {
      for (let round = 1; round <= 22; round++) {
        await world.commit(at(`v1.${round}`, ['db-dev']));
        await world.poll('db-dev');
        await untilAllRun(world, ['db-dev'], { version: `v1.${round}` });
        await untilRolloutsEnd(world, ['db']);
      }
    },
    'the day for which an empty group lasts': async (world: World) => {
      await world.set('db').apply(DB);
      await world.wait(2 * 24 * 3600);
    },
    'two more moves': async (world: World) => {
      for (const group of ['store', 'mall']) {
        await applyAll(world, inGroup(group, { web: WEB }));
        await linger(world);
      }
    },
  }).map(([what, happen]) =>
    simulatorScenario(`the unproved mark of a set that has left outlasts ${what}`, async (world) => {
      const web = world.set('web');
      await installAll(world, SHOP, 'web');
      world.answer('qa', { status: 400 });
      await push(world, WEB_V2);
      await untilViewIs(web, 'Failed');
      await web.apply(WEB);
      await linger(world);
      await web.pause(true);
      await happen(world);
      await restartBackend(world);
      await web.act({ action: 'resume' });
      await pushUnrelated(world);
      await untilViewIs(web, 'Failed');
      expect(await versions(world, WEB.waves)).toEqual(['v2', 'v1', 'v1']);
    }),
  ),
];
