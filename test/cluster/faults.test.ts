import { setTimeout as delay } from 'node:timers/promises';
import { everywhere, follow, versions } from '../scenarios/steps';
import { startControlPlane, type ControlPlane } from '../support/control-plane';
import { eventually } from '../support/eventually';
import { createPair, type Pair } from '../support/replica-pair';

/** One rollout of 200 Applications, on two replicas, through each kind of fault. The checker watches from outside. */

const NAMES = Array.from({ length: 200 }, (_, index) => `app-${100 + index}`);
const WAVES = [NAMES.slice(0, 10), NAMES.slice(10, 60), NAMES.slice(60)];
const LEASE_SECONDS = 3;
const PATIENCE = 400;

jest.setTimeout(3 * PATIENCE * 1000);

let plane: ControlPlane;
let pair: Pair;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());
afterEach(() => pair?.close());

async function startPair(leaseSeconds = LEASE_SECONDS) {
  pair = undefined;
  pair = await createPair(plane, leaseSeconds);
}

const syncCount = () => pair.world.operations().length;
const untilSynced = (count: number) => eventually(`${count} syncs`, () => syncCount() >= count, PATIENCE);

/** Approves each wave when it asks, until an answer comes. A wave that asked again would wait for ever. */
async function approveEachOnce(afterAnswer: () => unknown) {
  const { world } = pair;
  for (const wave of [20, 30]) {
    const asking = async () => {
      const view = await world.view();
      return view?.resolution?.wave === wave && view.rollout.name;
    };
    const rollout = await eventually(`wave ${wave} to ask`, asking, PATIENCE);
    await eventually('an answer', () => world.act({ action: 'approve', rollout, wave }), PATIENCE);
    await afterAnswer();
  }
}

async function rollOutThrough(
  disturb: () => Promise<unknown>,
  { maxParallel = 10, afterAnswer = () => undefined } = {},
) {
  const { world } = pair;
  const since = await follow(world);
  await world.commit(everywhere(WAVES, { version: 'v1' }));
  // The rollout cannot end before the faults have.
  await world.hold(NAMES.at(-1));
  await world.apply({
    waves: WAVES,
    style: 'labels',
    policy: { maxParallel },
    settings: [{}, { approval: true }, { approval: true }],
  });
  await Promise.all([disturb().then(() => world.release(NAMES.at(-1))), approveEachOnce(afterAnswer)]);
  await untilSynced(NAMES.length);

  const { actions, counts } = await since.ends('Succeeded');
  expect(await since.phases()).toEqual(['Succeeded']);
  expect(counts).toMatchObject({ passed: 200, synced: 200 });
  expect(since.synced().sort()).toEqual(NAMES);
  expect(await versions(world, WAVES)).toEqual(NAMES.map(() => 'v1'));
  expect(actions.map(({ action, wave }) => [action, wave])).toEqual([
    ['approve', 20],
    ['approve', 30],
  ]);
}

test('20 SIGKILLs of the leader at random moments, and one straight after each approval', async () => {
  await startPair();
  const syncsAtKills = [];
  let turn = Promise.resolve();
  /** Half the time the other replica has to wait the Lease out. Otherwise the same one may be back first. */
  const killLeader = () =>
    (turn = turn.then(async () => {
      const leader = await pair.leader();
      await leader.stop('SIGKILL');
      if (syncsAtKills.push(syncCount()) % 2 === 0) await pair.leader();
      await leader.start();
    }));

  await rollOutThrough(
    async () => {
      for (let kill = 0; kill < 20; kill++) {
        await untilSynced(kill * 9);
        await delay(Math.random() * 400);
        await killLeader();
      }
    },
    { maxParallel: 3, afterAnswer: killLeader },
  );
  expect(syncsAtKills).toHaveLength(22);
  expect(syncsAtKills.filter((count) => count < NAMES.length).length).toBeGreaterThan(10);
});

test('a leader that is stopped past its Lease and continued claims nothing more', async () => {
  await startPair();
  await rollOutThrough(async () => {
    for (const count of [20, 80, 140]) {
      await untilSynced(count);
      const leader = await pair.leader();
      leader.freeze(true);
      await pair.leader([pair.other(leader)]);
      await untilSynced(Math.min(syncCount() + 5, NAMES.length));
      const { applied } = pair.frontOf(leader);
      const before = applied.length;
      leader.freeze(false);
      await delay(1000);
      // On a busy machine it may have been elected again since. Until then it must have claimed nothing.
      const writes = applied.slice(before).map(({ path }) => path.match(/leases|wavelanes/)?.[0]);
      expect(writes.find(Boolean)).not.toBe('wavelanes');
      expect(leader.log()).toContain('No longer leading');
    }
  });
});

test('a leader that is cut off from the API server', async () => {
  await startPair();
  await rollOutThrough(async () => {
    await untilSynced(80);
    const leader = await pair.leader();
    pair.frontOf(leader).faultFor = () => 'swallow';
    await pair.leader([pair.other(leader)]);
    expect(await leader.leads()).toBe(false);
    await untilSynced(120);
    pair.frontOf(leader).faultFor = () => undefined;
  });
});

test('expired watches', async () => {
  await startPair();
  await rollOutThrough(async () => {
    for (const count of [5, 40, 80, 120, 160]) {
      await untilSynced(count);
      for (const front of pair.fronts) front.expireWatches();
    }
  });
  for (const { expiries } of pair.fronts) expect(expiries).toBeGreaterThan(5);
});

test('a fifth of the requests answered 429 or 500, or applied with the reply lost', async () => {
  // The short Lease would be lost every few seconds, and the test's time would depend on luck.
  await startPair(15);
  const kinds = [429, 500, 'lose'] as const;
  for (const front of pair.fronts)
    front.faultFor = () => (Math.random() < 0.2 ? kinds[Math.floor(Math.random() * 3)] : undefined);
  await rollOutThrough(() => untilSynced(NAMES.length), { maxParallel: 25 });
  const faults = pair.fronts.flatMap((front) => front.faults);
  for (const kind of kinds) expect(faults.filter((fault) => fault === kind).length).toBeGreaterThan(20);

  const log = pair.replicas.map((replica) => replica.log()).join('');
  for (const line of log.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
  for (const secret of [pair.token, pair.world.secret]) expect(log).not.toContain(secret);
});

test('a restart of the API server', async () => {
  await startPair();
  await rollOutThrough(async () => {
    await untilSynced(80);
    await plane.restart();
  });
});
