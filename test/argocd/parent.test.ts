import { FIFTY, TEN_SETS } from '../scenarios/groups';
import { register } from '../scenarios/scenario';
import { ALTERNATING, at, DB, DB_THEN_WEB, expectOneByOne, expectOnly, inGroup } from '../scenarios/sets';
import { type Sets, untilRolloutsEnd, untilSays, WEB, withParameter, withPolicy } from '../scenarios/sets';
import { follow, untilOperationEnds, untilRuns } from '../scenarios/steps';
import { type Argocd, startArgocd } from '../support/real/argocd';
import { PARENT, parentOf } from '../support/real/parent';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';
import type { Live } from '../support/world';

// Sets that a parent Application applies from Git.

let argocd: Argocd;
beforeAll(async () => {
  argocd = await startArgocd();
});
afterAll(() => argocd?.stop());

/** What `cause` sets off takes the change through the Applications in this order, with one sync each. */
async function expectRollout(
  world: ArgocdWorld,
  order: string[],
  change: Partial<Live>,
  cause: () => Promise<unknown>,
) {
  const since = await follow(world);
  await cause();
  await expectOneByOne(world, since, order, change);
}

const PAIR = { web: withPolicy(WEB, { dependsOn: 'db' }), db: DB };

const together = [
  {
    title: 'G1: ten sets go one Application at a time, on first install and when charts and templates change',
    limit: 600_000,
    async run(world: ArgocdWorld) {
      const parent = parentOf(world, argocd);
      await world.commit(at('v1', FIFTY));
      await parent.commit(TEN_SETS);
      await expectRollout(world, FIFTY, { version: 'v1' }, parent.create);
      await untilRolloutsEnd(world, ['set-1']);
      await world.commit(at('v2', FIFTY));
      await parent.commit(withParameter(TEN_SETS, 'p2'));
      await expectRollout(world, FIFTY, { version: 'v2', parameter: 'p2' }, () => world.poll('app-50'));
    },
  },
  {
    title: 'G3: a dependant goes second, on first install, a commit and a change of the templates',
    async run(world: ArgocdWorld) {
      const parent = parentOf(world, argocd);
      await world.commit(at('v1', DB_THEN_WEB));
      await parent.commit(PAIR);
      await expectRollout(world, DB_THEN_WEB, { version: 'v1' }, parent.create);
      await world.commit(at('v2', DB_THEN_WEB));
      await expectRollout(world, DB_THEN_WEB, { version: 'v2' }, () => world.poll('web-dev'));
      await parent.commit(withParameter(PAIR, 'p2'));
      await expectRollout(world, DB_THEN_WEB, { parameter: 'p2' }, () => world.poll(PARENT));
    },
  },
];

const ORDERS: [string, Sets, string[]][] = [
  ['a dependant', PAIR, DB_THEN_WEB],
  ['a group', inGroup({ name: 'shop', sets: 2 }, { web: WEB, db: DB }), ALTERNATING],
];

const apart = ORDERS.map(([what, sets, order]) => ({
  title: `${what} waits for a set in a later sync-wave of the parent, even before the parent has noticed the commit`,
  async run(world: ArgocdWorld) {
    const parent = parentOf(world, argocd);
    const commit = ({ web, db }: Sets) => parent.commit({ web }, { db });

    /** The parent stops between the two sets, and nothing is synced until it goes on. */
    async function stopAtGate(cause: () => Promise<unknown>, named: string[]) {
      const since = await follow(world);
      await world.hold(parent.gate());
      await cause();
      await untilRuns(world, parent.gate(), { health: 'Progressing' });
      await expectOnly(world, since, []);
      await untilSays(world.set('web'), undefined, ...named);
      await world.release(parent.gate());
    }

    await world.commit(at('v1', order));
    await commit(sets);
    await expectRollout(world, order, { version: 'v1' }, () => stopAtGate(parent.create, []));
    await untilRolloutsEnd(world, ['db', 'web']);

    await commit(withParameter(sets, 'p2'));
    await expectRollout(world, order, { parameter: 'p2' }, () => stopAtGate(() => world.poll(PARENT), [PARENT, 'db']));
    await untilRolloutsEnd(world, ['db', 'web']);

    // The change is in the template of one set and the content of the other, and only the latter is noticed.
    const since = await follow(world);
    await world.commit(at('v3', WEB.waves.flat()));
    await commit({ ...withParameter(sets, 'p2'), db: { ...sets.db, parameter: 'p3' } });
    await stopAtGate(() => world.poll('web-dev'), [PARENT, 'db']);
    await untilRuns(world, 'web-prod', { version: 'v3' });
    expect(since.synced()).toEqual(order);
  },
}));

const cutShort = {
  title: "a dependant waits when the parent's sync fails between the two sets",
  async run(world: ArgocdWorld) {
    const parent = parentOf(world, argocd);
    await world.commit(at('v1', DB_THEN_WEB));
    await parent.commit(PAIR);
    await expectRollout(world, DB_THEN_WEB, { version: 'v1' }, parent.create);

    const since = await follow(world);
    const { web, db } = withParameter(PAIR, 'p2');
    await parent.commit({ web }, { db });
    await world.hold(parent.gate());
    await world.poll(PARENT);
    await untilRuns(world, parent.gate(), { health: 'Progressing' });
    await argocd.call('DELETE', `/api/v1/applications/${world.prefix}${PARENT}/operation`);
    await untilOperationEnds(world, PARENT);
    await expectOnly(world, since, []);
    await untilSays(world.set('web'), 'Waiting', PARENT, 'db');

    await world.release(parent.gate());
    await world.syncByHand(PARENT);
    await expectOneByOne(world, since, DB_THEN_WEB, { parameter: 'p2' });
  },
};

register({ 'in one sync-wave': together, 'in different sync-waves': [...apart, cutShort] }, () =>
  createArgocdWorld(argocd),
);
