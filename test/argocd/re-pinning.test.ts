import { REFRESH } from '../../server/argocd/objects';
import { register } from '../scenarios/scenario';
import { install, untilRuns } from '../scenarios/steps';
import { type Argocd, startArgocd } from '../support/real/argocd';
import { type ArgocdWorld, createArgocdWorld } from '../support/real/world';

// The simulator's scenario of this commits between two events. Here Git holds its answer until the commit is made.

let argocd: Argocd;
beforeAll(async () => {
  argocd = await startArgocd();
});
afterAll(() => argocd?.stop());

const COUPLED = { database: { version: 'new' }, shop: { version: 'needs-new' } };
const REVERTED = { database: { version: 'v1' }, shop: { version: 'v2' } };

async function run(world: ArgocdWorld) {
  await install(world.set('base'), { waves: [['database']], interruptible: 'git' });
  const since = await install(world, { waves: [['shop']], interruptible: 'git', policy: { dependsOn: ['base'] } });
  const isAsked = async (name: string) => Boolean((await world.application(name)).metadata.annotations?.[REFRESH]);
  const reverts = [await world.commit(REVERTED)];
  let isCoupled = false;

  // Each commit that shop is asked at needs a new database, and is reverted before the database is looked at.
  async function moveHead() {
    if (isCoupled && (await isAsked('database'))) {
      reverts.push(await world.commit(REVERTED));
      isCoupled = false;
    } else if (!isCoupled && (await isAsked('shop')) && !(await isAsked('database'))) {
      await world.commit(COUPLED);
      isCoupled = true;
    }
  }
  let moving = Promise.resolve();
  world.beforeListing(() => (moving = moving.then(moveHead)));
  await world.poll('shop');

  await world.until('shop is sent a sync', () => since.synced().includes('shop'));
  expect(since.sent()).toEqual([['shop', expect.stringMatching(reverts.slice(1).join('|'))]]);
  expect(reverts.length).toBeGreaterThan(1);
  await untilRuns(world, 'shop', { version: 'v2', health: 'Healthy' });
}

const title = 'a commit that a dependency has never run is not pinned, however long that goes on';
register({ 'a busy repository': [{ title, run }] }, () => createArgocdWorld(argocd));
