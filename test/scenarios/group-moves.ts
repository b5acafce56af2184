import type { SimulatedWorld } from '../support/simulated/world';
import type { Fleet, World } from '../support/world';
import { faultScenario, simulatorScenario } from './scenario';
import {
  applicationsOf,
  applyAll,
  at,
  DB,
  expectOnly,
  inGroup,
  installAll,
  type Sets,
  untilAllRun,
  untilRolloutsEnd,
} from './sets';
import {
  actOnLatest,
  approve,
  expectInOrder,
  follow,
  linger,
  push,
  pushAndHoldAt,
  pushUnrelated,
  restartBackend,
  untilResolvedBy,
  untilRuns,
  untilShown,
  untilViewIs,
  versions,
} from './steps';

/** A failed check leaves `web-dev` Synced and Healthy, so nothing but its unproved mark keeps `web-prod` safe. */
export const WEB: Fleet = {
  waves: [['web-dev'], ['web-prod', 'web-spare']],
  weights: [2, 4],
  settings: [{ after: [{ webhook: 'qa' }] }],
};
export const APART = { db: DB, web: WEB };
export const SHOP = inGroup('shop', APART);
export const ALL = applicationsOf(APART);
export const WEB_V2 = at('v2', WEB.waves.flat());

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
